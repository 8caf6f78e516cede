/* Part of a launch on an accelerator that cannot hold all its data, or that has only a rank's share of it. The part's
 * footprints go up, and its results come down. */
#include "accelerator/accelerator.h"
#include "blocks/work.h"
#include "data/text.h"
#include "device/job.h"
#include "device/reduce.h"
#include <stdlib.h>

/* An input below this share of the free memory goes up whole, and stays. A piece's data may take the other share. */
static const double WHOLE_SHARE = 1.0 / 8, PIECE_SHARE = 1.0 / 3, LAUNCH_SHARE = 7.0 / 8;

static double free_bytes(VizWorld *world)
{
    const VizRemote *remote = viz_remote(world);
    return remote ? (double)remote->capacity - (double)remote->used_bytes : 0;
}

static double bytes_to_upload(const VizArray *array)
{
    return viz_array_remote(array) ? 0 : (double)viz_array_bytes(array);
}

bool viz_accelerator_has_room(VizWorld *world, double bytes)
{
    return bytes <= LAUNCH_SHARE * free_bytes(world) || viz_is_broken(world);
}

bool viz_fits_accelerator(VizWorld *world, const VizLaunch *launch, double result_bytes)
{
    double bytes = result_bytes;
    for (int input = 0; input < viz_input_count(launch); input++)
        bytes += bytes_to_upload(viz_input_array(launch, input));
    return viz_accelerator_has_room(world, bytes);
}

/* What is staged of an input: whole layers of an image. Empty if the device is to hold all of it. */
static VizSpan staged_span(const VizWork *work, int input, VizSpan elements)
{
    const VizLaunch *launch = &work->launch;
    const VizArray *array = viz_input_array(launch, input);
    if (!viz_is_partial(array) &&
        (bytes_to_upload(array) <= WHOLE_SHARE * free_bytes(work->world) || !viz_is_read_in_parts(launch, input)))
        return (VizSpan){0};
    VizSpan span = viz_spans_hull(viz_footprint(launch, input, elements));
    if (input >= launch->kernel->image_count)
        return viz_span_is_empty(span) ? (VizSpan){0, viz_least(array->length, 1)} : span;
    const VizWindow *window = &launch->images[input]->window;
    int64_t layer = array->length / window->size[window->dimension - 1];
    return (VizSpan){span.begin / layer * layer, (span.end + layer - 1) / layer * layer};
}

static double staged_bytes(const VizWork *work, VizSpan elements)
{
    double bytes = (double)viz_span_length(elements) * (double)viz_result_bytes(work->launch.kernel);
    for (int input = 0; input < viz_input_count(&work->launch); input++)
        bytes += (double)viz_span_bytes(viz_input_array(&work->launch, input), staged_span(work, input, elements));
    return bytes;
}

static bool stage(VizStaged *staged, const VizArray *array, VizSpan span, bool uploads)
{
    VizWorld *world = array->handle.world;
    *staged = (VizStaged){viz_padded_array(world, array->type, array->width, viz_span_length(span)), span.begin};
    return staged->array &&
           (!uploads || viz_remote_copy(world, viz_array_remote(staged->array), viz_array_address(array, span.begin),
                                        viz_span_bytes(array, span), VIZ_UPLOAD));
}

static bool run_boxes(VizWork *work, VizSpan elements, const VizStaged *staged)
{
    const VizKernelInfo *kernel = work->launch.kernel;
    VizSpan tasks = viz_tasks_between(work, elements);
    VizScalar *totals = work->partials ? work->partials + tasks.begin * kernel->result_count : NULL;
    for (int64_t task = 0; totals && task < viz_span_length(tasks); task++)
        viz_join_tasks(kernel, totals + task * kernel->result_count, NULL, 0);
    VizBox boxes[VIZ_BOXES_OF_A_SPAN];
    for (int i = 0, count = viz_span_boxes(work->launch.extent, elements, boxes); i < count; i++) {
        VizJob job;
        VizJobPart part = {.box = boxes[i], .staged = staged};
        if (!viz_job_begin(&job, work->world, &work->launch, work->results, &part) || !viz_accelerated_job(&job) ||
            !viz_job_end(&job))
            return false;
        if (totals)
            viz_join_row(kernel, totals, job.partials);
    }
    return true;
}

/* `staged` has an entry for each input, and then for each result. */
static bool run_piece(VizWork *work, VizSpan elements, VizStaged *staged)
{
    const VizKernelInfo *kernel = work->launch.kernel;
    int inputs = viz_input_count(&work->launch);
    bool ok = true;
    for (int input = 0; ok && input < inputs; input++) {
        VizSpan span = staged_span(work, input, elements);
        ok = viz_span_is_empty(span) || stage(&staged[input], viz_input_array(&work->launch, input), span, true);
    }
    for (int i = 0; ok && i < kernel->result_count; i++)
        ok = kernel->results[i].combine != VIZ_COLLECT ||
             stage(&staged[inputs + i], work->results[i].array, elements, false);
    ok = (ok || viz_blame_site(work->world, work->launch.site)) && run_boxes(work, elements, staged);
    for (int i = 0; i < inputs + kernel->result_count; i++) {
        if (ok && i >= inputs && staged[i].array) {
            const VizArray *result = work->results[i - inputs].array;
            ok = viz_remote_copy(work->world, viz_array_address(result, elements.begin),
                                 viz_array_remote(staged[i].array), viz_span_bytes(result, elements), VIZ_DOWNLOAD);
        }
        viz_array_release(staged[i].array);
        staged[i] = (VizStaged){0};
    }
    return ok;
}

bool viz_run_staged(VizWork *work, VizSpan elements)
{
    VizStaged *staged =
        calloc((size_t)(viz_input_count(&work->launch) + work->launch.kernel->result_count) + 1, sizeof *staged);
    if (!staged)
        return viz_fail_memory(work->world);
    bool ok = true;
    int64_t length = viz_span_length(elements), layer = viz_layer_length(&work->launch);
    while (ok && !viz_span_is_empty(elements)) {
        VizSpan piece = {elements.begin, viz_cut_after(work, viz_least(elements.end, elements.begin + length))};
        if (length > layer && staged_bytes(work, piece) > PIECE_SHARE * free_bytes(work->world)) {
            length = viz_most(length / 2 / layer, 1) * layer;
            continue;
        }
        ok = run_piece(work, piece, staged);
        elements.begin = piece.end;
    }
    free(staged);
    return ok;
}
