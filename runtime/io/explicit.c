#include "io/explicit.h"
#include "io/scanner.h"
#include <math.h>
#include <strings.h>

VizArray *viz_explicit_coords(VizWorld *world, const VizMesh *mesh)
{
    if (mesh->coords)
        return viz_array_retain(mesh->coords);
    VizArray *coords = viz_declared_array(world, (VizLayout){VIZ_DOUBLE, 3, mesh->point_count}, INFINITY);
    for (int64_t point = 0; coords && point < mesh->point_count; point++)
        viz_mesh_position(mesh, point, (double *)coords->data + 3 * point);
    return coords && mesh->axes[0] ? viz_array_cast(world, coords, mesh->axes[0]->type) : coords;
}

static unsigned dimension_bit(int32_t shape)
{
    return 1U << ((shape >= VIZ_LINE) + (shape >= VIZ_TRIANGLE) + (shape >= VIZ_TETRA));
}

static unsigned cell_dimensions(const VizMesh *mesh)
{
    if (!mesh->shapes)
        return mesh->cell_count ? dimension_bit(mesh->shape) : 0;
    unsigned dimensions = 0;
    for (int64_t cell = 0; cell < mesh->cell_count; cell++)
        dimensions |= dimension_bit(viz_int32s(mesh->shapes)[cell]);
    return dimensions;
}

/* first, first + step, ... */
static VizArray *progression(VizWorld *world, int64_t length, int32_t first, int32_t step)
{
    VizArray *array = viz_declared_array(world, (VizLayout){VIZ_INT32, 1, length}, INFINITY);
    for (int64_t i = 0; array && i < length; i++)
        viz_int32s(array)[i] = first + (int32_t)i * step;
    return array;
}

static VizArray *structured_ids(VizWorld *world, const VizMesh *mesh, int size)
{
    VizArray *ids = viz_declared_array(world, (VizLayout){VIZ_INT32, 1, (int64_t)mesh->cell_count * size}, INFINITY);
    for (int64_t cell = 0; ids && cell < mesh->cell_count; cell++) {
        int32_t room[8];
        const int32_t *corners = viz_mesh_cell(mesh, cell, room).ids;
        for (int i = 0; i < size; i++)
            viz_int32s(ids)[cell * size + i] = corners[i];
    }
    return ids;
}

static bool list_all_cells(VizWorld *world, const VizMesh *mesh, VizCells *cells)
{
    if (mesh->shapes) {
        *cells = (VizCells){viz_array_retain(mesh->shapes), viz_array_retain(mesh->offsets),
                            viz_array_retain(mesh->ids), NULL};
        return true;
    }
    int size = viz_shape_size(mesh->shape);
    if ((int64_t)mesh->cell_count * size > INT32_MAX)
        return viz_fail(world, "the mesh's cells have 2^31 ids or more, which is too many to list");
    cells->ids = mesh->ids ? viz_array_retain(mesh->ids) : structured_ids(world, mesh, size);
    cells->types = cells->ids ? progression(world, mesh->cell_count, mesh->shape, 0) : NULL;
    cells->offsets = cells->types ? progression(world, (int64_t)mesh->cell_count + 1, 0, size) : NULL;
    return cells->offsets;
}

bool viz_explicit_cells(VizWorld *world, const VizMesh *mesh, unsigned dimensions, VizCells *cells)
{
    unsigned present = cell_dimensions(mesh);
    if (!(present & ~dimensions))
        return list_all_cells(world, mesh, cells);
    if (!viz_start_cells(world, cells))
        return false;
    cells->sources = viz_array_empty(world, VIZ_INT32, 1);
    bool ok = cells->sources;
    for (int32_t index = 0; ok && (present & dimensions) && index < mesh->cell_count; index++) {
        int32_t room[8];
        VizMeshCell cell = viz_mesh_cell(mesh, index, room);
        if (dimension_bit(cell.shape) & dimensions)
            ok = viz_add_cell(cells, index, cell);
    }
    return ok;
}

bool viz_check_dimensions(VizWorld *world, const VizMesh *mesh, unsigned dimensions, const char *extension)
{
    unsigned others = cell_dimensions(mesh) & ~dimensions;
    if (others & dimension_bit(VIZ_TETRA))
        return viz_fail(world, "a %s file cannot hold the mesh's 3-D cells; save its external_faces, or use .vtu",
                        extension);
    return !others || viz_fail(world, "a %s file cannot hold the mesh's %s; .vtp and .obj can", extension,
                               others & dimension_bit(VIZ_LINE) ? "lines" : "vertices");
}

bool viz_is_axis_aligned(const VizOrientation *orientation)
{
    for (int i = 0; i < 9; i++)
        if (i / 3 != i % 3 && orientation->to_world[i / 3][i % 3] != 0)
            return false;
    return true;
}

const VizMeshField *viz_normals_of(const VizMesh *mesh)
{
    for (const VizMeshField *field = mesh->fields; field && field < mesh->fields + mesh->field_count; field++)
        if (field->association == VIZ_ON_POINTS && strcasecmp(field->name, "normals") == 0 &&
            field->values->width == 3 && viz_sample_is_real(field->values->type))
            return field;
    return NULL;
}
