/* How the query grid cuts space into cells, and numbers them.
 *
 * A cell's number is a linear function of its coordinates. If the box around the strands has few enough cells, that is
 * the usual dense numbering. If not, the numbers wrap round a table of a size in proportion to the strands, with steps
 * between rows that spread any cluster, surface or line evenly over it. Either way a row along x is a run of numbers,
 * and neighbouring cells have neighbouring surroundings. */
#pragma once
#include "viz/numbers.h"

typedef struct {
    double scale[3];          /* cells in a unit of length */
    int slices;               /* how many times larger that is along x */
    double first[3], last[3]; /* the coordinates of the cells that hold strands */
    uint32_t step[3];         /* 1 along x */
    uint32_t offset, mask;
    uint32_t count;
    double widest[3]; /* cells whose coordinates differ by no more than this have different numbers */
} VizCells;

/* An array of floats or doubles for each axis. */
typedef struct {
    const void *axes[3];
    int dimension;
    bool is_double;
    int64_t count;
} VizPositions;

VIZ_INLINE double viz_coordinate(const VizPositions *positions, int axis, int64_t slot)
{
    const void *numbers = positions->axes[axis];
    return positions->is_double ? ((const double *)numbers)[slot] : ((const float *)numbers)[slot];
}

/* Adding this rounds a real of magnitude below 2^51 to an integer, and leaves that in the low bits. */
#define VIZ_ROUNDER 0x1.8p52

/* The coordinate of the cell that holds or is nearest to x, plus VIZ_ROUNDER. It never falls as x rises. */
VIZ_INLINE double viz_cell_coordinate(const VizCells *cells, int axis, double x)
{
    double scaled = x * cells->scale[axis];
    scaled = scaled > cells->first[axis] ? scaled : cells->first[axis];
    scaled = scaled < cells->last[axis] ? scaled : cells->last[axis];
    return scaled + VIZ_ROUNDER;
}

/* A cell's number is the sum of this for each axis and the offset, under the mask. */
VIZ_INLINE uint32_t viz_cell_term(const VizCells *cells, int axis, double coordinate)
{
    return (uint32_t)viz_bits_of_double(coordinate) * cells->step[axis];
}

/* A search leaves out the cells that a ball does not reach. Up to this far from the origin, in cells, rounding stays
 * well within the margins that follow. */
#define VIZ_TRIMMED_RANGE 0x1p29
#define VIZ_RADIUS_MARGIN 1.001
#define VIZ_ROW_MARGIN 0.01
enum { VIZ_ROW_COST = 32 }; /* in candidates that could be tested in the same time */
