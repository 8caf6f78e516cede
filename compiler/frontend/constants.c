/* Constant expressions. They are computed here only as far as shapes, indices and file names need; the IR folds the
 * rest. */
#include "frontend/checker.h"
#include "support/folds.h"
#include <math.h>
#include <string.h>

static bool is_constant_operation(const Expr *expr)
{
    switch (expr->kind) {
    case EXPR_VARIABLE:
        return expr->variable->kind == VARIABLE_CONSTANT;
    case EXPR_CALL:
        return expr->function->span.source->is_library && !expr->function->prints;
    case EXPR_COMPREHENSION:
    case EXPR_LOAD:
    case EXPR_GATHER:
        return false;
    default:
        return true;
    }
}

const Expr *find_inconstant(const Expr *expr)
{
    if (has_failed(expr))
        return NULL;
    if (!is_value_type(expr->type) || !is_constant_operation(expr))
        return expr;
    for (int i = 0; i < expr->operands.count; i++) {
        const Expr *part = expr->operands.items[i] ? find_inconstant(expr->operands.items[i]) : NULL;
        if (part)
            return part;
    }
    return NULL;
}

static bool is_narrow(const Checker *checker, const Type *type)
{
    return type == type_int && !checker->options->long_int;
}

static Expr *wrapped(const Checker *checker, const Expr *expr, uint64_t bits)
{
    return new_integer(expr->type, expr->span, is_narrow(checker, expr->type) ? (int32_t)bits : (int64_t)bits);
}

static Expr *rounded(const Checker *checker, const Expr *expr, double value)
{
    return new_real(expr->span, checker->options->use_double ? value : (float)value);
}

static Expr *fold_integers(const Checker *checker, const Expr *expr, int64_t a, int64_t b)
{
    bool divides = expr->builtin == BUILTIN_DIVIDE || expr->builtin == BUILTIN_REMAINDER;
    bool shifts = expr->builtin == BUILTIN_SHIFT_LEFT || expr->builtin == BUILTIN_SHIFT_RIGHT;
    if ((divides && b == 0) || (shifts && (b < 0 || b >= (is_narrow(checker, expr->type) ? 32 : 64))))
        return NULL;
    switch (expr->builtin) {
#define FOLD(builtin, op, result) \
    case BUILTIN_##builtin: \
        return wrapped(checker, expr, (uint64_t)(result));
        INTEGER_FOLDS(FOLD)
#undef FOLD
    case BUILTIN_REMAINDER:
        return wrapped(checker, expr, b == -1 ? 0 : (uint64_t)(a % b));
    default:
        return NULL;
    }
}

static Expr *fold_reals(const Checker *checker, const Expr *expr, double a, double b)
{
    switch (expr->builtin) {
#define FOLD(builtin, op, result) \
    case BUILTIN_##builtin: \
        return rounded(checker, expr, result);
        REAL_FOLDS(FOLD)
#undef FOLD
    case BUILTIN_POWER:
        return rounded(checker, expr, pow(a, b));
    case BUILTIN_EXP:
        return rounded(checker, expr, exp(a));
    case BUILTIN_LOG:
        return rounded(checker, expr, log(a));
    case BUILTIN_LOG2:
        return rounded(checker, expr, log2(a));
    case BUILTIN_LOG10:
        return rounded(checker, expr, log10(a));
    default:
        return NULL;
    }
}

static Expr *fold_comparison(const Expr *expr, const Expr *a, const Expr *b)
{
    /* The members that a literal does not use are zero. */
    bool is_less = a->integer < b->integer || a->real < b->real;
    bool is_greater = a->integer > b->integer || a->real > b->real;
    bool is_equal = a->integer == b->integer && a->real == b->real && a->string == b->string;
    const bool outcomes[] = {
        [BUILTIN_LESS] = is_less,       [BUILTIN_LESS_EQUAL] = is_less || is_equal,
        [BUILTIN_GREATER] = is_greater, [BUILTIN_GREATER_EQUAL] = is_greater || is_equal,
        [BUILTIN_EQUAL] = is_equal,     [BUILTIN_NOT_EQUAL] = !is_equal,
        [BUILTIN_NOT] = !a->integer,
    };
    return (int)expr->builtin < COUNT_OF(outcomes) ? new_integer(type_bool, expr->span, outcomes[expr->builtin]) : NULL;
}

