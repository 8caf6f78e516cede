#include "data/array.h"
#include "blocks/parts.h"
#include "data/remote.h"
#include "device/budget.h"
#include <inttypes.h>
#include <string.h>

static bool allocate_elements(VizWorld *world, bool on_device, size_t element_bytes, int64_t count, VizBuffer *buffer)
{
    size_t bytes;
    bool ok = !__builtin_mul_overflow(element_bytes, count, &bytes) &&
              (on_device ? viz_remote_try_allocate(world, bytes, buffer) : viz_world_allocate(world, bytes, buffer));
    if (!ok)
        viz_fail(world, "out of %smemory for %" PRId64 " elements of %zu bytes", on_device ? "device " : "", count,
                 element_bytes);
    return ok;
}

VizArray *viz_array_adopt(VizWorld *world, VizSampleType type, int width, int64_t length, void *data, VizBuffer buffer)
{
    VizArray *array = viz_handle_new(world, sizeof *array);
    if (!array) {
        viz_buffer_release(NULL, &buffer);
        return NULL;
    }
    array->handle.buffer = buffer;
    array->data = data;
    array->length = length;
    array->type = type;
    array->width = width;
    return array;
}

VizArray *viz_array_new_on(VizWorld *world, bool on_device, VizSampleType type, int width, int64_t length)
{
    VizArray *array = viz_array_adopt(world, type, width, length, NULL, (VizBuffer){0});
    if (!array)
        return NULL;
    VizBuffer *buffer = on_device ? &array->handle.remote : &array->handle.buffer;
    if (!allocate_elements(world, on_device, viz_array_element_bytes(array), length, buffer)) {
        viz_array_release(array);
        return NULL;
    }
    array->data = array->handle.buffer.start;
    return array;
}

VizArray *viz_array_new(VizWorld *world, VizSampleType type, int width, int64_t length)
{
    return viz_array_new_on(world, false, type, width, length);
}

VizArray *viz_array_empty(VizWorld *world, VizSampleType type, int width)
{
    return viz_array_new(world, type, width, 0);
}

VizArray *viz_array_retain(VizArray *array)
{
    array->handle.references++;
    return array;
}

void viz_array_release(VizArray *array)
{
    if (!array || --array->handle.references > 0)
        return;
    if (array->parts)
        viz_make_whole(array);
    viz_handle_free(&array->handle);
}

int64_t viz_array_length(const VizArray *array)
{
    return array->length;
}

void *const *viz_array_data_place(const VizArray *array)
{
    return array ? &array->data : NULL;
}

VizScalar viz_array_get(VizArray *array, int64_t index, int component)
{
    int64_t number = index * array->width + component;
    if (array->data)
        return viz_sample_load(array->data, array->type, number);
    return array->parts ? viz_array_get_partial(array, index, component) : viz_array_get_remote(array, number);
}

/* How many elements an array with one copy could hold where it is. Memory that is not its own cannot be written. */
static int64_t capacity(const VizArray *array)
{
    const VizBuffer *buffer = array->data ? &array->handle.buffer : &array->handle.remote;
    size_t element_bytes = viz_array_element_bytes(array);
    if (element_bytes == 0)
        return INT64_MAX;
    if (!viz_buffer_is_writable(buffer))
        return 0;
    const char *end = buffer->start + buffer->readable - VIZ_BUFFER_MARGIN;
    return (end - (array->data ? (const char *)array->data : buffer->start)) / (int64_t)element_bytes;
}

static bool move_elements(VizArray *array, int64_t new_capacity)
{
    VizWorld *world = array->handle.world;
    VizArray old = *array;
    VizBuffer buffer = {0};
    if (!allocate_elements(world, !array->data, viz_array_element_bytes(array), new_capacity, &buffer))
        return false;
    *(array->data ? &array->handle.buffer : &array->handle.remote) = buffer;
    array->data = array->handle.buffer.start;
    bool ok = viz_array_move_bytes(array, 0, &old, 0, viz_array_bytes(array));
    viz_buffer_release(NULL, &old.handle.buffer);
    viz_remote_release(world, &old.handle.remote);
    return ok;
}

bool viz_array_resize(VizArray *array, int64_t length)
{
    int64_t ample = array->length + array->length / 2;
    if (viz_array_remote(array) && !viz_array_only_on(array, true))
        return false;
    if (length > array->length && length > capacity(array) && !move_elements(array, length > ample ? length : ample))
        return false;
    array->length = length;
    return true;
}

