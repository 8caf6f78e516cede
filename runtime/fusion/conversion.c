#include "fusion/conversion.h"
#include "fusion/queue.h"
#include "passes/conversions.h"
#include <string.h>

static bool gains_by_conversion(const VizLaunch *launch, VizSampleType real_type)
{
    const VizWindow *window = &launch->images[0]->window;
    const VizFootprint *reads = &launch->footprints[0];
    return window->type != real_type && window->components == 1 && window->border == VIZ_CLAMP &&
           memcmp(reads->lo, reads->hi, sizeof reads->lo) != 0 && viz_reads_nearby(launch, 0);
}

/* An image that is still waiting, or NULL after a message. */
static VizImage *converted(VizWorld *world, const VizLaunch *reader, VizImage *image, int64_t cache_bytes)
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

bool viz_enqueue_with_conversion(VizWorld *world, const VizLaunch *launch, VizScalar *results, int64_t cache_bytes)
{
    /* A chain has one source, and the quick loop needs every image in reals. */
    if (launch->kernel->image_count > 1 || !gains_by_conversion(launch, world->program->real_type))
        return viz_enqueue(world, launch, results, cache_bytes);
    VizImage *reals = converted(world, launch, launch->images[0], cache_bytes);
    VizLaunch reader = *launch;
    reader.images = &reals;
    bool ok = reals && viz_enqueue(world, &reader, results, cache_bytes);
    viz_image_release(reals);
    return ok;
}
