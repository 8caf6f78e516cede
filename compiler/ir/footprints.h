/* What a stencil reads of an image. */
#pragma once
#include "ir/ir.h"

/* A sum that the host can evaluate before a launch. */
typedef struct {
    int64_t constant;
    Values added, subtracted;
} Bound;

typedef LIST(Bound) Bounds;

/* The offsets from its own element at which a launch reads an image: from the least of `lo` to the greatest of `hi`. */
typedef struct {
    bool is_bounded;
    Bounds lo[MAX_DIMENSION], hi[MAX_DIMENSION];
} Footprint;

Footprint find_footprint(const Node *launch, const Node *image);
/* The least (side -1) or greatest (side 1) offset of one SAMPLE. False if it is unknown. */
bool sample_offset(const Node *launch, const Node *sample, int axis, int side, Bound *offset);
/* False if the call that gave the image its border is out of sight. */
bool find_border(const Node *image, Border *border);
