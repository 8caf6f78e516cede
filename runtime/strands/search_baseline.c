/* The search, for any CPU. */
#include "strands/search.h"

#include <string.h>

#define SEARCH viz_search_baseline
#define TARGET
#define GROUP 4

typedef int32_t FourInts __attribute__((vector_size(16)));

#ifdef __x86_64__
#include <emmintrin.h>
#define TRUE_BITS(ints) (unsigned)_mm_movemask_ps((__m128)(ints))
#define DOUBLES_LESS(bits, a, b) ((bits) & (unsigned)_mm_movemask_pd(_mm_cmplt_pd(a, b)))
#else
static inline unsigned true_bits(FourInts ints)
{
    FourInts bits = ints & (FourInts){1, 2, 4, 8};
    return (unsigned)(bits[0] | bits[1] | bits[2] | bits[3]);
}
#define TRUE_BITS true_bits
#define DOUBLES_LESS(bits, a, b) ((bits) & ((unsigned)((a)[0] < (b)[0]) | (unsigned)((a)[1] < (b)[1]) << 1))
#endif
#define FLOATS_LESS(bits, a, b) ((bits)&TRUE_BITS((a) < (b)))

static inline int32_t *append(int32_t *to, int32_t first, unsigned bits)
{
    static const FourInts places[16] = {{0}, {0},    {1},    {0, 1},    {2},    {0, 2},    {1, 2},    {0, 1, 2},
                                        {3}, {0, 3}, {1, 3}, {0, 1, 3}, {2, 3}, {0, 2, 3}, {1, 2, 3}, {0, 1, 2, 3}};
    static const uint8_t counts[16] = {0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4};
    FourInts slots = places[bits] + first;
    memcpy(to, &slots, sizeof slots);
    return to + counts[bits];
}

#include "strands/search_body.h"
