/* Moving numbers between the lanes, where the CPU has instructions for it. */
#pragma once
#include "viz/kernel.h"
#include "viz/lanes.h"

/* Whether a vreal is exactly one AVX2 or AVX-512 register. */
#define VIZ_HAS_FULL_VECTORS (VIZ_CPU_BITS > 128 && VIZ_LANES * VIZ_REAL_BITS == VIZ_CPU_BITS)
#define VIZ_CAN_PERMUTE (VIZ_HAS_FULL_VECTORS && (VIZ_CPU_BITS == 512 || VIZ_REAL_BITS == 32))

#if VIZ_CAN_PERMUTE
/* Indices such as `max(x - 1, 0)`, `2 * x` and `n - x` mostly lie within two vectors. This finds where those start,
 * among `count` numbers from `lo` on. */
VIZ_INLINE bool viz_lie_together(vint index, vbool mask, int32_t lo, int32_t count, int32_t *first)
{
    *first = int_max(lo, int_min(int_min(index[0], index[VIZ_LANES - 1]), lo + count - 2 * VIZ_LANES));
    return count >= 2 * VIZ_LANES && !vbool_any(mask & VIZ_MASK((vunsigned)index - (uint32_t)*first >= 2 * VIZ_LANES));
}

VIZ_INLINE vreal vreal_permuted(vreal low, vreal high, vint lanes)
{
    const vbool chosen = VIZ_CONVERT(lanes, vbool);
#if VIZ_CPU_BITS == 512
    __asm__("vpermt2" VIZ_PACKED " %2, %1, %0" : "+v"(low) : "v"(chosen), "v"(high));
    return low;
#else
    __asm__("vpermps %0, %1, %0" : "+x"(low) : "x"(chosen));
    __asm__("vpermps %0, %1, %0" : "+x"(high) : "x"(chosen));
    return vreal_select(VIZ_MASK(lanes < VIZ_LANES), low, high);
#endif
}

/* The lanes whose bits are set, side by side from lane 0 on. */
VIZ_INLINE vreal vreal_packed(vreal a, unsigned bits)
{
#if VIZ_CPU_BITS == 512 && VIZ_REAL_BITS == 32
    return __builtin_ia32_compresssf512_mask(a, a, bits);
#elif VIZ_CPU_BITS == 512
    return __builtin_ia32_compressdf512_mask(a, a, bits);
#else
    vint places;
    __asm__("vpmovzxbd %1, %0" : "=x"(places) : "m"(viz_places_of_bits[bits]));
    __asm__("vpermps %0, %1, %0" : "+x"(a) : "x"(places));
    return a;
#endif
}
#endif
