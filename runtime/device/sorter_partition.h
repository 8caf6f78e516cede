/* Partitions, which put the words up to a pivot before the others. It is a part of sorter_body.h. */

enum {
    BLOCK_WORDS = 16 * LANES, /* what a partition in place reads from one end at a time */
    PREFETCH_WORDS = 8192 / sizeof(Word)
};

/* The room between the two sides of a partition. */
typedef struct {
    Word *low, *high;
} Gap;

/* The gap is one vector, or at least two, so neither store spoils what the other is for. */
INLINE void deal_vector(Gap *gap, Vector v, Vector pivots)
{
    int64_t high_count = split(&v, pivots);
    store(gap->low, v);
    store(gap->high - LANES, v);
    gap->low += LANES - high_count;
    gap->high -= high_count;
}

/* Fills a gap of at least two vectors with words from elsewhere, and returns where the sides meet. */
INLINE Word *deal(Gap gap, const Word *from, Word pivot)
{
    Vector pivots = broadcast(pivot);
    int64_t count = gap.high - gap.low;
    int odd = (int)(count & (LANES - 1));
    if (LANES > 1) {
        deal_vector(&gap, load_below(from, 0, odd, WORD_MIN), pivots);
        gap.low -= LANES - odd;
    }
#pragma GCC unroll 2
    for (int64_t i = odd; i < count; i += LANES)
        deal_vector(&gap, load(from + i), pivots);
    return gap.low;
}

/* A block from each end is held aside. Reading on at the end that has less room leaves the other a block of it. */
TARGET static int64_t partition(void *memory, int64_t count, int64_t pivot)
{
    Word *words = memory;
    Word held[3 * BLOCK_WORDS];
    Vector pivots = broadcast((Word)pivot);
    Gap gap = {words, words + count};
    Gap unread = {gap.low + BLOCK_WORDS, gap.high - BLOCK_WORDS};
    memcpy(held, gap.low, BLOCK_WORDS * sizeof(Word));
    memcpy(held + BLOCK_WORDS, unread.high, BLOCK_WORDS * sizeof(Word));
    while (unread.high - unread.low >= BLOCK_WORDS) {
        bool reads_low = unread.low - gap.low <= gap.high - unread.high;
        const Word *next = reads_low ? unread.low : unread.high - LANES;
        int64_t step = reads_low ? LANES : -LANES;
        int64_t ahead = unread.high - unread.low > 2 * PREFETCH_WORDS ? step * (PREFETCH_WORDS / LANES) : 0;
        unread.low += reads_low ? BLOCK_WORDS : 0;
        unread.high -= reads_low ? 0 : BLOCK_WORDS;
        UNROLL
        for (int i = 0; i < BLOCK_WORDS / LANES; i++, next += step) {
            if (i * LANES % LINE_WORDS == 0)
                __builtin_prefetch(next + ahead);
            deal_vector(&gap, load(next), pivots);
        }
    }
    memcpy(held + 2 * BLOCK_WORDS, unread.low, (size_t)(unread.high - unread.low) * sizeof(Word));
    return deal(gap, held, (Word)pivot) - words;
}
