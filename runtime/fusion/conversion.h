/* A stencil's quickest loop reads only reals. So one that reads integers follows a launch that converts them, and the
 * two run as a chain if they can. */
#pragma once
#include "data/image.h"

enum { VIZ_MOST_CONVERTED = 8 };

/* A launch with some of its images replaced. */
typedef struct {
    VizLaunch launch;
    VizImage *images[VIZ_MOST_CONVERTED];
    int held; /* how many of those */
} VizConverted;

/* What the copies would take, if none were chained. */
double viz_conversion_bytes(const VizWorld *world, const VizLaunch *launch);
/* Converts the images that the launch gains by: through the queue if `cache_bytes` is as for viz_enqueue, and now if it
 * is 0. False is after a message. Either way, viz_release_converted follows. */
bool viz_convert_stencil_inputs(VizWorld *world, const VizLaunch *launch, int64_t cache_bytes, VizConverted *converted);
void viz_release_converted(VizConverted *converted);
