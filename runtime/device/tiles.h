/* How a domain is cut up. A tile is one call of a kernel, and a task is a run of tiles that one thread takes. Neither
 * depends on the thread or block count, so the order in which reductions join does not. */
#pragma once
#include "viz/host.h"

typedef struct {
    int32_t extent[3];
    int32_t size[3];  /* of a tile */
    int32_t count[3]; /* of tiles, which are numbered with x fastest */
    int32_t packet_width;
    int64_t tile_count, tiles_per_task, task_count;
} VizTiling;

/* The domain is not empty, and has at most 2^62 elements. */
VizTiling viz_tiling(const VizKernelInfo *kernel, const int32_t extent[3]);
/* For a kernel with no reduction: each tile is a task, and has at most so many elements, or else one packet. */
VizTiling viz_fine_tiling(const VizKernelInfo *kernel, const int32_t extent[3], int64_t most_elements);
VizBox viz_tile_box(const VizTiling *tiling, int64_t tile);
/* The tile count, for the task count. */
int64_t viz_first_tile(const VizTiling *tiling, int64_t task);
/* The smallest box that holds the tasks from `begin` up to `end`. */
VizBox viz_tasks_box(const VizTiling *tiling, int64_t begin, int64_t end);
/* The number of a box's first element. It rises from tile to tile. */
int64_t viz_first_element(const VizTiling *tiling, const VizBox *box);
/* How many of the domain's first elements the tasks before this one are sure to hold. */
int64_t viz_elements_before(const VizTiling *tiling, int64_t task);
