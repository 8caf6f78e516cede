/* Every field becomes a function of position, which gives a value and whether the position is inside. */
#include "ir/lower/lowering.h"
#include "ir/node_map.h"

typedef struct {
    Node *position;
    Cell inside;
    Node *outer_field;
    Cell *outer_inside;
    bool was_in_lane;
} Definition;

static Definition *begin_field(Lowering *l, const Type *type)
{
    Definition *definition = NEW(Definition);
    *definition = (Definition){NULL, {.value = constant_bool(true)}, l->field, l->inside, l->in_lane};
    Types parameters = {0};
    PUSH(parameters, type_position(type->dimension));
    l->field = open_construct(l->builder, OP_FIELD, type, NO_VALUES, NO_ATTRIBUTES);
    definition->position = enter_region(l->builder, l->field, parameters).items[0];
    l->inside = &definition->inside;
    l->in_lane = true;
    return definition;
}

static Node *end_field(Lowering *l, const Definition *definition, Node *value)
{
    Node *field = l->field;
    build_exit(l->builder, field, VALUES(value, definition->inside.value));
    close_construct(l->builder, field);
    l->field = definition->outer_field;
    l->inside = definition->outer_inside;
    l->in_lane = definition->was_in_lane;
    return field;
}

/* Whether a value may depend on the position of the field that is being defined. */
static bool follows_position(const Lowering *l, Node *value, NodeMap *seen)
{
    if (!is_within(value, l->field) || map_get(seen, value))
        return false;
    map_put(seen, value, value);
    if (value->op == OP_PARAMETER || (op_has(value->op, CONSTRUCT) && value->op != OP_FIELD))
        return true;
    FOR_NODES (input, value->operands)
        if (follows_position(l, input, seen))
            return true;
    return false;
}

enum { NO_AXIS = -1 };

static Values apply(Lowering *l, Node *field, Node *position, int derivative_axis)
{
    Attributes attributes = {.orders = {derivative_axis == 0, derivative_axis == 1, derivative_axis == 2}};
    Types types = {0};
    PUSH(types, field->type->element);
    PUSH(types, type_bool);
    return build_many(l->builder, OP_APPLY, types, VALUES(field, position), attributes);
}

static Node *probe(Lowering *l, Node *field, Node *position, int derivative_axis)
{
    Values results = apply(l, field, position, derivative_axis);
    note_block_probe(l, field, position);
    if (l->field && follows_position(l, position, &(NodeMap){0}))
        l->inside->value = binary(l->builder, OP_AND, l->inside->value, results.items[1]);
    return results.items[0];
}

static Node *convolution(Lowering *l, Node *image, const Kernel *kernel, Node *position)
{
    Builder *b = l->builder;
    int d = image->type->dimension;
    Node *index = index_position(l, image, position);
    for (int a = 0; a < d; a++) {
        Node *y = part(l, type_real, index, a), *size = element_of_fixed(l, image_size(l, image), a);
        Node *limit = cast(b, type_real, binary(b, OP_SUBTRACT, size, integer(l, kernel->support)));
        Node *between = binary(b, OP_AND, binary(b, OP_LESS, constant_real(b, kernel->support - 1), y),
                               binary(b, OP_LESS, y, limit));
        l->inside->value = binary(b, OP_AND, l->inside->value, between);
    }
    return build(b, OP_PROBE, image->type->element, VALUES(image, index), (Attributes){.data = kernel});
}

/* A gradient, divergence or curl. */
static Node *differential(Lowering *l, const Expr *expr, Node *field, Node *position)
{
    Builder *b = l->builder;
    int d = field->type->dimension, count = tensor_size(field->type->element);
    Values *along = NEW_ARRAY(Values, d), numbers = {0};
    for (int a = 0; a < d; a++)
        along[a] = leaves_of(l, probe(l, field, position, a));

    if (expr->builtin == BUILTIN_GRADIENT) {
        for (int i = 0; i < count * d; i++)
            PUSH(numbers, along[i % d].items[i / d]);
    } else if (expr->builtin == BUILTIN_DIVERGENCE) {
        for (int row = 0; row < count; row += d) {
            Node *sum = along[0].items[row];
            for (int a = 1; a < d; a++)
                sum = binary(b, OP_ADD, sum, along[a].items[row + a]);
            PUSH(numbers, sum);
        }
    } else {
        /* In the plane only the curl's last component exists. */
        for (int i = d == 2 ? 2 : 0; i < 3; i++) {
            int j = (i + 1) % 3, k = (i + 2) % 3;
            PUSH(numbers, binary(b, OP_SUBTRACT, along[j].items[k], along[k].items[j]));
        }
    }
    return aggregate(l, expr->type->element, numbers);
}

Node *lower_field_builtin(Lowering *l, const Expr *expr, Values operands)
{
    Node *x = operands.items[0], *y = operands.items[operands.count - 1];
    if (expr->builtin == BUILTIN_PROBE)
        return probe(l, x, y, NO_AXIS);
    if (expr->builtin == BUILTIN_INSIDE)
        return binary(l->builder, OP_AND, apply(l, y, x, NO_AXIS).items[1], is_visible_position(l, y, x));

    Definition *definition = begin_field(l, expr->type);
    Node *value;
    if (expr->builtin == BUILTIN_CONVOLVE) {
        Node *image = x->type->kind == TYPE_IMAGE ? x : y, *kernel = image == x ? y : x;
        value = kernel->attributes.data
                    ? convolution(l, image, kernel->attributes.data, definition->position)
                    : cannot_lower(l, expr->type->element,
                                   "this kernel is chosen at run time; choose between probes instead");
    } else if (expr->builtin == BUILTIN_COMPOSE) {
        value = probe(l, x, probe(l, y, definition->position, NO_AXIS), NO_AXIS);
    } else {
        value = differential(l, expr, x, definition->position);
    }
    return end_field(l, definition, value);
}

Node *lower_lifted(Lowering *l, const Expr *expr, Values operands)
{
    Definition *definition = begin_field(l, expr->type);
    Values values = {0};
    FOR_NODES (value, operands)
        PUSH(values, value && value->type->kind == TYPE_FIELD ? probe(l, value, definition->position, NO_AXIS) : value);
    return end_field(l, definition, lower_operation(l, expr, expr->type->element, values));
}

Node *lower_field_function(Lowering *l, const Expr *expr)
{
    Definition *definition = begin_field(l, expr->type);
    bind_variable(l, expr->variable, definition->position);
    return end_field(l, definition, lower_expression(l, expr->operands.items[0]));
}

Node *lower_field_of(Lowering *l, const Expr *expr)
{
    const Expr *call = expr->operands.items[0];
    Values arguments = lower_expressions(l, call->operands);
    Definition *definition = begin_field(l, expr->type);
    arguments.items[arguments.count - 1] = definition->position;
    Node *sample = lower_call(l, call->function, arguments);
    l->inside->value = member_of(l, sample, 1);
    return end_field(l, definition, member_of(l, sample, 0));
}
