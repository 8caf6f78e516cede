/* What host code reads of a mesh: its sizes, its arrays, and what the program has kept with it. */
#include "data/mesh.h"

VizMeshKind viz_mesh_kind(const VizMesh *mesh)
{
    return mesh->kind;
}

VizMeshLayout viz_mesh_layout(const VizMesh *mesh)
{
    return mesh->offsets ? VIZ_MIXED : mesh->ids ? VIZ_ALIKE : VIZ_STRUCTURED;
}

int32_t viz_mesh_shape(const VizMesh *mesh)
{
    return (int32_t)mesh->shape;
}

int32_t viz_mesh_cell_size(const VizMesh *mesh)
{
    return mesh->offsets ? 0 : viz_shape_size(mesh->shape);
}

int32_t viz_mesh_count(const VizMesh *mesh, VizAssociation association)
{
    return association == VIZ_ON_POINTS ? mesh->point_count : mesh->cell_count;
}

int32_t viz_mesh_extent(const VizMesh *mesh, VizAssociation association, int axis)
{
    if (mesh->kind == VIZ_UNSTRUCTURED)
        return axis == 0 ? viz_mesh_count(mesh, association) : 1;
    return mesh->sizes[axis] - (association == VIZ_ON_CELLS && mesh->sizes[axis] > 1);
}

double viz_mesh_origin(const VizMesh *mesh, int axis)
{
    return mesh->orientation.origin[axis];
}

double viz_mesh_to_world(const VizMesh *mesh, int row, int column)
{
    return mesh->orientation.to_world[row][column];
}

static VizArray *part_as(VizWorld *world, VizArray *part, VizSampleType type, int width)
{
    return part ? viz_array_in_type(world, part, type) : viz_array_empty(world, type, width);
}

VizArray *viz_mesh_axis(VizWorld *world, const VizMesh *mesh, int axis, VizSampleType type, int width)
{
    return part_as(world, mesh->axes[axis], type, width);
}

VizArray *viz_mesh_coords(VizWorld *world, const VizMesh *mesh, VizSampleType type, int width)
{
    return part_as(world, mesh->coords, type, width);
}

VizArray *viz_mesh_ids(VizWorld *world, const VizMesh *mesh, VizSampleType type, int width)
{
    return part_as(world, mesh->ids, type, width);
}

VizArray *viz_mesh_shapes(VizWorld *world, const VizMesh *mesh, VizSampleType type, int width)
{
    return part_as(world, mesh->shapes, type, width);
}

VizArray *viz_mesh_offsets(VizWorld *world, const VizMesh *mesh, VizSampleType type, int width)
{
    return part_as(world, mesh->offsets, type, width);
}

bool viz_mesh_has_cache(const VizMesh *mesh, int cache, int index)
{
    return mesh->caches[cache][index] != NULL;
}

VizMesh *viz_mesh_caching(VizWorld *world, VizMesh *mesh, int cache, int index, VizArray *array)
{
    (void)world;
    viz_array_retain(array);
    viz_array_release(mesh->caches[cache][index]);
    mesh->caches[cache][index] = array;
    return viz_mesh_retain(mesh);
}

VizArray *viz_mesh_cached(VizWorld *world, const VizMesh *mesh, int cache, int index, VizSampleType type, int width)
{
    return part_as(world, mesh->caches[cache][index], type, width);
}
