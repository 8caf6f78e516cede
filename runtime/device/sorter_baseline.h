/* A sorter for any CPU: one lane, but still no branch that depends on a word. */
#define TARGET
#define LANES 1
#define LANE_NUMBERS 0
#include "device/sorter_words.h"

INLINE Vector lesser(Vector a, Vector b)
{
    return a < b ? a : b;
}

INLINE Vector greater(Vector a, Vector b)
{
    return a < b ? b : a;
}

INLINE Vector load_below(const Word *from, int at, int count, Word pad)
{
    return at < count ? from[at] : pad;
}

INLINE void store_below(Word *to, int at, int count, Vector v)
{
    if (at < count)
        to[at] = v;
}

INLINE int64_t split(Vector *v, Vector pivots)
{
    return *v > pivots;
}

#include "device/sorter_body.h"
