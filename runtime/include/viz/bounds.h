/* The ranges of a scalar image's samples, block by block. Kernels skip probes by them. */
#pragma once
#include "viz/base.h"

/* The finest blocks start every 2^VIZ_FINEST_BLOCK_BITS samples, and each level doubles that. */
enum { VIZ_FINEST_BLOCK_BITS = 2, VIZ_BOUNDS_LEVELS = 4 };

/* A union of these is a maximum of both members. Both are infinite if a sum of the samples may not be finite. */
typedef struct {
    float negated_least, greatest;
} VizRange;

/* Blocks overlap by half, so any box up to half their width lies within one. Those at the image's edges also hold all
 * that the border rule gives beyond. */
typedef struct VizBounds {
    int32_t count[VIZ_BOUNDS_LEVELS][3];
    VizRange *ranges[VIZ_BOUNDS_LEVELS]; /* x runs fastest */
    int64_t run;                         /* the world's, when they were built */
} VizBounds;
