/* The ten ways to store a number. */
#pragma once
#include "viz/base.h"

/* X(VizSampleType, C type) */
#define VIZ_SAMPLE_TYPES(X) \
    X(VIZ_INT8, int8_t) \
    X(VIZ_UINT8, uint8_t) \
    X(VIZ_INT16, int16_t) \
    X(VIZ_UINT16, uint16_t) \
    X(VIZ_INT32, int32_t) \
    X(VIZ_UINT32, uint32_t) \
    X(VIZ_INT64, int64_t) \
    X(VIZ_UINT64, uint64_t) \
    X(VIZ_FLOAT, float) \
    X(VIZ_DOUBLE, double)

static inline size_t viz_sample_bytes(VizSampleType type)
{
#define VIZ_SIZE_ENTRY(name, Type) [name] = sizeof(Type),
    static const uint8_t sizes[] = {VIZ_SAMPLE_TYPES(VIZ_SIZE_ENTRY)};
#undef VIZ_SIZE_ENTRY
    return sizes[type];
}

static inline bool viz_sample_is_real(VizSampleType type)
{
    return type == VIZ_FLOAT || type == VIZ_DOUBLE;
}

/* Number `index` of `data`: in `real` if the type is a real one, and otherwise in `integer`. */
VizScalar viz_sample_load(const void *data, VizSampleType type, int64_t index);
void viz_sample_store(void *data, VizSampleType type, int64_t index, VizScalar value);
double viz_sample_as_double(const void *data, VizSampleType type, int64_t index);

/* Converts as a C cast does. Where C leaves that undefined, a real saturates, and NaN gives 0. */
void viz_samples_cast(void *to, VizSampleType to_type, const void *from, VizSampleType from_type, int64_t count);
/* Converts to an integer type by rounding to nearest, with ties to even and NaN to 0, and saturating. Reals are first
 * multiplied by `scale`, in their own precision. */
void viz_samples_round(void *to, VizSampleType to_type, const void *from, VizSampleType from_type, int64_t count,
                       double scale);
