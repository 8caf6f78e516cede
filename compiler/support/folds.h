/* The arithmetic that both the checker and the IR do on constants, so that the two agree. A row has the name of a
 * built-in, that of an op, and the result for the operands `a` and `b`. */
#pragma once
#include <math.h>
#include <stdint.h>

/* Of int64_t operands, with a shift below 64. The results wrap, and a zero divisor does not trap. */
#define INTEGER_FOLDS(X) \
    X(ADD, ADD, (uint64_t)a + (uint64_t)b) \
    X(SUBTRACT, SUBTRACT, (uint64_t)a - (uint64_t)b) \
    X(MULTIPLY, MULTIPLY, ((uint64_t)a * (uint64_t)b)) \
    X(DIVIDE, DIVIDE, b == 0 || b == -1 ? -(uint64_t)a : (uint64_t)(a / b)) \
    X(NEGATE, NEGATE, -(uint64_t)a) \
    X(NORM, ABS, a < 0 ? -(uint64_t)a : (uint64_t)a) \
    X(MIN, MIN, b < a ? b : a) \
    X(MAX, MAX, a < b ? b : a) \
    X(BIT_AND, AND, (a & b)) \
    X(BIT_OR, OR, a | b) \
    X(BIT_XOR, XOR, a ^ b) \
    X(SHIFT_LEFT, SHIFT_LEFT, (uint64_t)a << b) \
    X(SHIFT_RIGHT, SHIFT_RIGHT, a >> b)

/* Of doubles. Rounded to floats, these are the results of the same arithmetic on floats. */
#define REAL_FOLDS(X) \
    X(ADD, ADD, a + b) \
    X(SUBTRACT, SUBTRACT, a - b) \
    X(MULTIPLY, MULTIPLY, (a * b)) \
    X(DIVIDE, DIVIDE, a / b) \
    X(NEGATE, NEGATE, -a) \
    X(NORM, ABS, fabs(a)) \
    X(MIN, MIN, b < a ? b : a) \
    X(MAX, MAX, a < b ? b : a) \
    X(SQRT, SQRT, sqrt(a)) \
    X(FLOOR, FLOOR, floor(a)) \
    X(CEIL, CEIL, ceil(a)) \
    X(TRUNC, TRUNC, trunc(a)) \
    X(ROUND, ROUND, round(a))
