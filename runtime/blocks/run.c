#include "blocks/run.h"
#include "blocks/chain.h"
#include "blocks/deferred.h"
#include "blocks/division.h"
#include "blocks/exchange.h"
#include "blocks/memory.h"
#include "blocks/ranks.h"
#include "blocks/stream.h"
#include "blocks/writes.h"
#include "data/text.h"
#include "device/job.h"
#include "device/reduce.h"
#include <stdlib.h>

typedef struct {
    VizWork *work;
    bool is_divided, deals;
    VizDivision division; /* one stretch if it is not divided */
    int rank, rank_count;
    int64_t extra; /* the elements that each rank also makes on both sides of its slab */
    VizArray **before;
} Run;

static VizSpan span_of(const Run *run, int rank)
{
    VizSpan own = viz_stretch(run->division, rank);
    if (run->extra == 0 || viz_span_is_empty(own))
        return own;
    return viz_span_between_cuts(run->work, (VizSpan){own.begin - run->extra, own.end + run->extra});
}

/* Whether a rank is known to hold what these elements read of a divided input, or with -1 of all. */
static bool holds(const Run *run, int only_input, int rank, VizSpan elements)
{
    const VizLaunch *launch = &run->work->launch;
    for (int input = 0; input < viz_input_count(launch); input++) {
        const VizArray *array = viz_input_array(launch, input);
        if ((only_input < 0 || input == only_input) && viz_is_divided(array) &&
            !viz_span_holds(array->parts->made[rank], viz_spans_hull(viz_footprint(launch, input, elements))))
            return false;
    }
    return true;
}

static bool all_hold(const Run *run, int only_input)
{
    for (int rank = 0; rank < run->rank_count; rank++)
        if (!holds(run, only_input, rank, span_of(run, rank)))
            return false;
    return true;
}

/* As many extra layers as need no exchange; or if even none would, all that were asked for. */
static void choose_extra(Run *run)
{
    const VizLaunch *launch = &run->work->launch;
    int64_t layer = viz_layer_length(launch);
    int64_t asked = viz_least(launch->output_halo, run->work->length / layer) * layer;
    if (!run->is_divided || !launch->kernel->is_repeatable || viz_reduces(launch->kernel) || asked == 0)
        return;
    for (run->extra = asked; run->extra >= 0; run->extra -= layer)
        if (all_hold(run, -1))
            return;
    run->extra = asked;
}

static bool make_result(const Run *run, int number)
{
    VizWork *work = run->work;
    const VizResult *result = &work->launch.kernel->results[number];
    VizSpan own = run->deals ? (VizSpan){0} : span_of(run, run->rank);
    VizArray *array = run->is_divided
                          ? viz_partial_array(work->world, result->type, result->width, work->length, own)
                          : viz_array_new(work->world, result->type, result->width, work->length + VIZ_MAX_LANES);
    work->results[number].array = array;
    if (!array || (run->is_divided && !viz_set_division(array, run->division)))
        return viz_blame_site(work->world, work->launch.site);
    array->length = work->length;
    for (int rank = 0; run->extra > 0 && rank < run->rank_count; rank++)
        array->parts->made[rank] = span_of(run, rank);
    return true;
}

static bool make_results(const Run *run)
{
    VizWork *work = run->work;
    const VizKernelInfo *kernel = work->launch.kernel;
    double bytes = (double)work->length / run->rank_count * (double)viz_result_bytes(kernel);
    if (!viz_world_has_room(work->world, bytes))
        return viz_fail_at_site(work->world, work->launch.site, 0, 0, NULL);
    work->streams = viz_outgrows_caches(work->world, work->length / run->rank_count);
    for (int i = 0; i < kernel->result_count; i++)
        if (kernel->results[i].combine == VIZ_COLLECT && !make_result(run, i))
            return false;
    if (viz_reduces(kernel))
        work->partials = calloc((size_t)(work->tiling.task_count * kernel->result_count), sizeof(VizScalar));
    return !viz_reduces(kernel) || work->partials || viz_fail_memory(work->world);
}

static bool run_dealt(const Run *run)
{
    int count = run->division.count / run->rank_count;
    VizSpan *spans = calloc((size_t)count, sizeof *spans);
    for (int i = 0; spans && i < count; i++)
        spans[i] = viz_stretch(run->division, run->rank + i * run->rank_count);
    bool ok = spans ? viz_run_spans(run->work, spans, count) : viz_fail_memory(run->work->world);
    free(spans);
    return ok;
}

