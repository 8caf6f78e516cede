/* Reading single samples: one for all lanes, a row of them, or one for each lane. */
#pragma once
#include "viz/numbers.h"
#include "viz/views.h"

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

VIZ_PACKET_FUNCTION vint viz_narrow_indices(const VizWindow *window, int axis, vlong index)
{
    vint narrow = VIZ_CONVERT(index, vint);
    VIZ_EACH_LANE (lane, vbool_bits(VIZ_MASK(VIZ_CONVERT(narrow, vlong) != index)))
        VIZ_LANE(narrow, lane) = viz_far_index(window, axis, VIZ_LANE(index, lane));
    return narrow;
}

#define VIZ_RETURN_SAMPLE(tag, Sample, offset) \
    if (view->type == (tag)) \
        return (real)VIZ_READ_ONLY((const Sample *)view->origin + (offset));

VIZ_FUNCTION real viz_fetch_sample(const VizWindow *window, int32_t x, int32_t y, int32_t z, int component)
{
    real value;
    viz_fetch_row(window, x, y, z, component, 1, &value);
    return value;
}

VIZ_INLINE real viz_sample(const VizView *view, int32_t x, int32_t y, int32_t z, int component)
{
    if (VIZ_LIKELY(viz_spans(x, 1, view->lo[0], view->count[0]) & viz_spans(y, 1, view->lo[1], view->count[1]) &
                   viz_spans(z, 1, view->lo[2], view->count[2]))) {
        int64_t offset = x * view->stride[0] + y * view->stride[1] + z * view->stride[2] + component;
        VIZ_FAST_TYPES(VIZ_RETURN_SAMPLE, offset)
    }
    return viz_fetch_sample(view->window, x, y, z, component);
}

