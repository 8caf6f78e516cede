/* A launch runs as blocks of whole tasks, one after another. Where there are several, each sees only a copy of what its
 * footprints need, as it would on a device or a rank of its own. */
#include "blocks/footprints.h"
#include "data/image.h"
#include "device/job.h"

typedef struct {
    VizWindow *windows;
    VizArray **copies; /* by image: what its window reads, or NULL if that is the image itself */
} Inputs;

static bool run_block(VizJob *job, int64_t begin, int64_t end, Inputs inputs)
{
    const VizLaunch *launch = job->launch;
    bool is_whole = job->device->world->block_count == 1;
    int opened = 0;
    for (; opened < launch->kernel->image_count; opened++) {
        const VizImage *image = launch->images[opened];
        inputs.windows[opened] = image->window;
        inputs.copies[opened] = NULL;
        if (is_whole || !launch->footprints[opened].is_bounded)
            continue;
        VizBox elements = viz_tasks_box(&job->tiling, begin, end);
        VizBox box = viz_footprint_box(&launch->footprints[opened], &elements, &image->window);
        if (!viz_image_copy_part(job->device->world, image, &box, &inputs.windows[opened], &inputs.copies[opened]))
            break;
    }
    bool is_open = opened == launch->kernel->image_count;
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
    return viz_job_begin(&job, world, launch, results) && run_blocks(&job) && viz_job_end(&job);
}
