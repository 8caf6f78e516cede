/* A few consecutive numbers of one lane, as a short vector: a quad has four and an oct has eight. Where each lane reads
 * a run of its own, wide loads and one transposition cost much less than a gather for each number. */
#pragma once
#include "viz/memory.h"
#include "viz/window_view.h"

#if VIZ_LANES == 1

#define VIZ_DEFINE_PIECE(name, count) \
    typedef struct { \
        real at[count]; \
    } name; \
    VIZ_INLINE name name##_scale(name a, real weight) \
    { \
        for (int i = 0; i < (count); i++) \
            a.at[i] *= weight; \
        return a; \
    } \
    VIZ_INLINE name name##_fma(name a, real weight, name sum) \
    { \
        for (int i = 0; i < (count); i++) \
            sum.at[i] = real_fma(a.at[i], weight, sum.at[i]); \
        return sum; \
    }

#define VIZ_DEFINE_LOAD_BY(LOAD, Sample, name) \
    VIZ_INLINE name name##_load_##Sample(const Sample *from) \
    { \
        name piece; \
        for (size_t i = 0; i < sizeof piece / sizeof(real); i++) \
            piece.at[i] = (real)LOAD(from + i); \
        return piece; \
    }
#define VIZ_DEFINE_LOAD(type, Sample, name) VIZ_DEFINE_LOAD_BY(VIZ_READ_ONLY, Sample, name)

VIZ_DEFINE_PIECE(quad, 4)
VIZ_DEFINE_PIECE(oct, 8)

/* A sample that the lane has fetched into memory of its own. */
typedef real fetched;
VIZ_DEFINE_LOAD_BY(*, fetched, quad)
VIZ_DEFINE_LOAD_BY(*, fetched, oct)

VIZ_INLINE quad oct_half(oct a, int half)
{
    quad piece;
    for (int i = 0; i < 4; i++)
        piece.at[i] = a.at[4 * half + i];
    return piece;
}

VIZ_INLINE void viz_spread(const quad *quads, vreal *out)
{
    for (int i = 0; i < 4; i++)
        out[i] = quads->at[i];
}

#else

typedef VIZ_VECTOR(real, 4) quad;
typedef VIZ_VECTOR(real, 8) oct;

#define quad_scale(a, weight) ((a) * (weight))
#define oct_scale quad_scale
#define oct_half(a, half) __builtin_shufflevector(a, a, VIZ_COUNT_UP(4 * (half), 0))

#if defined __clang__
#define quad_fma(a, weight, sum) __extension__({ _Pragma("clang fp contract(on)")(a) * (weight) + (sum); })
#define oct_fma quad_fma
#elif defined __FMA__ && VIZ_REAL_BITS == 32
#define quad_fma(a, weight, sum) VIZ_X86(vfmadd, )(a, (weight) - (quad){0}, sum)
#define oct_fma(a, weight, sum) VIZ_X86(vfmadd, 256)(a, (weight) - (oct){0}, sum)
#elif defined __FMA__
#define quad_fma(a, weight, sum) VIZ_X86(vfmadd, 256)(a, (weight) - (quad){0}, sum)
VIZ_INLINE oct oct_fma(oct a, real weight, oct sum)
{
    return __builtin_shufflevector(quad_fma(oct_half(a, 0), weight, oct_half(sum, 0)),
                                   quad_fma(oct_half(a, 1), weight, oct_half(sum, 1)), VIZ_COUNT_UP(0, 0),
                                   VIZ_COUNT_UP(4, 0));
}
#else
#define quad_fma(a, weight, sum) ((a) * (weight) + (sum))
#define oct_fma quad_fma
#endif

/* Small integers go through 32 bits, which x86 does in one instruction if gcc is told which. */
#if defined __AVX2__ && !defined __clang__
#define VIZ_WIDEN(instruction, Sample, stored) \
    __extension__({ \
        int64_t words[2] = {0}; \
        VIZ_COPY(words, &(stored), sizeof(stored)); \
        __builtin_ia32_##instruction( \
            (VIZ_VECTOR(Sample, 16 / sizeof(Sample)))(VIZ_VECTOR(int64_t, 2)){words[0], words[1]}); \
    })
