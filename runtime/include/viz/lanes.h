/* One element to a SIMD lane. Define VIZ_REAL_BITS (32 or 64) and VIZ_LANES (16, 8, 4 or 1) first, or get floats at the
 * CPU's own width.
 *
 * vreal, vint, vlong and vbool hold a value for each lane. C's arithmetic works on the first three, with a scalar on
 * either side; a comparison goes through VIZ_MASK; and a vbool takes & | ^. At width 1 they are all plain scalars,
 * which is what CUDA compiles. A function named for a type, as in vreal_min, has a scalar twin, real_min. */
#pragma once
#include "viz/base.h"

#ifndef VIZ_REAL_BITS
#define VIZ_REAL_BITS 32
#endif

#if defined __AVX512DQ__
#define VIZ_CPU_BITS 512
#elif defined __AVX2__
#define VIZ_CPU_BITS 256
#else
#define VIZ_CPU_BITS 128
#endif

#ifdef VIZ_ON_DEVICE
#undef VIZ_LANES
#define VIZ_LANES 1
#elif !defined VIZ_LANES
#if VIZ_CPU_BITS == 16 * VIZ_REAL_BITS
#define VIZ_LANES 16
#elif VIZ_CPU_BITS == 8 * VIZ_REAL_BITS
#define VIZ_LANES 8
#else
#define VIZ_LANES 4
#endif
#endif

/* Work on a packet that is too long to repeat, but short for a single lane. */
#if VIZ_LANES == 1
#define VIZ_PACKET_FUNCTION VIZ_INLINE
#else
#define VIZ_PACKET_FUNCTION VIZ_FUNCTION
#endif

#define VIZ_INFINITY ((real)__builtin_huge_valf())
#define VIZ_NAN ((real)__builtin_nanf(""))

#if VIZ_REAL_BITS == 32
typedef float real;
typedef int32_t VizRealBits;
#define VIZ_REAL_TYPE VIZ_FLOAT
#define VIZ_LIBM(name) VIZ_LIBC(name##f)
#else
typedef double real;
typedef int64_t VizRealBits;
#define VIZ_REAL_TYPE VIZ_DOUBLE
#define VIZ_LIBM(name) VIZ_LIBC(name)
#endif

/* Lanes as bits of an `unsigned`, and loops over them. */
#define VIZ_FULL ((1U << VIZ_LANES) - 1)
#define VIZ_ALL_LANES(lane) for (int lane = 0; (lane) < VIZ_LANES; (lane)++)
#define VIZ_EACH_LANE(lane, bits) \
    for (unsigned rest_ = (bits), lane; rest_ && ((lane) = viz_lowest_bit(rest_), 1); rest_ &= rest_ - 1)
#if VIZ_LANES == 1
#define viz_lowest_bit(bits) 0
#define viz_highest_bit(bits) 0
#else
#define viz_lowest_bit(bits) __builtin_ctz(bits)
#define viz_highest_bit(bits) (31 - __builtin_clz(bits))
#endif

/* These keep work on single lanes out of the vector unit: an array stays in memory, where reading its lanes one by one
 * costs less than extracting them, and a number stays in a scalar register. Such an array may be aligned, since a store
 * across two cache lines is slow to read back. */
#if VIZ_LANES == 1
#define VIZ_ALIGNED
#define VIZ_IN_MEMORY(array) (void)0
#define VIZ_IN_REGISTER(number) (void)0
#else
#define VIZ_ALIGNED __attribute__((aligned(VIZ_CPU_BITS / 8)))
#define VIZ_IN_MEMORY(array) __asm__("" : "+m"(array))
#define VIZ_IN_REGISTER(number) __asm__("" : "+r"(number))
#endif

/* Operations on one value. */

VIZ_INLINE real real_fma(real a, real b, real c)
{
#if defined __FMA__ || defined __ARM_FEATURE_FMA || defined __CUDACC__
    return VIZ_LIBM(fma)(a, b, c);
#else
    return a * b + c;
#endif
}

#define real_abs VIZ_LIBM(fabs)
#define real_sqrt VIZ_LIBM(sqrt)
#define real_floor VIZ_LIBM(floor)
#define real_ceil VIZ_LIBM(ceil)
#define real_trunc VIZ_LIBM(trunc)
#define real_round VIZ_LIBM(round)

/* nvcc has no flag that makes signed integers wrap. */
#define VIZ_WRAP32(a, operation, b) ((int32_t)((uint32_t)(a)operation(uint32_t)(b)))
#define VIZ_WRAP64(a, operation, b) ((int64_t)((uint64_t)(a)operation(uint64_t)(b)))

