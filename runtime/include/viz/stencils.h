/* Stencils. A kernel that reads at fixed offsets has a second loop, without tests, for the rows where the
 * samples are reals, the border clamps, and every load stays in memory even if it passes a row's end. */
#pragma once
#include "viz/samples.h"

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

/* viz_sample_row in such a row, for the packet at `packet_x`. The flags say which ends the lanes can pass. */
VIZ_INLINE vreal viz_plain_row(const VizView *view, int64_t packet_x, int32_t x, int32_t y, int32_t z, int component,
                               int components, bool passes_start, bool passes_end)
{
    const real *row = (const real *)view->origin + component +
                      int_max(0, int_min(y, view->size[1] - 1)) * view->stride[1] +
                      int_max(0, int_min(z, view->size[2] - 1)) * view->stride[2];
    /* The shift is mostly a constant, so the C compiler steps one pointer along the row, and each test is one
     * comparison. */
    const int32_t shift = x - (int32_t)packet_x;
    const int64_t first = packet_x + shift;
    const vint own = vint_ramp((int32_t)packet_x);
    vreal samples = viz_component_row((const char *)row, VIZ_REAL_TYPE, first * components, components, INT64_MAX);
    if (passes_start)
        samples = vreal_select(VIZ_MASK(own < -shift), vreal_splat(row[0]), samples);
    if (passes_end)
        samples = vreal_select(VIZ_MASK(own >= view->size[0] - shift),
                               vreal_splat(row[(int64_t)(view->size[0] - 1) * components]), samples);
    return samples;
}

/* On an accelerator, the second loop serves a whole launch, and goes along the last axis, so that the compiler keeps
 * the samples that successive elements share in registers. Offsets have 32 bits. */
VIZ_INLINE bool viz_is_plain(const VizView *view)
{
    return view->has_plain_rows && !view->reach && view->dense_count;
}

VIZ_INLINE real viz_plain_sample(const VizView *view, int32_t x, int32_t y, int32_t z, int component, int components)
{
    int32_t offset = int_max(0, int_min(x, view->size[0] - 1)) * components + component +
                     int_max(0, int_min(y, view->size[1] - 1)) * (int32_t)view->stride[1] +
                     int_max(0, int_min(z, view->size[2] - 1)) * (int32_t)view->stride[2];
    return VIZ_READ_ONLY((const real *)view->origin + offset);
}
