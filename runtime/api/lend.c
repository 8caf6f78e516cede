#include "api/lend.h"
#include "api/outputs.h"
#include "api/packed_strings.h"
#include "api/rank_blocks.h"
#include "api/rasters.h"
#include "api/settings.h"
#include "data/remote.h"
#include "io/nrrd.h"
#include "viz/instance.h"
#include <stdlib.h>
#include <string.h>

static bool blame_output(VizWorld *world, const VizPort *port)
{
    return viz_fail_within(world, "output '%s' (%s)", port->name, port->type_name);
}

/* With `stays`, the elements are left wherever they are. */
static bool open_view(VizWorld *world, int output, bool snapshot, bool stays, const void *spans, const void *values,
                      VizOutput *view)
{
    const VizPort *port = &world->program->outputs[output];
    if (port->kind != VIZ_MESH && values && (spans || !viz_port_has_spans(port)))
        return (stays ? viz_hold_output : viz_world_output)(world, output, snapshot, view);
    viz_fail(world, port->kind == VIZ_MESH ? "a mesh is not an array" : "a null pointer was given");
    blame_output(world, port);
    return false;
}

static void orient(const VizOrientation *orientation, double origin[3], double directions[3][3])
{
    for (int axis = 0; axis < 3; axis++) {
        origin[axis] = orientation->origin[axis];
        for (int row = 0; row < 3; row++)
            directions[axis][row] = orientation->to_world[row][axis];
    }
}