/* Returns one in every `step` numbers from `from` on. It loads the step - 1 after the last too. */
#if VIZ_LANES == 1
#define VIZ_RETURN_EVERY(step, Sample, from) return (real)VIZ_READ_ONLY(from);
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
VIZ_PACKET_FUNCTION vreal viz_converted_lanes(const char *origin, VizSampleType type, vlong offset)
{
    int64_t offsets[VIZ_LANES] VIZ_ALIGNED;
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

/* `available` counts the samples of the row that have loads. Idle lanes may pass their end. */
VIZ_FUNCTION vreal viz_other_row(const VizWindow *window, unsigned lanes, int32_t available, int64_t offset, int32_t x,
                                 int32_t y, int32_t z, int component, int components)
{
    if (viz_spans(x, viz_highest_bit(lanes) + 1, window->box.lo[0], available) &&
        offset + (int64_t)(VIZ_LANES - 1) * components < window->readable)
        return viz_component_row(window->origin, window->type, offset, components, window->readable);
    real values[VIZ_LANES];
    vreal row;
    viz_fetch_row(window, x, y, z, component, VIZ_LANES, values);
    VIZ_COPY(&row, values, sizeof row);
    return row;
}

/* The CPU's own prefetching cannot follow a loop that reads a little from each of many rows, as a projection does. */
VIZ_INLINE void viz_prefetch_along(const VizView *view, int64_t offset)
{
#ifndef VIZ_ON_DEVICE
    enum { AHEAD = 256, INTO_OUTER_CACHE = 2 };
    __builtin_prefetch(
        VIZ_POINTER(const char, (intptr_t)view->origin + offset * (int64_t)viz_sample_bytes(view->type) + AHEAD), 0,
        INTO_OUTER_CACHE);
#endif
}

/* The samples from (x, y, z) along x. A kernel with few reads can afford to convert each type in line. */
VIZ_INLINE vreal viz_sample_row(const VizView *view, vbool mask, int32_t x, int32_t y, int32_t z, int component,
                                int components, bool converts)
{
    if (VIZ_LANES == 1)
        return vreal_splat(viz_sample(view, x, y, z, component));
    bool is_direct = viz_spans(y, 1, view->lo[1], view->count[1]) & viz_spans(z, 1, view->lo[2], view->count[2]);
    int32_t available = is_direct ? view->count[0] : 0;
    int32_t of_reals = components == 1 && view->type == VIZ_REAL_TYPE ? available : 0;
    int64_t offset = y * view->stride[1] + z * view->stride[2] + (int64_t)x * components + component;
    if (converts && components == 1 && VIZ_LIKELY(viz_spans(x, VIZ_LANES, view->lo[0], available))) {
        viz_prefetch_along(view, offset);
        return viz_converted_row(view->origin, view->type, offset);
    }
    if (VIZ_UNLIKELY(!viz_spans(x, VIZ_LANES, view->lo[0], of_reals)))
        return viz_other_row(view->window, vbool_bits(mask), available, offset, x, y, z, component, components);
    vreal row;
    VIZ_COPY(&row, (const real *)view->origin + offset, sizeof row);
    return row;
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

VIZ_FUNCTION vreal viz_gather_samples(const VizWindow *window, vbool mask, vint x, vint y, vint z, int component)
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

VIZ_INLINE vreal viz_sample_lanes(const VizView *view, vbool mask, vint x, vint y, vint z, int component)
{
    if (VIZ_LANES == 1)
        return vreal_splat(viz_sample(view, VIZ_LANE(x, 0), VIZ_LANE(y, 0), VIZ_LANE(z, 0), component));
    return viz_gather_samples(view->window, mask, x, y, z, component);
}

/* Scalars from one row, at indices that mostly lie together. */
VIZ_PACKET_FUNCTION vreal viz_sample_nearby(const VizView *view, vbool mask, vint x, int32_t y, int32_t z)
{
#if VIZ_CAN_PERMUTE
    int32_t first;
    if (viz_lie_together(x, mask, view->lo[0], view->count[0], &first) & viz_spans(y, 1, view->lo[1], view->count[1]) &
        viz_spans(z, 1, view->lo[2], view->count[2])) {
        const int64_t offset = first + y * view->stride[1] + z * view->stride[2];
        return vreal_permuted(viz_converted_row(view->origin, view->type, offset),
                              viz_converted_row(view->origin, view->type, offset + VIZ_LANES), x - first);
    }
#endif
    return viz_sample_lanes(view, mask, x, vint_splat(y), vint_splat(z), 0);
}

/* Samples by their numbers, which count with x fastest. Any number is safe. */

VIZ_FUNCTION real viz_fetch_nth(const VizWindow *window, int64_t number, int component)
{
    int64_t row = number / window->size[0];
    return viz_fetch_sample(window, (int32_t)(number % window->size[0]), (int32_t)(row % window->size[1]),
                            viz_narrow_index(window, 2, row / window->size[1]), component);
}

VIZ_INLINE real viz_nth_sample(const VizView *view, int64_t number, int component)
{
    if (VIZ_LIKELY((uint64_t)number < (uint64_t)view->dense_count)) {
        VIZ_FAST_TYPES(VIZ_RETURN_SAMPLE, number * view->components + component)
    }
    return viz_fetch_nth(view->window, number, component);
}

VIZ_FUNCTION vreal viz_gather_nth(const VizWindow *window, vbool mask, vlong number, int component)
{
    VizView view = viz_view(window, 3);
    vbool direct = mask & VIZ_MASK(number >= 0) & VIZ_MASK(number < view.dense_count);
    vreal values = viz_direct_lanes(&view, direct, number * (int64_t)view.components + (int64_t)component);
    VIZ_EACH_LANE (lane, vbool_bits(mask & vbool_not(direct)))
        VIZ_LANE(values, lane) = viz_fetch_nth(window, VIZ_LANE(number, lane), component);
    return values;
}

VIZ_INLINE vreal viz_nth_lanes(const VizView *view, vbool mask, vlong number, int component)
{
    if (VIZ_LANES == 1)
        return vreal_splat(viz_nth_sample(view, VIZ_LANE(number, 0), component));
    return viz_gather_nth(view->window, mask, number, component);
}

VIZ_INLINE vreal viz_nth_row(const VizView *view, vbool mask, int64_t first, int component)
{
    if (VIZ_LIKELY(view->components == 1 && first >= 0 && first <= view->dense_count - VIZ_LANES))
        return viz_converted_row(view->origin, view->type, first);
    return viz_nth_lanes(view, mask, vlong_ramp(first), component);
}
