/* The search, for AVX-512. */
#include "strands/search.h"

#ifdef __x86_64__
#include <immintrin.h>

#define SEARCH viz_search_avx512
#define TARGET __attribute__((target("avx512f,avx512dq,bmi,popcnt")))
#define GROUP 16
#define TRUE_BITS(ints) (unsigned)_mm512_movepi32_mask((__m512i)(ints))
#define FLOATS_LESS(bits, a, b) _mm512_mask_cmp_ps_mask((__mmask16)(bits), a, b, _CMP_LT_OQ)
#define DOUBLES_LESS(bits, a, b) _mm512_mask_cmp_pd_mask((__mmask8)(bits), a, b, _CMP_LT_OQ)

/* Compressing straight to memory is very slow on some CPUs. */
TARGET static inline int32_t *append(int32_t *to, int32_t first, unsigned bits)
{
    __m512i lanes = _mm512_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
    __m512i slots = _mm512_add_epi32(lanes, _mm512_set1_epi32(first));
    _mm512_storeu_si512(to, _mm512_mask_compress_epi32(slots, (__mmask16)bits, slots));
    return to + __builtin_popcount(bits);
}

#include "strands/search_body.h"
#endif
