/* A task takes a band of rows through a slab of planes. At each step every launch makes one plane, as far ahead as the
 * later ones need, and as much taller than the band. So neighbouring tasks repeat a little work, and share nothing.
 *
 * The planes in between lie in slots, each launch's side by side in order, since a kernel knows only fixed strides. At
 * each step all move up by one slot, so that a launch's newest plane replaces the next one's oldest, and nothing is
 * copied until they reach the end of the thread's memory. */
#include "fusion/sweep.h"
#include "blocks/spans.h"
#include "data/remote.h"
#include "device/job.h"
#include <string.h>

enum {
    BAND_OVER_HALO = 8, /* the least, at which an eighth of the work is repeated */
    LEAST_BAND = 8,
    TASKS_OF_A_THREAD = 4,
    TASKS_OF_A_THREAD_WITHOUT_HALOS = 32,
    SPARE_OVER_LIVE_SLOTS = 2,
    PAGE_BYTES = 4096,
    SLOT_STAGGER = 512 /* so that the planes do not compete for the same sets of the cache */
};
static const double CACHE_SHARE = 0.65;

typedef struct {
    const VizLaunch *launch;
    int source;                     /* as in VizWaiting */
    int64_t halo_rows, halo_planes; /* beyond the task's own, on each side */
    int64_t newest_slot;
    VizArguments arguments;
} Stage;

typedef struct {
    VizDevice *device;
    int count;
    Stage stages[VIZ_LONGEST_QUEUE];
    int64_t extent[3], row_bytes; /* the most of any result in between */
    VizSpan planes;               /* that it is to make */
    int64_t live_slots, planes_read;
    int64_t band_count, slab_count;

    int64_t slot_bytes, spare_slots, thread_bytes;
    char *slots;
    VizWindow *windows; /* for each thread, those of one stage */
    int most_images;
    _Atomic int64_t rows_done; /* counted only if someone watches the progress */
} Sweep;

typedef struct {
    VizSpan rows, planes;
    int thread;
    char *slots; /* the first of those that are live */
} Task;

static Sweep measure(const VizWaiting *launches, int count)
{
    Sweep sweep = {.count = count, .planes_read = 2 * (int64_t)launches->radius[2] + 1};
    memcpy(sweep.extent, launches->work->launch.extent, sizeof sweep.extent);
    for (int number = count - 2; number >= 0; number--) {
        Stage *stage = &sweep.stages[number];
        const int32_t *radius = launches[number + 1].radius;
        stage->halo_rows = stage[1].halo_rows + radius[1];
        stage->halo_planes = stage[1].halo_planes + radius[2];
        sweep.live_slots += 2 * (int64_t)radius[2] + 1;
        stage->newest_slot = sweep.live_slots - 1;
    }
    for (int number = 0; number < viz_most(count - 1, 1); number++)
        sweep.row_bytes =
            viz_most(sweep.row_bytes, sweep.extent[0] * (int64_t)viz_array_element_bytes(launches[number].result));
    return sweep;
}

/* How many rows a band can have for so many planes of it to stay in the cache. */
static int64_t rows_that_fit(const Sweep *sweep, int64_t planes, int64_t cache_bytes)
{
    return (int64_t)(CACHE_SHARE * (double)cache_bytes) / sweep->row_bytes / planes - 2 * sweep->stages->halo_rows;
}

static int64_t least_band(const Sweep *sweep)
{
    return viz_least(sweep->extent[1], viz_most(LEAST_BAND, BAND_OVER_HALO * sweep->stages->halo_rows));
}

static int64_t most_slabs(const Sweep *sweep)
{
    return viz_most(1, viz_span_length(sweep->planes) / viz_most(1, BAND_OVER_HALO * sweep->stages->halo_planes));
}

bool viz_sweep_pays(const VizWaiting *launches, int count, int64_t cache_bytes)
{
    Sweep sweep = measure(launches, count);
    int64_t threads = viz_threads(launches->work->world);
    sweep.planes.end = sweep.extent[2] / launches->rank_count;
    if (launches->rank_count > 1 && sweep.planes.end < BAND_OVER_HALO * sweep.stages->halo_planes)
        return false;
    return rows_that_fit(&sweep, sweep.live_slots + 1, cache_bytes) >= least_band(&sweep) &&
           sweep.extent[1] / least_band(&sweep) * most_slabs(&sweep) >= threads;
}

