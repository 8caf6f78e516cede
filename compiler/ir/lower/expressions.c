/* Expressions, and assignment to their parts. */
#include "ir/lower/lowering.h"

Span enter_span(Lowering *l, Span span)
{
    Span before = l->builder->span;
    if (span.source && !span.source->is_library)
        l->builder->span = span;
    return before;
}

Values lower_expressions(Lowering *l, Exprs exprs)
{
    Values values = {NEW_ARRAY(Node *, exprs.count), exprs.count, exprs.count};
    for (int i = 0; i < exprs.count; i++)
        if (exprs.items[i])
            values.items[i] = lower_expression(l, exprs.items[i]);
    return values;
}

Node *first_value(Lowering *l, const Variable *variable)
{
    return variable->initial ? lower_expression(l, variable->initial) : filled(l, variable->type, 0);
}

static Node *pick(Lowering *l, const Type *type, Node *whole, Node *index)
{
    return build(l->builder, OP_PICK, type, VALUES(index, whole), NO_ATTRIBUTES);
}

static Node *lower_element(Lowering *l, Node *sequence, Node *index)
{
    Domain domain = domain_of_value(l, sequence);
    return checked_element(l, &domain, index);
}

/* Adds the numbers of a slice, in order. An index is NULL for `:`. */
static void add_slice(Lowering *l, Node *tensor, Node *const *indices, Values *numbers)
{
    const Type *type = tensor->type;
    if (type->rank == 0) {
        PUSH(*numbers, tensor);
        return;
    }
    const Type *row = type_tensor(type->rank - 1, type->shape + 1);
    if (indices[0])
        add_slice(l, pick(l, row, tensor, checked_index(l, indices[0], integer(l, type->shape[0]))), indices + 1,
                  numbers);
    for (int i = 0; !indices[0] && i < type->shape[0]; i++)
        add_slice(l, part(l, row, tensor, i * tensor_size(row)), indices + 1, numbers);
}

Node *lower_operation(Lowering *l, const Expr *expr, const Type *type, Values operands)
{
    Values numbers = {0};
    switch (expr->kind) {
    case EXPR_BUILTIN:
        return lower_builtin(l, expr, type, operands);
    case EXPR_CALL:
        return lower_call(l, expr->function, operands);
    case EXPR_SLICE:
        add_slice(l, operands.items[0], operands.items + 1, &numbers);
        return aggregate(l, type, numbers);
    default:
        return operands.count ? aggregate(l, type, operands) : filled(l, type, 0);
    }
}

static Node *lower_conditional(Lowering *l, const Expr *expr)
{
    Expr *const *operands = expr->operands.items;
    Node *condition = lower_expression(l, operands[0]);
    if (is_constant(condition))
        return lower_expression(l, operands[is_number(condition, 0) ? 2 : 1]);
    Scope scope = begin_if(l, condition, (Cells){0});
    begin_else(l, &scope, VALUES(lower_expression(l, operands[1])));
    return end_scope(l, &scope, VALUES(lower_expression(l, operands[2]))).items[0];
}

static Node *lower_literal(Lowering *l, const Expr *expr)
{
    if (expr->type == type_string)
        return constant_string(l->builder, expr->string);
    return expr->type == type_real ? constant_real(l->builder, expr->real)
                                   : constant_integer(l->builder, expr->type, expr->integer);
}

/* Those that choose for themselves which operands to evaluate. NULL for any other. */
static Node *lower_special_form(Lowering *l, const Expr *expr)
{
    switch (expr->kind) {
    case EXPR_BUILTIN:
        if (expr->builtin == BUILTIN_STORE_AS)
            return lower_stored_comprehension(l, expr);
        if (expr->builtin == BUILTIN_MODIFIED)
            return lower_modified(l, expr);
        if (expr->builtin == BUILTIN_SPLIT_INPUT)
            return lower_input_split(l, expr);
        if (expr->builtin == BUILTIN_VIEW)
            return lower_view(l, expr->operands.items[0]);
        if (expr->builtin == BUILTIN_CACHED)
            return lower_cached(l, expr->operands.items[0]);
        if (expr->builtin == BUILTIN_FIELD_OF)
            return lower_field_of(l, expr);
        return is_domain(expr) ? lower_domain_as_value(l, expr) : NULL;
    case EXPR_COMPREHENSION:
        return lower_comprehension(l, expr);
    case EXPR_CONDITIONAL:
        return lower_conditional(l, expr);
    case EXPR_REDUCE:
        return lower_reduction(l, expr);
    case EXPR_FIELD_FUNCTION:
        return lower_field_function(l, expr);
    case EXPR_LET:
        bind_variable(l, expr->variable, lower_expression(l, expr->operands.items[0]));
        return lower_expression(l, expr->operands.items[1]);
    case EXPR_LITERAL:
        return lower_literal(l, expr);
    case EXPR_KERNEL:
        return constant(expr->type, (Attributes){.data = expr->kernel});
    case EXPR_VARIABLE:
        return variable_value(l, expr->variable);
    default:
        return NULL;
    }
}

