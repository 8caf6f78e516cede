/* A mesh of any kind as the lists of points and cells that most files hold. False or NULL follows a message. */
#pragma once
#include "io/cells.h"

/* The caller releases them. A uniform mesh gives doubles, in which its orientation is kept. */
VizArray *viz_explicit_coords(VizWorld *world, const VizMesh *mesh);

/* A set of cells' dimensions has bit d for dimension d. */
enum { VIZ_ANY_DIMENSION = 15 };
/* The cells that have one of those dimensions, with their sources if they are not all. */
bool viz_explicit_cells(VizWorld *world, const VizMesh *mesh, unsigned dimensions, VizCells *cells);
/* Whether the mesh has only cells of dimensions that a file with that extension holds. */
bool viz_check_dimensions(VizWorld *world, const VizMesh *mesh, unsigned dimensions, const char *extension);

/* Whether the axes of a uniform mesh are those of space. */
bool viz_is_axis_aligned(const VizOrientation *orientation);
/* The point field that shades a surface; or NULL. */
const VizMeshField *viz_normals_of(const VizMesh *mesh);
