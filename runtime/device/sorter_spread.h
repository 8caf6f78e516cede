/* Dealing words into buckets that cut their bounds evenly, which does the work of many partitions in one pass. It is a
 * part of sorter_body.h.
 *
 * Where the words are dense, their distances from the floors of their buckets fit in half a word. Then buckets are
 * *paired*: two share the words of one, and one pass through a network sorts both. */

enum {
    BUCKET_MEAN = NETWORK_WORDS * 7 / 8 - 4, /* so that few buckets are too full for a network */
    /* An odd number of cache lines, so that buckets do not compete for a few sets of the cache. */
    BUCKET_WORDS = (NETWORK_WORDS * 5 / 4 + 16) / LINE_WORDS * LINE_WORDS | LINE_WORDS,
    TABLE_WORDS = (512 << 10) / sizeof(Word),
    MOST_BUCKETS = TABLE_WORDS / BUCKET_WORDS / 2 * 2,
    LEAST_SPREAD = 12 * NETWORK_WORDS,
    MOST_SPREAD = MOST_BUCKETS * BUCKET_MEAN,
    BATCH_WORDS = 64,
    KEPT_BITS = 16, /* of a word, to find its bucket */
    SCALE_BITS = 20
};

typedef struct {
    uint32_t count; /* even */
    uint32_t scale;
    int shift;
    UnsignedWord least;
    UnsignedWord width; /* from the floor of a paired bucket to that of the next; 0 if they are not paired */
} Buckets;

typedef struct {
    alignas(64) Word words[TABLE_WORDS];
    uint32_t ends[2 * MOST_BUCKETS]; /* in words or in halves */
} Table;
_Static_assert(sizeof(Table) <= VIZ_BUCKET_BYTES, "a table fits in a thread's memory for buckets");

TARGET static void sort_into(Word *home, VizPart part, Word *spare, Table *table);

INLINE Buckets plan_buckets(const VizPart *part)
{
    uint64_t span = viz_bounds_span(part->bounds);
    Buckets buckets = {.count = ((uint32_t)part->count + 2 * BUCKET_MEAN - 1) / (2 * BUCKET_MEAN) * 2,
                       .shift = span >> KEPT_BITS ? 64 - KEPT_BITS - __builtin_clzll(span) : 0,
                       .least = (UnsignedWord)part->bounds.least};
    buckets.scale = (buckets.count << SCALE_BITS) / (uint32_t)((span >> buckets.shift) + 1);
    if (LANES > 1 && span / buckets.count < HALF_MAX) {
        uint64_t width = (UINT64_C(1) << (SCALE_BITS + buckets.shift)) / buckets.scale;
        /* Rounding lowers each floor by one more than the last, and the shift blurs each ceiling. */
        if (width + buckets.count + (UINT64_C(1) << buckets.shift) < HALF_MAX)
            buckets.width = (UnsignedWord)width;
    }
    return buckets;
}

INLINE bool can_spread(const VizPart *part)
{
    return part->count >= LEAST_SPREAD && part->count <= 2 * MOST_SPREAD &&
           (part->count <= MOST_SPREAD || plan_buckets(part).width);
}

INLINE uint32_t bucket_start(uint32_t bucket, bool paired)
{
    return paired ? bucket / 2 * 2 * BUCKET_WORDS + bucket % 2 : bucket * BUCKET_WORDS;
}

INLINE uint32_t bucket_size(const Table *table, uint32_t bucket, bool paired)
{
    return (table->ends[bucket] - bucket_start(bucket, paired)) >> paired;
}

