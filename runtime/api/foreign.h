/* Images, sequences and the parts of meshes, from the caller's memory. */
#pragma once
#include "data/image.h"

/* Says whether an array suits an input, without reading its numbers. `checked` gets it with no member left at 0 for its
 * usual value. False after a message. */
bool viz_check_foreign(VizWorld *world, const VizPort *port, const VizData *data, VizData *checked);
/* A handle on a checked array: on the memory itself, if that is wanted and kernels can read it there, and otherwise on
 * a copy. It is null after a message. A mesh's part is an array, of the type that it was given in. */
VizScalar viz_take_foreign(VizWorld *world, const VizPort *port, const VizData *data, bool must_copy);
/* An image's samples with no gaps, in place if they have none. NULL after a message. */
VizArray *viz_dense_foreign(VizWorld *world, const VizPort *port, const VizData *data);

VizOrientation viz_foreign_orientation(int dimension, const double origin[3], const double directions[3][3]);
