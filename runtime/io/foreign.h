/* Kinds of file that users bring, and that no format reads. */
#pragma once
#include "io/input.h"

/* False, after a message that names its kind, if the file is of one. */
bool viz_check_not_foreign(VizWorld *world, const VizInputFile *file);
