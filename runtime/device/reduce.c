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

bool viz_reduces(const VizKernelInfo *kernel)
{
    for (int i = 0; i < kernel->result_count; i++)
        if (kernel->results[i].combine != VIZ_COLLECT)
            return true;
    return false;
}

void viz_join_row(const VizKernelInfo *kernel, VizScalar *totals, const VizScalar *row)
{
    for (int i = 0; i < kernel->result_count; i++)
        if (kernel->results[i].combine != VIZ_COLLECT)
            totals[i] = viz_reduce_join(&kernel->results[i], totals[i], row[i]);
}

void viz_join_tasks(const VizKernelInfo *kernel, VizScalar *totals, const VizScalar *rows, int64_t count)
{
    for (int i = 0; i < kernel->result_count; i++)
        if (kernel->results[i].combine != VIZ_COLLECT)
            totals[i] = viz_reduce_identity(&kernel->results[i]);
    for (int64_t row = 0; row < count; row++)
        viz_join_row(kernel, totals, rows + row * kernel->result_count);
}