static VizData describe(const VizArray *array, bool on_device, const VizRaster *raster)
{
    VizData data = {.type = raster->type, .components = raster->width, .axis_count = raster->axis_count};
    data.data = on_device ? viz_array_remote(array) : array->data;
    data.is_on_device = on_device;
    data.device = on_device ? array->handle.world->remote->device : 0;
    data.component_stride = (int64_t)viz_sample_bytes(raster->type);
    int64_t stride = data.component_stride * raster->width;
    for (int axis = 0; axis < raster->axis_count; axis++) {
        data.sizes[axis] = raster->sizes[axis];
        data.strides[axis] = stride;
        stride *= raster->sizes[axis];
    }
    VizOrientation orientation = raster->orientation ? *raster->orientation : viz_unit_orientation();
    orient(&orientation, data.origin, data.directions);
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
        *data = describe(lent, on_device, raster);
        data->owner = share;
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

static bool lend_block(VizWorld *world, bool on_device, VizOutput *view, const VizRaster *raster, VizData *data)
{
    int slowest = raster->axis_count - 1;
    int64_t first;
    VizArray *block = viz_own_block(view->held[0], &view->sizes[slowest], &first);
    bool ok = block && (on_device || viz_array_to_host(block)) && lend_array(world, on_device, block, raster, data);
    viz_array_release(block);
    if (!ok)
        return false;
    data->is_block = true;
    data->start[slowest] = first;
    for (int row = 0; raster->orientation && row < 3; row++)
        data->origin[row] += (double)first * data->directions[slowest][row];
    return true;
}

bool viz_world_lend(VizWorld *world, int output, bool snapshot, VizViewing how, VizData *spans, VizData *data)
{
    const VizPort *port = &world->program->outputs[output];
    VizOutput view;
    bool on_device = how.on_device && port->scalar != VIZ_STRING;
    bool in_blocks = how.in_blocks && port->scalar != VIZ_STRING && !viz_port_has_spans(port) &&
                     (port->in_strands || port->kind != VIZ_VALUE);
    if (!open_view(world, output, snapshot, on_device || in_blocks, spans, data, &view))
        return false;
    VizRasters rasters = viz_view_rasters(world->program, port, &view);
    bool ok = port->scalar == VIZ_STRING ? lend_strings(world, view.held[0], rasters.values, data)
              : in_blocks                ? lend_block(world, on_device, &view, &rasters.values, data)
                                         : lend_array(world, on_device, view.held[0], &rasters.values, data);
    if (ok && view.held[1] && !lend_array(world, on_device, view.held[1], &rasters.spans, spans)) {
        viz_share_release(data->owner);
        *data = (VizData){0};
        ok = false;
    }
    viz_output_release(&view);
    return ok || blame_output(world, port);
}

/* A filter often gives its input's points and cells again, which would cost more to copy than its result to compute. */
static bool lend_part(VizWorld *world, bool on_device, VizArray *array, VizData *data)
{
    if (!array)
        return true;
    if (!(on_device ? viz_array_to_device(array) : viz_array_to_host(array)))
        return false;
    VizRaster raster = {.type = array->type, .width = array->width, .axis_count = 1, .sizes = &array->length};
    if ((on_device ? array->handle.remote : array->handle.buffer).kind != VIZ_BUFFER_BORROWED)
        return lend_array(world, on_device, array, &raster, data);
    *data = describe(array, on_device, &raster);
    return true;
}

/* One block holds the point fields, the cell fields, and then their names. */
static bool lend_fields(VizWorld *world, bool on_device, const VizMesh *mesh, VizMeshData *data)
{
    size_t bytes = sizeof(VizFieldData) * (size_t)mesh->field_count;
    for (int i = 0; i < mesh->field_count; i++)
        bytes += strlen(mesh->fields[i].name) + 1;
    VizFieldData *fields = data->owner = calloc(1, bytes + 1);
    if (!fields)
        return viz_fail_memory(world);
    for (int i = 0; i < mesh->field_count; i++)
        ++*(mesh->fields[i].association == VIZ_ON_POINTS ? &data->point_field_count : &data->cell_field_count);
    VizFieldData *next[] = {[VIZ_ON_POINTS] = fields, [VIZ_ON_CELLS] = fields + data->point_field_count};
    data->point_fields = next[VIZ_ON_POINTS];
    data->cell_fields = next[VIZ_ON_CELLS];
    char *text = (char *)(fields + mesh->field_count);
    for (int i = 0; i < mesh->field_count; i++) {
        const VizMeshField *field = &mesh->fields[i];
        VizFieldData *lent = next[field->association]++;
        lent->name = text;
        text = stpcpy(text, field->name) + 1;
        if (!lend_part(world, on_device, field->values, &lent->values))
            return false;
    }
    return true;
}

static bool lend_mesh(VizWorld *world, bool on_device, const VizMesh *mesh, VizMeshData *data)
{
    *data = (VizMeshData){.kind = mesh->kind, .shape = mesh->shape};
    if (mesh->kind == VIZ_UNIFORM)
        orient(&mesh->orientation, data->origin, data->directions);
    for (int axis = 0; mesh->kind != VIZ_UNSTRUCTURED && axis < 3; axis++) {
        data->sizes[axis] = mesh->sizes[axis];
        if (mesh->kind == VIZ_RECTILINEAR && !lend_part(world, on_device, mesh->axes[axis], &data->axes[axis]))
            return false;
    }
    return lend_part(world, on_device, mesh->coords, &data->coords) &&
           lend_part(world, on_device, mesh->ids, &data->ids) &&
           lend_part(world, on_device, mesh->shapes, &data->shapes) &&
           lend_part(world, on_device, mesh->offsets, &data->offsets) && lend_fields(world, on_device, mesh, data);
}

bool viz_world_lend_mesh(VizWorld *world, int output, bool on_device, VizMeshData *data)
{
    const VizPort *port = &world->program->outputs[output];
    VizOutput view;
    if (!data)
        return viz_fail(world, "a null pointer was given") || blame_output(world, port);
    if (!viz_hold_output(world, output, false, &view))
        return false;
    bool ok = lend_mesh(world, on_device, view.mesh, data);
    viz_output_release(&view);
    if (!ok)
        viz_mesh_data_release(data);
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
