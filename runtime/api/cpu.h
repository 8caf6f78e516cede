/* Whether this CPU can run a program's code. */
#pragma once
#include "data/world.h"

/* False, after a message that names the instruction sets that are missing. */
bool viz_require_cpu(VizWorld *world);
