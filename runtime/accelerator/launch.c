/* A launch on an accelerator.
 *
 * Its threads cannot ask for more memory than they were given. So if they run out, the arrays that they wrote are put
 * back as they were, and the whole launch runs again with more. */
#include "accelerator/accelerator.h"
#include "accelerator/shapes.h"
#include "blocks/margins.h"
#include "device/job.h"
#include "device/reduce.h"
#include "passes/run.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_STATEFUL_THREADS = 1 << 18, /* where each has partial results or scratch memory */
    THREAD_CUT = 8,
    FOLD = 32,
    FEW_PARTIALS = 256,
    SPEED_OVER_HOST = 1000
};

/* An array that the kernel writes, and what it held before. */
typedef struct {
    VizArray *array;
    VizBuffer copy;
} Backup;

typedef struct {
    VizJob *job;
    VizWorld *world;
    VizAccelerator *accelerator;
    const VizKernelInfo *kernel;
    VizLaunchHeader *record;
    VizArray **held; /* two for each image: what its window reads, if not the image, and its pad */
    Backup *backups;
    int backup_count;
    int64_t most_threads;
    VizBuffer partials;
    VizLaunchReport report;
} Run;

static bool open_window(Run *run, int number, VizWindow *window)
{
    const VizLaunch *launch = run->job->launch;
    VizImage *image = launch->images[number];
    VizArray **margin = &run->held[2 * number], **pad = margin + 1;
    *window = image->window;
    double work = (double)run->job->element_count * run->kernel->cost / SPEED_OVER_HOST;
    const VizStaged *staged =
        run->job->part && run->job->part->staged[number].array ? &run->job->part->staged[number] : NULL;
    if (staged) {
        int last = window->dimension - 1;
        int64_t layer = image->samples->length / window->size[last];
        window->box.lo[last] = (int32_t)(staged->first / layer);
        window->box.hi[last] = (int32_t)((staged->first + staged->array->length) / layer);
    }
    if (!staged && run->kernel->probes && !launch->footprints[number].is_bounded && image->samples->data &&
        viz_margin_pays(image, work) &&
        !(viz_image_window(image) && viz_copy_with_margin(run->world, image, window, margin)))
        return false;
    VizArray *samples = staged ? staged->array : *margin ? *margin : image->samples;
    if (!viz_array_to_device(samples))
        return false;
    viz_point_window_at(window, samples, true);
    window->pad = NULL;
    if (window->border != VIZ_PAD)
        return true;
    *pad = viz_array_new_on(run->world, true, VIZ_DOUBLE, 1, window->components);
    if (!*pad)
        return false;
    window->pad = viz_to_read(*pad);
    return viz_remote_copy(run->world, viz_to_write(*pad), image->pad, sizeof *image->pad * (size_t)window->components,
                           VIZ_UPLOAD);
}

static size_t room_for(int count, size_t bytes)
{
    return (size_t)(count > 0 ? count : 1) * bytes;
}

/* Lays it out as VIZ_ENTRY declares it. */
static bool make_record(Run *run)
{
    VizJob *job = run->job;
    const VizKernelInfo *kernel = run->kernel;
    size_t windows = sizeof(VizLaunchHeader), views = windows + room_for(kernel->image_count, sizeof(VizWindow));
    size_t slices = views + room_for(kernel->image_count, sizeof(VizView));
    size_t results = slices + room_for(kernel->array_count, sizeof(VizSlice));
    size_t scalars = results + room_for(kernel->result_count, sizeof(void *));
    size_t bytes = scalars + kernel->scalar_bytes + sizeof(VizScalar);
    char *record = viz_job_allocate(job, 1, bytes);
    if (!record)
        return false;
    run->record = memset(record, 0, bytes);
    memcpy(record + slices, job->arguments.slices, (size_t)kernel->array_count * sizeof(VizSlice));
    memcpy(record + results, job->arguments.results, (size_t)kernel->result_count * sizeof(void *));
    if (kernel->scalar_bytes > 0)
        memcpy(record + scalars, job->launch->scalars, kernel->scalar_bytes);
    memcpy(run->record->extent, job->arguments.extent, sizeof run->record->extent);
    const int32_t *extent = job->arguments.extent;
    run->record->box = job->part ? job->part->box : (VizBox){.hi = {extent[0], extent[1], extent[2]}};
    run->record->report = (VizLaunchReport *)run->accelerator->report.start;
    run->record->is_cancelled = run->world->remote->stop;
    run->record->ranks = job->ranks;
    run->record->strands = run->accelerator->strands;
    for (int i = 0; i < kernel->image_count; i++) {
        VizWindow *window = (VizWindow *)(record + windows) + i;
        if (!open_window(run, i, window))
            return false;
        ((VizView *)(record + views))[i] = viz_view(window, window->dimension);
    }
    return true;
}

static bool copy_backup(const Run *run, const Backup *backup, bool restores)
{
    char *array = viz_array_remote(backup->array), *copy = backup->copy.start;
    size_t bytes = viz_array_bytes(backup->array);
    return viz_remote_copy(run->world, restores ? array : copy, restores ? copy : array, bytes, VIZ_WITHIN);
}

