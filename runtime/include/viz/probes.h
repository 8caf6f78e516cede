/* What the generated function for each kind of probe is made of. It locates its lanes, works out their weights, and has
 * VIZ_SUM_ROWS run its sums over y and z for one lane after another. It then sums over x across the lanes. A linear
 * probe of scalars has too few samples for that, and takes them all across the lanes by viz_load_corners. */
#pragma once
#include "viz/views.h"

/* The lanes that are summed next, and the strides of their samples. */
typedef struct {
    unsigned lanes, waiting;
    bool needs_mending; /* their cells were moved by pairs */
    VizSampleType type;
    const char *origin;
    int64_t base, row, slice;
} VizRows;

VIZ_INLINE vreal viz_within_period(vreal cell, real period)
{
    return period > 0 ? cell - period * vreal_floor(cell / period) : cell;
}

/* The indices that a linear probe's taps stand for, in a cell within the first period, and the first of two adjacent
 * samples that include both. A pad gets the edge's. This does not serve a border that wraps. */
VIZ_INLINE vreal viz_pair_of(const VizWindow *window, int axis, vreal cell, vreal *indices)
{
    const real period = (real)viz_border_period(window, axis), last = (real)(window->size[axis] - 1);
    for (int tap = 0; tap < 2; tap++) {
        vreal index = cell + (real)tap;
        if (period > 0)
            index = vreal_select(VIZ_MASK(index > last), period - (real)(window->border == VIZ_MIRROR) - index, index);
        indices[tap] = vreal_min(vreal_max(index, vreal_splat(0)), vreal_splat(last));
    }
    return vreal_min(vreal_min(indices[0], indices[1]), vreal_splat(last - 1));
}

/* A second try, for probes beyond the image. It moves each cell to one with the same taps: by whole periods, or back
 * into a margin. `by_pairs` moves it to one whose corners viz_mend_corners can rearrange. Returns the lanes whose taps
 * then lie in the window, below `last_hi` on its last axis. */
VIZ_FUNCTION vbool viz_fold_cells(const VizWindow *window, int taps, int32_t last_hi, bool by_pairs, vreal *cells)
{
    const int32_t exact = 1 << 23;
    vbool direct = vbool_splat(true);
    for (int a = 0; a < window->dimension; a++) {
        real size = (real)window->size[a], period = (real)viz_border_period(window, a);
        int32_t lo = window->box.lo[a], hi = int_min(a == window->dimension - 1 ? last_hi : window->box.hi[a], exact);
        vreal cell = vreal_floor(cells[a]), indices[2];
        if (period > 0 || by_pairs)
            direct &= VIZ_MASK(vreal_abs(cell) < (real)exact) & vbool_splat(real_max(period, size) < (real)exact);
        cell = viz_within_period(cell, period);
        if (by_pairs)
            cell = viz_pair_of(window, a, cell, indices);
        else if (period == 0 && lo < 0)
            cell = vreal_min(vreal_max(cell, vreal_splat(-VIZ_MARGIN / 2)), vreal_splat(size + (real)VIZ_MARGIN / 4));
        const int32_t least = lo + taps / 2 - 1, end = hi - taps / 2;
        direct &= VIZ_MASK(cell >= (real)least) & VIZ_MASK(cell < (real)end);
        cells[a] = cell;
    }
    return direct;
}

/* Finds the lanes whose taps can be loaded where they lie, and the offsets of their first taps from `base`. Any other
 * lane, whatever its position, gets an offset that is safe to load if some lane's is. */
