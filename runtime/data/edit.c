/* Arrays that host code and kernels write into, and parts of arrays. */
#include "data/array.h"
#include "viz/host.h"
#include <string.h>

VizArray *viz_array_blank(VizWorld *world, VizSampleType type, int width, int64_t length, int site)
{
    VizArray *array = length <= INT32_MAX ? viz_array_new(world, type, width, length < 0 ? 0 : length) : NULL;
    if (!array)
        viz_host_fault(world, site, length, 0);
    return array;
}

VizArray *viz_array_slice(VizWorld *world, const VizArray *array, int64_t first, int64_t count)
{
    size_t bytes = viz_array_element_bytes(array);
    VizArray *copy = viz_array_new(world, array->type, array->width, count);
    if (copy)
        memcpy(copy->data, (const char *)array->data + (size_t)first * bytes, (size_t)count * bytes);
    return copy;
}

VizArray *viz_array_own(VizWorld *world, VizArray *array)
{
    const VizBuffer *buffer = &array->handle.buffer;
    if (array->handle.references == 1 && viz_buffer_is_writable(buffer) && !viz_buffer_is_shared(buffer))
        return array;
    VizArray *copy = viz_array_slice(world, array, 0, array->length);
    viz_array_release(array);
    return copy;
}

void viz_array_set(VizArray *array, int64_t index, int component, VizScalar value)
{
    viz_sample_store(array->data, array->type, index * array->width + component, value);
}
