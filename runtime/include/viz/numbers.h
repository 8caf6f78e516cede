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

VIZ_INLINE size_t viz_sample_bytes(VizSampleType type)
{
#define VIZ_SIZE_IF(name, Type) type == (name) ? sizeof(Type):
    return VIZ_SAMPLE_TYPES(VIZ_SIZE_IF) 1;
}

VIZ_INLINE bool viz_sample_is_real(VizSampleType type)
{
    return type == VIZ_FLOAT || type == VIZ_DOUBLE;
}

/* Number `index` of `data`: in `real` if the type is a real one, and otherwise in `integer`. */
VIZ_INLINE VizScalar viz_sample_load(const void *data, VizSampleType type, int64_t index)
{
    VizScalar value = {0};
#define VIZ_LOAD_CASE(name, Type) \
    case name: \
        if (viz_sample_is_real(name)) \
            value.real = (double)((const Type *)data)[index]; \
        else \
            value.integer = (int64_t)((const Type *)data)[index]; \
        break;
    switch (type) {
        VIZ_SAMPLE_TYPES(VIZ_LOAD_CASE) /* NOLINT(bugprone-signed-char-misuse): these bytes are numbers */
    }
    return value;
}

VIZ_INLINE void viz_sample_store(void *data, VizSampleType type, int64_t index, VizScalar value)
{
#define VIZ_STORE_CASE(name, Type) \
    case name: \
        ((Type *)data)[index] = viz_sample_is_real(name) ? (Type)value.real : (Type)value.integer; \
        break;
    switch (type) {
        VIZ_SAMPLE_TYPES(VIZ_STORE_CASE)
    }
}

VIZ_INLINE double viz_to_double(VizScalar value, VizSampleType type)
{
    if (viz_sample_is_real(type))
        return value.real;
    return type == VIZ_UINT64 ? (double)(uint64_t)value.integer : (double)value.integer;
}

VIZ_INLINE double viz_sample_as_double(const void *data, VizSampleType type, int64_t index)
{
    return viz_to_double(viz_sample_load(data, type, index), type);
}

VIZ_INLINE int64_t viz_bits_of_double(double value)
{
    int64_t bits;
    VIZ_COPY(&bits, &value, sizeof bits);
    return bits;
}

VIZ_INLINE double viz_double_of_bits(int64_t bits)
{
    double value;
    VIZ_COPY(&value, &bits, sizeof value);
    return value;
}

/* Doubles that are not NaN order as these integers do. It is its own inverse. */
VIZ_INLINE int64_t viz_ordered_bits(int64_t bits)
{
    return bits < 0 ? bits ^ INT64_MAX : bits;
}

/* Keys of a sort order as these do: NaN is last, and -0 equals 0. A 32-bit key gives a 32-bit code. */
VIZ_INLINE uint64_t viz_key_code(const void *keys, VizSampleType type, int64_t index)
{
    bool is_wide = viz_sample_bytes(type) == sizeof(int64_t);
    uint64_t sign = is_wide ? UINT64_C(1) << 63 : UINT64_C(1) << 31, all = sign | (sign - 1), bits;
    if (type == VIZ_DOUBLE) {
        bits = (uint64_t)viz_bits_of_double(((const double *)keys)[index]);
    } else if (type == VIZ_FLOAT) {
        float key = ((const float *)keys)[index];
        uint32_t narrow;
        VIZ_COPY(&narrow, &key, sizeof narrow);
        bits = narrow;
    } else {
        return ((uint64_t)(is_wide ? ((const int64_t *)keys)[index] : ((const int32_t *)keys)[index]) & all) ^ sign;
    }
    uint64_t magnitude = bits & (sign - 1), infinity = is_wide ? UINT64_C(0x7FF) << 52 : UINT64_C(0xFF) << 23;
    return magnitude > infinity ? all : bits & sign ? sign - magnitude : sign + magnitude;
}

/* A copy that a GPU makes by words where it can. Left to itself, it would move single bytes. */
VIZ_INLINE void viz_copy_bytes(void *to, const void *from, size_t bytes)
{
#ifdef VIZ_ON_DEVICE
    enum { WORD = sizeof(uint32_t) };
    if (((uintptr_t)to | (uintptr_t)from | bytes) % WORD == 0) {
        for (size_t at = 0; at < bytes; at += WORD)
            VIZ_COPY(__builtin_assume_aligned((char *)to + at, WORD),
                     __builtin_assume_aligned((const char *)from + at, WORD), WORD);
        return;
    }
#endif
    VIZ_COPY(to, from, bytes);
}
