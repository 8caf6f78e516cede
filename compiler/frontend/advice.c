/* Suggestions for common mistakes of type. */
#include "frontend/tree.h"
#include <string.h>

const char *continuity_advice(int needed)
{
    static const char *const kernels[] = {"ctmr", "bspln3", "c4hexic"};
    for (int i = 0; i < COUNT_OF(kernels); i++)
        if (kernel_named(kernels[i])->continuity >= needed)
            return arena_format("use a kernel with more continuity, such as %s", kernels[i]);
    return NULL;
}

const char *conversion_advice(const Type *from, const Type *to)
{
    if (from == type_real && is_integer(to))
        return arena_format("%s(x) truncates", type_name(to));
    if ((from == type_long && (to == type_int || to == type_real)) || (from == type_bool && is_integer(to)))
        return arena_format("%s(x) converts", type_name(to));
    if (is_number_type(from) && to == type_bool)
        return "compare it, as in x != 0";
    if (is_index(from) && from->length <= 4 && to == type_vector(from->length))
        return arena_format("a vector is written [a, b], and %s(p) converts", type_name(to));
    if (from->kind == TYPE_FIXED && to == type_vector(from->length))
        return "a vector is written [a, b], and a sequence {a, b}";
    if (to->kind == TYPE_FIXED && from == type_vector(to->length))
        return "a sequence is written {a, b}, and a vector [a, b]";
    if (is_sequence(from) && is_sequence(to) && from->element == type_int && to->element == type_real)
        return "{ real(x) | x in s } converts";
    if (from->kind == TYPE_FIELD && to == from->element)
        return "probe it at a position, as in F(x)";
    if (from->kind == TYPE_IMAGE && to->kind == TYPE_FIELD)
        return "convolve it with a kernel, as in bspln3 ⊛ u";
    if (is_static(to) && from->kind == to->kind && from->element == to->element && from->dimension == to->dimension) {
        const char *smoother = continuity_advice(to->continuity);
        return smoother ? arena_format("declare a lower continuity, or %s", smoother) : "declare a lower continuity";
    }
    return NULL;
}

static bool is_among(const char *name, const char *names)
{
    return strstr(arena_format(" %s ", names), arena_format(" %s ", name)) != NULL;
}

static const Type *pointwise_type(const Type *type)
{
    return type->kind == TYPE_FIELD ? type->element : type;
}

static const char *operator_advice(const char *name, const Type *left, const Type *right)
{
    bool are_tensors = left->rank > 0 && right->rank > 0;
    if (are_tensors && is_among(name, "*"))
        return "use • for a dot or matrix product, or modulate(a, b) to multiply by component";
    if (are_tensors && is_among(name, "== !="))
        return "compare their distance, as in |a - b| == 0";
    if (is_among(name, "+ -") &&
        ((left->rank > 0 && is_number_type(right)) || (is_number_type(left) && right->rank > 0)))
        return "a scalar is not spread over a tensor's components";
    if (is_among(name, "%") && is_number_type(left) && is_number_type(right))
        return "fmod(x, y) is the remainder of reals";
    if (is_among(name, "+") && (left->kind == TYPE_SEQUENCE || right->kind == TYPE_SEQUENCE))
        return "@ appends and joins";
    if (is_among(name, "< <= > >=") && left == type_bool)
        return "comparisons do not chain: write a < b && b < c";
    return NULL;
}

const char *call_advice(const char *name, Types arguments)
{
    const char *advice = NULL;
    if (arguments.count == 2)
        advice = operator_advice(name, pointwise_type(arguments.items[0]), pointwise_type(arguments.items[1]));
    if (is_among(name, "vec2 vec3 vec4") && arguments.count > 1)
        advice = "a vector is written [x, y]";
    for (int i = 0; i < arguments.count && !advice; i++) {
        const Type *type = arguments.items[i];
        if (type == type_long)
            advice = "a long is converted only by real(x) or int(x)";
        else if (type == type_real && is_among(name, ".. << >> bitand bitor bitxor popcount random"))
            advice = "it takes integers, and int(x) truncates";
        else if (type->kind == TYPE_IMAGE && is_among(name, "+ - * / ∇ ∇⊗ ∇× ∇• grad div curl inside"))
            advice = "an image becomes a field by convolution, as in bspln3 ⊛ u";
        else if (type->rank > 0 && is_among(name, "length"))
            advice = "|v| is the length of a vector";
        else if (type->kind == TYPE_TENSOR && is_among(name, "∇ ∇⊗ ∇× ∇• grad div curl"))
            advice = "differentiate a field, and probe the result, as in ∇F(x)";
    }
    return advice;
}
