/* The C library's real functions, on one value and across lanes. The vector forms come from glibc's libmvec, which
 * leaves its fast path for a NaN or an argument out of range, so idle lanes get a harmless one. */
#pragma once
#include "viz/lanes.h"

#define VIZ_PASTE_(a, b, c, d) a##b##c##d
#define VIZ_PASTE(a, b, c, d) VIZ_PASTE_(a, b, c, d)

#if VIZ_LANES > 1 && defined __x86_64__ && __GLIBC__ * 100 + __GLIBC_MINOR__ >= 235
#if VIZ_REAL_BITS == 32
#define VIZ_MVEC_SUFFIX f
#define VIZ_MVEC_128 _ZGVbN4
#define VIZ_MVEC_256 _ZGVdN8
#define VIZ_MVEC_512 _ZGVeN16
#else
#define VIZ_MVEC_SUFFIX
#define VIZ_MVEC_128 _ZGVbN2
#define VIZ_MVEC_256 _ZGVdN4
#define VIZ_MVEC_512 _ZGVeN8
#endif
#define VIZ_MVEC(arguments, name) VIZ_PASTE(VIZ_PASTE(VIZ_MVEC_, VIZ_PART_BITS, , ), arguments, name, VIZ_MVEC_SUFFIX)
#define VIZ_UNARY_BODY(name) \
    extern VizPart VIZ_MVEC(v_, name)(VizPart) __attribute__((const)); \
    VIZ_BY_PARTS(VIZ_MVEC(v_, name)(VIZ_PART(a)))
#define VIZ_BINARY_BODY(name) \
    extern VizPart VIZ_MVEC(vv_, name)(VizPart, VizPart) __attribute__((const)); \
    VIZ_BY_PARTS(VIZ_MVEC(vv_, name)(VIZ_PART(a), VIZ_PART(b)))
#else
#define VIZ_UNARY_BODY(name) \
    VIZ_ALL_LANES (lane) \
        VIZ_LANE(a, lane) = VIZ_LIBM(name)(VIZ_LANE(a, lane)); \
    return a;
#define VIZ_BINARY_BODY(name) \
    VIZ_ALL_LANES (lane) \
        VIZ_LANE(a, lane) = VIZ_LIBM(name)(VIZ_LANE(a, lane), VIZ_LANE(b, lane)); \
    return a;
#endif

#define VIZ_HARMLESS(mask, a) vreal_select(mask, a, vreal_splat(0.5))

#define VIZ_DEFINE_UNARY(name) \
    VIZ_INLINE real real_##name(real a) \
    { \
        return VIZ_LIBM(name)(a); \
    } \
    VIZ_INLINE vreal vreal_##name(vbool mask, vreal a) \
    { \
        a = VIZ_HARMLESS(mask, a); \
        VIZ_UNARY_BODY(name) \
    }

VIZ_DEFINE_UNARY(log)
VIZ_DEFINE_UNARY(log2)
VIZ_DEFINE_UNARY(log10)
VIZ_DEFINE_UNARY(sin)
VIZ_DEFINE_UNARY(cos)
VIZ_DEFINE_UNARY(tan)
VIZ_DEFINE_UNARY(asin)
VIZ_DEFINE_UNARY(acos)
VIZ_DEFINE_UNARY(atan)
VIZ_DEFINE_UNARY(erf)
VIZ_DEFINE_UNARY(erfc)

#define real_exp VIZ_LIBM(exp)

VIZ_INLINE vreal viz_exp_lanes(vreal a){VIZ_UNARY_BODY(exp)}

/* Gaussians and opacities call `exp` in their inner loops. For floats it is in line, since a call would spill every
 * vector register. `unit` is a power of two, in which the result is a normal number even if it is out of range itself.
 */
