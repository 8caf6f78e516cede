#include "device/tiles.h"
#include "data/integers.h"

enum {
    LEAST_TILE_COST = 1 << 13, /* below this, handing out a tile costs too much of its time */
    MOST_TILE_COST = 1 << 16,
    WANTED_TILES = 256,
    /* A kernel with loops may cost far less than the compiler's guess, so a large domain has larger tiles anyway. */
    AMPLE_TILES = 1 << 12,
    AMPLE_PACKETS = 64,
    SQUARE_ELEMENTS = 256,
    /* These bound the memory of reductions, and still let a large domain be taken in small steps. */
    USUAL_TASKS = 4096,
    ELEMENTS_FOR_A_FURTHER_TASK = 1 << 15,
    MOST_TASKS = 1 << 20
};

static int64_t packets_in_plane(const int32_t extent[3], int lanes, int width)
{
    return viz_divide_up(extent[0], width) * viz_divide_up(extent[1], lanes / width);
}

/* The squarest shape, unless another saves an eighth of the packets. */
static int square_packet_width(const int32_t extent[3], int lanes)
{
    int squarest = 1;
    while (squarest * squarest < lanes)
        squarest *= 2;
    int best = squarest;
    int64_t to_beat = packets_in_plane(extent, lanes, squarest);
    to_beat -= to_beat / 8;
    for (int width = lanes; width >= 1; width /= 2) {
        int64_t packets = packets_in_plane(extent, lanes, width);
        if (packets < to_beat) {
            best = width;
            to_beat = packets;
        }
    }
    return best;
}

static int64_t packets_per_tile(int64_t packets, int cost)
{
    int64_t each = viz_most(cost, 1);
    int64_t by_cost = viz_most(LEAST_TILE_COST / each, viz_least(packets / WANTED_TILES, MOST_TILE_COST / each));
    return viz_most(1, viz_most(by_cost, viz_least(packets / AMPLE_TILES, AMPLE_PACKETS)));
}

/* The largest size up to `limit` that cuts a length into nearly equal parts. */
static int64_t even_part(int64_t length, int64_t limit)
{
    return viz_divide_up(length, viz_divide_up(length, viz_most(limit, 1)));
}

/* A tile takes whole rows before a second row, and whole planes before a second plane. */
static void shape_rows(VizTiling *tiling, int lanes, int64_t packets)
{
    const int32_t *extent = tiling->extent;
    int64_t in_row = viz_divide_up(extent[0], lanes);
    tiling->size[0] = (int32_t)viz_least(lanes * even_part(in_row, packets), extent[0]);
    tiling->size[1] = (int32_t)even_part(extent[1], packets / in_row);
    tiling->size[2] = (int32_t)even_part(extent[2], packets / in_row / extent[1]);
}

static void shape_squares(VizTiling *tiling, int lanes, int64_t packets)
{
    int32_t *size = tiling->size;
    size[0] = tiling->packet_width;
    size[1] = lanes / tiling->packet_width;
    size[2] = 1;
    for (int64_t left = viz_least(packets, SQUARE_ELEMENTS / lanes); left >= 2; left /= 2) {
        bool is_wide = size[0] >= tiling->extent[0];
        bool is_tall = size[1] >= tiling->extent[1];
        if (is_wide && is_tall)
            size[2] *= 2;
        else
            size[is_tall || (!is_wide && size[0] <= size[1]) ? 0 : 1] *= 2;
    }
}

VizTiling viz_fine_tiling(const VizKernelInfo *kernel, const int32_t extent[3], int64_t most_elements)
{
    int lanes = kernel->lanes;
    VizTiling tiling = {.extent = {extent[0], extent[1], extent[2]}, .packet_width = lanes, .tile_count = 1};
    if (kernel->packing == VIZ_SQUARES)
        tiling.packet_width = square_packet_width(extent, lanes);
    int64_t packets = packets_per_tile(packets_in_plane(extent, lanes, tiling.packet_width) * extent[2], kernel->cost);
    packets = viz_least(packets, viz_most(most_elements / lanes, 1));
    if (kernel->packing == VIZ_SQUARES)
        shape_squares(&tiling, lanes, packets);
    else
        shape_rows(&tiling, lanes, packets);
    for (int axis = 0; axis < 3; axis++) {
        tiling.count[axis] = (int32_t)viz_divide_up(extent[axis], tiling.size[axis]);
        tiling.tile_count *= tiling.count[axis];
    }
    tiling.tiles_per_task = 1;
    tiling.task_count = tiling.tile_count;
    return tiling;
}

/* Tiles side by side form a band, and no task holds parts of two, so that the domain can be cut between bands. */
static int64_t fitted_to_bands(int64_t tiles, int64_t band)
{
    if (tiles >= band)
        return tiles - tiles % band;
    int64_t parts = band / tiles;
    while (band % parts != 0)
        parts--;
    return band / parts;
}

VizTiling viz_tiling(const VizKernelInfo *kernel, const int32_t extent[3])
{
    VizTiling tiling = viz_fine_tiling(kernel, extent, INT64_MAX);
    int64_t elements = (int64_t)extent[0] * extent[1] * extent[2];
    int64_t tasks = viz_least(viz_most(USUAL_TASKS, elements / ELEMENTS_FOR_A_FURTHER_TASK), MOST_TASKS);
    tiling.tiles_per_task =
        fitted_to_bands(viz_divide_up(tiling.tile_count, tasks), tiling.size[1] > 1 ? tiling.count[0] : 1);
    tiling.task_count = viz_divide_up(tiling.tile_count, tiling.tiles_per_task);
    return tiling;
}

VizBox viz_tile_box(const VizTiling *tiling, int64_t tile)
{
    VizBox box;
    for (int axis = 0; axis < 3; axis++) {
        int64_t lo = tile % tiling->count[axis] * tiling->size[axis];
        box.lo[axis] = (int32_t)lo;
        box.hi[axis] = (int32_t)viz_least(lo + tiling->size[axis], tiling->extent[axis]);
        tile /= tiling->count[axis];
    }
    return box;
}

int64_t viz_first_tile(const VizTiling *tiling, int64_t task)
{
    return viz_least(task * tiling->tiles_per_task, tiling->tile_count);
}

VizBox viz_tasks_box(const VizTiling *tiling, int64_t begin, int64_t end)
{
    VizBox first = viz_tile_box(tiling, viz_first_tile(tiling, begin));
    VizBox last = viz_tile_box(tiling, viz_first_tile(tiling, end) - 1);
    VizBox box;
    bool wraps = false;
    for (int axis = 2; axis >= 0; axis--) {
        box.lo[axis] = wraps ? 0 : first.lo[axis];
        box.hi[axis] = wraps ? tiling->extent[axis] : last.hi[axis];
        wraps = wraps || first.lo[axis] != last.lo[axis];
    }
    return box;
}

int64_t viz_first_element(const VizTiling *tiling, const VizBox *box)
{
    return box->lo[0] + tiling->extent[0] * (box->lo[1] + (int64_t)tiling->extent[1] * box->lo[2]);
}

int64_t viz_elements_before(const VizTiling *tiling, int64_t task)
{
    if (task == tiling->task_count)
        return (int64_t)tiling->extent[0] * tiling->extent[1] * tiling->extent[2];
    VizBox box = viz_tile_box(tiling, viz_first_tile(tiling, task));
    /* Tiles side by side share their rows, so a band of them counts only when it is whole. */
    if (tiling->size[1] > 1)
        box.lo[0] = 0;
    return viz_first_element(tiling, &box);
}
