#include "blocks/windows.h"
#include "blocks/as_reals.h"
#include "blocks/footprints.h"
#include "blocks/margins.h"
#include "blocks/parts.h"
#include "blocks/ranks.h"
#include "device/bounds.h"

/* A rank that reads one block of a file would otherwise hold the whole of every page that the block touches. And with
 * `--blocks`, each block sees only a copy of its footprint, which shows if that is too small. */
static bool wants_copy(const VizJob *job, const VizImage *image, const VizBox *box)
{
    const VizWorld *world = job->device->world;
    if (viz_box_volume(*box) == image->samples->length || viz_is_partial(image->samples))
        return false;
    if (!job->part)
        return true;
    return viz_ranks_are_apart(world) && !viz_span_is_empty(viz_mapped_span(image->samples)) &&
           box->hi[0] - box->lo[0] + box->hi[1] - box->lo[1] < image->window.size[0] + image->window.size[1];
}

static bool open_window(const VizJob *job, VizSpan tasks, int number, VizWindow *window, VizArray **copy)
{
    const VizLaunch *launch = job->launch;
    VizImage *image = launch->images[number];
    VizWorld *world = job->device->world;
    bool is_partial = viz_is_partial(image->samples);
    if (!is_partial && !viz_image_window(image))
        return false;
    *window = image->window;
    if (job->part || world->block_count > 1) {
        VizBox elements = viz_tasks_box(&job->tiling, tasks.begin, tasks.end);
        VizBox box = viz_footprint_box(launch, number, &elements);
        if (wants_copy(job, image, &box))
            return viz_image_copy_part(world, image, &box, window, copy);
        /* What follows reads the whole image. */
        if (is_partial ||
            (viz_box_volume(box) < image->samples->length && !viz_span_is_empty(viz_mapped_span(image->samples))))
            return true;
    }
    double work = (double)job->element_count * launch->kernel->cost;
    if (!launch->footprints[number].is_bounded && launch->kernel->probes &&
        !(viz_margin_pays(image, work) ? viz_copy_with_margin(world, image, window, copy)
                                       : viz_read_as_reals(image, work, window)))
        return false;
    window->bounds = viz_bounds_for(job, number, window);
    return true;
}

bool viz_open_windows(VizJob *job, VizSpan tasks, VizWindows *windows)
{
    int count = job->launch->kernel->image_count;
    *windows = (VizWindows){.windows = viz_job_allocate(job, count, sizeof(VizWindow)),
                            .copies = viz_job_allocate(job, count, sizeof(VizArray *))};
    bool ok = windows->windows && windows->copies;
    for (int i = 0; ok && i < count; i++) {
        windows->copies[windows->count++] = NULL;
        ok = open_window(job, tasks, i, &windows->windows[i], &windows->copies[i]);
    }
    return ok;
}

void viz_close_windows(VizWindows *windows)
{
    for (int i = 0; i < windows->count; i++)
        viz_array_release(windows->copies[i]);
}
