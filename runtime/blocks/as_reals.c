#include "blocks/as_reals.h"
#include "blocks/memory.h"
#include "blocks/parts.h"
#include "device/chunks.h"
#include "passes/conversions.h"
#include "viz/window_view.h"

enum { WORK_FOR_EACH_NUMBER = 16 };

static void convert_chunk(void *context, VizChunk chunk)
{
    const VizImage *image = context;
    const VizWindow *window = &image->window;
    const VizArray *reals = image->as_reals;
    for (int64_t at = chunk.begin, count; at < chunk.end; at += count) {
        int64_t x = at % window->size[0], row = at / window->size[0];
        count = viz_least(window->size[0] - x, chunk.end - at);
        viz_convert_row(window, (int64_t[]){x, row % window->size[1], row / window->size[1]}, count,
                        viz_array_address(reals, at), reals->type);
    }
}

bool viz_read_as_reals(VizImage *image, double work, VizWindow *window)
{
    if (viz_has_loads(window->type))
        return true;
    VizWorld *world = image->handle.world;
    VizSampleType type = world->program->real_type;
    /* A host program may change what it has lent between runs. */
    if (image->as_reals_run != world->run && image->samples->handle.buffer.kind == VIZ_BUFFER_BORROWED) {
        viz_array_release(image->as_reals);
        image->as_reals = NULL;
    }
    if (!image->as_reals) {
        double numbers = (double)image->samples->length * window->components;
        if (work < WORK_FOR_EACH_NUMBER * numbers || !viz_may_copy(world, numbers * (double)viz_sample_bytes(type)))
            return true;
        image->as_reals = viz_array_new(world, type, window->components, image->samples->length);
        if (!image->as_reals)
            return false;
        image->as_reals_run = world->run;
        viz_parallel_chunks(viz_device(world), image->samples->length, convert_chunk, image);
    }
    window->type = type;
    viz_point_window_at(window, image->as_reals, false);
    return true;
}