#define viz_widen_quad_uint8_t(stored) VIZ_WIDEN(pmovzxbd128, char, stored)
#define viz_widen_quad_int16_t(stored) VIZ_WIDEN(pmovsxwd128, short, stored)
#define viz_widen_quad_uint16_t(stored) VIZ_WIDEN(pmovzxwd128, short, stored)
#define viz_widen_oct_uint8_t(stored) VIZ_WIDEN(pmovzxbd256, char, stored)
#define viz_widen_oct_int16_t(stored) __builtin_ia32_pmovsxwd256(stored)
#define viz_widen_oct_uint16_t(stored) __builtin_ia32_pmovzxwd256((VIZ_VECTOR(short, 8))(stored))
#else
#define viz_widen_quad_uint8_t(stored) VIZ_CONVERT(stored, VIZ_VECTOR(int32_t, 4))
#define viz_widen_quad_int16_t viz_widen_quad_uint8_t
#define viz_widen_quad_uint16_t viz_widen_quad_uint8_t
#define viz_widen_oct_uint8_t(stored) VIZ_CONVERT(stored, VIZ_VECTOR(int32_t, 8))
#define viz_widen_oct_int16_t viz_widen_oct_uint8_t
#define viz_widen_oct_uint16_t viz_widen_oct_uint8_t
#endif
#define viz_widen_quad_float(stored) (stored)
#define viz_widen_quad_double(stored) (stored)
#define viz_widen_oct_float(stored) (stored)
#define viz_widen_oct_double(stored) (stored)

