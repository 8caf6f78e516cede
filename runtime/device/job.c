#include "device/job.h"

#include "blocks/footprints.h"
#include "blocks/parts.h"
#include "blocks/ranks.h"
#include "blocks/work.h"
#include "device/reduce.h"
#include "device/seeds.h"

#include <inttypes.h>
#include <omp.h>
#include <stdio.h>
#include <string.h>

/* Less work than this is done sooner than other threads can join in and leave again. */
static const double SECONDS_WORTH_SHARING = 10e-6;
static const double SECONDS_PER_OPERATION = 0.3e-9;
static const double MOST_ELEMENTS = 0x1p62;
static const double LEAST_STREAMED_BYTES = 48e6;

void *viz_job_allocate(VizJob *job, int64_t count, size_t element_bytes)
{
    void *memory = viz_scratch_allocate(&job->device->bookkeeping, (size_t)count * element_bytes);
    if (!memory)
        viz_fail_memory(job->device->world);
    return memory;
}

static bool fail_too_large(const VizJob *job)
{
    return viz_fail_at_site(job->device->world, job->launch->site, 0, 0, NULL);
}

bool viz_is_sound_domain(const int64_t extent[3])
{
    for (int axis = 0; axis < 3; axis++)
        if (extent[axis] < 1 || extent[axis] > INT32_MAX)
            return false;
    return (double)extent[0] * (double)extent[1] * (double)extent[2] <= MOST_ELEMENTS;
}

bool viz_outgrows_caches(const VizWorld *world, int64_t elements)
{
    return (double)elements * (double)viz_sample_bytes(world->program->real_type) >= LEAST_STREAMED_BYTES;
}

static bool cut_domain(VizJob *job)
{
    const int64_t *extent = job->launch->extent;
    if (extent[0] < 1 || extent[1] < 1 || extent[2] < 1)
        return true;
    if (!viz_is_sound_domain(extent))
        return fail_too_large(job);
    for (int axis = 0; axis < 3; axis++)
        job->arguments.extent[axis] = (int32_t)extent[axis];
    job->element_count = extent[0] * extent[1] * extent[2];
    job->tiling = !job->launch->kernel->run ? (VizTiling){.task_count = 1}
                  : job->part               ? *job->part->tiling
                                            : viz_tiling(job->launch->kernel, job->arguments.extent);
    job->arguments.packet_width = job->tiling.packet_width;
    job->arguments.streams =
        job->part ? job->part->streams : viz_outgrows_caches(job->device->world, job->element_count);
    return true;
}

/* Where the kernel finds element 0 of an input or a result. NULL if the array cannot be brought there. */
static void *start_of(const VizJob *job, int number, VizArray *array, bool is_written)
{
    const VizStaged *staged = job->part && job->part->staged ? &job->part->staged[number] : NULL;
    if (staged && staged->array)
        return (void *)((uintptr_t)viz_array_remote(staged->array) -
                        (uintptr_t)staged->first * viz_array_element_bytes(array));
    if (!job->launch->kernel->run)
        return is_written ? viz_to_write(array) : viz_to_read(array);
    if (viz_array_remote(array) && !(is_written ? viz_array_only_on(array, false) : viz_array_to_host(array)))
        viz_break(job->device->world, "%s", viz_world_error(job->device->world));
    return viz_array_base(array);
}

static bool view_arrays(VizJob *job)
{
    const VizKernelInfo *kernel = job->launch->kernel;
    VizSlice *slices = viz_job_allocate(job, kernel->array_count, sizeof *slices);
    if (!slices)
        return false;
    for (int i = 0; i < kernel->array_count; i++) {
        VizArray *array = job->launch->arrays[i];
        if (array->length > INT32_MAX)
            return fail_too_large(job);
        slices[i] = (VizSlice){.data = start_of(job, kernel->image_count + i, array, kernel->accesses[i] != VIZ_READS),
                               .length = (int32_t)array->length};
    }
    job->arguments.slices = slices;
    return !viz_is_broken(job->device->world);
}

static bool make_result(VizJob *job, int number)
{
    VizWorld *world = job->device->world;
    const VizResult *result = &job->launch->kernel->results[number];
    bool on_device = !job->launch->kernel->run;
    VizArray *array =
        viz_array_new_on(world, on_device, result->type, result->width, job->element_count + VIZ_MAX_LANES);
    if (!array)
        return on_device ? viz_blame_site(world, job->launch->site) : fail_too_large(job);
    array->length = job->element_count;
    job->results[number].array = array;
    return true;
}

static bool make_results(VizJob *job)
{
    const VizKernelInfo *kernel = job->launch->kernel;
    /* An array takes memory only as it is filled, so each result might find room where all together would not. */
    double bytes = (double)viz_result_bytes(kernel) * (double)job->element_count;
    if (!job->part && kernel->run && !viz_world_has_room(job->device->world, bytes))
        return fail_too_large(job);

    void **data = viz_job_allocate(job, kernel->result_count, sizeof *data);
    if (!data)
        return false;
    for (int i = 0; i < kernel->result_count; i++) {
        data[i] = NULL;
        if (kernel->results[i].combine != VIZ_COLLECT)
            continue;
        if (!job->part && !make_result(job, i))
            return false;
        data[i] = start_of(job, viz_input_count(job->launch) + i, job->results[i].array, true);
    }
    job->arguments.results = data;
    return true;
}

