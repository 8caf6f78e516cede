/* Stencils. A kernel that reads at fixed offsets has a second loop, with few tests, for the rows where the samples are
 * reals, the border is the one that the compiler foresaw, and every load stays in memory even if it passes a row's end.
 */
#pragma once
#include "viz/samples.h"

/* The sides of the image that a read can pass: a bit for the start of each axis, and the next for its end. */
#define VIZ_PASSES(sides, axis, end) ((sides) >> (2 * (axis) + (end)) & 1)

VIZ_INLINE bool viz_border_repeats(VizBorder border)
{
    return border != VIZ_CLAMP && border != VIZ_PAD;
}

/* Finds the least and the greatest index on an axis that a box's reads can come to. False if the window lacks any. */
VIZ_INLINE bool viz_holds_reads(const VizView *view, VizBorder border, VizFootprint reads, VizBox box, int axis,
                                int64_t *low, int64_t *high)
{
    const int64_t last = view->size[axis] - 1;
    int64_t from = (int64_t)box.lo[axis] + reads.lo[axis], to = (int64_t)box.hi[axis] - 1 + reads.hi[axis];
    if (viz_border_repeats(border) && (from < 0 || to > last)) {
        const int64_t mirrored_end = 2 * last - to;
        to = border == VIZ_WRAP ? last : long_max(to, -from);
        from = border == VIZ_WRAP ? 0 : long_min(from, mirrored_end);
    }
    *low = long_max(0, long_min(from, last));
    *high = long_max(0, long_min(to, last));
    return *low >= view->lo[axis] && *high < view->lo[axis] + view->count[axis];
}

/* With `any_type`, the samples need only have loads of their own. */
VIZ_INLINE bool viz_rows_are_plain(const VizView *view, VizBorder border, bool any_type, VizFootprint reads, VizBox box)
{
    bool fits = view->border == border && view->count[0] == view->size[0] && (any_type || view->type == VIZ_REAL_TYPE);
    VIZ_UNROLLED for (int a = 0; a < 3; a++) fits &=
        box.hi[a] <= view->size[a] &&
        (!viz_border_repeats(border) || (-reads.lo[a] < view->size[a] && reads.hi[a] < view->size[a]));
    int64_t low_y, high_y, low_z, high_z;
    fits &= viz_holds_reads(view, border, reads, box, 1, &low_y, &high_y);
    fits &= viz_holds_reads(view, border, reads, box, 2, &low_z, &high_z);
    int64_t low_x = (int64_t)box.lo[0] + reads.lo[0], end_x = (int64_t)box.hi[0] + reads.hi[0] + VIZ_LANES;
    if (viz_border_repeats(border) && (low_x < 0 || end_x > view->size[0])) {
        low_x = long_min(low_x, -VIZ_LANES);
        end_x = long_max(end_x, (int64_t)view->size[0] + VIZ_LANES);
    }
    int64_t first =
        (low_y - view->lo[1]) * view->stride[1] + (low_z - view->lo[2]) * view->stride[2] + low_x * view->components;
    return fits && first >= 0 &&
           high_y * view->stride[1] + high_z * view->stride[2] + end_x * view->components <= view->readable;
}

VIZ_INLINE VizBox viz_row_of(VizBox box, int64_t y, int64_t z)
{
    VizBox row = {{box.lo[0], (int32_t)y, (int32_t)z}, {box.hi[0], (int32_t)y + 1, (int32_t)z + 1}};
    return row;
}

#ifndef VIZ_ON_DEVICE
/* Asks for memory a page ahead of a stencil's foremost read, since the CPU's own prefetching stops at each page. */
VIZ_INLINE void viz_prefetch_row(const VizView *view, VizFootprint reads, int64_t x, int64_t y, int64_t z,
                                 int components)
{
    const int64_t page = 4096,
                  offset = x * components + (y + reads.hi[1]) * view->stride[1] + (z + reads.hi[2]) * view->stride[2];
    __builtin_prefetch(VIZ_POINTER(const char, (intptr_t)view->origin + offset * (int64_t)sizeof(real) + page));
}
#endif

/* The index that stands for one less than a period beyond the start or the end. A pad gets the edge's. */
VIZ_INLINE int64_t viz_index_beyond(VizBorder border, int64_t size, int64_t index, bool is_end)
{
    const int64_t edge = is_end ? size - 1 : 0, outwards = is_end ? 1 : -1;
    if (!viz_border_repeats(border))
        return edge;
    return border == VIZ_WRAP ? index - outwards * size : 2 * edge - index + (border == VIZ_MIRROR ? outwards : 0);
}

