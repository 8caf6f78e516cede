/* Running passes on whichever device runs the world's kernels, and the primitives that are made of them. A failure
 * breaks the world, as data/remote.h says. */
#pragma once
#include "device/device.h"
#include "passes/list.h"

/* The last arguments initialise the pass's struct. */
#define VIZ_RUN(device, name, count, ...) \
    viz_run_pass(device, VIZ_PASS_##name, count, &(const VizPass_##name){__VA_ARGS__}, NULL, 0)
/* `tally` is an array, which the pass updates. */
#define VIZ_RUN_TALLY(device, name, count, tally, ...) \
    viz_run_pass(device, VIZ_PASS_##name, count, &(const VizPass_##name){__VA_ARGS__}, tally, sizeof(tally))

void viz_run_pass(VizDevice *device, VizPassNumber pass, int64_t count, const void *arguments, int64_t *tally,
                  size_t tally_bytes);
/* For a pass whose every index is long work. */
void viz_run_tasks(VizDevice *device, VizPassNumber pass, int64_t count, const void *arguments);

void viz_fill(VizDevice *device, void *to, int byte, int64_t count, size_t element_bytes);

/* Adds a move to a gather of `count` elements, and runs that if it is full. Run the rest with viz_end_gather. */
void viz_add_move(VizDevice *device, VizPass_gather *gather, int64_t count, VizMove move);
void viz_end_gather(VizDevice *device, VizPass_gather *gather, int64_t count);

/* Lists the `places` whose code is in a `set`, which has a bit for each code. It visits the places `order[i]` in turn,
 * or all in order if that is NULL. `flags` is room for `count` numbers. */
void viz_select(VizDevice *device, int64_t count, VizPass_select selection);
