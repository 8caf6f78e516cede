/* Forward differentiation of a field's body, with one rule for each primitive op. Every real becomes its value, its
 * tangent and whether it is *still*: independent of the position on the way that was taken. So branches and loops need
 * no rules, and the derivative follows the side taken. */
#include "ir/passes/passes.h"
#include "ir/rewriter.h"
#include "support/diagnostics.h"
#include <math.h>

/* The tangent of what does not depend on the position. Unlike a computed 0 it absorbs infinity and NaN. */
static Node *no_change(void)
{
    return constant(type_real, (Attributes){.component = 1});
}

static Node *scale(Builder *b, Op op, Node *tangent, Node *factor)
{
    if (tangent->op == OP_SELECT && values_find(tangent->operands, no_change()) >= 0) {
        Node *first = scale(b, op, operand(tangent, 1), factor);
        return choose(b, operand(tangent, 0), first, scale(b, op, operand(tangent, 2), factor));
    }
    return tangent == no_change() ? tangent : binary(b, op, tangent, factor);
}

static Node *times(Builder *b, Node *tangent, Node *factor)
{
    return scale(b, OP_MULTIPLY, tangent, factor);
}

static Node *over(Builder *b, Node *tangent, Node *divisor)
{
    return scale(b, OP_DIVIDE, tangent, divisor);
}

static Node *plus(Builder *b, Node *x, Node *y)
{
    return x == no_change() ? y : y == no_change() ? x : binary(b, OP_ADD, x, y);
}

static Node *minus(Builder *b, Node *x, Node *y)
{
    return y == no_change() ? x : x == no_change() ? unary(b, OP_NEGATE, y) : binary(b, OP_SUBTRACT, x, y);
}

static Node *square(Builder *b, Node *x)
{
    return binary(b, OP_MULTIPLY, x, x);
}

/* The derivative of y = op(x), or NULL where it is zero wherever it exists. */
static Node *slope(Builder *b, Op op, Node *x, Node *y)
{
    Node *zero = constant_real(b, 0), *one = constant_real(b, 1), *minus_one = constant_real(b, -1);
    switch (op) {
    case OP_NEGATE:
        return minus_one;
    case OP_ABS:
        return choose(b, binary(b, OP_LESS, zero, x), one, choose(b, binary(b, OP_LESS, x, zero), minus_one, zero));
    case OP_SQRT:
        return binary(b, OP_DIVIDE, constant_real(b, 0.5), y);
    case OP_EXP:
        return y;
    case OP_LOG:
    case OP_LOG2:
    case OP_LOG10:
        return binary(b, OP_DIVIDE, constant_real(b, op == OP_LOG ? 1 : op == OP_LOG2 ? M_LOG2E : M_LOG10E), x);
    case OP_SIN:
        return unary(b, OP_COS, x);
    case OP_COS:
        return unary(b, OP_NEGATE, unary(b, OP_SIN, x));
    case OP_TAN:
        return binary(b, OP_ADD, one, square(b, y));
    case OP_ASIN:
    case OP_ACOS:
        return binary(b, OP_DIVIDE, op == OP_ASIN ? one : minus_one,
                      unary(b, OP_SQRT, binary(b, OP_SUBTRACT, one, square(b, x))));
    case OP_ATAN:
        return binary(b, OP_DIVIDE, one, binary(b, OP_ADD, one, square(b, x)));
    case OP_ERF:
    case OP_ERFC:
        return binary(b, OP_MULTIPLY, constant_real(b, op == OP_ERF ? M_2_SQRTPI : -M_2_SQRTPI),
                      unary(b, OP_EXP, unary(b, OP_NEGATE, square(b, x))));
    default:
        return NULL;
    }
}

/* n·x^(n-1), which is 0 for n = 0 even at x = 0. */
static Node *power_slope(Builder *b, Op op, Node *x, Node *n)
{
    Node *lower = binary(b, op, x, binary(b, OP_SUBTRACT, n, constant_number(b, n->type, 1)));
    return choose(b, binary(b, OP_EQUAL, n, constant_number(b, n->type, 0)), constant_real(b, 0),
                  binary(b, OP_MULTIPLY, cast(b, type_real, n), lower));
}

