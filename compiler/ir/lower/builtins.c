/* The operators and functions on numbers, tensors and sequences. */
#include "ir/lower/lowering.h"
#include <math.h>

/* Those that are one op. */
static const Op same_as_op[] = {
    [BUILTIN_ADD] = OP_ADD,
    [BUILTIN_SUBTRACT] = OP_SUBTRACT,
    [BUILTIN_NEGATE] = OP_NEGATE,
    [BUILTIN_MULTIPLY] = OP_MULTIPLY,
    [BUILTIN_MODULATE] = OP_MULTIPLY,
    [BUILTIN_LESS] = OP_LESS,
    [BUILTIN_LESS_EQUAL] = OP_LESS_EQUAL,
    [BUILTIN_NOT] = OP_NOT,
    [BUILTIN_BIT_AND] = OP_AND,
    [BUILTIN_BIT_OR] = OP_OR,
    [BUILTIN_BIT_XOR] = OP_XOR,
    [BUILTIN_POPCOUNT] = OP_POPCOUNT,
    [BUILTIN_MIN] = OP_MIN,
    [BUILTIN_MAX] = OP_MAX,
    [BUILTIN_SQRT] = OP_SQRT,
    [BUILTIN_EXP] = OP_EXP,
    [BUILTIN_LOG] = OP_LOG,
    [BUILTIN_LOG2] = OP_LOG2,
    [BUILTIN_LOG10] = OP_LOG10,
    [BUILTIN_SIN] = OP_SIN,
    [BUILTIN_COS] = OP_COS,
    [BUILTIN_TAN] = OP_TAN,
    [BUILTIN_ASIN] = OP_ASIN,
    [BUILTIN_ACOS] = OP_ACOS,
    [BUILTIN_ATAN] = OP_ATAN,
    [BUILTIN_ERF] = OP_ERF,
    [BUILTIN_ERFC] = OP_ERFC,
    [BUILTIN_FLOOR] = OP_FLOOR,
    [BUILTIN_CEIL] = OP_CEIL,
    [BUILTIN_ROUND] = OP_ROUND,
    [BUILTIN_TRUNC] = OP_TRUNC,
    [BUILTIN_ATAN2] = OP_ATAN2,
    [BUILTIN_FMOD] = OP_FMOD,
    [BUILTIN_CONCAT] = OP_CONCAT,
    [BUILTIN_JOIN] = OP_JOIN,
};

static Node *quotient(Builder *b, Node *dividend, Node *divisor)
{
    return binary(b, OP_DIVIDE, dividend, is_integer(divisor->type) ? unary(b, OP_CHECK_DIVISOR, divisor) : divisor);
}

static Node *equal(Lowering *l, Node *x, Node *y)
{
    Values left = leaves_of(l, x), right = leaves_of(l, y);
    Node *all = constant_bool(true);
    for (int i = 0; i < left.count; i++)
        all = binary(l->builder, OP_AND, all, binary(l->builder, OP_EQUAL, left.items[i], right.items[i]));
    return all;
}

/* The count is taken modulo the width. */
static Node *shift(Builder *b, Op op, Node *value, Node *count)
{
    Node *mask = constant_integer(b, count->type, integer_bits(b->module, count->type) - 1);
    return binary(b, op, value, binary(b, OP_AND, count, mask));
}

static Node *clamp(Lowering *l, Values operands)
{
    Builder *b = l->builder;
    Values lows = leaves_of(l, operands.items[0]), highs = leaves_of(l, operands.items[1]);
    Values numbers = leaves_of(l, operands.items[2]);
    for (int i = 0; i < numbers.count; i++) {
        Node *low = lows.items[i % lows.count], *high = highs.items[i % highs.count], *x = numbers.items[i];
        Node *capped = choose(b, binary(b, OP_LESS_EQUAL, high, x), high, x);
        numbers.items[i] = choose(b, binary(b, OP_LESS_EQUAL, x, low), low, capped);
    }
    return aggregate(l, operands.items[2]->type, numbers);
}

/* Sums over the last `indices` of x and the first of y. */
static Node *contract(Builder *b, const Type *type, Node *x, Node *y, int indices)
{
    int terms = tensor_size(type_tensor(indices, y->type->shape));
    return build(b, OP_CONTRACT, type, VALUES(x, y), INTEGER(terms));
}

static Node *trace(Lowering *l, const Type *type, Node *tensor)
{
    int n = tensor->type->shape[tensor->type->rank - 1];
    Values numbers = leaves_of(l, tensor), sums = {0};
    for (int first = 0; first < numbers.count; first += n * n) {
        Node *sum = numbers.items[first];
        for (int i = 1; i < n; i++)
            sum = binary(l->builder, OP_ADD, sum, numbers.items[first + i * n + i]);
        PUSH(sums, sum);
    }
    return aggregate(l, type, sums);
}

static Node *transpose(Lowering *l, const Type *type, Node *matrix)
{
    Values numbers = {0};
    for (int row = 0; row < type->shape[0]; row++)
        for (int column = 0; column < type->shape[1]; column++)
            PUSH(numbers, part(l, type_real, matrix, column * type->shape[0] + row));
    return aggregate(l, type, numbers);
}

static Node *identity(Lowering *l, const Type *type)
{
    Values numbers = {0};
    for (int i = 0; i < tensor_size(type); i++)
        PUSH(numbers, constant_real(l->builder, i % (type->shape[0] + 1) == 0));
    return aggregate(l, type, numbers);
}

