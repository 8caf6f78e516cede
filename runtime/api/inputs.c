/* Setting a world's inputs. */
#include "api/inputs.h"
#include "api/foreign.h"
#include "api/foreign_mesh.h"
#include "api/rank_blocks.h"
#include "api/settings.h"
#include "api/stage.h"
#include "blocks/ranks.h"
#include "data/mesh_parts.h"
#include "data/strings.h"
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

const VizScalar *viz_world_input(const VizWorld *world, int input)
{
    return &world->slots[world->program->inputs[input].first];
}

static bool blame_input(VizWorld *world, const VizPort *port)
{
    return viz_fail_within(world, "input '%s' (%s)", port->name, port->type_name);
}

static bool is_present(VizWorld *world, const VizPort *port, const void *argument)
{
    return argument || viz_fail(world, "a null pointer was given") || blame_input(world, port);
}

static bool may_set(VizWorld *world, const VizPort *port, bool is_array, const void *argument)
{
    if (!viz_require_stage(world, VIZ_WORLD_NEW, VIZ_WORLD_NEW, "set an input before a reset"))
        return false;
    if (is_array == (port->kind == VIZ_VALUE))
        return viz_fail(world, "input '%s' (%s) is %s image, a mesh or a dynamic sequence", port->name, port->type_name,
                        is_array ? "not an" : "an");
    return is_present(world, port, argument);
}

/* Values. */

bool viz_world_set_value(VizWorld *world, int input, const VizScalar *values)
{
    const VizPort *port = &world->program->inputs[input];
    if (!may_set(world, port, false, values))
        return false;
    memcpy(&world->given[port->first], values, sizeof *values * (size_t)port->width);
    memcpy(&world->slots[port->first], values, sizeof *values * (size_t)port->width);
    world->settings[input].state = VIZ_HELD;
    return true;
}

static bool load_scalar(VizWorld *world, const VizPort *port, const void *values, int index, VizScalar *scalar)
{
    if (port->scalar != VIZ_STRING) {
        *scalar = viz_sample_load(values, port->stored, index);
        return true;
    }
    const char *text = ((const char *const *)values)[index];
    return is_present(world, port, text) && (scalar->integer = viz_intern(world, text)) >= 0;
}

bool viz_world_set_stored(VizWorld *world, int input, const void *values)
{
    const VizPort *port = &world->program->inputs[input];
    if (!may_set(world, port, false, values))
        return false;
    VizScalar *scalars = calloc(port->width + 1, sizeof *scalars);
    if (!scalars)
        return viz_fail_memory(world);
    bool ok = true;
    for (int i = 0; ok && i < port->width; i++)
        ok = load_scalar(world, port, values, i, &scalars[i]);
    ok = ok && viz_world_set_value(world, input, scalars);
    free(scalars);
    return ok;
}

bool viz_world_get_stored(VizWorld *world, int input, void *values)
{
    const VizPort *port = &world->program->inputs[input];
    const VizScalar *scalars = viz_world_input(world, input);
    if (!is_present(world, port, values))
        return false;
    if (port->kind != VIZ_VALUE) {
        *(void **)values = NULL;
        return true;
    }
    for (int i = 0; i < port->width; i++) {
        if (port->scalar != VIZ_STRING) {
            viz_sample_store(values, port->stored, i, scalars[i]);
            continue;
        }
        const char *text = viz_string(world, scalars[i].integer);
        if (!text)
            return false;
        ((const char **)values)[i] = text;
    }
    return true;
}

/* Images, meshes and sequences. */

/* Consumes a handle, which is null after a message. */
static bool hold(VizWorld *world, int input, VizScalar handle)
{
    const VizPort *port = &world->program->inputs[input];
    if (viz_is_null_handle(port, handle))
        return blame_input(world, port);
    viz_change_setting(world, input, (VizSetting){.state = VIZ_HELD}, handle);
    return true;
}

