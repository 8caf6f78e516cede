/* The part of lanes.h for widths above 1, in the vector extensions of clang and gcc. It does without immintrin.h, which
 * takes longer to parse than most programs take to compile. */
#pragma once

#define VIZ_VECTOR(Scalar, count) Scalar __attribute__((vector_size(sizeof(Scalar) * (count))))

typedef VIZ_VECTOR(real, VIZ_LANES) vreal;
typedef VIZ_VECTOR(double, VIZ_LANES) vdouble;
typedef VIZ_VECTOR(int32_t, VIZ_LANES) vint;
typedef VIZ_VECTOR(uint32_t, VIZ_LANES) vunsigned;
typedef VIZ_VECTOR(int64_t, VIZ_LANES) vlong;
typedef VIZ_VECTOR(uint8_t, VIZ_LANES) vbyte;
typedef VIZ_VECTOR(int16_t, VIZ_LANES) vshort;
typedef VIZ_VECTOR(VizRealBits, VIZ_LANES) vbool; /* each lane is 0 or -1 */

/* Lists F(first lane, x) for each group of four lanes. */
#if VIZ_LANES == 4
#define VIZ_GROUPS(F, x) F(0, x)
#elif VIZ_LANES == 8
#define VIZ_GROUPS(F, x) F(0, x), F(4, x)
#else
#define VIZ_GROUPS(F, x) F(0, x), F(4, x), F(8, x), F(12, x)
#endif
#define VIZ_COUNT_UP(first, x) first, (first) + 1, (first) + 2, (first) + 3

#define VIZ_LANE_NUMBERS ((vint){VIZ_GROUPS(VIZ_COUNT_UP, 0)})
#define VIZ_LANE(value, lane) (value)[lane]
#define VIZ_MASK(comparison) __builtin_convertvector(comparison, vbool)
#define VIZ_CONVERT(value, Type) __builtin_convertvector(value, Type)

/* Subtracting zero changes no value, not even -0. */
#define vreal_splat(value) ((real)(value) - (vreal){0})
#define vdouble_splat(value) ((double)(value) - (vdouble){0})
#define vint_splat(value) ((int32_t)(value) - (vint){0})
#define vlong_splat(value) ((int64_t)(value) - (vlong){0})
#define vbool_splat(value) ((vbool){0} - (VizRealBits)(bool)(value))

#if VIZ_REAL_BITS == 32
#define VIZ_X86(name, rest) __builtin_ia32_##name##ps##rest
#define VIZ_PACKED "ps"
#else
#define VIZ_X86(name, rest) __builtin_ia32_##name##pd##rest
#define VIZ_PACKED "pd"
#endif

#define VIZ_PRESENT_ROUNDING 4 /* the last argument of some AVX-512 built-ins */

#define VIZ_DEFINE_SELECT(Type, Bits) \
    VIZ_INLINE Type Type##_select(vbool mask, Type a, Type b) \
    { \
        Bits wide = VIZ_CONVERT(mask, Bits); \
        return (Type)((wide & (Bits)a) | (~wide & (Bits)b)); \
    }

#if VIZ_CPU_BITS == 256 && VIZ_LANES * VIZ_REAL_BITS == 256
/* The C compiler cannot tell that a mask which a loop carries has only whole lanes, and would spend three instructions.
 */
VIZ_INLINE vreal vreal_select(vbool mask, vreal a, vreal b)
{
    return VIZ_X86(blendv, 256)(b, a, (vreal)mask);
}
#else
VIZ_DEFINE_SELECT(vreal, vbool)
#endif
VIZ_DEFINE_SELECT(vint, vint)
VIZ_DEFINE_SELECT(vlong, vlong)
VIZ_DEFINE_SELECT(vbool, vbool)

#define vbool_not(a) (~(a))

VIZ_INLINE vreal vreal_abs(vreal a)
{
    return (vreal)((vbool)a & ~(vbool)vreal_splat(-0.0));
}

#define VIZ_COUNT_DOWN(first, last) (last) - (first), (last) - (first)-1, (last) - (first)-2, (last) - (first)-3

VIZ_INLINE vreal vreal_reversed(vreal a)
{
    return __builtin_shufflevector(a, a, VIZ_GROUPS(VIZ_COUNT_DOWN, VIZ_LANES - 1));
}

/* What the extensions lack is done a part at a time: a register on x86, and a lane elsewhere. */
#if !defined __x86_64__
#define VIZ_PART_BITS VIZ_REAL_BITS
typedef real VizPart;
#else
#if VIZ_LANES * VIZ_REAL_BITS >= VIZ_CPU_BITS
#define VIZ_PART_BITS VIZ_CPU_BITS
#elif VIZ_LANES * VIZ_REAL_BITS == 256
#define VIZ_PART_BITS 256
#else
#define VIZ_PART_BITS 128
#endif
typedef VIZ_VECTOR(real, VIZ_PART_BITS / VIZ_REAL_BITS) VizPart;
#endif

enum { VIZ_PARTS = VIZ_LANES * VIZ_REAL_BITS / VIZ_PART_BITS };

