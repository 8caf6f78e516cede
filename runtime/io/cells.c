#include "io/cells.h"
#include <inttypes.h>
#include <string.h>

enum { POLY_VERTEX = 2, TRIANGLE_STRIP = 6, PIXEL = 8, VOXEL = 11 };

static const char *const refused_shapes[] = {
    [0] = "EmptyCell",
    [15] = "PentagonalPrism",
    [16] = "HexagonalPrism",
    [21] = "QuadraticEdge",
    [22] = "QuadraticTriangle",
    [23] = "QuadraticQuad",
    [24] = "QuadraticTetra",
    [25] = "QuadraticHexahedron",
    [26] = "QuadraticWedge",
    [27] = "QuadraticPyramid",
    [28] = "BiQuadraticQuad",
    [29] = "TriQuadraticHexahedron",
    [30] = "QuadraticLinearQuad",
    [31] = "QuadraticLinearWedge",
    [32] = "BiQuadraticQuadraticWedge",
    [33] = "BiQuadraticQuadraticHexahedron",
    [34] = "BiQuadraticTriangle",
    [35] = "CubicLine",
    [36] = "QuadraticPolygon",
    [37] = "TriQuadraticPyramid",
    [41] = "ConvexPointSet",
    [42] = "Polyhedron",
    [68] = "LagrangeCurve",
    [69] = "LagrangeTriangle",
    [70] = "LagrangeQuadrilateral",
    [71] = "LagrangeTetra",
    [72] = "LagrangeHexahedron",
    [73] = "LagrangeWedge",
    [74] = "LagrangePyramid",
    [75] = "BezierCurve",
    [76] = "BezierTriangle",
    [77] = "BezierQuadrilateral",
    [78] = "BezierTetra",
    [79] = "BezierHexahedron",
    [80] = "BezierWedge",
    [81] = "BezierPyramid",
};

void viz_copy_as_int32s(int32_t *to, const VizArray *array)
{
    int64_t count = array->length * array->width;
    if (array->type == VIZ_INT32) {
        memcpy(to, array->data, sizeof *to * (size_t)count);
    } else if (array->type == VIZ_INT64) {
        const int64_t *from = array->data;
        for (int64_t i = 0; i < count; i++)
            to[i] = from[i] == (int32_t)from[i] ? (int32_t)from[i] : from[i] < 0 ? INT32_MIN : INT32_MAX;
    } else {
        viz_samples_round(to, VIZ_INT32, array->data, array->type, count, 1);
    }
}

VizArray *viz_as_int32s(VizWorld *world, VizArray *array)
{
    if (!array || array->type == VIZ_INT32)
        return array;
    VizArray *result = viz_array_new(world, VIZ_INT32, array->width, array->length);
    if (result)
        viz_copy_as_int32s(viz_int32s(result), array);
    viz_array_release(array);
    return result;
}

VizArray *viz_pick_elements(VizWorld *world, const VizArray *array, const VizArray *places)
{
    size_t bytes = viz_array_element_bytes(array);
    VizArray *picked = viz_array_new(world, array->type, array->width, places->length);
    for (int64_t i = 0; picked && i < places->length; i++)
        memcpy((char *)picked->data + (size_t)i * bytes, (char *)array->data + viz_int32s(places)[i] * bytes, bytes);
    return picked;
}

/* Where `count` more numbers go. */
static int32_t *lengthen(VizArray *array, int64_t count)
{
    int64_t length = array->length;
    bool ok = count <= INT32_MAX - length
                  ? viz_array_resize(array, length + count)
                  : viz_fail(array->handle.world, "a mesh must have under 2^31 ids in its cells");
    return ok ? viz_int32s(array) + length : NULL;
}

static bool push(VizArray *array, int64_t value)
{
    int32_t *last = lengthen(array, 1);
    if (last)
        *last = (int32_t)value;
    return last;
}

bool viz_start_cells(VizWorld *world, VizCells *cells)
{
    *cells = (VizCells){viz_array_empty(world, VIZ_INT32, 1), viz_array_empty(world, VIZ_INT32, 1),
                        viz_array_empty(world, VIZ_INT32, 1), NULL};
    return cells->types && cells->offsets && cells->ids && push(cells->offsets, 0);
}

void viz_release_cells(VizCells *cells)
{
    viz_array_release(cells->types);
    viz_array_release(cells->offsets);
    viz_array_release(cells->ids);
    viz_array_release(cells->sources);
    *cells = (VizCells){0};
}

