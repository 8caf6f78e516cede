/* An operation on tensors applies to fields point by point. */
#include "frontend/tree.h"

Exprs pointwise_operands(Exprs operands)
{
    Exprs values = exprs_of(operands.items, operands.count);
    for (int i = 0; i < values.count; i++) {
        const Expr *operand = values.items[i];
        if (operand->type->kind == TYPE_FIELD)
            values.items[i] = new_expr(EXPR_VARIABLE, operand->type->element, operand->span, (Exprs){0});
    }
    return values;
}

/* Diderot's looser rule, on which existing programs rely. */
static bool keeps_left_continuity(const Expr *expr)
{
    return is_builtin(expr, BUILTIN_DOT) || is_builtin(expr, BUILTIN_OUTER) || is_builtin(expr, BUILTIN_DIVIDE);
}

Expr *lift(Expr *pointwise, Exprs operands)
{
    if (has_failed(pointwise))
        return pointwise;
    const Type *first = NULL;
    int continuity = SMOOTH;
    for (int i = 0; i < operands.count; i++) {
        const Type *type = operands.items[i]->type;
        if (type->kind != TYPE_FIELD)
            continue;
        if (first && type->dimension != first->dimension)
            return refuse(pointwise->span,
                          "the fields of one expression must share their dimension, but these are %s and %s",
                          type_name(first), type_name(type));
        if (type->continuity < continuity && !(first && keeps_left_continuity(pointwise)))
            continuity = type->continuity;
        first = first ? first : type;
        pointwise->operands.items[i] = operands.items[i];
    }
    if (first) {
        pointwise->type = type_field(continuity, first->dimension, pointwise->type);
        pointwise->is_lifted = true;
    }
    return pointwise;
}
