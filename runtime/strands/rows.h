/* The first half of a search: the candidates, which are the slots in the rows of cells that a shape may touch. It works
 * on a group of lanes at once. search_body.h lists what its includer defines. */
#pragma once
#include "strands/search.h"

#include <math.h>

#define INLINED TARGET VIZ_INLINE

typedef float Floats __attribute__((vector_size(GROUP * sizeof(float))));
typedef int32_t Ints __attribute__((vector_size(GROUP * sizeof(int32_t))));
typedef uint32_t Numbers __attribute__((vector_size(GROUP * sizeof(uint32_t))));
typedef int32_t UnalignedInts __attribute__((vector_size(sizeof(Ints)), aligned(sizeof(int32_t)), may_alias));

/* By lane, the cells of the box around its shape. */
typedef struct {
    Numbers first; /* its number, before the mask */
    Ints count[3];
    Ints rows;      /* 0 if the lane finds nothing, or tests every strand */
    Ints tests_all; /* that is better, or the rows would overlap */
    /* A ball that holds the shape, in cells from the middle of the first. Its radius is in rows, and may be infinite.
     */
    Floats centre[3];
    Floats radius;
} Blocks;

/* By lane, the cells or the slots from `begin` up to `end`. */
typedef struct {
    int32_t begin[GROUP], end[GROUP];
} Runs;

INLINED Ints ints_at(const void *lanes)
{
    return *(const UnalignedInts *)lanes;
}

INLINED Ints lane_numbers(void)
{
    static const int32_t numbers[VIZ_MAX_LANES] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    return ints_at(numbers);
}

INLINED Floats floats_of(const double *lanes)
{
    float floats[GROUP];
    for (int lane = 0; lane < GROUP; lane++)
        floats[lane] = (float)lanes[lane];
    return (Floats)ints_at(floats);
}

/* Sets one axis of the blocks. Returns the lanes whose cells along it would not all differ, and adds to `range`. */
INLINED Ints span_axis(const VizCells *cells, const VizSearch *search, int first_lane, int axis, Blocks *blocks,
                       Floats *range)
{
    const double *centres = search->centres[axis] + first_lane;
    const double *half_widths = search->half_widths[axis] + first_lane;
    double widest = cells->widest[axis];
    uint32_t terms[GROUP];
    int32_t spans[GROUP];
    double offsets[GROUP];
    double ranges[GROUP];
    for (int lane = 0; lane < GROUP; lane++) {
        double first = viz_cell_coordinate(cells, axis, centres[lane] - half_widths[lane]);
        double span = viz_cell_coordinate(cells, axis, centres[lane] + half_widths[lane]) - first;
        double centre = centres[lane] * cells->scale[axis];
        terms[lane] = viz_cell_term(cells, axis, first);
        spans[lane] = (int32_t)(span < widest + 1 ? span : widest + 1);
        offsets[lane] = centre - (first - VIZ_ROUNDER);
        ranges[lane] = fabs(centre) + fabs(first - VIZ_ROUNDER);
    }
    blocks->first += (Numbers)ints_at(terms);
    blocks->count[axis] = ints_at(spans) + 1;
    blocks->centre[axis] = floats_of(offsets);
    *range += floats_of(ranges);
    return ints_at(spans) > (int32_t)widest;
}

INLINED Blocks find_blocks(const VizGrid *grid, const VizSearch *search, int first_lane)
{
    const VizCells *cells = &grid->cells;
    double radii[GROUP];
    for (int lane = 0; lane < GROUP; lane++)
        radii[lane] = search->half_widths[0][first_lane + lane] * cells->scale[1] * VIZ_RADIUS_MARGIN + VIZ_ROW_MARGIN;
    Blocks blocks;
    blocks.first = (Numbers){0} + cells->offset;
    blocks.radius = floats_of(radii);
    Floats range = blocks.radius;
    Ints overlaps = {0};
    for (int axis = 0; axis < 3; axis++)
        overlaps |= span_axis(cells, search, first_lane, axis, &blocks, &range);

    Floats rows = __builtin_convertvector(blocks.count[1], Floats) * __builtin_convertvector(blocks.count[2], Floats);
    Ints is_live = (((Ints){0} + (int32_t)(search->lanes >> first_lane)) >> lane_numbers() & 1) != 0;
    blocks.tests_all = is_live & (overlaps | (rows * (float)VIZ_ROW_COST >= (float)grid->positions.count));
    blocks.rows = (blocks.count[1] & is_live & ~blocks.tests_all) * blocks.count[2];

    Ints is_ball = range < (search->kind == VIZ_QUERY_SPHERE ? (float)VIZ_TRIMMED_RANGE : 0);
    blocks.radius = (Floats)(((Ints)blocks.radius & is_ball) | ((Ints)((Floats){0} + INFINITY) & ~is_ball));
    for (int axis = 0; axis < 3; axis++)
        blocks.centre[axis] = (Floats)((Ints)blocks.centre[axis] & is_ball);
    return blocks;
}

