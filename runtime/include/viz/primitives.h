/* The parallel primitives that do not depend on the program. Host calls keep to the conventions of viz/host.h.
 *
 * Keys and values are VIZ_INT32, VIZ_INT64, VIZ_FLOAT or VIZ_DOUBLE, and there may be none. Every sort is ascending and
 * stable. NaN sorts last and -0 equals 0, so NaNs, and zeros of either sign, keep their order and their bits. Keys of
 * several components are compared from the first. An `index_type` is VIZ_INT32 or VIZ_INT64. */
#pragma once
#include "viz/kernel.h"

/* A lane's own sequence, sorted, or the places that its sorted keys come from. The result is in scratch memory. False
 * if that ran out. */
VIZ_SERVICE bool viz_slice_sorted(VizWorker *worker, VizSlice keys, VizSampleType type, VizSlice *sorted);
VIZ_SERVICE bool viz_slice_order(VizWorker *worker, VizSlice keys, VizSampleType type, int width,
                                 VizSampleType index_type, VizSlice *order);

#ifndef VIZ_ON_DEVICE
/* The keys have width 1. */
VizArray *viz_array_sorted(VizWorld *world, VizArray *keys);
/* The places that the sorted keys come from. It is an error if `index_type` cannot hold them. */
VizArray *viz_array_order(VizWorld *world, VizArray *keys, VizSampleType index_type);

typedef enum {
    VIZ_INCLUSIVE, /* element i is the sum of the values up to and including i */
    VIZ_EXCLUSIVE, /* the sum of those before i */
    VIZ_EXTENDED   /* the same, and then the total */
} VizPrefix;

/* The values have width 1, and the sums have their type. Integers wrap, and reals accumulate in double. The bits do not
 * depend on the thread count or the instruction set. */
VizArray *viz_array_prefix_sums(VizWorld *world, VizArray *values, VizPrefix kind);
#endif
