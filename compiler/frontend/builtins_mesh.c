/* Meshes. Most of what programs call is in stdlib/meshes/, which rests on the intrinsics here. */
#include "frontend/signatures.h"
#include <string.h>

static const Type *prelude_struct(const Application *use, const char *name)
{
    return look_up_operator(use->context->checker, intern_string(name)).items[0]->type;
}

static Expr *cells(const Application *use)
{
    return new_expr(EXPR_AGGREGATE, type_sequence(prelude_struct(use, "Cell")), use->span, use->operands);
}

static Expr *points(const Application *use)
{
    return new_expr(EXPR_AGGREGATE, type_sequence(prelude_struct(use, "Point")), use->span, use->operands);
}

Expr *check_mesh_member(Context *context, const Syntax *member, Expr *element)
{
    const char *type = element->type->name, *function = arena_format("_%s_%s", type, member->token->text);
    if (look_up_operator(context->checker, intern_string(function)).count > 0)
        return call_prelude(context, function, member->span, EXPRS(element));
    return refuse(member->token->span, "%s has no member `%s`; it has %s", type, member->token->text,
                  strcmp(type, "Cell") == 0 ? "id, shape, points and coords" : "id, pos and cells");
}

/* The call of viz_NAME. */
static Expr *call_runtime(const Application *use, const char *name, const Type *type)
{
    for (int i = 0; i < use->operands.count; i++)
        if (is_sequence(operand_type(use, i)))
            use->operands.items[i] = as_dynamic(use->operands.items[i]);
    Expr *call = new_builtin(BUILTIN_MESH_CALL, type, use->span, use->operands);
    call->string = name;
    return call;
}

typedef enum {
    GIVES_BOOL,
    GIVES_INT,
    GIVES_REAL,
    GIVES_INTS,
    GIVES_LONGS,
    GIVES_REALS,
    GIVES_POSITIONS,
    GIVES_MESH
} Gives;

/* The intrinsic _NAME is the runtime's viz_NAME. The operation is what it Gives. */
static Expr *intrinsic(const Application *use)
{
    const Type *const results[] = {
        type_bool,
        type_int,
        type_real,
        type_sequence(type_int),
        type_sequence(type_long),
        type_sequence(type_real),
        type_sequence(type_vector(3)),
        type_mesh,
    };
    return call_runtime(use, use->signature->name + 1, results[use->signature->operation]);
}

static Expr *of_image(const Application *use)
{
    return call_runtime(use, "mesh_of_image", type_mesh);
}

static bool is_field_element(const Type *type)
{
    return type->kind == TYPE_FIXED ? is_field_element(type->element)
                                    : type == type_bool || is_integer(type) || type->kind == TYPE_TENSOR;
}

static Expr *call_on_field(const Application *use, const Type *values, const Type *result)
{
    if (!is_field_element(values->element))
        return refuse(use->span, "a mesh's field holds bools, integers or tensors, but this is %s", type_name(values));
    return call_runtime(use, arena_format("mesh_%s", use->signature->name), result);
}

static Expr *named_field(const Application *use)
{
    const Type *type = use->expected && use->expected->kind == TYPE_SEQUENCE ? use->expected : type_sequence(type_real);
    return call_on_field(use, type, type);
}

static Expr *with_field(const Application *use)
{
    return call_on_field(use, operand_type(use, 2), type_mesh);
}

static Expr *cached(const Application *use)
{
    return applied(use, operand_type(use, 0));
}

/* The call gives a struct of a value and of whether the position is inside. */
static Expr *field_of(const Application *use)
{
    const Type *value = operand_type(use, 0)->members[0].type;
    return applied(use, type_field(0, MAX_DIMENSION, value));
}

