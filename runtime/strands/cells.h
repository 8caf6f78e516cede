/* How the query grid cuts space into cells, and numbers them.
 *
 * A cell's number is a linear function of its coordinates. If the box around the strands has few enough cells, that is
 * the usual dense numbering. If not, the numbers wrap round a table of a size in proportion to the strands, with steps
 * between rows that spread any cluster, surface or line evenly over it. Either way a row along x is a run of numbers,
 * and neighbouring cells have neighbouring surroundings. */
#pragma once
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

typedef struct {
    double lo[3], hi[3]; /* lo > hi if there is nothing to bound */
} VizBounds;

typedef struct {
    double scale[3];          /* cells in a unit of length */
    int slices;               /* how many times larger that is along x */
    double first[3], last[3]; /* the coordinates of the cells that hold strands */
    uint32_t step[3];         /* 1 along x */
    uint32_t offset, mask;
    uint32_t count;
    double widest[3]; /* cells whose coordinates differ by no more than this have different numbers */
} VizCells;

/* Cells for queries of about this radius. */
VizCells viz_cells(int dimension, const VizBounds *bounds, double radius, int64_t strand_count);
/* False if the coordinates of cells this small would have to be cut off within the bounds. */
bool viz_cells_resolve(int dimension, const VizBounds *bounds, double radius);

/* Adding this rounds a real of magnitude below 2^51 to an integer, and leaves that in the low bits. */
#define VIZ_ROUNDER 0x1.8p52

/* The coordinate of the cell that holds or is nearest to x, plus VIZ_ROUNDER. It never falls as x rises. */
static inline double viz_cell_coordinate(const VizCells *cells, int axis, double x)
{
    double scaled = x * cells->scale[axis];
    scaled = scaled > cells->first[axis] ? scaled : cells->first[axis];
    scaled = scaled < cells->last[axis] ? scaled : cells->last[axis];
    return scaled + VIZ_ROUNDER;
}

/* A cell's number is the sum of this for each axis and the offset, under the mask. */
static inline uint32_t viz_cell_term(const VizCells *cells, int axis, double coordinate)
{
    uint64_t bits;
    memcpy(&bits, &coordinate, sizeof bits);
    return (uint32_t)bits * cells->step[axis];
}