static bool back_up(Run *run, VizArray *array)
{
    Backup *backup = &run->backups[run->backup_count++];
    *backup = (Backup){.array = array};
    return viz_remote_allocate(run->world, viz_array_bytes(array), &backup->copy) && copy_backup(run, backup, false);
}

static bool back_up_all(Run *run)
{
    const VizKernelInfo *kernel = run->kernel;
    for (int i = 0; (kernel->allocates || kernel->prints) && i < kernel->array_count; i++)
        if (kernel->accesses[i] != VIZ_READS && !back_up(run, run->job->launch->arrays[i]))
            return false;
    return !kernel->gives_birth || back_up(run, run->accelerator->birth_counts);
}

/* For the next shape of the grid. False if there can be no fewer. */
static bool cut_threads(Run *run)
{
    int64_t threads = viz_grid_threads(&run->record->shape);
    if (threads == 1 || run->most_threads == 1)
        return false;
    run->most_threads = threads > THREAD_CUT ? threads / THREAD_CUT : 1;
    return true;
}

static bool allocate_partials(Run *run)
{
    /* Folding needs a second, shorter set of rows. */
    size_t count = 2 * (size_t)(viz_grid_threads(&run->record->shape) * run->kernel->result_count);
    viz_remote_release(run->world, &run->partials);
    bool ok = viz_remote_try_allocate(run->world, count * sizeof(VizScalar), &run->partials);
    run->record->partials = (VizScalar *)run->partials.start;
    return ok;
}

/* A reduction has no more threads than there is memory for their partial results. */
static bool shape_grid(Run *run)
{
    const VizBox box = run->record->box;
    const int32_t sizes[] = {box.hi[0] - box.lo[0], box.hi[1] - box.lo[1], box.hi[2] - box.lo[2]};
    do {
        run->record->shape = viz_grid_shape(run->job->launch, sizes, run->most_threads);
        if (!viz_reduces(run->kernel) || allocate_partials(run))
            return true;
    } while (cut_threads(run));
    viz_fail(run->world, "out of device memory for the partial results of a reduction");
    return viz_blame_site(run->world, run->job->launch->site);
}

static bool attempt(Run *run)
{
    VizWorld *world = run->world;
    VizAccelerator *accelerator = run->accelerator;
    VizLaunchHeader *record = run->record;
    VizLaunchReport *report = &run->report;
    *report = (VizLaunchReport){
        .first_fault = VIZ_NO_RANK, .fault.rank = VIZ_NO_RANK, .least_reach = viz_bits_of_double(INFINITY)};
    for (VizArenaKind kind = 0; kind < VIZ_ARENA_COUNT; kind++) {
        char *start = accelerator->arenas[kind].start;
        record->arenas[kind] = (VizArena){start, start ? accelerator->sizes[kind] : 0};
        report->taken[kind] = accelerator->taken[kind];
    }
    record->newly_kept =
        (const char *)((uintptr_t)record->arenas[VIZ_ARENA_KEPT].start + (uintptr_t)report->taken[VIZ_ARENA_KEPT]);

    const VizRemote *remote = world->remote;
    size_t report_bytes = run->kernel->is_quiet ? 0 : sizeof *report;
    return shape_grid(run) && viz_remote_copy(world, record->report, report, report_bytes, VIZ_UPLOAD) &&
           viz_remote_check(world, remote->adapter->launch(remote->session, *run->kernel->entry, record)) &&
           viz_remote_copy(world, report, record->report, report_bytes, VIZ_DOWNLOAD) && viz_may_go_on(world);
}

static bool has_overflowed(const Run *run, VizArenaKind kind)
{
    return run->report.taken[kind] > run->record->arenas[kind].bytes;
}

/* Whether another attempt could end otherwise. Short of scratch memory, fewer threads need less of it. */
static bool make_room(Run *run)
{
    const VizFault *fault = &run->report.fault;
    VizFaultKind first = fault->rank == VIZ_NO_RANK      ? VIZ_FAULT_MEMORY
                         : fault->site == VIZ_INDEX_SITE ? VIZ_FAULT_INDEX
                                                         : run->world->program->sites[fault->site].kind;
    bool is_settled = first != VIZ_FAULT_MEMORY && first != VIZ_FAULT_BIRTHS, has_more = false;
    for (VizArenaKind kind = 0; kind < VIZ_ARENA_COUNT; kind++) {
        if (!has_overflowed(run, kind) || (is_settled && kind != VIZ_ARENA_TEXT))
            continue;
        if (!viz_grow_arena(run->accelerator, kind, run->report.taken[kind]) &&
            !(kind == VIZ_ARENA_SCRATCH && cut_threads(run)))
            return false;
        has_more = true;
    }
    return has_more;
}

static bool run_until_it_fits(Run *run)
{
    run->most_threads = run->kernel->allocates || viz_reduces(run->kernel) ? MOST_STATEFUL_THREADS : INT64_MAX;
    while (attempt(run)) {
        if (!make_room(run))
            return true;
        for (int i = 0; i < run->backup_count; i++)
            copy_backup(run, &run->backups[i], true);
    }
    return false;
}

