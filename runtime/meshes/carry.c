/* Carries all the fields of one mesh over to another, whatever their types, through a map of indices or of weights. */
#include "data/mesh_parts.h"
#include "passes/run.h"

typedef struct {
    VizAssociation to, from;
    VizPassNumber pass;
    VizArray *places, *extra; /* as in VizFieldMap. With no places, the fields are shared as they are. */
} Carry;

static VizArray *mapped(VizWorld *world, VizArray *values, int64_t count, const Carry *carry)
{
    VizDevice *device = viz_device(world);
    VizArray *result = device ? viz_padded_array(world, values->type, values->width, count) : NULL;
    if (!result)
        return NULL;
    VizFieldMap map = {.to = viz_to_write(result),
                       .from = viz_to_read(values),
                       .type = values->type,
                       .width = values->width,
                       .places = viz_to_read(carry->places),
                       .terms = carry->places->width,
                       .extra = viz_to_read(carry->extra),
                       .extra_type = carry->extra ? carry->extra->type : VIZ_INT32};
    viz_run_pass(device, carry->pass, count, &map, NULL, 0);
    return result;
}

static bool carry_field(VizWorld *world, VizMesh *mesh, const VizMeshField *field, const Carry *carry)
{
    VizArray *values = carry->places ? mapped(world, field->values, viz_mesh_count(mesh, carry->to), carry)
                                     : viz_array_retain(field->values);
    bool ok = values && viz_mesh_set_field(mesh, carry->to, field->name, values);
    viz_array_release(values);
    return ok;
}

/* It consumes the map's arrays. `is_ready` is false if making them failed. */
static VizMesh *carry_fields(VizWorld *world, const VizMesh *mesh, const VizMesh *source, Carry carry, bool is_ready)
{
    VizMesh *result = is_ready ? viz_mesh_copy(world, mesh) : NULL;
    bool ok = result != NULL;
    for (int i = 0; ok && i < source->field_count; i++)
        ok = source->fields[i].association != carry.from || carry_field(world, result, &source->fields[i], &carry);
    if (ok && result->orientation.frame == VIZ_FRAME_UNKNOWN)
        result->orientation.frame = source->orientation.frame;
    viz_array_release(carry.places);
    viz_array_release(carry.extra);
    return viz_mesh_if(result, ok);
}

VizMesh *viz_mesh_shared(VizWorld *world, const VizMesh *mesh, const VizMesh *source, VizAssociation association)
{
    return carry_fields(world, mesh, source, (Carry){.to = association, .from = association}, true);
}

VizMesh *viz_mesh_gathered(VizWorld *world, const VizMesh *mesh, VizAssociation to, const VizMesh *source,
                           VizAssociation from, VizArray *places)
{
    Carry carry = {to, from, VIZ_PASS_take_field, viz_array_in_type(world, places, VIZ_INT32), NULL};
    return carry_fields(world, mesh, source, carry, carry.places);
}

VizMesh *viz_mesh_blended(VizWorld *world, const VizMesh *mesh, const VizMesh *source, VizArray *ends,
                          VizArray *weights)
{
    Carry carry = {VIZ_ON_POINTS, VIZ_ON_POINTS, VIZ_PASS_blend_field, viz_array_in_type(world, ends, VIZ_INT32),
                   viz_array_retain(weights)};
    return carry_fields(world, mesh, source, carry, carry.places && viz_array_complete(weights));
}

VizMesh *viz_mesh_averaged(VizWorld *world, const VizMesh *mesh, const VizMesh *source, VizArray *starts,
                           VizArray *members)
{
    Carry carry = {VIZ_ON_POINTS, VIZ_ON_POINTS, VIZ_PASS_average_field, viz_array_in_type(world, members, VIZ_INT32),
                   viz_array_in_type(world, starts, VIZ_INT32)};
    return carry_fields(world, mesh, source, carry, carry.places && carry.extra);
}

static bool extend(VizWorld *world, VizArray **array, VizArray *tail)
{
    *array = viz_array_concat(world, *array, tail);
    return *array != NULL;
}

VizMesh *viz_mesh_stacked(VizWorld *world, const VizMesh *first, const VizMesh *second)
{
    VizMesh *result = viz_mesh_copy(world, first);
    bool ok = result && extend(world, &result->coords, second->coords);
    for (int i = 0; ok && i < result->field_count; i++)
        ok = extend(world, &result->fields[i].values, second->fields[i].values);
    if (ok)
        result->point_count += second->point_count;
    return viz_mesh_if(result, ok);
}
