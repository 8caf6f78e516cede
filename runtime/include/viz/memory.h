/* Loads and stores across lanes. An idle lane touches no memory of its own. A bool or a status is stored as a byte, and
 * handled as a vint. */
#pragma once
#include "viz/lanes.h"

/* A dynamic sequence for each lane. */
typedef struct {
    VizSlice lane[VIZ_LANES];
} vseq;

/* `load` and `store` take consecutive numbers; `gather` and `scatter` take number `index * width` for each lane; `each`
 * takes it from the lane's own sequence. */
#define VIZ_DEFINE_ACCESS(name, Stored, StoredLanes, Scalar, Lanes) \
    VIZ_FUNCTION Lanes v##name##_gather(const Stored *from, vlong index, int width, vbool mask) \
    { \
        Lanes value = Lanes##_splat(0); \
        index = vlong_select(mask, index, vlong_splat(VIZ_LANE(index, viz_lowest_bit(vbool_bits(mask))))); \
        VIZ_UNROLLED VIZ_ALL_LANES (lane) VIZ_LANE(value, lane) = from[VIZ_LANE(index, lane) * width]; \
        return value; \
    } \
    VIZ_FUNCTION void v##name##_scatter(Stored *to, vlong index, int width, vbool mask, Lanes value) \
    { \
        int64_t indices[VIZ_LANES]; \
        Scalar values[VIZ_LANES]; \
        VIZ_COPY(indices, &index, sizeof indices); \
        VIZ_COPY(values, &value, sizeof values); \
        VIZ_EACH_LANE (lane, vbool_bits(mask)) \
            to[indices[lane] * width] = (Stored)values[lane]; \
    } \
    VIZ_INLINE Lanes v##name##_load(const Stored *from, vbool mask) \
    { \
        StoredLanes stored; \
        if (VIZ_UNLIKELY(vbool_bits(mask) != VIZ_FULL)) \
            return v##name##_gather(from, vlong_ramp(0), 1, mask); \
        VIZ_COPY(&stored, from, sizeof stored); \
        return VIZ_CONVERT(stored, Lanes); \
    } \
    VIZ_INLINE void v##name##_store(Stored *to, vbool mask, Lanes value) \
    { \
        StoredLanes stored = VIZ_CONVERT(value, StoredLanes); \
        if (VIZ_UNLIKELY(vbool_bits(mask) != VIZ_FULL)) \
            v##name##_scatter(to, vlong_ramp(0), 1, mask, value); \
        else \
            VIZ_COPY(to, &stored, sizeof stored); \
    } \
    VIZ_INLINE Lanes v##name##_each(const vseq *from, vlong index, int width, int component, vbool mask) \
    { \
        int64_t indices[VIZ_LANES]; \
        Scalar values[VIZ_LANES] = {0}; \
        Lanes value; \
        VIZ_COPY(indices, &index, sizeof indices); \
        VIZ_EACH_LANE (lane, vbool_bits(mask)) \
            values[lane] = ((const Stored *)from->lane[lane].data)[indices[lane] * width + component]; \
        VIZ_COPY(&value, values, sizeof value); \
        return value; \
    }

VIZ_DEFINE_ACCESS(real, real, vreal, real, vreal)
VIZ_DEFINE_ACCESS(int, int32_t, vint, int32_t, vint)
VIZ_DEFINE_ACCESS(long, int64_t, vlong, int64_t, vlong)
VIZ_DEFINE_ACCESS(byte, uint8_t, vbyte, int32_t, vint)

VIZ_FUNCTION vseq vseq_splat(VizSlice slice)
{
    vseq all;
    VIZ_ALL_LANES (lane)
        all.lane[lane] = slice;
    return all;
}

VIZ_FUNCTION vseq vseq_select(vbool mask, vseq a, vseq b)
{
    VIZ_EACH_LANE (lane, vbool_bits(mask))
        b.lane[lane] = a.lane[lane];
    return b;
}

/* It reads idle lanes too, so every vseq starts as zeros. */
VIZ_INLINE vint vseq_length(const vseq *sequence)
{
    vint length = vint_splat(0);
    VIZ_ALL_LANES (lane)
        VIZ_LANE(length, lane) = sequence->lane[lane].length;
    return length;
}
