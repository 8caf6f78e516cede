#include "app/results.h"
#include "api/outputs.h"
#include "api/rasters.h"
#include "app/console.h"
#include <inttypes.h>
#include <string.h>

/* In place of a snapshot's number. */
enum { FINAL = -1 };

/* A strand's dynamic sequence goes to two files, and any other output to one. */
typedef enum { WHOLE, SPANS, ELEMENTS } Part;

typedef struct {
    char text[PATH_MAX + 1]; /* a name that is cut short is still too long to open */
} Path;

static Part first_part(const VizPort *port)
{
    return viz_port_has_spans(port) ? SPANS : WHOLE;
}

const char *viz_default_extension(const VizProgram *program, const VizPort *port)
{
    VizRaster raster = viz_port_raster(program, port);
    return viz_format_to_write("", &raster)->extension;
}

static Path path_of(const VizWorld *world, const VizOptions *options, int output, Part part, int64_t snapshot)
{
    static const char *const suffixes[] = {[WHOLE] = "", [SPANS] = "-len", [ELEMENTS] = "-data"};
    const VizPort *port = &world->program->outputs[output];
    const VizDestination *destination = &options->destinations[output];
    const char *given = snapshot == FINAL ? destination->file : destination->snapshot_stem;
    char number[32] = "";
    if (snapshot != FINAL)
        snprintf(number, sizeof number, "-%04" PRId64, snapshot);
    Path path;
    if (given && ((part == WHOLE && snapshot == FINAL) || viz_is_stream(given)))
        snprintf(path.text, sizeof path.text, "%s", given);
    else
        snprintf(path.text, sizeof path.text, "%s%s%s%s", given ? given : port->name, suffixes[part], number,
                 viz_default_extension(world->program, port));
    return path;
}

static bool check_distinct(VizWorld *world, const VizOptions *options, int output, const Path *path)
{
    const VizPort *ports = world->program->outputs;
    for (int other = 0; other < output && !viz_is_stream(path->text); other++)
        if (strcmp(path_of(world, options, other, first_part(&ports[other]), FINAL).text, path->text) == 0)
            return viz_fail(world, "outputs '%s' and '%s' would both go to %s", ports[other].name, ports[output].name,
                            path->text);
    return true;
}

bool viz_check_results(VizWorld *world, const VizOptions *options)
{
    const VizProgram *program = world->program;
    if (options->snapshot_period && !(program->output_count && program->outputs[0].in_strands))
        return viz_fail(world, "--snapshot has no use: the program saves no output of a strand");
    for (int i = 0; i < program->output_count; i++) {
        const VizPort *port = &program->outputs[i];
        VizRaster raster = viz_port_raster(program, port);
        Path result = path_of(world, options, i, first_part(port), FINAL);
        Path snapshot = path_of(world, options, i, first_part(port), 0);
        if (!check_distinct(world, options, i, &result))
            return false;
        if (!viz_check_save(world, result.text, &raster, world->temporary) ||
            (options->snapshot_period && !viz_check_save(world, snapshot.text, &raster, world->temporary)))
            return viz_fail_within(world, "output '%s' (%s)", port->name, port->type_name);
    }
    return true;
}

/* An empty snapshot is skipped in silence. An older file must not pass for this run's. */
static bool save_part(VizWorld *world, Path path, const VizRaster *raster, int64_t snapshot)
{
    if (viz_is_too_empty(path.text, raster)) {
        bool was_there;
        if (!viz_remove_saved(world, path.text, &was_there))
            return false;
        if (snapshot == FINAL || was_there)
            viz_console_say("warning: %s would be empty, so it is not written%s", path.text,
                            was_there ? ", and the old file is removed" : "");
        return true;
    }
    viz_console_note("writing %s", path.text);
    viz_console_clear();
    return viz_save(world, path.text, raster, world->temporary);
}

static bool save_view(VizWorld *world, const VizOptions *options, int output, const VizOutput *view, int64_t snapshot)
{
    VizRasters rasters = viz_view_rasters(world->program, &world->program->outputs[output], view);
    if (!view->spans)
        return save_part(world, path_of(world, options, output, WHOLE, snapshot), &rasters.values, snapshot);
    return save_part(world, path_of(world, options, output, SPANS, snapshot), &rasters.spans, snapshot) &&
           save_part(world, path_of(world, options, output, ELEMENTS, snapshot), &rasters.values, snapshot);
}

static bool save_outputs(VizWorld *world, const VizOptions *options, int64_t snapshot)
{
    bool ok = true;
    for (int i = 0; ok && i < world->program->output_count; i++) {
        VizOutput view;
        ok = viz_hold_output(world, i, snapshot != FINAL, &view) &&
             viz_view_to_save(world, &world->program->outputs[i], &view) &&
             save_view(world, options, i, &view, snapshot);
        viz_output_release(&view);
    }
    return ok;
}

bool viz_save_snapshot(VizWorld *world, const VizOptions *options, int64_t steps)
{
    return save_outputs(world, options, steps);
}

bool viz_save_results(VizWorld *world, const VizOptions *options)
{
    const VizProgram *program = world->program;
    if (!program->main && program->output_count > 0 && program->outputs[0].in_strands) {
        VizStrandCensus census = viz_world_census(world);
        if (census.stable == 0 && census.active == 0)
            return viz_fail(world, "no stable strands, so there is nothing to write");
        if (census.stable == 0 && !program->strand->is_grid)
            return viz_fail(world,
                            "no stable strands, so there is nothing to write: all %" PRId64
                            " were still active at the step limit",
                            census.active);
    }
    return save_outputs(world, options, FINAL);
}
