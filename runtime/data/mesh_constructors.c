/* Making each kind of mesh from its arrays. */
#include "data/mesh_parts.h"
#include <inttypes.h>
#include <math.h>

/* Sets `*part` to the array, in that type and with that width. False after a message. */
static bool keep_part(VizWorld *world, VizArray **part, VizArray *array, VizSampleType type, int width)
{
    array = viz_array_in_type(world, array, type);
    if (array && array->width != width) {
        VizArray *copy = viz_array_copy(world, array, array->length);
        viz_array_release(array);
        array = copy;
        if (array) {
            array->length = array->length * array->width / width;
            array->width = width;
        }
    }
    viz_array_release(*part);
    *part = array;
    return array != NULL;
}

static bool fail_too_large(VizWorld *world)
{
    return viz_fail(world, "the mesh is too large: it must have under 2^31 points, and under 2^31 ids in its cells");
}

static bool set_sizes(VizMesh *mesh, const int64_t sizes[3])
{
    static const VizShape by_dimension[] = {VIZ_VERTEX, VIZ_LINE, VIZ_QUAD, VIZ_HEXAHEDRON};
    int64_t points = 1, cells = 1;
    int dimension = 0;
    for (int axis = 0; axis < 3; axis++) {
        if (sizes[axis] < 0)
            return viz_fail(mesh->handle.world, "axis %d of the mesh has the size %" PRId64, axis, sizes[axis]);
        if (sizes[axis] > INT32_MAX || points * sizes[axis] > INT32_MAX)
            return fail_too_large(mesh->handle.world);
        points *= sizes[axis];
        cells *= sizes[axis] > 1 ? sizes[axis] - 1 : sizes[axis];
        dimension += sizes[axis] > 1;
        mesh->sizes[axis] = (int32_t)sizes[axis];
    }
    mesh->point_count = (int32_t)points;
    mesh->cell_count = (int32_t)cells;
    mesh->shape = by_dimension[dimension];
    return true;
}

static bool set_coords(VizMesh *mesh, VizArray *coords)
{
    VizWorld *world = mesh->handle.world;
    if (coords->width != 3)
        return viz_fail(world, "a mesh's positions have 3 components, not %d", coords->width);
    if (coords->length > INT32_MAX)
        return fail_too_large(world);
    bool is_counted = mesh->kind != VIZ_UNSTRUCTURED || mesh->coords;
    if (is_counted && coords->length != mesh->point_count)
        return viz_fail(world, "a mesh of %d points cannot have %" PRId64 " positions", mesh->point_count,
                        coords->length);
    mesh->point_count = (int32_t)coords->length;
    return keep_part(world, &mesh->coords, coords, world->program->real_type, 3);
}

VizMesh *viz_mesh_uniform(VizWorld *world, const int64_t sizes[3], const VizOrientation *orientation)
{
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++)
            if (!isfinite(orientation->origin[i]) || !isfinite(orientation->to_world[i][j])) {
                viz_fail(world, "the mesh's orientation is not finite");
                return NULL;
            }
    VizMesh *mesh = viz_mesh_new(world, VIZ_UNIFORM);
    if (mesh)
        mesh->orientation = *orientation;
    return viz_mesh_if(mesh, mesh && set_sizes(mesh, sizes));
}

/* Whether the numbers are finite and run one way, as a search along an axis needs. */
static bool is_monotonic(const VizArray *axis)
{
    bool rises = false, falls = false;
    for (int64_t i = 0; i < axis->length; i++) {
        double x = viz_sample_as_double(axis->data, axis->type, i);
        if (!isfinite(x))
            return false;
        double before = viz_sample_as_double(axis->data, axis->type, i - (i > 0));
        rises |= x > before;
        falls |= x < before;
    }
    return !(rises && falls);
}

/* The axes stay, for joining the pieces of a file. */
static bool make_curvilinear(VizMesh *mesh)
{
    VizArray *coords = viz_array_new(mesh->handle.world, mesh->axes[0]->type, 3, mesh->point_count);
    for (int64_t point = 0; coords && point < mesh->point_count; point++) {
        double position[3];
        viz_mesh_position(mesh, point, position);
        viz_samples_cast((char *)coords->data + (size_t)point * viz_array_element_bytes(coords), coords->type, position,
                         VIZ_DOUBLE, 3);
    }
    mesh->kind = VIZ_CURVILINEAR;
    mesh->coords = coords;
    return coords != NULL;
}

VizMesh *viz_mesh_rectilinear(VizWorld *world, VizArray *const axes[3])
{
    VizMesh *mesh = viz_mesh_new(world, VIZ_RECTILINEAR);
    bool ok = mesh && set_sizes(mesh, (int64_t[]){axes[0]->length, axes[1]->length, axes[2]->length});
    for (int axis = 0; ok && axis < 3; axis++)
        ok = axes[axis]->width == 1
                 ? keep_part(world, &mesh->axes[axis], axes[axis], world->program->real_type, 1)
                 : viz_fail(world, "axis %d of the mesh has %d components, not 1", axis, axes[axis]->width);
    bool is_searchable = true;
    for (int axis = 0; ok && axis < 3; axis++) {
        ok = viz_array_complete(mesh->axes[axis]) && viz_array_to_host(mesh->axes[axis]);
        is_searchable &= ok && is_monotonic(mesh->axes[axis]);
    }
    ok = ok && (is_searchable || make_curvilinear(mesh));
    return viz_mesh_if(mesh, ok);
}

