#include "fusion/queue.h"
#include "blocks/ranks.h"
#include "device/job.h"
#include "fusion/slab.h"
#include "fusion/sweep.h"
#include <stdlib.h>
#include <unistd.h>

/* A plane must pay for a call of the kernel, smaller images stay in the cache anyway, and rows are never cut. */
enum { LEAST_PLANE = 1 << 12, LEAST_BYTES = 1 << 20, LEAST_ROWS_OF_A_THREAD = 32, USUAL_CACHE_BYTES = 1 << 20 };

static bool is_waiting(const VizArray *array)
{
    return !array->data && !array->parts && !viz_array_remote(array);
}

static int32_t radius_of(const VizFootprint *reads, int axis)
{
    return (int32_t)viz_most(0, viz_most(-(int64_t)reads->lo[axis], reads->hi[axis]));
}

bool viz_can_wait(VizWorld *world, const VizLaunch *launch)
{
    const VizKernelInfo *kernel = launch->kernel;
    const int64_t *extent = launch->extent;
    if (!launch->makes_image || !kernel->run || !kernel->is_quiet || !kernel->is_repeatable || kernel->stays_whole ||
        kernel->packing != VIZ_ROWS || !kernel->image_count || launch->blocks || !viz_is_sound_domain(extent))
        return false;
    for (int i = 0; i < kernel->image_count; i++)
        if (!launch->footprints[i].is_bounded)
            return false;
    double plane = (double)extent[0] * (double)extent[1];
    return plane >= LEAST_PLANE && plane * (double)extent[2] * (double)viz_result_bytes(kernel) >= LEAST_BYTES &&
           extent[1] * extent[2] >= (int64_t)LEAST_ROWS_OF_A_THREAD * viz_threads(world);
}

bool viz_covers_image(const VizLaunch *launch, int number)
{
    const int32_t *size = launch->images[number]->window.size;
    return size[0] == launch->extent[0] && size[1] == launch->extent[1] && size[2] == launch->extent[2];
}

/* Whether the image's border rule too finds each sample within the radius. */
static bool reads_nearby(const VizLaunch *launch, int number)
{
    const VizWindow *window = &launch->images[number]->window;
    for (int axis = 0; axis < 3; axis++) {
        int32_t radius = radius_of(&launch->footprints[number], axis);
        if (radius >= window->size[axis] || (axis > 0 && radius > 0 && window->border == VIZ_WRAP))
            return false;
    }
    return viz_covers_image(launch, number);
}

/* The one image through which the launch reads the latest result, if it reads no other that waits; or -1. */
static int find_source(const VizQueue *queue, const VizLaunch *launch)
{
    const VizWaiting *latest = &queue->launches[queue->count - 1];
    int source = -1;
    for (int axis = 0; axis < 3; axis++)
        if (launch->extent[axis] != latest->work->launch.extent[axis])
            return -1;
    for (int i = 0; i < launch->kernel->image_count; i++) {
        const VizArray *samples = launch->images[i]->samples;
        if (!is_waiting(samples))
            continue;
        if (source >= 0 || samples != latest->result || !reads_nearby(launch, i))
            return -1;
        source = i;
    }
    return source;
}

static VizWaiting describe(const VizWorld *world, const VizLaunch *launch, int source)
{
    VizWaiting waiting = {.source = source, .rank_count = viz_rank_count(world)};
    for (int i = 0; i < launch->kernel->image_count; i++)
        for (int axis = 0; axis < 3 && (source < 0 || i == source); axis++)
            waiting.radius[axis] = (int32_t)viz_most(waiting.radius[axis], radius_of(&launch->footprints[i], axis));
    return waiting;
}

static void empty(VizQueue *queue, int from, int to)
{
    for (VizWaiting *waiting = queue->launches + from; waiting < queue->launches + to; waiting++) {
        viz_free_work(waiting->work);
        viz_array_release(waiting->result);
    }
}

/* Whether host code has let go of the result that the launch reads, so that it need never be stored. */
static bool is_only_reader(const VizWaiting *reader)
{
    const VizImage *image = reader->work->launch.images[reader->source];
    return image->handle.references == 1 && image->samples->handle.references == 2;
}

bool viz_run_queue(VizWorld *world)
{
    VizQueue *queue = world->queue;
    bool ok = true;
    for (int first = 0, end = 1; queue && first < queue->count; end++) {
        if (end < queue->count && is_only_reader(&queue->launches[end]))
            continue;
        ok = ok && viz_run_slab_of_chain(queue, queue->launches + first, end - first);
        empty(queue, first, end);
        first = end;
    }
    if (queue)
        queue->count = 0;
    return ok;
}

/* Some CPUs take microseconds to say. */
int64_t viz_cache_bytes(void)
{
    static _Thread_local long bytes;
    if (bytes <= 0 && (bytes = sysconf(_SC_LEVEL2_CACHE_SIZE)) <= 0)
        bytes = USUAL_CACHE_BYTES;
    return bytes;
}

bool viz_enqueue(VizWorld *world, const VizLaunch *launch, VizScalar *results, int64_t cache_bytes)
{
    if (!world->queue && !(world->queue = calloc(1, sizeof *world->queue)))
        return viz_fail_memory(world);
    VizQueue *queue = world->queue;
    queue->cache_bytes = cache_bytes;
    int source = queue->count > 0 && queue->count < VIZ_LONGEST_QUEUE ? find_source(queue, launch) : -1;
    if (source >= 0) {
        queue->launches[queue->count] = describe(world, launch, source);
        if (!viz_sweep_pays(queue->launches, queue->count + 1, queue->cache_bytes))
            source = -1;
    }
    if (source < 0 && !viz_run_queue(world))
        return false;
    const VizResult *result = launch->kernel->results;
    const VizWork work = viz_plan_work(world, launch, results);
    VizWaiting waiting = describe(world, launch, source);
    waiting.result = viz_array_adopt(world, result->type, result->width, work.length, NULL, (VizBuffer){0});
    waiting.work = waiting.result ? viz_keep_work(&work) : NULL;
    if (!waiting.work)
        return false;
    queue->launches[queue->count++] = waiting;
    results->array = viz_array_retain(waiting.result);
    return true;
}

bool viz_image_settle(VizImage *image)
{
    if (!image)
        return true;
    if (is_waiting(image->samples) && !viz_run_queue(image->handle.world))
        return false;
    viz_image_follow_samples(image);
    return true;
}

bool viz_settle_inputs(VizWorld *world, const VizLaunch *launch)
{
    if (!world->queue)
        return true;
    if (!viz_run_queue(world))
        return false;
    for (int i = 0; i < launch->kernel->image_count; i++)
        viz_image_follow_samples(launch->images[i]);
    return true;
}

void viz_drop_queue(VizWorld *world)
{
    if (!world->queue)
        return;
    empty(world->queue, 0, world->queue->count);
    viz_buffer_release(NULL, &world->queue->slots);
    free(world->queue);
    world->queue = NULL;
}
