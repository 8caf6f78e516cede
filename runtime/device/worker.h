/* One thread's part in a launch. viz/kernel.h has the functions that kernels call. */
#pragma once
#include "data/text.h"
#include "device/scratch.h"

#include <stdalign.h>

enum { VIZ_CACHE_LINE = 64, VIZ_SCOUT_RECORDS = 16 };

struct VizWorker {
    alignas(VIZ_CACHE_LINE) struct VizDevice *device;
    int thread;
    VizScratch scratch;
    struct VizSliceHeader *replaced; /* what viz_slice_keep has replaced, and lanes may still read */
    const int32_t *ranks;            /* by element, or NULL if each is its own rank */
    VizFault fault;
    VizText printed;     /* the running task's pieces of the transcript */
    size_t packet_start; /* where the running packet's begin */
    VizScoutRecord scouts[VIZ_SCOUT_RECORDS];
};

static inline int64_t viz_rank_of(const VizWorker *worker, int64_t element)
{
    return worker->ranks ? worker->ranks[element] : element;
}

void viz_worker_free(VizWorker *worker);
