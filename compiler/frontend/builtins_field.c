/* Images, and the fields made of them. */
#include "frontend/signatures.h"
#include <string.h>

static Expr *voxels(const Application *use)
{
    return applied(use, type_sequence(type_fixed(type_int, operand_type(use, 0)->dimension)));
}

static Expr *samples(const Application *use)
{
    return applied(use, type_sequence(operand_type(use, 0)->element));
}

static Expr *convolve(const Application *use)
{
    int kernel = operand_type(use, 0)->kind == TYPE_KERNEL ? 0 : 1;
    const Type *image = operand_type(use, 1 - kernel);
    return applied(use, type_field(operand_type(use, kernel)->continuity, image->dimension, image->element));
}

static Expr *compose(const Application *use)
{
    const Type *outer = operand_type(use, 0), *inner = operand_type(use, 1);
    const Type *position = type_position(outer->dimension);
    if (inner->element != position)
        return refuse(use->span, "%s cannot be composed with %s: the second must give its positions, which are %s",
                      type_name(outer), type_name(inner), type_name(position));
    int continuity = outer->continuity < inner->continuity ? outer->continuity : inner->continuity;
    return applied(use, type_field(continuity, inner->dimension, outer->element));
}

static Expr *refuse_field(const Application *use, const char *wanted)
{
    return refuse(use->span, "`%s` cannot take %s: it needs %s", use->signature->name, type_name(operand_type(use, 0)),
                  wanted);
}

static Expr *differentiate(const Application *use, const Type *value)
{
    const Type *field = operand_type(use, 0);
    if (value == type_error)
        return failed_expr(use->span);
    if (field->continuity == 0) {
        int order = 1;
        const Expr *inner = use->operands.items[0];
        for (; is_builtin(inner, BUILTIN_GRADIENT) || is_builtin(inner, BUILTIN_CURL); inner = inner->operands.items[0])
            order++;
        return refuse(use->span, "%s has too little continuity to be differentiated %d time%s%s",
                      type_name(inner->type), order, order == 1 ? "" : "s", with_advice(continuity_advice(order)));
    }
    return applied(use, type_field(field->continuity - (field->continuity != SMOOTH), field->dimension, value));
}

static Expr *gradient(const Application *use)
{
    const Type *field = operand_type(use, 0), *value = field->element;
    int shape[MAX_RANK + 1];
    memcpy(shape, value->shape, sizeof value->shape);
    shape[value->rank] = field->dimension;
    return differentiate(use, checked_tensor(value->rank + (field->dimension > 1), shape, use->span));
}

static Expr *scalar_gradient(const Application *use)
{
    return operand_type(use, 0)->element->rank == 0 ? gradient(use) : refuse_field(use, "a scalar field; use ∇⊗");
}

static Expr *tensor_gradient(const Application *use)
{
    return operand_type(use, 0)->element->rank > 0 ? gradient(use)
                                                   : refuse_field(use, "a field that is not scalar; use ∇");
}

/* Diderot neither asks for continuity here nor lowers it, and existing programs rely on that. */
static Expr *divergence(const Application *use)
{
    const Type *field = operand_type(use, 0), *value = field->element;
    if (value->rank == 0 || value->shape[value->rank - 1] != field->dimension)
        return refuse_field(use, "values whose last dimension is that of the space");
    return applied(use, type_field(field->continuity, field->dimension, type_tensor(value->rank - 1, value->shape)));
}

static Expr *curl(const Application *use)
{
    const Type *field = operand_type(use, 0);
    if (field->element != type_vector(field->dimension))
        return refuse_field(use, "a field of vec2 in 2-D or of vec3 in 3-D");
    return differentiate(use, field->dimension == 2 ? type_real : field->element);
}

const Signature field_signatures[] = {
    {"size", BUILTIN_SIZE, INDEX, {IMAGE}, NULL},
    {"voxels", BUILTIN_VOXELS, BY_RULE, {IMAGE}, voxels},
    {"samples", BUILTIN_SAMPLES, BY_RULE, {IMAGE}, samples},
    {"world", BUILTIN_WORLD, POSITION, {IMAGE, INDEX}, NULL},
    {"world", BUILTIN_WORLD, POSITION, {IMAGE, POSITION}, NULL},
    {"placed", BUILTIN_PLACED, IMAGE, {IMAGE, POSITION, POSITION}, NULL},
    {"clamp", BUILTIN_BORDER_CLAMP, IMAGE, {IMAGE}, NULL},
    {"wrap", BUILTIN_BORDER_WRAP, IMAGE, {IMAGE}, NULL},
    {"mirror", BUILTIN_BORDER_MIRROR, IMAGE, {IMAGE}, NULL},
    {"reflect", BUILTIN_BORDER_REFLECT, IMAGE, {IMAGE}, NULL},
    {"pad", BUILTIN_BORDER_PAD, IMAGE, {IMAGE, SAMPLE}, NULL},
    {"border", BUILTIN_BORDER_PAD, IMAGE, {IMAGE, SAMPLE}, NULL},

    {"⊛", BUILTIN_CONVOLVE, BY_RULE, {A_KERNEL, IMAGE}, convolve},
    {"⊛", BUILTIN_CONVOLVE, BY_RULE, {IMAGE, A_KERNEL}, convolve},
    {"convolve", BUILTIN_CONVOLVE, BY_RULE, {A_KERNEL, IMAGE}, convolve},
    {"convolve", BUILTIN_CONVOLVE, BY_RULE, {IMAGE, A_KERNEL}, convolve},
    {"inside", BUILTIN_INSIDE, BOOL, {POSITION, A_FIELD}, NULL},
    {"∘", BUILTIN_COMPOSE, BY_RULE, {A_FIELD, A_FIELD}, compose},
    {"compose", BUILTIN_COMPOSE, BY_RULE, {A_FIELD, A_FIELD}, compose},
    {"∇", BUILTIN_GRADIENT, BY_RULE, {A_FIELD}, scalar_gradient},
    {"∇⊗", BUILTIN_GRADIENT, BY_RULE, {A_FIELD}, tensor_gradient},
    {"grad", BUILTIN_GRADIENT, BY_RULE, {A_FIELD}, gradient},
    {"∇•", BUILTIN_DIVERGENCE, BY_RULE, {A_FIELD}, divergence},
    {"div", BUILTIN_DIVERGENCE, BY_RULE, {A_FIELD}, divergence},
    {"∇×", BUILTIN_CURL, BY_RULE, {A_FIELD}, curl},
    {"curl", BUILTIN_CURL, BY_RULE, {A_FIELD}, curl},
    {0},
};