static bool make_task_records(VizJob *job)
{
    const VizKernelInfo *kernel = job->launch->kernel;
    int64_t tasks = job->tiling.task_count, watched = kernel->prints ? tasks : 0;
    job->row_length = viz_reduces(kernel) ? kernel->result_count : 0;
    job->partials = job->part && job->part->partials
                        ? job->part->partials
                        : viz_job_allocate(job, tasks * job->row_length, sizeof *job->partials);
    job->tile_partials = viz_job_allocate(job, (int64_t)job->device->thread_count * job->row_length, sizeof(VizScalar));
    job->is_done = viz_job_allocate(job, watched, sizeof *job->is_done);
    if (!job->partials || !job->tile_partials || !job->is_done)
        return false;
    for (int64_t task = 0; task < watched; task++)
        atomic_init(&job->is_done[task], false);
    return true;
}

bool viz_job_begin(VizJob *job, VizWorld *world, const VizLaunch *launch, VizScalar *results, const VizJobPart *part)
{
    VizDevice *device = viz_device(world);
    if (!device)
        return false;
    viz_scratch_clear(&device->bookkeeping);
    *job = (VizJob){
        .device = device,
        .launch = launch,
        .results = results,
        .part = part,
        .arguments = {.scalars = launch->scalars, .is_cancelled = (const volatile bool *)&device->world->is_cancelled},
        .ranks = launch->kernel->over_strands ? device->strand_ranks : NULL,
        .fault_rank = VIZ_NO_RANK};
    if (!cut_domain(job) || !view_arrays(job) || !make_results(job) || !make_task_records(job))
        return false;
    for (int thread = 0; thread < device->thread_count; thread++) {
        device->workers[thread].ranks = job->ranks;
        device->workers[thread].fault.rank = VIZ_NO_RANK;
        memset(device->workers[thread].scouts, 0, sizeof device->workers->scouts);
    }
    viz_transcript_begin(&device->transcript, launch->kernel->prints_phases, job->element_count == 1);
    return true;
}

/* Whether all of a box comes after a fault, so that running it can change nothing that is seen. */
static bool follows_fault(VizJob *job, const VizBox *box)
{
    int64_t fault = atomic_load_explicit(&job->fault_rank, memory_order_relaxed);
    if (fault == VIZ_NO_RANK)
        return false;
    int64_t first = viz_first_element(&job->tiling, box);
    if (!job->ranks)
        return first > fault;
    VizBox corner = {.lo = {box->hi[0] - 1, box->hi[1] - 1, box->hi[2] - 1}};
    for (int64_t element = viz_first_element(&job->tiling, &corner); element >= first; element--)
        if (job->ranks[element] < fault)
            return false;
    return true;
}

static void publish_fault(VizJob *job, int64_t rank)
{
    int64_t known = atomic_load(&job->fault_rank);
    while (rank < known && !atomic_compare_exchange_weak(&job->fault_rank, &known, rank)) {
    }
}

static void run_tiles(VizJob *job, int64_t task, VizWorker *worker)
{
    const VizKernelInfo *kernel = job->launch->kernel;
    int64_t first = viz_first_tile(&job->tiling, task);
    int64_t end = viz_first_tile(&job->tiling, task + 1);
    VizScalar *totals = job->partials + task * job->row_length;
    VizScalar *partials = job->tile_partials + (ptrdiff_t)worker->thread * job->row_length;
    for (int64_t tile = first; tile < end && !viz_is_cancelled(job->device->world); tile++) {
        VizBox box = viz_tile_box(&job->tiling, tile);
        if (follows_fault(job, &box)) {
            if (!job->ranks)
                return;
            continue;
        }
        kernel->run(&job->arguments, &box, worker, tile == first ? totals : partials);
        if (worker->fault.rank != VIZ_NO_RANK)
            publish_fault(job, worker->fault.rank);
        else if (tile != first)
            viz_join_row(kernel, totals, partials);
    }
}

/* Writes the text that no unfinished task can precede. */
static void flush_text(VizJob *job)
{
    VizTranscript *transcript = &job->device->transcript;
    if (job->ranks || !transcript->has_early)
        return;
    while (job->first_undone < job->tiling.task_count && job->is_done[job->first_undone])
        job->first_undone++;
    int64_t finished = viz_elements_before(&job->tiling, job->first_undone);
    if (finished == job->flushed)
        return;
    job->flushed = finished;
    int64_t fault = job->fault_rank;
    viz_transcript_flush(transcript, fault < finished ? fault : finished - 1);
}

/* Elements before another rank's fault still run, since one of them may have the first. */
static void heed_other_ranks(VizJob *job)
{
    int64_t rank = viz_listen(job->device->world);
    job->is_called_off |= rank != VIZ_NO_RANK;
    publish_fault(job, rank);
}

