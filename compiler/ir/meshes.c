/* What follows from how a mesh was made. A filter then loses its code for the other kinds of mesh, which would take as
 * long to compile as all the rest. */
#include "ir/meshes.h"
#include <string.h>

static bool calls(const Node *node, const char *function)
{
    return (node->op == OP_MESH_CALL || node->op == OP_MESH_FACT) && strcmp(node->attributes.data, function) == 0;
}

static bool calls_any(const Node *node, const char *const *functions, int count)
{
    for (int i = 0; i < count; i++)
        if (calls(node, functions[i]))
            return true;
    return false;
}

/* The earliest mesh with the same cells. */
static const Node *maker_of(const Node *mesh, bool may_have_moved)
{
    static const char *const on_fields[] = {"mesh_with_point_field", "mesh_with_cell_field", "mesh_without",
                                            "mesh_shared",           "mesh_gathered",        "mesh_blended",
                                            "mesh_averaged",         "mesh_caching"};
    while (calls_any(mesh, on_fields, COUNT_OF(on_fields)) || (may_have_moved && calls(mesh, "mesh_moved")))
        mesh = operand(mesh, 0);
    return mesh;
}

static bool is_unstructured(const Node *mesh)
{
    static const char *const makers[] = {"mesh_of_shape", "mesh_unstructured", "mesh_trusted", "mesh_stacked"};
    return calls_any(maker_of(mesh, true), makers, COUNT_OF(makers));
}

bool gives_stored_part(const char *function)
{
    static const char *const parts[] = {"mesh_axis", "mesh_coords", "mesh_ids", "mesh_shapes", "mesh_offsets"};
    for (int i = 0; i < COUNT_OF(parts); i++)
        if (strcmp(function, parts[i]) == 0)
            return true;
    return false;
}

Node *fold_mesh_fact(Builder *builder, const Type *type, const char *fact, const Node *mesh)
{
    const Node *maker = maker_of(mesh, true);
    bool is_grid = calls(maker, "mesh_of_image"), is_alike = calls(maker, "mesh_of_shape");
    if (strcmp(fact, "mesh_layout") == 0 && (is_grid || is_alike))
        return constant_integer(builder, type, is_grid ? MESH_STRUCTURED : MESH_ALIKE);
    if (strcmp(fact, "mesh_shape") == 0 && is_alike && is_constant(operand(maker, 1)))
        return constant_integer(builder, type, operand(maker, 1)->attributes.integer);
    if (strcmp(fact, "mesh_kind") == 0 && is_grid)
        return constant_integer(builder, type, maker == maker_of(mesh, false) ? MESH_UNIFORM : MESH_CURVILINEAR);
    if (strcmp(fact, "mesh_kind") == 0 && is_unstructured(mesh))
        return constant_integer(builder, type, MESH_UNSTRUCTURED);
    return NULL;
}

bool is_impossible_fact(const Node *fact, const Node *value)
{
    if (!is_constant(value) || !is_integer(value->type))
        return false;
    while (fact->op == OP_SELECT && is_constant(operand(fact, 1)) &&
           operand(fact, 1)->attributes.integer != value->attributes.integer)
        fact = operand(fact, 2);
    if (calls(fact, "mesh_shape"))
        return is_number(value, MESH_TETRAHEDRON) && calls(maker_of(operand(fact, 0), true), "mesh_of_image");
    return calls(fact, "mesh_layout") && is_number(value, MESH_STRUCTURED) && is_unstructured(operand(fact, 0));
}
