#include "strands/grid.h"

#include "device/sort.h"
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
        positions.axes[axis] = axes[axis]->data;
    return positions;
}

static void collect_reaches(VizStrands *strands)
{
    double least = INFINITY;
    double most = 0;
    for (int thread = 0; thread < strands->log_count; thread++) {
        VizThreadLog *log = &strands->logs[thread];
        least = fmin(least, log->least_reach);
        most = fmax(most, log->most_reach);
        log->least_reach = INFINITY;
        log->most_reach = 0;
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
    VizBounds bounds = viz_survey_bounds(strands->device, positions);
    double radius = choose_radius(strands, positions, reach);
    /* Either an outlier is very far away, which does no harm, or the radius is too small to number cells by. */
    if (!viz_cells_resolve(positions->dimension, &bounds, radius))
        radius = fmax(radius, spacing(strands, positions) * 0x1p-20);
    grid->cells = viz_cells(positions->dimension, &bounds, radius, positions->count);
}

typedef struct {
    const VizCells *cells;
    const VizPositions *positions;
    const uint8_t *statuses;
    uint32_t *keys;
} Keying;

static void key_chunk(void *context, VizChunk chunk)
{
    const Keying *keying = context;
    const VizCells cells = *keying->cells;
    for (int64_t first = chunk.begin; first < chunk.end; first += VIZ_POSITION_BATCH) {
        double x[VIZ_POSITION_BATCH];
        double zero_if_finite[VIZ_POSITION_BATCH] = {0};
        uint32_t sums[VIZ_POSITION_BATCH] = {0};
        int count = 0;
        for (int axis = 0; axis < keying->positions->dimension; axis++) {
            count = viz_load_coordinates(keying->positions, axis, first, chunk.end, x);
            for (int i = 0; i < count; i++) {
                sums[i] += viz_cell_term(&cells, axis, viz_cell_coordinate(&cells, axis, x[i]));
                zero_if_finite[i] *= x[i];
            }
        }
        const uint8_t *statuses = keying->statuses + first;
        uint32_t *keys = keying->keys + first;
        for (int i = 0; i < count; i++) {
            bool can_be_found = zero_if_finite[i] == 0 && statuses[i] != VIZ_DEAD;
            keys[i] = can_be_found ? (sums[i] + cells.offset) & cells.mask : cells.count;
        }
    }
}

static bool sort_by_cell(VizStrands *strands, const VizPositions *positions)
{
    VizGrid *grid = strands->grid;
    int64_t count = strands->slot_count;
    uint32_t key_count = grid->cells.count + 1;
    if (!viz_strands_reserve(strands, &strands->order, VIZ_INT32, 1, count) ||
        !viz_strands_reserve(strands, &grid->starts, VIZ_INT32, 1, (int64_t)key_count + 1) ||
        !viz_strands_reserve(strands, &grid->sort_work, VIZ_UINT8, 1, (int64_t)viz_sort_work_bytes(count)))
        return false;
    Keying keying = {&grid->cells, positions, viz_statuses(strands), strands->order->data};
    viz_parallel_chunks(strands->device, count, key_chunk, &keying);
    viz_counting_sort(strands->device, (VizCountingSort){.keys = keying.keys,
                                                         .count = count,
                                                         .key_count = key_count,
                                                         .order = strands->order->data,
                                                         .starts = grid->starts->data,
                                                         .work = grid->sort_work->data});
    return viz_strands_track_ranks(strands) && viz_strands_reorder(strands, strands->order->data, count);
}

static void copy_chunk(void *context, VizChunk chunk)
{
    const VizStrands *strands = context;
    for (int axis = 0; axis < strands->type->position_dimension; axis++) {
        const VizArray *column = position_column(strands, axis);
        size_t bytes = viz_array_element_bytes(column);
        viz_gather_chunk((VizGather){strands->grid->copies[axis]->data, column->data, NULL, bytes, bytes}, chunk);
    }
}

static bool copy_positions(VizStrands *strands)
{
    VizGrid *grid = strands->grid;
    for (int axis = 0; axis < strands->type->position_dimension; axis++)
        if (!viz_strands_reserve(strands, &grid->copies[axis], position_column(strands, axis)->type, 1,
                                 strands->slot_count))
            return false;
    viz_parallel_chunks(strands->device, strands->slot_count, copy_chunk, strands);
    grid->positions = positions_in(strands, grid->copies);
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
