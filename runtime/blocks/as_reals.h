/* Kernels load the usual sample types where they lie, and take seven times as long to probe the others. So such an
 * image keeps a copy in reals, once a launch probes it enough. Results do not depend on whether it is made. */
#pragma once
#include "data/image.h"

/* Points a window on the whole image at that copy, if it has one or one pays. `work` is a guess at the launch's
 * operations. False after a message. */
bool viz_read_as_reals(VizImage *image, double work, VizWindow *window);
