/* Rounding never reverses the order of two numbers. So an op on the ends of intervals, rounded as the program's own is,
 * bounds it exactly. Only probes and the C library's functions need a margin. */
#include "ir/passes/estimates.h"
#include <float.h>
#include <math.h>

enum { FRACTIONS = 256 };

Node *both(Builder *builder, Node *a, Node *b)
{
    return a == b ? a : binary(builder, OP_AND, a, b);
}

Node *either(Builder *builder, Node *a, Node *b)
{
    return a == b ? a : binary(builder, OP_OR, a, b);
}

Node *opposite(Builder *builder, Node *a)
{
    return unary(builder, OP_NOT, a);
}

static Node *less(Builder *b, Node *x, Node *y)
{
    return binary(b, OP_LESS, x, y);
}

static Node *equals(Builder *b, Node *x, double y)
{
    return binary(b, OP_EQUAL, x, constant_real(b, y));
}

static Node *scaled(Builder *b, Node *x, double factor)
{
    return binary(b, OP_MULTIPLY, x, constant_real(b, factor));
}

Node *is_finite(Builder *builder, Node *x)
{
    return less(builder, unary(builder, OP_ABS, x), constant_real(builder, INFINITY));
}

static Node *is_zero(Builder *b, Estimate x)
{
    return x.can_vanish ? both(b, x.is_bounded, both(b, equals(b, x.low, 0), equals(b, x.high, 0)))
                        : constant_bool(false);
}

Estimate estimate_from_guess(Builder *builder, Node *is_settled, Node *guess)
{
    Estimate estimate = {.is_settled = is_settled, .guess = guess, .is_bounded = constant_bool(false)};
    estimate.low = estimate.high = constant_real(builder, 0);
    if (guess && is_number_type(guess->type)) {
        estimate.low = estimate.high = guess;
        estimate.is_bounded = both(builder, is_settled, binary(builder, OP_EQUAL, guess, guess));
        estimate.can_vanish = !is_constant(is_settled);
    }
    return estimate;
}

Estimate exact_estimate(Builder *builder, Node *value)
{
    return estimate_from_guess(builder, constant_bool(true), value);
}

Estimate with_guess(Builder *builder, Estimate estimate, const Type *type)
{
    return estimate.guess ? estimate
                          : estimate_from_guess(builder, constant_bool(false), constant_number(builder, type, 0));
}

/* Probes. */

typedef struct {
    double gain;  /* the most that the sizes of a probe's weights add up to */
    double error; /* the most that rounding adds to its sum, in roundings of the largest sample */
} Weights;

static Weights weights_along(const Kernel *kernel, int order)
{
    double coefficients[2 * MAX_SUPPORT][MAX_DEGREE + 1], size = 0, negative = 0;
    for (int tap = 0; tap < 2 * kernel->support; tap++) {
        kernel_tap_polynomial(kernel, tap, order, coefficients[tap]);
        for (int p = 0; p <= MAX_DEGREE; p++)
            size += fabs(coefficients[tap][p]);
    }
    for (int i = 0; i <= FRACTIONS; i++) {
        double sum = 0;
        for (int tap = 0; tap < 2 * kernel->support; tap++) {
            double weight = 0;
            for (int p = MAX_DEGREE; p >= 0; p--)
                weight = weight * i / FRACTIONS + coefficients[tap][p];
            sum += fmax(0, -weight);
        }
        negative = fmax(negative, sum);
    }
    /* The weights add up to 1, or to 0 for a derivative. Between the fractions that were tried, less than 1% is missed.
     */
    return (Weights){(order == 0) + 2.02 * negative, 2 * size * (kernel->degree + 2 * kernel->support + 1)};
}

static bool is_derivative(const Attributes *member)
{
    return member->orders[0] || member->orders[1] || member->orders[2];
}