VIZ_INLINE VizRows viz_locate(const VizView *view, vbool mask, const vreal *position, int dimension, int taps,
                              int components, bool overruns, bool can_mend, int32_t *offsets)
{
    const int before = taps / 2 - 1, last = dimension - 1;
    const int32_t last_hi = view->probe_hi[last] - (overruns ? view->overrun_margin : 0);
    vbool direct = mask;
    vreal at[3];
    VIZ_UNROLLED for (int a = 0; a < 3; a++) if (a < dimension)
    {
        const int32_t least = int_max(view->lo[a], 0) + before,
                      end = (a == last ? last_hi : view->probe_hi[a]) - taps / 2;
        at[a] = position[a];
        direct &= VIZ_MASK(at[a] >= (real)least) & VIZ_MASK(at[a] < (real)end);
    }
    bool by_pairs = false;
    if (VIZ_UNLIKELY(vbool_bits(direct) != vbool_bits(mask)) && (view->folds || (can_mend && view->count[0]))) {
        by_pairs = can_mend && view->lo[0] >= 0 && view->border != VIZ_WRAP;
        vreal cells[3];
        VIZ_UNROLLED for (int a = 0; a < 3; a++) if (a < dimension) cells[a] = position[a];
        direct = mask & viz_fold_cells(view->window, taps, last_hi, by_pairs, cells);
        VIZ_UNROLLED for (int a = 0; a < 3; a++) if (a < dimension) at[a] = cells[a];
    }
    /* Truncation is enough: these are not negative, or are whole. */
    vint cell[3];
    VIZ_UNROLLED for (int a = 0; a < 3; a++) if (a < dimension) cell[a] =
        VIZ_CONVERT(vreal_select(direct, at[a], vreal_splat(view->lo[a] + before)), vint);

    int64_t base =
        -before * (components + (dimension > 1 ? view->stride[1] : 0) + (dimension > 2 ? view->stride[2] : 0));
    if (VIZ_UNLIKELY(view->reach) && vbool_any(direct)) {
        /* In a huge image, offsets count from the slice of the first lane, and lanes far from it wait. */
        int32_t nearby = VIZ_LANE(cell[last], viz_lowest_bit(vbool_bits(direct)));
        base += nearby * view->stride[last];
        cell[last] -= nearby;
        direct &= VIZ_MASK(vint_abs(cell[last]) < view->reach);
        cell[last] = vint_select(direct, cell[last], vint_splat(0));
    }
    vint offset = cell[0] * components;
    VIZ_UNROLLED for (int a = 1; a < 3; a++) if (a < dimension) offset += cell[a] * (int32_t)view->stride[a];
    VIZ_COPY(offsets, &offset, sizeof offset);
    VizRows rows = {vbool_bits(direct), vbool_bits(mask & vbool_not(direct)),
                    by_pairs,           view->type,
                    view->origin,       base,
                    view->stride[1],    view->stride[2]};
#ifdef __CUDACC__
    /* Or else every row's offset, for every sample type, is kept in registers throughout the loop around the probe. */
    asm volatile("" : "+l"(rows.row), "+l"(rows.slice));
#endif
    return rows;
}

/* Has the runtime fetch one lane's samples. No position, NaN included, gives an index that could overflow. */
VIZ_FUNCTION void viz_fetch_lane(const VizWindow *window, vreal x, vreal y, vreal z, int lane, int taps, real *out)
{
    const real position[3] = {VIZ_LANE(x, lane), VIZ_LANE(y, lane), VIZ_LANE(z, lane)}, limit = 1 << 29;
    int32_t first[3] = {0, 0, 0};
    for (int a = 0; a < 3 && a < window->dimension; a++)
        first[a] = (int32_t)real_max(-limit, real_min(limit, real_floor(position[a]))) - (taps / 2 - 1);
    viz_fetch(window, first, taps, out);
}

/* Moves on to a lane that is waiting for its samples. False when there are no more. */
VIZ_INLINE bool viz_fetched_rows(VizRows *rows, const VizView *view, const vreal *position, int taps, int components,
                                 int32_t *offsets, real *buffer)
{
    if (VIZ_LIKELY(!rows->waiting))
        return false;
    int lane = viz_lowest_bit(rows->waiting);
    viz_fetch_lane(view->window, position[0], position[1], position[2], lane, taps, buffer);
    offsets[lane] = 0;
    int64_t row = (int64_t)taps * components;
    VizRows next = {1U << lane, rows->waiting & (rows->waiting - 1), false, VIZ_REAL_TYPE, (const char *)buffer, 0, row,
                    row * taps};
    *rows = next;
    return true;
}

#define VIZ_SUM_LANES(tag, Sample, SUMS) \
    case tag: \
        VIZ_EACH_LANE (lane, rows.lanes) { \
            const Sample *p = (const Sample *)rows.origin + rows.base + offsets[lane]; \
            SUMS(Sample) \
        } \
        break;

#define VIZ_SUM_DIRECT_ROWS(SUMS) \
    switch (rows.type) { \
        VIZ_FAST_TYPES(VIZ_SUM_LANES, SUMS) \
    default: \
        break; \
    }

#if VIZ_LANES == 1
/* Fetched samples are summed apart, so that the others need only read-only loads. */
#define VIZ_SUM_ALL_ROWS(SUMS, ...) \
    if (VIZ_UNLIKELY(viz_fetched_rows(__VA_ARGS__))) { \
        const fetched *p = buffer; \
        const int lane = 0; \
        SUMS(fetched) \
    } else \
        VIZ_SUM_DIRECT_ROWS(SUMS)
#else
#define VIZ_SUM_ALL_ROWS(SUMS, ...) \
    do \
        VIZ_SUM_DIRECT_ROWS(SUMS) \
    while (viz_fetched_rows(__VA_ARGS__));
#endif

