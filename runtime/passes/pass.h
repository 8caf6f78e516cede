/* A pass is one of the runtime's own parallel loops, written once for every device. It keeps to what C and C++ share.
 *
 * Its arguments are a struct, VizPass_NAME, whose pointers come from viz_to_read and viz_to_write. Each thread gets a
 * stretch of the indices: a chunk on the CPU, and every so many on a GPU. */
#pragma once
#include "viz/atomics.h"
#include "viz/numbers.h"

typedef struct {
    int64_t begin, end, step;
    int64_t *tally; /* a few numbers that all threads share, if the caller gave any */
} VizStretch;

enum { VIZ_MOST_TALLIES = 8 };

#define VIZ_PASS(name) VIZ_INLINE void viz_pass_##name(const VizPass_##name *pass, VizStretch stretch)
#define VIZ_EACH(index) for (int64_t index = stretch.begin; (index) < stretch.end; (index) += stretch.step)

VIZ_INLINE void viz_tally(VizStretch stretch, int number, int64_t amount)
{
    if (amount != 0)
        viz_atomic_add(&stretch.tally[number], amount);
}