INLINED Floats positive_part(Floats x)
{
    return (Floats)((Ints)x & (x > 0));
}

INLINED Floats squared_gap(Ints row, Floats centre)
{
    Floats distance = (Floats)((Ints)(__builtin_convertvector(row, Floats) - centre) & INT32_MAX);
    Floats gap = positive_part(distance - 0.5F);
    return gap * gap;
}

INLINED Runs *add_runs(Runs *runs, Ints begin, Ints end)
{
    *(UnalignedInts *)runs->begin = begin;
    *(UnalignedInts *)runs->end = end;
    return runs + 1;
}

/* Lists the cells of each row that the ball reaches, which halves a sphere's candidates, and returns the list's end. No
 * lane gets a cell twice. There must be room for `row_count`, the most rows of any lane, and GROUP + 1 more. */
INLINED Runs *list_runs(const VizCells *cells, const Blocks *blocks, int32_t row_count, Runs *runs)
{
    Ints cell_count = (Ints){0} + (int32_t)cells->count;
    if (TRUE_BITS(blocks->tests_all))
        runs = add_runs(runs, (Ints){0}, cell_count & blocks->tests_all);

    /* The ball reaches as far as the root of radius^2 - gaps, and a tangent to that lies above it. */
    Floats most_reach = 25.0F / 24 * (float)cells->slices * blocks->radius - 0.5F;
    Floats slope = 2.0F / 3 * (float)cells->slices / blocks->radius;
    Floats least_skipped = blocks->centre[0] - most_reach;
    Floats least_dropped = __builtin_convertvector(blocks->count[0] - 1, Floats) - blocks->centre[0] - most_reach;
    Numbers row_start = blocks->first;
    Numbers to_next_plane = cells->step[2] - (Numbers)blocks->count[1] * cells->step[1];
    Ints y = {0};
    Ints z = {0};
    for (int32_t row = 0; row < row_count; row++) {
        Floats gaps = squared_gap(y, blocks->centre[1]) + squared_gap(z, blocks->centre[2]);
        Ints is_reached = (gaps < blocks->radius * blocks->radius) & (row < blocks->rows);
        Floats shortfall = (Floats)((Ints)(gaps * slope) & is_reached);
        Ints skipped = __builtin_convertvector(positive_part(least_skipped + shortfall), Ints);
        Ints dropped = __builtin_convertvector(positive_part(least_dropped + shortfall), Ints);
        Ints length = blocks->count[0] - skipped - dropped;
        is_reached &= length > 0;
        Ints first = (Ints)((row_start + (Numbers)skipped) & cells->mask) & is_reached;
        Ints end = first + (length & is_reached);

        /* A lane's rows do not overlap, so only one of them can wrap round the table. */
        Ints wrapped = (end - cell_count) & (end > cell_count);
        runs = add_runs(runs, first, end - wrapped);
        if (TRUE_BITS(end > cell_count))
            runs = add_runs(runs, (Ints){0}, wrapped);

        Ints ends_plane = y + 1 == blocks->count[1];
        y = (y + 1) & ~ends_plane;
        z -= ends_plane;
        row_start += cells->step[1] + (to_next_plane & (Numbers)ends_plane);
    }
    return runs;
}

/* Turns runs of cells into runs of slots, and returns how many slots each lane has. */
INLINED Ints look_up_runs(const int32_t *starts, Runs *first, const Runs *end)
{
    for (Runs *runs = first; runs < end; runs++) {
        for (int lane = 0; lane < GROUP; lane++) {
            runs->begin[lane] = starts[runs->begin[lane]];
            runs->end[lane] = starts[runs->end[lane]];
        }
    }
    /* A vector cannot be loaded quickly from numbers that were only just stored one by one. */
    Ints counts = {0};
    for (const Runs *runs = first; runs < end; runs++)
        counts += ints_at(runs->end) - ints_at(runs->begin);
    return counts;
}
