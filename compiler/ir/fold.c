/* Constant folding and identities on scalars. No rule changes a result: NaN, infinity and -0 all survive. */
#include "ir/builder.h"
#include "ir/footprints.h"
#include "ir/meshes.h"
#include "support/folds.h"
#include <math.h>

/* With a NaN, the operands are neither less nor equal. */
static Node *fold_comparison(Op op, bool is_less, bool is_equal)
{
    switch (op) {
    case OP_LESS:
        return constant_bool(is_less);
    case OP_LESS_EQUAL:
        return constant_bool(is_less || is_equal);
    case OP_EQUAL:
        return constant_bool(is_equal);
    default:
        return NULL;
    }
}

static Node *fold_reals(Builder *builder, Op op, double a, double b)
{
    switch (op) {
#define FOLD(builtin, op, result) \
    case OP_##op: \
        return constant_real(builder, result);
        REAL_FOLDS(FOLD)
#undef FOLD
    default:
        return fold_comparison(op, a < b, a == b);
    }
}

static Node *fold_integers(Builder *builder, Op op, const Type *type, int64_t a, int64_t b)
{
    switch (op) {
#define FOLD(builtin, op, result) \
    case OP_##op: \
        return constant_integer(builder, type, (int64_t)(result));
        INTEGER_FOLDS(FOLD)
#undef FOLD
    case OP_POPCOUNT:
        return constant_integer(builder, type, __builtin_popcountll((uint64_t)a));
    case OP_NOT:
        return constant_bool(!a);
    default:
        return fold_comparison(op, a < b, a == b);
    }
}

static Node *fold_conversion(Builder *builder, const Type *type, Node *a)
{
    if (a->type == type)
        return a;
    if (a->op == OP_CONVERT && a->type->kind == TYPE_STRAND && operand(a, 0)->type == type)
        return operand(a, 0);
    if (!is_constant(a))
        return NULL;
    if (a->type == type_real) {
        double value = a->attributes.real;
        return is_integer(type) && fabs(value) < 0x1p31 ? constant_integer(builder, type, (int64_t)value) : NULL;
    }
    int64_t value = a->attributes.integer;
    if (type == type_real)
        return constant_real(builder, builder->module->use_double ? (double)value : (float)value);
    return type == type_bool ? constant_bool(value != 0) : constant_integer(builder, type, value);
}

static Node *whole_power(Builder *builder, Node *base, int64_t power)
{
    Node *one = constant_real(builder, 1), *result = one;
    for (int64_t rest = power; rest != 0; rest /= 2) {
        if (rest & 1)
            result = binary(builder, OP_MULTIPLY, result, base);
        base = binary(builder, OP_MULTIPLY, base, base);
    }
    return power < 0 ? binary(builder, OP_DIVIDE, one, result) : result;
}

static bool is_zero_of_sign(const Node *node, bool negative)
{
    return is_number(node, 0) && (node->type != type_real || !!signbit(node->attributes.real) == negative);
}

/* Where `b` is a constant. A commuting op has its constant there. */
static Node *fold_with_constant(Builder *builder, Op op, Node *a, Node *b)
{
    int exponent;
    switch (op) {
    case OP_ADD:
        return is_zero_of_sign(b, true) ? a : NULL;
    case OP_SUBTRACT:
        return is_zero_of_sign(b, false) ? a : NULL;
    case OP_MULTIPLY:
        if (is_number(b, -1))
            return unary(builder, OP_NEGATE, a);
        return is_number(b, 1) ? a : is_integer(b->type) && is_number(b, 0) ? b : NULL;
    case OP_DIVIDE:
        if (b->type == type_real && fabs(frexp(b->attributes.real, &exponent)) == 0.5 && exponent > -100 &&
            exponent < 100)
            return binary(builder, OP_MULTIPLY, a, constant_real(builder, 1 / b->attributes.real));
        return is_number(b, 1) ? a : NULL;
    case OP_AND:
        return is_number(b, 0) ? b : b->type == type_bool ? a : NULL;
    case OP_OR:
        return is_number(b, 0) ? a : b->type == type_bool ? b : NULL;
    case OP_POWI:
        return whole_power(builder, a, b->attributes.integer);
    case OP_POW:
        return is_number(b, 0) || is_number(b, 1) || is_number(b, 2) ? whole_power(builder, a, (int)b->attributes.real)
                                                                     : NULL;
    default:
        return NULL;
    }
}

static Node *fold_select(Builder *builder, Node *condition, Node *a, Node *b)
{
    if (is_constant(condition) || a == b)
        return is_number(condition, 0) ? b : a;
    if (condition->op == OP_NOT)
        return choose(builder, operand(condition, 0), b, a);
    if (a->type != type_bool || (!is_constant(a) && !is_constant(b)))
        return NULL;
    Node *fixed = is_constant(a) ? a : b, *other = is_constant(a) ? b : a;
    bool is_true = is_number(fixed, 1);
    Node *test = (fixed == a) == is_true ? condition : unary(builder, OP_NOT, condition);
    return binary(builder, is_true ? OP_OR : OP_AND, test, other);
}

