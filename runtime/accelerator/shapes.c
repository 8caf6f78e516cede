#include "accelerator/shapes.h"

enum {
    WARP = 32,
    BUSY_THREADS = 1 << 18, /* about as many as the largest GPUs hold at once */
    THREAD_COST = 1024,     /* less work than this does not pay for a thread's start */
    MOST_REPEATS = 16,
    MOST_HIGHER_BLOCKS = 65535, /* along y, and along z */
    LARGEST_TILE = 1 << 30
};

static int64_t divide_up(int64_t a, int64_t b)
{
    return (a + b - 1) / b;
}

static bool is_stencil(const VizLaunch *launch)
{
    for (int i = 0; i < launch->kernel->image_count; i++) {
        const VizFootprint *reads = &launch->footprints[i];
        if (reads->is_bounded && (reads->lo[1] < reads->hi[1] || reads->lo[2] < reads->hi[2]))
            return true;
    }
    return false;
}

/* A warp of rays covers 8 by 4 pixels, which share samples and finish together. A warp of a stencil covers a row, and
 * its block shares the rows around. Serial tasks share a warp only if they are many, since they would wait for each
 * other. */
static const int32_t *ideal_block(const VizLaunch *launch)
{
    static const int32_t rays[] = {8, 16, 1}, stencil[] = {WARP, 4, 2}, rows[] = {VIZ_LARGEST_BLOCK, 1, 1};
    static const int32_t heavy_rows[] = {4 * WARP, 1, 1}, few_tasks[] = {1, 1, 1}, tasks[] = {2 * WARP, 1, 1};
    const VizKernelInfo *kernel = launch->kernel;
    if (kernel->over_tasks)
        return launch->extent[0] <= BUSY_THREADS / WARP / 4 ? few_tasks : tasks;
    if (kernel->packing == VIZ_SQUARES)
        return rays;
    return is_stencil(launch) ? stencil : kernel->cost > THREAD_COST ? heavy_rows : rows;
}

/* Threads that an axis is too short for go to the others. */
static void shape_block(int32_t block[3], const int32_t ideal[3], const int32_t extent[3], int64_t most_threads)
{
    int64_t left = (int64_t)ideal[0] * ideal[1] * ideal[2];
    left = left < most_threads ? left : most_threads;
    block[0] = block[1] = block[2] = 1;
    for (int round = 0; round < 2; round++)
        for (int axis = 0; axis < 3; axis++)
            for (; left >= 2 && block[axis] < extent[axis] &&
                   block[axis] < (round == 0  ? ideal[axis]
                                  : axis == 2 ? 2 * WARP
                                              : INT32_MAX);
                 left /= 2)
                block[axis] *= 2;
}

int64_t viz_grid_threads(const VizGridShape *shape)
{
    int64_t threads = 1;
    for (int axis = 0; axis < 3; axis++)
        threads *= (int64_t)shape->grid[axis] * shape->block[axis];
    return threads;
}

/* Gives each thread twice the elements along an axis. False if one block spans it already. */
static bool double_tile(VizGridShape *shape, const int32_t extent[3], int axis)
{
    if (shape->grid[axis] == 1 || shape->tile[axis] == LARGEST_TILE)
        return false;
    shape->tile[axis] *= 2;
    shape->grid[axis] = (int32_t)divide_up(extent[axis], shape->tile[axis]);
    shape->depth = shape->tile[2] / shape->block[2];
    return true;
}

static bool double_work(VizGridShape *shape, const int32_t extent[3])
{
    return double_tile(shape, extent, 0) || double_tile(shape, extent, 1) || double_tile(shape, extent, 2);
}

VizGridShape viz_grid_shape(const VizLaunch *launch, const int32_t extent[3], int64_t most_threads)
{
    VizGridShape shape = {.depth = 1};
    shape_block(shape.block, ideal_block(launch), extent, most_threads);
    for (int axis = 0; axis < 3; axis++) {
        shape.tile[axis] = shape.block[axis];
        shape.grid[axis] = (int32_t)divide_up(extent[axis], shape.tile[axis]);
        while (axis > 0 && shape.grid[axis] > MOST_HIGHER_BLOCKS)
            double_tile(&shape, extent, axis);
    }
    for (int64_t repeats = 2; repeats <= MOST_REPEATS && repeats * launch->kernel->cost <= THREAD_COST &&
                              viz_grid_threads(&shape) >= 4 * BUSY_THREADS;
         repeats *= 2)
        double_work(&shape, extent);
    while (viz_grid_threads(&shape) > most_threads && double_work(&shape, extent)) {
    }
    return shape;
}
