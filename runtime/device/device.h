/* What runs a world's kernels and lasts from one launch to the next: the CPU's threads, and any accelerator. */
#pragma once
#include "device/instructions.h"
#include "device/transcript.h"
#include "device/worker.h"

enum { VIZ_PACE_COUNT = 32 };

/* How long one task of a kernel last took. */
typedef struct {
    const VizKernelInfo *kernel;
    double seconds;
} VizPace;

typedef struct VizDevice {
    VizWorld *world;
    struct VizAccelerator *accelerator; /* or NULL */
    int cpu_count;                      /* 0 until it is needed */
    int thread_count;
    VizInstructions instructions;
    VizWorker *workers; /* by thread; the world's own thread is number 0 */
    VizBudget budget;
    VizScratch bookkeeping; /* of the running launch */
    VizTranscript transcript;
    VizPace paces[VIZ_PACE_COUNT];
    double alone_until; /* after a stall, the world's thread calls on no other before this time */
    int backoff;        /* grows while stalls keep coming */

    /* The strands set these. */
    const int32_t *strand_ranks;  /* by slot, or NULL if the slots are in creation order */
    bool strands_read_neighbours; /* so replaced slices must last until viz_device_end_step */
    int64_t steps;
} VizDevice;

/* The world's device, with as many workers as the world now asks for; or NULL after a message. */
VizDevice *viz_device(VizWorld *world);
void viz_device_end_step(VizDevice *device);
void viz_device_report(const VizDevice *device, int64_t done, int64_t total);

typedef enum {
    VIZ_IN_ORDER, /* tasks start in order, on whichever thread is free */
    VIZ_BY_RANGES /* a thread keeps to one stretch while it can, whose data may be in its cache from the last loop */
} VizTaskOrder;

/* Runs the tasks from `begin` up to `end`. */
typedef void VizTask(void *context, int64_t index, int thread);
void viz_parallel_for(VizDevice *device, VizTaskOrder order, int64_t begin, int64_t end, VizTask *task, void *context);

/* Replaces each value by the sum of those up to and including it. Sums above INT32_MAX wrap. */
void viz_sum_in_place(VizDevice *device, int32_t *values, int64_t count);

/* Whether there may be room for so many bytes where kernels run. An accelerator refuses at once what it does not have.
 */
bool viz_device_has_room(VizDevice *device, double bytes);
/* A new array where kernels run, and a new length for one, with VIZ_MAX_LANES readable elements after the last. */
VizArray *viz_padded_array(VizWorld *world, VizSampleType type, int width, int64_t length);
bool viz_padded_resize(VizArray *array, int64_t length);
