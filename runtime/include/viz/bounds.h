/* The range of the samples that a probe can read, for each block of a scalar image. Kernels skip probes by it. */
#pragma once
#include "viz/base.h"

/* The finest blocks are 2^VIZ_FINEST_BLOCK_BITS cells wide, and each level doubles that. */
enum { VIZ_FINEST_BLOCK_BITS = 2, VIZ_BOUNDS_LEVELS = 3 };

/* A union of these is a maximum of both members. Both are infinite if a sum of the samples may not be finite. */
typedef struct {
    float negated_least, greatest;
} VizRange;

/* A probe belongs to the block of its first tap or, beyond the image, to the nearest. A coarser block's range also
 * holds for every probe within viz_bounds_radius of one of its own, along each axis. */
typedef struct VizBounds {
    int32_t support; /* of the widest kernel that it serves */
    int32_t count[VIZ_BOUNDS_LEVELS][3];
    VizRange *ranges[VIZ_BOUNDS_LEVELS]; /* x runs fastest */
    int64_t run;                         /* the world's, when it was built */
} VizBounds;

VIZ_INLINE int viz_bounds_radius(int level)
{
    return ((1 << level) - 1) << VIZ_FINEST_BLOCK_BITS;
}
