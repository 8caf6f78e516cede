/* From a file's numbers to an image's samples. */
#pragma once
#include "io/format.h"

/* Makes the components adjacent, expands symmetric matrices, and takes 3-vectors and 3x3 matrices to world space.
 * Numbers that need none of this stay where they are. Consumes `contents->numbers`. NULL after a message. */
VizArray *viz_arrange_samples(VizWorld *world, const VizContents *contents, int components);