static Node *binary_tangent(Builder *b, Op op, Node *value, Values operands, Values tangents)
{
    Node *x = operands.items[0], *y = operands.items[1], *dx = tangents.items[0], *dy = tangents.items[1];
    switch (op) {
    case OP_ADD:
        return plus(b, dx, dy);
    case OP_SUBTRACT:
        return minus(b, dx, dy);
    case OP_MULTIPLY:
        return plus(b, times(b, dx, y), times(b, dy, x));
    case OP_DIVIDE:
        return over(b, minus(b, dx, times(b, dy, value)), y);
    case OP_ATAN2:
        return over(b, minus(b, times(b, dx, y), times(b, dy, x)), binary(b, OP_ADD, square(b, x), square(b, y)));
    case OP_FMOD:
        return minus(b, dx,
                     times(b, dy, unary(b, OP_ROUND, binary(b, OP_DIVIDE, binary(b, OP_SUBTRACT, x, value), y))));
    case OP_POW:
        return plus(b, times(b, dx, power_slope(b, op, x, y)), times(b, times(b, dy, value), unary(b, OP_LOG, x)));
    case OP_POWI:
        return times(b, dx, power_slope(b, op, x, y));
    default:
        return no_change();
    }
}

/* The chain rule for a PROBE or an APPLY, whose derivative along an axis is the same op with a higher order. */
static Node *sampled_tangent(Builder *b, const Node *node, int result, Values operands, Values tangents)
{
    Node *sum = no_change();
    for (int axis = 0; axis < operands.count - 1; axis++) {
        Attributes higher = node->attributes;
        higher.orders[axis]++;
        if (node->op == OP_PROBE && higher.orders[axis] > ((const Kernel *)higher.data)->degree)
            continue;
        Node *partial = node->op == OP_PROBE
                            ? build(b, OP_PROBE, type_real, operands, higher)
                            : build_many(b, OP_APPLY, value_types(node->results), operands, higher).items[result];
        sum = plus(b, sum, times(b, tangents.items[1 + axis], partial));
    }
    return sum;
}

/* u • change • v, for the upper triangle of a symmetric change. */
static Node *sandwich(Builder *b, Node *const *u, Values change, Node *const *v, int n)
{
    Node *sum = no_change();
    for (int row = 0, next = 0; row < n; row++)
        for (int column = row; column < n; column++) {
            Node *weight = binary(b, OP_MULTIPLY, u[row], v[column]);
            if (row != column)
                weight = binary(b, OP_ADD, weight, binary(b, OP_MULTIPLY, u[column], v[row]));
            sum = plus(b, sum, times(b, change.items[next++], weight));
        }
    return sum;
}

/* First-order perturbation. A vector does not turn toward another that has the same eigenvalue. */
static Node *eigen_tangent(Builder *b, Values results, int result, Values change)
{
    int n = change.count == 3 ? 2 : 3;
    Node *const *vectors[3] = {0};
    for (int i = 0, first = n; i < n; i++, first += n)
        vectors[i] = results.items + first;
    if (result < n)
        return sandwich(b, vectors[result], change, vectors[result], n);
    int i = result / n - 1;
    Node *sum = no_change(), *zero = constant_real(b, 0);
    for (int j = 0; j < n; j++)
        if (j != i) {
            Node *gap = binary(b, OP_SUBTRACT, results.items[i], results.items[j]);
            Node *turn = over(b, sandwich(b, vectors[j], change, vectors[i], n), gap);
            sum = plus(b, sum, times(b, choose(b, binary(b, OP_EQUAL, gap, zero), zero, turn), vectors[j][result % n]));
        }
    return sum;
}

static bool is_choice(const Node *node)
{
    return node->op == OP_SELECT || node->op == OP_PICK || node->op == OP_MIN || node->op == OP_MAX;
}

/* Of some facts about a choice's operands, that of the one which it picks. */
static Node *picked(Builder *b, Op op, Values operands, Values facts)
{
    Node *x = operands.items[0], *y = operands.items[1];
    if (op == OP_MIN || op == OP_MAX)
        return choose(b, op == OP_MIN ? binary(b, OP_LESS, y, x) : binary(b, OP_LESS, x, y), facts.items[1],
                      facts.items[0]);
    return build(b, op, facts.items[1]->type, values_join(VALUES(x), values_slice(facts, 1, facts.count - 1)),
                 NO_ATTRIBUTES);
}

