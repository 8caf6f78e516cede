/* What a program loads, saves and gathers as it runs, by the same ways as its inputs and outputs. */
#include "api/inputs.h"
#include "api/outputs.h"
#include "api/rasters.h"
#include "data/text.h"
#include "io/save.h"
#include "strands/strands.h"

bool viz_host_load(VizWorld *world, int site, int file, int path, VizScalar *slots)
{
    VizOrigin origin = {.path = viz_string(world, path)};
    return (origin.path && viz_world_load(world, origin, &world->program->files[file], slots)) ||
           viz_blame_site(world, site);
}

bool viz_host_save(VizWorld *world, int site, int file, int path, const VizScalar *slots)
{
    const VizPort *port = &world->program->files[file];
    const char *name = viz_string(world, path);
    VizOutput view;
    if (!name || !viz_view_slots(world, port, slots, &view) || !viz_view_to_save(world, port, &view))
        return viz_blame_site(world, site);
    VizRasters rasters = viz_view_rasters(world->program, port, &view);
    VizTemporary unwatched = {0};
    bool ok = viz_save(world, name, &rasters.values, world->temporary ? world->temporary : &unwatched);
    viz_output_release(&view);
    return ok || viz_blame_site(world, site);
}

VizArray *viz_host_gather(VizWorld *world, int file)
{
    VizStrandOutput output;
    return viz_strands_gather(world, &world->program->files[file], false, &output) ? output.values : NULL;
}