Estimate estimate_probe(Builder *builder, const Attributes *member, int dimension, Node *least, Node *greatest)
{
    Builder *b = builder;
    Weights all = {1, 4};
    for (int axis = 0; axis < dimension; axis++) {
        Weights along = weights_along(member->data, member->orders[axis]);
        all = (Weights){all.gain * along.gain, all.error * along.gain + along.error * all.gain};
    }
    Node *width = binary(b, OP_SUBTRACT, greatest, least);
    Node *size = binary(b, OP_MAX, unary(b, OP_NEGATE, least), greatest);
    /* Subnormal numbers round by a fixed amount, but zeros stay exact. */
    Node *underflow = binary(b, OP_MIN, scaled(b, size, 0x1p20), constant_real(b, 0x1p20 * FLT_TRUE_MIN));
    Node *rounding = scaled(b, size, all.error * (b->module->use_double ? DBL_EPSILON : FLT_EPSILON) / 2);
    Node *overshoot = scaled(b, width, (all.gain - !is_derivative(member)) / 2);
    Node *margin = binary(b, OP_ADD, overshoot, binary(b, OP_ADD, rounding, underflow));
    Node *guess = is_derivative(member) ? binary(b, OP_SUBTRACT, least, least) : least;
    return (Estimate){constant_bool(false),
                      guess,
                      binary(b, OP_SUBTRACT, guess, margin),
                      binary(b, OP_ADD, is_derivative(member) ? guess : greatest, margin),
                      is_finite(b, width),
                      .is_probed = true};
}

Estimate estimate_lookup(Builder *builder, const Attributes *member, Node *table, Estimate index)
{
    Builder *b = builder;
    Node *facts[TABLE_LARGEST + 1], *support = constant_real(b, ((const Kernel *)member->data)->support);
    for (int i = 0; i <= TABLE_LARGEST; i++)
        facts[i] = build(b, OP_TABLE_FACT, type_real, VALUES(table),
                         (Attributes){.integer = i, .component = member->component});
    Node *reads_zeros = either(b, less(b, index.high, binary(b, OP_SUBTRACT, facts[TABLE_FIRST], support)),
                               less(b, binary(b, OP_ADD, facts[TABLE_LAST], support), index.low));
    Node *largest = choose(b, reads_zeros, constant_real(b, 0), facts[TABLE_LARGEST]);
    Estimate result = estimate_probe(b, member, 1, unary(b, OP_NEGATE, largest), largest);
    Node *is_placed = both(b, index.is_bounded, is_finite(b, binary(b, OP_SUBTRACT, index.high, index.low)));
    result.is_bounded = both(b, result.is_bounded, is_placed);
    result.is_probed = index.is_probed;
    result.can_vanish = true;
    return result;
}

static bool has_no_true_guess(Estimate estimate)
{
    return !estimate.guess || estimate.is_invented;
}

/* Choices. */

Estimate estimate_select(Builder *builder, const Type *type, Estimate condition, Estimate a, Estimate b)
{
    if (!is_uncertain(condition) && a.guess == b.guess && a.is_settled == b.is_settled && a.low == b.low &&
        a.high == b.high && a.is_bounded == b.is_bounded && a.is_invented == b.is_invented)
        return a;
    if (!is_uncertain(condition) && !is_uncertain(a) && !is_uncertain(b)) {
        bool is_known = condition.guess && a.guess && b.guess && !is_handle(type);
        return exact_estimate(builder, is_known ? choose(builder, condition.guess, a.guess, b.guess) : NULL);
    }
    if (is_handle(type))
        return estimate_from_guess(builder, constant_bool(false), NULL);
    bool is_probed = condition.is_probed || a.is_probed || b.is_probed;
    bool is_invented =
        has_no_true_guess(a) || has_no_true_guess(b) || (has_no_true_guess(condition) && a.guess != b.guess);
    condition = with_guess(builder, condition, type_bool);
    a = with_guess(builder, a, type);
    b = with_guess(builder, b, type);
    Node *test = condition.guess, *is_sure = condition.is_settled;
    Estimate result =
        estimate_from_guess(builder, both(builder, is_sure, choose(builder, test, a.is_settled, b.is_settled)),
                            choose(builder, test, a.guess, b.guess));
    result.is_probed = is_probed;
    result.is_invented = is_invented;
    if (is_number_type(type)) {
        result.low =
            choose(builder, is_sure, choose(builder, test, a.low, b.low), binary(builder, OP_MIN, a.low, b.low));
        result.high =
            choose(builder, is_sure, choose(builder, test, a.high, b.high), binary(builder, OP_MAX, a.high, b.high));
        result.is_bounded = choose(builder, is_sure, choose(builder, test, a.is_bounded, b.is_bounded),
                                   both(builder, a.is_bounded, b.is_bounded));
    }
    return result;
}

