/* The ways to compress a block of bytes. */
#pragma once
#include "data/world.h"

typedef struct {
    VizEncoding encoding;
    const char *vtk_name;
    double greatest_ratio; /* of a block's bytes to the compressed ones */
    /* Gives the compressed size, or 0 if memory ran out. `to` has VIZ_COMPRESSED_BYTES. */
    size_t (*compress)(const void *from, size_t count, void *to);
    /* False unless it gives exactly `count` bytes. */
    bool (*expand)(const void *from, size_t from_count, void *to, size_t count);
} VizCompressor;

/* The most that is compressed at once, and the most that this gives. */
enum { VIZ_BLOCK_BYTES = 1 << 20, VIZ_COMPRESSED_BYTES = VIZ_BLOCK_BYTES + VIZ_BLOCK_BYTES / 8 };

/* NULL if there is none. */
const VizCompressor *viz_compressor_for(VizEncoding encoding);
const VizCompressor *viz_compressor_named(const char *vtk_name);
