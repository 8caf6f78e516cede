/* Passes that build the query grid. */
#pragma once
#include "passes/pass.h"
#include "viz/cells.h"
#include "viz/columns.h"

#define VIZ_GRID_PASSES(X) X(bound) X(probe_spacing) X(key_cells)

/* Tallies, for each axis, the viz_ordered_bits of the least finite coordinate and of the greatest one negated. */
typedef struct {
    VizPositions positions;
} VizPass_bound;

VIZ_PASS(bound)
{
    for (int axis = 0; axis < pass->positions.dimension; axis++) {
        double lo = __builtin_huge_val(), hi = -lo;
        VIZ_EACH (slot) {
            double x = viz_coordinate(&pass->positions, axis, slot);
            if (VIZ_UNLIKELY((x < lo || x > hi) && x * 0 == 0)) {
                lo = x < lo ? x : lo;
                hi = x > hi ? x : hi;
            }
        }
        viz_atomic_min(&stretch.tally[2 * axis], viz_ordered_bits(viz_bits_of_double(lo)));
        viz_atomic_min(&stretch.tally[2 * axis + 1], viz_ordered_bits(viz_bits_of_double(-hi)));
    }
}

enum { VIZ_PROBE_COUNT = 15, VIZ_NEIGHBOURS_PER_AXIS = 4, VIZ_MOST_NEIGHBOURS = 3 * VIZ_NEIGHBOURS_PER_AXIS };

/* Puts a value in its place in an ascending list, whose last then drops out. */
#define VIZ_INSERT(list, count, value) \
    do { \
        const double inserted = (value); \
        int place = (count)-1; \
        for (; place > 0 && (list)[place - 1] > inserted; place--) \
            (list)[place] = (list)[place - 1]; \
        (list)[place] = inserted; \
    } while (0)

/* For each of a few strands and each part of the others, the least distances, along any axis, that are not 0. */
typedef struct {
    VizPositions positions;
    int64_t parts;
    double (*nearest)[VIZ_MOST_NEIGHBOURS];
} VizPass_probe_spacing;

VIZ_PASS(probe_spacing)
{
    const VizPositions *positions = &pass->positions;
    const int wanted = VIZ_NEIGHBOURS_PER_AXIS * positions->dimension;
    VIZ_EACH (i) {
        int64_t probe = positions->count * (2 * (i / pass->parts) + 1) / (2 * VIZ_PROBE_COUNT);
        double *nearest = pass->nearest[i], centre[3] = {0, 0, 0}, farthest = __builtin_huge_val();
        for (int axis = 0; axis < positions->dimension; axis++)
            centre[axis] = viz_coordinate(positions, axis, probe);
        for (int k = 0; k < VIZ_MOST_NEIGHBOURS; k++)
            nearest[k] = farthest;
        for (int64_t slot = i % pass->parts; slot < positions->count; slot += pass->parts) {
            double distance = 0;
            VIZ_UNROLLED for (int axis = 0; axis < 3; axis++) if (axis < positions->dimension && distance < farthest)
            {
                double along = VIZ_LIBC(fabs)(viz_coordinate(positions, axis, slot) - centre[axis]);
                distance = distance > along ? distance : along;
            }
            if (VIZ_UNLIKELY(distance < farthest && distance > 0)) {
                VIZ_INSERT(nearest, wanted, distance);
                farthest = nearest[wanted - 1];
            }
        }
    }
}

/* Each strand's cell. Those that no query can find get the one after the last. */
typedef struct {
    VizCells cells;
    VizPositions positions;
    const uint8_t *statuses;
    uint32_t *keys;
} VizPass_key_cells;

/* With constants for the last two, a CPU runs the loop across its lanes. */
VIZ_INLINE void viz_key_cells(const VizPass_key_cells *pass, VizStretch stretch, int dimension, bool is_double)
{
    VizPositions positions = pass->positions;
    const VizCells cells = pass->cells;
    const uint8_t *__restrict__ statuses = pass->statuses;
    uint32_t *__restrict__ keys = pass->keys;
    positions.is_double = is_double;
    VIZ_EACH (slot) {
        double zero_if_finite = 0;
        uint32_t sum = cells.offset;
        VIZ_UNROLLED for (int axis = 0; axis < 3; axis++) if (axis < dimension)
        {
            double x = viz_coordinate(&positions, axis, slot);
            sum += viz_cell_term(&cells, axis, viz_cell_coordinate(&cells, axis, x));
            zero_if_finite *= x;
        }
        keys[slot] = ((zero_if_finite == 0) & (statuses[slot] != VIZ_DEAD)) ? sum & cells.mask : cells.count;
    }
}

VIZ_PASS(key_cells)
{
    if (pass->positions.is_double)
        viz_key_cells(pass, stretch, pass->positions.dimension, true);
    else if (pass->positions.dimension == 3)
        viz_key_cells(pass, stretch, 3, false);
    else if (pass->positions.dimension == 2)
        viz_key_cells(pass, stretch, 2, false);
    else
        viz_key_cells(pass, stretch, 1, false);
}
