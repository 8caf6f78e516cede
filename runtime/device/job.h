/* A launch in progress. Begin it, run its tasks in order, in one or several calls, and end it. On an accelerator it
 * has one task. */
#pragma once
#include "device/device.h"
#include "device/tiles.h"

/* The device's copy of an array's elements from `first` on. */
typedef struct {
    VizArray *array;
    int64_t first;
} VizStaged;

/* For a job that is only a part of its launch, whose arrays of results exist and whose inputs may be partial. */
typedef struct {
    const VizTiling *tiling; /* on the CPU, as are the next two */
    VizScalar *partials;
    bool streams;
    VizBox box;              /* on an accelerator, as is the next */
    const VizStaged *staged; /* by input and then by result; with no array for one that the device holds whole */
} VizJobPart;

typedef struct VizJob {
    VizDevice *device;
    const VizLaunch *launch;
    VizScalar *results;
    const VizJobPart *part; /* or NULL */
    int64_t element_count;
    VizTiling tiling; /* zeroed if the domain is empty */
    VizArguments arguments;
    const int32_t *ranks; /* as a worker's */

    VizScalar *partials, *tile_partials; /* a row of results for each task, and for each thread */
    int row_length;                      /* 0 if there is no reduction */
    atomic_bool *is_done;                /* by task, if it prints */
    _Atomic int64_t done_count;          /* of tasks, kept only if someone watches the progress */
    int64_t first_undone;                /* no task before it is still to be done */
    int64_t flushed;                     /* the elements before this one have had their early text written */
    _Atomic int64_t fault_rank;
    double *task_seconds; /* where the timed task leaves its time, or NULL */
    int64_t timed_task;
    bool is_called_off; /* by a failure on another rank */
} VizJob;

/* Whether it has elements, and not too many. */
bool viz_is_sound_domain(const int64_t extent[3]);
bool viz_outgrows_caches(const VizWorld *world, int64_t elements);

/* False after a message, and then the job is not to be ended. */
bool viz_job_begin(VizJob *job, VizWorld *world, const VizLaunch *launch, VizScalar *results, const VizJobPart *part);
/* Memory that lasts as long as the job, or NULL after a message. */
void *viz_job_allocate(VizJob *job, int64_t count, size_t element_bytes);
void viz_job_run(VizJob *job, int64_t begin, int64_t end, const VizWindow *windows);
/* Sets the reductions of a whole launch, or leaves the message of the first fault. */
bool viz_job_end(VizJob *job);
