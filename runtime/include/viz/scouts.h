/* Skipping empty space. A kernel looks up the range of the samples that some probes would read, and has its own test of
 * whether any value in that range would have the same effect. A scout asks so before one probe, and a leap before many
 * turns of a loop. Where tests keep failing, they are left out for longer and longer. */
#pragma once
#include "viz/bounds.h"
#include "viz/probes.h"

enum { VIZ_LONGEST_REST = 128, VIZ_SHORTEST_LEAP = 8, VIZ_LONGEST_LEAP = 64 };
enum { VIZ_FUTILE_BOXES = 8 /* for each one that is then sat out */, VIZ_MOST_BOXES_OUT = 15 };

/* The least and the greatest sample that probes from `low` to `high` read, if their kernel has this support. For one
 * probe they are the same array. */
VIZ_INLINE void viz_find_range(const VizView *view, vbool mask, int dimension, int support, const vreal *low,
                               const vreal *high, vreal *range)
{
    const VizBounds *bounds = view->window->bounds;
    range[0] = range[1] = vreal_splat(VIZ_INFINITY);
    if (!bounds)
        return;
    /* The taps lie in one block if their halves of blocks are equal or adjacent. */
    vint first[3], last[3];
    vreal total = vreal_splat(0);
    VIZ_UNROLLED for (int a = 0; a < 3; a++) if (a < dimension)
    {
        const vreal zero = vreal_splat(0), end = vreal_splat(view->size[a] + support);
        const vint edge = vint_splat(view->size[a] - 1);
        first[a] = VIZ_CONVERT(vreal_min(vreal_max(zero, low[a]), end), vint) - (support - 1);
        first[a] = vint_min(vint_max(first[a], vint_splat(0)), edge);
        last[a] = vint_min(VIZ_CONVERT(vreal_min(vreal_max(zero, high[a]), end), vint) + support, edge);
        total += low[a] + high[a];
    }
    int level = 0, bits = VIZ_FINEST_BLOCK_BITS;
    for (const bool always_fits = low == high && 2 * support - 1 <= 1 << bits; !always_fits; bits++) {
        vint apart = vint_splat(0);
        VIZ_UNROLLED for (int a = 0; a < 3; a++) if (a < dimension) apart |= (last[a] >> bits) - (first[a] >> bits);
        if (!vbool_any(mask & VIZ_MASK((vunsigned)apart > 1)))
            break;
        if (++level == VIZ_BOUNDS_LEVELS)
            return;
    }
    vint block = vint_splat(0);
    VIZ_UNROLLED for (int a = 2; a >= 0; a--) if (a < dimension) block =
        block * bounds->count[level][a] + (first[a] >> bits);

    int32_t blocks[VIZ_LANES];
    float pairs[2 * VIZ_LANES];
    VIZ_COPY(blocks, &block, sizeof blocks);
    VIZ_IN_MEMORY(blocks);
    VIZ_UNROLLED VIZ_ALL_LANES (lane)
        VIZ_COPY(&pairs[2 * lane], &bounds->ranges[level][blocks[lane]], sizeof(VizRange));
    VIZ_SPLIT_PAIRS(float, pairs, range);
    range[0] = -range[0];
    /* A probe at an infinite position is a NaN. */
    range[1] = vreal_select(VIZ_MASK(vreal_abs(total) < VIZ_INFINITY), range[1], vreal_splat(VIZ_INFINITY));
}

typedef struct {
    int32_t rest;   /* the turns that it will still sit out */
    int32_t wasted; /* those since it last saved anything */
    int32_t turns;  /* of the next leap */
    bool grows;     /* the last leap passed */
    bool has_saved;
} VizScout;

#define VIZ_FRESH_SCOUT \
    { \
        0, 0, VIZ_LONGEST_LEAP, false, false \
    }

/* A box is often one packet, which is too short for failures to teach much. So a test that saves nothing in many boxes
 * also sits out whole ones. */
VIZ_INLINE VizScout viz_scout_for_box(VizScoutRecord *record)
{
    VizScout scout = VIZ_FRESH_SCOUT;
    if (record->rest > 0 && record->rest--)
        scout.rest = INT32_MAX;
    return scout;
}

VIZ_INLINE void viz_scout_reports(VizScoutRecord *record, const VizScout *scout)
{
    if (!scout->has_saved && scout->wasted == 0)
        return;
    record->futile = scout->has_saved ? 0 : int_min(record->futile + 1, VIZ_FUTILE_BOXES * VIZ_MOST_BOXES_OUT);
    record->rest = record->futile / VIZ_FUTILE_BOXES;
}

VIZ_INLINE bool viz_scout_rests(VizScout *scout)
{
    return scout->rest > 0 && scout->rest--;
}

/* After a test of so many turns. */
VIZ_INLINE void viz_scout_learns(VizScout *scout, bool has_saved, int32_t turns)
{
    scout->has_saved |= has_saved;
    scout->rest = has_saved ? 0 : turns - 1 + scout->wasted / 3;
    scout->wasted = has_saved ? 0 : int_min(scout->wasted + scout->rest + 1, 3 * VIZ_LONGEST_REST);
}

/* A linear probe costs as much for one lane as for all. */
VIZ_INLINE void viz_scout_hears(VizScout *scout, vbool mask, vbool needed, bool is_linear)
{
    int asked = __builtin_popcount(vbool_bits(mask)), failed = __builtin_popcount(vbool_bits(mask & needed));
    viz_scout_learns(scout, 4 * failed <= (is_linear ? 0 : 3 * asked), 1);
}

/* Whether a shorter leap is to be tested. */
VIZ_INLINE bool viz_leap_shortens(VizScout *scout, bool is_blocked)
{
    const bool grows = scout->grows && !is_blocked;
    scout->grows = !is_blocked;
    if (is_blocked && scout->turns > VIZ_SHORTEST_LEAP) {
        scout->turns = int_max(scout->turns / 2, VIZ_SHORTEST_LEAP);
        return true;
    }
    viz_scout_learns(scout, !is_blocked, VIZ_SHORTEST_LEAP);
    scout->turns *= grows && scout->turns < VIZ_LONGEST_LEAP ? 2 : 1;
    return false;
}
