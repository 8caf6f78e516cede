/* The parts of an executable's run that the viewer shares. */
#pragma once
#include "app/options.h"

/* Gives the world the options that say how it runs. */
void viz_apply_options(VizWorld *world, const VizOptions *options);
/* False after a message. */
bool viz_read_input_files(VizWorld *world, const VizOptions *options);
