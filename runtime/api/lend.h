/* Handing outputs to a host program. `spans` is needed only for a strand's dynamic sequence. False follows a message.
 */
#pragma once
#include "data/world.h"

typedef struct {
    bool on_device, in_blocks;
} VizViewing;

/* Shares the world's memory, through each VizData's `owner`. What they show never changes, and outlives the world. */
bool viz_world_lend(VizWorld *world, int output, bool snapshot, VizViewing how, VizData *spans, VizData *data);
/* Likewise, but a part that lies in borrowed memory stays there, and has no owner. */
bool viz_world_lend_mesh(VizWorld *world, int output, bool on_device, VizMeshData *data);
/* Copies into Teem's Nrrds. */
bool viz_world_fill_nrrds(VizWorld *world, int output, bool snapshot, void *spans, void *nrrd);
