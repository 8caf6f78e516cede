/* What the other files of this folder need of inputs. viz/world.h has the rest. False follows a message. */
#pragma once
#include "io/load.h"

/* As viz_world_set_value and viz_world_input, for numbers in the input's stored type and for pointers to strings. */
bool viz_world_set_stored(VizWorld *world, int input, const void *values);
bool viz_world_get_stored(VizWorld *world, int input, void *values);
/* Copies an image or a sequence from a Nrrd. */
bool viz_world_set_nrrd(VizWorld *world, int input, const void *nrrd);

/* As viz_load, but through the world's loader if it has one. */
bool viz_world_load(VizWorld *world, VizOrigin origin, const VizPort *port, VizScalar *handles);
/* Reads the default files of unset inputs, and takes up the borrowed ones. */
bool viz_complete_inputs(VizWorld *world);
