/* An executable's --help. */
#pragma once
#include "data/world.h"

/* Writes to standard output. The world's inputs must still have their defaults. */
void viz_print_help(VizWorld *world, const char *command);