static Estimate estimate_logic(Builder *b, Op op, Estimate x, Estimate y)
{
    x = with_guess(b, x, type_bool);
    y = with_guess(b, y, type_bool);
    Node *x_decides = both(b, x.is_settled, op == OP_OR ? x.guess : opposite(b, x.guess));
    Node *y_decides = both(b, y.is_settled, op == OP_OR ? y.guess : opposite(b, y.guess));
    return estimate_from_guess(b, either(b, both(b, x.is_settled, y.is_settled), either(b, x_decides, y_decides)),
                               binary(b, op, x.guess, y.guess));
}

static Estimate estimate_comparison(Builder *b, Op op, const Type *type, Estimate x, Estimate y)
{
    x = with_guess(b, x, type);
    y = with_guess(b, y, type);
    Node *is_apart = op == OP_EQUAL
                         ? either(b, less(b, x.high, y.low), less(b, y.high, x.low))
                         : either(b, binary(b, op, x.high, y.low), opposite(b, binary(b, op, x.low, y.high)));
    Node *is_decided = both(b, both(b, x.is_bounded, y.is_bounded), is_apart);
    return estimate_from_guess(b, either(b, both(b, x.is_settled, y.is_settled), is_decided),
                               binary(b, op, x.guess, y.guess));
}

/* Arithmetic. Each of these improves on `result`, which has its guess, and is settled where all operands are. */

/* The first operand wins a tie. */
static void bound_extreme(Builder *b, Op op, Estimate x, Estimate y, Estimate *result)
{
    Estimate under = op == OP_MAX ? y : x, over = op == OP_MAX ? x : y;
    Node *keeps_first = both(b, x.is_settled, binary(b, OP_LESS_EQUAL, under.high, over.low));
    Node *takes_second = both(b, y.is_settled, less(b, over.high, under.low));
    result->low = binary(b, op, x.low, y.low);
    result->high = binary(b, op, x.high, y.high);
    result->is_bounded = both(b, x.is_bounded, y.is_bounded);
    result->is_settled =
        either(b, result->is_settled, both(b, result->is_bounded, either(b, keeps_first, takes_second)));
    result->can_vanish = true;
}

static Estimate absolute(Builder *b, Estimate x)
{
    Node *low = binary(b, OP_MAX, x.low, unary(b, OP_NEGATE, x.high));
    x.high = binary(b, OP_MAX, unary(b, OP_NEGATE, x.low), x.high);
    x.low = binary(b, OP_MAX, constant_real(b, 0), low);
    return x;
}

static void set_bounds(Builder *b, Estimate *result, Node *low, Node *high, Node *holds)
{
    result->low = low;
    result->high = high;
    result->is_bounded = both(b, holds, is_finite(b, binary(b, OP_SUBTRACT, high, low)));
}

/* Adding a zero of either sign changes nothing but -0. */
static void keep_addend(Builder *b, Estimate addend, Node *term_is_zero, Estimate *result)
{
    if (!addend.guess)
        return;
    Node *is_negative_zero = equals(b, binary(b, OP_DIVIDE, constant_real(b, 1), addend.guess), -INFINITY);
    Node *is_kept = both(b, both(b, addend.is_settled, opposite(b, is_negative_zero)), term_is_zero);
    result->is_settled = either(b, result->is_settled, both(b, result->is_bounded, is_kept));
}

static bool vanishes_or_is_fixed(Estimate x)
{
    return x.can_vanish || !is_uncertain(x);
}

static void bound_sum(Builder *b, Op op, Estimate x, Estimate y, Estimate *result)
{
    set_bounds(b, result, binary(b, op, x.low, op == OP_ADD ? y.low : y.high),
               binary(b, op, x.high, op == OP_ADD ? y.high : y.low), both(b, x.is_bounded, y.is_bounded));
    keep_addend(b, x, is_zero(b, y), result);
    if (op == OP_ADD)
        keep_addend(b, y, is_zero(b, x), result);
    result->can_vanish = vanishes_or_is_fixed(x) && vanishes_or_is_fixed(y);
}

/* The least or the greatest of `x OP y`, and then `+ addend`, at the corners. `total` shows a NaN among them. */
static Node *extreme_corner(Builder *b, Op extreme, Op op, const Estimate *operands, Node *addend, Node **total)
{
    Values corners = {0};
    for (int i = 0; i < 4; i++) {
        Node *x = i & 1 ? operands[0].high : operands[0].low, *y = i & 2 ? operands[1].high : operands[1].low;
        Node *corner = build(b, op, type_real, addend ? VALUES(x, y, addend) : VALUES(x, y), NO_ATTRIBUTES);
        if (values_find(corners, corner) < 0)
            PUSH(corners, corner);
    }
    Node *best = *total = corners.items[0];
    FOR_NODES (corner, values_slice(corners, 1, corners.count - 1)) {
        best = binary(b, extreme, best, corner);
        *total = binary(b, OP_ADD, *total, corner);
    }
    return best;
}

