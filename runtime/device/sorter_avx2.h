/* A sorter for AVX2. Masks and permutations treat a long word as two lanes of 32 bits. */
#include "device/sorter_lanes.h"

#include <immintrin.h>

#define TARGET __attribute__((target("avx2,bmi,bmi2,popcnt")))
#define LANES (256 / WORD_BITS)
#define BLOCKS 2
#include "device/sorter_words.h"

#if WORD_BITS == 32
#define LANE_NUMBERS ((Vector){0, 1, 2, 3, 4, 5, 6, 7})
#define FOR_HALVES(name) _mm256_##name##_epu16

INLINE Vector lesser(Vector a, Vector b)
{
    return (Vector)_mm256_min_epi32((__m256i)a, (__m256i)b);
}

INLINE Vector greater(Vector a, Vector b)
{
    return (Vector)_mm256_max_epi32((__m256i)a, (__m256i)b);
}

INLINE __m256i split_lanes(uint64_t highs)
{
    return _mm256_cvtepu8_epi32(_mm_loadl_epi64((const __m128i *)&EIGHT_LANE_SPLITS[highs]));
}
#define TRUE_BITS(v) (unsigned)_mm256_movemask_ps((__m256)(v))
#else
#define LANE_NUMBERS ((Vector){0, 1, 2, 3})
#define FOR_HALVES(name) _mm256_##name##_epu32

INLINE Vector lesser(Vector a, Vector b)
{
    return (Vector)_mm256_blendv_pd((__m256d)a, (__m256d)b, (__m256d)(a > b));
}

INLINE Vector greater(Vector a, Vector b)
{
    return (Vector)_mm256_blendv_pd((__m256d)b, (__m256d)a, (__m256d)(a > b));
}

INLINE __m256i split_lanes(uint64_t highs)
{
    static const uint64_t splits[16] = {VIZ_SPLITS_4(UINT64_C(0), 0)};
    Vector lanes = (Vector)_mm256_cvtepu8_epi64(_mm_loadu_si32(&splits[highs]));
    return (__m256i)(lanes << 1 | lanes << 33 | INT64_C(1) << 32);
}
#define TRUE_BITS(v) (unsigned)_mm256_movemask_pd((__m256d)(v))
#endif

INLINE Vector lesser_halves(Vector a, Vector b)
{
    return (Vector)FOR_HALVES(min)((__m256i)a, (__m256i)b);
}

INLINE Vector greater_halves(Vector a, Vector b)
{
    return (Vector)FOR_HALVES(max)((__m256i)a, (__m256i)b);
}

INLINE Vector load_below(const Word *from, int at, int count, Word pad)
{
    Vector mask = LANE_NUMBERS + at < count;
    return (Vector)_mm256_maskload_epi32((const int *)(from + at), (__m256i)mask) | (pad & ~mask);
}

INLINE void store_below(Word *to, int at, int count, Vector v)
{
    _mm256_maskstore_epi32((int *)(to + at), (__m256i)(LANE_NUMBERS + at < count), (__m256i)v);
}

INLINE int64_t split(Vector *v, Vector pivots)
{
    uint64_t highs = TRUE_BITS(*v > pivots);
    *v = (Vector)_mm256_permutevar8x32_epi32((__m256i)*v, split_lanes(highs));
    return __builtin_popcountll(highs);
}

#include "device/sorter_body.h"
