/* The part of lanes.h for width 1, in plain C. */
#pragma once

typedef real vreal;
typedef double vdouble;
typedef int32_t vint;
typedef uint32_t vunsigned;
typedef int64_t vlong;
typedef uint8_t vbyte;
typedef int16_t vshort;
typedef bool vbool;

#define VIZ_LANE_NUMBERS 0
#define VIZ_LANE(value, lane) (&(value))[lane]
#define VIZ_MASK(comparison) (comparison)
#define VIZ_CONVERT(value, Type) ((Type)(value))

#define vreal_splat(value) ((real)(value))
#define vdouble_splat(value) ((double)(value))
#define vint_splat(value) ((int32_t)(value))
#define vlong_splat(value) ((int64_t)(value))
#define vbool_splat(value) ((bool)(value))

#define vreal_select(mask, a, b) ((mask) ? (a) : (b))
#define vint_select vreal_select
#define vlong_select vreal_select
#define vbool_select vreal_select

#define vbool_not(a) (!(a))
#define vbool_bits(a) ((unsigned)(a))

#define vreal_reversed(a) (a)
#define vreal_fma real_fma
#define vreal_abs real_abs
#define vreal_sqrt real_sqrt
#define vreal_floor real_floor
#define vreal_ceil real_ceil
#define vreal_trunc real_trunc
#define vreal_round real_round
