/* What the other files of this folder need of outputs. viz/world.h has the rest. */
#pragma once
#include "viz/world.h"

/* Views a port that is not the strands', whose own first slot is slots[port->first]. False after a message. */
bool viz_view_slots(VizWorld *world, const VizPort *port, const VizScalar *slots, VizOutput *view);
