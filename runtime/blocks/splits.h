/* viz/host.h has the rest of an input split's functions. */
#pragma once
#include "data/world.h"

void viz_split_free(VizWorld *world);
