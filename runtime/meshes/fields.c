/* A mesh's fields, by name. */
#include "data/mesh_parts.h"
#include "passes/run.h"
#include <string.h>

static const char *const nouns[] = {[VIZ_ON_POINTS] = "point", [VIZ_ON_CELLS] = "cell"};

bool viz_mesh_has_field(const VizMesh *mesh, VizAssociation association, int name)
{
    const char *text = viz_string(mesh->handle.world, name);
    return text && viz_mesh_find_field(mesh, association, text);
}

int32_t viz_mesh_field_count(const VizMesh *mesh, VizAssociation association)
{
    int32_t count = 0;
    for (int i = 0; i < mesh->field_count; i++)
        count += mesh->fields[i].association == association;
    return count;
}

/* Adds to the world's message. */
static void list_fields(VizWorld *world, const VizMesh *mesh, VizAssociation association)
{
    int count = 0;
    for (int i = 0; i < mesh->field_count; i++) {
        if (mesh->fields[i].association != association)
            continue;
        if (count++ == 0)
            viz_fail(world, "%s; its %s fields are \"%s\"", world->error, nouns[association], mesh->fields[i].name);
        else
            viz_fail(world, "%s, \"%s\"", world->error, mesh->fields[i].name);
    }
    if (count == 0)
        viz_fail(world, "%s; it has no %s fields", world->error, nouns[association]);
}

/* The mesh keeps the array. */
static VizArray *stored_field(VizWorld *world, const VizMesh *mesh, VizAssociation association, int name, int width)
{
    const char *text = viz_string(world, name);
    if (!text)
        return NULL;
    const VizMeshField *field = viz_mesh_find_field(mesh, association, text);
    if (field && field->values->width == width)
        return field->values;
    if (field) {
        viz_fail(world, "the %s field \"%s\" has %d component%s, but is read with %d", nouns[association], text,
                 field->values->width, field->values->width == 1 ? "" : "s", width);
    } else {
        viz_fail(world, "the mesh has no %s field \"%s\"", nouns[association], text);
        list_fields(world, mesh, VIZ_ON_POINTS);
        list_fields(world, mesh, VIZ_ON_CELLS);
    }
    return NULL;
}

static VizArray *field_as(VizWorld *world, const VizMesh *mesh, VizAssociation association, int name,
                          VizSampleType type, int width)
{
    VizArray *values = stored_field(world, mesh, association, name, width);
    return values ? viz_array_in_type(world, values, type) : NULL;
}

VizArray *viz_mesh_point_field(VizWorld *world, const VizMesh *mesh, int name, VizSampleType type, int width)
{
    return field_as(world, mesh, VIZ_ON_POINTS, name, type, width);
}

VizArray *viz_mesh_cell_field(VizWorld *world, const VizMesh *mesh, int name, VizSampleType type, int width)
{
    return field_as(world, mesh, VIZ_ON_CELLS, name, type, width);
}

VizArray *viz_mesh_signs(VizWorld *world, const VizMesh *mesh, int name, VizArray *level, int64_t row_length,
                         int64_t words_in_row, VizSampleType type, int width)
{
    VizArray *values = stored_field(world, mesh, VIZ_ON_POINTS, name, 1);
    VizDevice *device = values ? viz_device(world) : NULL;
    int64_t count = mesh->point_count / row_length * words_in_row;
    VizArray *signs = device ? viz_padded_array(world, type, width, 2 * count) : NULL;
    if (!signs)
        return NULL;
    uint64_t *words = viz_to_write(signs);
    VIZ_RUN(device, compare_rows, count, .high = words, .unknown = words + count, .values = viz_to_read(values),
            .level = viz_to_read(level), .type = values->type, .level_type = level->type,
            .row_length = (int32_t)row_length, .words_in_row = (int32_t)words_in_row);
    return signs;
}

VizArray *viz_mesh_values_at(VizWorld *world, const VizMesh *mesh, int name, VizArray *places, VizSampleType type,
                             int width)
{
    VizArray *values = stored_field(world, mesh, VIZ_ON_POINTS, name, width);
    VizArray *ids = values ? viz_array_in_type(world, places, VIZ_INT32) : NULL;
    VizDevice *device = ids ? viz_device(world) : NULL;
    VizArray *taken = device ? viz_padded_array(world, values->type, width, ids->length * ids->width) : NULL;
    if (taken)
        VIZ_RUN(device, take_field, taken->length, .to = viz_to_write(taken), .from = viz_to_read(values),
                .type = values->type, .width = width, .places = viz_to_read(ids));
    VizArray *result = taken ? viz_array_in_type(world, taken, type) : NULL;
    viz_array_release(taken);
    viz_array_release(ids);
    return result;
}

static VizMesh *with_field(VizWorld *world, const VizMesh *mesh, VizAssociation association, int name, VizArray *values)
{
    const char *text = viz_string(world, name);
    VizMesh *result = text ? viz_mesh_copy(world, mesh) : NULL;
    return viz_mesh_if(result, result && viz_mesh_set_field(result, association, text, values));
}

VizMesh *viz_mesh_with_point_field(VizWorld *world, const VizMesh *mesh, int name, VizArray *values)
{
    return with_field(world, mesh, VIZ_ON_POINTS, name, values);
}

VizMesh *viz_mesh_with_cell_field(VizWorld *world, const VizMesh *mesh, int name, VizArray *values)
{
    return with_field(world, mesh, VIZ_ON_CELLS, name, values);
}

VizMesh *viz_mesh_without(VizWorld *world, const VizMesh *mesh, VizAssociation association, int name)
{
    const char *text = viz_string(world, name);
    VizMesh *result = text ? viz_mesh_copy(world, mesh) : NULL;
    const VizMeshField *found = result ? viz_mesh_find_field(result, association, text) : NULL;
    if (found) {
        ptrdiff_t place = found - result->fields;
        viz_array_release(found->values);
        viz_array_release(found->name_text);
        memmove(&result->fields[place], found + 1, (size_t)(--result->field_count - place) * sizeof *found);
    }
    return result;
}