static void bound_product(Builder *b, const Node *node, const Estimate *operands, Estimate *result)
{
    bool is_square = node->op != OP_DIVIDE && operand(node, 0) == operand(node, 1), adds = node->op == OP_FMA;
    const Estimate factors[] = {is_square ? absolute(b, operands[0]) : operands[0],
                                is_square ? absolute(b, operands[0]) : operands[1]};
    Node *total, *holds = both(b, factors[0].is_bounded, factors[1].is_bounded);
    Node *low = extreme_corner(b, OP_MIN, node->op, factors, adds ? operands[2].low : NULL, &total);
    Node *high = extreme_corner(b, OP_MAX, node->op, factors, adds ? operands[2].high : NULL, &total);
    if (node->op == OP_DIVIDE)
        holds = both(b, holds, less(b, constant_real(b, 0), absolute(b, factors[1]).low));
    set_bounds(b, result, low, high,
               both(b, adds ? both(b, holds, operands[2].is_bounded) : holds, is_finite(b, total)));
    result->can_vanish = factors[0].can_vanish || factors[1].can_vanish;
    if (adds) {
        keep_addend(b, operands[2], either(b, is_zero(b, factors[0]), is_zero(b, factors[1])), result);
        bool is_fixed = !is_uncertain(factors[0]) && !is_uncertain(factors[1]);
        result->can_vanish = (result->can_vanish || is_fixed) && vanishes_or_is_fixed(operands[2]);
    }
}

static void bound_rounding(Builder *b, const Node *node, Estimate x, Estimate *result)
{
    Node *low = build(b, node->op, node->type, VALUES(x.low), NO_ATTRIBUTES);
    Node *high = build(b, node->op, node->type, VALUES(x.high), NO_ATTRIBUTES);
    Node *is_flat = operand(node, 0)->type == type_real ? both(b, x.is_bounded, binary(b, OP_EQUAL, low, high))
                                                        : constant_bool(false);
    if (node->type == type_real) {
        is_flat = both(b, is_flat, opposite(b, equals(b, low, 0)));
        result->can_vanish = operand(node, 0)->type == type_real;
    }
    result->low = low;
    result->high = high;
    result->is_bounded = x.is_bounded;
    result->is_settled = either(b, result->is_settled, is_flat);
}

/* A function of the C library that rises with its first argument, though its last bits may not. */
static void bound_rising(Builder *b, const Node *node, const Estimate *operands, Estimate *result)
{
    Estimate x = operands[0];
    Node *holds = x.is_bounded, *ends[] = {x.low, x.high}, *zero = constant_real(b, 0);
    if (node->op == OP_POW)
        holds = both(b, both(b, holds, binary(b, OP_LESS_EQUAL, zero, x.low)),
                     both(b, operands[1].is_settled, less(b, zero, operands[1].guess)));
    if (node->op == OP_EXP)
        result->is_settled = either(b, result->is_settled, is_zero(b, x));
    for (int side = 0; side < 2; side++) {
        Node *end =
            node->op == OP_POW ? binary(b, OP_POW, ends[side], operands[1].guess) : unary(b, node->op, ends[side]);
        Node *margin = binary(b, OP_ADD, scaled(b, unary(b, OP_ABS, end), 1e-5), constant_real(b, FLT_MIN));
        ends[side] = choose(b, result->is_settled, result->guess, binary(b, side ? OP_ADD : OP_SUBTRACT, end, margin));
    }
    set_bounds(b, result, ends[0], ends[1], holds);
    result->can_vanish = !is_constant(result->is_settled);
}

