#include "data/mesh_parts.h"
#include <inttypes.h>
#include <math.h>
#include <string.h>

VizMesh *viz_mesh_new(VizWorld *world, VizMeshKind kind)
{
    VizMesh *mesh = viz_handle_new(world, sizeof *mesh);
    if (mesh) {
        mesh->kind = kind;
        mesh->shape = VIZ_VERTEX;
        mesh->orientation = viz_unit_orientation();
    }
    return mesh;
}

VizMesh *viz_mesh_retain(VizMesh *mesh)
{
    if (mesh)
        mesh->handle.references++;
    return mesh;
}

static void retain_array(VizArray *array)
{
    if (array)
        viz_array_retain(array);
}

static void visit_caches(const VizMesh *mesh, void visit(VizArray *))
{
    for (int cache = 0; cache < VIZ_MESH_CACHES; cache++)
        for (int i = 0; i < VIZ_CACHE_ARRAYS; i++)
            visit(mesh->caches[cache][i]);
}

enum { FIXED_PARTS = 7 };

int viz_mesh_part_count(const VizMesh *mesh)
{
    return FIXED_PARTS + 2 * mesh->field_count;
}

VizArray *viz_mesh_part(const VizMesh *mesh, int index)
{
    VizArray *fixed[FIXED_PARTS] = {mesh->axes[0], mesh->axes[1], mesh->axes[2], mesh->coords,
                                    mesh->ids,     mesh->shapes,  mesh->offsets};
    if (index < FIXED_PARTS)
        return fixed[index];
    const VizMeshField *field = &mesh->fields[(index - FIXED_PARTS) / 2];
    return index % 2 ? field->values : field->name_text;
}

static void visit_arrays(const VizMesh *mesh, void visit(VizArray *))
{
    for (int i = 0; i < viz_mesh_part_count(mesh); i++)
        visit(viz_mesh_part(mesh, i));
    visit_caches(mesh, visit);
}

void viz_mesh_retain_arrays(const VizMesh *mesh)
{
    visit_arrays(mesh, retain_array);
}

void viz_mesh_release(VizMesh *mesh)
{
    if (mesh && --mesh->handle.references == 0) {
        visit_arrays(mesh, viz_array_release);
        viz_handle_free(&mesh->handle);
    }
}

void viz_mesh_drop_caches(VizMesh *mesh)
{
    visit_caches(mesh, viz_array_release);
    memset(mesh->caches, 0, sizeof mesh->caches);
}

VizMesh *viz_mesh_if(VizMesh *mesh, bool ok)
{
    if (ok)
        return mesh;
    viz_mesh_release(mesh);
    return NULL;
}

bool viz_mesh_keep(VizWorld *world, VizArray **part, VizArray *array, VizSampleType type, int width)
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

/* Fields. */

/* Gives the mesh a table of its own, with room for `capacity` fields, which starts with the first ones of `from`. */
static bool move_fields(VizMesh *mesh, const VizMesh *from, int capacity)
{
    VizWorld *world = mesh->handle.world;
    VizBuffer buffer = {0};
    if (!viz_buffer_allocate(&world->pool, sizeof(VizMeshField) * (size_t)capacity, &buffer))
        return viz_fail_memory(world);
    if (from->field_count > 0)
        memcpy(buffer.start, from->fields, sizeof(VizMeshField) * (size_t)from->field_count);
    viz_buffer_release(&world->pool, &mesh->handle.buffer);
    mesh->handle.buffer = buffer;
    mesh->fields = (VizMeshField *)buffer.start;
    return true;
}

VizMesh *viz_mesh_copy(VizWorld *world, const VizMesh *mesh)
{
    VizMesh *copy = viz_mesh_new(world, mesh->kind);
    if (!copy || !move_fields(copy, mesh, mesh->field_count))
        return viz_mesh_if(copy, false);
    VizHandle handle = copy->handle;
    *copy = *mesh;
    copy->handle = handle;
    copy->fields = (VizMeshField *)handle.buffer.start;
    viz_mesh_retain_arrays(copy);
    return copy;
}

const VizMeshField *viz_mesh_find_field(const VizMesh *mesh, VizAssociation association, const char *name)
{
    for (int i = 0; i < mesh->field_count; i++)
        if (mesh->fields[i].association == association && strcmp(mesh->fields[i].name, name) == 0)
            return &mesh->fields[i];
    return NULL;
}

static VizMeshField *add_field(VizMesh *mesh, VizAssociation association, const char *name)
{
    size_t bytes = strlen(name) + 1;
    VizArray *text = viz_array_new(mesh->handle.world, VIZ_UINT8, 1, (int64_t)bytes);
    if (!text || !move_fields(mesh, mesh, mesh->field_count + 1)) {
        viz_array_release(text);
        return NULL;
    }
    VizMeshField *field = &mesh->fields[mesh->field_count++];
    *field = (VizMeshField){memcpy(text->data, name, bytes), association, .name_text = text};
    return field;
}