static bool take_text(Run *run)
{
    VizDevice *device = run->job->device;
    size_t bytes = (size_t)run->report.taken[VIZ_ARENA_TEXT];
    if (bytes == 0)
        return true;
    /* After an overflow the arena may be another, and what it held is incomplete. */
    char *log = has_overflowed(run, VIZ_ARENA_TEXT) ||
                        run->record->arenas[VIZ_ARENA_TEXT].start != run->accelerator->arenas[VIZ_ARENA_TEXT].start ||
                        !viz_memory_fits((double)bytes)
                    ? NULL
                    : malloc(bytes);
    if (!log) {
        device->transcript.is_out_of_memory = true;
        return true;
    }
    bool ok = viz_remote_copy(run->world, log, run->record->arenas[VIZ_ARENA_TEXT].start, bytes, VIZ_DOWNLOAD);
    VizText *pieces = &device->workers[0].printed;
    for (size_t offset = 0; ok && offset < bytes;) {
        const VizPrinted *printed = (const VizPrinted *)(log + offset);
        const VizScalar *values = (const VizScalar *)(printed + 1);
        viz_transcript_print(&device->transcript, pieces, printed->phase, printed->rank,
                             (const char *)(values + printed->value_count), values);
        offset += (size_t)printed->bytes;
    }
    viz_transcript_take(&device->transcript, pieces);
    free(log);
    return ok;
}

/* Leaves the totals as those of the job's one task. */
static bool take_reductions(Run *run)
{
    const VizKernelInfo *kernel = run->kernel;
    int64_t length = viz_grid_threads(&run->record->shape);
    VizScalar *from = run->record->partials, *to = from + length * kernel->result_count;
    while (length > FEW_PARTIALS) {
        int64_t shorter = (length + FOLD - 1) / FOLD;
        for (int first = 0; first < kernel->result_count; first += VIZ_MOST_FOLDS) {
            int rows = kernel->result_count - first < VIZ_MOST_FOLDS ? kernel->result_count - first : VIZ_MOST_FOLDS;
            VizPass_fold fold = {to + first * shorter, from + first * length, (int32_t)shorter, (int32_t)length, {{0}}};
            memcpy(fold.results, kernel->results + first, (size_t)rows * sizeof *fold.results);
            viz_run_pass(run->job->device, VIZ_PASS_fold, rows * shorter, &fold, NULL, 0);
        }
        VizScalar *folded = to;
        to = from;
        from = folded;
        length = shorter;
    }
    VizScalar *partials = viz_job_allocate(run->job, length * kernel->result_count, sizeof *partials);
    if (!partials || !viz_remote_copy(run->world, partials, from,
                                      (size_t)(length * kernel->result_count) * sizeof *from, VIZ_DOWNLOAD))
        return false;
    for (int i = 0; i < kernel->result_count; i++) {
        VizScalar *total = &run->job->partials[i];
        *total = viz_reduce_identity(&kernel->results[i]);
        for (int64_t k = 0; k < length; k++)
            *total = viz_reduce_join(&kernel->results[i], *total, partials[i * length + k]);
    }
    return true;
}

static bool take_report(Run *run)
{
    VizAccelerator *accelerator = run->accelerator;
    const VizLaunchReport *report = &run->report;
    run->job->device->workers[0].fault = report->fault;
    if (!take_text(run))
        return false;
    if (report->fault.rank != VIZ_NO_RANK)
        return true;
    memcpy(accelerator->taken, report->taken, sizeof accelerator->taken);
    accelerator->least_reach = fmin(accelerator->least_reach, viz_double_of_bits(report->least_reach));
    accelerator->most_reach = fmax(accelerator->most_reach, viz_double_of_bits(-report->most_reach));
    return !viz_reduces(run->kernel) || take_reductions(run);
}

bool viz_accelerated_job(VizJob *job)
{
    const VizKernelInfo *kernel = job->launch->kernel;
    Run run = {.job = job, .world = job->device->world, .accelerator = job->device->accelerator, .kernel = kernel};
    if (job->element_count == 0)
        return true;
    run.held = viz_job_allocate(job, 2 * kernel->image_count, sizeof(VizArray *));
    run.backups = viz_job_allocate(job, kernel->array_count + 1, sizeof *run.backups);
    if (!run.held || !run.backups || !viz_may_go_on(run.world))
        return false;
    memset(run.held, 0, 2 * (size_t)kernel->image_count * sizeof(VizArray *));
    bool ok = make_record(&run) && back_up_all(&run);
    if (ok) {
        viz_open_arenas(run.accelerator, kernel->allocates, kernel->prints);
        ok = run_until_it_fits(&run) && take_report(&run);
        viz_close_arenas(run.accelerator);
    }
    viz_remote_release(run.world, &run.partials);
    for (int i = 0; i < run.backup_count; i++)
        viz_remote_release(run.world, &run.backups[i].copy);
    for (int i = 0; i < 2 * kernel->image_count; i++)
        viz_array_release(run.held[i]);
    return ok;
}
