/* The loops over a new mesh's cells, which refuse those that no kernel could read safely. */
#include "data/mesh_parts.h"
#include "passes/run.h"
#include <inttypes.h>

static const struct {
    const char *name;
    int size, least;
} shape_table[] = {
    [VIZ_VERTEX] = {"vertex", 1, 1},     [VIZ_LINE] = {"line", 2, 2},
    [VIZ_POLYLINE] = {"polyline", 0, 1}, [VIZ_TRIANGLE] = {"triangle", 3, 3},
    [VIZ_POLYGON] = {"polygon", 0, 1},   [VIZ_QUAD] = {"quad", 4, 4},
    [VIZ_TETRA] = {"tetrahedron", 4, 4}, [VIZ_HEXAHEDRON] = {"hexahedron", 8, 8},
    [VIZ_WEDGE] = {"wedge", 6, 6},       [VIZ_PYRAMID] = {"pyramid", 5, 5},
};

static const char known_shapes[] = "VERTEX (1), LINE (3), POLYLINE (4), TRIANGLE (5), POLYGON (7), QUAD (9), "
                                   "TETRA (10), HEXAHEDRON (12), WEDGE (13) and PYRAMID (14)";

int viz_shape_size(int64_t shape)
{
    return shape >= 0 && shape <= VIZ_PYRAMID && shape_table[shape].name ? shape_table[shape].size : -1;
}

/* -1 stands for a real that is not a count. */
static inline int64_t number_at(const VizArray *array, int64_t index)
{
    if (array->type == VIZ_INT32)
        return ((const int32_t *)array->data)[index];
    VizScalar value = viz_sample_load(array->data, array->type, index);
    if (!viz_sample_is_real(array->type))
        return value.integer;
    bool is_count = value.real >= 0 && value.real <= INT32_MAX && value.real == (double)(int64_t)value.real;
    return is_count ? (int64_t)value.real : -1;
}

static bool check_reals(VizWorld *world, const VizArray *array, const char *noun)
{
    for (int64_t i = 0; viz_sample_is_real(array->type) && i < array->length * array->width; i++)
        if (number_at(array, i) < 0)
            return viz_fail(world, "%.9g cannot be %s", viz_sample_as_double(array->data, array->type, i), noun);
    return true;
}

bool viz_check_shape(VizWorld *world, int64_t shape, int64_t id_count)
{
    int size = viz_shape_size(shape);
    if (size < 0)
        return viz_fail(world, "%" PRId64 " is not a cell shape; the shapes are %s", shape, known_shapes);
    const char *name = shape_table[shape].name;
    if (size == 0)
        return viz_fail(world, "a %s has no fixed number of points, so its mesh needs shapes and offsets", name);
    return id_count % size == 0 || viz_fail(world, "cell %" PRId64 " is a %s, which needs %d points, but has %" PRId64,
                                            id_count / size, name, size, id_count % size);
}

static bool check_cell(VizWorld *world, int64_t cell, int64_t shape, int64_t first, int64_t end)
{
    int size = viz_shape_size(shape);
    if (size < 0)
        return viz_fail(world, "cell %" PRId64 " has the shape %" PRId64 ", but the shapes are %s", cell, shape,
                        known_shapes);
    if (end < first)
        return viz_fail(world, "the offsets of cell %" PRId64 " fall from %" PRId64 " to %" PRId64, cell, first, end);
    if (size ? end - first == size : end - first >= shape_table[shape].least)
        return true;
    return viz_fail(world, "cell %" PRId64 " is a %s, which needs %s%d point%s, but has %" PRId64, cell,
                    shape_table[shape].name, size ? "" : "at least ", shape_table[shape].least,
                    shape_table[shape].least == 1 ? "" : "s", end - first);
}

