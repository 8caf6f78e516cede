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
