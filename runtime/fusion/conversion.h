/* A stencil's quickest loop reads only reals. So one that reads a scan's integers follows a launch that converts them,
 * and the two run as a chain. */
#pragma once
#include "data/image.h"

/* As viz_enqueue. The conversion is queued first, if the launch gains by one. */
bool viz_enqueue_with_conversion(VizWorld *world, const VizLaunch *launch, VizScalar *results, int64_t cache_bytes);
