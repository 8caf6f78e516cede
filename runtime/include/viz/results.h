/* What a launch gives back, and how the parts of a reduction are joined. */
#pragma once
#include "viz/numbers.h"

typedef enum { VIZ_COLLECT, VIZ_SUM, VIZ_PRODUCT, VIZ_MIN, VIZ_MAX } VizCombine;

/* An array with an element for each of the domain's, or a reduction. Partial results are joined in an order that
 * depends on the domain alone: as `real` if the type is VIZ_FLOAT or VIZ_DOUBLE, and else as an `integer` that wraps.
 */
typedef struct {
    VizCombine combine;
    VizSampleType type;
    int width;
} VizResult;

#define VIZ_JOINED(combine, Unsigned, a, b) \
    ((combine) == VIZ_SUM       ? (Unsigned)(a) + (Unsigned)(b) \
     : (combine) == VIZ_PRODUCT ? (Unsigned)(a) * (Unsigned)(b) \
                                : (Unsigned)(((combine) == VIZ_MIN ? (b) < (a) : (a) < (b)) ? (b) : (a)))

VIZ_INLINE VizScalar viz_reduce_join(const VizResult *result, VizScalar first, VizScalar second)
{
    if (viz_sample_is_real(result->type)) {
        first.real = VIZ_JOINED(result->combine, double, first.real, second.real);
    } else {
        int64_t joined = (int64_t)VIZ_JOINED(result->combine, uint64_t, first.integer, second.integer);
        first.integer = result->type == VIZ_INT32 ? (int32_t)joined : joined;
    }
    return first;
}
