#include "blocks/work.h"
#include "accelerator/accelerator.h"
#include "blocks/memory.h"
#include "blocks/ranks.h"
#include "blocks/windows.h"
#include "device/reduce.h"
#include <stdlib.h>
#include <string.h>

/* Every rank must cut alike, so this goes by a budget that was given, and never by the machine's. */
enum { TILES_OF_A_RANK = 32, TILES_IN_A_BUDGET = 1024 };

int64_t viz_layer_length(const VizLaunch *launch)
{
    const int64_t *extent = launch->extent;
    return extent[2] > 1 ? extent[0] * extent[1] : extent[1] > 1 ? extent[0] : 1;
}

size_t viz_result_bytes(const VizKernelInfo *kernel)
{
    size_t bytes = 0;
    for (int i = 0; i < kernel->result_count; i++)
        if (kernel->results[i].combine == VIZ_COLLECT)
            bytes += viz_sample_bytes(kernel->results[i].type) * (size_t)kernel->results[i].width;
    return bytes;
}

VizWork viz_plan_work(VizWorld *world, const VizLaunch *launch, VizScalar *results)
{
    const VizKernelInfo *kernel = launch->kernel;
    const int32_t extent[] = {(int32_t)launch->extent[0], (int32_t)launch->extent[1], (int32_t)launch->extent[2]};
    VizWork work = {world, *launch, .length = (int64_t)extent[0] * extent[1] * extent[2], .results = results};
    int64_t largest_tile = work.length / TILES_OF_A_RANK / viz_rank_count(world);
    if (world->memory > 0)
        largest_tile = viz_least(largest_tile, world->memory / TILES_IN_A_BUDGET);
    if (launch->output_halo > 0 || launch->layer_blocks > 0)
        largest_tile = viz_least(largest_tile, viz_layer_length(launch));
    /* The tiles of a reduction show in its bits. */
    work.tiling = viz_reduces(kernel) ? viz_tiling(kernel, extent) : viz_fine_tiling(kernel, extent, largest_tile);
    return work;
}

static void *copy_to(char **place, const void *from, size_t bytes)
{
    void *copy = bytes ? memcpy(*place, from, bytes) : NULL;
    *place += (bytes + sizeof(VizScalar) - 1) / sizeof(VizScalar) * sizeof(VizScalar);
    return copy;
}

VizWork *viz_keep_work(const VizWork *work)
{
    const VizLaunch *launch = &work->launch;
    const VizKernelInfo *kernel = launch->kernel;
    size_t images = (size_t)kernel->image_count * sizeof(VizImage *);
    size_t footprints = (size_t)kernel->image_count * sizeof(VizFootprint);
    size_t arrays = (size_t)kernel->array_count * sizeof(VizArray *);
    size_t values = kernel->reach ? (size_t)kernel->reach->value_count * sizeof(double) : 0;
    char *place = malloc(sizeof *work + sizeof *kernel + sizeof(VizResult) + images + footprints + arrays + values +
                         kernel->scalar_bytes + 8 * sizeof(VizScalar));
    if (!place) {
        viz_fail_memory(work->world);
        return NULL;
    }
    VizWork *kept = copy_to(&place, work, sizeof *work);
    kept->results = copy_to(&place, &(VizScalar){0}, sizeof(VizScalar));
    VizKernelInfo *own_kernel = copy_to(&place, kernel, sizeof *kernel);
    own_kernel->results = copy_to(&place, kernel->results, sizeof(VizResult));
    kept->launch.kernel = own_kernel;
    kept->launch.images = copy_to(&place, launch->images, images);
    kept->launch.footprints = copy_to(&place, launch->footprints, footprints);
    kept->launch.arrays = copy_to(&place, launch->arrays, arrays);
    kept->launch.reach_values = copy_to(&place, launch->reach_values, values);
    kept->launch.scalars = copy_to(&place, launch->scalars, kernel->scalar_bytes);
    for (int i = 0; i < kernel->image_count; i++)
        viz_image_retain(launch->images[i]);
    for (int i = 0; i < kernel->array_count; i++)
        viz_array_retain(launch->arrays[i]);
    return kept;
}

void viz_free_work(VizWork *kept)
{
    for (int i = 0; kept && i < kept->launch.kernel->image_count; i++)
        viz_image_release(kept->launch.images[i]);
    for (int i = 0; kept && i < kept->launch.kernel->array_count; i++)
        viz_array_release(kept->launch.arrays[i]);
    free(kept);
}

static int64_t task_after(const VizWork *work, int64_t element)
{
    int64_t low = 0, high = work->tiling.task_count;
    while (low < high) {
        int64_t middle = low + (high - low) / 2;
        if (viz_elements_before(&work->tiling, middle) < element)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

int64_t viz_cut_after(const VizWork *work, int64_t element)
{
    return viz_elements_before(&work->tiling, task_after(work, element));
}

VizSpan viz_span_between_cuts(const VizWork *work, VizSpan span)
{
    span = viz_span_common(span, (VizSpan){0, work->length});
    if (viz_span_is_empty(span))
        return (VizSpan){0};
    return (VizSpan){viz_elements_before(&work->tiling, task_after(work, span.begin + 1) - 1),
                     viz_cut_after(work, span.end)};
}

VizSpan viz_tasks_between(const VizWork *work, VizSpan span)
{
    return (VizSpan){task_after(work, span.begin), task_after(work, span.end)};
}

static bool run_on_cpu(VizWork *work, const VizSpan *spans, int count)
{
    VizJob job;
    VizJobPart part = {.tiling = &work->tiling, .partials = work->partials, .streams = work->streams};
    VizSpan all = viz_tasks_between(work, viz_span_hull(spans[0], spans[count - 1]));
    if (!viz_job_begin(&job, work->world, &work->launch, work->results, &part))
        return false;
    VizWindows windows;
    bool is_open = viz_open_windows(&job, all, &windows);
    for (int i = 0; is_open && i < count; i++) {
        VizSpan tasks = viz_tasks_between(work, spans[i]);
        viz_job_run(&job, tasks.begin, tasks.end, windows.windows);
    }
    viz_close_windows(&windows);
    return is_open && viz_job_end(&job);
}

bool viz_run_spans(VizWork *work, const VizSpan *spans, int count)
{
    while (count > 0 && viz_span_is_empty(spans[count - 1]))
        count--;
    for (; count > 0 && viz_span_is_empty(spans[0]); count--)
        spans++;
    if (work->launch.kernel->run)
        return count == 0 || run_on_cpu(work, spans, count);
    for (int i = 0; i < count; i++)
        if (!viz_run_staged(work, spans[i]))
            return false;
    return true;
}