/* A cell with no points becomes a poly-vertex, which then gives none. */
static int32_t type_in_family(VizCellFamily family, int64_t size)
{
    if (size == 0)
        return POLY_VERTEX;
    if (family == VIZ_VERTICES)
        return size == 1 ? VIZ_VERTEX : POLY_VERTEX;
    if (family == VIZ_LINES)
        return size == 2 ? VIZ_LINE : VIZ_POLYLINE;
    if (family == VIZ_POLYGONS)
        return size == 3 ? VIZ_TRIANGLE : size == 4 ? VIZ_QUAD : VIZ_POLYGON;
    return TRIANGLE_STRIP;
}

int32_t *viz_add_ids(VizCells *cells, int64_t count)
{
    return lengthen(cells->ids, count);
}

static bool end_cell_as(VizCells *cells, int32_t type)
{
    return push(cells->types, type) && push(cells->offsets, cells->ids->length);
}

bool viz_end_cell(VizCells *cells, VizCellFamily family)
{
    int64_t size = cells->ids->length - viz_int32s(cells->offsets)[cells->types->length];
    return end_cell_as(cells, type_in_family(family, size));
}

static bool check_offsets(VizWorld *world, const VizCells *cells)
{
    const int32_t *offsets = viz_int32s(cells->offsets);
    int64_t count = cells->offsets->length - 1;
    for (int64_t cell = 0; cell < count; cell++)
        if (offsets[cell + 1] < offsets[cell])
            return viz_fail(world, "the offsets of cell %" PRId64 " fall from %d to %d", cell, offsets[cell],
                            offsets[cell + 1]);
    return (offsets[0] == 0 && offsets[count] == cells->ids->length) ||
           viz_fail(world, "the cells' offsets run from %d to %d, but there are %" PRId64 " ids", offsets[0],
                    offsets[count], cells->ids->length);
}

bool viz_set_family(VizWorld *world, VizCells *cells, VizCellFamily family)
{
    const int32_t *offsets = viz_int32s(cells->offsets);
    int64_t count = cells->offsets->length - 1;
    cells->types = check_offsets(world, cells) ? viz_array_new(world, VIZ_INT32, 1, count) : NULL;
    for (int64_t cell = 0; cells->types && cell < count; cell++)
        viz_int32s(cells->types)[cell] = type_in_family(family, offsets[cell + 1] - offsets[cell]);
    return cells->types;
}

static bool append_shifted(VizArray *array, const int32_t *values, int64_t count, int32_t shift)
{
    int32_t *to = lengthen(array, count);
    for (int64_t i = 0; to && i < count; i++)
        to[i] = values[i] + shift;
    return to;
}

bool viz_append_cells(VizCells *cells, VizCells *tail)
{
    if (!tail->types)
        return true;
    if (!cells->types || cells->types->length == 0) {
        viz_release_cells(cells);
        *cells = *tail;
        *tail = (VizCells){0};
        return true;
    }
    return viz_append_shifted_cells(cells, tail, 0);
}

bool viz_append_shifted_cells(VizCells *cells, const VizCells *tail, int32_t shift)
{
    int32_t first = (int32_t)cells->ids->length;
    return append_shifted(cells->ids, viz_int32s(tail->ids), tail->ids->length, shift) &&
           append_shifted(cells->types, viz_int32s(tail->types), tail->types->length, 0) &&
           append_shifted(cells->offsets, viz_int32s(tail->offsets) + 1, tail->types->length, first);
}

/* Conversion. */

/* Takes the points in `order`, or as they come if that is NULL. */
static bool add_converted(VizCells *to, int64_t source, int32_t shape, const int32_t *ids, const int *order, int size)
{
    int32_t *room = viz_add_ids(to, size);
    for (int i = 0; room && i < size; i++)
        room[i] = ids[order ? order[i] : i];
    return room && end_cell_as(to, shape) && push(to->sources, source);
}

bool viz_add_cell(VizCells *cells, int64_t source, VizMeshCell cell)
{
    return add_converted(cells, source, cell.shape, cell.ids, NULL, cell.size);
}

static bool refuse_shape(VizWorld *world, int64_t cell, int32_t type)
{
    if (type < 0 || type >= (int32_t)(sizeof refused_shapes / sizeof *refused_shapes) || !refused_shapes[type])
        return viz_fail(world, "cell %" PRId64 " has the unknown type %d", cell, type);
    return viz_fail(world, "cell %" PRId64 " has the shape %s (VTK's type %d), which a mesh cannot hold", cell,
                    refused_shapes[type], type);
}

