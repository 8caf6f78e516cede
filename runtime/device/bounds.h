/* Building the bounds of an image, which stay with it. */
#pragma once
#include "data/image.h"
#include "device/job.h"
#include "viz/bounds.h"

/* The bounds of a launch's image, through this window on it. NULL if the kernel has no use for them, if they would cost
 * more than they can save, or if the window holds only a part. */
const VizBounds *viz_bounds_for(const VizJob *job, int number, const VizWindow *window);
