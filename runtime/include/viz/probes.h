/* What the generated function for each kind of probe is made of. It locates its lanes, works out their weights, and has
 * VIZ_SUM_ROWS run its sums over y and z for one lane after another. It then sums over x across the lanes. A linear
 * probe of scalars has too few samples for that, and takes them all across the lanes by viz_load_corners. */
#pragma once
#include "viz/samples.h"

/* Gives the first tap's index along an axis, and leaves in `position` its fraction. No position, NaN included, gives an
 * index that could overflow. */
VIZ_INLINE vint viz_locate(vreal *position, int taps)
{
    vreal whole = vreal_floor(*position), limit = vreal_splat(1 << 29);
    *position -= whole;
    return VIZ_CONVERT(vreal_max(-limit, vreal_min(limit, whole)), vint) - (taps / 2 - 1);
}

/* The lanes that are summed next, and where their first taps are. */
typedef struct {
    unsigned lanes, waiting;
    VizSampleType type;
    const char *origin;
    int64_t row, slice, last_stride;
} VizRows;

/* An offset is `inner + last * last_stride`, so that 32-bit lanes reach all of a large image. */
typedef struct {
    int32_t inner[VIZ_LANES], last[VIZ_LANES];
} VizOffsets;

VIZ_INLINE int64_t viz_offset(const VizRows *rows, const VizOffsets *offsets, unsigned lane)
{
    return offsets->inner[lane] + offsets->last[lane] * rows->last_stride;
}

/* The lanes whose taps can all be loaded where they lie. */
VIZ_INLINE vbool viz_direct_lanes(const VizView *view, vbool mask, const vint *first, int dimension, int taps)
{
    VIZ_UNROLLED for (int a = 0; a < 3; a++) if (a < dimension) mask &=
        viz_lanes_span(first[a], taps, view->lo[a], view->quad_count[a]);
    return mask;
}

VIZ_INLINE VizRows viz_direct_rows(const VizView *view, vbool mask, vbool direct, const vint *first, int dimension,
                                   int components, VizOffsets *offsets)
{
    vint inner = dimension == 1 ? vint_splat(0) : first[0] * components;
    if (dimension == 3)
        inner += first[1] * (int32_t)view->stride[1];
    VIZ_COPY(offsets->inner, &inner, sizeof inner);
    VIZ_COPY(offsets->last, &first[dimension - 1], sizeof inner);
    VizRows rows = {vbool_bits(direct),
                    vbool_bits(mask & vbool_not(direct)),
                    view->type,
                    view->origin,
                    view->stride[1],
                    view->stride[2],
                    dimension == 1 ? components : view->stride[dimension - 1]};
    return rows;
}

VIZ_FUNCTION void viz_fetch_lane(const VizWindow *window, vint x, vint y, vint z, int lane, int taps, real *out)
{
    int32_t first[3] = {VIZ_LANE(x, lane), VIZ_LANE(y, lane), VIZ_LANE(z, lane)};
    viz_fetch(window, first, taps, out);
}

/* Moves on to a lane whose samples the runtime must fetch. False when there are no more. */
VIZ_INLINE bool viz_fetched_rows(VizRows *rows, const VizView *view, const vint *first, int taps, int components,
                                 VizOffsets *offsets, real *buffer)
{
    if (VIZ_LIKELY(!rows->waiting))
        return false;
    int lane = viz_lowest_bit(rows->waiting);
    viz_fetch_lane(view->window, first[0], first[1], first[2], lane, taps, buffer);
    offsets->inner[lane] = offsets->last[lane] = 0;
    int64_t row = (int64_t)taps * components;
    VizRows next = {
        1U << lane, rows->waiting & (rows->waiting - 1), VIZ_REAL_TYPE, (const char *)buffer, row, row * taps, 0};
    *rows = next;
    return true;
}

#define VIZ_SUM_LANES(tag, Sample, SUMS) \
    case tag: \
        VIZ_EACH_LANE (lane, rows.lanes) { \
            const Sample *p = (const Sample *)rows.origin + viz_offset(&rows, &offsets, lane); \
            SUMS(Sample) \
        } \
        break;

/* SUMS(Sample) is a macro of statements over `p`, `rows.row`, `rows.slice` and `lane`. A load may pass the last tap by
 * two numbers. */
#define VIZ_SUM_ROWS(SUMS, view, mask, first, dimension, taps, components) \
    do { \
        real buffer[((dimension) > 2 ? (taps) : 1) * ((dimension) > 1 ? (taps) : 1) * (taps) * (components) + 2]; \
        VizOffsets offsets; \
        vbool direct = viz_direct_lanes(view, mask, first, dimension, taps); \
        VizRows rows = viz_direct_rows(view, mask, direct, first, dimension, components, &offsets); \
        do \
            switch (rows.type) { \
                VIZ_FAST_TYPES(VIZ_SUM_LANES, SUMS) \
            default: \
                break; \
            } \
        while (viz_fetched_rows(&rows, view, first, taps, components, &offsets, buffer)); \
    } while (0)

