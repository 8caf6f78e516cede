#include "frontend/tree.h"
#include "support/diagnostics.h"

/* The operands, from `first` up to `end`, that a conversion of a sequence can move into. */
typedef struct {
    int first, end;
    const Type *type; /* what each becomes */
} Parts;

static Parts convertible_parts(const Expr *expr, const Type *type)
{
    switch (expr->kind) {
    case EXPR_AGGREGATE:
        return (Parts){0, expr->operands.count, type->element};
    case EXPR_COMPREHENSION:
        return (Parts){0, 1, type->element};
    case EXPR_CONDITIONAL:
        return (Parts){1, 3, type};
    default:
        return (Parts){0, 0, type};
    }
}

/* A literal stays one for this purpose, as on a side of `{1} if c else {2, 3}`. */
static bool is_made_dynamic(const Expr *expr)
{
    return expr->kind == EXPR_CONVERT && expr->type->kind == TYPE_SEQUENCE;
}

static int sequence_cost(const Expr *expr, const Type *type)
{
    const Type *from = expr->type;
    if (!is_sequence(from) || (type->kind == TYPE_FIXED && from->length != type->length))
        return NO_MATCH;
    int reshaping = from->kind == type->kind ? EXACT_COST : WIDENING_COST;
    if (from->element == type->element)
        return reshaping;
    if (is_made_dynamic(expr))
        expr = expr->operands.items[0];
    Parts parts = convertible_parts(expr, type);
    int dearest = NO_MATCH;
    for (int i = parts.first; i < parts.end; i++) {
        int cost = conversion_cost(expr->operands.items[i], parts.type);
        if (cost == NO_MATCH)
            return NO_MATCH;
        dearest = cost > dearest ? cost : dearest;
    }
    return dearest == NO_MATCH ? NO_MATCH : reshaping + dearest;
}

int conversion_cost(const Expr *expr, const Type *type)
{
    const Type *from = expr->type;
    if (from == type || from == type_error || type == type_error)
        return EXACT_COST;
    if (from == type_int && type == type_long)
        return WIDENING_COST;
    if (type == type_real && (from == type_int || (from == type_long && expr->kind == EXPR_LITERAL)))
        return TO_REAL_COST;
    if (is_sequence(type))
        return sequence_cost(expr, type);
    bool is_smoother = is_static(type) && from->kind == type->kind && from->dimension == type->dimension &&
                       from->element == type->element && from->continuity > type->continuity;
    return is_smoother ? WIDENING_COST : NO_MATCH;
}

bool converts_to(const Expr *expr, const Type *type)
{
    return conversion_cost(expr, type) != NO_MATCH;
}

/* Converts a literal's or a comprehension's elements where they are made. */
static Expr *convert_parts(Expr *expr, const Type *type)
{
    Parts parts = convertible_parts(expr, type);
    if (parts.first == parts.end)
        return expr;
    Expr *copy = arena_copy(expr, sizeof *expr);
    copy->operands = exprs_of(expr->operands.items, expr->operands.count);
    for (int i = parts.first; i < parts.end; i++)
        copy->operands.items[i] = convert(expr->operands.items[i], parts.type);
    copy->type = expr->kind == EXPR_AGGREGATE ? type_fixed(type->element, expr->operands.count) : type;
    return copy;
}

Expr *convert(Expr *expr, const Type *type)
{
    if (has_failed(expr) || type == type_error)
        return failed_expr(expr->span);
    if (expr->kind == EXPR_LITERAL && is_integer(expr->type) && type == type_real)
        return new_real(expr->span, (double)expr->integer);
    if (is_sequence(type) && type->element != expr->type->element)
        expr = convert_parts(is_made_dynamic(expr) ? expr->operands.items[0] : expr, type);
    return expr->type == type ? expr : new_expr(EXPR_CONVERT, type, expr->span, EXPRS(expr));
}

Expr *coerce(Expr *expr, const Type *type, const char *subject)
{
    if (converts_to(expr, type))
        return convert(expr, type);
    return refuse(expr->span, "%s must be %s, but this is %s%s", subject, type_name(type), type_name(expr->type),
                  with_advice(conversion_advice(expr->type, type)));
}

static const Type *widest_type(Exprs exprs, bool as_dynamic)
{
    const Type *widest = type_void;
    for (int i = 0; i < exprs.count; i++) {
        const Type *type = exprs.items[i]->type;
        if (!converts_to(exprs.items[i], widest))
            widest = as_dynamic && is_sequence(type) ? type_sequence(type->element) : type;
    }
    for (int i = 0; i < exprs.count; i++)
        if (!converts_to(exprs.items[i], widest))
            return type_void;
    return widest;
}

const Type *common_type(Exprs exprs)
{
    const Type *type = widest_type(exprs, false);
    return type != type_void ? type : widest_type(exprs, true);
}