static Node *lower_strict_form(Lowering *l, const Expr *expr, Values operands)
{
    switch (expr->kind) {
    case EXPR_CONVERT:
        return convert_value(l, expr->type, operands.items[0]);
    case EXPR_ELEMENT:
        return lower_element(l, operands.items[0], operands.items[1]);
    case EXPR_MEMBER:
        return member_of(l, operands.items[0], (int)expr->integer);
    case EXPR_STATE:
        return lower_state_read(l, expr->variable, operands.items[0]);
    case EXPR_LOAD:
        return lower_load(l, expr->type, operands.items[0]);
    case EXPR_GATHER:
        return lower_gather(l, expr);
    default:
        return expr->is_lifted ? lower_lifted(l, expr, operands) : lower_operation(l, expr, expr->type, operands);
    }
}

Node *lower_expression(Lowering *l, const Expr *expr)
{
    const Cell *evaluated = table_find(&l->evaluated_once, &expr, sizeof(Expr *));
    if (!evaluated && expr->kind == EXPR_LOAD && l->strand_launch &&
        enclosing(l->builder->region, OP_LAUNCH) == l->strand_launch)
        evaluated = table_find(&l->loaded_ahead, &expr, sizeof(Expr *));
    if (evaluated)
        return evaluated->value;
    Span outer = enter_span(l, expr->span);
    Node *value = lower_special_form(l, expr);
    if (!value)
        value = lower_strict_form(l, expr, lower_expressions(l, expr->operands));
    l->builder->span = outer;
    return value;
}

/* A variable or a part of one, with its indices evaluated. */
typedef struct Place {
    const Expr *expr;
    const struct Place *whole; /* NULL for a variable */
    Values operands;           /* the whole's value, and the indices */
} Place;

static Node *read_place(Lowering *l, const Place *place)
{
    if (!place->whole)
        return lower_expression(l, place->expr);
    Span outer = enter_span(l, place->expr->span);
    Node *value = lower_strict_form(l, place->expr, place->operands);
    l->builder->span = outer;
    return value;
}

static const Place *lower_place(Lowering *l, const Expr *target)
{
    Place *place = NEW(Place);
    place->expr = target;
    if (target->kind == EXPR_VARIABLE)
        return place;
    place->whole = lower_place(l, target->operands.items[0]);
    PUSH(place->operands, read_place(l, place->whole));
    for (int i = 1; i < target->operands.count; i++)
        PUSH(place->operands, lower_expression(l, target->operands.items[i]));
    return place;
}

/* The value of the place's whole, with `value` at the place. */
static Node *with_part(Lowering *l, const Place *place, Node *value)
{
    Builder *b = l->builder;
    const Expr *target = place->expr;
    Values operands = place->operands;
    Node *whole = operands.items[0];
    if (target->kind == EXPR_MEMBER) {
        Values members = {0};
        for (int i = 0; i < whole->type->member_count; i++)
            PUSH(members, i == target->integer ? value : member_of(l, whole, i));
        return aggregate(l, whole->type, members);
    }
    if (whole->type->kind == TYPE_SEQUENCE) {
        const Cell *holder = place->whole->whole ? NULL : cell_of(l, place->whole->expr->variable);
        return write_element(l, holder, whole, checked_index(l, operands.items[1], length_of(l, whole)), value);
    }
    Node *index = integer(l, 0);
    for (int i = 1; i < operands.count; i++) {
        Node *length = target->kind == EXPR_SLICE ? integer(l, whole->type->shape[i - 1]) : length_of(l, whole);
        index = binary(b, OP_ADD, binary(b, OP_MULTIPLY, index, length), checked_index(l, operands.items[i], length));
    }
    return build(b, OP_REPLACE, whole->type, VALUES(whole, index, value), NO_ATTRIBUTES);
}

void lower_assignment(Lowering *l, const Expr *target, Node *value)
{
    const Place *place = lower_place(l, target);
    for (; place->whole; place = place->whole)
        value = with_part(l, place, value);
    bind_variable(l, place->expr->variable, value);
}
