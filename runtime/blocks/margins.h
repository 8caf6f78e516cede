/* Small images that a kernel probes, such as colour maps, are often probed far outside. A copy with the border rule
 * written out round it lets every lane load directly. It holds the same samples, so results do not depend on whether it
 * is made. */
#pragma once
#include "data/image.h"

/* `work` is a guess at the launch's operations. */
bool viz_margin_pays(const VizImage *image, double work);
/* `*copy` gets the array that the window reads, which is the caller's to release. False after a message. */
bool viz_copy_with_margin(VizWorld *world, const VizImage *image, VizWindow *window, VizArray **copy);
