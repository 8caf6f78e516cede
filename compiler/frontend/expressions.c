#include "frontend/signatures.h"
#include <string.h>

void descend(Context *context)
{
    if (++context->depth > context->checker->deepest)
        context->checker->deepest = context->depth;
}

/* The sign is taken with the digits, so that the least int is one. */
static Expr *check_integer(const Context *context, const Token *digits, bool is_negative, Span span)
{
    if (digits->integer > (uint64_t)INT64_MAX + is_negative)
        return refuse(span, "this integer does not fit in 64 bits");
    int64_t value = (int64_t)(is_negative ? -digits->integer : digits->integer);
    bool is_int = context->checker->options->long_int || (value >= INT32_MIN && value <= INT32_MAX);
    return new_integer(is_int ? type_int : type_long, span, value);
}

static Expr *check_string(const Syntax *syntax)
{
    Expr *literal = new_expr(EXPR_LITERAL, type_string, syntax->span, (Exprs){0});
    literal->string = syntax->token->text;
    return literal;
}

Expr *use_variable(Context *context, const Variable *variable, Span span)
{
    facts_of(context->checker, variable)->uses++;
    if (variable->kind == VARIABLE_GLOBAL && !variable->initial)
        note_read(context, variable);
    Expr *expr = new_expr(EXPR_VARIABLE, variable->type, span, (Exprs){0});
    expr->variable = variable;
    return expr;
}

static Expr *check_name(Context *context, const Token *name)
{
    Symbols found = resolve_name(context, name);
    if (found.count == 0)
        return failed_expr(name->span);
    const Symbol *symbol = found.items[0];
    if (symbol->kind == SYMBOL_VARIABLE)
        return use_variable(context, symbol->variable, name->span);
    if (symbol->kind != SYMBOL_VALUE)
        return refuse(name->span, "`%s` is a %s, not a value; call it with arguments in parentheses", name->text,
                      symbol->kind == SYMBOL_STRUCT ? "struct" : "function");
    Expr *value = arena_copy(symbol->value, sizeof *value);
    value->span = name->span;
    return value;
}

static Expr *check_continuity(Context *context, const Syntax *syntax)
{
    Expr *kernel = check_name(context, syntax->token);
    if (!has_failed(kernel) && kernel->type->kind != TYPE_KERNEL)
        return refuse(syntax->span, "only a kernel's continuity can be declared with #, but this is %s",
                      type_name(kernel->type));
    return convert(kernel, type_kernel(read_continuity(syntax)));
}

static Expr *check_logical(Context *context, const Syntax *syntax, bool is_and)
{
    const char *subject = is_and ? "an operand of &&" : "an operand of ||";
    Expr *left = check_as(context, syntax->items.items[0], type_bool, subject);
    Expr *right = check_as(context, syntax->items.items[1], type_bool, subject);
    if (has_failed(left) || has_failed(right))
        return failed_expr(syntax->span);
    Expr *shortcut = new_integer(type_bool, syntax->span, !is_and);
    return new_expr(EXPR_CONDITIONAL, type_bool, syntax->span,
                    is_and ? EXPRS(left, right, shortcut) : EXPRS(left, shortcut, right));
}

static Expr *check_operator(Context *context, const Syntax *syntax, const Type *expected)
{
    const char *name = syntax->token->text;
    const Syntax *first = syntax->items.items[0];
    if (strcmp(name, "-") == 0 && syntax->items.count == 1 && first->kind == SYNTAX_INTEGER)
        return check_integer(context, first->token, true, syntax->span);
    if (strcmp(name, "&&") == 0 || strcmp(name, "||") == 0)
        return check_logical(context, syntax, name[0] == '&');
    if (strcmp(name, "@") == 0)
        return check_join(context, syntax, expected);
    const char *function = strcmp(name, "×") == 0 ? intern_string("cross") : name;
    return check_overloaded(context, name, look_up_operator(context->checker, function), syntax, expected);
}

Exprs check_pair(Context *context, const Syntax *first, const Syntax *second, const Type *expected)
{
    bool is_reversed = first->kind == SYNTAX_SEQUENCE && first->items.count == 0;
    Expr *known = check_expr(context, is_reversed ? second : first, expected);
    if (has_failed(known))
        expected = type_error;
    else if (!expected)
        expected = is_sequence(known->type) || !has_fixed_size(known->type) ? known->type : type_sequence(known->type);
    Expr *other = check_expr(context, is_reversed ? first : second, expected);
    return is_reversed ? EXPRS(other, known) : EXPRS(known, other);
}

static Expr *check_conditional(Context *context, const Syntax *syntax, const Type *expected)
{
    Exprs sides = check_pair(context, syntax->value, syntax->otherwise, expected);
    Expr *condition = check_as(context, syntax->condition, type_bool, "a condition");
    if (has_failed(condition) || any_failed(sides))
        return failed_expr(syntax->span);
    const Type *type = common_type(sides);
    if (type == type_void)
        return refuse(syntax->span, "the two sides of a conditional must have one type, but they are %s and %s",
                      type_name(sides.items[0]->type), type_name(sides.items[1]->type));
    if (is_static(type))
        return refuse(syntax->span, "a conditional cannot choose between fields or kernels; choose between probes");
    return new_expr(EXPR_CONDITIONAL, type, syntax->span,
                    EXPRS(condition, convert(sides.items[0], type), convert(sides.items[1], type)));
}

