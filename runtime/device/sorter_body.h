/* A vectorised quicksort, and the table SORTER. A sorter's file includes sorter_words.h, and then defines:
 *
 *   LANE_NUMBERS                        the vector 0, 1, 2, ...
 *   lesser(a, b), greater(a, b)
 *   load_below(from, at, count, pad)    the vector at `from + at`, with `pad` for the words from `from + count` on
 *   store_below(to, at, count, v)       neither touches those words
 *   split(v, pivots, low, high)         writes the lanes up to the pivot from `low` on, in order, and the others just
 *                                       before `high`, and returns how many those are. It may spoil the rest of the
 *                                       vector at either place, but the two may be the same vector. */
#include "device/sorter_codes.h"
#include "device/sorter_network.h"

enum {
    BLOCK_WORDS = 16 * LANES,           /* what a partition in place reads from one end at a time */
    SPARE_WORDS = 16384 / sizeof(Word), /* parts up to this size go to and fro between two buffers in the cache */
    LEAF_WORDS = NETWORK_WORDS / 8 * 7, /* what a pivot aims to leave for a network */
    FEW_SAMPLES = 15,
    WORDS_PER_SAMPLE = 1024,
    LOPSIDED = 16, /* a partition has failed if one side has less than this part */
    PREFETCH_WORDS = 4096 / sizeof(Word)
};

/* The room between the two sides of a partition. */
typedef struct {
    Word *low, *high;
} Gap;

INLINE void deal_vector(Gap *gap, Vector v, Vector pivots)
{
    int64_t high_count = split(v, pivots, gap->low, gap->high);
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
            if (i * sizeof(Vector) % 64 == 0)
                __builtin_prefetch(next + ahead);
            deal_vector(&gap, load(next), pivots);
        }
    }
    memcpy(held + 2 * BLOCK_WORDS, unread.low, (size_t)(unread.high - unread.low) * sizeof(Word));
    return deal(gap, held, (Word)pivot) - words;
}

TARGET static int64_t sampled_median(const Word *words, int64_t count)
{
    Word samples[NETWORK_WORDS];
    int64_t wanted = FEW_SAMPLES + count / WORDS_PER_SAMPLE;
    int sample_count = wanted < NETWORK_WORDS ? (int)wanted : NETWORK_WORDS;
    /* An odd stride seldom falls in step with the rows of an image. */
    int64_t stride = (count / sample_count - 1) | 1;
    const Word *first = words + (count - 1 - stride * (sample_count - 1)) / 2;
    for (int i = 0; i < sample_count; i++)
        samples[i] = first[i * stride];
    sort_by_network(samples, samples, sample_count);
    return samples[sample_count / 2];
}

/* It is below the upper bound, so the bounds of both sides shrink. The part is too large for a network. */
INLINE int64_t choose_pivot(const VizPart *part)
{
    if (!part->interpolates) {
        int64_t median = sampled_median(part->words, part->count);
        return median - (median == part->bounds.most);
    }
    /* Halving all the way could leave every network half empty. */
    int64_t leaves = (part->count + LEAF_WORDS - 1) / LEAF_WORDS;
    uint64_t span = viz_bounds_span(part->bounds);
    uint64_t offset = leaves == 3 ? span / 3 : leaves == 5 ? span / 5 * 2 : leaves == 7 ? span / 7 * 3 : span / 2;
    return part->bounds.least + (int64_t)offset;
}

/* After a lopsided partition, exact bounds reveal equal words. If a sample was to blame, the next pivot cuts the
 * bounds, which can happen only about once for each bit of a word. So no input takes quadratic time. */
TARGET static void recover(VizPart *part, bool was_sampled)
{
    part->bounds = bound_codes(&(VizKeyColumn){.numbers = part->words, .width = 1, .count = part->count});
    part->interpolates = was_sampled;
}

/* Sorts a part into `home`. The part lies there or, if it is small enough to fit, at `spare`. */
TARGET static void sort_into(Word *home, VizPart part, Word *spare)
{
    while (part.count > NETWORK_WORDS && !viz_part_is_sorted(&part)) {
        Word *words = part.words;
        int64_t count = part.count;
        bool was_sampled = !part.interpolates;
        int64_t pivot = choose_pivot(&part);
        int64_t low_count;
        if (count > SPARE_WORDS) {
            low_count = partition(words, count, pivot);
        } else {
            Word *other = words == home ? spare : home;
            low_count = deal((Gap){other, other + count}, words, (Word)pivot) - other;
            part.words = other;
        }
        VizPart high = viz_part_divide(&part, pivot, low_count, sizeof(Word));
        Word *high_spare = count > SPARE_WORDS ? spare : spare + low_count;
        /* Never recursing on a much larger side bounds the stack. */
        int64_t smaller = low_count < high.count ? low_count : high.count;
        if (low_count <= high.count + count / 2) {
            sort_into(home, part, spare);
            home += low_count;
            part = high;
            spare = high_spare;
        } else {
            sort_into(home + low_count, high, high_spare);
        }
        if (smaller < count / LOPSIDED && !viz_part_is_sorted(&part))
            recover(&part, was_sampled);
    }
    if (!viz_part_is_sorted(&part))
        sort_by_network(home, part.words, (int)part.count);
    else if (part.words != home)
        memcpy(home, part.words, (size_t)part.count * sizeof(Word));
}

TARGET static void sort(VizPart part)
{
    _Alignas(64) Word spare[SPARE_WORDS];
    sort_into(part.words, part, spare);
}

TARGET static int64_t pivot_of(const VizPart *part)
{
    return choose_pivot(part);
}

INLINE bool is_monotonic(const Word *words, int64_t count, bool falls)
{
    for (int64_t begin = 1; begin < count; begin += BLOCK_WORDS) {
        int64_t end = begin + BLOCK_WORDS < count ? begin + BLOCK_WORDS : count;
        Word turns = 0;
        for (int64_t i = begin; i < end; i++)
            turns |= falls ? words[i] > words[i - 1] : words[i] < words[i - 1];
        if (turns)
            return false;
    }
    return true;
}

TARGET static bool sort_monotonic(void *memory, int64_t count)
{
    Word *words = memory;
    if (is_monotonic(words, count, false))
        return true;
    if (!is_monotonic(words, count, true))
        return false;
    for (int64_t i = 0; i < count / 2; i++) {
        Word word = words[i];
        words[i] = words[count - 1 - i];
        words[count - 1 - i] = word;
    }
    return true;
}

const VizSorter SORTER = {.word_bytes = sizeof(Word),
                          .any_word = {WORD_MIN, WORD_MAX},
                          .sort = sort,
                          .pivot = pivot_of,
                          .partition = partition,
                          .sort_monotonic = sort_monotonic,
                          .encode_reals = encode_reals,
                          .decode_negatives = decode_negatives,
                          .bound_codes = bound_codes,
                          .pack = pack};