bool viz_mesh_set_field(VizMesh *mesh, VizAssociation association, const char *name, VizArray *values)
{
    const char *noun = association == VIZ_ON_POINTS ? "point" : "cell";
    int32_t count = viz_mesh_count(mesh, association);
    if (values->length != count)
        return viz_fail(mesh->handle.world, "the %s field \"%s\" has %" PRId64 " elements, but the mesh has %d %ss",
                        noun, name, values->length, count, noun);
    if (!viz_array_complete(values))
        return false;
    const VizMeshField *found = viz_mesh_find_field(mesh, association, name);
    VizMeshField *field = found ? &mesh->fields[found - mesh->fields] : add_field(mesh, association, name);
    if (!field)
        return false;
    viz_array_retain(values);
    viz_array_release(field->values);
    field->values = values;
    return true;
}

/* Constructors. */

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
    return viz_mesh_keep(world, &mesh->coords, coords, world->program->real_type, 3);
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

VizMesh *viz_mesh_rectilinear(VizWorld *world, VizArray *const axes[3])
{
    VizMesh *mesh = viz_mesh_new(world, VIZ_RECTILINEAR);
    bool ok = mesh && set_sizes(mesh, (int64_t[]){axes[0]->length, axes[1]->length, axes[2]->length});
    for (int axis = 0; ok && axis < 3; axis++)
        ok = axes[axis]->width == 1
                 ? viz_mesh_keep(world, &mesh->axes[axis], axes[axis], world->program->real_type, 1)
                 : viz_fail(world, "axis %d of the mesh has %d components, not 1", axis, axes[axis]->width);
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
           viz_mesh_keep(mesh->handle.world, &mesh->ids, ids, VIZ_INT32, 1);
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
        !viz_mesh_keep(world, &mesh->shapes, shapes, VIZ_INT32, 1))
        return viz_mesh_if(mesh, false);
    mesh->cell_count = (int32_t)shapes->length;
    mesh->shape = viz_common_shape(mesh->shapes);
    if (mesh->shape != VIZ_MIXED_SHAPES) {
        viz_array_release(mesh->shapes);
        mesh->shapes = NULL;
    } else if (!viz_mesh_keep(world, &mesh->offsets, offsets, VIZ_INT32, 1)) {
        return viz_mesh_if(mesh, false);
    }
    return viz_mesh_if(mesh, set_ids(mesh, ids));
}

VizMesh *viz_mesh_trusted(VizWorld *world, VizArray *coords, int64_t shape, VizArray *shapes, VizArray *offsets,
                          VizArray *ids)
{
    VizMesh *mesh = start_unstructured(world, coords, ids);
    if (!mesh || !viz_mesh_keep(world, &mesh->ids, ids, VIZ_INT32, 1))
        return viz_mesh_if(mesh, false);
    int size = viz_shape_size(shape);
    mesh->shape = size > 0 ? (VizShape)shape : VIZ_MIXED_SHAPES;
    mesh->cell_count = (int32_t)(size > 0 ? mesh->ids->length / size : shapes->length);
    return viz_mesh_if(mesh, size > 0 || (viz_mesh_keep(world, &mesh->shapes, shapes, VIZ_INT32, 1) &&
                                          viz_mesh_keep(world, &mesh->offsets, offsets, VIZ_INT32, 1)));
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

/* Single points and cells. */

void viz_mesh_position(const VizMesh *mesh, int64_t point, double position[3])
{
    if (mesh->coords) {
        for (int axis = 0; axis < 3; axis++)
            position[axis] = viz_sample_as_double(mesh->coords->data, mesh->coords->type, 3 * point + axis);
        return;
    }
    int64_t row = point / mesh->sizes[0];
    int64_t index[3] = {point % mesh->sizes[0], row % mesh->sizes[1], row / mesh->sizes[1]};
    for (int axis = 0; axis < 3; axis++) {
        const VizArray *values = mesh->axes[axis];
        const double *step = mesh->orientation.to_world[axis];
        position[axis] = values ? viz_sample_as_double(values->data, values->type, index[axis])
                                : mesh->orientation.origin[axis] + step[0] * (double)index[0] +
                                      step[1] * (double)index[1] + step[2] * (double)index[2];
    }
}

static void structured_ids(const VizMesh *mesh, int64_t cell, int32_t ids[8])
{
    int32_t steps[3] = {0}, stride = 1, first = 0;
    for (int axis = 0, dimension = 0; axis < 3; stride *= mesh->sizes[axis++]) {
        int32_t cells = mesh->sizes[axis] - 1;
        if (cells > 0) {
            first += (int32_t)(cell % cells) * stride;
            cell /= cells;
            steps[dimension++] = stride;
        }
    }
    for (int corner = 0; corner < 8; corner++)
        ids[corner] =
            first + ((corner ^ corner >> 1) & 1) * steps[0] + (corner >> 1 & 1) * steps[1] + (corner >> 2) * steps[2];
}

VizMeshCell viz_mesh_cell(const VizMesh *mesh, int64_t cell, int32_t room[8])
{
    if (mesh->offsets) {
        const int32_t *offset = (const int32_t *)mesh->offsets->data + cell;
        VizShape shape = (VizShape)((const int32_t *)mesh->shapes->data)[cell];
        return (VizMeshCell){shape, offset[1] - offset[0], (const int32_t *)mesh->ids->data + offset[0]};
    }
    int size = viz_shape_size(mesh->shape);
    if (mesh->ids)
        return (VizMeshCell){mesh->shape, size, (const int32_t *)mesh->ids->data + cell * size};
    structured_ids(mesh, cell, room);
    return (VizMeshCell){mesh->shape, size, room};
}