#if VIZ_LANES == 1
#define VIZ_NEGATED(Type, a) ((Type)VIZ_WRAP64(0, -, a))
#include "viz/lanes_single.h"
#else
#define VIZ_NEGATED(Type, a) (-(a))
#include "viz/lanes_vector.h"
#endif

/* With a NaN, the first argument wins. */
#define VIZ_DEFINE_ORDER(name, Scalar) \
    VIZ_INLINE Scalar name##_min(Scalar a, Scalar b) \
    { \
        return b < a ? b : a; \
    } \
    VIZ_INLINE Scalar name##_max(Scalar a, Scalar b) \
    { \
        return a < b ? b : a; \
    } \
    VIZ_INLINE v##name v##name##_min(v##name a, v##name b) \
    { \
        return v##name##_select(VIZ_MASK(b < a), b, a); \
    } \
    VIZ_INLINE v##name v##name##_max(v##name a, v##name b) \
    { \
        return v##name##_select(VIZ_MASK(a < b), b, a); \
    }

VIZ_DEFINE_ORDER(real, real)
VIZ_DEFINE_ORDER(int, int32_t)
VIZ_DEFINE_ORDER(long, int64_t)

/* Conversion from a real truncates, saturates, and makes NaN 0. Division wraps, and is harmless by 0, which idle lanes
 * may hold. */
#define VIZ_DEFINE_INTEGER(name, Scalar, least, greatest) \
    VIZ_INLINE Scalar name##_from_real(real a) \
    { \
        return a >= -(real)(least) ? (greatest) : a > (real)(least) ? (Scalar)a : a < 0 ? (least) : 0; \
    } \
    VIZ_INLINE v##name v##name##_from_real(vreal a) \
    { \
        vbool high = VIZ_MASK(a >= -(real)(least)); \
        vreal safe = vreal_select(high | VIZ_MASK(a != a), vreal_splat(0), vreal_max(a, vreal_splat((real)(least)))); \
        return v##name##_select(high, v##name##_splat(greatest), VIZ_CONVERT(safe, v##name)); \
    } \
    VIZ_INLINE Scalar name##_abs(Scalar a) \
    { \
        return name##_max(a, (Scalar)VIZ_WRAP64(0, -, a)); \
    } \
    VIZ_INLINE v##name v##name##_abs(v##name a) \
    { \
        return v##name##_max(a, VIZ_NEGATED(v##name, a)); \
    } \
    VIZ_INLINE Scalar name##_divide(Scalar a, Scalar b) \
    { \
        return b == -1 || b == 0 ? (Scalar)VIZ_WRAP64(0, -, a) : a / b; \
    } \
    VIZ_INLINE v##name v##name##_divide(v##name a, v##name b) \
    { \
        vbool special = VIZ_MASK(b == -1) | VIZ_MASK(b == 0); \
        return v##name##_select(special, VIZ_NEGATED(v##name, a), \
                                v##name##_quotient(a, v##name##_select(special, v##name##_splat(1), b))); \
    }

/* No CPU divides integers across lanes, but doubles do it exactly. */
VIZ_INLINE vint vint_quotient(vint a, vint b)
{
    return VIZ_LANES == 1 ? a / b : VIZ_CONVERT(VIZ_CONVERT(a, vdouble) / VIZ_CONVERT(b, vdouble), vint);
}

VIZ_INLINE vlong vlong_quotient(vlong a, vlong b)
{
    return a / b;
}

VIZ_DEFINE_INTEGER(int, int32_t, INT32_MIN, INT32_MAX)
VIZ_DEFINE_INTEGER(long, int64_t, INT64_MIN, INT64_MAX)

VIZ_INLINE int64_t long_popcount(int64_t a)
{
#ifdef __CUDA_ARCH__
    return __popcll((uint64_t)a);
#else
    return __builtin_popcountll((uint64_t)a);
#endif
}

VIZ_INLINE vlong vlong_popcount(vlong a)
{
    VIZ_UNROLLED VIZ_ALL_LANES (lane) VIZ_LANE(a, lane) = long_popcount(VIZ_LANE(a, lane));
    return a;
}

VIZ_INLINE bool vbool_any(vbool a)
{
    return vbool_bits(a) != 0;
}

/* `first`, `first + 1`, and so on. */
VIZ_INLINE vint vint_ramp(int32_t first)
{
    return VIZ_LANE_NUMBERS + first;
}

VIZ_INLINE vlong vlong_ramp(int64_t first)
{
    return VIZ_CONVERT(VIZ_LANE_NUMBERS, vlong) + first;
}

VIZ_INLINE vbool vbool_from_bits(unsigned bits)
{
    return VIZ_MASK((vint_splat((int32_t)bits) >> VIZ_LANE_NUMBERS & 1) != 0);
}