static Exprs check_items(Context *context, const Syntax *syntax)
{
    Exprs items = {0};
    for (int i = 0; i < syntax->items.count; i++)
        PUSH(items, check_expr(context, syntax->items.items[i], NULL));
    return items;
}

static Expr *check_tensor(Context *context, const Syntax *syntax)
{
    Exprs items = check_items(context, syntax);
    if (any_failed(items))
        return failed_expr(syntax->span);
    if (items.count < 2)
        return refuse(syntax->span, "a tensor has at least two components; a sequence is written in braces");

    Exprs rows = pointwise_operands(items);
    const Type *row = rows.items[0]->type->kind == TYPE_TENSOR ? rows.items[0]->type : type_real;
    for (int i = 0; i < rows.count; i++) {
        rows.items[i] = coerce(rows.items[i], row, "each component of this tensor");
        if (has_failed(rows.items[i]))
            return rows.items[i];
    }
    int shape[MAX_RANK + 1] = {rows.count};
    memcpy(shape + 1, row->shape, sizeof row->shape);
    return lift(new_expr(EXPR_AGGREGATE, checked_tensor(row->rank + 1, shape, syntax->span), syntax->span, rows),
                items);
}

static Expr *check_empty_sequence(Span span, const Type *expected)
{
    if (expected == type_error)
        return failed_expr(span);
    if (!expected || !is_sequence(expected))
        return refuse(span, "nothing here says what {} is a sequence of; declare one, as in `real[] s = {};`");
    return new_expr(EXPR_AGGREGATE, type_sequence(expected->element), span, (Exprs){0});
}

static Expr *check_sequence(Context *context, const Syntax *syntax, const Type *expected)
{
    Exprs elements = check_items(context, syntax);
    if (elements.count == 0)
        return check_empty_sequence(syntax->span, expected);
    if (any_failed(elements))
        return failed_expr(syntax->span);
    const Type *element = common_type(elements);
    /* With no common type of a fixed size, the error falls on the element that is unlike the first. */
    if (element == type_void || (!has_fixed_size(element) && has_fixed_size(elements.items[0]->type)))
        element = elements.items[0]->type == type_int ? type_real : elements.items[0]->type;
    for (int i = 0; i < elements.count; i++) {
        elements.items[i] = coerce(elements.items[i], element, "each element of this sequence");
        if (has_failed(elements.items[i]))
            return elements.items[i];
    }
    return new_expr(EXPR_AGGREGATE, checked_fixed(element, elements.count, syntax->span), syntax->span, elements);
}

static Expr *check_by_kind(Context *context, const Syntax *syntax, const Type *expected)
{
    switch (syntax->kind) {
    case SYNTAX_NAME:
        return check_name(context, syntax->token);
    case SYNTAX_BOOLEAN:
        return new_integer(type_bool, syntax->span, strcmp(syntax->token->text, "true") == 0);
    case SYNTAX_INTEGER:
        return check_integer(context, syntax->token, false, syntax->span);
    case SYNTAX_REAL:
        return new_real(syntax->span, syntax->token->real);
    case SYNTAX_STRING:
        return check_string(syntax);
    case SYNTAX_CONTINUITY:
        return check_continuity(context, syntax);
    case SYNTAX_OPERATOR:
        return check_operator(context, syntax, expected);
    case SYNTAX_CONDITIONAL:
        return check_conditional(context, syntax, expected);
    case SYNTAX_CALL:
        return check_call(context, syntax, expected);
    case SYNTAX_INDEX:
        return check_index(context, syntax);
    case SYNTAX_MEMBER:
        return check_member(context, syntax);
    case SYNTAX_TENSOR:
        return check_tensor(context, syntax);
    case SYNTAX_SEQUENCE:
        return check_sequence(context, syntax, expected);
    case SYNTAX_COMPREHENSION:
        return check_comprehension(context, syntax);
    case SYNTAX_IMAGE_COMPREHENSION:
        return check_image_comprehension(context, syntax);
    default:
        return refuse(syntax->span, "`:` stands only among the indices of a tensor or a field");
    }
}

Expr *check_expr(Context *context, const Syntax *syntax, const Type *expected)
{
    descend(context);
    Expr *expr = check_by_kind(context, syntax, expected);
    context->depth--;
    if (expr->type == type_void)
        return refuse(expr->span, "`%s` has no result, so its call must be a statement",
                      expr->function ? expr->function->name : source_text(syntax->value->span));
    return expr;
}

Expr *check_as(Context *context, const Syntax *syntax, const Type *type, const char *subject)
{
    return coerce(check_expr(context, syntax, type), type, subject);
}