/* A bucket that overflows spoils others, but it is cheaper to check one for each batch, and all afterwards. */
INLINE bool fill_buckets(Table *table, Buckets buckets, const Word *words, int64_t count, bool paired)
{
    for (uint32_t bucket = 0; bucket < buckets.count; bucket++)
        table->ends[bucket] = bucket_start(bucket, paired);
    /* The largest halves sort last, so a network needs no masks. */
    if (paired)
        memset(table->words, 0xFF, (size_t)buckets.count / 2 * BUCKET_WORDS * sizeof(Word));
    for (; count > 0; count -= BATCH_WORDS, words += BATCH_WORDS) {
        int64_t batch = count < BATCH_WORDS ? count : BATCH_WORDS;
        uint32_t chosen[BATCH_WORDS];
        UnsignedWord distances[BATCH_WORDS];
        for (int64_t i = 0; i < batch; i++) {
            UnsignedWord distance = (UnsignedWord)words[i] - buckets.least;
            chosen[i] = (uint32_t)(distance >> buckets.shift) * buckets.scale >> SCALE_BITS;
            distances[i] = distance - chosen[i] * buckets.width;
        }
#pragma GCC unroll 8
        for (int64_t i = 0; i < batch; i++) {
            uint32_t end = table->ends[chosen[i]];
            table->ends[chosen[i]] = end + 1 + paired;
            if (paired)
                ((Half *)table->words)[end % (2 * TABLE_WORDS)] = (Half)distances[i];
            else
                table->words[end % TABLE_WORDS] = words[i];
        }
        if (bucket_size(table, chosen[0], paired) > BUCKET_WORDS)
            return false;
    }
    for (uint32_t bucket = 0; bucket < buckets.count; bucket++)
        if (bucket_size(table, bucket, paired) > BUCKET_WORDS)
            return false;
    return true;
}

INLINE void sort_buckets(Word *home, Table *table, Buckets buckets, const VizPart *part)
{
    for (uint32_t bucket = 0; bucket < buckets.count; bucket++) {
        Word *words = table->words + bucket_start(bucket, false);
        uint32_t size = bucket_size(table, bucket, false);
        if (size <= NETWORK_WORDS)
            sort_by_network(home, words, (int)size);
        else
            sort_into(home, (VizPart){words, size, part->bounds, false}, words, NULL);
        home += size;
    }
}

INLINE void sort_paired_buckets(Word *home, const Table *table, Buckets buckets, const VizPart *part)
{
    const Word *end = home + part->count;
    for (uint32_t first = 0; first < buckets.count; first += 2) {
        const Word *words = table->words + first / 2 * BUCKET_WORDS;
        Vector rows[MOST_ROWS];
        sort_halves_by_network(rows, words);
        UNROLL
        for (uint32_t half = 0; half < 2; half++) {
            uint32_t size = bucket_size(table, first + half, true);
            UnsignedWord floor = buckets.least + (first + half) * buckets.width;
            /* The next buckets write over the padding. */
            if (size <= NETWORK_WORDS && end - home >= NETWORK_WORDS) {
                UNROLL
                for (int row = 0; row < MOST_ROWS; row++)
                    store(home + row * LANES,
                          (Vector)(((UnsignedVector)rows[row] >> half * HALF_BITS & HALF_MAX) + floor));
            } else {
                Word spare[BUCKET_WORDS];
                for (uint32_t i = 0; i < size; i++)
                    spare[i] = (Word)(((UnsignedWord)words[i] >> half * HALF_BITS & HALF_MAX) + floor);
                sort_into(home, (VizPart){spare, size, part->bounds, false}, spare, NULL);
            }
            home += size;
        }
    }
}

/* Sorts a part into `home`. False, with nothing changed, if its words are too uneven for the buckets to hold. */
TARGET __attribute__((noinline)) static bool spread(Word *home, const VizPart *part, Table *table)
{
    Buckets buckets = plan_buckets(part);
    if (viz_bounds_span(part->bounds) / 4 < buckets.count)
        return false;
    if (buckets.width) {
        if (!fill_buckets(table, buckets, part->words, part->count, true))
            return false;
        sort_paired_buckets(home, table, buckets, part);
    } else {
        if (!fill_buckets(table, buckets, part->words, part->count, false))
            return false;
        sort_buckets(home, table, buckets, part);
    }
    return true;
}
