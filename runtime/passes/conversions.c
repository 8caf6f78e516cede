/* An image or an array in another sample type. */
#include "passes/conversions.h"
#include "accelerator/accelerator.h"
#include "blocks/ranks.h"
#include "data/remote.h"
#include "passes/run.h"

enum { CONVERSION_COST = 4 };

static VizConversion conversion_of_samples(VizSampleType to)
{
    return viz_sample_is_real(to) ? VIZ_AS_CAST : VIZ_AS_ROUNDED;
}

static VizPass_convert conversion_pass(VizSampleType from, VizSampleType to, VizConversion conversion)
{
    return (VizPass_convert){.to_type = to,
                             .from_type = from,
                             .conversion = conversion,
                             .axis_count = 1,
                             .strides = {(int64_t)viz_sample_bytes(from)}};
}

void viz_convert_row(const VizWindow *from, const int64_t first[3], int64_t count, void *to, VizSampleType type)
{
    VizPass_convert pass = conversion_pass(from->type, type, conversion_of_samples(type));
    int64_t offset = first[0] * from->stride[0] + first[1] * from->stride[1] + first[2] * from->stride[2];
    pass.to = to;
    pass.from = from->origin + offset * pass.strides[0];
    viz_pass_convert(&pass, (VizStretch){0, count * from->components, 1, NULL});
}

static void convert_box(const VizArguments *arguments, const VizBox *box, VizWorker *worker, VizScalar *partials)
{
    (void)worker;
    (void)partials;
    VizSampleType type = *(const VizSampleType *)arguments->scalars;
    size_t sample_bytes = (size_t)arguments->windows->components * viz_sample_bytes(type);
    for (int64_t z = box->lo[2]; z < box->hi[2]; z++)
        for (int64_t y = box->lo[1]; y < box->hi[1]; y++) {
            int64_t element = box->lo[0] + arguments->extent[0] * (y + arguments->extent[1] * z);
            viz_convert_row(arguments->windows, (int64_t[]){box->lo[0], y, z}, box->hi[0] - box->lo[0],
                            (char *)arguments->results[0] + (size_t)element * sample_bytes, type);
        }
}

void viz_describe_conversion(VizConversionLaunch *conversion, VizImage *image, VizSampleType type)
{
    const int32_t *size = image->window.size;
    *conversion = (VizConversionLaunch){.launch = {.kernel = &conversion->kernel,
                                                   .extent = {size[0], size[1], size[2]},
                                                   .site = VIZ_NO_SITE,
                                                   .scalars = &conversion->result.type,
                                                   .images = &conversion->image,
                                                   .footprints = &conversion->footprint},
                                        .kernel = {.run = convert_box,
                                                   .lanes = VIZ_MAX_LANES,
                                                   .packing = VIZ_ROWS,
                                                   .cost = CONVERSION_COST,
                                                   .is_quiet = true,
                                                   .is_repeatable = true,
                                                   .scalar_bytes = sizeof type,
                                                   .image_count = 1,
                                                   .result_count = 1,
                                                   .results = &conversion->result},
                                        .result = {VIZ_COLLECT, type, image->window.components},
                                        .footprint = {.is_bounded = true},
                                        .image = image};
}

/* As a launch, it is divided among ranks and streams like any other. */
static VizArray *converted_by_launch(VizWorld *world, VizImage *image, VizSampleType type)
{
    VizConversionLaunch conversion;
    viz_describe_conversion(&conversion, image, type);
    VizScalar result;
    return viz_launch(world, &conversion.launch, &result) ? result.array : NULL;
}

VizArray *viz_converted_by_pass(VizWorld *world, VizArray *from, VizSampleType type, VizConversion conversion)
{
    VizDevice *device = viz_device(world);
    VizArray *to = device ? viz_padded_array(world, type, from->width, from->length) : NULL;
    if (!to)
        return NULL;
    VizPass_convert pass = conversion_pass(from->type, type, conversion);
    pass.to = viz_to_write(to);
    pass.from = viz_to_read(from);
    viz_run_pass(device, VIZ_PASS_convert, from->length * from->width, &pass, NULL, 0);
    return to;
}

VizImage *viz_image_stored_as(VizWorld *world, VizImage *image, VizSampleType type)
{
    VizArray *from = image->samples;
    if (from->type == type)
        return viz_image_retain(image);
    double numbers = (double)from->length * from->width;
    bool is_on_device =
        viz_is_accelerated(world) && !viz_is_partial(from) && viz_rank_count(world) == 1 &&
        viz_accelerator_has_room(world, numbers * (double)(viz_sample_bytes(type) + viz_sample_bytes(from->type)));
    VizArray *to = is_on_device ? viz_converted_by_pass(world, from, type, conversion_of_samples(type))
                                : converted_by_launch(world, image, type);
    VizImage *result = to ? viz_image_with_samples(world, image, to) : NULL;
    viz_array_release(to);
    return result;
}

VizArray *viz_array_in_type(VizWorld *world, VizArray *array, VizSampleType type)
{
    /* The CPU's threads share the work of making many floats. An accelerator converts only what it alone has. */
    enum { MANY = 65536 };
    if (!viz_array_complete(array))
        return NULL;
    bool is_shared = type == VIZ_FLOAT && array->length >= MANY && !viz_is_accelerated(world);
    if ((array->data && !is_shared) || (array->type == type && type != VIZ_UINT8))
        return viz_array_as_elements(world, viz_array_retain(array), type);
    return viz_converted_by_pass(world, array, type, type == VIZ_UINT8 ? VIZ_AS_BOOL : VIZ_AS_CAST);
}