static void run_task(void *context, int64_t task, int thread)
{
    VizJob *job = context;
    VizWorker *worker = &job->device->workers[thread];
    double *seconds = task == job->timed_task ? job->task_seconds : NULL;
    double start = seconds ? omp_get_wtime() : 0;
    run_tiles(job, task, worker);
    if (seconds)
        *seconds = omp_get_wtime() - start;
    if (worker->printed.length > 0)
        viz_transcript_take(&job->device->transcript, &worker->printed);
    if (job->launch->kernel->prints)
        atomic_store_explicit(&job->is_done[task], true, memory_order_release);
    if (thread == 0 && job->device->world->ranks)
        heed_other_ranks(job);
    int64_t done_count = job->device->world->progress ? ++job->done_count : 0;
    if (thread == 0 && job->tiling.task_count > 1 && !viz_is_cancelled(job->device->world)) {
        flush_text(job);
        if (done_count > 0)
            viz_device_report(job->device, viz_elements_before(&job->tiling, done_count), job->element_count);
    }
}

/* The time of one task: as last measured, or else from the compiler's guess. */
static double *expected_seconds(const VizJob *job)
{
    const VizKernelInfo *kernel = job->launch->kernel;
    VizPace *pace = &job->device->paces[(uintptr_t)kernel / sizeof *kernel % VIZ_PACE_COUNT];
    if (pace->kernel != kernel) {
        double packets = (double)job->element_count / kernel->lanes / (double)job->tiling.task_count;
        *pace = (VizPace){.kernel = kernel, .seconds = packets * kernel->cost * SECONDS_PER_OPERATION};
    }
    return &pace->seconds;
}

void viz_job_run(VizJob *job, int64_t begin, int64_t end, const VizWindow *windows)
{
    job->arguments.windows = windows;
    viz_order_seeds(job, begin, end);
    if (end - begin > 1 && job->device->thread_count > 1) {
        /* This thread works alone for as long as what is left seems short. */
        job->task_seconds = expected_seconds(job);
        for (; begin < end; begin++) {
            job->timed_task = begin;
            if (*job->task_seconds * (double)(end - begin) > SECONDS_WORTH_SHARING)
                break;
            run_task(job, begin, 0);
        }
    }
    /* Text can be written only once all that comes before it has been. */
    viz_parallel_for(job->device, job->launch->kernel->prints ? VIZ_IN_ORDER : VIZ_BY_RANGES, begin, end, run_task,
                     job);
}

static bool fail_at_fault(const VizJob *job, const VizFault *fault)
{
    const int32_t *extent = job->arguments.extent;
    int64_t x = fault->rank % extent[0];
    int64_t y = fault->rank / extent[0] % extent[1];
    int64_t z = fault->rank / extent[0] / extent[1];
    char culprit[128];
    if (job->launch->kernel->over_strands)
        (void)snprintf(culprit, sizeof culprit, "strand %" PRId64, fault->rank);
    else if (extent[2] > 1)
        (void)snprintf(culprit, sizeof culprit, "element %" PRId64 " at [%" PRId64 ",%" PRId64 ",%" PRId64 "]",
                       fault->rank, x, y, z);
    else if (extent[1] > 1)
        (void)snprintf(culprit, sizeof culprit, "element %" PRId64 " at [%" PRId64 ",%" PRId64 "]", fault->rank, x, y);
    else
        (void)snprintf(culprit, sizeof culprit, "element %" PRId64, fault->rank);
    int site = fault->site == VIZ_INDEX_SITE ? job->launch->index_site : fault->site;
    return viz_fail_at_site(job->device->world, site, fault->value, fault->bound,
                            job->launch->kernel->over_tasks ? NULL : culprit);
}

bool viz_job_end(VizJob *job)
{
    VizDevice *device = job->device;
    const VizFault *fault = &device->workers[0].fault;
    for (int thread = 0; thread < device->thread_count; thread++) {
        VizWorker *worker = &device->workers[thread];
        viz_clear_scratch(worker);
        viz_scratch_trim(&worker->scratch);
        if (worker->fault.rank < fault->rank)
            fault = &worker->fault;
    }
    /* Tiles may have been skipped, so no text, fault or result can be trusted. */
    if (!viz_may_go_on(device->world)) {
        viz_transcript_end(&device->transcript, -1);
        return false;
    }
    bool is_written = viz_transcript_end(&device->transcript, fault->rank);
    if (device->world->ranks && (fault->rank != VIZ_NO_RANK || job->is_called_off))
        device->world->ranks->fault_rank = fault->rank;
    if (fault->rank != VIZ_NO_RANK)
        return fail_at_fault(job, fault);
    if (job->is_called_off)
        return viz_fail(device->world, "another rank has failed");
    if (!job->part)
        viz_join_tasks(job->launch->kernel, job->results, job->partials, job->row_length ? job->tiling.task_count : 0);
    return is_written;
}
