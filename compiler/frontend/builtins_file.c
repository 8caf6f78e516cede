/* Loading and saving, and the strings that name files. */
#include "frontend/signatures.h"

enum { LOADS_IMAGE = 1, LOADS_SEQUENCE = 2, LOADS_MESH = 4 };

/* The operation is the set of what it loads. */
static Expr *load(const Application *use)
{
    const char *name = use->signature->name;
    int allowed = use->signature->operation;
    const Type *type = allowed == LOADS_MESH ? type_mesh : use->expected;
    if (type == type_error)
        return failed_expr(use->span);
    if (!type)
        return refuse(use->span, "nothing here says what type `%s` loads; give its result to a declared variable",
                      name);
    if (!(type->kind == TYPE_IMAGE && (allowed & LOADS_IMAGE)) &&
        !(type->kind == TYPE_SEQUENCE && (allowed & LOADS_SEQUENCE)) && !(type == type_mesh && (allowed & LOADS_MESH)))
        return refuse(use->span, "`%s` cannot load %s", name, type_name(type));
    if (file_obstacle(type))
        return refuse(use->span, "%s cannot be loaded: %s", type_name(type), file_obstacle(type));
    Expr *constant_name = fold(use->context->checker, use->operands.items[0]);
    if (!constant_name)
        perform(use->context, EFFECT_LOAD, use->span, NULL);
    return new_expr(EXPR_LOAD, type, use->span, constant_name ? EXPRS(constant_name) : use->operands);
}

static Expr *save(const Application *use)
{
    const Type *type = operand_type(use, 0);
    if (file_obstacle(type))
        return refuse(use->operands.items[0]->span, "%s cannot be saved: %s", type_name(type), file_obstacle(type));
    perform(use->context, EFFECT_SAVE, use->span, NULL);
    return applied(use, type_void);
}

static Expr *text_of(const Application *use)
{
    const Type *type = operand_type(use, 0);
    return is_value_type(type)
               ? applied(use, type_string)
               : refuse(use->span, "`str` takes a value, as `print` does, but this is %s", type_name(type));
}

const Signature file_signatures[] = {
    {"image", LOADS_IMAGE, BY_RULE, {STRING}, load},
    {"load_image", LOADS_IMAGE, BY_RULE, {STRING}, load},
    {"load_sequence", LOADS_SEQUENCE, BY_RULE, {STRING}, load},
    {"load_mesh", LOADS_MESH, BY_RULE, {STRING}, load},
    {"load", LOADS_IMAGE | LOADS_SEQUENCE | LOADS_MESH, BY_RULE, {STRING}, load},
    {"save", BUILTIN_SAVE, BY_RULE, {ANYTHING, STRING}, save},

    {"+", BUILTIN_JOIN, STRING, {STRING, STRING}, NULL},
    {"str", BUILTIN_STR, BY_RULE, {ANYTHING}, text_of},
    {"str", BUILTIN_PADDED, STRING, {LONG, INT}, NULL},
    {0},
};
