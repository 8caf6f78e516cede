/* A launch that runs in parts: stretches of its domain that start and end at *cuts*, between two of its tasks. */
#pragma once
#include "blocks/footprints.h"
#include "blocks/parts.h"
#include "device/tiles.h"

typedef struct VizWork {
    VizWorld *world;
    VizLaunch launch;
    VizTiling tiling;
    int64_t length;
    VizScalar *results;  /* its arrays, which may be partial */
    VizScalar *partials; /* a row of reductions for each task, or NULL if it has none */
    bool streams;        /* as in VizArguments */
} VizWork;

/* The domain is not empty, and is one that a launch accepts. */
VizWork viz_plan_work(VizWorld *world, const VizLaunch *launch, VizScalar *results);
/* A copy of one with a single result, in one allocation, which retains the inputs. NULL after a message. */
VizWork *viz_keep_work(const VizWork *work);
void viz_free_work(VizWork *kept);

/* The elements of one step along the domain's slowest axis, and the bytes of all results for one element. */
int64_t viz_layer_length(const VizLaunch *launch);
size_t viz_result_bytes(const VizKernelInfo *kernel);

/* The first cut at or after an element; and the least stretch between cuts that holds another. */
int64_t viz_cut_after(const VizWork *work, int64_t element);
VizSpan viz_span_between_cuts(const VizWork *work, VizSpan span);
/* The tasks between two cuts. */
VizSpan viz_tasks_between(const VizWork *work, VizSpan span);

/* What their footprints need must be here. They are in order. */
bool viz_run_spans(VizWork *work, const VizSpan *spans, int count);
