#include "fusion/conversion.h"
#include "blocks/memory.h"
#include "fusion/queue.h"
#include "passes/conversions.h"
#include "viz/window_view.h"
#include <string.h>

static bool gains_by_conversion(const VizLaunch *launch, int number, VizSampleType real_type)
{
    const VizWindow *window = &launch->images[number]->window;
    const VizFootprint *reads = &launch->footprints[number];
    return launch->kernel->has_plain_loop && launch->kernel->image_count <= VIZ_MOST_CONVERTED &&
           window->type != real_type && reads->is_bounded && viz_covers_image(launch, number) &&
           (memcmp(reads->lo, reads->hi, sizeof reads->lo) != 0 || !viz_has_loads(window->type));
}

double viz_conversion_bytes(const VizWorld *world, const VizLaunch *launch)
{
    double numbers = 0;
    for (int i = 0; i < launch->kernel->image_count; i++)
        if (gains_by_conversion(launch, i, world->program->real_type))
            numbers += (double)launch->images[i]->samples->length * launch->images[i]->window.components;
    return numbers * (double)viz_sample_bytes(world->program->real_type);
}

/* An image that is still waiting, or NULL after a message. */
static VizImage *queued_conversion(VizWorld *world, const VizLaunch *reader, VizImage *image, int64_t cache_bytes)
{
    VizConversionLaunch conversion;
    viz_describe_conversion(&conversion, image, world->program->real_type);
    conversion.launch.site = reader->site;
    VizScalar reals;
    if (!viz_enqueue(world, &conversion.launch, &reals, cache_bytes))
        return NULL;
    VizImage *result = viz_image_with_samples(world, image, reals.array);
    viz_array_release(reals.array);
    return result;
}

bool viz_convert_stencil_inputs(VizWorld *world, const VizLaunch *launch, int64_t cache_bytes, VizConverted *converted)
{
    VizSampleType type = world->program->real_type;
    converted->launch = *launch;
    converted->held = 0;
    double bytes = viz_conversion_bytes(world, launch);
    if (bytes == 0 || (cache_bytes == 0 && !viz_may_copy(world, bytes)))
        return true;
    converted->launch.images = converted->images;
    for (int i = 0; i < launch->kernel->image_count; i++) {
        VizImage *image = launch->images[i];
        image = !gains_by_conversion(launch, i, type) ? viz_image_retain(image)
                : cache_bytes > 0                     ? queued_conversion(world, launch, image, cache_bytes)
                                                      : viz_image_stored_as(world, image, type);
        if (!image)
            return false;
        converted->images[converted->held++] = image;
    }
    return true;
}

void viz_release_converted(VizConverted *converted)
{
    for (int i = 0; i < converted->held; i++)
        viz_image_release(converted->images[i]);
}