VizMesh *viz_mesh_curvilinear(VizWorld *world, const int64_t sizes[3], VizArray *coords)
{
    VizMesh *mesh = viz_mesh_new(world, VIZ_CURVILINEAR);
    return viz_mesh_if(mesh, mesh && set_sizes(mesh, sizes) && set_coords(mesh, coords));
}

static VizMesh *start_unstructured(VizWorld *world, VizArray *coords, const VizArray *ids)
{
    VizMesh *mesh = viz_mesh_new(world, VIZ_UNSTRUCTURED);
    bool fits = ids->length * ids->width <= INT32_MAX;
    return viz_mesh_if(mesh, mesh && (fits || fail_too_large(world)) && set_coords(mesh, coords));
}

static bool set_ids(VizMesh *mesh, VizArray *ids)
{
    return viz_array_complete(ids) && viz_check_ids(mesh, ids) &&
           keep_part(mesh->handle.world, &mesh->ids, ids, VIZ_INT32, 1);
}

VizMesh *viz_mesh_of_shape(VizWorld *world, VizArray *coords, int64_t shape, VizArray *ids)
{
    VizMesh *mesh = start_unstructured(world, coords, ids);
    if (!mesh || !viz_check_shape(world, shape, ids->length * ids->width))
        return viz_mesh_if(mesh, false);
    mesh->shape = (VizShape)shape;
    mesh->cell_count = (int32_t)(ids->length * ids->width / viz_shape_size(shape));
    return viz_mesh_if(mesh, set_ids(mesh, ids));
}

VizMesh *viz_mesh_unstructured(VizWorld *world, VizArray *coords, VizArray *shapes, VizArray *offsets, VizArray *ids)
{
    VizMesh *mesh = start_unstructured(world, coords, ids);
    if (!mesh || !viz_array_complete(shapes) || !viz_array_complete(offsets) ||
        !viz_check_cells(world, shapes, offsets, ids->length * ids->width) ||
        !keep_part(world, &mesh->shapes, shapes, VIZ_INT32, 1))
        return viz_mesh_if(mesh, false);
    mesh->cell_count = (int32_t)shapes->length;
    mesh->shape = viz_common_shape(mesh->shapes);
    if (mesh->shape != VIZ_MIXED_SHAPES) {
        viz_array_release(mesh->shapes);
        mesh->shapes = NULL;
    } else if (!keep_part(world, &mesh->offsets, offsets, VIZ_INT32, 1)) {
        return viz_mesh_if(mesh, false);
    }
    return viz_mesh_if(mesh, set_ids(mesh, ids));
}

VizMesh *viz_mesh_trusted(VizWorld *world, VizArray *coords, int64_t shape, VizArray *shapes, VizArray *offsets,
                          VizArray *ids)
{
    VizMesh *mesh = start_unstructured(world, coords, ids);
    if (!mesh || !keep_part(world, &mesh->ids, ids, VIZ_INT32, 1))
        return viz_mesh_if(mesh, false);
    int size = viz_shape_size(shape);
    mesh->shape = size > 0 ? (VizShape)shape : VIZ_MIXED_SHAPES;
    mesh->cell_count = (int32_t)(size > 0 ? mesh->ids->length / size : shapes->length);
    return viz_mesh_if(mesh, size > 0 || (keep_part(world, &mesh->shapes, shapes, VIZ_INT32, 1) &&
                                          keep_part(world, &mesh->offsets, offsets, VIZ_INT32, 1)));
}

VizMesh *viz_mesh_of_image(VizWorld *world, const VizImage *image)
{
    const int32_t *size = image->window.size;
    VizMesh *mesh = viz_mesh_uniform(world, (int64_t[]){size[0], size[1], size[2]}, &image->orientation);
    VizArray *samples = mesh ? viz_image_samples(world, image) : NULL;
    bool ok = samples && viz_mesh_set_field(mesh, VIZ_ON_POINTS, "scalars", samples);
    viz_array_release(samples);
    return viz_mesh_if(mesh, ok);
}

VizMesh *viz_mesh_moved(VizWorld *world, const VizMesh *mesh, VizArray *coords)
{
    VizMesh *moved = viz_mesh_copy(world, mesh);
    if (!moved)
        return NULL;
    viz_mesh_drop_caches(moved);
    for (int axis = 0; axis < 3; axis++) {
        viz_array_release(moved->axes[axis]);
        moved->axes[axis] = NULL;
    }
    if (moved->kind != VIZ_UNSTRUCTURED)
        moved->kind = VIZ_CURVILINEAR;
    return viz_mesh_if(moved, set_coords(moved, coords));
}
