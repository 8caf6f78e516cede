#include "accelerator/accelerator.h"

#include "passes/pass.h"

#include <assert.h>
#include <math.h>
#include <stdlib.h>

/* Each thread of a pass with a tally ends with atomic updates, so there are only enough to keep the memory busy. */
enum { MOST_THREADS = 1 << 24, MOST_TALLYING_THREADS = 1 << 16 };

static_assert(sizeof(VizLaunchReport) >= VIZ_MOST_TALLIES * sizeof(int64_t), "a tally goes where a report does");

VizAccelerator *viz_accelerator_new(VizWorld *world)
{
    VizAccelerator *accelerator = malloc(sizeof *accelerator);
    if (!accelerator) {
        viz_fail_memory(world);
        return NULL;
    }
    *accelerator = (VizAccelerator){.world = world, .least_reach = INFINITY};
    if (viz_remote_allocate(world, sizeof(VizLaunchReport), &accelerator->report))
        return accelerator;
    free(accelerator);
    return NULL;
}

void viz_accelerator_free(VizAccelerator *accelerator)
{
    if (!accelerator)
        return;
    viz_free_arenas(accelerator);
    viz_remote_release(accelerator->world, &accelerator->report);
    free(accelerator);
}

void viz_accelerated_pass(VizAccelerator *accelerator, int pass, int64_t count, const void *arguments, int64_t *tally,
                          size_t tally_bytes)
{
    VizWorld *world = accelerator->world;
    const VizRemote *remote = world->remote;
    int64_t *shared = tally ? (int64_t *)accelerator->report.start : NULL,
            most = tally ? MOST_TALLYING_THREADS : MOST_THREADS;
    if (viz_remote_copy(world, shared, tally, tally_bytes, VIZ_UPLOAD) &&
        viz_remote_check(
            world, remote->adapter->pass(remote->session, pass, arguments, count, count < most ? count : most, shared)))
        viz_remote_copy(world, tally, shared, tally_bytes, VIZ_DOWNLOAD);
}
