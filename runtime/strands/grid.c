#include "strands/grid.h"

#include "device/counting_sort.h"
#include "strands/search.h"

#include <math.h>
#include <stdlib.h>

/* Measuring the spacing costs about as much as the rest of a build, and a stale one only costs time. */
enum { SPACING_USES = 8 };
/* Radii this close together are served well by cells of the largest. */
static const double SIMILAR_RADII = 2;

static VizArray *position_column(const VizStrands *strands, int axis)
{
    return strands->columns[strands->type->position_column + axis];
}

static VizPositions positions_in(const VizStrands *strands, VizArray *const *axes)
{
    VizPositions positions = {.dimension = strands->type->position_dimension,
                              .is_double = axes[0]->type == VIZ_DOUBLE,
                              .count = strands->slot_count};
    for (int axis = 0; axis < positions.dimension; axis++)
        positions.axes[axis] = viz_to_read(axes[axis]);
    return positions;
}

static void collect_reaches(VizStrands *strands)
{
    VizAccelerator *accelerator = strands->device->accelerator;
    double least = accelerator ? accelerator->least_reach : INFINITY;
    double most = accelerator ? accelerator->most_reach : 0;
    if (accelerator) {
        accelerator->least_reach = INFINITY;
        accelerator->most_reach = 0;
    }
    for (int thread = 0; thread < strands->log_count; thread++) {
        VizThreadLog *log = &strands->logs[thread];
        least = fmin(least, log->least_reach);
        most = fmax(most, log->most_reach);
        log->least_reach = INFINITY;
        log->most_reach = 0;
        log->asking.asked_lanes = 0;
    }
    if (most > 0) {
        strands->grid->least_reach = least;
        strands->grid->most_reach = most;
    }
}

static double spacing(const VizStrands *strands, const VizPositions *positions)
{
    VizGrid *grid = strands->grid;
    if (grid->spacing_uses == 0) {
        grid->spacing = viz_survey_spacing(strands->device, positions);
        grid->spacing_uses = SPACING_USES;
    }
    return grid->spacing;
}

/* Where radii differ widely, cells that hold a few strands each serve them all: a small query tests few strands, and a
 * large one visits no more rows than it finds strands. */
static double choose_radius(const VizStrands *strands, const VizPositions *positions, double reach)
{
    const VizGrid *grid = strands->grid;
    double most = reach > 0 && reach < INFINITY ? reach : grid->most_reach;
    double least = grid->least_reach > 0 ? grid->least_reach : most;
    if (most == 0)
        return spacing(strands, positions);
    if (most <= SIMILAR_RADII * least)
        return most;
    return fmin(fmax(spacing(strands, positions), least), most);
}

static void choose_cells(VizStrands *strands, const VizPositions *positions, double reach)
{
    VizGrid *grid = strands->grid;
    collect_reaches(strands);
    if (grid->spacing_uses > 0)
        grid->spacing_uses--;
    VizExtents bounds = viz_survey_bounds(strands->device, positions);
    double radius = choose_radius(strands, positions, reach);
    /* Either an outlier is very far away, which does no harm, or the radius is too small to number cells by. */
    if (!viz_cells_resolve(positions->dimension, &bounds, radius))
        radius = fmax(radius, spacing(strands, positions) * 0x1p-20);
    grid->cells = viz_cells(positions->dimension, &bounds, radius, positions->count);
}

static bool sort_by_cell(VizStrands *strands, const VizPositions *positions)
{
    VizGrid *grid = strands->grid;
    int64_t count = strands->slot_count;
    uint32_t key_count = grid->cells.count + 1;
    if (!viz_strands_reserve(strands, &strands->order, VIZ_INT32, 1, count) ||
        !viz_strands_reserve(strands, &grid->starts, VIZ_INT32, 1, (int64_t)key_count + 1) ||
        !viz_strands_reserve(strands, &grid->sort_work, VIZ_UINT8, 1,
                             (int64_t)viz_sort_work_bytes(strands->device, count)))
        return false;
    int32_t *order = viz_to_write(strands->order);
    VIZ_RUN(strands->device, key_cells, count, grid->cells, *positions, viz_statuses(strands), (uint32_t *)order);
    viz_counting_sort(strands->device, (VizCountingSort){.keys = (uint32_t *)order,
                                                         .count = count,
                                                         .key_count = key_count,
                                                         .order = order,
                                                         .starts = viz_to_write(grid->starts),
                                                         .work = viz_to_write(grid->sort_work)});
    return viz_strands_track_ranks(strands) && viz_strands_reorder(strands, order, count);
}

static bool copy_positions(VizStrands *strands)
{
    VizGrid *grid = strands->grid;
    VizPass_gather gather = {0};
    for (int axis = 0; axis < strands->type->position_dimension; axis++) {
        VizArray *column = position_column(strands, axis);
        size_t bytes = viz_array_element_bytes(column);
        if (!viz_strands_reserve(strands, &grid->copies[axis], column->type, 1, strands->slot_count))
            return false;
        viz_add_move(strands->device, &gather, strands->slot_count,
                     (VizMove){viz_to_write(grid->copies[axis]), viz_to_read(column), bytes, bytes});
    }
    viz_end_gather(strands->device, &gather, strands->slot_count);
    grid->positions = positions_in(strands, grid->copies);
    if (strands->device->accelerator) {
        VizStrandsOnDevice *told = &strands->device->accelerator->strands;
        told->cells = grid->cells;
        told->starts = viz_to_read(grid->starts);
        told->positions = grid->positions;
    }
    return true;
}

bool viz_strands_index(VizWorld *world, double reach)
{
    VizStrands *strands = world->strands;
    if (strands->slot_count == 0)
        return true;
    VizPositions positions = positions_in(strands, &strands->columns[strands->type->position_column]);
    if (!strands->grid) {
        strands->grid = calloc(1, sizeof *strands->grid);
        if (!strands->grid)
            return viz_fail_memory(world);
        strands->grid->searcher = viz_searcher(viz_widest_instructions());
    }
    choose_cells(strands, &positions, reach);
    return sort_by_cell(strands, &positions) && copy_positions(strands);
}
