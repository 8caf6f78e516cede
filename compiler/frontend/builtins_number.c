/* Arithmetic, comparisons, bits, real functions and explicit conversions. */
#include "frontend/signatures.h"

static Expr *to_int(const Application *use)
{
    return convert(use->operands.items[0], type_int);
}

static Expr *to_long(const Application *use)
{
    return convert(use->operands.items[0], type_long);
}

static Expr *to_real(const Application *use)
{
    return convert(use->operands.items[0], type_real);
}

/* The operation is the vector's length. */
static Expr *to_vector(const Application *use)
{
    int length = use->signature->operation;
    if (operand_type(use, 0)->length != length)
        return refuse(use->span, "`%s` converts an int[%d], but this is %s", use->signature->name, length,
                      type_name(operand_type(use, 0)));
    return convert(use->operands.items[0], type_vector(length));
}

const Signature number_signatures[] = {
    {"+", BUILTIN_ADD, INTEGER, {INTEGER, INTEGER}, NULL},
    {"+", BUILTIN_ADD, TENSOR, {TENSOR, TENSOR}, NULL},
    {"+", BUILTIN_ADD, INTS, {INTS, INTS}, NULL},
    {"-", BUILTIN_SUBTRACT, INTEGER, {INTEGER, INTEGER}, NULL},
    {"-", BUILTIN_SUBTRACT, TENSOR, {TENSOR, TENSOR}, NULL},
    {"-", BUILTIN_SUBTRACT, INTS, {INTS, INTS}, NULL},
    {"-", BUILTIN_NEGATE, INTEGER, {INTEGER}, NULL},
    {"-", BUILTIN_NEGATE, TENSOR, {TENSOR}, NULL},
    {"-", BUILTIN_NEGATE, INTS, {INTS}, NULL},
    {"*", BUILTIN_MULTIPLY, INTEGER, {INTEGER, INTEGER}, NULL},
    {"*", BUILTIN_MULTIPLY, TENSOR, {REAL, TENSOR}, NULL},
    {"*", BUILTIN_MULTIPLY, TENSOR, {TENSOR, REAL}, NULL},
    {"*", BUILTIN_MULTIPLY, INTS, {INT, INTS}, NULL},
    {"*", BUILTIN_MULTIPLY, INTS, {INTS, INT}, NULL},
    {"/", BUILTIN_DIVIDE, INTEGER, {INTEGER, INTEGER}, NULL},
    {"/", BUILTIN_DIVIDE, TENSOR, {TENSOR, REAL}, NULL},
    {"/", BUILTIN_DIVIDE, INTS, {INTS, INT}, NULL},
    {"%", BUILTIN_REMAINDER, INTEGER, {INTEGER, INTEGER}, NULL},
    {"^", BUILTIN_POWER, REAL, {REAL, INT}, NULL},
    {"^", BUILTIN_POWER, REAL, {REAL, REAL}, NULL},
    {"|", BUILTIN_NORM, INTEGER, {INTEGER}, NULL},
    {"|", BUILTIN_NORM, REAL, {TENSOR}, NULL},

    {"<", BUILTIN_LESS, BOOL, {INTEGER, INTEGER}, NULL},
    {"<", BUILTIN_LESS, BOOL, {REAL, REAL}, NULL},
    {"<=", BUILTIN_LESS_EQUAL, BOOL, {INTEGER, INTEGER}, NULL},
    {"<=", BUILTIN_LESS_EQUAL, BOOL, {REAL, REAL}, NULL},
    {">", BUILTIN_GREATER, BOOL, {INTEGER, INTEGER}, NULL},
    {">", BUILTIN_GREATER, BOOL, {REAL, REAL}, NULL},
    {">=", BUILTIN_GREATER_EQUAL, BOOL, {INTEGER, INTEGER}, NULL},
    {">=", BUILTIN_GREATER_EQUAL, BOOL, {REAL, REAL}, NULL},
    {"==", BUILTIN_EQUAL, BOOL, {INTEGER, INTEGER}, NULL},
    {"==", BUILTIN_EQUAL, BOOL, {REAL, REAL}, NULL},
    {"==", BUILTIN_EQUAL, BOOL, {BOOL, BOOL}, NULL},
    {"==", BUILTIN_EQUAL, BOOL, {STRING, STRING}, NULL},
    {"==", BUILTIN_EQUAL, BOOL, {INTS, INTS}, NULL},
    {"!=", BUILTIN_NOT_EQUAL, BOOL, {INTEGER, INTEGER}, NULL},
    {"!=", BUILTIN_NOT_EQUAL, BOOL, {REAL, REAL}, NULL},
    {"!=", BUILTIN_NOT_EQUAL, BOOL, {BOOL, BOOL}, NULL},
    {"!=", BUILTIN_NOT_EQUAL, BOOL, {STRING, STRING}, NULL},
    {"!=", BUILTIN_NOT_EQUAL, BOOL, {INTS, INTS}, NULL},
    {"!", BUILTIN_NOT, BOOL, {BOOL}, NULL},

    {"<<", BUILTIN_SHIFT_LEFT, INTEGER, {INTEGER, INTEGER}, NULL},
    {">>", BUILTIN_SHIFT_RIGHT, INTEGER, {INTEGER, INTEGER}, NULL},
    {"bitand", BUILTIN_BIT_AND, INTEGER, {INTEGER, INTEGER}, NULL},
    {"bitor", BUILTIN_BIT_OR, INTEGER, {INTEGER, INTEGER}, NULL},
    {"bitxor", BUILTIN_BIT_XOR, INTEGER, {INTEGER, INTEGER}, NULL},

    {"min", BUILTIN_MIN, INTEGER, {INTEGER, INTEGER}, NULL},
    {"min", BUILTIN_MIN, REAL, {REAL, REAL}, NULL},
    {"max", BUILTIN_MAX, INTEGER, {INTEGER, INTEGER}, NULL},
    {"max", BUILTIN_MAX, REAL, {REAL, REAL}, NULL},
    {"clamp", BUILTIN_CLAMP, TENSOR, {TENSOR, TENSOR, TENSOR}, NULL},
    {"clamp", BUILTIN_CLAMP, TENSOR, {REAL, REAL, TENSOR}, NULL},

    {"sqrt", BUILTIN_SQRT, REAL, {REAL}, NULL},
    {"exp", BUILTIN_EXP, REAL, {REAL}, NULL},
    {"log", BUILTIN_LOG, REAL, {REAL}, NULL},
    {"log2", BUILTIN_LOG2, REAL, {REAL}, NULL},
    {"log10", BUILTIN_LOG10, REAL, {REAL}, NULL},
    {"sin", BUILTIN_SIN, REAL, {REAL}, NULL},
    {"cos", BUILTIN_COS, REAL, {REAL}, NULL},
    {"tan", BUILTIN_TAN, REAL, {REAL}, NULL},
    {"asin", BUILTIN_ASIN, REAL, {REAL}, NULL},
    {"acos", BUILTIN_ACOS, REAL, {REAL}, NULL},
    {"atan", BUILTIN_ATAN, REAL, {REAL}, NULL},
    {"erf", BUILTIN_ERF, REAL, {REAL}, NULL},
    {"erfc", BUILTIN_ERFC, REAL, {REAL}, NULL},
    {"floor", BUILTIN_FLOOR, REAL, {REAL}, NULL},
    {"ceil", BUILTIN_CEIL, REAL, {REAL}, NULL},
    {"round", BUILTIN_ROUND, REAL, {REAL}, NULL},
    {"trunc", BUILTIN_TRUNC, REAL, {REAL}, NULL},
    {"atan2", BUILTIN_ATAN2, REAL, {REAL, REAL}, NULL},
    {"pow", BUILTIN_POWER, REAL, {REAL, REAL}, NULL},
    {"fmod", BUILTIN_FMOD, REAL, {REAL, REAL}, NULL},
    {"random", BUILTIN_RANDOM, REAL, {LONG, MORE}, NULL},

    {"real", NO_OPERATION, BY_RULE, {INTEGER}, to_real},
    {"real", NO_OPERATION, BY_RULE, {REAL}, to_real},
    {"int", NO_OPERATION, BY_RULE, {INTEGER}, to_int},
    {"int", NO_OPERATION, BY_RULE, {REAL}, to_int},
    {"int", NO_OPERATION, BY_RULE, {BOOL}, to_int},
    {"long", NO_OPERATION, BY_RULE, {INTEGER}, to_long},
    {"long", NO_OPERATION, BY_RULE, {REAL}, to_long},
    {"long", NO_OPERATION, BY_RULE, {BOOL}, to_long},
    {"vec2", 2, BY_RULE, {INTS}, to_vector},
    {"vec3", 3, BY_RULE, {INTS}, to_vector},
    {"vec4", 4, BY_RULE, {INTS}, to_vector},
    {0},
};