static void bound_real(Builder *b, const Node *node, const Estimate *operands, Estimate *result)
{
    Estimate x = operands[0], size;
    switch (node->op) {
    case OP_MIN:
    case OP_MAX:
        bound_extreme(b, node->op, x, operands[1], result);
        break;
    case OP_ADD:
    case OP_SUBTRACT:
        bound_sum(b, node->op, x, operands[1], result);
        break;
    case OP_MULTIPLY:
    case OP_DIVIDE:
    case OP_FMA:
        bound_product(b, node, operands, result);
        break;
    case OP_NEGATE:
        set_bounds(b, result, unary(b, OP_NEGATE, x.high), unary(b, OP_NEGATE, x.low), x.is_bounded);
        result->can_vanish = x.can_vanish;
        break;
    case OP_ABS:
        size = absolute(b, x);
        set_bounds(b, result, size.low, size.high, x.is_bounded);
        result->can_vanish = x.can_vanish;
        break;
    case OP_SQRT:
        set_bounds(b, result, unary(b, OP_SQRT, x.low), unary(b, OP_SQRT, x.high), x.is_bounded);
        result->can_vanish = x.can_vanish;
        break;
    case OP_FLOOR:
    case OP_CEIL:
    case OP_ROUND:
    case OP_TRUNC:
        bound_rounding(b, node, x, result);
        break;
    case OP_EXP:
    case OP_LOG:
    case OP_POW:
        bound_rising(b, node, operands, result);
        break;
    default:
        break;
    }
}

/* Adding one value keeps an interval's width, so its ends are out of order if it wraps in between. */
static void bound_integer(Builder *b, const Node *node, const Estimate *operands, Estimate *result)
{
    bool is_shifted = (node->op == OP_ADD && !is_uncertain(operands[0])) ||
                      ((node->op == OP_ADD || node->op == OP_SUBTRACT) && !is_uncertain(operands[1]));
    if (!is_shifted)
        return;
    result->low = binary(b, node->op, operands[0].low, operands[1].low);
    result->high = binary(b, node->op, operands[0].high, operands[1].high);
    result->is_bounded = both(b, both(b, operands[0].is_bounded, operands[1].is_bounded),
                              binary(b, OP_LESS_EQUAL, result->low, result->high));
}

/* The C library has other bits for a value that is the same in all lanes, so its guesses must be sure to vary. */
static Node *guess_op(Builder *b, const Node *node, const Estimate *operands, bool is_probed)
{
    bool is_library = op_has(node->op, LIBRARY);
    bool can_copy = (op_has(node->op, PAIRWISE) || node->op == OP_PICK || node->op == OP_LENGTH) &&
                    !is_handle(node->type) && (is_probed || !is_library);
    Values guesses = {0};
    for (int i = 0; can_copy && i < node->operands.count; i++) {
        Node *guess = operands[i].guess;
        can_copy = guess && (!is_library || !is_constant(guess) || guess == operand(node, i));
        PUSH(guesses, guess);
    }
    return can_copy ? build(b, node->op, node->type, guesses, node->attributes) : NULL;
}

static bool keeps_order(const Builder *b, const Type *from, const Type *to)
{
    return is_number_type(from) && is_number_type(to) &&
           (from == type_real || to == type_real || integer_bits(b->module, from) <= integer_bits(b->module, to));
}

static Estimate estimate_uncertain(Builder *b, const Node *node, const Estimate *operands, Estimate result)
{
    const Type *from = operand(node, 0)->type;
    if (from == type_bool && (node->op == OP_AND || node->op == OP_OR))
        return estimate_logic(b, node->op, operands[0], operands[1]);
    if (is_number_type(from) && (node->op == OP_LESS || node->op == OP_LESS_EQUAL || node->op == OP_EQUAL))
        return estimate_comparison(b, node->op, from, operands[0], operands[1]);
    if (result.guess && node->op == OP_CONVERT && keeps_order(b, from, node->type))
        bound_rounding(b, node, operands[0], &result);
    else if (result.guess && is_number_type(node->type))
        (node->type == type_real ? bound_real : bound_integer)(b, node, operands, &result);
    return result;
}

Estimate estimate_op(Builder *builder, const Node *node, const Estimate *operands)
{
    if (node->op == OP_SELECT)
        return estimate_select(builder, node->type, operands[0], operands[1], operands[2]);
    Node *is_settled = constant_bool(true);
    bool is_probed = false, is_invented = false;
    for (int i = 0; i < node->operands.count; i++) {
        is_settled = both(builder, is_settled, operands[i].is_settled);
        is_probed |= operands[i].is_probed;
        is_invented |= has_no_true_guess(operands[i]);
    }
    Estimate result = estimate_from_guess(builder, is_settled, guess_op(builder, node, operands, is_probed));
    if (is_uncertain(result))
        result = estimate_uncertain(builder, node, operands, result);
    result.is_probed = is_probed;
    result.is_invented = is_invented && is_uncertain(result);
    return result;
}
