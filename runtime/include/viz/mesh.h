/* What a program's host code calls on meshes, by the conventions of viz/host.h. A name is a string's number. A function
 * that gives an array converts it to the type that it is told. */
#pragma once
#include "viz/base.h"

typedef enum { VIZ_ON_POINTS, VIZ_ON_CELLS } VizAssociation;
/* How a mesh holds its cells: not at all; as ids alone; or with shapes and offsets too. */
typedef enum { VIZ_STRUCTURED, VIZ_ALIKE, VIZ_MIXED } VizMeshLayout;

VizMesh *viz_mesh_retain(VizMesh *mesh);
void viz_mesh_release(VizMesh *mesh);

VizMeshKind viz_mesh_kind(const VizMesh *mesh);
VizMeshLayout viz_mesh_layout(const VizMesh *mesh);
/* Both are 0 if the layout is mixed. */
int32_t viz_mesh_shape(const VizMesh *mesh);
int32_t viz_mesh_cell_size(const VizMesh *mesh);
int32_t viz_mesh_count(const VizMesh *mesh, VizAssociation association);
/* How many points or cells lie along an axis. An unstructured mesh has them all on the first. */
int32_t viz_mesh_extent(const VizMesh *mesh, VizAssociation association, int axis);
double viz_mesh_origin(const VizMesh *mesh, int axis);
double viz_mesh_to_world(const VizMesh *mesh, int row, int column);

/* The stored parts. One that the mesh lacks is empty. */
VizArray *viz_mesh_axis(VizWorld *world, const VizMesh *mesh, int axis, VizSampleType type, int width);
VizArray *viz_mesh_coords(VizWorld *world, const VizMesh *mesh, VizSampleType type, int width);
VizArray *viz_mesh_ids(VizWorld *world, const VizMesh *mesh, VizSampleType type, int width);
VizArray *viz_mesh_shapes(VizWorld *world, const VizMesh *mesh, VizSampleType type, int width);
VizArray *viz_mesh_offsets(VizWorld *world, const VizMesh *mesh, VizSampleType type, int width);

bool viz_mesh_has_field(const VizMesh *mesh, VizAssociation association, int name);
int32_t viz_mesh_field_count(const VizMesh *mesh, VizAssociation association);
VizArray *viz_mesh_point_field(VizWorld *world, const VizMesh *mesh, int name, VizSampleType type, int width);
VizArray *viz_mesh_cell_field(VizWorld *world, const VizMesh *mesh, int name, VizSampleType type, int width);
/* These two read a point field of scalars as it is stored, with no converted copy of all of it.
 *
 * Word w of each row of points has a bit for each of the 64 from 63 w on. First come all the words for the values at or
 * above the one real in `level`, and then those for the NaNs. */
VizArray *viz_mesh_signs(VizWorld *world, const VizMesh *mesh, int name, VizArray *level, int64_t row_length,
                         int64_t words_in_row, VizSampleType type, int width);
/* `places` may have any width. */
VizArray *viz_mesh_values_at(VizWorld *world, const VizMesh *mesh, int name, VizArray *places, VizSampleType type,
                             int width);
VizMesh *viz_mesh_with_point_field(VizWorld *world, const VizMesh *mesh, int name, VizArray *values);
VizMesh *viz_mesh_with_cell_field(VizWorld *world, const VizMesh *mesh, int name, VizArray *values);
VizMesh *viz_mesh_without(VizWorld *world, const VizMesh *mesh, VizAssociation association, int name);

VizMesh *viz_mesh_of_image(VizWorld *world, const VizImage *image);
/* Cells of one shape of a fixed size. `ids` may have any width. */
VizMesh *viz_mesh_of_shape(VizWorld *world, VizArray *coords, int64_t shape, VizArray *ids);
/* `offsets` is one longer than `shapes`. If the cells turn out alike, the mesh keeps neither. */
VizMesh *viz_mesh_unstructured(VizWorld *world, VizArray *coords, VizArray *shapes, VizArray *offsets, VizArray *ids);
/* Cells that are known to be sound, and so are not read. If `shape` has a fixed size, the next two are ignored. */
VizMesh *viz_mesh_trusted(VizWorld *world, VizArray *coords, int64_t shape, VizArray *shapes, VizArray *offsets,
                          VizArray *ids);
VizMesh *viz_mesh_moved(VizWorld *world, const VizMesh *mesh, VizArray *coords);

/* Each gives `mesh` with the fields of `source` added, in their own types. Integers round to nearest. */
VizMesh *viz_mesh_shared(VizWorld *world, const VizMesh *mesh, const VizMesh *source, VizAssociation association);
/* Element i is the source's element places[i], or zero if that is negative. */
VizMesh *viz_mesh_gathered(VizWorld *world, const VizMesh *mesh, VizAssociation to, const VizMesh *source,
                           VizAssociation from, VizArray *places);
/* Point i is a weighted mean of the source's points ends[i], or zero if the first is negative. The first has no entry
 * in weights[i], and takes what the others leave. A point of no weight is not read. */
VizMesh *viz_mesh_blended(VizWorld *world, const VizMesh *mesh, const VizMesh *source, VizArray *ends,
                          VizArray *weights);
/* Point i is the mean of the source's points in `members`, from starts[i] up to starts[i + 1]. */
VizMesh *viz_mesh_averaged(VizWorld *world, const VizMesh *mesh, const VizMesh *source, VizArray *starts,
                           VizArray *members);
/* The points of one unstructured mesh and then those of another. Both have the same point fields, and no cells. */
VizMesh *viz_mesh_stacked(VizWorld *world, const VizMesh *first, const VizMesh *second);

/* The arrays that a program keeps with a mesh. Storing one gives the mesh itself. */
bool viz_mesh_has_cache(const VizMesh *mesh, int cache, int index);
VizMesh *viz_mesh_caching(VizWorld *world, VizMesh *mesh, int cache, int index, VizArray *array);
VizArray *viz_mesh_cached(VizWorld *world, const VizMesh *mesh, int cache, int index, VizSampleType type, int width);
