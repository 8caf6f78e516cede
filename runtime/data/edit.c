/* Arrays that host code and kernels write into, and parts of arrays. */
#include "blocks/ranks.h"
#include "data/array.h"
#include "data/remote.h"

VizArray *viz_array_blank(VizWorld *world, VizSampleType type, int width, int64_t length, int site)
{
    VizArray *array = length <= INT32_MAX
                          ? viz_array_new_on(world, viz_is_accelerated(world), type, width, length < 0 ? 0 : length)
                          : NULL;
    if (!array && length <= INT32_MAX && viz_is_accelerated(world))
        viz_blame_site(world, site);
    else if (!array)
        viz_host_fault(world, site, length, 0);
    /* Ranks tell each other which bits they have changed, so all must start alike. */
    else if (viz_rank_count(world) > 1 && array->data)
        viz_buffer_clear(&array->handle.buffer);
    return array;
}

VizArray *viz_array_slice(VizWorld *world, VizArray *array, int64_t first, int64_t count)
{
    if (!viz_array_complete(array))
        return NULL;
    return viz_array_copy_on(world, viz_array_stays_on_device(array) || !array->data, array, first, count, count);
}

static bool may_be_written(const VizBuffer *buffer)
{
    return !buffer->start || (viz_buffer_is_writable(buffer) && !viz_buffer_is_shared(buffer));
}

VizArray *viz_array_own(VizWorld *world, VizArray *array)
{
    if (!viz_array_complete(array))
        return NULL;
    if (array->handle.references == 1 && may_be_written(&array->handle.buffer) && may_be_written(&array->handle.remote))
        return array;
    VizArray *copy = viz_array_slice(world, array, 0, array->length);
    viz_array_release(array);
    return copy;
}

void viz_array_set(VizArray *array, int64_t index, int component, VizScalar value)
{
    int64_t number = index * array->width + component;
    if (!viz_array_complete(array))
        viz_break(array->handle.world, "%s", viz_world_error(array->handle.world));
    if (viz_array_remote(array))
        viz_array_set_remote(array, number, value);
    if (array->data)
        viz_sample_store(array->data, array->type, number, value);
}
