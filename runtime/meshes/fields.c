/* A mesh's fields, by name. */
#include "data/mesh_parts.h"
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

static VizArray *field_as(VizWorld *world, const VizMesh *mesh, VizAssociation association, int name,
                          VizSampleType type, int width)
{
    const char *text = viz_string(world, name);
    if (!text)
        return NULL;
    const VizMeshField *field = viz_mesh_find_field(mesh, association, text);
    if (field && field->values->width == width)
        return viz_array_in_type(world, field->values, type);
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

VizArray *viz_mesh_point_field(VizWorld *world, const VizMesh *mesh, int name, VizSampleType type, int width)
{
    return field_as(world, mesh, VIZ_ON_POINTS, name, type, width);
}

VizArray *viz_mesh_cell_field(VizWorld *world, const VizMesh *mesh, int name, VizSampleType type, int width)
{
    return field_as(world, mesh, VIZ_ON_CELLS, name, type, width);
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
