/* How a launch's domain is laid over blocks of threads. */
#pragma once
#include "viz/accelerated.h"
#include "viz/host.h"

/* The domain is not empty. The grid has at most `most_threads`. */
VizGridShape viz_grid_shape(const VizLaunch *launch, const int32_t extent[3], int64_t most_threads);
int64_t viz_grid_threads(const VizGridShape *shape);
