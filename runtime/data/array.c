#include "data/array.h"
#include <inttypes.h>
#include <string.h>

static bool allocate_elements(VizWorld *world, size_t element_bytes, int64_t count, VizBuffer *buffer)
{
    size_t bytes;
    bool ok = !__builtin_mul_overflow(element_bytes, count, &bytes) && viz_buffer_allocate(&world->pool, bytes, buffer);
    if (!ok)
        viz_fail(world, "out of memory for %" PRId64 " elements of %zu bytes", count, element_bytes);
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

VizArray *viz_array_new(VizWorld *world, VizSampleType type, int width, int64_t length)
{
    VizBuffer buffer = {0};
    if (!allocate_elements(world, viz_sample_bytes(type) * (size_t)width, length, &buffer))
        return NULL;
    return viz_array_adopt(world, type, width, length, buffer.start, buffer);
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
    if (array && --array->handle.references == 0)
        viz_handle_free(&array->handle);
}

int64_t viz_array_length(const VizArray *array)
{
    return array->length;
}

VizScalar viz_array_get(const VizArray *array, int64_t index, int component)
{
    return viz_sample_load(array->data, array->type, index * array->width + component);
}

/* How many elements the array could hold where it is. Memory that is not its own cannot be written. */
static int64_t capacity(const VizArray *array)
{
    const VizBuffer *buffer = &array->handle.buffer;
    size_t element_bytes = viz_array_element_bytes(array);
    if (element_bytes == 0)
        return INT64_MAX;
    if (!viz_buffer_is_writable(buffer))
        return 0;
    const char *end = buffer->start + buffer->readable - VIZ_BUFFER_MARGIN;
    return (end - (const char *)array->data) / (int64_t)element_bytes;
}

static bool move_elements(VizArray *array, int64_t new_capacity)
{
    size_t element_bytes = viz_array_element_bytes(array);
    VizBuffer buffer = {0};
    if (!allocate_elements(array->handle.world, element_bytes, new_capacity, &buffer))
        return false;
    memcpy(buffer.start, array->data, (size_t)array->length * element_bytes);
    viz_buffer_release(NULL, &array->handle.buffer);
    array->handle.buffer = buffer;
    array->data = buffer.start;
    return true;
}

bool viz_array_resize(VizArray *array, int64_t length)
{
    int64_t ample = array->length + array->length / 2;
    if (length > array->length && length > capacity(array) && !move_elements(array, length > ample ? length : ample))
        return false;
    array->length = length;
    return true;
}

bool viz_array_unshare(VizArray *array)
{
    return !viz_buffer_is_shared(&array->handle.buffer) || move_elements(array, capacity(array));
}

VizArray *viz_array_copy(VizWorld *world, const VizArray *array, int64_t length)
{
    VizArray *copy = viz_array_new(world, array->type, array->width, length);
    if (copy)
        memcpy(copy->data, array->data, (size_t)array->length * viz_array_element_bytes(array));
    return copy;
}

/* The array, or a copy if something else holds it, with room for `count` more elements. Consumes `array`. */
static VizArray *lengthened(VizWorld *world, VizArray *array, int64_t count)
{
    int64_t length = array->length + count;
    VizArray *result = NULL;
    if (length > INT32_MAX) {
        viz_fail(world, "a sequence would have %" PRId64 " elements, but must have fewer than 2^31", length);
    } else if (array->handle.references > 1) {
        result = viz_array_copy(world, array, length);
    } else if (viz_array_resize(array, length)) {
        return array;
    }
    viz_array_release(array);
    return result;
}

static void set_last_elements(VizArray *array, const void *elements, int64_t count)
{
    size_t element_bytes = viz_array_element_bytes(array);
    memcpy((char *)array->data + (size_t)(array->length - count) * element_bytes, elements,
           (size_t)count * element_bytes);
}

VizArray *viz_array_append(VizWorld *world, VizArray *array, const void *elements, int64_t count)
{
    if (count == 0)
        return array;
    array = lengthened(world, array, count);
    if (array)
        set_last_elements(array, elements, count);
    return array;
}

VizArray *viz_array_concat(VizWorld *world, VizArray *array, const VizArray *tail)
{
    if (tail != array)
        return viz_array_append(world, array, tail->data, tail->length);
    /* The elements to be added may move as the array grows. */
    int64_t count = array->length;
    array = lengthened(world, array, count);
    if (array)
        set_last_elements(array, array->data, count);
    return array;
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