static Node *fold_length(Builder *builder, const Type *type, Node *sequence)
{
    switch (sequence->op) {
    case OP_EMPTY:
        return constant_integer(builder, type, 0);
    case OP_BLANK:
        return cast(builder, type, operand(sequence, 0));
    case OP_SLICE:
        return operand(sequence, 2);
    case OP_SORTED:
    case OP_ORDER:
        return build(builder, OP_LENGTH, type, sequence->operands, NO_ATTRIBUTES);
    case OP_RESULT:
        sequence = operand(sequence, 0);
        if (sequence->op == OP_LAUNCH && sequence->attributes.integer == 1)
            return cast(builder, type, operand(sequence, 0));
        return NULL;
    default:
        return NULL;
    }
}

/* An image's sizes and orientation need none of its samples, which may then never be computed. */
static Node *fold_geometry(Builder *builder, Op op, const Type *type, Node *image, const Attributes *attributes)
{
    int d = image->type->dimension, component = attributes->component;
    if (image->op == OP_IMAGE_LIKE)
        return build(builder, op, type, VALUES(operand(image, 1)), *attributes);
    if (image->op == OP_BORDERED || image->op == OP_STORED_AS || (image->op == OP_PLACED && op == OP_SIZE))
        return build(builder, op, type, VALUES(operand(image, 0)), *attributes);
    if (image->op != OP_IMAGE_SHAPED || (type != type_int && type != type_real))
        return NULL;
    if (op == OP_SIZE || op == OP_ORIGIN)
        return cast(builder, type, operand(image, 1 + component + (op == OP_ORIGIN ? d : 0)));
    return constant_real(builder, component / d == component % d);
}

static Node *fold_model(Builder *builder, const Type *type, Node *samples, Node *model, const Attributes *attributes)
{
    if (model->op == OP_IMAGE_LIKE || model->op == OP_BORDERED || model->op == OP_STORED_AS)
        return build(builder, OP_IMAGE_LIKE, type, VALUES(samples, operand(model, model->op == OP_IMAGE_LIKE)),
                     *attributes);
    if (model->op != OP_IMAGE_SHAPED)
        return NULL;
    Values shape = values_slice(model->operands, 1, model->operands.count - 1);
    return build(builder, OP_IMAGE_SHAPED, type, values_join(VALUES(samples), shape), *attributes);
}

static bool is_scalar(const Type *type)
{
    return is_number_type(type) || type == type_bool || type == type_string;
}

Node *fold_op(Builder *builder, Op op, const Type *type, Values operands, const Attributes *attributes)
{
    if (!operands.count)
        return NULL;
    Node *a = operands.items[0], *b = operands.items[operands.count > 1];
    switch (op) {
    case OP_SELECT:
        return fold_select(builder, a, b, operands.items[2]);
    case OP_CONVERT:
        return fold_conversion(builder, type, a);
    case OP_PART:
        return a->type == type && attributes->integer == 0 ? a : NULL;
    case OP_AGGREGATE:
        return operands.count == 1 && a->type == type ? a : NULL;
    case OP_LENGTH:
        return fold_length(builder, type, a);
    case OP_SIZE:
    case OP_ORIGIN:
    case OP_TO_WORLD:
    case OP_TO_INDEX:
        return fold_geometry(builder, op, type, a, attributes);
    case OP_BORDER: {
        Border border;
        return find_border(a, &border) ? constant_integer(builder, type, border) : NULL;
    }
    case OP_IMAGE_LIKE:
        return fold_model(builder, type, a, b, attributes);
    case OP_MESH_FACT:
        return fold_mesh_fact(builder, type, attributes->data, a);
    case OP_CHECK_DIVISOR:
        return is_constant(a) && !is_number(a, 0) ? a : NULL;
    case OP_CHECK_INDEX:
        return is_constant(a) && is_constant(b) && (uint64_t)a->attributes.integer < (uint64_t)b->attributes.integer
                   ? a
                   : NULL;
    case OP_PICK:
        return b->type == type && is_constant(a) && (uint64_t)a->attributes.integer < (uint64_t)operands.count - 1
                   ? operands.items[1 + a->attributes.integer]
                   : NULL;
    case OP_EQUAL:
    case OP_LESS:
    case OP_LESS_EQUAL:
        if (a == b && is_integer(a->type))
            return constant_bool(op != OP_LESS);
        if (op == OP_EQUAL && is_impossible_fact(a, b))
            return constant_bool(false);
        break;
    case OP_NEGATE:
    case OP_NOT:
        if (a->op == op)
            return operand(a, 0);
        break;
    default:
        break;
    }
    if (!op_has(op, PAIRWISE) || !is_scalar(type) || !is_scalar(a->type) || !is_constant(b) || op == OP_FMA)
        return NULL;
    Node *folded = NULL;
    if (is_constant(a) && a->type == b->type)
        folded = a->type == type_real ? fold_reals(builder, op, a->attributes.real, b->attributes.real)
                                      : fold_integers(builder, op, type, a->attributes.integer, b->attributes.integer);
    return folded ? folded : fold_with_constant(builder, op, a, b);
}
