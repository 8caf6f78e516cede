/* Keeping an array's copies current, with a transfer only when the other side needs the data. */
#include "data/array.h"
#include "data/remote.h"
#include "device/budget.h"
#include <string.h>

enum {
    FEW_TOUCHES = 8,       /* host code that comes back more often is in a loop, and the whole array should move */
    SMALL_BYTES = 64 << 10 /* so much moves as quickly as one number */
};

static bool try_download(VizArray *array)
{
    VizWorld *world = array->handle.world;
    VizBuffer buffer;
    if (!viz_world_allocate(world, viz_array_bytes(array), &buffer))
        return false;
    if (!viz_remote_copy(world, buffer.start, viz_array_remote(array), viz_array_bytes(array), VIZ_DOWNLOAD)) {
        viz_buffer_release(NULL, &buffer);
        return false;
    }
    array->handle.buffer = buffer;
    array->data = buffer.start;
    return true;
}

bool viz_array_to_host(VizArray *array)
{
    if (!viz_array_complete(array))
        return false;
    return array->data || try_download(array) ||
           viz_fail(array->handle.world, "out of memory for %zu bytes from the device", viz_array_bytes(array));
}

bool viz_array_to_device(VizArray *array)
{
    VizWorld *world = array->handle.world;
    array->touches = 0;
    if (!viz_array_complete(array))
        return false;
    return viz_array_remote(array) ||
           (viz_remote_allocate(world, viz_array_bytes(array), &array->handle.remote) &&
            viz_remote_copy(world, viz_array_remote(array), array->data, viz_array_bytes(array), VIZ_UPLOAD));
}

bool viz_array_only_on(VizArray *array, bool device)
{
    if (!(device ? viz_array_to_device(array) : viz_array_to_host(array)))
        return false;
    if (device) {
        viz_buffer_release(&array->handle.world->pool, &array->handle.buffer);
        array->data = NULL;
    } else {
        viz_remote_release(array->handle.world, &array->handle.remote);
    }
    return true;
}

bool viz_array_stays_on_device(VizArray *array)
{
    return viz_array_remote(array) && (!array->data || viz_array_bytes(array) > SMALL_BYTES) &&
           array->touches++ < FEW_TOUCHES;
}

bool viz_array_move_bytes(VizArray *to, size_t to_offset, const VizArray *from, size_t from_offset, size_t bytes)
{
    VizWorld *world = to->handle.world;
    if (to->data && from->data) {
        memcpy((char *)to->data + to_offset, (const char *)from->data + from_offset, bytes);
        return true;
    }
    char *target = to->data ? to->data : viz_array_remote(to);
    const char *source = viz_array_remote(from) ? viz_array_remote(from) : from->data;
    VizDirection direction = to->data ? VIZ_DOWNLOAD : viz_array_remote(from) ? VIZ_WITHIN : VIZ_UPLOAD;
    return viz_remote_copy(world, target + to_offset, source + from_offset, bytes, direction);
}

/* If the array cannot move, its numbers still can. If they cannot, the world is broken, and the value does not count.
 */
VizScalar viz_array_get_remote(VizArray *array, int64_t number)
{
    size_t bytes = viz_sample_bytes(array->type);
    if ((viz_array_bytes(array) <= SMALL_BYTES || !viz_array_stays_on_device(array)) && try_download(array))
        return viz_sample_load(array->data, array->type, number);
    VizScalar stored = {0};
    viz_remote_copy(array->handle.world, &stored, viz_array_remote(array) + (size_t)number * bytes, bytes,
                    VIZ_DOWNLOAD);
    return viz_sample_load(&stored, array->type, 0);
}

void viz_array_set_remote(VizArray *array, int64_t number, VizScalar value)
{
    size_t bytes = viz_sample_bytes(array->type);
    if (!viz_array_stays_on_device(array) && (array->data || try_download(array))) {
        viz_array_only_on(array, false);
        return;
    }
    VizScalar stored;
    viz_sample_store(&stored, array->type, 0, value);
    viz_remote_copy(array->handle.world, viz_array_remote(array) + (size_t)number * bytes, &stored, bytes, VIZ_UPLOAD);
}

void *viz_to_read(VizArray *array)
{
    if (!array || !viz_is_accelerated(array->handle.world))
        return array && viz_array_complete(array) ? array->data : NULL;
    return viz_array_to_device(array) ? viz_array_remote(array) : NULL;
}

void *viz_to_write(VizArray *array)
{
    if (!array || !viz_is_accelerated(array->handle.world))
        return array && viz_array_complete(array) ? array->data : NULL;
    return viz_array_only_on(array, true) ? viz_array_remote(array) : NULL;
}
