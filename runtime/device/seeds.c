#include "device/seeds.h"
#include "data/array.h"
#include <math.h>
#include <string.h>

enum { FEWEST_SEEDS = 64, MOST_KEY_BITS = 16, SEEDS_FOR_THE_BOX = 1024 };

/* Cells over the box of the seeds, numbered along the curve. */
typedef struct {
    const void *numbers;
    VizSampleType type;
    int dimension, bits; /* for each axis */
    float low[3], scale[3];
    uint16_t spread[1 << MOST_KEY_BITS / 2]; /* a cell's index on one axis, with gaps between its bits */
} Curve;

static float coordinate(const Curve *curve, int64_t seed, int axis)
{
    int64_t index = seed * curve->dimension + axis;
    return curve->type == VIZ_FLOAT ? ((const float *)curve->numbers)[index]
                                    : (float)((const double *)curve->numbers)[index];
}

/* Seeds that the box misses go into its outer cells. */
static void fit_curve(Curve *curve, int64_t first, int64_t count)
{
    while ((curve->bits + 1) * curve->dimension <= MOST_KEY_BITS && 1 << curve->bits * curve->dimension < count)
        curve->bits++;
    for (int index = 1; index < 1 << curve->bits; index++)
        curve->spread[index] = (uint16_t)(curve->spread[index / 2] << curve->dimension | index % 2);
    for (int axis = 0; axis < curve->dimension; axis++) {
        float low = INFINITY, high = -INFINITY;
        for (int64_t i = 0; i < count; i += count / SEEDS_FOR_THE_BOX + 1) {
            float x = coordinate(curve, first + i, axis);
            low = x < low ? x : low;
            high = x > high ? x : high;
        }
        curve->low[axis] = low;
        curve->scale[axis] = (float)(1 << curve->bits) / (high - low);
    }
}

static uint16_t key_of(const Curve *curve, int64_t seed)
{
    const float last = (float)((1 << curve->bits) - 1);
    unsigned key = 0;
    for (int axis = 0; axis < curve->dimension; axis++) {
        float cell = (coordinate(curve, seed, axis) - curve->low[axis]) * curve->scale[axis];
        cell = cell > 0 ? cell : 0;
        key |= (unsigned)curve->spread[(int)(cell < last ? cell : last)] << axis;
    }
    return (uint16_t)key;
}

/* The element for each place from `first` on, by a counting sort; or NULL without memory for it. */
static int32_t *sorted_elements(VizScratch *scratch, Curve *curve, int64_t first, int64_t count)
{
    fit_curve(curve, first, count);
    size_t cells = (size_t)1 << curve->bits * curve->dimension;
    int32_t *order = viz_scratch_allocate(scratch, sizeof *order * (size_t)count);
    int32_t *starts = viz_scratch_allocate(scratch, sizeof *starts * (cells + 1));
    uint16_t *keys = viz_scratch_allocate(scratch, sizeof *keys * (size_t)count);
    if (!order || !starts || !keys)
        return NULL;
    memset(starts, 0, sizeof *starts * (cells + 1));
    for (int64_t i = 0; i < count; i++)
        starts[(keys[i] = key_of(curve, first + i)) + 1]++;
    for (size_t cell = 0; cell < cells; cell++)
        starts[cell + 1] += starts[cell];
    for (int64_t i = 0; i < count; i++)
        order[starts[keys[i]]++] = (int32_t)(first + i);
    return order;
}

void viz_order_seeds(VizJob *job, int64_t begin, int64_t end)
{
    const VizKernelInfo *kernel = job->launch->kernel;
    if (!kernel->seed_array || begin == end || (job->ranks && job->ranks != job->arguments.order))
        return;
    const VizArray *array = job->launch->arrays[kernel->seed_array - 1];
    const VizSlice seeds = job->arguments.slices[kernel->seed_array - 1];
    int64_t first = viz_elements_before(&job->tiling, begin), count = viz_elements_before(&job->tiling, end) - first;
    Curve curve = {.numbers = seeds.data, .type = array->type, .dimension = array->width};
    const int32_t *order = count >= FEWEST_SEEDS && first + count <= seeds.length
                               ? sorted_elements(&job->device->bookkeeping, &curve, first, count)
                               : NULL;
    job->arguments.order = job->ranks =
        order ? (const int32_t *)((uintptr_t)order - sizeof *order * (size_t)first) : NULL;
    for (int thread = 0; thread < job->device->thread_count; thread++)
        job->device->workers[thread].ranks = job->ranks;
}
