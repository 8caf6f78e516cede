#include "device/device.h"

#include "accelerator/accelerator.h"
#include "blocks/ranks.h"
#include "device/machine.h"
#include "device/slices.h"

#include <stdlib.h>
#include <unistd.h>

/* More would only waste memory, and no result depends on how many there are. */
enum { MOST_THREADS = 1024 };

static VizDevice *new_device(VizWorld *world)
{
    VizDevice *device = calloc(1, sizeof *device);
    if (!device || !viz_transcript_init(&device->transcript, world)) {
        free(device);
        return NULL;
    }
    device->world = world;
    device->instructions = viz_widest_instructions();
    device->bookkeeping.budget = &device->budget;
    return device;
}

static void free_workers(VizDevice *device)
{
    for (int thread = 0; thread < device->thread_count; thread++)
        viz_worker_free(&device->workers[thread]);
    free(device->workers);
}

static bool replace_workers(VizDevice *device, int count)
{
    VizWorker *workers = aligned_alloc(alignof(VizWorker), (size_t)count * sizeof *workers);
    if (!workers)
        return false;
    for (int thread = 0; thread < count; thread++)
        workers[thread] = (VizWorker){.device = device, .thread = thread, .scratch = {.budget = &device->budget}};
    free_workers(device);
    device->workers = workers;
    device->thread_count = count;
    return true;
}

/* Ranks that are not bound to cores of their own share the machine's. */
static int own_cpus(const VizWorld *world)
{
    int cpus = viz_machine_cpus();
    long share = world->ranks ? sysconf(_SC_NPROCESSORS_ONLN) / world->ranks->self.on_machine : cpus;
    return (int)viz_most(viz_least(share, cpus), 1);
}

static int wanted_threads(VizDevice *device)
{
    int count = device->world->thread_count;
    if (count > 0)
        return count < MOST_THREADS ? count : MOST_THREADS;
    if (device->cpu_count == 0)
        device->cpu_count = own_cpus(device->world);
    return device->cpu_count;
}

VizDevice *viz_device(VizWorld *world)
{
    if (!world->device)
        world->device = new_device(world);
    VizDevice *device = world->device;
    if (device && viz_is_accelerated(world) && !device->accelerator &&
        !(device->accelerator = viz_accelerator_new(world)))
        return NULL;
    if (device) {
        int count = wanted_threads(device);
        if (count == device->thread_count || replace_workers(device, count))
            return device;
    }
    viz_fail_memory(world);
    return NULL;
}

void viz_device_free(VizWorld *world)
{
    VizDevice *device = world->device;
    world->run++;
    if (!device)
        return;
    free_workers(device);
    viz_accelerator_free(device->accelerator);
    viz_scratch_free(&device->bookkeeping);
    viz_transcript_free(&device->transcript);
    free(device);
    world->device = NULL;
}

void viz_device_reset(VizWorld *world)
{
    VizDevice *device = world->device;
    world->run++;
    if (!device)
        return;
    viz_device_end_step(device);
    device->strand_ranks = NULL;
    device->strands_read_neighbours = false;
    device->steps = 0;
    viz_accelerator_free(device->accelerator);
    device->accelerator = NULL;
}

void viz_device_end_step(VizDevice *device)
{
    for (int thread = 0; thread < device->thread_count; thread++)
        viz_free_replaced_slices(&device->workers[thread]);
}

void viz_device_report(const VizDevice *device, int64_t done, int64_t total)
{
    const VizWorld *world = device->world;
    if (world->progress)
        world->progress(world->progress_data, &(VizProgress){.steps = device->steps, .done = done, .total = total});
}

bool viz_device_has_room(VizDevice *device, double bytes)
{
    return device->accelerator || viz_world_has_room(device->world, bytes);
}

VizArray *viz_padded_array(VizWorld *world, VizSampleType type, int width, int64_t length)
{
    VizArray *array = viz_array_new_on(world, viz_is_accelerated(world), type, width, length + VIZ_MAX_LANES);
    if (array)
        array->length = length;
    return array;
}

bool viz_padded_resize(VizArray *array, int64_t length)
{
    if (!viz_array_resize(array, length + VIZ_MAX_LANES))
        return false;
    array->length = length;
    return true;
}

int viz_threads(VizWorld *world)
{
    if (viz_is_accelerated(world))
        return world->program->adapter->task_threads;
    /* Host code must take the same course on every rank. */
    if (world->ranks && world->ranks->least_threads > 0)
        return world->ranks->least_threads;
    const VizDevice *device = viz_device(world);
    return device ? device->thread_count : 1;
}
