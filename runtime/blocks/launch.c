/* A launch runs as blocks of whole tasks, one after another. Where there are several, each sees only a copy of what its
 * footprints need, as it would on a device or a rank of its own. */
#include "accelerator/accelerator.h"
#include "blocks/footprints.h"
#include "blocks/margins.h"
#include "device/bounds.h"
#include "device/job.h"

typedef struct {
    VizWindow *windows;
    VizArray **copies; /* by image: what its window reads, or NULL if that is the image itself */
} Inputs;

static bool open_window(const VizJob *job, int64_t begin, int64_t end, int number, Inputs inputs)
{
    const VizLaunch *launch = job->launch;
    const VizImage *image = launch->images[number];
    VizWorld *world = job->device->world;
    VizWindow *window = &inputs.windows[number];
    *window = image->window;
    inputs.copies[number] = NULL;
    if (!launch->footprints[number].is_bounded)
        return !launch->kernel->probes || !viz_margin_pays(image, (double)job->element_count * launch->kernel->cost) ||
               viz_copy_with_margin(world, image, window, &inputs.copies[number]);
    if (world->block_count == 1)
        return true;
    VizBox elements = viz_tasks_box(&job->tiling, begin, end);
    VizBox box = viz_footprint_box(&launch->footprints[number], &elements, window);
    return viz_image_copy_part(world, image, &box, window, &inputs.copies[number]);
}

static bool run_block(VizJob *job, int64_t begin, int64_t end, Inputs inputs)
{
    const VizLaunch *launch = job->launch;
    int opened = 0;
    while (opened < launch->kernel->image_count && open_window(job, begin, end, opened, inputs))
        opened++;
    bool is_open = opened == launch->kernel->image_count;
    for (int i = 0; is_open && i < opened; i++)
        inputs.windows[i].bounds = viz_bounds_for(job, i, &inputs.windows[i]);
    if (is_open)
        viz_job_run(job, begin, end, inputs.windows);
    for (int i = 0; i < opened; i++)
        viz_array_release(inputs.copies[i]);
    return is_open;
}

static bool run_blocks(VizJob *job)
{
    int image_count = job->launch->kernel->image_count;
    Inputs inputs = {.windows = viz_job_allocate(job, image_count, sizeof(VizWindow)),
                     .copies = viz_job_allocate(job, image_count, sizeof(VizArray *))};
    if (!inputs.windows || !inputs.copies)
        return false;
    int64_t tasks = job->tiling.task_count;
    int64_t blocks = job->device->world->block_count < tasks ? job->device->world->block_count : tasks;
    for (int64_t block = 0; block < blocks; block++)
        if (!run_block(job, tasks * block / blocks, tasks * (block + 1) / blocks, inputs))
            return false;
    return true;
}

bool viz_launch(VizWorld *world, const VizLaunch *launch, VizScalar *results)
{
    VizJob job;
    return viz_job_begin(&job, world, launch, results) &&
           (job.device->accelerator ? viz_accelerated_job(&job) : run_blocks(&job)) && viz_job_end(&job);
}