#define VIZ_DEFINE_LOAD(type, Sample, name) \
    VIZ_INLINE name name##_load_##Sample(const Sample *from) \
    { \
        VIZ_VECTOR(Sample, sizeof(name) / sizeof(real)) stored; \
        VIZ_COPY(&stored, from, sizeof stored); \
        return VIZ_CONVERT(viz_widen_##name##_##Sample(stored), name); \
    }

/* The quads of lanes 0, 4, 8 and 12, as many as there are. */
VIZ_INLINE vreal viz_join_quads(const quad *quads)
{
#if VIZ_LANES == 4
    return quads[0];
#else
    oct low = __builtin_shufflevector(quads[0], quads[4], VIZ_COUNT_UP(0, 0), VIZ_COUNT_UP(4, 0));
#if VIZ_LANES == 8
    return low;
#else
    oct high = __builtin_shufflevector(quads[8], quads[12], VIZ_COUNT_UP(0, 0), VIZ_COUNT_UP(4, 0));
    return __builtin_shufflevector(low, high, VIZ_GROUPS(VIZ_COUNT_UP, 0));
#endif
#endif
}

#define VIZ_ZIP(first, x) (first) + (x), (first) + (x) + VIZ_LANES, (first) + (x) + 1, (first) + (x) + 1 + VIZ_LANES
#define VIZ_PAIRS(first, x) (first) + (x), (first) + (x) + 1, (first) + (x) + VIZ_LANES, (first) + (x) + 1 + VIZ_LANES
#define VIZ_MIX(a, b, pattern, x) __builtin_shufflevector(a, b, VIZ_GROUPS(pattern, x))

/* A 4 by 4 transposition in each group of four lanes. */
VIZ_INLINE void viz_transpose(vreal a, vreal b, vreal c, vreal d, vreal *out)
{
    vreal low_ab = VIZ_MIX(a, b, VIZ_ZIP, 0), high_ab = VIZ_MIX(a, b, VIZ_ZIP, 2);
    vreal low_cd = VIZ_MIX(c, d, VIZ_ZIP, 0), high_cd = VIZ_MIX(c, d, VIZ_ZIP, 2);
    out[0] = VIZ_MIX(low_ab, low_cd, VIZ_PAIRS, 0);
    out[1] = VIZ_MIX(low_ab, low_cd, VIZ_PAIRS, 2);
    out[2] = VIZ_MIX(high_ab, high_cd, VIZ_PAIRS, 0);
    out[3] = VIZ_MIX(high_ab, high_cd, VIZ_PAIRS, 2);
}

/* From a quad for each lane to four values across the lanes. */
VIZ_INLINE void viz_spread(const quad *quads, vreal *out)
{
    viz_transpose(viz_join_quads(quads), viz_join_quads(quads + 1), viz_join_quads(quads + 2),
                  viz_join_quads(quads + 3), out);
}

/* The reverse. */
VIZ_INLINE void viz_unspread(const vreal *values, quad *quads)
{
    vreal joined[4];
    viz_transpose(values[0], values[1], values[2], values[3], joined);
    VIZ_UNROLLED VIZ_ALL_LANES (lane) VIZ_COPY(&quads[lane], (const quad *)&joined[lane % 4] + lane / 4, sizeof(quad));
}

#endif

VIZ_FAST_TYPES(VIZ_DEFINE_LOAD, quad)
VIZ_FAST_TYPES(VIZ_DEFINE_LOAD, oct)

/* The four numbers from `first` on, past each lane's address. */
VIZ_INLINE void viz_gather_quads(const VizAddresses *addresses, int first, vreal *out)
{
    quad quads[VIZ_LANES];
#if VIZ_LANES == 1
    quads[0] = quad_load_fetched(VIZ_POINTER(const real, addresses->lane[0]) + first);
#else
    VIZ_UNROLLED VIZ_ALL_LANES (lane)
        VIZ_COPY(&quads[lane], VIZ_POINTER(const real, addresses->lane[lane]) + first, sizeof(quad));
#endif
    viz_spread(quads, out);
}

/* The same for elements of three numbers, past which nothing is read. Meshes have many such loads, so it is not inline.
 */
VIZ_FUNCTION void viz_gather_triples(const VizAddresses *addresses, vreal *out)
{
    quad quads[VIZ_LANES];
    VIZ_UNROLLED VIZ_ALL_LANES (lane)
    {
        const real *from = VIZ_POINTER(const real, addresses->lane[lane]);
        const real triple[4] = {from[0], from[1], from[2], 0};
        VIZ_COPY(&quads[lane], triple, sizeof(quad));
    }
    viz_spread(quads, out);
}

/* Stores the first `count` of four values from number `index * width` on, for each lane. On the CPU they may also be
 * integers of the size of a real. */
VIZ_INLINE void viz_scatter_quads(real *to, vlong index, int width, vbool mask, int count, const void *four)
{
    vreal values[4];
    VIZ_COPY(values, four, sizeof values);
#ifdef VIZ_ON_DEVICE
    for (int i = 0; i < count; i++)
        vreal_scatter(to + i, index, width, mask, values[i]);
#elif VIZ_LANES == 1
    VIZ_COPY(to + index * width, values, count * sizeof(real));
#else
    VizAddresses addresses;
    quad quads[VIZ_LANES], idle;
    viz_addresses(&addresses, VIZ_ADDRESS(to), index, width * (int64_t)sizeof(real), mask, &idle);
    viz_unspread(values, quads);
    VIZ_UNROLLED VIZ_ALL_LANES (lane)
        VIZ_COPY(VIZ_POINTER(real, addresses.lane[lane]), &quads[lane], count * sizeof(real));
#endif
}

/* Stores consecutive elements of `count` numbers, at most four, which are in an array of four vectors. A full packet
 * goes as whole vectors, each by STORE(access, to, vector). */
#define VIZ_STORE_ELEMENTS(STORE, access, count, to, mask, four) \
    if (VIZ_LANES > 1 && VIZ_LIKELY(vbool_bits(mask) == VIZ_FULL)) { \
        VIZ_WEAVE_##count(STORE, access, count, to, four) \
    } else { \
        for (int i_ = 0; i_ < (count); i_++) \
            access##_scatter((to) + i_, vlong_ramp(0), count, mask, (four)[i_]); \
    }
#define VIZ_CACHED(access, to, vector) access##_store(to, vbool_splat(true), vector)
#define VIZ_STREAMED(access, to, vector) vreal_stream(to, vbool_splat(true), vector, streams)

#define VIZ_WEAVE_2(...) VIZ_WEAVE(0, __VA_ARGS__) VIZ_WEAVE(1, __VA_ARGS__)
#define VIZ_WEAVE_3(...) VIZ_WEAVE_2(__VA_ARGS__) VIZ_WEAVE(2, __VA_ARGS__)
#define VIZ_WEAVE_4(...) VIZ_WEAVE_3(__VA_ARGS__) VIZ_WEAVE(3, __VA_ARGS__)

#if VIZ_LANES == 1
#define VIZ_WEAVE(...)
#else
/* Number n of the elements side by side comes from this lane of two components, and from the first two or the last. */
#define VIZ_WOVEN_LANE(n, count) ((n) % (count) % 2 * VIZ_LANES + (n) / (count))
#define VIZ_WOVEN_PAIR(n, count) ((n) % (count) / 2 * VIZ_LANES + (n) % VIZ_LANES)
#define VIZ_WOVEN(first, F) \
    F(START + (first), COUNT), F(START + (first) + 1, COUNT), F(START + (first) + 2, COUNT), \
        F(START + (first) + 3, COUNT)
#define VIZ_WEAVE(part, STORE, access, count, to, four) \
    { \
        enum { START = (part)*VIZ_LANES, COUNT = (count) }; \
        STORE(access, (to) + START, \
              VIZ_MIX(VIZ_MIX((four)[0], (four)[1], VIZ_WOVEN, VIZ_WOVEN_LANE), \
                      VIZ_MIX((four)[2], (four)[3], VIZ_WOVEN, VIZ_WOVEN_LANE), VIZ_WOVEN, VIZ_WOVEN_PAIR)); \
    }
#endif
