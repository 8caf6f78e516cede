/* Reading an image from a kernel: single samples, and the neighbourhoods that probes weigh. Samples of the usual types
 * are loaded directly while they lie in the window. The runtime fetches all others, and the sums are the same. */
#pragma once
#include "viz/kernel.h"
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

/* Samples. */

/* After how many samples the border rule repeats the image along an axis, or 0. */
VIZ_INLINE int64_t viz_border_period(const VizWindow *window, int axis)
{
    int64_t size = window->size[axis];
    if (window->border == VIZ_CLAMP || window->border == VIZ_PAD)
        return 0;
    return window->border == VIZ_WRAP ? size : long_max(window->border == VIZ_MIRROR ? 2 * size : 2 * size - 2, 1);
}

VIZ_FUNCTION int32_t viz_far_index(const VizWindow *window, int axis, int64_t index)
{
    int64_t period = viz_border_period(window, axis);
    return (int32_t)long_max(INT32_MIN, long_min(INT32_MAX - VIZ_LANES, period ? index % period : index));
}

/* An index of 32 bits that gives the same sample, as do the few after it. */
VIZ_INLINE int32_t viz_narrow_index(const VizWindow *window, int axis, int64_t index)
{
    return VIZ_LIKELY(index >= INT32_MIN && index <= INT32_MAX - VIZ_LANES) ? (int32_t)index
                                                                            : viz_far_index(window, axis, index);
}

VIZ_FUNCTION vint viz_narrow_indices(const VizWindow *window, int axis, vlong index)
{
    vint narrow = VIZ_CONVERT(index, vint);
    VIZ_EACH_LANE (lane, vbool_bits(VIZ_MASK(VIZ_CONVERT(narrow, vlong) != index)))
        VIZ_LANE(narrow, lane) = viz_far_index(window, axis, VIZ_LANE(index, lane));
    return narrow;
}

#define VIZ_RETURN_SAMPLE(tag, Sample, offset) \
    if (view->type == (tag)) \
        return (real)((const Sample *)view->origin)[offset];

VIZ_INLINE real viz_sample(const VizView *view, int32_t x, int32_t y, int32_t z, int component)
{
    if (VIZ_LIKELY(viz_spans(x, 1, view->lo[0], view->count[0]) & viz_spans(y, 1, view->lo[1], view->count[1]) &
                   viz_spans(z, 1, view->lo[2], view->count[2]))) {
        int64_t offset = x * view->stride[0] + y * view->stride[1] + z * view->stride[2] + component;
        VIZ_FAST_TYPES(VIZ_RETURN_SAMPLE, offset)
    }
    real value;
    viz_fetch_row(view->window, x, y, z, component, 1, &value);
    return value;
}

/* Returns one in every `step` numbers from `from` on. It loads the step - 1 after the last too. */
#if VIZ_LANES == 1
#define VIZ_RETURN_EVERY(step, Sample, from) return (real) * (from);
#else
#define VIZ_EVERY(first, step) (first) * (step), ((first) + 1) * (step), ((first) + 2) * (step), ((first) + 3) * (step)
#define VIZ_RETURN_EVERY(step, Sample, from) \
    { \
        VIZ_VECTOR(Sample, VIZ_LANES *((step) == 3 ? 4 : (step))) all = {0}; \
        VIZ_COPY(&all, from, sizeof(Sample) * VIZ_LANES * (step)); \
        VIZ_VECTOR(Sample, VIZ_LANES) stored = __builtin_shufflevector(all, all, VIZ_GROUPS(VIZ_EVERY, step)); \
        return sizeof(Sample) < sizeof(int32_t) ? VIZ_CONVERT(VIZ_CONVERT(stored, vint), vreal) \
                                                : VIZ_CONVERT(stored, vreal); \
    }
#endif

#define VIZ_RETURN_ROW(tag, Sample, step) \
    if (type == (tag)) \
    VIZ_RETURN_EVERY(step, Sample, (const Sample *)origin + offset)

VIZ_INLINE vreal viz_converted_row(const char *origin, VizSampleType type, int64_t offset)
{
    VIZ_FAST_TYPES(VIZ_RETURN_ROW, 1)
    return vreal_splat(0);
}

#define VIZ_RETURN_LANES(tag, Sample, offsets) \
    if (type == (tag)) { \
        vreal values = vreal_splat(0); \
        VIZ_UNROLLED VIZ_ALL_LANES (lane) VIZ_LANE(values, lane) = (real)((const Sample *)origin)[(offsets)[lane]]; \
        return values; \
    }

