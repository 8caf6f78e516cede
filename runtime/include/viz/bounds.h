/* The ranges of a scalar image's samples, block by block. Kernels skip probes by them. */
#pragma once
#include "viz/base.h"

/* The finest blocks start every 2^VIZ_FINEST_BLOCK_BITS samples, and each level doubles that. */
enum { VIZ_FINEST_BLOCK_BITS = 2, VIZ_BOUNDS_LEVELS = 4 };

/* No weighted sum of samples below this can overflow. */
#define VIZ_LARGEST_BOUND 1e36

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

/* Of one component of a one-dimensional image and its border: the first and the last index that may not be 0, and the
 * largest size of a sample. Each is infinite if there is no such bound. */
typedef enum { VIZ_TABLE_FIRST, VIZ_TABLE_LAST, VIZ_TABLE_LARGEST } VizTableFact;
double viz_table_fact(VizImage *image, int component, VizTableFact fact);
