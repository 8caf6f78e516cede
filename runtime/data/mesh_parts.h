/* What the files that make meshes share. */
#pragma once
#include "data/mesh.h"

/* A mesh with no points, cells or fields. */
VizMesh *viz_mesh_new(VizWorld *world, VizMeshKind kind);
/* The mesh if `ok`. Otherwise it is released. */
VizMesh *viz_mesh_if(VizMesh *mesh, bool ok);

/* Each is false after a message. The arrays may have any type. */
bool viz_check_shape(VizWorld *world, int64_t shape, int64_t id_count);
bool viz_check_cells(VizWorld *world, VizArray *shapes, VizArray *offsets, int64_t id_count);
/* `mesh` has all its other parts. */
bool viz_check_ids(const VizMesh *mesh, VizArray *ids);
/* The shape of all the cells, if they have one and its size is fixed. The array is VIZ_INT32, and on the host. */
VizShape viz_common_shape(const VizArray *shapes);