/* Tasks are alike, so their number is a multiple of the threads' where the halos allow that. */
static void cut(Sweep *sweep, int64_t cache_bytes)
{
    int64_t threads = sweep->device->thread_count, height = sweep->extent[1];
    int64_t most_bands = height / least_band(sweep);

    int64_t rows = viz_most(1, rows_that_fit(sweep, sweep->live_slots + sweep->planes_read, cache_bytes));
    int64_t each =
        sweep->stages->halo_rows + sweep->stages->halo_planes > 0 ? TASKS_OF_A_THREAD : TASKS_OF_A_THREAD_WITHOUT_HALOS;
    int64_t wanted = threads > 1 ? each * threads : 1;
    sweep->band_count = viz_least(most_bands, viz_divide_up(height, rows));
    sweep->slab_count = viz_least(most_slabs(sweep), viz_divide_up(wanted, sweep->band_count));
    while (sweep->band_count < most_bands &&
           (sweep->band_count * sweep->slab_count < wanted || sweep->band_count * sweep->slab_count % threads != 0))
        sweep->band_count++;
}

static VizSpan widened(VizSpan span, int64_t halo, int64_t size)
{
    return viz_span_common((VizSpan){span.begin - halo, span.end + halo}, (VizSpan){0, size});
}

/* Where element (0, 0, z) of a stage's result would be, at the step at which it makes the plane `newest`. */
static char *plane_address(const Sweep *sweep, const Task *task, const Stage *stage, int64_t newest, int64_t z)
{
    int64_t row_bytes = sweep->extent[0] * (int64_t)viz_result_bytes(stage->launch->kernel);
    int64_t offset = (stage->newest_slot + z - newest) * sweep->slot_bytes -
                     widened(task->rows, stage->halo_rows, sweep->extent[1]).begin * row_bytes;
    return (char *)((uintptr_t)task->slots + (uintptr_t)offset);
}

static void point_at_slots(const Sweep *sweep, const Task *task, const Stage *source, int64_t step, VizWindow *window)
{
    VizSpan rows = widened(task->rows, source->halo_rows, sweep->extent[1]);
    window->origin = plane_address(sweep, task, source, step + source->halo_planes, 0);
    window->stride[2] = sweep->slot_bytes / (int64_t)viz_sample_bytes(window->type);
    window->box.lo[1] = (int32_t)rows.begin;
    window->box.hi[1] = (int32_t)rows.end;
    window->readable = INT64_MAX; /* the slots have margins of a row, and a stencil reads less than that beyond one */
}

static void run_plane(const Sweep *sweep, const Task *task, const Stage *stage, int64_t step)
{
    const VizLaunch *launch = stage->launch;
    int64_t z = step + stage->halo_planes;
    VizSpan rows = widened(task->rows, stage->halo_rows, sweep->extent[1]);
    VizSpan planes = widened(task->planes, stage->halo_planes, sweep->extent[2]);
    if (z < planes.begin || z >= planes.end)
        return;
    VizArguments arguments = stage->arguments;
    VizWindow *windows = sweep->windows + (ptrdiff_t)task->thread * sweep->most_images;
    for (int i = 0; i < launch->kernel->image_count; i++)
        windows[i] = launch->images[i]->window;
    if (stage > sweep->stages)
        point_at_slots(sweep, task, stage - 1, step, &windows[stage->source]);
    arguments.windows = windows;
    void *result = NULL;
    if (!arguments.results) {
        size_t before = (size_t)(z * sweep->extent[0] * sweep->extent[1]) * viz_result_bytes(launch->kernel);
        result = (void *)((uintptr_t)plane_address(sweep, task, stage, z, z) - before);
        arguments.results = &result;
    }
    VizBox box = {{0, (int32_t)rows.begin, (int32_t)z}, {(int32_t)sweep->extent[0], (int32_t)rows.end, (int32_t)z + 1}};
    launch->kernel->run(&arguments, &box, &sweep->device->workers[task->thread], NULL);
}

static VizSpan share(VizSpan all, int64_t index, int64_t count)
{
    int64_t size = viz_span_length(all);
    return (VizSpan){all.begin + size * index / count, all.begin + size * (index + 1) / count};
}

static void report(Sweep *sweep, const Task *task)
{
    int64_t rows = atomic_fetch_add(&sweep->rows_done, viz_span_length(task->rows)) + viz_span_length(task->rows);
    if (task->thread == 0)
        viz_device_report(sweep->device, rows * sweep->extent[0],
                          sweep->extent[0] * sweep->extent[1] * viz_span_length(sweep->planes));
}

static void run_task(void *context, int64_t index, int thread)
{
    Sweep *sweep = context;
    char *start = sweep->slots + thread * sweep->thread_bytes;
    Task task = {share((VizSpan){0, sweep->extent[1]}, index % sweep->band_count, sweep->band_count),
                 share(sweep->planes, index / sweep->band_count, sweep->slab_count), thread, start};
    int64_t step = task.planes.begin - 2 * sweep->stages->halo_planes;
    for (; step < task.planes.end && !viz_is_cancelled(sweep->device->world); step++) {
        for (const Stage *stage = sweep->stages; stage < sweep->stages + sweep->count; stage++)
            run_plane(sweep, &task, stage, step);
        if (sweep->device->world->progress && step >= task.planes.begin)
            report(sweep, &task);
        if (sweep->spare_slots == 0)
            continue;
        if (task.slots < start + sweep->spare_slots * sweep->slot_bytes)
            task.slots += sweep->slot_bytes;
        else
            task.slots =
                memmove(start, task.slots + sweep->slot_bytes, (size_t)((sweep->live_slots - 1) * sweep->slot_bytes));
    }
}

