/* Converting numbers from one stored type to another. */
#pragma once
#include "viz/numbers.h"

/* It does not pass through a 64-bit integer, which would keep a loop from being vectorised. */
VIZ_INLINE float viz_sample_as_float(const void *data, VizSampleType type, int64_t index)
{
#define VIZ_FLOAT_IF(name, Type) type == (name) ? (float)(double)((const Type *)data)[index]:
    return VIZ_SAMPLE_TYPES(VIZ_FLOAT_IF) 0;
}

/* Of integer types. */
VIZ_INLINE bool viz_is_signed(VizSampleType type)
{
    return type == VIZ_INT8 || type == VIZ_INT16 || type == VIZ_INT32 || type == VIZ_INT64;
}

VIZ_INLINE uint64_t viz_greatest_integer(VizSampleType type)
{
    return UINT64_MAX >> (64 - 8 * viz_sample_bytes(type) + viz_is_signed(type));
}

VIZ_INLINE int64_t viz_least_integer(VizSampleType type)
{
    return viz_is_signed(type) ? -(int64_t)viz_greatest_integer(type) - 1 : 0;
}

VIZ_INLINE int64_t viz_truncated(double value, VizSampleType type)
{
    if (value <= (double)viz_least_integer(type))
        return viz_least_integer(type);
    if (value >= (double)viz_greatest_integer(type))
        return (int64_t)viz_greatest_integer(type);
    if (value != value)
        return 0;
    return type == VIZ_UINT64 ? (int64_t)(uint64_t)value : (int64_t)value;
}

/* One number of viz_samples_cast, and one of viz_samples_round. */
VIZ_INLINE VizScalar viz_cast(VizScalar value, VizSampleType from_type, VizSampleType to_type)
{
    if (viz_sample_is_real(to_type))
        value.real = viz_to_double(value, from_type);
    else if (viz_sample_is_real(from_type))
        value.integer = viz_truncated(value.real, to_type);
    return value;
}

VIZ_INLINE VizScalar viz_rounded(VizScalar value, VizSampleType from_type, VizSampleType to_type, double scale)
{
    if (viz_sample_is_real(from_type)) {
        double scaled = value.real * scale;
        value.integer = viz_truncated(VIZ_LIBC(rint)(from_type == VIZ_FLOAT ? (double)(float)scaled : scaled), to_type);
    } else if (value.integer < 0 && from_type != VIZ_UINT64) {
        value.integer = value.integer < viz_least_integer(to_type) ? viz_least_integer(to_type) : value.integer;
    } else if ((uint64_t)value.integer > viz_greatest_integer(to_type)) {
        value.integer = (int64_t)viz_greatest_integer(to_type);
    }
    return value;
}

/* Converts as a C cast does. Where C leaves that undefined, a real saturates, and NaN gives 0. */
void viz_samples_cast(void *to, VizSampleType to_type, const void *from, VizSampleType from_type, int64_t count);
/* Converts to an integer type by rounding to nearest, with ties to even and NaN to 0, and saturating. Reals are first
 * multiplied by `scale`, in their own precision. */
void viz_samples_round(void *to, VizSampleType to_type, const void *from, VizSampleType from_type, int64_t count,
                       double scale);
