/* Stencil launches that wait, each reading the one before, so that they can run together while their samples are in the
 * cache. A waiting launch's result is an array with no memory yet, and only images of it reach host code. */
#pragma once
#include "blocks/work.h"

enum { VIZ_LONGEST_QUEUE = 8 };

typedef struct {
    VizWork *work; /* a copy of the launch, which holds its inputs */
    VizArray *result;
    int source;        /* which of its images is of the result before, or -1 */
    int32_t radius[3]; /* of its reads of that image; for the first launch, of all its reads */
    int rank_count;    /* among which it is divided */
} VizWaiting;

typedef struct VizQueue {
    int count;
    VizWaiting launches[VIZ_LONGEST_QUEUE];
    int64_t cache_bytes; /* as given with the latest launch */
    VizBuffer slots;
} VizQueue;

/* Whether the launch is a stencil that is large enough to gain by waiting. */
bool viz_can_wait(VizWorld *world, const VizLaunch *launch);
/* Whether an image has the domain's sizes. */
bool viz_covers_image(const VizLaunch *launch, int number);
/* The cache that one thread of this machine can count on. */
int64_t viz_cache_bytes(void);
/* False is after a message. The launches before it run now, unless it continues them. All ranks give one size of cache.
 */
bool viz_enqueue(VizWorld *world, const VizLaunch *launch, VizScalar *results, int64_t cache_bytes);
/* Runs all that waits. */
bool viz_run_queue(VizWorld *world);
/* Runs all that waits, so that this launch can run. */
bool viz_settle_inputs(VizWorld *world, const VizLaunch *launch);
/* Once host code has ended, nothing can read what still waits. */
void viz_drop_queue(VizWorld *world);
