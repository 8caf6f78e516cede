#include "api/settings.h"
#include "data/strings.h"
#include <stdlib.h>
#include <string.h>

/* The members of tables are set and kept as inputs of their own. */
static int setting_count(const VizWorld *world)
{
    return world->program->input_count + world->program->input_member_count;
}

bool viz_is_null_handle(const VizPort *port, VizScalar handle)
{
    return port->kind == VIZ_IMAGE ? !handle.image : port->kind == VIZ_MESH ? !handle.mesh : !handle.array;
}

static VizScalar retained(const VizPort *port, VizScalar handle)
{
    if (viz_is_null_handle(port, handle))
        return handle;
    if (port->kind == VIZ_MESH)
        return (VizScalar){.mesh = viz_mesh_retain(handle.mesh)};
    return port->kind == VIZ_IMAGE ? (VizScalar){.image = viz_image_retain(handle.image)}
                                   : (VizScalar){.array = viz_array_retain(handle.array)};
}

void viz_replace_handle(const VizPort *port, VizScalar *home, VizScalar handle)
{
    if (port->kind == VIZ_IMAGE)
        viz_image_release(home->image);
    else if (port->kind == VIZ_MESH)
        viz_mesh_release(home->mesh);
    else
        viz_array_release(home->array);
    *home = handle;
}

void viz_change_setting(VizWorld *world, int input, VizSetting setting, VizScalar handle)
{
    const VizPort *port = &world->program->inputs[input];
    viz_replace_handle(port, &world->slots[port->first], retained(port, handle));
    viz_replace_handle(port, &world->given[port->first], handle);
    free(world->settings[input].borrowed_mesh);
    world->settings[input] = setting;
}

VizArray *viz_held_array(const VizWorld *world, int input)
{
    const VizPort *port = &world->program->inputs[input];
    if (port->kind == VIZ_VALUE || port->kind == VIZ_MESH || world->settings[input].state != VIZ_HELD)
        return NULL;
    VizScalar handle = world->given[port->first];
    return port->kind == VIZ_IMAGE ? handle.image->samples : handle.array;
}

VizMesh *viz_held_mesh(const VizWorld *world, int input)
{
    const VizPort *port = &world->program->inputs[input];
    return port->kind == VIZ_MESH ? world->given[port->first].mesh : NULL;
}

void viz_free_settings(VizWorld *world)
{
    for (int i = 0; world->settings && i < setting_count(world); i++)
        free(world->settings[i].borrowed_mesh);
    free(world->settings);
}

/* A run that failed has left references that nothing holds, so all are counted afresh. */
static void keep_only_held_handles(VizWorld *world)
{
    for (VizHandle *handle = world->handles; handle; handle = handle->next)
        handle->references = 0;
    for (int i = 0; i < setting_count(world); i++) {
        const VizPort *port = &world->program->inputs[i];
        VizArray *array = viz_held_array(world, i);
        if (array)
            viz_array_retain(array);
        if (array && port->kind == VIZ_IMAGE)
            viz_image_retain(world->given[port->first].image);
        if (viz_held_mesh(world, i))
            viz_mesh_retain_arrays(viz_mesh_retain(viz_held_mesh(world, i)));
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
        VizArray *array = viz_held_array(world, i);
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
        if (viz_held_mesh(world, i))
            viz_mesh_drop_caches(viz_held_mesh(world, i));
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
            viz_replace_handle(port, &world->slots[port->first], retained(port, world->given[port->first]));
    }
}

bool viz_is_in_settings(const VizWorld *world, const VizArray *array)
{
    for (int i = 0; i < setting_count(world); i++) {
        const VizMesh *mesh = viz_held_mesh(world, i);
        for (int part = 0; mesh && part < viz_mesh_part_count(mesh); part++)
            if (viz_mesh_part(mesh, part) == array)
                return true;
        if (viz_held_array(world, i) == array)
            return true;
    }
    return false;
}
