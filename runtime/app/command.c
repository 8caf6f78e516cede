/* An executable's run, from its command line to its files. */
#include "app/command.h"
#include "api/cpu.h"
#include "app/console.h"
#include "app/help.h"
#include "app/results.h"
#include "blocks/ranks.h"
#include "data/adapter.h"
#include <inttypes.h>

/* Files are read in the program's order, since the first with an anatomical frame sets the run's. */
bool viz_read_input_files(VizWorld *world, const VizOptions *options)
{
    for (int i = 0; i < world->program->input_count; i++) {
        if (!options->input_files[i])
            continue;
        viz_console_note("reading %s", options->input_files[i]);
        if (!viz_world_set_file(world, i, options->input_files[i]))
            return false;
    }
    return true;
}

void viz_apply_options(VizWorld *world, const VizOptions *options)
{
    viz_world_set_threads(world, (int)options->threads);
    viz_world_set_blocks(world, (int)options->blocks);
    viz_world_set_memory(world, options->memory);
    world->encoding = options->encoding;
}

static bool set_up(VizWorld *world, const VizOptions *options)
{
    viz_apply_options(world, options);
    if (!viz_check_results(world, options) || !viz_read_input_files(world, options) ||
        (viz_is_first_rank(world) && !viz_console_print_to(world, options->print_file)))
        return false;
    if (options->threads)
        viz_console_note("setting up, on %" PRId64 " thread%s", options->threads, options->threads > 1 ? "s" : "");
    else
        viz_console_note("setting up, on every core");
    if (!viz_world_set_up(world))
        return false;
    VizStrandCensus census = viz_world_census(world);
    if (world->program->strand)
        viz_console_note("created %" PRId64 " strands", census.active + census.stable);
    return true;
}

/* Adds the time of the steps, but not of the snapshots, to `seconds`. */
static bool run_strands(VizWorld *world, const VizOptions *options, double *seconds)
{
    int64_t period = options->snapshot_period, steps = 0, asked, taken;
    if (period && !viz_save_snapshot(world, options, 0))
        return false;
    do {
        int64_t left = options->limit ? options->limit - steps : 0;
        asked = period && (!left || period < left) ? period : left;
        double start = viz_console_clock();
        if (!viz_world_run(world, asked, &taken))
            return false;
        *seconds += viz_console_clock() - start;
        steps += taken;
        if (period && taken > 0 && !viz_save_snapshot(world, options, steps))
            return false;
    } while (period && taken == asked && steps != options->limit);
    VizStrandCensus census = viz_world_census(world);
    viz_console_note("%" PRId64 " steps left %" PRId64 " strands stable and %" PRId64 " active", steps, census.stable,
                     census.active);
    return true;
}

static bool run(VizWorld *world, const VizOptions *options)
{
    double seconds = 0;
    if (!set_up(world, options) || (world->program->strand && !run_strands(world, options, &seconds)))
        return false;
    if (world->program->main)
        viz_console_note("running main");
    double start = viz_console_clock();
    if (!viz_world_finish(world))
        return false;
    seconds += viz_console_clock() - start;
    viz_console_clear();
    if (options->timing && viz_is_first_rank(world))
        printf("usr=%f\n", seconds);
    return viz_save_results(world, options);
}

/* The command line may have changed some inputs already, so the defaults come from a new world. */
static bool help(VizWorld *world, const VizOptions *options)
{
    VizWorld *fresh = viz_world_new(world->program);
    if (!fresh)
        return viz_fail_memory(world);
    bool has_defaults = fresh->stage != VIZ_WORLD_FAILED;
    if (has_defaults && viz_is_first_rank(world))
        viz_print_help(fresh, options->command);
    else if (!has_defaults)
        viz_fail(world, "%s", viz_world_error(fresh));
    viz_world_free(fresh);
    return has_defaults;
}

int viz_main(const VizProgram *program, int argc, char **argv)
{
    VizWorld *world = viz_world_new(program);
    if (!world || !viz_require_cpu(world) || !viz_ranks_open(world, NULL)) {
        fprintf(stderr, "%s: error: %s\n", program->name, world ? viz_world_error(world) : "out of memory");
        viz_world_free(world);
        return 1;
    }
    if (world->ranks && program->adapter && program->adapter->choose)
        program->adapter->choose(world->ranks->self.place_on_machine);
    VizOptions options;
    bool ok = viz_parse_options(world, argc, argv, &options);
    viz_console_open(world, options.command, options.verbose);
    ok = ok && (options.help ? help(world, &options) : run(world, &options));
    ok = viz_conclude(world, viz_console_close(world) && ok);
    if (!ok)
        viz_console_say("error: %s", viz_world_error(world));
    viz_free_options(&options);
    viz_world_free(world);
    return ok ? 0 : 1;
}
