#include "api/foreign_mesh.h"
#include "api/foreign.h"
#include <stdlib.h>
#include <string.h>

enum { MOST_PARTS = 4, MOST_FIELDS = 1 << 16 };

/* Those that place a mesh's points and cells, in the order that its constructor takes them. */
typedef struct {
    int count;
    const VizData *data[MOST_PARTS];
    const char *names[MOST_PARTS];
} Parts;

static Parts parts_of(const VizMeshData *mesh)
{
    if (mesh->kind == VIZ_UNIFORM)
        return (Parts){0};
    if (mesh->kind == VIZ_RECTILINEAR)
        return (Parts){3, {&mesh->axes[0], &mesh->axes[1], &mesh->axes[2]}, {"axes[0]", "axes[1]", "axes[2]"}};
    int count = mesh->kind == VIZ_CURVILINEAR ? 1 : mesh->shape == VIZ_MIXED_SHAPES ? 4 : 2;
    return (Parts){
        count, {&mesh->coords, &mesh->ids, &mesh->shapes, &mesh->offsets}, {"coords", "ids", "shapes", "offsets"}};
}

/* The point fields are numbered first. */
static int field_count(const VizMeshData *mesh)
{
    return mesh->point_field_count + mesh->cell_field_count;
}

static const VizFieldData *field_at(const VizMeshData *mesh, int number)
{
    return number < mesh->point_field_count ? &mesh->point_fields[number]
                                            : &mesh->cell_fields[number - mesh->point_field_count];
}

static bool blame_field(VizWorld *world, const VizMeshData *mesh, int number)
{
    return viz_fail_within(world, "the %s field \"%s\"", number < mesh->point_field_count ? "point" : "cell",
                           field_at(mesh, number)->name);
}

static bool check_names(VizWorld *world, const char *noun, const VizFieldData *fields, int count)
{
    if (count < 0 || count > MOST_FIELDS)
        return viz_fail(world, "a mesh cannot have %d %s fields", count, noun);
    for (int i = 0; i < count; i++) {
        if (!fields || !fields[i].name)
            return viz_fail(world, "%s field %d has a null pointer for its name or its list", noun, i);
        for (int earlier = 0; earlier < i; earlier++)
            if (strcmp(fields[earlier].name, fields[i].name) == 0)
                return viz_fail(world, "two %s fields are named \"%s\"", noun, fields[i].name);
    }
    return true;
}

/* The fields follow the struct, and their names follow them. */
static VizMeshData *copy_description(const VizMeshData *mesh)
{
    size_t bytes = sizeof *mesh + sizeof(VizFieldData) * (size_t)field_count(mesh);
    for (int i = 0; i < field_count(mesh); i++)
        bytes += strlen(field_at(mesh, i)->name) + 1;
    VizMeshData *copy = malloc(bytes);
    if (!copy)
        return NULL;
    VizFieldData *fields = (VizFieldData *)(copy + 1);
    char *text = (char *)(fields + field_count(mesh));
    for (int i = 0; i < field_count(mesh); i++) {
        fields[i] = (VizFieldData){text, field_at(mesh, i)->values};
        text = stpcpy(text, field_at(mesh, i)->name) + 1;
    }
    *copy = *mesh;
    copy->point_fields = fields;
    copy->cell_fields = fields + mesh->point_field_count;
    return copy;
}

/* It completes them in place, since the description is a copy. */
static bool check_parts(VizWorld *world, const VizPort *port, VizMeshData *mesh)
{
    Parts parts = parts_of(mesh);
    for (int i = 0; i < parts.count; i++)
        if (!viz_check_foreign(world, port, parts.data[i], (VizData *)parts.data[i]))
            return viz_fail_within(world, "%s", parts.names[i]);
    for (int i = 0; i < field_count(mesh); i++) {
        const VizData *values = &field_at(mesh, i)->values;
        if (!viz_check_foreign(world, port, values, (VizData *)values))
            return blame_field(world, mesh, i);
    }
    return true;
}

VizMeshData *viz_check_foreign_mesh(VizWorld *world, const VizPort *port, const VizMeshData *data)
{
    bool ok =
        ((unsigned)data->kind <= VIZ_UNSTRUCTURED || viz_fail(world, "%d is not a VizMeshKind", (int)data->kind)) &&
        check_names(world, "point", data->point_fields, data->point_field_count) &&
        check_names(world, "cell", data->cell_fields, data->cell_field_count);
    VizMeshData *checked = ok ? copy_description(data) : NULL;
    if (ok && !checked)
        viz_fail_memory(world);
    if (checked && check_parts(world, port, checked))
        return checked;
    free(checked);
    return NULL;
}

static VizMesh *construct(VizWorld *world, const VizMeshData *data, VizArray *const parts[MOST_PARTS])
{
    if (data->kind == VIZ_UNIFORM) {
        VizOrientation orientation = viz_foreign_orientation(3, data->origin, data->directions);
        return viz_mesh_uniform(world, data->sizes, &orientation);
    }
    if (data->kind == VIZ_RECTILINEAR)
        return viz_mesh_rectilinear(world, parts);
    if (data->kind == VIZ_CURVILINEAR)
        return viz_mesh_curvilinear(world, data->sizes, parts[0]);
    return data->shape == VIZ_MIXED_SHAPES ? viz_mesh_unstructured(world, parts[0], parts[2], parts[3], parts[1])
                                           : viz_mesh_of_shape(world, parts[0], data->shape, parts[1]);
}

VizMesh *viz_take_foreign_cells(VizWorld *world, const VizPort *port, const VizMeshData *data, bool must_copy)
{
    Parts parts = parts_of(data);
    VizArray *arrays[MOST_PARTS] = {0};
    bool ok = true;
    for (int i = 0; ok && i < parts.count; i++) {
        arrays[i] = viz_take_foreign(world, port, parts.data[i], must_copy).array;
        ok = arrays[i] || viz_fail_within(world, "%s", parts.names[i]);
        /* Nothing else holds the array yet, and the mesh would copy it to make it flat. */
        if (arrays[i] && parts.data[i] == &data->ids) {
            arrays[i]->length *= arrays[i]->width;
            arrays[i]->width = 1;
        }
    }
    VizMesh *mesh = ok ? construct(world, data, arrays) : NULL;
    for (int i = 0; i < parts.count; i++)
        viz_array_release(arrays[i]);
    return mesh;
}

bool viz_take_foreign_fields(VizMesh *mesh, const VizPort *port, const VizMeshData *data, bool must_copy)
{
    VizWorld *world = mesh->handle.world;
    bool ok = true;
    for (int i = 0; ok && i < field_count(data); i++) {
        const VizFieldData *field = field_at(data, i);
        VizArray *values = viz_take_foreign(world, port, &field->values, must_copy).array;
        ok = values ? viz_mesh_set_field(mesh, i < data->point_field_count ? VIZ_ON_POINTS : VIZ_ON_CELLS, field->name,
                                         values)
                    : blame_field(world, data, i);
        viz_array_release(values);
    }
    return ok;
}