/* Corners. Each lane copies its pairs of samples as they are stored, and they are split and converted across the lanes.
 */

#if VIZ_LANES == 1
#define VIZ_SPLIT_PAIRS(Sample, pairs, out) ((out)[0] = (real)(pairs)[0], (out)[1] = (real)(pairs)[1])
#else
#define VIZ_ALTERNATE(first, x) 2 * (first) + (x), 2 * (first) + (x) + 2, 2 * (first) + (x) + 4, 2 * (first) + (x) + 6
#define VIZ_SPLIT_PAIRS(Sample, pairs, out) \
    do { \
        if (sizeof(Sample) == sizeof(int16_t)) { \
            vint both; \
            VIZ_COPY(&both, pairs, sizeof both); \
            vint kept = vint_splat((Sample)-1 < 0 ? -1 : UINT16_MAX); \
            (out)[0] = VIZ_CONVERT((vint)((vunsigned)both << 16) >> 16 & kept, vreal); \
            (out)[1] = VIZ_CONVERT(both >> 16 & kept, vreal); \
        } else if (sizeof(Sample) == sizeof(uint8_t)) { \
            VIZ_VECTOR(uint16_t, VIZ_LANES) both; \
            VIZ_COPY(&both, pairs, sizeof both); \
            (out)[0] = VIZ_CONVERT(VIZ_CONVERT(both, vint) & UINT8_MAX, vreal); \
            (out)[1] = VIZ_CONVERT(VIZ_CONVERT(both, vint) >> 8, vreal); \
        } else { \
            VIZ_VECTOR(Sample, VIZ_LANES) halves[2]; \
            VIZ_COPY(halves, pairs, sizeof halves); \
            (out)[0] = VIZ_CONVERT(VIZ_MIX(halves[0], halves[1], VIZ_ALTERNATE, 0), vreal); \
            (out)[1] = VIZ_CONVERT(VIZ_MIX(halves[0], halves[1], VIZ_ALTERNATE, 1), vreal); \
        } \
    } while (0)
#endif

#define VIZ_LOAD_PAIRS(tag, Sample, unused) \
    case tag: { \
        Sample pairs[4][2 * VIZ_LANES]; \
        VIZ_UNROLLED VIZ_ALL_LANES (lane) \
        { \
            const Sample *p = (const Sample *)rows.origin + viz_offset(&rows, &offsets, lane); \
            VIZ_UNROLLED for (int r = 0; r < 4; r++) if (r < row_count) \
                VIZ_COPY(&pairs[r][2 * lane], p + r % 2 * rows.row + r / 2 * rows.slice, 2 * sizeof(Sample)); \
        } \
        VIZ_UNROLLED for (int r = 0; r < 4; r++) if (r < row_count) \
            VIZ_SPLIT_PAIRS(Sample, pairs[r], corners + 2 * r); \
        break; \
    }

VIZ_FUNCTION void viz_fetch_corners(const VizWindow *window, unsigned lanes, vint x, vint y, vint z, int count,
                                    vreal *corners)
{
    VIZ_EACH_LANE (lane, lanes) {
        real samples[8];
        viz_fetch_lane(window, x, y, z, (int)lane, 2, samples);
        for (int i = 0; i < count; i++)
            ((real *)&corners[i])[lane] = samples[i];
    }
}

/* The 2^dimension samples from `first` on, x fastest. */
VIZ_INLINE void viz_load_corners(const VizView *view, vbool mask, const vint *first, int dimension, vreal *corners)
{
    const int row_count = 1 << (dimension - 1);
    vbool direct = viz_direct_lanes(view, mask, first, dimension, 2);
    vint safe[3];
    VIZ_UNROLLED for (int a = 0; a < 3; a++) safe[a] = vint_select(direct, first[a], vint_splat(view->lo[a]));
    VizOffsets offsets;
    VizRows rows = viz_direct_rows(view, mask, direct, safe, dimension, 1, &offsets);
    switch (rows.lanes ? rows.type : VIZ_INT8) {
        VIZ_FAST_TYPES(VIZ_LOAD_PAIRS, )
    default:
        VIZ_LIBC(memset)(corners, 0, sizeof *corners << dimension);
    }
    if (VIZ_UNLIKELY(rows.waiting)) {
        vreal patched[8];
        VIZ_COPY(patched, corners, sizeof *corners << dimension);
        viz_fetch_corners(view->window, rows.waiting, first[0], first[1], first[2], 1 << dimension, patched);
        VIZ_COPY(corners, patched, sizeof *corners << dimension);
    }
}