static bool convert_cell(VizWorld *world, VizCells *to, int64_t cell, int32_t type, const int32_t *ids, int size)
{
    static const int round_each_face[] = {0, 1, 3, 2, 4, 5, 7, 6}, turned_over[] = {1, 0, 2};
    bool ok = true;
    switch (type) {
    case POLY_VERTEX:
        for (int i = 0; ok && i < size; i++)
            ok = add_converted(to, cell, VIZ_VERTEX, ids + i, NULL, 1);
        return ok;
    case TRIANGLE_STRIP:
        for (int i = 0; ok && i + 2 < size; i++)
            ok = add_converted(to, cell, VIZ_TRIANGLE, ids + i, i % 2 ? turned_over : NULL, 3);
        return ok;
    case PIXEL:
    case VOXEL:
        if (size != (type == PIXEL ? 4 : 8))
            return viz_fail(world, "cell %" PRId64 " is a %s, but has %d points", cell,
                            type == PIXEL ? "pixel" : "voxel", size);
        return add_converted(to, cell, type == PIXEL ? VIZ_QUAD : VIZ_HEXAHEDRON, ids, round_each_face, size);
    default:
        return viz_shape_size(type) < 0 ? refuse_shape(world, cell, type)
                                        : add_converted(to, cell, type, ids, NULL, size);
    }
}

static bool convert_cells(VizWorld *world, const VizCells *cells, VizCells *to)
{
    const int32_t *offsets = viz_int32s(cells->offsets);
    bool ok = check_offsets(world, cells) && viz_start_cells(world, to);
    to->sources = ok ? viz_array_empty(world, VIZ_INT32, 1) : NULL;
    ok = to->sources;
    for (int64_t cell = 0; ok && cell < cells->types->length; cell++)
        ok = convert_cell(world, to, cell, viz_int32s(cells->types)[cell], viz_int32s(cells->ids) + offsets[cell],
                          offsets[cell + 1] - offsets[cell]);
    return ok;
}

static bool needs_conversion(const VizArray *types)
{
    const int32_t *type = viz_int32s(types);
    for (int64_t cell = 0; cell < types->length; cell++)
        if ((cell == 0 || type[cell] != type[cell - 1]) && viz_shape_size(type[cell]) < 0)
            return true;
    return false;
}

VizMesh *viz_mesh_of_cells(VizWorld *world, VizArray *coords, VizCells *cells)
{
    if (!cells->offsets && !viz_start_cells(world, cells))
        return NULL;
    if (!needs_conversion(cells->types))
        return viz_mesh_unstructured(world, coords, cells->types, cells->offsets, cells->ids);
    VizCells kept = {0};
    VizMesh *mesh = NULL;
    if (convert_cells(world, cells, &kept)) {
        mesh = viz_mesh_unstructured(world, coords, kept.types, kept.offsets, kept.ids);
        cells->sources = viz_array_retain(kept.sources);
    }
    viz_release_cells(&kept);
    return mesh;
}

static bool set_converted_field(VizMesh *mesh, const VizCells *cells, const char *name, const VizArray *values)
{
    VizWorld *world = mesh->handle.world;
    if (values->length != cells->types->length)
        return viz_fail(world, "the cell field \"%s\" has %" PRId64 " elements, but the file has %" PRId64 " cells",
                        name, values->length, cells->types->length);
    VizArray *picked = viz_pick_elements(world, values, cells->sources);
    bool ok = picked && viz_mesh_set_field(mesh, VIZ_ON_CELLS, name, picked);
    viz_array_release(picked);
    return ok;
}

bool viz_add_listed_field(VizMesh *mesh, const VizCells *cells, VizAssociation association, const char *name,
                          VizArray *values)
{
    VizWorld *world = mesh->handle.world;
    if (!values)
        return viz_fail_within(world, "the %s field \"%s\"", association == VIZ_ON_CELLS ? "cell" : "point", name);
    bool ok = (mesh->field_count < VIZ_MOST_FIELDS || viz_fail(world, "it has over %d fields", VIZ_MOST_FIELDS)) &&
              (association == VIZ_ON_CELLS && cells->sources ? set_converted_field(mesh, cells, name, values)
                                                             : viz_mesh_set_field(mesh, association, name, values));
    viz_array_release(values);
    return ok;
}
