/* Setting a world's inputs, and keeping them for the next run. */
#include "api/inputs.h"
#include "api/foreign.h"
#include "api/foreign_mesh.h"
#include "api/stage.h"
#include "data/mesh_parts.h"
#include "data/strings.h"
#include "io/load.h"
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

const VizScalar *viz_world_input(const VizWorld *world, int input)
{
    return &world->slots[world->program->inputs[input].first];
}

/* The members of tables are set and kept as inputs of their own. */
static int setting_count(const VizWorld *world)
{
    return world->program->input_count + world->program->input_member_count;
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

static bool is_null(const VizPort *port, VizScalar handle)
{
    return port->kind == VIZ_IMAGE ? !handle.image : port->kind == VIZ_MESH ? !handle.mesh : !handle.array;
}

static VizScalar retained(const VizPort *port, VizScalar handle)
{
    if (is_null(port, handle))
        return handle;
    if (port->kind == VIZ_MESH)
        return (VizScalar){.mesh = viz_mesh_retain(handle.mesh)};
    return port->kind == VIZ_IMAGE ? (VizScalar){.image = viz_image_retain(handle.image)}
                                   : (VizScalar){.array = viz_array_retain(handle.array)};
}

/* Consumes `handle`. */
static void replace(const VizPort *port, VizScalar *home, VizScalar handle)
{
    if (port->kind == VIZ_IMAGE)
        viz_image_release(home->image);
    else if (port->kind == VIZ_MESH)
        viz_mesh_release(home->mesh);
    else
        viz_array_release(home->array);
    *home = handle;
}

/* Consumes `handle`, which is null unless the input is to be held. */
static void change_setting(VizWorld *world, int input, VizSetting setting, VizScalar handle)
{
    const VizPort *port = &world->program->inputs[input];
    replace(port, &world->slots[port->first], retained(port, handle));
    replace(port, &world->given[port->first], handle);
    free(world->settings[input].borrowed_mesh);
    world->settings[input] = setting;
}

/* Consumes a handle, which is null after a message. */
static bool hold(VizWorld *world, int input, VizScalar handle)
{
    const VizPort *port = &world->program->inputs[input];
    if (is_null(port, handle))
        return blame_input(world, port);
    change_setting(world, input, (VizSetting){.state = VIZ_HELD}, handle);
    return true;
}

/* The array behind an input's setting, or NULL. */
static VizArray *held_array(const VizWorld *world, int input)
{
    const VizPort *port = &world->program->inputs[input];
    if (port->kind == VIZ_VALUE || port->kind == VIZ_MESH || world->settings[input].state != VIZ_HELD)
        return NULL;
    VizScalar handle = world->given[port->first];
    return port->kind == VIZ_IMAGE ? handle.image->samples : handle.array;
}

/* The same for a mesh. A borrowed one that is fixed is held too, from its first run on. */
static VizMesh *held_mesh(const VizWorld *world, int input)
{
    const VizPort *port = &world->program->inputs[input];
    return port->kind == VIZ_MESH ? world->given[port->first].mesh : NULL;
}

/* The anatomical frame is that of the inputs still held. One that is being replaced, or is gone, has no say. */
static void find_frame(VizWorld *world, int replaced)
{
    world->frame = VIZ_FRAME_UNKNOWN;
    for (int i = 0; i < world->program->input_count && world->frame == VIZ_FRAME_UNKNOWN; i++) {
        const VizPort *port = &world->program->inputs[i];
        if (i != replaced && port->kind == VIZ_IMAGE && held_array(world, i))
            world->frame = world->given[port->first].image->orientation.frame;
        if (i != replaced && held_mesh(world, i))
            world->frame = held_mesh(world, i)->orientation.frame;
    }
}

static int member_number(const VizWorld *world, const VizPort *table, int member)
{
    return (int)(table->members - world->program->inputs) + member;
}

static bool read_input(VizWorld *world, int input, VizOrigin origin)
{
    const VizPort *port = &world->program->inputs[input];
    VizScalar *handles = calloc((size_t)port->member_count + 1, sizeof *handles);
    if (!handles)
        return viz_fail_memory(world);
    find_frame(world, input);
    bool ok = viz_load(world, origin, port, handles) || blame_input(world, port);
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
    return check_data(world, port, data, &checked) && hold(world, input, viz_take_foreign(world, port, &checked, true));
}

bool viz_world_borrow(VizWorld *world, int input, const VizData *data)
{
    const VizPort *port = &world->program->inputs[input];
    VizData checked;
    if (!check_data(world, port, data, &checked))
        return false;
    change_setting(world, input, (VizSetting){.state = VIZ_BORROWED, .borrowed = checked}, (VizScalar){0});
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
        change_setting(world, input, (VizSetting){.state = VIZ_BORROWED, .borrowed_mesh = checked}, (VizScalar){0});
    return checked;
}

void viz_free_settings(VizWorld *world)
{
    for (int i = 0; world->settings && i < setting_count(world); i++)
        free(world->settings[i].borrowed_mesh);
    free(world->settings);
}

/* From one run to the next. */

/* Between runs nothing else holds a fixed mesh, so its fields can change, and its caches stay. */
static VizMesh *take_up_mesh(VizWorld *world, const VizPort *port, const VizMeshData *data)
{
    VizMesh **kept = &world->given[port->first].mesh;
    VizMesh *mesh = *kept ? viz_mesh_retain(*kept) : viz_take_foreign_cells(world, port, data, false);
    if (data->is_fixed && !*kept)
        *kept = viz_mesh_retain(mesh);
    return viz_mesh_if(mesh, mesh && viz_take_foreign_fields(mesh, port, data, false));
}

static bool complete_input(VizWorld *world, int input)
{
    const VizPort *port = &world->program->inputs[input];
    const VizSetting *setting = &world->settings[input];
    if (setting->state == VIZ_BORROWED) {
        replace(port, &world->slots[port->first],
                setting->borrowed_mesh ? (VizScalar){.mesh = take_up_mesh(world, port, setting->borrowed_mesh)}
                                       : viz_take_foreign(world, port, &setting->borrowed, false));
        return !is_null(port, world->slots[port->first]) || blame_input(world, port);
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

/* A run that failed has left references that nothing holds, so all are counted afresh. */
static void keep_only_held_handles(VizWorld *world)
{
    for (VizHandle *handle = world->handles; handle; handle = handle->next)
        handle->references = 0;
    for (int i = 0; i < setting_count(world); i++) {
        const VizPort *port = &world->program->inputs[i];
        VizArray *array = held_array(world, i);
        if (array)
            viz_array_retain(array);
        if (array && port->kind == VIZ_IMAGE)
            viz_image_retain(world->given[port->first].image);
        if (held_mesh(world, i))
            viz_mesh_retain_arrays(viz_mesh_retain(held_mesh(world, i)));
    }
    for (VizHandle *handle = world->handles, *next; handle; handle = next) {
        next = handle->next;
        if (handle->references == 0)
            viz_handle_free(handle);
    }
}

static int64_t marked(VizWorld *world, int64_t number)
{
    viz_strings_mark(world, number);
    return number;
}

static int64_t renumbered(VizWorld *world, int64_t number)
{
    return viz_strings_renumbered(world, number);
}

static void map_held_strings(VizWorld *world, int64_t (*map)(VizWorld *, int64_t))
{
    for (int i = 0; i < setting_count(world); i++) {
        const VizPort *port = &world->program->inputs[i];
        if (port->scalar != VIZ_STRING || world->settings[i].state != VIZ_HELD)
            continue;
        VizArray *array = held_array(world, i);
        if (array)
            viz_array_only_on(array, false);
        for (int slot = port->first; !array && slot < port->first + port->width; slot++)
            world->given[slot].integer = map(world, world->given[slot].integer);
        for (int64_t k = 0; array && k < array->length * array->width; k++)
            ((int32_t *)array->data)[k] = (int32_t)map(world, ((int32_t *)array->data)[k]);
    }
}

static void keep_only_held_strings(VizWorld *world)
{
    map_held_strings(world, marked);
    viz_strings_sweep(world);
    map_held_strings(world, renumbered);
}

void viz_keep_only_settings(VizWorld *world)
{
    /* A broken accelerator skips work, so what was built then may be unfinished. */
    for (int i = 0; viz_is_broken(world) && i < setting_count(world); i++)
        if (held_mesh(world, i))
            viz_mesh_drop_caches(held_mesh(world, i));
    keep_only_held_handles(world);
    keep_only_held_strings(world);
    memset(world->slots, 0, sizeof *world->slots * (size_t)world->program->slot_count);
}

void viz_restore_settings(VizWorld *world)
{
    for (int i = 0; i < setting_count(world); i++) {
        const VizPort *port = &world->program->inputs[i];
        if (world->settings[i].state != VIZ_HELD)
            continue;
        if (port->kind == VIZ_VALUE)
            memcpy(&world->slots[port->first], &world->given[port->first], sizeof(VizScalar) * (size_t)port->width);
        else
            replace(port, &world->slots[port->first], retained(port, world->given[port->first]));
    }
}

bool viz_is_in_settings(const VizWorld *world, const VizArray *array)
{
    for (int i = 0; i < setting_count(world); i++) {
        const VizMesh *mesh = held_mesh(world, i);
        for (int part = 0; mesh && part < viz_mesh_part_count(mesh); part++)
            if (viz_mesh_part(mesh, part) == array)
                return true;
        if (held_array(world, i) == array)
            return true;
    }
    return false;
}
