/* A vectorised quicksort that spreads evenly placed words into buckets, and the table SORTER.
 *
 * A sorter's file includes sorter_words.h, and then defines:
 *
 *   LANE_NUMBERS                        the vector 0, 1, 2, ...
 *   BLOCKS                              2 if shuffles within the halves of a vector are cheaper
 *   lesser(a, b), greater(a, b)
 *   lesser_halves, greater_halves       the same for each half of a word, with no sign, if there are several lanes
 *   load_below(from, at, count, pad)    the vector at `from + at`, with `pad` for the words from `from + count` on
 *   store_below(to, at, count, v)       neither touches those words
 *   split(&v, pivots)                   moves the lanes up to the pivot first, in order, and counts the others */
#include "device/sorter_codes.h"
#include "device/sorter_network.h"
#include "device/sorter_partition.h"
#include "device/sorter_spread.h"

enum {
    SPARE_WORDS = 16384 / sizeof(Word), /* parts up to this size go to and fro between two buffers in the cache */
    FEW_SAMPLES = 15,
    WORDS_PER_SAMPLE = 1024,
    LOPSIDED = 16 /* a partition has failed if one side has less than this part */
};

INLINE int sample_codes(Word samples[NETWORK_WORDS], const Word *keys, int64_t count, bool is_real)
{
    int64_t wanted = FEW_SAMPLES + count / WORDS_PER_SAMPLE;
    int sample_count = wanted < NETWORK_WORDS ? (int)wanted : NETWORK_WORDS;
    /* An odd stride seldom falls in step with the rows of an image. */
    int64_t stride = (count / sample_count - 1) | 1;
    const Word *first = keys + (count - 1 - stride * (sample_count - 1)) / 2;
    for (int i = 0; i < sample_count; i++)
        samples[i] = code_of(first[i * stride], is_real);
    return sample_count;
}

INLINE Word median_of(Word *samples, int count)
{
    sort_by_network(samples, samples, count);
    return samples[count / 2];
}

/* It is below the upper bound, so the bounds of both sides shrink. The part is too large for a network. */
TARGET __attribute__((noinline)) static int64_t choose_pivot(const VizPart *part)
{
    if (!part->interpolates) {
        Word samples[NETWORK_WORDS];
        int64_t median = median_of(samples, sample_codes(samples, part->words, part->count, false));
        return median - (median == part->bounds.most);
    }
    return part->bounds.least + (int64_t)(viz_bounds_span(part->bounds) / 2);
}

INLINE void tighten_bounds(VizPart *part)
{
    part->bounds = survey_codes(&(VizKeyColumn){.numbers = part->words, .width = 1, .count = part->count}).bounds;
}

/* After a lopsided partition, exact bounds reveal equal words. If a sample was to blame, the next pivot cuts the
 * bounds, which can happen only about once for each bit of a word. So no input takes quadratic time. */
TARGET static void recover(VizPart *part, bool was_sampled)
{
    tighten_bounds(part);
    part->interpolates = was_sampled;
}

/* Sorts a part into `home`. The part lies there or, if it is small enough to fit, at `spare`. It is spread only if
 * there is a table. */
TARGET static void sort_into(Word *home, VizPart part, Word *spare, Table *table)
{
    while (part.count > NETWORK_WORDS && !viz_part_is_sorted(&part)) {
        if (table && part.interpolates && can_spread(&part)) {
            if (spread(home, &part, table))
                return;
            table = NULL;
        }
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
            sort_into(home, part, spare, table);
            home += low_count;
            part = high;
            spare = high_spare;
        } else {
            sort_into(home + low_count, high, high_spare, table);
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
    alignas(64) Word spare[SPARE_WORDS];
    if (part.count > LEAST_SPREAD && part.count <= MOST_SPREAD && !part.interpolates)
        tighten_bounds(&part);
    sort_into(part.words, part, spare, part.count >= LEAST_SPREAD ? viz_bucket_memory() : NULL);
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

TARGET static bool encode_and_sort(void *codes, const void *keys, int64_t count, bool is_real, VizCoding *coding)
{
    enum { CODED_WORDS = 512 };
    alignas(64) Word held[2 * CODED_WORDS];
    if (count < 8 * CODED_WORDS)
        return false;
    int sample_count = sample_codes(held, keys, count, is_real);
    if (is_monotonic(held, sample_count, false) || is_monotonic(held, sample_count, true))
        return false;
    Word pivot = median_of(held, sample_count);
    pivot -= pivot == WORD_MAX;
    Gap gap = {codes, (Word *)codes + count};
    const Word *from = keys;
    *coding = (VizCoding){{WORD_MAX, WORD_MIN}, false};
    for (; gap.high - gap.low >= 2 * CODED_WORDS; from += CODED_WORDS) {
        const Word *ahead = gap.high - gap.low >= PREFETCH_WORDS + CODED_WORDS ? from + PREFETCH_WORDS : from;
        *coding = viz_coding_union(*coding, encode(held, from, CODED_WORDS, is_real));
#pragma GCC unroll 4
        for (int i = 0; i < CODED_WORDS; i += LANES) {
            __builtin_prefetch(ahead + i);
            deal_vector(&gap, load(held + i), broadcast(pivot));
        }
    }
    *coding = viz_coding_union(*coding, encode(held, from, gap.high - gap.low, is_real));
    VizPart low = {codes, count, coding->bounds, false};
    VizPart high = viz_part_divide(&low, pivot, deal(gap, held, pivot) - (Word *)codes, sizeof(Word));
    sort(low);
    sort(high);
    return true;
}

const VizSorter SORTER = {.word_bytes = sizeof(Word),
                          .any_word = {WORD_MIN, WORD_MAX},
                          .few_keys = LANES > 1 ? VIZ_FEW_KEYS : VIZ_FEW_KEYS / 2,
                          .sort = sort,
                          .pivot = choose_pivot,
                          .partition = partition,
                          .sort_monotonic = sort_monotonic,
                          .encode = encode,
                          .encode_and_sort = encode_and_sort,
                          .decode_negatives = decode_negatives,
                          .survey_codes = survey_codes,
                          .pack = pack,
                          .rank_few = rank_few};
