#include "accelerator/shapes.h"

#include "data/image.h"
#include "data/integers.h"

enum {
    WARP = 32,
    BUSY_THREADS = 1 << 18, /* about as many as the largest GPUs hold at once */
    THREAD_COST = 1024,     /* less work than this does not pay for a thread's start */
    MOST_REPEATS = 16,
    MOST_HIGHER_BLOCKS = 65535, /* along y, and along z */
    LARGEST_TILE = 1 << 30
};

/* The axis of the kernel's innermost loop: x, or for a stencil the last axis of its image. */
static int marching_axis(const VizLaunch *launch)
{
    for (int i = 0; launch->kernel->packing == VIZ_ROWS && i < launch->kernel->image_count; i++)
        if (launch->footprints[i].is_bounded)
            return launch->images[i]->window.dimension - 1;
    return 0;
}

/* A warp of rays covers 8 by 4 pixels, which share samples and finish together. A warp of a stencil covers a row, and
 * its block shares the rows around. Serial tasks share a warp only if they are many, since they would wait for each
 * other. */
static const int32_t *ideal_block(const VizLaunch *launch)
{
    static const int32_t rays[] = {8, 16, 1}, stencil[] = {2 * WARP, 4, 1}, rows[] = {VIZ_LARGEST_BLOCK, 1, 1};
    static const int32_t heavy_rows[] = {4 * WARP, 1, 1}, few_tasks[] = {1, 1, 1}, tasks[] = {2 * WARP, 1, 1};
    const VizKernelInfo *kernel = launch->kernel;
    if (kernel->over_tasks)
        return launch->extent[0] <= BUSY_THREADS / WARP / 4 ? few_tasks : tasks;
    if (kernel->packing == VIZ_SQUARES)
        return rays;
    return marching_axis(launch) == 2 ? stencil : kernel->cost > THREAD_COST ? heavy_rows : rows;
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
static bool double_repeats(VizGridShape *shape, const int32_t extent[3], int axis)
{
    int64_t tile = (int64_t)shape->block[axis] * shape->repeats[axis];
    if (shape->grid[axis] == 1 || tile == LARGEST_TILE)
        return false;
    shape->repeats[axis] *= 2;
    shape->grid[axis] = (int32_t)viz_divide_up(extent[axis], 2 * tile);
    return true;
}

static bool double_work(VizGridShape *shape, const int32_t extent[3], int first_axis)
{
    for (int i = 0; i < 3; i++)
        if (double_repeats(shape, extent, (first_axis + i) % 3))
            return true;
    return false;
}

VizGridShape viz_grid_shape(const VizLaunch *launch, const int32_t extent[3], int64_t most_threads)
{
    VizGridShape shape = {.repeats = {1, 1, 1}};
    shape_block(shape.block, ideal_block(launch), extent, most_threads);
    for (int axis = 0; axis < 3; axis++) {
        shape.grid[axis] = (int32_t)viz_divide_up(extent[axis], shape.block[axis]);
        while (axis > 0 && shape.grid[axis] > MOST_HIGHER_BLOCKS)
            double_repeats(&shape, extent, axis);
    }
    int axis = marching_axis(launch);
    for (int64_t repeats = 2; repeats <= MOST_REPEATS && repeats * launch->kernel->cost <= THREAD_COST &&
                              viz_grid_threads(&shape) >= 2 * BUSY_THREADS;
         repeats *= 2)
        double_work(&shape, extent, axis);
    while (viz_grid_threads(&shape) > most_threads && double_work(&shape, extent, axis)) {
    }
    return shape;
}
