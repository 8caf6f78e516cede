/* A table's strings as a host program sees them: all take the same number of bytes, and are padded with zeros. Both
 * functions consume their array, and give NULL after a message. */
#pragma once
#include "data/array.h"

/* Every string ends with at least one zero. */
VizArray *viz_pack_strings(VizWorld *world, VizArray *numbers);
/* An element of `bytes` holds `width` strings. */
VizArray *viz_unpack_strings(VizWorld *world, VizArray *bytes, int width);
