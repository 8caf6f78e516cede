/* Making, running, resetting and freeing a world. */
#include "api/cpu.h"
#include "api/inputs.h"
#include "api/settings.h"
#include "api/stage.h"
#include "blocks/parts.h"
#include "blocks/ranks.h"
#include "blocks/splits.h"
#include "data/remote.h"
#include "data/strings.h"
#include "fusion/queue.h"
#include "strands/strands.h"
#include <stdlib.h>

bool viz_require_stage(VizWorld *world, VizWorldStage earliest, VizWorldStage latest, const char *action)
{
    static const char *const states[] = {
        [VIZ_WORLD_NEW] = "has not been set up",
        [VIZ_WORLD_SET_UP] = "is set up, and has not finished",
        [VIZ_WORLD_FINISHED] = "has finished",
    };
    if (world->stage == VIZ_WORLD_FAILED)
        return false;
    if (world->stage < earliest || world->stage > latest)
        return viz_fail(world, "cannot %s: the world %s", action, states[world->stage]);
    return true;
}

/* Code that fails leaves the globals half made, so the world can then only be reset or freed. No work stays queued
 * once the host program has control, since it may then free what it lent. */
static bool settle(VizWorld *world, bool succeeded, VizWorldStage next)
{
    viz_drop_queue(world);
    succeeded &= viz_remote_wait(world);
    succeeded = viz_conclude(world, succeeded);
    world->stage = succeeded ? next : VIZ_WORLD_FAILED;
    return succeeded;
}

static bool call(VizWorld *world, VizHostFunction *function)
{
    return viz_may_go_on(world) && (!function || function(world));
}

VizWorld *viz_world_new(const VizProgram *program)
{
    VizWorld *world = malloc(sizeof *world);
    if (!world)
        return NULL;
    *world = (VizWorld){.program = program, .thread_count = program->default_threads, .block_count = 1};
    world->slots = calloc(program->slot_count + 1, sizeof *world->slots);
    world->given = calloc(program->slot_count + 1, sizeof *world->given);
    world->settings = calloc(program->input_count + program->input_member_count + 1, sizeof *world->settings);
    if (!world->slots || !world->given || !world->settings) {
        viz_world_free(world);
        return NULL;
    }
    settle(world, viz_require_cpu(world) && call(world, program->defaults), VIZ_WORLD_NEW);
    return world;
}

void viz_world_free(VizWorld *world)
{
    if (!world)
        return;
    viz_strands_free(world);
    viz_device_free(world);
    viz_split_free(world);
    viz_abandon_parts(world);
    viz_ranks_close(world);
    while (world->handles)
        viz_handle_free(world->handles);
    viz_pool_drain(&world->pool);
    viz_remote_close(world);
    viz_strings_free(world);
    viz_free_settings(world);
    free(world->given);
    free(world->slots);
    free(world);
}

bool viz_world_connect(VizWorld *world)
{
    return viz_require_stage(world, VIZ_WORLD_NEW, VIZ_WORLD_NEW, "set up") &&
           (!viz_is_accelerated(world) || viz_remote(world) || settle(world, false, VIZ_WORLD_NEW));
}

void viz_world_set_threads(VizWorld *world, int count)
{
    world->thread_count = count > 0 ? count : 0;
}

void viz_world_set_blocks(VizWorld *world, int count)
{
    world->block_count = count > 1 ? count : 1;
}

void viz_world_set_memory(VizWorld *world, int64_t bytes)
{
    world->memory = bytes > 0 ? bytes : 0;
}

bool viz_world_set_communicator(VizWorld *world, const void *communicator)
{
    if (!world->program->network)
        return viz_fail(world, "the program was not built with --mpi");
    if (!communicator)
        return viz_fail(world, "a null pointer was given for the communicator");
    return viz_require_stage(world, VIZ_WORLD_NEW, VIZ_WORLD_NEW, "set the communicator before a reset") &&
           viz_ranks_open(world, communicator);
}

void viz_world_set_printer(VizWorld *world, VizPrinter *printer, void *data)
{
    world->printer = printer;
    world->printer_data = data;
}

void viz_world_set_progress(VizWorld *world, VizProgressCallback *callback, void *data)
{
    world->progress = callback;
    world->progress_data = data;
}

bool viz_world_set_up(VizWorld *world)
{
    return viz_conclude(world, viz_world_connect(world) && viz_complete_inputs(world)) &&
           settle(world, viz_agree_on_threads(world) && call(world, world->program->setup), VIZ_WORLD_SET_UP);
}

bool viz_world_run(VizWorld *world, int64_t limit, int64_t *steps_taken)
{
    *steps_taken = 0;
    return viz_require_stage(world, VIZ_WORLD_SET_UP, VIZ_WORLD_SET_UP, "run") &&
           settle(world, !world->program->strand || viz_strands_run(world, limit, steps_taken), VIZ_WORLD_SET_UP);
}

bool viz_world_finish(VizWorld *world)
{
    return viz_require_stage(world, VIZ_WORLD_SET_UP, VIZ_WORLD_SET_UP, "finish") &&
           settle(world, call(world, world->program->main), VIZ_WORLD_FINISHED);
}

bool viz_world_reset(VizWorld *world)
{
    viz_strands_free(world);
    if (world->stage == VIZ_WORLD_FAILED)
        viz_device_free(world);
    else
        viz_device_reset(world);
    viz_abandon_parts(world);
    viz_ranks_reset(world);
    viz_keep_only_settings(world);
    world->is_cancelled = false;
    world->breakage[0] = 0;
    VizHostFunction *defaults = world->program->defaults;
    if (!settle(world, viz_require_cpu(world) && (!defaults || defaults(world)), VIZ_WORLD_NEW))
        return false;
    viz_restore_settings(world);
    return true;
}

void viz_world_cancel(VizWorld *world)
{
    world->is_cancelled = true;
}

VizStrandCensus viz_world_census(VizWorld *world)
{
    return (VizStrandCensus){viz_strands_count(world, VIZ_SET_ACTIVE), viz_strands_count(world, VIZ_SET_STABLE)};
}
