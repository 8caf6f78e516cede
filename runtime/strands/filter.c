/* The filter, once for each instruction set and precision. */
#include "strands/filter.h"

#ifdef __x86_64__
#include <immintrin.h>
#endif

typedef float Floats4 __attribute__((vector_size(16)));
typedef double Doubles2 __attribute__((vector_size(16)));
typedef int32_t Slots4 __attribute__((vector_size(16)));

/* For each set of four bits, the places of those that are set, and how many are. */
static const Slots4 SET_BITS[16] = {{0}, {0},    {1},    {0, 1},    {2},    {0, 2},    {1, 2},    {0, 1, 2},
                                    {3}, {0, 3}, {1, 3}, {0, 1, 3}, {2, 3}, {0, 2, 3}, {1, 2, 3}, {0, 1, 2, 3}};
static const uint8_t SET_COUNT[16] = {0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4};

static inline int append_4(int32_t *to, int32_t first, unsigned bits)
{
    Slots4 slots = SET_BITS[bits] + first;
    memcpy(to, &slots, sizeof slots);
    return SET_COUNT[bits];
}

static inline unsigned floats_less(Floats4 a, Floats4 b)
{
#ifdef __x86_64__
    return (unsigned)_mm_movemask_ps(_mm_cmplt_ps(a, b));
#else
    Slots4 bits = (a < b) & (Slots4){1, 2, 4, 8};
    return (unsigned)(bits[0] | bits[1] | bits[2] | bits[3]);
#endif
}

#define TARGET
#define APPEND append_4

#define FILTER baseline_floats
#define REAL float
#define VECTOR Floats4
#define LESS floats_less
#include "strands/filter_loop.h"

#define FILTER baseline_doubles
#define REAL double
#define VECTOR Doubles2
#define LESS(a, b) ((unsigned)((a)[0] < (b)[0]) | (unsigned)((a)[1] < (b)[1]) << 1)
#include "strands/filter_loop.h"

#undef TARGET
#undef APPEND

#ifdef __x86_64__

static inline int append_8(int32_t *to, int32_t first, unsigned bits)
{
    int count = append_4(to, first, bits & 15U);
    return count + append_4(to + count, first + 4, bits >> 4);
}

#define TARGET __attribute__((target("avx2,bmi2")))
#define APPEND append_8

#define FILTER avx2_floats
#define REAL float
#define VECTOR __m256
#define LESS(a, b) (unsigned)_mm256_movemask_ps(_mm256_cmp_ps(a, b, _CMP_LT_OQ))
#include "strands/filter_loop.h"

#undef APPEND
#define APPEND append_4

#define FILTER avx2_doubles
#define REAL double
#define VECTOR __m256d
#define LESS(a, b) (unsigned)_mm256_movemask_pd(_mm256_cmp_pd(a, b, _CMP_LT_OQ))
#include "strands/filter_loop.h"

#undef TARGET
#undef APPEND
#define TARGET __attribute__((target("avx512f,bmi2,popcnt")))
#define APPEND append_16

/* Compressing straight to memory is very slow on some CPUs. */
TARGET static inline int append_16(int32_t *to, int32_t first, unsigned bits)
{
    __m512i lanes = _mm512_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
    __m512i slots = _mm512_add_epi32(lanes, _mm512_set1_epi32(first));
    _mm512_storeu_si512(to, _mm512_mask_compress_epi32(slots, (__mmask16)bits, slots));
    return __builtin_popcount(bits);
}

#define FILTER avx512_floats
#define REAL float
#define VECTOR __m512
#define LESS(a, b) _mm512_cmp_ps_mask(a, b, _CMP_LT_OQ)
#include "strands/filter_loop.h"

#define FILTER avx512_doubles
#define REAL double
#define VECTOR __m512d
#define LESS(a, b) _mm512_cmp_pd_mask(a, b, _CMP_LT_OQ)
#include "strands/filter_loop.h"

#endif

VizInstructions viz_widest_instructions(void)
{
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2"))
        return __builtin_cpu_supports("avx512f") ? VIZ_AVX512 : VIZ_AVX2;
#endif
    return VIZ_BASELINE;
}

VizFilter *viz_filter(VizInstructions instructions, bool is_double)
{
    switch (instructions) {
#ifdef __x86_64__
    case VIZ_AVX512:
        return is_double ? avx512_doubles : avx512_floats;
    case VIZ_AVX2:
        return is_double ? avx2_doubles : avx2_floats;
#endif
    default:
        return is_double ? baseline_doubles : baseline_floats;
    }
}