/* SUMS(Sample) is a macro of statements over `p`, `rows.row`, `rows.slice` and `lane`. */
#define VIZ_SUM_ROWS(SUMS, view, mask, position, dimension, taps, components) \
    do { \
        real buffer[((dimension) > 2 ? (taps) : 1) * ((dimension) > 1 ? (taps) : 1) * (taps) * (components) + 2]; \
        int32_t offsets[VIZ_LANES]; \
        VizRows rows = viz_locate(view, mask, position, dimension, taps, components, (taps) * (components) % 4 != 0, \
                                  false, offsets); \
        VIZ_SUM_ALL_ROWS(SUMS, &rows, view, position, taps, components, offsets, buffer) \
    } while (0)

/* Corners. Each lane copies its pairs of samples as they are stored, and they are split and converted across the lanes.
 */

#if VIZ_LANES == 1
#define VIZ_COPY_PAIR(to, from) ((to)[0] = VIZ_READ_ONLY(from), (to)[1] = VIZ_READ_ONLY((from) + 1))
#define VIZ_SPLIT_PAIRS(Sample, pairs, out) ((out)[0] = (real)(pairs)[0], (out)[1] = (real)(pairs)[1])
#else
#define VIZ_COPY_PAIR(to, from) VIZ_COPY(to, from, 2 * sizeof *(to))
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
            const Sample *p = (const Sample *)rows.origin + rows.base + offsets[lane]; \
            VIZ_UNROLLED for (int r = 0; r < 4; r++) if (r < row_count) \
                VIZ_COPY_PAIR(&pairs[r][2 * lane], p + r % 2 * rows.row + r / 2 * rows.slice); \
        } \
        VIZ_UNROLLED for (int r = 0; r < 4; r++) if (r < row_count) \
            VIZ_SPLIT_PAIRS(Sample, pairs[r], corners + 2 * r); \
        break; \
    }

/* Turns the corners of cells that were moved by pairs into those that the border rule gives. */
VIZ_INLINE void viz_mend_corners(const VizWindow *window, int dimension, const vreal *position, vreal *corners)
{
    for (int a = 0; a < dimension; a++) {
        vreal cell = viz_within_period(vreal_floor(position[a]), (real)viz_border_period(window, a)), indices[2];
        const vreal first = viz_pair_of(window, a, cell, indices), pad = vreal_splat(window->pad[0]);
        vbool is_second[2], is_padded[2];
        for (int tap = 0; tap < 2; tap++) {
            is_second[tap] = VIZ_MASK(indices[tap] > first);
            is_padded[tap] = vbool_splat(window->border == VIZ_PAD) & VIZ_MASK(indices[tap] != cell + (real)tap);
        }
        for (int pair = 0; pair < 1 << (dimension - 1); pair++) {
            vreal *taps = corners + pair + (pair >> a << a);
            const vreal low = taps[0], high = taps[1 << a];
            for (int tap = 0; tap < 2; tap++)
                taps[tap << a] = vreal_select(is_padded[tap], pad, vreal_select(is_second[tap], high, low));
        }
    }
}

VIZ_FUNCTION void viz_fetch_corners(const VizWindow *window, unsigned lanes, bool needs_mending, vreal x, vreal y,
                                    vreal z, int dimension, vreal *corners)
{
    const vreal position[3] = {x, y, z};
    if (needs_mending)
        viz_mend_corners(window, dimension, position, corners);
    VIZ_EACH_LANE (lane, lanes) {
        real samples[8];
        viz_fetch_lane(window, x, y, z, (int)lane, 2, samples);
        for (int i = 0; i < 1 << dimension; i++)
            ((real *)&corners[i])[lane] = samples[i];
    }
}

/* The 2^dimension samples around each position, x fastest. */
VIZ_INLINE void viz_load_corners(const VizView *view, vbool mask, const vreal *position, int dimension, vreal *corners)
{
    const int row_count = 1 << (dimension - 1);
    int32_t offsets[VIZ_LANES];
    VizRows rows = viz_locate(view, mask, position, dimension, 2, 1, false, VIZ_LANES > 1, offsets);
    VIZ_IN_MEMORY(offsets);
    switch (rows.lanes ? rows.type : VIZ_INT8) {
        VIZ_FAST_TYPES(VIZ_LOAD_PAIRS, )
    default:
        VIZ_UNROLLED for (int i = 0; i < 8; i++) if (i < 2 * row_count) corners[i] = vreal_splat(0);
    }
    if (VIZ_UNLIKELY(rows.waiting || rows.needs_mending)) {
        vreal patched[8];
        VIZ_UNROLLED for (int i = 0; i < 8; i++) if (i < 2 * row_count) patched[i] = corners[i];
        viz_fetch_corners(view->window, rows.waiting, rows.needs_mending, position[0], position[1], position[2],
                          dimension, patched);
        VIZ_UNROLLED for (int i = 0; i < 8; i++) if (i < 2 * row_count) corners[i] = patched[i];
    }
}
