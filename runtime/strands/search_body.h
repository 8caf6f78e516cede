/* A search, for one instruction set. Its includer defines:
 *   SEARCH                                  the name of the function
 *   TARGET                                  the attribute that allows the instruction set
 *   GROUP                                   how many floats a vector holds
 *   TRUE_BITS(ints)                         a bit for each lane of a comparison that is true
 *   FLOATS_LESS, DOUBLES_LESS               as LESS in filter.h
 *   append(to, first, bits)                 stores first + i for each set bit i, and returns the end of those. It may
 *                                           overwrite GROUP entries. */
#pragma once
#include "strands/rows.h"

/* Some of a search's lanes, and their candidates. */
typedef struct {
    const VizPositions *positions;
    const VizSearch *search;
    int first_lane;
    const Runs *runs, *runs_end;
} Group;

/* 1 << place, or 0 unless that is one of `width` bits. Floats can shift by lane where integers cannot. */
INLINED Ints bit_at(Ints place, int width)
{
    Floats power = (Floats)(((place & (width - 1)) + 127) << 23);
    return __builtin_convertvector(power, Ints) & ((place & -width) == 0);
}

/* So many low bits, or all if that is `width` or more. */
INLINED Ints bits_below(Ints count, int width)
{
    return bit_at(count, width) - 1;
}

#define FILTER filter_floats
#define TEST test_floats
#define LOOP loop_floats
#define REAL float
#define LESS FLOATS_LESS
#include "strands/filter.h"

#define FILTER filter_doubles
#define TEST test_doubles
#define LOOP loop_doubles
#define REAL double
#define LESS DOUBLES_LESS
#include "strands/filter.h"

INLINED bool search_group(const VizGrid *grid, const VizSearch *search, int first_lane, VizScratch *scratch,
                          VizSlice *found)
{
    Blocks blocks = find_blocks(grid, search, first_lane);
    int32_t row_count = 0;
    for (int lane = 0; lane < GROUP; lane++)
        row_count = blocks.rows[lane] > row_count ? blocks.rows[lane] : row_count;
    Runs *runs = viz_scratch_allocate(scratch, (size_t)(row_count + GROUP + 1) * sizeof *runs);
    if (!runs)
        return false;
    Group group = {&grid->positions, search, first_lane, runs, list_runs(&grid->cells, &blocks, row_count, runs)};
    Ints candidates = look_up_runs(grid->starts->data, runs, group.runs_end);

    size_t offsets[GROUP + 1];
    offsets[0] = 0;
    for (int lane = 0; lane < GROUP; lane++)
        offsets[lane + 1] = offsets[lane] + (size_t)candidates[lane] + GROUP;
    int32_t *slots = viz_scratch_allocate(scratch, offsets[GROUP] * sizeof *slots);
    if (!slots)
        return false;
    int32_t *ends[GROUP];
    for (int lane = 0; lane < GROUP; lane++)
        ends[lane] = slots + offsets[lane];
    (grid->positions.is_double ? filter_doubles : filter_floats)(&group, ends);
    for (int lane = 0; lane < GROUP; lane++) {
        int32_t *list = slots + offsets[lane];
        *ends[lane] = 0;
        if (search->lanes >> (first_lane + lane) & 1U)
            found[first_lane + lane] = (VizSlice){.data = list, .length = (int32_t)(ends[lane] - list)};
    }
    return true;
}

TARGET bool SEARCH(const VizGrid *grid, const VizSearch *search, VizScratch *scratch, VizSlice *found)
{
    for (int first_lane = 0; search->lanes >> first_lane != 0; first_lane += GROUP)
        if (!search_group(grid, search, first_lane, scratch, found))
            return false;
    return true;
}