/* A join that is too long for a file's name is left to the run. */
static Expr *fold_join(const Expr *expr, const Expr *first, const Expr *last)
{
    const char *text = arena_format("%s%s", first->string, last->string);
    Expr *literal = new_expr(EXPR_LITERAL, type_string, expr->span, (Exprs){0});
    literal->string = intern_string(text);
    return strlen(text) < PATH_MAX ? literal : NULL;
}

static double as_real(const Expr *literal)
{
    return literal->type == type_real ? literal->real : (double)literal->integer;
}

static void add_elements(Exprs *elements, Expr *value, bool is_element)
{
    for (int i = 0; i < (is_element ? 1 : value->operands.count); i++)
        PUSH(*elements, is_element ? value : value->operands.items[i]);
}

/* A range or a join. One that is too long to help with any shape is left to the run. */
static Expr *fold_sequence(const Expr *expr, Expr *first, Expr *last)
{
    Exprs elements = {0};
    if (expr->builtin == BUILTIN_RANGE) {
        if (as_real(last) - as_real(first) >= MAX_TENSOR_SIZE)
            return NULL;
        for (uint64_t i = 0; first->integer <= last->integer && i <= (uint64_t)last->integer - first->integer; i++)
            PUSH(elements, new_integer(type_int, expr->span, first->integer + (int64_t)i));
    } else {
        add_elements(&elements, first, expr->builtin == BUILTIN_PREPEND);
        add_elements(&elements, last, expr->builtin == BUILTIN_APPEND);
    }
    return elements.count <= MAX_TENSOR_SIZE ? new_expr(EXPR_AGGREGATE, expr->type, expr->span, elements) : NULL;
}

/* One with an end out of range is left to the run, which reports it. */
static Expr *fold_subrange(const Expr *expr, Exprs elements, int64_t first, int64_t last)
{
    if (last < first)
        return new_expr(EXPR_AGGREGATE, expr->type, expr->span, (Exprs){0});
    if (first < 0 || last >= elements.count)
        return NULL;
    return new_expr(EXPR_AGGREGATE, expr->type, expr->span, exprs_of(elements.items + first, (int)(last - first) + 1));
}

static Expr *fold_builtin(const Checker *checker, const Expr *expr, Expr *first, Expr *last);

/* Arithmetic on int[n], where an int goes with every component. */
static Expr *fold_components(const Checker *checker, const Expr *expr, Expr *first, Expr *last)
{
    Expr each = {.type = type_int, .span = expr->span, .builtin = expr->builtin};
    Exprs components = {0};
    for (int i = 0; i < expr->type->length; i++) {
        Expr *component = fold_builtin(checker, &each, first->type == type_int ? first : first->operands.items[i],
                                       last->type == type_int ? last : last->operands.items[i]);
        if (!component)
            return NULL;
        PUSH(components, component);
    }
    return new_expr(EXPR_AGGREGATE, expr->type, expr->span, components);
}

static Expr *fold_builtin(const Checker *checker, const Expr *expr, Expr *first, Expr *last)
{
    if (expr->builtin == BUILTIN_LENGTH)
        return new_integer(type_int, expr->span, first->operands.count);
    if (expr->builtin == BUILTIN_RANGE || expr->builtin == BUILTIN_APPEND || expr->builtin == BUILTIN_PREPEND ||
        expr->builtin == BUILTIN_CONCAT)
        return fold_sequence(expr, first, last);
    if (is_index(expr->type))
        return fold_components(checker, expr, first, last);
    if (first->kind != EXPR_LITERAL || last->kind != EXPR_LITERAL)
        return NULL;
    if (expr->builtin == BUILTIN_JOIN)
        return fold_join(expr, first, last);
    if (expr->type == type_bool)
        return fold_comparison(expr, first, last);
    if (expr->type == type_real)
        return fold_reals(checker, expr, as_real(first), as_real(last));
    return is_integer(expr->type) ? fold_integers(checker, expr, first->integer, last->integer) : NULL;
}

