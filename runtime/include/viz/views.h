/* A kernel's hold on an image. Samples of the usual types are loaded directly while they lie in the window. The runtime
 * fetches all others, and the sums are the same. */
#pragma once
#include "viz/borders.h"
#include "viz/pieces.h"

#if VIZ_REAL_BITS == 32
#define viz_fetch viz_fetch_float
#define viz_fetch_row viz_fetch_row_float
#else
#define viz_fetch viz_fetch_double
#define viz_fetch_row viz_fetch_row_double
#endif

VIZ_INLINE VizView viz_view_of_argument(const VizArguments *arguments, int number, int dimension)
{
#ifdef VIZ_ON_DEVICE
    VizView view = arguments->views[number];
    view.window = &arguments->windows[number];
    return view;
#else
    return viz_view(&arguments->windows[number], dimension);
#endif
}

/* Whether `count` samples from `first` on lie among `available` from `lo` on. */
VIZ_INLINE bool viz_spans(int32_t first, int32_t count, int32_t lo, int32_t available)
{
    return (int64_t)((uint32_t)first - (uint32_t)lo) + count <= available;
}

VIZ_INLINE vbool viz_lanes_within(vint index, int32_t lo, int32_t available)
{
    return VIZ_MASK((vunsigned)index - (uint32_t)lo < (uint32_t)int_max(available, 0));
}
