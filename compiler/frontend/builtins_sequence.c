/* Ranges, joins and reductions. */
#include "frontend/signatures.h"

static Expr *range(const Application *use)
{
    return applied(use, type_sequence(type_int));
}

/* The join as a sequence of that element, or NULL if the operands do not convert. */
static Expr *try_join(Exprs operands, const Type *element, Span span)
{
    if (!element || !has_fixed_size(element))
        return NULL;
    const Type *sequence = type_sequence(element);
    const struct {
        Builtin builtin;
        const Type *left, *right;
    } forms[] = {
        {BUILTIN_APPEND, sequence, element},
        {BUILTIN_PREPEND, element, sequence},
        {BUILTIN_CONCAT, sequence, sequence},
    };
    Expr *left = operands.items[0], *right = operands.items[1];
    for (int i = 0; i < COUNT_OF(forms); i++)
        if (converts_to(left, forms[i].left) && converts_to(right, forms[i].right))
            return new_builtin(forms[i].builtin, sequence, span,
                               EXPRS(convert(left, forms[i].left), convert(right, forms[i].right)));
    return NULL;
}

static const Type *element_of(const Type *type)
{
    return type && is_sequence(type) ? type->element : NULL;
}

Expr *check_join(Context *context, const Syntax *syntax, const Type *expected)
{
    Exprs operands = check_pair(context, syntax->items.items[0], syntax->items.items[1], expected);
    if (any_failed(operands))
        return failed_expr(syntax->span);
    const Type *left = operands.items[0]->type, *right = operands.items[1]->type;
    const Type *const elements[] = {element_of(expected), element_of(left), element_of(right), left, right};
    for (int i = 0; i < COUNT_OF(elements); i++) {
        Expr *join = try_join(operands, elements[i], syntax->span);
        if (join)
            return join;
    }
    return refuse(syntax->span, "`@` cannot join %s and %s; it takes a sequence, and an element or a sequence like it",
                  type_name(left), type_name(right));
}

/* The operation is a Reduction. `element` is what the elements become, or NULL if they are not `wanted`. */
static Expr *reduce(const Application *use, const Type *element, const char *wanted)
{
    Expr *sequence = use->operands.items[0];
    const Type *type = sequence->type;
    if (!element)
        return refuse(use->span, "`%s` takes a sequence of %s, but this is %s", use->signature->name, wanted,
                      type_name(type));
    sequence = convert(sequence, type->kind == TYPE_FIXED ? type_fixed(element, type->length) : type_sequence(element));
    Expr *reduction = new_expr(EXPR_REDUCE, element, use->span, EXPRS(sequence));
    reduction->reduction = (Reduction)use->signature->operation;
    return reduction;
}

static Expr *reduce_bools(const Application *use)
{
    return reduce(use, operand_type(use, 0)->element == type_bool ? type_bool : NULL, "bools");
}

static Expr *reduce_numbers(const Application *use)
{
    const Type *element = operand_type(use, 0)->element;
    return reduce(use, is_number_type(element) ? element : NULL, "integers or reals");
}

static Expr *reduce_as_reals(const Application *use)
{
    const Type *element = operand_type(use, 0)->element;
    return reduce(use, is_number_type(element) ? type_real : NULL, "integers or reals");
}

static Expr *sum(const Application *use)
{
    const Type *element = operand_type(use, 0)->element;
    return reduce(use, is_integer(element) || element->kind == TYPE_TENSOR ? element : NULL, "integers or tensors");
}

static Expr *mean(const Application *use)
{
    const Type *element = operand_type(use, 0)->element;
    element = is_integer(element) ? type_real : element;
    return reduce(use, element->kind == TYPE_TENSOR ? element : NULL, "integers or tensors");
}

const Signature sequence_signatures[] = {
    {"..", BUILTIN_RANGE, BY_RULE, {INT, INT}, range},
    {"length", BUILTIN_LENGTH, INT, {A_SEQUENCE}, NULL},

    {"all", REDUCE_ALL, BY_RULE, {A_SEQUENCE}, reduce_bools},
    {"exists", REDUCE_EXISTS, BY_RULE, {A_SEQUENCE}, reduce_bools},
    {"sum", REDUCE_SUM, BY_RULE, {A_SEQUENCE}, sum},
    {"product", REDUCE_PRODUCT, BY_RULE, {A_SEQUENCE}, reduce_numbers},
    {"min", REDUCE_MIN, BY_RULE, {A_SEQUENCE}, reduce_numbers},
    {"max", REDUCE_MAX, BY_RULE, {A_SEQUENCE}, reduce_numbers},
    {"minr", REDUCE_MIN, BY_RULE, {A_SEQUENCE}, reduce_as_reals},
    {"maxr", REDUCE_MAX, BY_RULE, {A_SEQUENCE}, reduce_as_reals},
    {"mean", REDUCE_MEAN, BY_RULE, {A_SEQUENCE}, mean},
    {"variance", REDUCE_VARIANCE, BY_RULE, {A_SEQUENCE}, reduce_as_reals},
    {0},
};
