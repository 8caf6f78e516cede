#include "fusion/conversion.h"
#include "fusion/queue.h"
#include <string.h>

enum { CONVERSION_COST = 4 };

static void convert_box(const VizArguments *arguments, const VizBox *box, VizWorker *worker, VizScalar *partials)
{
    (void)worker;
    (void)partials;
    const int32_t *extent = arguments->extent, x = box->lo[0], count = box->hi[0] - x;
    bool is_double = *(const VizSampleType *)arguments->scalars == VIZ_DOUBLE;
    for (int32_t z = box->lo[2]; z < box->hi[2]; z++)
        for (int32_t y = box->lo[1]; y < box->hi[1]; y++) {
            int64_t first = x + extent[0] * (y + (int64_t)extent[1] * z);
            if (is_double)
                viz_fetch_row_double(arguments->windows, x, y, z, 0, count, (double *)*arguments->results + first);
            else
                viz_fetch_row_float(arguments->windows, x, y, z, 0, count, (float *)*arguments->results + first);
        }
}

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
    VizSampleType type = world->program->real_type;
    const VizKernelInfo kernel = {.run = convert_box,
                                  .is_quiet = true,
                                  .is_repeatable = true,
                                  .lanes = VIZ_MAX_LANES,
                                  .packing = VIZ_ROWS,
                                  .cost = CONVERSION_COST,
                                  .scalar_bytes = sizeof type,
                                  .image_count = 1,
                                  .result_count = 1,
                                  .results = &(VizResult){VIZ_COLLECT, type, 1}};
    const VizLaunch launch = {.kernel = &kernel,
                              .extent = {reader->extent[0], reader->extent[1], reader->extent[2]},
                              .site = reader->site,
                              .scalars = &type,
                              .images = &image,
                              .footprints = &(VizFootprint){.is_bounded = true}};
    VizScalar reals;
    if (!viz_enqueue(world, &launch, &reals, cache_bytes))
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
