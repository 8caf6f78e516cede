#include "device/reduce.h"

#include "data/samples.h"

#include <math.h>

/* A program's integers have 32 or 64 bits, and its bools are VIZ_UINT8. */
static int64_t integer_bound(VizSampleType type, bool is_upper)
{
    if (type == VIZ_UINT8)
        return is_upper;
    if (type == VIZ_INT32)
        return is_upper ? INT32_MAX : INT32_MIN;
    return is_upper ? INT64_MAX : INT64_MIN;
}

VizScalar viz_reduce_identity(const VizResult *result)
{
    bool is_real = viz_sample_is_real(result->type);
    if (result->combine == VIZ_MIN || result->combine == VIZ_MAX) {
        bool is_upper = result->combine == VIZ_MIN;
        if (is_real)
            return (VizScalar){.real = is_upper ? INFINITY : -INFINITY};
        return (VizScalar){.integer = integer_bound(result->type, is_upper)};
    }
    int neutral = result->combine == VIZ_PRODUCT;
    return is_real ? (VizScalar){.real = neutral} : (VizScalar){.integer = neutral};
}

static double join_reals(VizCombine combine, double a, double b)
{
    switch (combine) {
    case VIZ_SUM:
        return a + b;
    case VIZ_PRODUCT:
        return a * b;
    case VIZ_MIN:
        return b < a ? b : a;
    default:
        return a < b ? b : a;
    }
}

static int64_t join_integers(VizCombine combine, int64_t a, int64_t b)
{
    switch (combine) {
    case VIZ_SUM:
        return (int64_t)((uint64_t)a + (uint64_t)b);
    case VIZ_PRODUCT:
        return (int64_t)((uint64_t)a * (uint64_t)b);
    case VIZ_MIN:
        return b < a ? b : a;
    default:
        return a < b ? b : a;
    }
}

VizScalar viz_reduce_join(const VizResult *result, VizScalar first, VizScalar second)
{
    if (viz_sample_is_real(result->type))
        return (VizScalar){.real = join_reals(result->combine, first.real, second.real)};
    int64_t joined = join_integers(result->combine, first.integer, second.integer);
    return (VizScalar){.integer = result->type == VIZ_INT32 ? (int32_t)joined : joined};
}