VIZ_INLINE int64_t viz_plain_offset(const VizView *view, VizBorder border, int sides, int axis, int32_t index)
{
    const int32_t size = view->size[axis];
    const int64_t before = viz_index_beyond(border, size, index, false);
    const int64_t after = viz_index_beyond(border, size, index, true);
    return view->stride[axis] * (VIZ_PASSES(sides, axis, 0) && index < 0       ? before
                                 : VIZ_PASSES(sides, axis, 1) && index >= size ? after
                                                                               : index);
}

VIZ_INLINE bool viz_leaves_image(const VizView *view, int sides, int axis, int32_t index)
{
    return (VIZ_PASSES(sides, axis, 0) && index < 0) | (VIZ_PASSES(sides, axis, 1) && index >= view->size[axis]);
}

VIZ_INLINE vreal viz_reals_along(const real *row, int64_t first, int component, int components)
{
    return viz_component_row((const char *)row, VIZ_REAL_TYPE, first * components + component, components, INT64_MAX);
}

/* What the lanes from `first` on read, where they lie beyond that end of a row. */
VIZ_INLINE vreal viz_lanes_beyond(const VizView *view, VizBorder border, const real *row, int64_t first, bool is_end,
                                  int component, int components)
{
    const int64_t index = viz_index_beyond(border, view->size[0], first, is_end);
    if (!viz_border_repeats(border))
        return vreal_splat(border == VIZ_PAD ? (real)view->window->pad[component]
                                             : row[index * components + component]);
    if (border == VIZ_WRAP)
        return viz_reals_along(row, index, component, components);
    return vreal_reversed(viz_reals_along(row, index - (VIZ_LANES - 1), component, components));
}

/* viz_sample_row in a plain row of reals, for the packet at `packet_x`. */
VIZ_INLINE vreal viz_plain_row(const VizView *view, VizBorder border, int sides, int64_t packet_x, int32_t x, int32_t y,
                               int32_t z, int component, int components)
{
    if (border == VIZ_PAD && VIZ_UNLIKELY(viz_leaves_image(view, sides, 1, y) | viz_leaves_image(view, sides, 2, z)))
        return vreal_splat((real)view->window->pad[component]);
    const real *row = (const real *)view->origin + viz_plain_offset(view, border, sides, 1, y) +
                      viz_plain_offset(view, border, sides, 2, z);
    /* The shift is mostly a constant, so the C compiler steps one pointer along the row, and each test is one
     * comparison. */
    const int32_t shift = x - (int32_t)packet_x;
    const int64_t first = packet_x + shift;
    const vint own = vint_ramp((int32_t)packet_x);
    vreal samples = viz_reals_along(row, first, component, components);
    if (VIZ_PASSES(sides, 0, 0) && (border == VIZ_CLAMP || first < 0))
        samples = vreal_select(VIZ_MASK(own < -shift),
                               viz_lanes_beyond(view, border, row, first, false, component, components), samples);
    if (VIZ_PASSES(sides, 0, 1) && (border == VIZ_CLAMP || first > view->size[0] - VIZ_LANES))
        samples = vreal_select(VIZ_MASK(own >= view->size[0] - shift),
                               viz_lanes_beyond(view, border, row, first, true, component, components), samples);
    return samples;
}

/* The packet's own samples, of scalars of any type. */
VIZ_INLINE vreal viz_own_row(const VizView *view, int64_t x, int64_t y, int64_t z)
{
    const int64_t offset = x + y * view->stride[1] + z * view->stride[2];
    if (VIZ_LIKELY(view->type == VIZ_REAL_TYPE))
        return viz_converted_row(view->origin, VIZ_REAL_TYPE, offset);
    return viz_converted_row(view->origin, view->type, offset);
}

/* On an accelerator, the second loop serves a whole launch, and goes along the last axis, so that the compiler keeps
 * the samples that successive elements share in registers. Offsets have 32 bits. */
VIZ_INLINE bool viz_is_plain(const VizView *view)
{
    return view->type == VIZ_REAL_TYPE && view->border == VIZ_CLAMP && !view->reach && view->dense_count;
}

VIZ_INLINE real viz_plain_sample(const VizView *view, int32_t x, int32_t y, int32_t z, int component, int components)
{
    int32_t offset = int_max(0, int_min(x, view->size[0] - 1)) * components + component +
                     int_max(0, int_min(y, view->size[1] - 1)) * (int32_t)view->stride[1] +
                     int_max(0, int_min(z, view->size[2] - 1)) * (int32_t)view->stride[2];
    return VIZ_READ_ONLY((const real *)view->origin + offset);
}