bool viz_check_cells(VizWorld *world, VizArray *shapes, VizArray *offsets, int64_t id_count)
{
    int64_t count = shapes->length;
    if (!viz_array_to_host(shapes) || !viz_array_to_host(offsets))
        return false;
    if (shapes->width != 1 || offsets->width != 1)
        return viz_fail(world, "a mesh's shapes and offsets must have 1 component each");
    if (offsets->length != count + 1)
        return viz_fail(world, "%" PRId64 " cells need %" PRId64 " offsets, but there are %" PRId64, count, count + 1,
                        offsets->length);
    if (!check_reals(world, shapes, "a cell shape") || !check_reals(world, offsets, "an offset"))
        return false;
    int64_t first = number_at(offsets, 0);
    if (first != 0)
        return viz_fail(world, "the offsets of cell 0 must start at 0, not %" PRId64, first);
    for (int64_t cell = 0; cell < count; cell++) {
        int64_t end = number_at(offsets, cell + 1);
        if (!check_cell(world, cell, number_at(shapes, cell), first, end))
            return false;
        if (end > id_count)
            return viz_fail(world, "the offsets of cell %" PRId64 " end at %" PRId64 ", but there are %" PRId64 " ids",
                            cell, end, id_count);
        first = end;
    }
    return first == id_count ||
           viz_fail(world, "the last offset is %" PRId64 ", but there are %" PRId64 " ids", first, id_count);
}

/* VTK's and NumPy's ids are of this type. */
static bool are_long_ids_below(const uint64_t *ids, int64_t count, uint64_t bound)
{
    uint64_t signs = 0;
    for (int64_t i = 0; i < count; i++)
        signs |= ids[i] | (bound - 1 - ids[i]);
    return signs >> 63 == 0;
}

/* A quick test, where the ids lie. False if it cannot tell. */
static bool are_in_range(const VizMesh *mesh, VizArray *ids)
{
    VizDevice *device = ids->type == VIZ_INT32 && !ids->data ? viz_device(mesh->handle.world) : NULL;
    VizPass_count_stray_ids pass = {device ? viz_to_read(ids) : ids->data, (uint32_t)mesh->point_count};
    int64_t count = ids->length * ids->width, strays[1] = {0};
    if (device)
        viz_run_pass(device, VIZ_PASS_count_stray_ids, count, &pass, strays, sizeof strays);
    else if (ids->type == VIZ_INT32 && ids->data)
        viz_pass_count_stray_ids(&pass, (VizStretch){0, count, 1, strays});
    else
        return ids->type == VIZ_INT64 && ids->data && are_long_ids_below(ids->data, count, (uint64_t)mesh->point_count);
    return strays[0] == 0;
}

static int64_t cell_holding(const VizMesh *mesh, int64_t place)
{
    if (!mesh->offsets)
        return place / viz_shape_size(mesh->shape);
    int64_t cell = 0;
    while (number_at(mesh->offsets, cell + 1) <= place)
        cell++;
    return cell;
}

bool viz_check_ids(const VizMesh *mesh, VizArray *ids)
{
    int64_t count = ids->length * ids->width;
    if (are_in_range(mesh, ids))
        return true;
    if (!viz_array_to_host(ids) || !check_reals(mesh->handle.world, ids, "a point id"))
        return false;
    for (int64_t i = 0; i < count; i++) {
        int64_t id = number_at(ids, i);
        if (id < 0 || id >= mesh->point_count)
            return viz_fail(mesh->handle.world,
                            "cell %" PRId64 " has the point id %" PRId64 ", which is out of range for %d points",
                            cell_holding(mesh, i), id, mesh->point_count);
    }
    return true;
}

VizShape viz_common_shape(const VizArray *shapes)
{
    const int32_t *shape = shapes->data;
    if (shapes->length == 0)
        return VIZ_VERTEX;
    int32_t differences = 0;
    for (int64_t i = 0; i < shapes->length; i++)
        differences |= shape[i] ^ shape[0];
    return differences == 0 && viz_shape_size(shape[0]) > 0 ? (VizShape)shape[0] : VIZ_MIXED_SHAPES;
}