const Signature mesh_signatures[] = {
    {"mesh", NO_OPERATION, BY_RULE, {IMAGE}, of_image},
    {"cells", NO_OPERATION, BY_RULE, {MESH}, cells},
    {"points", NO_OPERATION, BY_RULE, {MESH}, points},
    {"point_field", NO_OPERATION, BY_RULE, {MESH, STRING}, named_field},
    {"cell_field", NO_OPERATION, BY_RULE, {MESH, STRING}, named_field},
    {"with_point_field", NO_OPERATION, BY_RULE, {MESH, STRING, A_SEQUENCE}, with_field},
    {"with_cell_field", NO_OPERATION, BY_RULE, {MESH, STRING, A_SEQUENCE}, with_field},

    {"_cached", BUILTIN_CACHED, BY_RULE, {ANYTHING}, cached},
    {"_field_of", BUILTIN_FIELD_OF, BY_RULE, {ANYTHING}, field_of},

    {"_mesh_kind", GIVES_INT, BY_RULE, {MESH}, intrinsic},
    {"_mesh_layout", GIVES_INT, BY_RULE, {MESH}, intrinsic},
    {"_mesh_shape", GIVES_INT, BY_RULE, {MESH}, intrinsic},
    {"_mesh_cell_size", GIVES_INT, BY_RULE, {MESH}, intrinsic},
    {"_mesh_extent", GIVES_INT, BY_RULE, {MESH, INT, INT}, intrinsic},
    {"_mesh_origin", GIVES_REAL, BY_RULE, {MESH, INT}, intrinsic},
    {"_mesh_to_world", GIVES_REAL, BY_RULE, {MESH, INT, INT}, intrinsic},
    {"_mesh_has_field", GIVES_BOOL, BY_RULE, {MESH, INT, STRING}, intrinsic},
    {"_mesh_field_count", GIVES_INT, BY_RULE, {MESH, INT}, intrinsic},
    {"_mesh_axis", GIVES_REALS, BY_RULE, {MESH, INT}, intrinsic},
    {"_mesh_coords", GIVES_POSITIONS, BY_RULE, {MESH}, intrinsic},
    {"_mesh_ids", GIVES_INTS, BY_RULE, {MESH}, intrinsic},
    {"_mesh_shapes", GIVES_INTS, BY_RULE, {MESH}, intrinsic},
    {"_mesh_offsets", GIVES_INTS, BY_RULE, {MESH}, intrinsic},
    {"_mesh_signs", GIVES_LONGS, BY_RULE, {MESH, STRING, A_SEQUENCE, INT, INT}, intrinsic},
    {"_mesh_values_at", GIVES_REALS, BY_RULE, {MESH, STRING, A_SEQUENCE}, intrinsic},

    {"_mesh_of_shape", GIVES_MESH, BY_RULE, {A_SEQUENCE, INT, A_SEQUENCE}, intrinsic},
    {"_mesh_unstructured", GIVES_MESH, BY_RULE, {A_SEQUENCE, A_SEQUENCE, A_SEQUENCE, A_SEQUENCE}, intrinsic},
    {"_mesh_trusted", GIVES_MESH, BY_RULE, {A_SEQUENCE, INT, A_SEQUENCE, A_SEQUENCE, A_SEQUENCE}, intrinsic},
    {"_mesh_moved", GIVES_MESH, BY_RULE, {MESH, A_SEQUENCE}, intrinsic},

    {"_mesh_without", GIVES_MESH, BY_RULE, {MESH, INT, STRING}, intrinsic},
    {"_mesh_stacked", GIVES_MESH, BY_RULE, {MESH, MESH}, intrinsic},
    {"_mesh_shared", GIVES_MESH, BY_RULE, {MESH, MESH, INT}, intrinsic},
    {"_mesh_gathered", GIVES_MESH, BY_RULE, {MESH, INT, MESH, INT, A_SEQUENCE}, intrinsic},
    {"_mesh_blended", GIVES_MESH, BY_RULE, {MESH, MESH, A_SEQUENCE, A_SEQUENCE}, intrinsic},
    {"_mesh_averaged", GIVES_MESH, BY_RULE, {MESH, MESH, A_SEQUENCE, A_SEQUENCE}, intrinsic},
    {0},
};