typedef union {
    vreal whole;
    VizPart part[VIZ_PARTS];
} VizParts;

/* A function's body. It returns `expression`, in which VIZ_PART(v) is a part of the argument v. */
#if VIZ_LANES * VIZ_REAL_BITS == VIZ_PART_BITS
#define VIZ_PART(value) (value)
#define VIZ_BY_PARTS(expression) return expression;
#else
#define VIZ_PART(value) ((VizParts){value}.part[part])
#define VIZ_BY_PARTS(expression) \
    VizParts result; \
    for (int part = 0; part < VIZ_PARTS; part++) \
        result.part[part] = expression; \
    return result.whole;
#endif

/* A function's body that applies a scalar function to each lane of `a`. */
#define VIZ_BY_LANES(expression) \
    VIZ_ALL_LANES (lane) \
        a[lane] = expression; \
    return a;

VIZ_INLINE unsigned viz_part_signs(VizPart a)
{
#if !defined __x86_64__
    return __builtin_signbit(a) != 0;
#elif VIZ_PART_BITS == 512 && VIZ_REAL_BITS == 32
    return __builtin_ia32_cvtd2mask512((VIZ_VECTOR(int, 16))a);
#elif VIZ_PART_BITS == 512
    return __builtin_ia32_cvtq2mask512((VIZ_VECTOR(long long, 8))a);
#elif VIZ_PART_BITS == 256
    return (unsigned)VIZ_X86(movmsk, 256)(a);
#else
    return (unsigned)VIZ_X86(movmsk, )(a);
#endif
}

VIZ_INLINE unsigned vbool_bits(vbool a)
{
#if VIZ_LANES * VIZ_REAL_BITS == VIZ_PART_BITS
    return viz_part_signs((vreal)a);
#else
    unsigned bits = 0;
    for (int part = 0; part < VIZ_PARTS; part++)
        bits |= viz_part_signs(VIZ_PART((vreal)a)) << part * (VIZ_LANES / VIZ_PARTS);
    return bits;
#endif
}

/* Fused where the CPU can, like real_fma. */
VIZ_INLINE vreal vreal_fma(vreal a, vreal b, vreal c)
{
#if defined __clang__
#pragma clang fp contract(on)
    return a * b + c;
#elif defined __FMA__ && VIZ_PART_BITS == 512
    VIZ_BY_PARTS(VIZ_X86(vfmadd, 512_mask)(VIZ_PART(a), VIZ_PART(b), VIZ_PART(c), -1, VIZ_PRESENT_ROUNDING))
#elif defined __FMA__ && VIZ_PART_BITS == 256
    VIZ_BY_PARTS(VIZ_X86(vfmadd, 256)(VIZ_PART(a), VIZ_PART(b), VIZ_PART(c)))
#elif defined __FMA__
    VIZ_BY_PARTS(VIZ_X86(vfmadd, )(VIZ_PART(a), VIZ_PART(b), VIZ_PART(c)))
#elif defined __ARM_FEATURE_FMA
    VIZ_BY_LANES(real_fma(a[lane], b[lane], c[lane]))
#else
    return a * b + c;
#endif
}

/* The built-ins for these instructions differ between the compilers and their versions; the assembly does not. */
#if defined __x86_64__ && defined __AVX__
#define VIZ_DEFINE_INSTRUCTION(name, instruction) \
    VIZ_INLINE VizPart viz_part_##name(VizPart a) \
    { \
        VizPart result; \
        __asm__(instruction " %1, %0" : "=" VIZ_REGISTER(result) : VIZ_REGISTER(a)); \
        return result; \
    } \
    VIZ_INLINE vreal vreal_##name(vreal a) \
    { \
        VIZ_BY_PARTS(viz_part_##name(VIZ_PART(a))) \
    }
#else
#define VIZ_DEFINE_INSTRUCTION(name, instruction) \
    VIZ_INLINE vreal vreal_##name(vreal a) \
    { \
        VIZ_BY_LANES(real_##name(a[lane])) \
    }
#endif

#if VIZ_PART_BITS == 512
#define VIZ_REGISTER "v"
#define VIZ_ROUND "vrndscale" VIZ_PACKED
#else
#define VIZ_REGISTER "x"
#define VIZ_ROUND "vround" VIZ_PACKED
#endif

VIZ_DEFINE_INSTRUCTION(sqrt, "vsqrt" VIZ_PACKED)
VIZ_DEFINE_INSTRUCTION(floor, VIZ_ROUND " $9,")
VIZ_DEFINE_INSTRUCTION(ceil, VIZ_ROUND " $10,")
VIZ_DEFINE_INSTRUCTION(trunc, VIZ_ROUND " $11,")

/* Adding the real just below a half, with the sign of `a`, takes exactly the halves away from zero. */
VIZ_INLINE vreal vreal_round(vreal a)
{
    vbool below_half = (vbool)vreal_splat(0.5) - 1, sign = (vbool)a & (vbool)vreal_splat(-0.0);
    return vreal_trunc(a + (vreal)(below_half | sign));
}
