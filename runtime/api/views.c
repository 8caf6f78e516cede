/* What a host program may do with a view, on any thread, and even once its world is gone. */
#include "data/adapter.h"
#include "data/buffer.h"
#include "data/samples.h"
#include "viz/instance.h"
#include <stdlib.h>
#include <string.h>

void viz_data_release(VizData *data)
{
    if (!data)
        return;
    viz_share_release(data->owner);
    *data = (VizData){0};
}

void viz_mesh_data_release(VizMeshData *data)
{
    if (!data)
        return;
    VizData *parts[] = {&data->axes[0], &data->axes[1], &data->axes[2], &data->coords,
                        &data->ids,     &data->shapes,  &data->offsets};
    for (size_t i = 0; i < sizeof parts / sizeof(VizData *); i++)
        viz_data_release(parts[i]);
    VizFieldData *fields = data->owner;
    for (int i = 0; fields && i < data->point_field_count + data->cell_field_count; i++)
        viz_data_release(&fields[i].values);
    free(fields);
    *data = (VizMeshData){0};
}

const char *viz_data_download(const VizProgram *program, const VizData *data, void *to)
{
    if (!data || !data->data || data->axis_count < 0 || data->axis_count > VIZ_MAX_AXES ||
        (data->is_on_device && !program->adapter))
        return "the array is not a view that this library gave";
    size_t bytes = viz_sample_bytes(data->type) * (size_t)data->components;
    for (int axis = 0; axis < data->axis_count; axis++)
        bytes *= (size_t)data->sizes[axis];
    if (bytes == 0)
        return NULL;
    if (!to)
        return "a null pointer was given";
    if (data->is_on_device)
        return program->adapter->retrieve(data->device, to, data->data, bytes);
    memcpy(to, data->data, bytes);
    return NULL;
}