/* The anatomical frame is that of the inputs still held. One that is being replaced, or is gone, has no say. */
static void find_frame(VizWorld *world, int replaced)
{
    world->frame = VIZ_FRAME_UNKNOWN;
    for (int i = 0; i < world->program->input_count && world->frame == VIZ_FRAME_UNKNOWN; i++) {
        const VizPort *port = &world->program->inputs[i];
        if (i != replaced && port->kind == VIZ_IMAGE && viz_held_array(world, i))
            world->frame = world->given[port->first].image->orientation.frame;
        if (i != replaced && viz_held_mesh(world, i))
            world->frame = viz_held_mesh(world, i)->orientation.frame;
    }
}

static int member_number(const VizWorld *world, const VizPort *table, int member)
{
    return (int)(table->members - world->program->inputs) + member;
}

bool viz_world_load(VizWorld *world, VizOrigin origin, const VizPort *port, VizScalar *handles)
{
    VizLoader loader = world->loader;
    return loader.load && origin.path ? loader.load(loader.data, world, origin.path, port, handles)
                                      : viz_load(world, origin, port, handles);
}

static bool read_input(VizWorld *world, int input, VizOrigin origin)
{
    const VizPort *port = &world->program->inputs[input];
    VizScalar *handles = calloc((size_t)port->member_count + 1, sizeof *handles);
    if (!handles)
        return viz_fail_memory(world);
    find_frame(world, input);
    bool ok = viz_world_load(world, origin, port, handles) || blame_input(world, port);
    if (ok && port->kind != VIZ_TABLE)
        hold(world, input, handles[0]);
    for (int i = 0; ok && i < port->member_count; i++)
        hold(world, member_number(world, port, i), handles[i]);
    free(handles);
    return ok;
}

bool viz_world_set_file(VizWorld *world, int input, const char *path)
{
    return may_set(world, &world->program->inputs[input], true, path) &&
           read_input(world, input, (VizOrigin){.path = path});
}

bool viz_world_set_nrrd(VizWorld *world, int input, const void *nrrd)
{
    return may_set(world, &world->program->inputs[input], true, nrrd) &&
           read_input(world, input, (VizOrigin){.nrrd = nrrd});
}

static bool check_data(VizWorld *world, const VizPort *port, const VizData *data, VizData *checked)
{
    if (!may_set(world, port, true, data))
        return false;
    bool ok = port->kind == VIZ_MESH ? viz_fail(world, "a mesh is not an array")
                                     : viz_check_foreign(world, port, data, checked);
    return ok || blame_input(world, port);
}

bool viz_world_copy(VizWorld *world, int input, const VizData *data)
{
    const VizPort *port = &world->program->inputs[input];
    VizData checked;
    if (data && data->is_block)
        return viz_fail(world, "a block must be borrowed, and each run copies it") || blame_input(world, port);
    return check_data(world, port, data, &checked) && hold(world, input, viz_take_foreign(world, port, &checked, true));
}

bool viz_world_borrow(VizWorld *world, int input, const VizData *data)
{
    const VizPort *port = &world->program->inputs[input];
    VizData checked;
    if (!check_data(world, port, data, &checked))
        return false;
    viz_change_setting(world, input, (VizSetting){.state = VIZ_BORROWED, .borrowed = checked}, (VizScalar){0});
    return true;
}

static VizMeshData *checked_mesh(VizWorld *world, const VizPort *port, const VizMeshData *data)
{
    if (!may_set(world, port, true, data))
        return NULL;
    VizMeshData *checked = viz_check_foreign_mesh(world, port, data);
    if (!checked)
        blame_input(world, port);
    return checked;
}

bool viz_world_copy_mesh(VizWorld *world, int input, const VizMeshData *data)
{
    const VizPort *port = &world->program->inputs[input];
    VizMeshData *checked = checked_mesh(world, port, data);
    if (!checked)
        return false;
    VizMesh *mesh = viz_take_foreign_cells(world, port, checked, true);
    mesh = viz_mesh_if(mesh, mesh && viz_take_foreign_fields(mesh, port, checked, true));
    free(checked);
    return hold(world, input, (VizScalar){.mesh = mesh});
}

