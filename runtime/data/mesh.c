/* A mesh's handle, and its fields. */
#include "data/mesh_parts.h"
#include <inttypes.h>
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
