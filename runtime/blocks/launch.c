/* How a launch runs: whole; in parts, if its data is divided among ranks or is too large for memory; or not yet. */
#include "accelerator/accelerator.h"
#include "blocks/chain.h"
#include "blocks/deferred.h"
#include "blocks/division.h"
#include "blocks/memory.h"
#include "blocks/ranks.h"
#include "blocks/run.h"
#include "blocks/windows.h"
#include "fusion/conversion.h"
#include "fusion/queue.h"

/* A result below this share of the budget is never worth putting off. */
static const double DEFERRED_SHARE = 1.0 / 64;

static bool run_blocks(VizJob *job)
{
    int64_t tasks = job->tiling.task_count, blocks = viz_least(job->device->world->block_count, tasks);
    bool ok = true;
    for (int64_t block = 0; ok && block < blocks; block++) {
        VizSpan own = {tasks * block / blocks, tasks * (block + 1) / blocks};
        VizWindows windows;
        ok = viz_open_windows(job, own, &windows);
        if (ok)
            viz_job_run(job, own.begin, own.end, windows.windows);
        viz_close_windows(&windows);
    }
    return ok;
}

static bool run_whole(VizWorld *world, const VizLaunch *launch, VizScalar *results)
{
    for (int input = 0; world->parts && input < viz_input_count(launch); input++)
        if (!viz_array_complete(viz_input_array(launch, input)))
            return false;
    VizJob job;
    return viz_job_begin(&job, world, launch, results, NULL) &&
           (launch->kernel->run ? run_blocks(&job) : viz_accelerated_job(&job)) && viz_job_end(&job);
}

static double result_bytes(const VizLaunch *launch)
{
    const int64_t *extent = launch->extent;
    return (double)extent[0] * (double)extent[1] * (double)extent[2] * (double)viz_result_bytes(launch->kernel);
}

static bool needs_parts(VizWorld *world, const VizLaunch *launch)
{
    bool is_apart = viz_ranks_are_apart(world);
    for (int input = 0; input < viz_input_count(launch); input++) {
        const VizArray *array = viz_input_array(launch, input);
        if (viz_is_partial(array) || viz_streams_from(launch, input) ||
            (is_apart && !viz_span_is_empty(viz_mapped_span(array))))
            return true;
    }
    return !launch->kernel->run && !viz_fits_accelerator(world, launch, result_bytes(launch));
}

static bool complete_unbounded_inputs(const VizLaunch *launch)
{
    for (int input = 0; input < viz_input_count(launch); input++) {
        VizArray *array = viz_input_array(launch, input);
        if (viz_is_partial(array) && !viz_is_read_in_parts(launch, input) && !viz_array_complete(array))
            return false;
    }
    return true;
}

static bool has_deferred_input(const VizLaunch *launch)
{
    for (int input = 0; input < viz_input_count(launch); input++)
        if (viz_is_deferred(viz_input_array(launch, input)))
            return true;
    return false;
}

/* All ranks must ask each other or none, so among several only a budget that was given spares the question. */
static bool decide_to_defer(const VizWork *work, bool *defers)
{
    VizWorld *world = work->world;
    double bytes = result_bytes(&work->launch) / viz_rank_count(world);
    *defers = false;
    if (!viz_can_defer(work) || !viz_may_exceed_share(world, bytes, DEFERRED_SHARE))
        return true;
    /* Holding one result of a chain would leave the rest less room, for little gain. */
    *defers = viz_exceeds_share(world, bytes, DEFERRED_SHARE) &&
              !viz_may_hold(world, has_deferred_input(&work->launch) ? 2 * bytes : bytes);
    return viz_vote(world, defers);
}

/* What every rank can tell alike. */
static bool may_wait(VizWorld *world, const VizLaunch *launch)
{
    if (!viz_can_wait(world, launch) || world->memory > 0 || world->block_count > 1)
        return false;
    if (viz_rank_count(world) == 1)
        return !world->parts;
    return launch->output_halo == 0 && launch->layer_blocks == 0 && launch->extent[2] > 1 &&
           viz_has_ample_layers(launch->extent[2], viz_rank_count(world));
}

static bool has_room_to_wait(VizWorld *world, const VizLaunch *launch)
{
    int ranks = viz_rank_count(world);
    for (int input = 0; input < viz_input_count(launch); input++)
        if (viz_streams_from(launch, input) ||
            (viz_is_partial(viz_input_array(launch, input)) && !viz_is_read_in_parts(launch, input)))
            return false;
    return (ranks > 1 || !needs_parts(world, launch)) &&
           viz_may_hold(world, (2 * result_bytes(launch) + viz_conversion_bytes(world, launch)) / ranks);
}

/* It is queued if `cache_bytes` is not 0, and else runs whole. */
static bool start_in_reals(VizWorld *world, const VizLaunch *launch, VizScalar *results, int64_t cache_bytes)
{
    VizConverted converted;
    bool ok = viz_convert_stencil_inputs(world, launch, cache_bytes, &converted) &&
              (cache_bytes > 0 ? viz_enqueue(world, &converted.launch, results, cache_bytes)
                               : run_whole(world, &converted.launch, results));
    viz_release_converted(&converted);
    return ok;
}

bool viz_launch(VizWorld *world, const VizLaunch *launch, VizScalar *results)
{
    if (may_wait(world, launch)) {
        int64_t cache_bytes = has_room_to_wait(world, launch) ? viz_cache_bytes() : 0;
        if (!viz_agree_on_least(world, &cache_bytes))
            return false;
        if (cache_bytes > 0)
            return start_in_reals(world, launch, results, cache_bytes);
    }
    if (!viz_settle_inputs(world, launch))
        return false;
    if (launch->kernel->stays_whole || !viz_is_sound_domain(launch->extent))
        return run_whole(world, launch, results);
    if (viz_rank_count(world) == 1 && !viz_may_exceed_share(world, result_bytes(launch), DEFERRED_SHARE) &&
        !needs_parts(world, launch))
        return start_in_reals(world, launch, results, 0);
    VizWork work = viz_plan_work(world, launch, results);
    bool defers;
    if (!complete_unbounded_inputs(launch) || !decide_to_defer(&work, &defers))
        return false;
    if (defers)
        return viz_shorten_chain(&work) && viz_defer(&work);
    bool is_divided = viz_is_worth_dividing(&work);
    return is_divided || needs_parts(world, launch) ? viz_run_work(&work, is_divided)
                                                    : run_whole(world, launch, results);
}