bool viz_world_borrow_mesh(VizWorld *world, int input, const VizMeshData *data)
{
    VizMeshData *checked = checked_mesh(world, &world->program->inputs[input], data);
    if (checked)
        viz_change_setting(world, input, (VizSetting){.state = VIZ_BORROWED, .borrowed_mesh = checked}, (VizScalar){0});
    return checked;
}

/* At the start of each run. */

/* Between runs nothing else holds a fixed mesh, so its fields can change, and its caches stay. */
static VizMesh *take_up_mesh(VizWorld *world, const VizPort *port, const VizMeshData *data)
{
    VizMesh **kept = &world->given[port->first].mesh;
    VizMesh *mesh = *kept ? viz_mesh_retain(*kept) : viz_take_foreign_cells(world, port, data, false);
    if (data->is_fixed && !*kept)
        *kept = viz_mesh_retain(mesh);
    return viz_mesh_if(mesh, mesh && viz_take_foreign_fields(mesh, port, data, false));
}

static VizScalar take_up_array(VizWorld *world, int input, const VizData *data)
{
    const VizPort *port = &world->program->inputs[input];
    if (data->is_block && viz_rank_count(world) > 1)
        return viz_join_blocks(world, input, data);
    VizData whole = *data;
    whole.is_block = false;
    bool ok = !data->is_block || viz_check_foreign(world, port, &whole, &whole);
    for (int axis = 0; ok && data->is_block && port->kind == VIZ_IMAGE && axis < data->axis_count; axis++)
        ok = data->start[axis] == 0 || viz_fail(world, "the block does not start at 0, but no other rank has the rest");
    return ok ? viz_take_foreign(world, port, &whole, false) : (VizScalar){0};
}

static bool complete_input(VizWorld *world, int input)
{
    const VizPort *port = &world->program->inputs[input];
    const VizSetting *setting = &world->settings[input];
    if (setting->state == VIZ_BORROWED) {
        viz_replace_handle(port, &world->slots[port->first],
                           setting->borrowed_mesh
                               ? (VizScalar){.mesh = take_up_mesh(world, port, setting->borrowed_mesh)}
                               : take_up_array(world, input, &setting->borrowed));
        return !viz_is_null_handle(port, world->slots[port->first]) || blame_input(world, port);
    }
    if (setting->state == VIZ_HELD)
        return true;
    if (port->default_file)
        return viz_world_set_file(world, input, port->default_file);
    return port->has_default ||
           viz_fail(world, "input '%s' (%s) has no default, and was not set", port->name, port->type_name);
}

static bool complete_table(VizWorld *world, int input)
{
    const VizPort *table = &world->program->inputs[input], *members = table->members;
    int set = 0;
    for (int i = 0; i < table->member_count; i++)
        set += world->settings[member_number(world, table, i)].state != VIZ_UNSET;
    if (set == 0)
        return complete_input(world, input);
    const VizScalar *arrays = &world->slots[table->first];
    for (int i = 0; i < table->member_count; i++) {
        if (!complete_input(world, member_number(world, table, i)))
            return false;
        if (arrays[i].array->length != arrays[0].array->length)
            return viz_fail(world, "'%s' has %" PRId64 " elements, but '%s' has %" PRId64, members[i].name,
                            arrays[i].array->length, members[0].name, arrays[0].array->length) ||
                   blame_input(world, table);
    }
    return true;
}

bool viz_complete_inputs(VizWorld *world)
{
    for (int i = 0; i < world->program->input_count; i++)
        if (!(world->program->inputs[i].kind == VIZ_TABLE ? complete_table(world, i) : complete_input(world, i)))
            return false;
    find_frame(world, -1);
    return true;
}
