/* Searching the query grid, for one thread of an accelerator. It lists the strands first, so the threads of a warp then
 * run the query's body together, and not each between its own rejections. */
#pragma once
#include "viz/memory.h"
#include "viz/query_shapes.h"
#include "viz/thread.h"

/* The program defines the dimension, so that these loops unroll. */
#define VIZ_EACH_AXIS(axis) VIZ_UNROLLED for (int axis = 0; axis < VIZ_POSITION_DIMENSION; axis++)

typedef struct {
    VizQueryShape kind;
    real centre[3], measure[9];
    int32_t own_slot;
    int32_t *found; /* at the end of what is used of the scratch memory */
    int32_t count, room;
} VizThreadSearch;

/* The arithmetic is that of |d| < r and d•M•d < 1, from left to right. */
VIZ_INLINE bool viz_is_within(const VizThreadSearch *search, const real *d)
{
    bool in_box = true;
    real sum = 0;
    VIZ_EACH_AXIS (column) {
        real factor = d[column];
        if (search->kind == VIZ_QUERY_BOX)
            in_box &= real_abs(d[column]) < search->measure[column];
        if (search->kind == VIZ_QUERY_ELLIPSOID)
            VIZ_EACH_AXIS (row)
                factor = (row ? factor : 0) + d[row] * search->measure[row * VIZ_POSITION_DIMENSION + column];
        sum = column ? sum + factor * d[column] : factor * d[column];
    }
    return search->kind == VIZ_QUERY_BOX ? in_box : sum < (search->kind == VIZ_QUERY_SPHERE ? search->measure[0] : 1);
}

VIZ_INLINE void viz_list_in_scratch(const VizWorker *worker, VizThreadSearch *search)
{
    size_t room = (worker->scratch_bytes - worker->scratch_used) / sizeof *search->found;
    search->found = (int32_t *)(worker->scratch + worker->scratch_used);
    search->room = room < INT32_MAX ? (int32_t)room : INT32_MAX;
}

/* Counts all that it finds, and lists those that there is room for. */
VIZ_INLINE void viz_search_cells(const VizStrandsOnDevice *grid, VizThreadSearch *search, uint32_t first, uint32_t end)
{
    for (int32_t slot = VIZ_READ_ONLY(grid->starts + first), last = VIZ_READ_ONLY(grid->starts + end); slot < last;
         slot++) {
        real d[3];
        VIZ_EACH_AXIS (axis)
            d[axis] = VIZ_READ_ONLY((const real *)grid->positions.axes[axis] + slot) - search->centre[axis];
        if (viz_is_within(search, d) && slot != search->own_slot && search->count++ < search->room)
            search->found[search->count - 1] = slot;
    }
}

/* The cells of the box around a shape, and a ball that holds it, in cells from the middle of the first. */
typedef struct {
    uint32_t first;
    int32_t count[3];
    bool tests_all; /* that is better, or the rows would overlap */
    float centre[3], radius;
} VizCellBlock;

VIZ_INLINE VizCellBlock viz_cell_block(const VizStrandsOnDevice *grid, const VizThreadSearch *search,
                                       const double *half_widths)
{
    const VizCells *cells = &grid->cells;
    VizCellBlock block = {cells->offset, {1, 1, 1}, false, {0, 0, 0}, 0};
    double radius = half_widths[0] * cells->scale[1] * VIZ_RADIUS_MARGIN + VIZ_ROW_MARGIN, range = radius;
    VIZ_EACH_AXIS (axis) {
        double first = viz_cell_coordinate(cells, axis, search->centre[axis] - half_widths[axis]);
        double span = viz_cell_coordinate(cells, axis, search->centre[axis] + half_widths[axis]) - first;
        double centre = search->centre[axis] * cells->scale[axis];
        block.first += viz_cell_term(cells, axis, first);
        block.tests_all |= span > cells->widest[axis];
        block.count[axis] = block.tests_all ? 1 : (int32_t)span + 1;
        block.centre[axis] = (float)(centre - (first - VIZ_ROUNDER));
        range += VIZ_LIBC(fabs)(centre) + VIZ_LIBC(fabs)(first - VIZ_ROUNDER);
    }
    block.tests_all |= (int64_t)block.count[1] * block.count[2] >= grid->positions.count / VIZ_ROW_COST + 1;
    block.radius = search->kind == VIZ_QUERY_SPHERE && range < VIZ_TRIMMED_RANGE ? (float)radius : -1;
    return block;
}