VIZ_INLINE vreal viz_exp_in_unit(vbool mask, vreal a, vreal unit)
{
    (void)mask, (void)unit;
#if VIZ_LANES == 1 || VIZ_REAL_BITS != 32
    return viz_exp_lanes(VIZ_HARMLESS(mask, a));
#else
    /* The argument is `n` times log 2, plus a rest. Adding `whole` rounds n to as many binary places as one
     * instruction can look up 2^n's digits for. */
#if VIZ_CPU_BITS == 512 && VIZ_LANES == 16
#define VIZ_EXP_PLACES 4
    const real terms[] = {1, 0.5F, 1.0F / 6};
    const vreal powers = {1,          1.0442737F, 1.0905077F, 1.1387886F, 1.1892071F, 1.2418578F,
                          1.2968396F, 1.3542556F, 1.4142135F, 1.4768262F, 1.5422108F, 1.6104903F,
                          1.6817929F, 1.7562522F, 1.8340081F, 1.9152066F};
#elif VIZ_CPU_BITS >= 256 && VIZ_LANES == 8
#define VIZ_EXP_PLACES 3
    const real terms[] = {1, 0.500065F, 1.0F / 6}; /* the second also makes up for the fourth */
    const vreal powers = {1, 1.0905077F, 1.1892071F, 1.2968396F, 1.4142135F, 1.5422108F, 1.6817929F, 1.8340081F};
#else
#define VIZ_EXP_PLACES 0
    const real terms[] = {1, 0.5F, 1.0F / 6, 1.0F / 24, 1.0F / 120, 1.0F / 720, 1.0F / 5040};
    const vreal powers = vreal_splat(1);
#endif
    enum { LAST = sizeof terms / sizeof *terms - 1, SHIFT = 23 - VIZ_EXP_PLACES };
    const real whole = 1.5F * (1 << SHIFT);
    a = vreal_min(a, vreal_splat(89));
    vreal shifted = vreal_fma(a, vreal_splat(1.44269504F), vreal_splat(whole)), n = shifted - whole;
    vreal rest = vreal_fma(n, vreal_splat(2.12194442e-4F), vreal_fma(n, vreal_splat(-0.693359375F), a));
    vreal sum = vreal_splat(terms[LAST]), digits = powers;
    VIZ_UNROLLED for (int i = LAST - 1; i >= 0; i--) sum = vreal_fma(sum, rest, vreal_splat(terms[i]));
#if VIZ_EXP_PLACES
    __asm__("vpermps %2, %1, %0" : "=v"(digits) : "v"(shifted), "v"(powers));
#endif
#if VIZ_EXP_PLACES == 4
    return VIZ_X86(scalef, 512_mask)(vreal_fma(digits * rest, sum, digits), n, sum, -1, VIZ_PRESENT_ROUNDING);
#else
    vunsigned exponent = ((vunsigned)shifted << SHIFT & 0xff800000) + ((vunsigned)vreal_splat(1) - (vunsigned)unit);
    vreal power = (vreal)((vunsigned)digits + exponent);
    return vreal_fma(power * rest, sum, power) * unit;
#endif
#endif
}

/* This takes nothing below -86. */
VIZ_INLINE vreal vreal_bounded_exp(vbool mask, vreal a)
{
    return viz_exp_in_unit(mask, a, vreal_splat(2));
}

/* Most of its arguments in a renderer lie far below where it underflows, which is slow. */
VIZ_INLINE vreal vreal_exp(vbool mask, vreal x)
{
    vbool vanishes = VIZ_MASK(x < (real)(VIZ_REAL_BITS == 32 ? -104 : -746));
    vreal kept = VIZ_HARMLESS(mask & vbool_not(vanishes), x);
    vreal unit = vreal_select(VIZ_MASK(kept < 0), vreal_splat(0x1p-64F), vreal_splat(2));
    return vreal_select(vanishes, vreal_splat(0), viz_exp_in_unit(vbool_splat(true), kept, unit));
}

#define real_atan2 VIZ_LIBM(atan2)
#define real_pow VIZ_LIBM(pow)
#define real_fmod VIZ_LIBM(fmod)

VIZ_INLINE vreal vreal_atan2(vbool mask, vreal y, vreal x)
{
    vreal a = VIZ_HARMLESS(mask, y), b = VIZ_HARMLESS(mask, x);
    VIZ_BINARY_BODY(atan2)
}

