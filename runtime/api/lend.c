#include "api/lend.h"
#include "api/inputs.h"
#include "api/outputs.h"
#include "api/packed_strings.h"
#include "api/rasters.h"
#include "data/remote.h"
#include "io/nrrd.h"
#include <string.h>

static bool blame_output(VizWorld *world, const VizPort *port)
{
    return viz_fail_within(world, "output '%s' (%s)", port->name, port->type_name);
}

static bool open_view(VizWorld *world, int output, bool snapshot, bool on_device, const void *spans, const void *values,
                      VizOutput *view)
{
    const VizPort *port = &world->program->outputs[output];
    if (port->kind != VIZ_MESH && values && (spans || !viz_port_has_spans(port)))
        return (on_device ? viz_hold_output : viz_world_output)(world, output, snapshot, view);
    viz_fail(world, port->kind == VIZ_MESH ? "a mesh is not an array" : "a null pointer was given");
    blame_output(world, port);
    return false;
}

static VizData describe(const VizRaster *raster)
{
    VizData data = {.type = raster->type, .components = raster->width, .axis_count = raster->axis_count};
    data.component_stride = (int64_t)viz_sample_bytes(raster->type);
    int64_t stride = data.component_stride * raster->width;
    for (int axis = 0; axis < raster->axis_count; axis++) {
        data.sizes[axis] = raster->sizes[axis];
        data.strides[axis] = stride;
        stride *= raster->sizes[axis];
    }
    VizOrientation orientation = raster->orientation ? *raster->orientation : viz_unit_orientation();
    for (int axis = 0; axis < 3; axis++) {
        data.origin[axis] = orientation.origin[axis];
        for (int row = 0; row < 3; row++)
            data.directions[axis][row] = orientation.to_world[row][axis];
    }
    return data;
}

/* An input that became an output is copied, since its memory is the caller's, a file's, or needed for the next run. */
static bool lend_array(VizWorld *world, bool on_device, VizArray *array, const VizRaster *raster, VizData *data)
{
    if (on_device && !viz_array_to_device(array))
        return false;
    bool is_own = viz_buffer_is_writable(on_device ? &array->handle.remote : &array->handle.buffer) &&
                  !viz_is_in_settings(world, array);
    VizArray *lent =
        is_own ? viz_array_retain(array) : viz_array_copy_on(world, on_device, array, 0, array->length, array->length);
    if (!lent)
        return false;
    VizShare *share =
        viz_remote_wait(world) ? viz_buffer_share(on_device ? &lent->handle.remote : &lent->handle.buffer) : NULL;
    if (share) {
        *data = describe(raster);
        data->data = on_device ? viz_array_remote(lent) : lent->data;
        data->owner = share;
        data->is_on_device = on_device;
        data->device = on_device ? world->remote->device : 0;
    }
    viz_array_release(lent);
    return share || viz_fail_memory(world);
}

static bool lend_strings(VizWorld *world, VizArray *numbers, VizRaster raster, VizData *data)
{
    VizArray *bytes = viz_pack_strings(world, viz_array_retain(numbers));
    if (!bytes)
        return false;
    raster.type = bytes->type;
    raster.width = bytes->width;
    bool ok = lend_array(world, false, bytes, &raster, data);
    viz_array_release(bytes);
    return ok;
}

bool viz_world_lend(VizWorld *world, int output, bool snapshot, bool on_device, VizData *spans, VizData *data)
{
    const VizPort *port = &world->program->outputs[output];
    VizOutput view;
    on_device &= port->scalar != VIZ_STRING;
    if (!open_view(world, output, snapshot, on_device, spans, data, &view))
        return false;
    VizRasters rasters = viz_view_rasters(world->program, port, &view);
    bool ok = port->scalar == VIZ_STRING ? lend_strings(world, view.held[0], rasters.values, data)
                                         : lend_array(world, on_device, view.held[0], &rasters.values, data);
    if (ok && view.held[1] && !lend_array(world, on_device, view.held[1], &rasters.spans, spans)) {
        viz_share_release(data->owner);
        *data = (VizData){0};
        ok = false;
    }
    viz_output_release(&view);
    return ok || blame_output(world, port);
}

bool viz_world_fill_nrrds(VizWorld *world, int output, bool snapshot, void *spans, void *nrrd)
{
    const VizPort *port = &world->program->outputs[output];
    VizOutput view;
    if (!open_view(world, output, snapshot, false, spans, nrrd, &view))
        return false;
    VizRasters rasters = viz_view_rasters(world->program, port, &view);
    bool has_no_result =
        port->in_strands && !snapshot && viz_raster_count(view.spans ? &rasters.spans : &rasters.values) == 0;
    bool ok = has_no_result ? viz_fail(world, "no stable strands")
                            : viz_nrrd_fill(world, nrrd, &rasters.values) &&
                                  (!view.spans || viz_nrrd_fill(world, spans, &rasters.spans));
    viz_output_release(&view);
    return ok || blame_output(world, port);
}
