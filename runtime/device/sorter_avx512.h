/* A sorter for AVX-512. */
#include <immintrin.h>

#define TARGET __attribute__((target("avx512f,avx512dq,avx512bw,bmi,bmi2,popcnt")))
#define LANES (512 / WORD_BITS)
#include "device/sorter_words.h"

#if WORD_BITS == 32
#define LANE_NUMBERS ((Vector){0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15})
#define FOR_WORDS(name) _mm512_##name##_epi32
#define FOR_HALVES(name) _mm512_##name##_epu16
#else
#define LANE_NUMBERS ((Vector){0, 1, 2, 3, 4, 5, 6, 7})
#define FOR_WORDS(name) _mm512_##name##_epi64
#define FOR_HALVES(name) _mm512_##name##_epu32
#endif

INLINE Vector lesser(Vector a, Vector b)
{
    return (Vector)FOR_WORDS(min)((__m512i)a, (__m512i)b);
}

INLINE Vector greater(Vector a, Vector b)
{
    return (Vector)FOR_WORDS(max)((__m512i)a, (__m512i)b);
}

INLINE Vector lesser_halves(Vector a, Vector b)
{
    return (Vector)FOR_HALVES(min)((__m512i)a, (__m512i)b);
}

INLINE Vector greater_halves(Vector a, Vector b)
{
    return (Vector)FOR_HALVES(max)((__m512i)a, (__m512i)b);
}

INLINE unsigned lanes_below(int at, int count)
{
    return _bzhi_u32(~0U, count > at ? count - at : 0);
}

INLINE Vector load_below(const Word *from, int at, int count, Word pad)
{
    return (Vector)FOR_WORDS(mask_loadu)((__m512i)broadcast(pad), lanes_below(at, count), from + at);
}

INLINE void store_below(Word *to, int at, int count, Vector v)
{
    FOR_WORDS(mask_storeu)(to + at, lanes_below(at, count), (__m512i)v);
}

#if WORD_BITS == 32
/* Masked stores are slow on some CPUs, and so is compressing to memory or over zeros. */
INLINE int64_t split(Vector *v, Vector pivots)
{
    __m512i words = (__m512i)*v;
    __mmask16 highs = _mm512_cmpgt_epi32_mask(words, (__m512i)pivots);
    __m512i reversed = (__m512i)(LANES - 1 - LANE_NUMBERS);
    __m512i high_side = _mm512_permutexvar_epi32(reversed, _mm512_mask_compress_epi32(words, highs, words));
    *v = (Vector)_mm512_mask_compress_epi32(high_side, _knot_mask16(highs), words);
    return __builtin_popcountll(highs);
}
#else
#include "device/sorter_lanes.h"

INLINE int64_t split(Vector *v, Vector pivots)
{
    uint64_t highs = _mm512_cmpgt_epi64_mask((__m512i)*v, (__m512i)pivots);
    __m512i lanes = (__m512i)(broadcast((Word)EIGHT_LANE_SPLITS[highs]) >> LANE_NUMBERS * 8);
    *v = (Vector)_mm512_permutexvar_epi64(lanes, (__m512i)*v);
    return __builtin_popcountll(highs);
}
#endif

#include "device/sorter_body.h"
