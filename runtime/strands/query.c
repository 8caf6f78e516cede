/* A query lists the runs of slots in the rows of cells that its shape may touch, and filters those. */
#include "strands/grid.h"

#include <math.h>

enum {
    FEW_ROWS = 32, /* their runs go on the stack */
    ROW_COST = 32  /* in candidates that could be tested in the same time */
};

/* The cells that a shape may touch. */
typedef struct {
    uint32_t first; /* its number, before the mask */
    uint32_t count[3];
} Block;

/* False if testing every strand is the better or the only way. */
static bool find_block(const VizGrid *grid, const VizSearch *search, Block *block)
{
    const VizCells *cells = &grid->cells;
    *block = (Block){.first = cells->offset, .count = {1, 1, 1}};
    for (int axis = 0; axis < grid->positions.dimension; axis++) {
        double first = viz_cell_coordinate(cells, axis, search->centre[axis] - search->shape->half_widths[axis]);
        double last = viz_cell_coordinate(cells, axis, search->centre[axis] + search->shape->half_widths[axis]);
        if (last - first > cells->widest[axis])
            return false;
        block->first += viz_cell_term(cells, axis, first);
        block->count[axis] = (uint32_t)(last - first) + 1;
    }
    return (int64_t)block->count[1] * block->count[2] * ROW_COST < grid->positions.count;
}

/* A row that wraps round the table makes two runs. Returns how many slots the runs hold. */
static int64_t list_runs(const VizGrid *grid, const Block *block, VizRun *runs, int *run_count)
{
    const VizCells *cells = &grid->cells;
    const int32_t *starts = grid->starts->data;
    VizRun *next = runs;
    int64_t slot_count = 0;
    for (uint32_t z = 0; z < block->count[2]; z++) {
        for (uint32_t y = 0; y < block->count[1]; y++) {
            uint32_t first = (block->first + y * cells->step[1] + z * cells->step[2]) & cells->mask;
            uint32_t end = first + block->count[0];
            if (end > cells->count) {
                *next = (VizRun){starts[first], starts[cells->count]};
                slot_count += next->end - next->begin;
                next++;
                first = 0;
                end -= cells->count;
            }
            VizRun run = {starts[first], starts[end]};
            slot_count += run.end - run.begin;
            *next = run;
            next += run.begin < run.end;
        }
    }
    *run_count = (int)(next - runs);
    return slot_count;
}

static bool search_grid(const VizGrid *grid, VizScratch *scratch, VizSearch *search, VizSlice *found)
{
    VizRun few_runs[FEW_ROWS + 1];
    VizRun *runs = few_runs;
    int64_t candidates = 0;
    Block block;
    if (find_block(grid, search, &block)) {
        /* Rows do not overlap, so only one can wrap. */
        size_t rows = (size_t)block.count[1] * block.count[2];
        if (rows > FEW_ROWS && !(runs = viz_scratch_allocate(scratch, (rows + 1) * sizeof *runs)))
            return false;
        candidates = list_runs(grid, &block, runs, &search->run_count);
    } else {
        runs[0] = (VizRun){0, ((const int32_t *)grid->starts->data)[grid->cells.count]};
        candidates = runs[0].end;
        search->run_count = 1;
    }
    search->runs = runs;
    int32_t *slots = viz_scratch_reserve(scratch, (size_t)(candidates + VIZ_MAX_LANES) * sizeof *slots);
    if (!slots)
        return false;
    *found = (VizSlice){.data = slots, .length = grid->filter(&grid->positions, search, slots)};
    viz_scratch_commit(scratch, (size_t)found->length * sizeof *slots);
    return true;
}

static void log_reach(VizThreadLog *log, const VizShape *shape, int dimension)
{
    for (int axis = 0; axis < dimension; axis++) {
        double reach = shape->half_widths[axis];
        if (reach > 0 && reach < INFINITY) {
            log->least_reach = reach < log->least_reach ? reach : log->least_reach;
            log->most_reach = reach > log->most_reach ? reach : log->most_reach;
        }
    }
}

static double real_at(const void *reals, bool is_double, int index)
{
    return is_double ? ((const double *)reals)[index] : ((const float *)reals)[index];
}

bool viz_query(VizWorker *worker, VizQueryShape shape, unsigned lanes, int lane_count, int32_t first_slot,
               const void *shapes, VizSlice *found)
{
    const VizStrands *strands = worker->device->world->strands;
    const VizGrid *grid = strands->grid;
    int dimension = grid->positions.dimension;
    bool is_double = grid->positions.is_double;
    int measure_count = viz_measure_count(shape, dimension);
    double measure[9] = {NAN};
    VizShape prepared = {.is_empty = true};
    for (; lanes != 0; lanes &= lanes - 1) {
        int lane = __builtin_ctz(lanes);
        /* Lanes mostly share their measure. */
        bool is_new = false;
        for (int i = 0; i < measure_count; i++) {
            double number = real_at(shapes, is_double, (dimension + i) * lane_count + lane);
            is_new = is_new || number != measure[i];
            measure[i] = number;
        }
        if (is_new) {
            prepared = viz_shape(shape, measure, dimension, is_double);
            log_reach(&strands->logs[worker->thread], &prepared, dimension);
        }
        VizSearch search = {.shape = &prepared, .own_slot = first_slot + lane};
        bool is_empty = prepared.is_empty;
        for (int axis = 0; axis < dimension; axis++) {
            search.centre[axis] = real_at(shapes, is_double, axis * lane_count + lane);
            is_empty = is_empty || !isfinite(search.centre[axis]);
        }
        if (is_empty)
            found[lane] = (VizSlice){.data = grid->starts->data};
        else if (!search_grid(grid, &worker->scratch, &search, &found[lane]))
            return false;
    }
    return true;
}