static Expr *fold_reduction(const Checker *checker, const Expr *expr, Exprs elements)
{
    static const Builtin steps[] = {
        [REDUCE_ALL] = BUILTIN_BIT_AND,      [REDUCE_EXISTS] = BUILTIN_BIT_OR, [REDUCE_SUM] = BUILTIN_ADD,
        [REDUCE_PRODUCT] = BUILTIN_MULTIPLY, [REDUCE_MIN] = BUILTIN_MIN,       [REDUCE_MAX] = BUILTIN_MAX};
    if (expr->type->kind == TYPE_TENSOR || elements.count == 0)
        return NULL;
    Expr step = {.type = expr->type, .span = expr->span, .builtin = steps[expr->reduction]};
    Expr *total = elements.items[0];
    for (int i = 1; total && i < elements.count; i++)
        total = fold_integers(checker, &step, total->integer, elements.items[i]->integer);
    return total;
}

static Expr *fold_conversion(const Checker *checker, const Expr *expr, Expr *value)
{
    if (value->kind == EXPR_AGGREGATE)
        return value->type->element == expr->type->element ? value : NULL;
    if (expr->type == type_real)
        return rounded(checker, expr, as_real(value));
    /* A value that would saturate is no size. */
    if (!(fabs(as_real(value)) <= INT32_MAX))
        return NULL;
    return wrapped(checker, expr, (uint64_t)(int64_t)as_real(value));
}

static Expr *part_of(const Expr *aggregate, int64_t index)
{
    return index >= 0 && index < aggregate->operands.count ? aggregate->operands.items[index] : NULL;
}

static Expr *fold_operation(const Checker *checker, const Expr *expr, Exprs values)
{
    if (expr->kind == EXPR_AGGREGATE)
        return new_expr(EXPR_AGGREGATE, expr->type, expr->span, values);
    if (values.count == 0)
        return NULL;
    Expr *value = values.items[0];
    switch (expr->kind) {
    case EXPR_CONVERT:
        return fold_conversion(checker, expr, value);
    case EXPR_BUILTIN:
        if (expr->builtin == BUILTIN_SUBRANGE)
            return fold_subrange(expr, value->operands, values.items[1]->integer, values.items[2]->integer);
        return fold_builtin(checker, expr, value, values.items[values.count - 1]);
    case EXPR_REDUCE:
        return fold_reduction(checker, expr, value->operands);
    case EXPR_MEMBER:
        return part_of(value, expr->integer);
    case EXPR_ELEMENT:
    case EXPR_SLICE:
        for (int i = 1; value && i < values.count; i++)
            value = part_of(value, values.items[i]->integer);
        return value;
    default:
        return NULL;
    }
}

Expr *fold(const Checker *checker, Expr *expr)
{
    if (!expr || has_failed(expr))
        return NULL;
    if (expr->kind == EXPR_LITERAL)
        return expr->type == type_real ? rounded(checker, expr, expr->real) : expr;
    if (expr->kind == EXPR_VARIABLE)
        return facts_of(checker, expr->variable)->value;
    if (expr->kind == EXPR_CONDITIONAL) {
        const Expr *condition = fold(checker, expr->operands.items[0]);
        return condition ? fold(checker, expr->operands.items[condition->integer ? 1 : 2]) : NULL;
    }
    Exprs values = {0};
    for (int i = 0; i < expr->operands.count; i++) {
        Expr *value = fold(checker, expr->operands.items[i]);
        if (!value)
            return NULL;
        PUSH(values, value);
    }
    return fold_operation(checker, expr, values);
}

bool read_constant_int(Context *context, const Syntax *syntax, const char *subject, int64_t *value)
{
    Expr *expr = check_expr(context, syntax, NULL);
    if (!is_integer(expr->type))
        expr = coerce(expr, type_int, subject);
    if (has_failed(expr))
        return false;
    const Expr *folded = fold(context->checker, expr), *inconstant = find_inconstant(expr);
    if (inconstant)
        report_error(inconstant->span, "%s must be a constant, made of literals and `const` names", subject);
    else if (!folded)
        report_error(expr->span, "%s must be known to the compiler, which cannot compute this", subject);
    else
        *value = folded->integer;
    return !inconstant && folded;
}
