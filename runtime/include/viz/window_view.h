/* What follows from a window, for the loads of a kernel. For an accelerator the host works it out, once for all
 * threads. */
#pragma once
#include "viz/kernel.h"

/* The sample types that have loads of their own. */
#define VIZ_FAST_TYPES(F, x) \
    F(VIZ_UINT8, uint8_t, x) \
    F(VIZ_INT16, int16_t, x) F(VIZ_UINT16, uint16_t, x) F(VIZ_FLOAT, float, x) F(VIZ_DOUBLE, double, x)

#define VIZ_OR_IS(tag, Sample, type) || (type) == (tag)

VIZ_INLINE bool viz_has_loads(VizSampleType type)
{
    return false VIZ_FAST_TYPES(VIZ_OR_IS, type);
}

/* A kernel's own copy of a window, which the C compiler knows that nothing changes. */
typedef struct VizView {
    const VizWindow *window;
    const char *origin;
    int64_t stride[3], readable;
    int32_t size[3], lo[3];
    int32_t count[3]; /* of samples from `lo` on; 0 if their type has no loads */
    VizSampleType type;
    int32_t components;
    int64_t dense_count; /* of all samples, if they have loads and lie without gaps; else 0 */
    VizBorder border;

    /* For probes: the index past the last that they may load, and how many slices 32-bit offsets reach if not all. */
    int32_t probe_hi[3];
    int32_t reach;
    int32_t overrun_margin; /* how much lower that index is, on the last axis, for loads that pass the last tap */
    bool folds;             /* a probe beyond the image may still find its taps in the window */
} VizView;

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
        view.count[a] = viz_has_loads(window->type) ? window->box.hi[a] - window->box.lo[a] : 0;
        view.probe_hi[a] = view.lo[a] + view.count[a] < exact ? view.lo[a] + view.count[a] : exact;
        end += (window->box.hi[a] - 1) * window->stride[a];
        bool is_dense = view.lo[a] == 0 && view.count[a] == view.size[a] &&
                        (view.size[a] == 1 || view.stride[a] == view.dense_count * view.components);
        view.dense_count *= is_dense ? view.size[a] : 0;
    }
    view.readable = window->readable;
    view.border = window->border;
    view.folds = view.count[0] && (view.lo[0] < 0 || (window->border != VIZ_CLAMP && window->border != VIZ_PAD));
    /* A quad may pass the last tap by two numbers. */
    view.overrun_margin = end + 2 <= window->readable ? 0 : dimension == 1 ? 2 : 1;
    view.reach = end <= INT32_MAX                         ? 0
                 : view.stride[dimension - 1] > INT32_MAX ? 1
                                                          : (int32_t)(INT32_MAX / view.stride[dimension - 1]);
    return view;
}
