/* The search, for AVX2. */
#include "strands/search.h"

#ifdef __x86_64__
#include <immintrin.h>

#define SEARCH viz_search_avx2
#define TARGET __attribute__((target("avx2,bmi,popcnt")))
#define GROUP 8
#define TRUE_BITS(ints) (unsigned)_mm256_movemask_ps((__m256)(ints))
#define FLOATS_LESS(bits, a, b) ((bits) & (unsigned)_mm256_movemask_ps(_mm256_cmp_ps(a, b, _CMP_LT_OQ)))
#define DOUBLES_LESS(bits, a, b) ((bits) & (unsigned)_mm256_movemask_pd(_mm256_cmp_pd(a, b, _CMP_LT_OQ)))

TARGET static inline int32_t *append(int32_t *to, int32_t first, unsigned bits)
{
    __m256i places = _mm256_cvtepu8_epi32(_mm_loadl_epi64((const __m128i *)&viz_places_of_bits[bits]));
    _mm256_storeu_si256((__m256i *)to, _mm256_add_epi32(places, _mm256_set1_epi32(first)));
    return to + __builtin_popcount(bits);
}

#include "strands/search_body.h"
#endif
