/* Cells as files list them, which may be of shapes that a mesh does not keep. False or NULL follows a message. */
#pragma once
#include "data/mesh.h"

/* A file of surfaces has a list of cells for each of these, and their sizes tell their shapes. */
typedef enum { VIZ_VERTICES, VIZ_LINES, VIZ_POLYGONS, VIZ_STRIPS, VIZ_FAMILY_COUNT } VizCellFamily;

/* It starts zeroed. The arrays are of VIZ_INT32. */
typedef struct {
    VizArray *types;   /* VTK's numbers */
    VizArray *offsets; /* one more than the cells */
    VizArray *ids;
    VizArray *sources; /* once a mesh is made, the listed cell that each of its own came from; NULL if they agree */
} VizCells;

static inline int32_t *viz_int32s(const VizArray *array)
{
    return array->data;
}

/* A number that is out of range saturates. The second consumes its array, which may be NULL. */
void viz_copy_as_int32s(int32_t *to, const VizArray *array);
VizArray *viz_as_int32s(VizWorld *world, VizArray *array);
/* The elements at those places. */
VizArray *viz_pick_elements(VizWorld *world, const VizArray *array, const VizArray *places);

/* An empty list, for the next two. */
bool viz_start_cells(VizWorld *world, VizCells *cells);
/* Room for more ids in the cell that is being added. */
int32_t *viz_add_ids(VizCells *cells, int64_t count);
bool viz_end_cell(VizCells *cells, VizCellFamily family);
/* To a list that has sources. */
bool viz_add_cell(VizCells *cells, int64_t source, VizMeshCell cell);

/* Gives types to a list that has only its offsets and ids. */
bool viz_set_family(VizWorld *world, VizCells *cells, VizCellFamily family);
/* Moves the cells of `tail`, if it has any, to the end of the list. */
bool viz_append_cells(VizCells *cells, VizCells *tail);
/* Copies them, with `shift` added to their ids. */
bool viz_append_shifted_cells(VizCells *cells, const VizCells *tail, int32_t shift);
void viz_release_cells(VizCells *cells);

/* Converts pixels, voxels, strips and poly-vertices, and refuses the other shapes by name. */
VizMesh *viz_mesh_of_cells(VizWorld *world, VizArray *coords, VizCells *cells);
/* Consumes `values`, which may be NULL. Those of cells are for the cells as they were listed. */
bool viz_add_listed_field(VizMesh *mesh, const VizCells *cells, VizAssociation association, const char *name,
                          VizArray *values);
enum { VIZ_MOST_FIELDS = 4096 };
