/* Whole gzip and zlib streams. ISA-L makes them three times as fast as libdeflate, which expands them.
 * zlib can stop in the middle of one. */
#pragma once
#include "data/world.h"
#include <stdio.h>

/* No stream is more than this many times as short as its data. */
enum { VIZ_GREATEST_DEFLATION = 1032 };

/* No more than this is expanded just to reach a checksum. */
enum { VIZ_MOST_SURPLUS_BYTES = 1 << 30 };
/* Says that a stream is damaged, or runs on for longer than that. */
bool viz_fail_in_stream(VizWorld *world, bool runs_on);

bool viz_is_gzip(const void *bytes, size_t count);
/* Whether it ends with the right checksum. Any thread may call it. */
bool viz_is_sound_zlib(const void *from, size_t count);
/* Expands as much of a stream as fits in `to`, and gives that size. The stream may be cut off. */
size_t viz_inflate_start(const void *from, size_t from_count, void *to, size_t count);
/* Fills `to`, from a stream that may hold more. False after a message. */
bool viz_inflate(VizWorld *world, const void *from, size_t from_count, void *to, size_t count);

/* So many bytes after `skip` of them, which pass through `piece`. Taking one is false after a message. */
typedef struct {
    int64_t skip, bytes;
    char *piece;
    size_t room;
    bool (*take)(void *context, int64_t place, size_t count);
    void *context;
} VizPieces;

/* Expands a mapped file, with little of either in memory. False after a message. */
bool viz_inflate_pieces(VizWorld *world, const VizBuffer *from, size_t from_count, VizPieces pieces);

/* The `length` that a mapped gzip file expands to, if it is not far more than `expected`. False after a message. */
bool viz_measure_gzip(VizWorld *world, const VizBuffer *from, size_t from_count, int64_t expected, int64_t *length);

typedef enum { VIZ_AS_GZIP, VIZ_AS_ZLIB } VizWrapping;
/* No stream of `count` bytes is longer. */
#define VIZ_DEFLATED_BYTES(count) ((count) + (count) / 16 + 1024)
/* Gives the stream's size, or 0 if memory or the room ran out. */
size_t viz_deflate_into(VizWrapping wrapping, const void *from, size_t count, void *to, size_t room);
/* The bytes of a new stream, or NULL after a message. */
VizArray *viz_deflate(VizWorld *world, VizWrapping wrapping, const void *from, size_t count);
