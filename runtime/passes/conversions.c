/* An image or an array in another sample type. */
#include "data/image.h"
#include "data/remote.h"
#include "passes/run.h"

VizImage *viz_image_stored_as(VizWorld *world, VizImage *image, VizSampleType type)
{
    if (image->samples->type == type)
        return viz_image_retain(image);
    VizDevice *device = viz_device(world);
    VizArray *from = device ? viz_image_samples(world, image) : NULL;
    VizArray *to = from ? viz_padded_array(world, type, from->width, from->length) : NULL;
    if (to)
        VIZ_RUN(device, convert, from->length * from->width, .to = viz_to_write(to), .from = viz_to_read(from),
                .to_type = type, .from_type = from->type,
                .conversion = viz_sample_is_real(type) ? VIZ_AS_CAST : VIZ_AS_ROUNDED, .axis_count = 1,
                .strides = {(int64_t)viz_sample_bytes(from->type)});
    VizImage *result = to ? viz_image_with_samples(world, image, to) : NULL;
    viz_array_release(from);
    viz_array_release(to);
    return result;
}

VizArray *viz_array_in_type(VizWorld *world, VizArray *array, VizSampleType type)
{
    /* The CPU's threads share the work of making many floats. An accelerator converts only what it alone has. */
    enum { MANY = 65536 };
    bool is_shared = type == VIZ_FLOAT && array->length >= MANY && !viz_is_accelerated(world);
    if ((array->data && !is_shared) || (array->type == type && type != VIZ_UINT8))
        return viz_array_as_elements(world, viz_array_retain(array), type);
    VizDevice *device = viz_device(world);
    VizArray *to = device ? viz_padded_array(world, type, array->width, array->length) : NULL;
    if (to)
        VIZ_RUN(device, convert, array->length * array->width, .to = viz_to_write(to), .from = viz_to_read(array),
                .to_type = type, .from_type = array->type, .conversion = type == VIZ_UINT8 ? VIZ_AS_BOOL : VIZ_AS_CAST,
                .axis_count = 1, .strides = {(int64_t)viz_sample_bytes(array->type)});
    return to;
}