/* Every lane's offset must be safe to load. */
VIZ_FUNCTION vreal viz_converted_lanes(const char *origin, VizSampleType type, vlong offset)
{
    int64_t offsets[VIZ_LANES];
    VIZ_COPY(offsets, &offset, sizeof offsets);
    VIZ_IN_MEMORY(offsets);
    VIZ_FAST_TYPES(VIZ_RETURN_LANES, offsets)
    return vreal_splat(0);
}

/* One component of samples that lie in the window, from the number at `offset` on. */
VIZ_INLINE vreal viz_component_row(const char *origin, VizSampleType type, int64_t offset, int components,
                                   int64_t readable)
{
    if (components == 1)
        return viz_converted_row(origin, type, offset);
    if (offset + (int64_t)VIZ_LANES * components <= readable) {
        if (components == 2) {
            VIZ_FAST_TYPES(VIZ_RETURN_ROW, 2)
        } else if (components == 3) {
            VIZ_FAST_TYPES(VIZ_RETURN_ROW, 3)
        } else if (components == 4) {
            VIZ_FAST_TYPES(VIZ_RETURN_ROW, 4)
        }
    }
    return viz_converted_lanes(origin, type, vlong_ramp(0) * (int64_t)components + offset);
}

VIZ_FUNCTION vreal viz_other_row(const VizWindow *window, bool is_direct, int64_t offset, int32_t x, int32_t y,
                                 int32_t z, int component, int components)
{
    if (is_direct)
        return viz_component_row(window->origin, window->type, offset, components, window->readable);
    real values[VIZ_LANES];
    vreal row;
    viz_fetch_row(window, x, y, z, component, VIZ_LANES, values);
    VIZ_COPY(&row, values, sizeof row);
    return row;
}

/* The samples from (x, y, z) along x. A kernel with few reads can afford to convert each type in line. */
VIZ_INLINE vreal viz_sample_row(const VizView *view, int32_t x, int32_t y, int32_t z, int component, int components,
                                bool converts)
{
    bool is_direct = viz_spans(y, 1, view->lo[1], view->count[1]) & viz_spans(z, 1, view->lo[2], view->count[2]);
    int32_t available = is_direct ? view->count[0] : 0;
    int32_t of_reals = components == 1 && view->type == VIZ_REAL_TYPE ? available : 0;
    int64_t offset = y * view->stride[1] + z * view->stride[2] + (int64_t)x * components + component;
    if (converts && components == 1 && VIZ_LIKELY(viz_spans(x, VIZ_LANES, view->lo[0], available)))
        return viz_converted_row(view->origin, view->type, offset);
    if (VIZ_UNLIKELY(!viz_spans(x, VIZ_LANES, view->lo[0], of_reals)))
        return viz_other_row(view->window, viz_spans(x, VIZ_LANES, view->lo[0], available), offset, x, y, z, component,
                             components);
    vreal row;
    VIZ_COPY(&row, (const real *)view->origin + offset, sizeof row);
    return row;
}

/* Stencils. A kernel that reads at fixed offsets has a second loop, without tests, for the rows where this holds: the
 * samples are reals, the border clamps, and every load stays in memory even if it passes a row's end. */
VIZ_INLINE bool viz_rows_are_plain(const VizView *view, VizFootprint reads, VizBox box, int64_t y, int64_t z)
{
    const int32_t *size = view->size, *lo = view->lo, *count = view->count;
    int64_t low_y = long_max(y + reads.lo[1], 0), high_y = long_min(y + reads.hi[1], size[1] - 1);
    int64_t low_z = long_max(z + reads.lo[2], 0), high_z = long_min(z + reads.hi[2], size[2] - 1);
    int64_t first = (low_y - lo[1]) * view->stride[1] + (low_z - lo[2]) * view->stride[2] +
                    ((int64_t)box.lo[0] + reads.lo[0]) * view->components;
    int64_t end = high_y * view->stride[1] + high_z * view->stride[2] +
                  ((int64_t)box.hi[0] + reads.hi[0] + VIZ_LANES) * view->components;
    return view->has_plain_rows && box.hi[0] <= size[0] && low_y <= high_y && low_z <= high_z && low_y >= lo[1] &&
           low_z >= lo[2] && high_y < lo[1] + count[1] && high_z < lo[2] + count[2] && first >= 0 &&
           end <= view->readable;
}

/* Asks for memory a page ahead of a stencil's foremost read, since the CPU's own prefetching stops at each page. */
VIZ_INLINE void viz_prefetch_row(const VizView *view, VizFootprint reads, int64_t x, int64_t y, int64_t z)
{
#ifndef __CUDACC__
    const int64_t page = 4096, offset = x * view->components + (y + reads.hi[1]) * view->stride[1] +
                                        (z + reads.hi[2]) * view->stride[2];
    __builtin_prefetch(VIZ_POINTER(const char, (intptr_t)view->origin + offset * (int64_t)sizeof(real) + page));
#endif
}

