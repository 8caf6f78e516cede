/* An image in a file of meshes is a uniform mesh with a point field. False or NULL follows a message. */
#pragma once
#include "io/format.h"

/* Takes the first point field with the wanted components. Consumes the mesh, which may be NULL. */
bool viz_contents_of_mesh(VizMesh *mesh, const VizWanted *wanted, VizContents *contents);
/* Of a grid with at most 3 axes, whose memory it borrows. */
VizMesh *viz_mesh_of_raster(VizWorld *world, const VizRaster *raster);
