/* Viewing a world's outputs. */
#include "api/outputs.h"
#include "api/stage.h"
#include "data/mesh.h"
#include "strands/strands.h"
#include <string.h>

static void view_values(VizOutput *view, VizArray *values)
{
    view->held[0] = values;
    view->type = values->type;
    view->width = values->width;
    view->count = values->length;
}

static bool view_strands(VizWorld *world, const VizPort *port, bool snapshot, VizOutput *view)
{
    VizStrandOutput gathered;
    if (!viz_strands_gather(world, port, snapshot, &gathered))
        return false;
    view_values(view, gathered.values);
    view->held[1] = gathered.spans;
    if (gathered.axis_count > VIZ_MAX_AXES) {
        viz_output_release(view);
        return viz_fail(world, "output '%s' has more than %d axes", port->name, VIZ_MAX_AXES);
    }
    view->axis_count = gathered.axis_count;
    memcpy(view->sizes, gathered.sizes, sizeof *view->sizes * (size_t)gathered.axis_count);
    return true;
}

static bool view_image(VizWorld *world, const VizImage *image, VizOutput *view)
{
    VizArray *samples = viz_image_samples(world, image);
    if (!samples)
        return false;
    view_values(view, samples);
    view->image = image;
    view->axis_count = image->window.dimension;
    for (int axis = 0; axis < view->axis_count; axis++)
        view->sizes[axis] = viz_image_size(image, axis);
    return true;
}

static VizArray *single_element(VizWorld *world, const VizPort *port, const VizScalar *slots)
{
    VizArray *array = viz_array_new(world, port->stored, port->width, 1);
    for (int i = 0; array && i < port->width; i++)
        viz_sample_store(array->data, port->stored, i, slots[i]);
    return array;
}

bool viz_view_slots(VizWorld *world, const VizPort *port, const VizScalar *slots, VizOutput *view)
{
    *view = (VizOutput){0};
    const VizScalar *slot = &slots[port->first];
    if (port->kind != VIZ_VALUE && !slot->array)
        return viz_fail(world, "output '%s' was never assigned", port->name);
    if (port->kind == VIZ_MESH) {
        view->mesh = slot->mesh;
        return true;
    }
    if (port->kind == VIZ_IMAGE)
        return view_image(world, slot->image, view);
    VizArray *values = port->kind == VIZ_VALUE ? single_element(world, port, slot) : viz_array_retain(slot->array);
    if (!values)
        return false;
    if (port->kind == VIZ_TABLE)
        *view = (VizOutput){.width = port->width, .count = values->length, .members = slot, .held = {values}};
    else
        view_values(view, values);
    view->axis_count = 1;
    view->sizes[0] = values->length;
    return true;
}

static bool bring_to_host(VizWorld *world, const VizPort *port, VizOutput *view)
{
    bool ok = !viz_is_broken(world);
    for (int i = 0; i < 2; i++)
        ok = ok && (!view->held[i] || viz_array_to_host(view->held[i]));
    for (int i = 0; view->members && i < port->member_count; i++)
        ok = ok && viz_array_to_host(view->members[i].array);
    for (int i = 0; view->mesh && i < viz_mesh_part_count(view->mesh); i++)
        ok = ok && (!viz_mesh_part(view->mesh, i) || viz_array_to_host(viz_mesh_part(view->mesh, i)));
    view->data = view->held[0] && !view->members ? view->held[0]->data : NULL;
    view->spans = view->held[1] ? view->held[1]->data : NULL;
    if (!ok)
        viz_output_release(view);
    return ok;
}

bool viz_view_to_save(VizWorld *world, const VizPort *port, VizOutput *view)
{
    return (!view->members && view->held[0] && viz_is_partial(view->held[0])) || bring_to_host(world, port, view);
}

static bool hold_port(VizWorld *world, const VizPort *port, bool snapshot, VizOutput *view)
{
    *view = (VizOutput){0};
    VizWorldStage earliest = port->in_strands ? VIZ_WORLD_SET_UP : VIZ_WORLD_FINISHED;
    return viz_require_stage(world, earliest, VIZ_WORLD_FINISHED, "read an output") &&
           (port->in_strands ? view_strands(world, port, snapshot, view)
                             : viz_view_slots(world, port, world->slots, view));
}

bool viz_hold_output(VizWorld *world, int output, bool snapshot, VizOutput *view)
{
    return hold_port(world, &world->program->outputs[output], snapshot, view);
}

bool viz_view_port(VizWorld *world, const VizPort *port, bool snapshot, VizOutput *view)
{
    return hold_port(world, port, snapshot, view) && bring_to_host(world, port, view);
}

bool viz_world_output(VizWorld *world, int output, bool snapshot, VizOutput *view)
{
    return viz_view_port(world, &world->program->outputs[output], snapshot, view);
}

void viz_output_release(VizOutput *view)
{
    viz_array_release(view->held[0]);
    viz_array_release(view->held[1]);
    *view = (VizOutput){0};
}