/* viz_sample_row in such a row, for the packet at `packet_x`. The flags say which ends the lanes can pass. */
VIZ_INLINE vreal viz_plain_row(const VizView *view, int64_t packet_x, int32_t x, int32_t y, int32_t z, int component,
                               int components, bool passes_start, bool passes_end)
{
    const real *row = (const real *)view->origin + component +
                      int_max(0, int_min(y, view->size[1] - 1)) * view->stride[1] +
                      int_max(0, int_min(z, view->size[2] - 1)) * view->stride[2];
    /* This is x, but in a form that cannot wrap, so the C compiler steps one pointer along the row. */
    const int64_t first = packet_x + (x - (int32_t)packet_x);
    vreal samples = viz_component_row((const char *)row, VIZ_REAL_TYPE, first * components, components, INT64_MAX);
    if (passes_start && first < 0)
        samples = vreal_select(VIZ_MASK(vint_ramp(x) < 0), vreal_splat(row[0]), samples);
    if (passes_end && first > (int64_t)view->size[0] - VIZ_LANES)
        samples = vreal_select(VIZ_MASK(vint_ramp(x) >= view->size[0]),
                               vreal_splat(row[(int64_t)(view->size[0] - 1) * components]), samples);
    return samples;
}

/* Lanes that are not direct load what the first direct one does. */
VIZ_INLINE vreal viz_direct_lanes(const VizView *view, vbool direct, vlong offset)
{
    if (!vbool_any(direct))
        return vreal_splat(0);
    if (vbool_bits(direct) != VIZ_FULL)
        offset = vlong_select(direct, offset, vlong_splat(VIZ_LANE(offset, viz_lowest_bit(vbool_bits(direct)))));
    return viz_converted_lanes(view->origin, view->type, offset);
}

VIZ_FUNCTION vreal viz_sample_lanes(const VizWindow *window, vbool mask, vint x, vint y, vint z, int component)
{
    VizView view = viz_view(window, 3);
    vbool direct = mask & viz_lanes_within(x, view.lo[0], view.count[0]) &
                   viz_lanes_within(y, view.lo[1], view.count[1]) & viz_lanes_within(z, view.lo[2], view.count[2]);
    vreal values =
        viz_direct_lanes(&view, direct,
                         VIZ_CONVERT(x, vlong) * (int64_t)view.components + VIZ_CONVERT(y, vlong) * view.stride[1] +
                             VIZ_CONVERT(z, vlong) * view.stride[2] + (int64_t)component);
    VIZ_EACH_LANE (lane, vbool_bits(mask & vbool_not(direct)))
        VIZ_LANE(values, lane) = viz_sample(&view, VIZ_LANE(x, lane), VIZ_LANE(y, lane), VIZ_LANE(z, lane), component);
    return values;
}

/* Samples by their numbers, which count with x fastest. Any number is safe. */

VIZ_FUNCTION real viz_fetch_nth(const VizWindow *window, int64_t number, int component)
{
    int64_t row = number / window->size[0];
    real value;
    viz_fetch_row(window, (int32_t)(number % window->size[0]), (int32_t)(row % window->size[1]),
                  viz_narrow_index(window, 2, row / window->size[1]), component, 1, &value);
    return value;
}

VIZ_INLINE real viz_nth_sample(const VizView *view, int64_t number, int component)
{
    if (VIZ_LIKELY((uint64_t)number < (uint64_t)view->dense_count)) {
        VIZ_FAST_TYPES(VIZ_RETURN_SAMPLE, number * view->components + component)
    }
    return viz_fetch_nth(view->window, number, component);
}

VIZ_FUNCTION vreal viz_nth_lanes(const VizWindow *window, vbool mask, vlong number, int component)
{
    VizView view = viz_view(window, 3);
    vbool direct = mask & VIZ_MASK(number >= 0) & VIZ_MASK(number < view.dense_count);
    vreal values = viz_direct_lanes(&view, direct, number * (int64_t)view.components + (int64_t)component);
    VIZ_EACH_LANE (lane, vbool_bits(mask & vbool_not(direct)))
        VIZ_LANE(values, lane) = viz_fetch_nth(window, VIZ_LANE(number, lane), component);
    return values;
}

VIZ_INLINE vreal viz_nth_row(const VizView *view, vbool mask, int64_t first, int component)
{
    if (VIZ_LIKELY(view->components == 1 && first >= 0 && first <= view->dense_count - VIZ_LANES))
        return viz_converted_row(view->origin, view->type, first);
    return viz_nth_lanes(view->window, mask, vlong_ramp(first), component);
}
