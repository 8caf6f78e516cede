/* A world's messages and handles. */
#include "data/world.h"
#include "data/remote.h"
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

VizScalar *viz_slots(VizWorld *world)
{
    return world->slots;
}

const char *viz_world_error(const VizWorld *world)
{
    return viz_is_broken(world) ? world->breakage : world->error;
}

bool viz_fail(VizWorld *world, const char *format, ...)
{
    char message[VIZ_ERROR_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    memcpy(world->error, message, sizeof message);
    return false;
}

bool viz_break(VizWorld *world, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    if (!viz_is_broken(world))
        vsnprintf(world->breakage, sizeof world->breakage, format, arguments);
    va_end(arguments);
    return false;
}

bool viz_may_go_on(VizWorld *world)
{
    return !viz_is_broken(world) && (!viz_is_cancelled(world) || viz_fail(world, "the run was cancelled"));
}

bool viz_fail_within(VizWorld *world, const char *format, ...)
{
    char context[VIZ_ERROR_BYTES / 2];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(context, sizeof context, format, arguments);
    va_end(arguments);
    return viz_fail(world, "%s: %s", context, world->error);
}

void *viz_handle_new(VizWorld *world, size_t bytes)
{
    VizHandle *handle = calloc(1, bytes);
    if (!handle) {
        viz_fail_memory(world);
        return NULL;
    }
    *handle = (VizHandle){.next = world->handles, .world = world, .references = 1};
    if (handle->next)
        handle->next->previous = handle;
    world->handles = handle;
    return handle;
}

void viz_handle_free(VizHandle *handle)
{
    VizWorld *world = handle->world;
    if (handle->previous)
        handle->previous->next = handle->next;
    else
        world->handles = handle->next;
    if (handle->next)
        handle->next->previous = handle->previous;
    viz_buffer_release(&world->pool, &handle->buffer);
    viz_remote_release(world, &handle->remote);
    free(handle);
}
