#include "strands/cells.h"

#include <math.h>

enum {
    FEW_STRANDS = 48, /* testing them all is faster than visiting rows */
    MOST_SLICES = 4,  /* cells are this much narrower along x, which trims the ends of each row's run */
    WRAPPED_SLICES = 2,
    DENSE_CELLS_PER_STRAND = 4,
    WRAPPED_CELLS_PER_STRAND = 2, /* before rounding up to a power of two */
    LEAST_TABLE = 1 << 10,
    MOST_TABLE = 1 << 30
};

static const double FARTHEST_CELL = 0x1p50;
static const double LEAST_RADIUS = 0x1p-1000;
/* Rounding then never makes a query of the radius span a fourth row. */
static const double CELL_MARGIN = 1.0001;

/* Multiples of the golden ratio, and pairs of multiples of these powers of the plastic number, are the most evenly
 * spread there are. */
static const double WRAPPED_STEPS[2][2] = {{0.6180339887498949, 0}, {0.7548776662466927, 0.5698402909980532}};

bool viz_cells_resolve(int dimension, const VizExtents *bounds, double radius)
{
    for (int axis = 0; axis < dimension; axis++)
        if (fmax(-bounds->lo[axis], bounds->hi[axis]) > FARTHEST_CELL / MOST_SLICES * radius)
            return false;
    return true;
}

static double nearest_cell(double scaled)
{
    return rint(fmin(fmax(scaled, -FARTHEST_CELL), FARTHEST_CELL));
}

/* Returns how many cells the bounds span. */
static double set_scale(VizCells *cells, int dimension, const VizExtents *bounds, double radius, int slices)
{
    double count = 1;
    cells->slices = slices;
    for (int axis = 0; axis < dimension; axis++) {
        if (bounds->lo[axis] > bounds->hi[axis])
            continue;
        cells->scale[axis] = (axis == 0 ? slices : 1) / CELL_MARGIN / fmax(radius, LEAST_RADIUS);
        cells->first[axis] = nearest_cell(bounds->lo[axis] * cells->scale[axis]);
        cells->last[axis] = nearest_cell(bounds->hi[axis] * cells->scale[axis]);
        count *= cells->last[axis] - cells->first[axis] + 1;
    }
    return count;
}

static void number_densely(VizCells *cells)
{
    cells->count = 1;
    cells->mask = UINT32_MAX;
    for (int axis = 0; axis < 3; axis++) {
        cells->widest[axis] = cells->last[axis] - cells->first[axis];
        cells->step[axis] = cells->count;
        cells->count *= (uint32_t)cells->widest[axis] + 1;
        cells->offset -= viz_cell_term(cells, axis, cells->first[axis] + VIZ_ROUNDER);
    }
}

/* How far round the table, the shorter way, a row lies from the one that is this far from it in space. */
static uint32_t row_distance(const VizCells *cells, int32_t y, int32_t z)
{
    uint32_t ahead = ((uint32_t)y * cells->step[1] + (uint32_t)z * cells->step[2]) & cells->mask;
    return ahead < cells->count - ahead ? ahead : cells->count - ahead;
}

/* Finds the largest cube of cells whose rows do not overlap in the table. A larger query covers so much of the table
 * that testing every strand costs it little more. */
static void find_widest(VizCells *cells, int dimension)
{
    uint32_t gap = cells->count;
    int32_t rows = 0;
    while (dimension > 1) {
        int32_t next = rows + 1;
        uint32_t next_gap = gap;
        int32_t depth = dimension == 3 ? next : 0;
        for (int32_t other = -depth; other <= depth; other++) {
            uint32_t beside = row_distance(cells, next, other);
            uint32_t above = dimension == 3 ? row_distance(cells, other, next) : beside;
            next_gap = beside < next_gap ? beside : next_gap;
            next_gap = above < next_gap ? above : next_gap;
        }
        if (next_gap <= (uint32_t)(next + 1) * WRAPPED_SLICES)
            break;
        rows = next;
        gap = next_gap;
    }
    cells->widest[0] = gap - 1;
    cells->widest[1] = cells->widest[2] = rows;
}

static void number_round_table(VizCells *cells, int dimension, int64_t strand_count)
{
    cells->count = LEAST_TABLE;
    while (cells->count < WRAPPED_CELLS_PER_STRAND * strand_count && cells->count < MOST_TABLE)
        cells->count *= 2;
    cells->mask = cells->count - 1;
    cells->step[0] = 1;
    for (int axis = 1; axis < dimension; axis++)
        cells->step[axis] = (uint32_t)(WRAPPED_STEPS[dimension - 2][axis - 1] * cells->count) | 1U;
    find_widest(cells, dimension);
}

VizCells viz_cells(int dimension, const VizExtents *bounds, double radius, int64_t strand_count)
{
    VizCells cells = {0};
    double affordable = fmin(fmax((double)strand_count * DENSE_CELLS_PER_STRAND, LEAST_TABLE), MOST_TABLE);
    for (int slices = MOST_SLICES; slices >= 1; slices /= 2) {
        if (strand_count <= FEW_STRANDS || set_scale(&cells, dimension, bounds, radius, slices) <= affordable) {
            number_densely(&cells);
            return cells;
        }
    }
    set_scale(&cells, dimension, bounds, radius, WRAPPED_SLICES);
    number_round_table(&cells, dimension, strand_count);
    return cells;
}