bool viz_array_unshare(VizArray *array)
{
    if (viz_array_remote(array) && !viz_array_only_on(array, true))
        return false;
    return !viz_buffer_is_shared(array->data ? &array->handle.buffer : &array->handle.remote) ||
           move_elements(array, capacity(array));
}

VizArray *viz_array_copy_on(VizWorld *world, bool on_device, const VizArray *array, int64_t first, int64_t count,
                            int64_t length)
{
    size_t bytes = viz_array_element_bytes(array);
    VizArray *copy = viz_array_new_on(world, on_device, array->type, array->width, length);
    if (!copy || viz_array_move_bytes(copy, 0, array, (size_t)first * bytes, (size_t)count * bytes))
        return copy;
    viz_array_release(copy);
    return NULL;
}

VizArray *viz_array_copy(VizWorld *world, const VizArray *array, int64_t length)
{
    return viz_array_copy_on(world, !array->data, array, 0, array->length, length);
}

/* The array, or a copy if something else holds it, with room for `count` more elements. Consumes `array`. */
static VizArray *lengthened(VizWorld *world, bool on_device, VizArray *array, int64_t count)
{
    int64_t length = array->length + count;
    VizArray *result = NULL;
    if (length > INT32_MAX) {
        viz_fail(world, "a sequence would have %" PRId64 " elements, but must have fewer than 2^31", length);
    } else if (array->handle.references > 1) {
        result = viz_array_copy_on(world, on_device, array, 0, array->length, length);
    } else {
        /* Moving to the device counts as a use there, but a loop of appends must still bring it back. */
        int touches = array->touches;
        bool is_placed = !(on_device || viz_array_remote(array)) || viz_array_only_on(array, on_device);
        if (is_placed && viz_array_resize(array, length)) {
            array->touches = touches;
            return array;
        }
    }
    viz_array_release(array);
    return result;
}

/* The tail may be the array itself, whose elements may move as it grows. */
static VizArray *followed_by(VizWorld *world, bool on_device, VizArray *array, const VizArray *tail)
{
    size_t bytes = viz_array_element_bytes(array), before = (size_t)array->length * bytes;
    int64_t count = tail->length;
    VizArray *result = lengthened(world, on_device, array, count);
    if (!result || viz_array_move_bytes(result, before, tail == array ? result : tail, 0, (size_t)count * bytes))
        return result;
    viz_array_release(result);
    return NULL;
}

VizArray *viz_array_append(VizWorld *world, VizArray *array, const void *elements, int64_t count)
{
    const VizArray tail = {.data = (void *)elements, .length = count};
    if (!viz_array_complete(array))
        return NULL;
    return count == 0 ? array : followed_by(world, viz_array_stays_on_device(array), array, &tail);
}

VizArray *viz_array_concat(VizWorld *world, VizArray *array, VizArray *tail)
{
    if (!viz_array_complete(array) || !viz_array_complete(tail))
        return NULL;
    return tail->length == 0 ? array : followed_by(world, !tail->data || viz_array_stays_on_device(array), array, tail);
}

VizArray *viz_array_cast(VizWorld *world, VizArray *array, VizSampleType type)
{
    if (array->type == type)
        return array;
    VizArray *result = viz_array_new(world, type, array->width, array->length);
    if (result)
        viz_samples_cast(result->data, type, array->data, array->type, array->length * array->width);
    viz_array_release(array);
    return result;
}

static bool holds_bools(const VizArray *array)
{
    if (array->type != VIZ_UINT8)
        return false;
    uint8_t bits = 0;
    for (int64_t i = 0; i < array->length * array->width; i++)
        bits |= ((const uint8_t *)array->data)[i];
    return bits <= 1;
}

VizArray *viz_array_as_elements(VizWorld *world, VizArray *array, VizSampleType type)
{
    if (type != VIZ_UINT8 || holds_bools(array))
        return viz_array_cast(world, array, type);
    VizArray *bools = viz_array_new(world, VIZ_UINT8, array->width, array->length);
    for (int64_t i = 0; bools && i < array->length * array->width; i++)
        ((uint8_t *)bools->data)[i] = viz_sample_as_double(array->data, array->type, i) != 0;
    viz_array_release(array);
    return bools;
}