VIZ_INLINE float viz_squared_gap(int32_t row, float centre)
{
    float gap = VIZ_LIBC(fmaxf)(VIZ_LIBC(fabsf)((float)row - centre) - 0.5F, 0);
    return gap * gap;
}

VIZ_INLINE void viz_search_block(const VizStrandsOnDevice *grid, VizThreadSearch *search, const VizCellBlock *block)
{
    const VizCells *cells = &grid->cells;
    if (block->tests_all) {
        viz_search_cells(grid, search, 0, cells->count);
        return;
    }
    for (int32_t z = 0; z < block->count[2]; z++) {
        for (int32_t y = 0; y < block->count[1]; y++) {
            int32_t from = 0, to = block->count[0] - 1;
            if (block->radius >= 0) {
                float left = block->radius * block->radius - viz_squared_gap(y, block->centre[1]) -
                             viz_squared_gap(z, block->centre[2]);
                float reach = VIZ_LIBC(sqrtf)(VIZ_LIBC(fmaxf)(left, 0)) * (float)cells->slices + 0.5F;
                from = (int32_t)VIZ_LIBC(fminf)(VIZ_LIBC(fmaxf)(VIZ_LIBC(ceilf)(block->centre[0] - reach), 0), 0x1p30F);
                to = int_min(to, (int32_t)VIZ_LIBC(fminf)(
                                     VIZ_LIBC(fmaxf)(VIZ_LIBC(floorf)(block->centre[0] + reach), -1), 0x1p30F));
                if (left <= 0 || from > to)
                    continue;
            }
            uint32_t first =
                (block->first + (uint32_t)from + (uint32_t)y * cells->step[1] + (uint32_t)z * cells->step[2]) &
                cells->mask;
            /* A row may wrap round the table. */
            for (uint32_t rest = (uint32_t)(to - from) + 1, length; rest > 0; rest -= length, first = 0) {
                length = rest < cells->count - first ? rest : cells->count - first;
                viz_search_cells(grid, search, first, first + length);
            }
        }
    }
}

VIZ_INLINE void viz_log_reach(VizLaunchReport *report, double reach)
{
    if (reach > 0 && reach < VIZ_UNBOUNDED) {
        viz_atomic_min(&report->least_reach, viz_bits_of_double(reach));
        viz_atomic_min(&report->most_reach, -viz_bits_of_double(reach));
    }
}

VIZ_SERVICE bool viz_query(VizWorker *worker, VizQueryShape kind, unsigned lanes, int lane_count, int32_t first_slot,
                           const void *shapes, VizSlice *found)
{
    /* In one dimension a distance is an absolute value, and has no square to round. */
    kind = kind == VIZ_QUERY_SPHERE && VIZ_POSITION_DIMENSION == 1 ? VIZ_QUERY_BOX : kind;
    const real *numbers = (const real *)shapes;
    const int measure_count = viz_measure_count(kind, VIZ_POSITION_DIMENSION);
    double measure[9];
    VIZ_UNROLLED for (int i = 0; i < 9; i++) measure[i] = i < measure_count ? numbers[VIZ_POSITION_DIMENSION + i] : 0;
    VizQueryGeometry shape = viz_query_geometry(kind, measure, VIZ_POSITION_DIMENSION, VIZ_REAL_BITS == 64);
    VizThreadSearch search;
    search.kind = kind;
    search.own_slot = first_slot;
    search.count = 0;
    VIZ_UNROLLED for (int i = 0; i < 9; i++) search.measure[i] = (real)shape.measure[i];
    VIZ_EACH_AXIS (axis) {
        search.centre[axis] = numbers[axis];
        shape.is_empty |= !(real_abs(numbers[axis]) < VIZ_INFINITY);
        if (axis == 0 || kind != VIZ_QUERY_SPHERE)
            viz_log_reach(worker->launch->report, shape.half_widths[axis]);
    }
    viz_list_in_scratch(worker, &search);
    if (!shape.is_empty) {
        const VizCellBlock block = viz_cell_block(&worker->launch->strands, &search, shape.half_widths);
        for (;; search.count = 0) {
            viz_search_block(&worker->launch->strands, &search, &block);
            if (VIZ_LIKELY(search.count <= search.room))
                break;
            if (!viz_grow_scratch(worker, (size_t)search.count * sizeof(int64_t)))
                return false;
            viz_list_in_scratch(worker, &search);
        }
    }
    VizSlice list = {viz_take_scratch(worker, (size_t)search.count * sizeof *search.found), search.count, 0};
    *found = list;
    return true;
}