static Node *tangent_of(Builder *b, const Node *node, Values values, int result, Values operands, Values tangents)
{
    switch (node->op) {
    case OP_PROBE:
    case OP_APPLY:
        return sampled_tangent(b, node, result, operands, tangents);
    case OP_EIGEN:
        return eigen_tangent(b, values, result, tangents);
    default:
        if (operands.count == 2)
            return binary_tangent(b, node->op, values.items[0], operands, tangents);
        Node *factor = slope(b, node->op, operands.items[0], values.items[0]);
        return factor ? times(b, tangents.items[0], factor) : no_change();
    }
}

static Values unchanging(Node *value)
{
    return VALUES(value, no_change(), constant_bool(true));
}

static bool differentiate_node(Rewriter *r, Node *node)
{
    if (node->op == OP_FIELD || op_has(node->op, EFFECT))
        return true; /* the one is already inlined, and the other belongs to the value */
    if (node->target || op_has(node->op, CONSTRUCT))
        return false;

    Builder *b = r->builder;
    Values operands = {0}, tangents = {0}, stillness = {0};
    Node *are_still = constant_bool(true);
    bool changes = false;
    FOR_NODES (value, node->operands) {
        Values parts = images_of(r, value);
        parts = parts.count > 1 ? parts : unchanging(parts.items[0]);
        PUSH(operands, parts.items[0]);
        PUSH(tangents, is_choice(node) ? parts.items[1] : choose(b, parts.items[2], no_change(), parts.items[1]));
        PUSH(stillness, parts.items[2]);
        are_still = binary(b, OP_AND, are_still, parts.items[2]);
        changes |= parts.items[1] != no_change();
    }
    if (changes && (node->op == OP_APPEND || node->op == OP_POKE) && !error_count())
        report_error(node->span, "a field cannot be differentiated through a stored dynamic sequence; "
                                 "use a fixed sequence, or reduce the comprehension directly");
    Values old = node->results.count ? node->results : VALUES(node);
    Values values = node->results.count ? build_many(b, node->op, value_types(old), operands, node->attributes)
                                        : VALUES(build(b, node->op, node->type, operands, node->attributes));
    for (int i = 0; i < old.count; i++) {
        Node *value = values.items[i];
        Values parts = unchanging(value);
        if (value->type != type_real) {
            parts.count = 1;
        } else if (changes && is_choice(node)) {
            parts = VALUES(value, picked(b, node->op, operands, tangents), picked(b, node->op, operands, stillness));
        } else if (changes) {
            Node *tangent = tangent_of(b, node, values, i, operands, tangents);
            parts = tangent == no_change() ? parts : VALUES(value, tangent, are_still);
        }
        set_images(r, old.items[i], parts);
    }
    return true;
}

static Types with_tangent(const Type *type)
{
    Types types = {0};
    PUSH(types, type);
    if (type == type_real) {
        PUSH(types, type_real);
        PUSH(types, type_bool);
    }
    return types;
}

typedef struct {
    Rewriter *rewriter;
    const Node *field;
} Seeding;

static void seed_outer_values(Node *node, void *context)
{
    const Seeding *seeding = context;
    FOR_NODES (value, node->operands)
        if (value->type == type_real && !is_within(value, seeding->field))
            set_images(seeding->rewriter, value, unchanging(value));
}

Node *differentiate(Module *module, Node *field, int axis)
{
    Builder builder = {.module = module, .span = field->span};
    Rewriter rewriter = {.builder = &builder, .rule = differentiate_node, .split = with_tangent};
    Values old = field->regions[0]->parameters;
    Node *derivative = open_construct(&builder, OP_FIELD, field->type, NO_VALUES, NO_ATTRIBUTES);
    Values position = enter_region(&builder, derivative, value_types(old));
    for (int a = 0; a < old.count; a++)
        set_images(&rewriter, old.items[a],
                   a == axis ? VALUES(position.items[a], constant_real(&builder, 1), constant_bool(false))
                             : unchanging(position.items[a]));
    visit_nodes(field, seed_outer_values, &(Seeding){&rewriter, field});

    /* Three parts of each real, and last whether the position is inside. */
    Values parts = rewrite_field_body(&rewriter, field), results = {0};
    if (builder.is_reachable) {
        for (int i = 1; i < parts.count; i += 3)
            PUSH(results, parts.items[i]);
        PUSH(results, parts.items[parts.count - 1]);
        build_exit(&builder, derivative, results);
    }
    close_construct(&builder, derivative);
    return derivative;
}