static bool prepare_stage(Sweep *sweep, Stage *stage, const VizWaiting *waiting)
{
    VizWorld *world = sweep->device->world;
    const VizLaunch *launch = stage->launch = &waiting->work->launch;
    const VizKernelInfo *kernel = launch->kernel;
    VizSlice *slices = viz_scratch_allocate(&sweep->device->bookkeeping, (size_t)kernel->array_count * sizeof *slices);
    if (!slices)
        return viz_fail_memory(world);
    for (int i = 0; i < kernel->array_count; i++) {
        if (launch->arrays[i]->length > INT32_MAX)
            return viz_fail_at_site(world, launch->site, 0, 0, NULL);
        slices[i] = (VizSlice){.data = viz_array_base(launch->arrays[i]), .length = (int32_t)launch->arrays[i]->length};
    }
    for (int i = 0; i < kernel->image_count; i++)
        viz_image_follow_samples(launch->images[i]);
    stage->source = waiting->source;
    stage->arguments =
        (VizArguments){.scalars = launch->scalars,
                       .slices = slices,
                       .packet_width = kernel->lanes,
                       .extent = {(int32_t)sweep->extent[0], (int32_t)sweep->extent[1], (int32_t)sweep->extent[2]},
                       .is_cancelled = (const volatile bool *)&world->is_cancelled};
    sweep->most_images = (int)viz_most(sweep->most_images, kernel->image_count);
    return true;
}

/* The memory is in huge pages, which spread evenly over the cache. */
static bool make_slots(Sweep *sweep, VizBuffer *memory)
{
    VizScratch *scratch = &sweep->device->bookkeeping;
    const int64_t line = VIZ_BUFFER_MARGIN, threads = sweep->device->thread_count;
    int64_t rows = viz_divide_up(sweep->extent[1], sweep->band_count) + 2 * sweep->stages->halo_rows;
    int64_t margin =
        sweep->count > 1
            ? viz_divide_up(2 * sweep->row_bytes + VIZ_MAX_LANES * sweep->row_bytes / sweep->extent[0], line) * line
            : 0;
    sweep->slot_bytes =
        (viz_divide_up(viz_least(rows, sweep->extent[1]) * sweep->row_bytes, PAGE_BYTES) * PAGE_BYTES + SLOT_STAGGER);
    sweep->spare_slots = sweep->stages->halo_planes > 0 ? SPARE_OVER_LIVE_SLOTS * sweep->live_slots : 0;
    sweep->thread_bytes = (sweep->live_slots + sweep->spare_slots) * sweep->slot_bytes + margin;
    sweep->windows = viz_scratch_allocate(scratch, (size_t)(threads * sweep->most_images) * sizeof(VizWindow));
    size_t bytes = (size_t)(threads * sweep->thread_bytes + margin);
    if (memory->readable < bytes) {
        viz_buffer_release(NULL, memory);
        viz_buffer_allocate(&(VizBufferPool){0}, (size_t)viz_most((int64_t)bytes, 2 * VIZ_HUGE_PAGE_BYTES), memory);
    }
    if (!sweep->windows || memory->readable < bytes)
        return viz_fail_memory(sweep->device->world);
    sweep->slots = memory->start + margin;
    return true;
}

bool viz_sweep(VizQueue *queue, const VizWaiting *launches, int count, VizSpan planes)
{
    if (viz_span_is_empty(planes))
        return true;
    const VizWaiting *last = &launches[count - 1];
    VizWorld *world = last->work->world;
    Sweep sweep = measure(launches, count);
    sweep.planes = planes;
    sweep.device = viz_device(world);
    if (!sweep.device)
        return false;
    viz_scratch_clear(&sweep.device->bookkeeping);
    for (int number = 0; number < count; number++)
        if (!prepare_stage(&sweep, &sweep.stages[number], &launches[number]))
            return false;
    void *result = viz_array_base(last->result);
    sweep.stages[count - 1].arguments.results = &result;
    sweep.stages[count - 1].arguments.streams = viz_outgrows_caches(world, last->result->length / last->rank_count);
    cut(&sweep, queue->cache_bytes);
    if (!make_slots(&sweep, &queue->slots))
        return false;
    viz_parallel_for(sweep.device, VIZ_BY_RANGES, 0, sweep.band_count * sweep.slab_count, run_task, &sweep);
    return viz_may_go_on(world);
}
