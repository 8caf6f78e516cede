/* What the other files of this folder need of outputs. viz/world.h has the rest. */
#pragma once
#include "viz/world.h"

/* Views a port that is not the strands', whose own first slot is slots[port->first]. False after a message. */
bool viz_view_slots(VizWorld *world, const VizPort *port, const VizScalar *slots, VizOutput *view);
/* Likewise for an output. Neither view has its `data` and `spans` yet, since those may be on a device. */
bool viz_hold_output(VizWorld *world, int output, bool snapshot, VizOutput *view);
/* Gives a view those, unless its array is a partial one, or else releases it. */
bool viz_view_to_save(VizWorld *world, const VizPort *port, VizOutput *view);
/* As viz_world_output, for any port of the program's. */
bool viz_view_port(VizWorld *world, const VizPort *port, bool snapshot, VizOutput *view);
