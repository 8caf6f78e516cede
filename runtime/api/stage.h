/* Keeping the calls of viz/world.h in their order. */
#pragma once
#include "data/world.h"

/* False, with a message that names the action, unless the world is between two stages, both included. A world that has
 * failed keeps the message that says why. */
bool viz_require_stage(VizWorld *world, VizWorldStage earliest, VizWorldStage latest, const char *action);