/* The elements that need nothing from another rank. */
static VizSpan interior_of(const Run *run, VizSpan own)
{
    VizSpan inner = own;
    for (int64_t rim = viz_layer_length(&run->work->launch);
         !viz_span_is_empty(inner) && !holds(run, -1, run->work->world->ranks->self.rank, inner); rim *= 2)
        inner = (VizSpan){viz_cut_after(run->work, own.begin + rim),
                          viz_span_between_cuts(run->work, (VizSpan){viz_most(own.end - rim, 0), own.end}).begin};
    return viz_span_is_empty(inner) ? (VizSpan){own.end, own.end} : inner;
}

/* The interior runs while the halos travel. What comes before it runs even if it faults, since the first fault counts.
 */
static bool run_slab(const Run *run)
{
    VizWork *work = run->work;
    VizSpan own = span_of(run, run->rank);
    bool borrows = false;
    for (int input = 0; input < viz_input_count(&work->launch); input++) {
        VizArray *array = viz_input_array(&work->launch, input);
        if (!viz_is_divided(array) || (run->is_divided && all_hold(run, input)))
            continue;
        /* Two receives must not share memory. */
        for (int earlier = 0; earlier < input; earlier++)
            if (viz_input_array(&work->launch, earlier) == array)
                viz_await_transfers(work->world);
        if (!viz_borrow(array, viz_footprint(&work->launch, input, own)))
            return false;
        borrows = true;
    }
    VizSpan inner = borrows ? interior_of(run, own) : own;
    bool ok = viz_run_spans(work, &inner, 1);
    viz_await_transfers(work->world);
    const VizSpan rims[] = {{own.begin, inner.begin}, {inner.end, own.end}};
    return viz_run_spans(work, rims, ok ? 2 : 1) && ok;
}

static bool join_reductions(const Run *run)
{
    VizWork *work = run->work;
    const VizKernelInfo *kernel = work->launch.kernel;
    size_t count = (size_t)(work->tiling.task_count * kernel->result_count);
    if (run->is_divided && !viz_pool_words(work->world, work->partials, count, sizeof(VizScalar)))
        return false;
    viz_join_tasks(kernel, work->results, work->partials, work->tiling.task_count);
    return true;
}

static bool run_and_share(Run *run)
{
    VizWork *work = run->work;
    const VizKernelInfo *kernel = work->launch.kernel;
    bool is_deferred = false, streams = false;
    for (int input = 0; input < viz_input_count(&work->launch); input++) {
        const VizArray *array = viz_input_array(&work->launch, input);
        is_deferred |= viz_is_deferred(array);
        streams |= viz_streams_from(&work->launch, input);
    }
    if (is_deferred && !viz_prepare_chain(work, NULL, true))
        return false;
    if (!streams)
        choose_extra(run);
    if (!make_results(run) || (run->is_divided && !viz_watch_writes(work, run->before)))
        return false;
    if (!(run->deals ? run_dealt(run) : streams ? viz_stream_work(work, span_of(run, run->rank)) : run_slab(run)))
        return false;
    /* Host code must not go on, and perhaps print, past another rank's fault. */
    if (run->is_divided && (!kernel->is_quiet || is_deferred) && !viz_agree(work->world, 0))
        return false;
    return (!viz_reduces(kernel) || join_reductions(run)) &&
           (!run->is_divided || viz_share_writes(work, run->division, run->before));
}

bool viz_run_work(VizWork *work, bool is_divided)
{
    VizWorld *world = work->world;
    int array_count = work->launch.kernel->array_count;
    int64_t ends[] = {0, work->length};
    Run run = {work, is_divided, is_divided && viz_is_worth_dealing(work), {1, 0, ends}, .rank_count = 1};
    if (is_divided) {
        run.rank = viz_rank(world);
        run.rank_count = viz_rank_count(world);
        run.before = calloc((size_t)array_count + 1, sizeof(VizArray *));
    }
    bool ok =
        (!is_divided || (viz_divide_work(work, run.deals, &run.division) && (run.before || viz_fail_memory(world)))) &&
        run_and_share(&run);
    for (int i = 0; run.before && i < array_count; i++)
        viz_array_release(run.before[i]);
    free(run.before);
    free(work->partials);
    if (is_divided)
        free(run.division.cuts);
    return ok;
}
