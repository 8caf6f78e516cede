/* Runs a chain of stencils in one pass over memory. */
#pragma once
#include "fusion/queue.h"

/* Whether what the launches keep between them fits the cache, in bands so tall that little is computed twice. It reads
 * the radii of all, but the work and the result only of those before the last. */
bool viz_sweep_pays(const VizWaiting *launches, int count, int64_t cache_bytes);
/* Makes these planes of the last one's result, which has its memory. False after a message. */
bool viz_sweep(VizQueue *queue, const VizWaiting *launches, int count, VizSpan planes);