VIZ_INLINE vreal viz_pow_lanes(vreal a, vreal b){VIZ_BINARY_BODY(pow)}

/* Shading raises many a +0 or small number to a high power, which need not take the slow path. A result that may be
 * subnormal is the square of half the power. */
VIZ_INLINE vreal vreal_pow(vbool mask, vreal a, vreal b)
{
#if VIZ_LANES == 1
    return mask ? viz_pow_lanes(a, b) : a;
#else
    mask &= ~(VIZ_MASK((vbool)a == 0) & VIZ_MASK(b > 0));
#if VIZ_REAL_BITS == 32
    /* A float's bits rise nearly as its logarithm does. This is at most 1.39 times the result's. */
    vreal rough_log = b * VIZ_CONVERT((vint)((vunsigned)a - (vunsigned)vreal_splat(1)), vreal) * 0x1p-23F;
    vbool is_tiny = mask & VIZ_MASK(a > 0) & VIZ_MASK(a < VIZ_INFINITY) & VIZ_MASK(rough_log < -120);
    if (vbool_any(is_tiny)) {
        vbool vanishes = is_tiny & VIZ_MASK(rough_log < -215), needed = mask & ~vanishes;
        vreal root = viz_pow_lanes(VIZ_HARMLESS(needed, a), VIZ_HARMLESS(needed, vreal_select(is_tiny, b / 2, b)));
        vreal result = vreal_select(is_tiny, root * root, root);
        return vreal_select(needed, result, vreal_select(vanishes, vreal_splat(0), a));
    }
#endif
    return vreal_select(mask, viz_pow_lanes(VIZ_HARMLESS(mask, a), VIZ_HARMLESS(mask, b)), a);
#endif
}

/* a^(halves / 2), for a small constant, with pow's results for zeros, infinities and negative numbers. */
VIZ_INLINE vreal vreal_pow_halves(vreal a, int halves)
{
    vreal result = vreal_splat(1);
    if (halves % 2) {
        vbool is_imaginary = VIZ_MASK(a < 0) & VIZ_MASK(a > -VIZ_INFINITY);
        result = vreal_sqrt(vreal_select(is_imaginary, a, vreal_abs(a)));
        a = vreal_abs(a);
    }
    VIZ_UNROLLED for (int rest = halves / 2; rest != 0; rest /= 2, a *= a) if (rest % 2) result *= a;
    return halves < 0 ? 1 / result : result;
}

/* The remainder of a rounded quotient is exact, given a fused multiply-add, whenever it falls in the right range. */
VIZ_FUNCTION vreal vreal_fmod(vbool mask, vreal a, vreal b)
{
    vreal size = vreal_abs(a), period = vreal_abs(b), rest = size;
#if defined __FMA__ || defined __ARM_FEATURE_FMA
    rest = vreal_fma(-vreal_trunc(size / period), period, size);
#endif
    vbool is_exact = VIZ_MASK(rest >= 0) & VIZ_MASK(rest < period) & VIZ_MASK(size > 0);
    rest = vreal_select(VIZ_MASK(a < 0), -rest, rest);
    VIZ_EACH_LANE (lane, vbool_bits(mask & vbool_not(is_exact)))
        VIZ_LANE(rest, lane) = real_fmod(VIZ_LANE(a, lane), VIZ_LANE(b, lane));
    return rest;
}

/* A whole power, by repeated squaring. */
VIZ_INLINE real real_powi(real base, int64_t power)
{
    real result = 1;
    for (int64_t rest = power; rest != 0; rest /= 2, base *= base)
        if (rest & 1)
            result *= base;
    return power < 0 ? 1 / result : result;
}

VIZ_FUNCTION vreal vreal_powi(vbool mask, vreal base, vlong power)
{
    vreal result = vreal_splat(1);
    for (vlong rest = power; vbool_any(mask & VIZ_MASK(rest != 0)); rest /= 2, base *= base)
        result = vreal_select(VIZ_MASK((rest & 1) != 0), result * base, result);
    return vreal_select(VIZ_MASK(power < 0), 1 / result, result);
}
