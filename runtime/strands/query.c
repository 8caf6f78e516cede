/* Turns a packet's queries into a search, for the widest instructions that the CPU has. */
#include "strands/search.h"

#include <math.h>
#include <string.h>

/* What viz_query was given. */
typedef struct {
    const void *reals;
    int lane_count, dimension;
    bool is_double;
} Table;

static size_t row_bytes(Table table)
{
    return (size_t)table.lane_count * (table.is_double ? sizeof(double) : sizeof(float));
}

VIZ_INLINE void read_row(Table table, int row, double out[VIZ_MAX_LANES])
{
    const double *doubles = table.reals;
    const float *floats = table.reals;
    for (int lane = 0, index = row * table.lane_count; lane < table.lane_count; lane++, index++)
        out[lane] = table.is_double ? doubles[index] : floats[index];
}

VIZ_INLINE void read_centres(Table table, VizSearch *search)
{
    double zero_if_finite = 0;
    for (int axis = 0; axis < table.dimension; axis++) {
        read_row(table, axis, search->centres[axis]);
#pragma omp simd reduction(+ : zero_if_finite)
        for (int lane = 0; lane < table.lane_count; lane++)
            zero_if_finite += 0 * search->centres[axis][lane];
    }
    for (int axis = 0; axis < table.dimension && isnan(zero_if_finite); axis++)
        for (int lane = 0; lane < table.lane_count; lane++)
            if (!isfinite(search->centres[axis][lane]))
                search->lanes &= ~(1U << lane);
}

static void log_reach(VizThreadLog *log, double reach)
{
    if (reach > 0 && reach < INFINITY) {
        log->least_reach = reach < log->least_reach ? reach : log->least_reach;
        log->most_reach = reach > log->most_reach ? reach : log->most_reach;
    }
}

/* Prepares the shape of one lane, and gives it to the following lanes that have the same measure, as most do. Returns
 * the first lane that does not. */
static int read_alike(Table table, VizSearch *search, int first, VizThreadLog *log)
{
    int measure_count = viz_measure_count(search->kind, table.dimension);
    double measure[9];
    int end = table.lane_count;
    for (int i = 0; i < measure_count; i++) {
        measure[i] = search->measures[i][first];
        for (int lane = first + 1; lane < end; lane++)
            if (search->measures[i][lane] != measure[i])
                end = lane;
    }
    VizQueryGeometry shape = viz_query_geometry(search->kind, measure, table.dimension, table.is_double);
    if (shape.is_empty)
        search->lanes &= ~((1U << end) - (1U << first));
    for (int axis = 0; axis < table.dimension; axis++) {
        log_reach(log, shape.half_widths[axis]);
        for (int lane = first; lane < end; lane++)
            search->half_widths[axis][lane] = shape.half_widths[axis];
    }
    for (int i = 0; i < measure_count; i++)
        for (int lane = first; lane < end; lane++)
            search->measures[i][lane] = shape.measure[i];
    return end;
}

static void read_shapes(Table table, VizQueryShape kind, VizThreadLog *log)
{
    VizAsking *last = &log->asking;
    VizSearch *search = &last->search;
    int count = viz_measure_count(kind, table.dimension);
    const char *given = (const char *)table.reals + (size_t)table.dimension * row_bytes(table);
    size_t bytes = (size_t)count * row_bytes(table);
    if (search->lanes == last->asked_lanes && kind == search->kind && table.lane_count == last->lane_count &&
        memcmp(given, last->given_measures, bytes) == 0) {
        search->lanes &= last->shaped_lanes;
        return;
    }
    search->kind = kind;
    last->asked_lanes = search->lanes;
    last->lane_count = table.lane_count;
    memcpy(last->given_measures, given, bytes);
    for (int i = 0; i < count; i++)
        read_row(table, table.dimension + i, search->measures[i]);
    for (int lane = 0; lane < table.lane_count;)
        lane = search->lanes >> lane & 1U ? read_alike(table, search, lane, log) : lane + 1;
    last->shaped_lanes = search->lanes;
}

bool viz_query(VizWorker *worker, VizQueryShape shape, unsigned lanes, int lane_count, int32_t first_slot,
               const void *shapes, VizSlice *found)
{
    static const int32_t end_of_list = 0;
    const VizStrands *strands = worker->device->world->strands;
    const VizGrid *grid = strands->grid;
    Table table = {shapes, lane_count, grid->positions.dimension, grid->positions.is_double};
    VizThreadLog *log = &strands->logs[worker->thread];
    VizSearch *search = &log->asking.search;
    search->lanes = lanes;
    search->first_slot = first_slot;
    read_centres(table, search);
    /* In one dimension a distance is an absolute value, and has no square to round. */
    read_shapes(table, shape == VIZ_QUERY_SPHERE && table.dimension == 1 ? VIZ_QUERY_BOX : shape, log);
    for (unsigned idle = ((1U << lane_count) - 1) & ~search->lanes; idle != 0; idle &= idle - 1)
        found[__builtin_ctz(idle)] = (VizSlice){.data = (void *)&end_of_list};
    return grid->searcher(grid, search, &worker->scratch, found);
}

VizSearcher *viz_searcher(VizInstructions instructions)
{
    switch (instructions) {
#ifdef __x86_64__
    case VIZ_AVX512:
        return viz_search_avx512;
    case VIZ_AVX2:
        return viz_search_avx2;
#endif
    default:
        return viz_search_baseline;
    }
}
