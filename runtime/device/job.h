/* A launch in progress. Begin it, run all its tasks in order, in one or several parts, and end it. On an accelerator it
 * has one task. */
#pragma once
#include "device/device.h"
#include "device/tiles.h"

typedef struct VizJob {
    VizDevice *device;
    const VizLaunch *launch;
    VizScalar *results;
    int64_t element_count;
    VizTiling tiling; /* zeroed if the domain is empty */
    VizArguments arguments;
    const int32_t *ranks; /* as a worker's */

    VizScalar *partials; /* a row of results for each task, and then one for each thread */
    atomic_bool *is_done;
    _Atomic int64_t done_count; /* of tasks, kept only if someone watches the progress */
    int64_t first_undone;       /* no task before it is still to be done */
    int64_t flushed;            /* the elements before this one have had their early text written */
    _Atomic int64_t fault_rank;
    double *task_seconds; /* where the timed task leaves its time, or NULL */
    int64_t timed_task;
} VizJob;

/* False after a message, and then the job is not to be ended. */
bool viz_job_begin(VizJob *job, VizWorld *world, const VizLaunch *launch, VizScalar *results);
/* Memory that lasts as long as the job, or NULL after a message. */
void *viz_job_allocate(VizJob *job, int64_t count, size_t element_bytes);
void viz_job_run(VizJob *job, int64_t begin, int64_t end, const VizWindow *windows);
/* Sets the results, or leaves the message of the first fault. */
bool viz_job_end(VizJob *job);
