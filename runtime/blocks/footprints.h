/* The part of an image that a block of a launch needs. */
#pragma once
#include "viz/host.h"

/* The samples that the elements of a box can read, by a bounded footprint and the image's border rule. It is never
 * empty. */
VizBox viz_footprint_box(const VizFootprint *footprint, const VizBox *elements, const VizWindow *image);