static Values eigensystem(Lowering *l, Node *matrix)
{
    int n = matrix->type->shape[0];
    Values upper = {0};
    for (int row = 0; row < n; row++)
        for (int column = row; column < n; column++)
            PUSH(upper, part(l, type_real, matrix, row * n + column));
    Types types = {0};
    PUSH(types, type_fixed(type_real, n));
    PUSH(types, type_fixed(type_vector(n), n));
    return build_many(l->builder, OP_EIGEN, types, upper, NO_ATTRIBUTES);
}

/* The top `64 - count` bits, as an unsigned number. */
static Node *high_bits(Builder *b, Node *value, int count)
{
    Node *shifted = binary(b, OP_SHIFT_RIGHT, value, constant_integer(b, type_long, count));
    return binary(b, OP_AND, shifted, constant_integer(b, type_long, (int64_t)(UINT64_MAX >> count)));
}

/* Stirs each key in by rounds of multiplication and shifts, and keeps 24 bits, which any real holds exactly. */
static Node *random_real(Builder *b, Values keys)
{
    Node *step = constant_integer(b, type_long, (int64_t)0x9e3779b97f4a7c15U);
    Node *stir = constant_integer(b, type_long, (int64_t)0xd6e8feb86659fd93U);
    Node *hash = step;
    FOR_NODES (key, keys) {
        hash = binary(b, OP_MULTIPLY, binary(b, OP_ADD, hash, key), step);
        for (int round = 0; round < 2; round++)
            hash = binary(b, OP_MULTIPLY, binary(b, OP_XOR, hash, high_bits(b, hash, 32)), stir);
    }
    Node *bits = cast(b, type_real, cast(b, type_int, high_bits(b, hash, 40)));
    return binary(b, OP_MULTIPLY, bits, constant_real(b, 0x1p-24));
}

Node *lower_builtin(Lowering *l, const Expr *expr, const Type *type, Values operands)
{
    Builder *b = l->builder;
    Builtin builtin = expr->builtin;
    if ((int)builtin < COUNT_OF(same_as_op) && same_as_op[builtin] != OP_CONSTANT)
        return build(b, same_as_op[builtin], type, operands, NO_ATTRIBUTES);
    if (builtin >= BUILTIN_IN_WORKER)
        return lower_intrinsic(l, expr, type, operands);
    if (builtin >= BUILTIN_SPHERE)
        return lower_strand_builtin(l, expr, operands);
    if (builtin >= BUILTIN_CONVOLVE)
        return lower_field_builtin(l, expr, operands);
    if (builtin >= BUILTIN_SIZE)
        return lower_image_builtin(l, expr, type, operands);
    if (!operands.count)
        return builtin == BUILTIN_IDENTITY ? identity(l, type) : filled(l, type, builtin == BUILTIN_NAN ? NAN : 0);

    Node *x = operands.items[0], *y = operands.items[operands.count > 1];
    switch (builtin) {
    case BUILTIN_DIVIDE:
        return quotient(b, x, y);
    case BUILTIN_REMAINDER:
        return binary(b, OP_SUBTRACT, x, binary(b, OP_MULTIPLY, quotient(b, x, y), y));
    case BUILTIN_POWER:
        return binary(b, y->type == type_real ? OP_POW : OP_POWI, x, y);
    case BUILTIN_GREATER:
        return binary(b, OP_LESS, y, x);
    case BUILTIN_GREATER_EQUAL:
        return binary(b, OP_LESS_EQUAL, y, x);
    case BUILTIN_EQUAL:
        return equal(l, x, y);
    case BUILTIN_NOT_EQUAL:
        return unary(b, OP_NOT, equal(l, x, y));
    case BUILTIN_SHIFT_LEFT:
        return shift(b, OP_SHIFT_LEFT, x, y);
    case BUILTIN_SHIFT_RIGHT:
        return shift(b, OP_SHIFT_RIGHT, x, y);
    case BUILTIN_CLAMP:
        return clamp(l, operands);
    case BUILTIN_NORM:
        return x->type->rank ? unary(b, OP_SQRT, contract(b, type, x, x, x->type->rank)) : unary(b, OP_ABS, x);
    case BUILTIN_DOT:
        return contract(b, type, x, y, 1);
    case BUILTIN_DOUBLE_DOT:
        return contract(b, type, x, y, 2);
    case BUILTIN_OUTER:
        return contract(b, type, x, y, 0);
    case BUILTIN_TRACE:
        return trace(l, type, x);
    case BUILTIN_TRANSPOSE:
        return transpose(l, type, x);
    case BUILTIN_EVALS:
    case BUILTIN_EVECS:
        return eigensystem(l, x).items[builtin == BUILTIN_EVECS];
    case BUILTIN_RANDOM:
        return random_real(b, operands);
    case BUILTIN_STR:
        return lower_text(l, x);
    case BUILTIN_PADDED:
        return build(b, OP_FORMAT, type, operands, (Attributes){.data = "%p"});
    case BUILTIN_SAVE:
        return lower_save(l, x, y);
    case BUILTIN_LENGTH:
        /* The library only cuts work by lengths, and takes images of any size. */
        if (expr->span.source && !expr->span.source->is_library)
            require_countable(l, x);
        return length_of_value(l, x);
    case BUILTIN_APPEND:
        return append_to(l, x, y);
    default:
        return binary(b, OP_CONCAT, append_to(l, filled(l, type, 0), x), y); /* BUILTIN_PREPEND */
    }
}
