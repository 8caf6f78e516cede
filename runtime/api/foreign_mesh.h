/* Meshes from the caller's memory. NULL or false follows a message. */
#pragma once
#include "data/mesh.h"

/* Says whether the parts are sound, without reading their numbers. It gives a description that needs nothing of the
 * caller's but those numbers, in one block for `free`. */
VizMeshData *viz_check_foreign_mesh(VizWorld *world, const VizPort *port, const VizMeshData *data);

/* These take a checked description's parts as viz_take_foreign does: its points and cells, and then its fields. */
VizMesh *viz_take_foreign_cells(VizWorld *world, const VizPort *port, const VizMeshData *data, bool must_copy);
bool viz_take_foreign_fields(VizMesh *mesh, const VizPort *port, const VizMeshData *data, bool must_copy);
