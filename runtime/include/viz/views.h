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

/* A kernel's own copy of a window, which the C compiler knows that nothing changes. */
typedef struct {
    const VizWindow *window;
    const char *origin;
    int64_t stride[3], readable;
    int32_t size[3], lo[3];
    int32_t count[3]; /* of samples from `lo` on; 0 if their type has no loads */
    VizSampleType type;
    int32_t components;
    int64_t dense_count; /* of all samples, if they have loads and lie without gaps; else 0 */
    bool has_plain_rows; /* whole rows of reals, clamped */

    /* For probes: the index past the last that they may load, and how many slices 32-bit offsets reach if not all. */
    int32_t probe_hi[3];
    int32_t reach;
    int32_t overrun_margin; /* how much lower that index is, on the last axis, for loads that pass the last tap */
    bool folds;             /* a probe beyond the image may still find its taps in the window */
} VizView;

#define VIZ_OR_IS(tag, Sample, type) || (type) == (tag)

VIZ_INLINE VizView viz_view(const VizWindow *window, int dimension)
{
    /* A probe's bounds are tested as reals, which hold larger indices only roughly. */
    const int32_t exact = 1 << 24;
    VizView view;
    view.window = window;
    view.origin = window->origin;
    view.type = window->type;
    view.components = window->components;
    int64_t end = window->components;
    view.dense_count = 1;
    VIZ_UNROLLED for (int a = 0; a < 3; a++)
    {
        view.stride[a] = window->stride[a];
        view.size[a] = window->size[a];
        view.lo[a] = window->box.lo[a];
        view.count[a] = false VIZ_FAST_TYPES(VIZ_OR_IS, window->type) ? window->box.hi[a] - window->box.lo[a] : 0;
        view.probe_hi[a] = int_min(view.lo[a] + view.count[a], exact);
        end += (window->box.hi[a] - 1) * window->stride[a];
        bool is_dense = view.lo[a] == 0 && view.count[a] == view.size[a] &&
                        (view.size[a] == 1 || view.stride[a] == view.dense_count * view.components);
        view.dense_count *= is_dense ? view.size[a] : 0;
    }
    view.readable = window->readable;
    view.has_plain_rows = window->type == VIZ_REAL_TYPE && window->border == VIZ_CLAMP && view.count[0] == view.size[0];
    view.folds = view.count[0] && (view.lo[0] < 0 || (window->border != VIZ_CLAMP && window->border != VIZ_PAD));
    /* A quad may pass the last tap by two numbers. */
    view.overrun_margin = end + 2 <= window->readable ? 0 : dimension == 1 ? 2 : 1;
    view.reach = end <= INT32_MAX ? 0 : (int32_t)long_max(INT32_MAX / view.stride[dimension - 1], 1);
    return view;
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
