/* One thread's loops for sorting, compiled for each instruction set and size of word.
 *
 * All that is ever sorted is words: signed integers of 32 or 64 bits. Equal words cannot be told apart, so the sort
 * need not be stable. A key's code is the word that sorts as the key does: an integer is its own, both zeros have 0,
 * and every NaN has the largest word. */
#pragma once
#include "data/integers.h"
#include "data/samples.h"
#include "device/instructions.h"

/* The bits of a real's infinity. */
#define VIZ_INFINITY_32 INT32_C(0x7F800000)
#define VIZ_INFINITY_64 INT64_C(0x7FF0000000000000)

/* Both are included. */
typedef struct {
    int64_t least, most;
} VizWordBounds;

/* Words that are still to be sorted. */
typedef struct {
    void *words;
    int64_t count;
    VizWordBounds bounds;
    bool interpolates; /* its pivot comes from the bounds, which costs nothing, and not from a sample */
} VizPart;

/* One component of some keys. */
typedef struct {
    const void *numbers; /* that of the key at place 0 */
    int width;
    bool is_real;
    int64_t count;
    int64_t first_place; /* the keys are consecutive from here if `entries` is NULL */
    const int64_t *entries;
    int64_t place_mask; /* from an entry to its key's place */
} VizKeyColumn;

/* Where a component goes in an entry: ((code - least) >> dropped) << position. */
typedef struct {
    int64_t least;
    int dropped, position;
} VizField;

typedef struct {
    VizWordBounds bounds;
    uint64_t set_bits; /* those that any code has */
} VizCodeSurvey;

typedef struct {
    VizWordBounds bounds;
    bool is_lossy; /* a code lost some of its key's bits */
} VizCoding;

enum { VIZ_FEW_KEYS = 16, VIZ_BUCKET_BYTES = 576 << 10 };

/* So many bytes, which are too many for a stack, and which the calling thread keeps until it ends. NULL if there is no
 * room. */
void *viz_bucket_memory(void);

typedef struct {
    size_t word_bytes;
    VizWordBounds any_word;
    int few_keys; /* the most for rank_few, and at most VIZ_FEW_KEYS */

    void (*sort)(VizPart part);
    /* The steps of the sort, for at least 1024 words whose bounds differ. Partitioning puts the words up to the pivot
     * first, and returns how many they are. */
    int64_t (*pivot)(const VizPart *part);
    int64_t (*partition)(void *words, int64_t count, int64_t pivot);
    /* Sorts words that already rise or fall all the way. False if they do not. */
    bool (*sort_monotonic)(void *words, int64_t count);

    VizCoding (*encode)(void *codes, const void *keys, int64_t count, bool is_real);
    /* Saves a pass over memory, by making the first partition as it codes. False, with nothing done, if the keys are
     * few or may be in order already. */
    bool (*encode_and_sort)(void *codes, const void *keys, int64_t count, bool is_real, VizCoding *coding);
    void (*decode_negatives)(void *codes, int64_t count);
    VizCodeSurvey (*survey_codes)(const VizKeyColumn *column);
    /* Sets each entry to the field and the key's place, or adds the field to what it holds. */
    void (*pack)(int64_t *entries, const VizKeyColumn *column, VizField field, bool adds);

    /* Where a stable sort puts each of a few keys. Comparing all pairs is quickest for them. */
    void (*rank_few)(uint8_t ranks[VIZ_FEW_KEYS], const void *keys, int count, bool is_real);
} VizSorter;

extern const VizSorter viz_sorter_baseline_32, viz_sorter_avx2_32, viz_sorter_avx512_32;
extern const VizSorter viz_sorter_baseline_64, viz_sorter_avx2_64, viz_sorter_avx512_64;

/* The sorter whose words have the size of a type. */
static inline const VizSorter *viz_sorter(VizInstructions instructions, VizSampleType type)
{
    bool is_long = viz_sample_bytes(type) == sizeof(int64_t);
    switch (instructions) {
#ifdef __x86_64__
    case VIZ_AVX512:
        return is_long ? &viz_sorter_avx512_64 : &viz_sorter_avx512_32;
    case VIZ_AVX2:
        return is_long ? &viz_sorter_avx2_64 : &viz_sorter_avx2_32;
#endif
    default:
        return is_long ? &viz_sorter_baseline_64 : &viz_sorter_baseline_32;
    }
}

static inline uint64_t viz_bounds_span(VizWordBounds bounds)
{
    return (uint64_t)bounds.most - (uint64_t)bounds.least;
}

static inline VizWordBounds viz_bounds_union(VizWordBounds a, VizWordBounds b)
{
    return (VizWordBounds){viz_least(a.least, b.least), viz_most(a.most, b.most)};
}

static inline VizCoding viz_coding_union(VizCoding a, VizCoding b)
{
    return (VizCoding){viz_bounds_union(a.bounds, b.bounds), a.is_lossy || b.is_lossy};
}

static inline bool viz_part_is_sorted(const VizPart *part)
{
    return part->count < 2 || part->bounds.least == part->bounds.most;
}

/* Leaves the low side of a partition in `part`, and returns the high side. They interpolate if the pivot was central
 * both by rank and by value. */
static inline VizPart viz_part_divide(VizPart *part, int64_t pivot, int64_t low_count, size_t word_bytes)
{
    VizPart high = {(char *)part->words + (size_t)low_count * word_bytes,
                    part->count - low_count,
                    {pivot + 1, part->bounds.most},
                    false};
    uint64_t quarter = viz_bounds_span(part->bounds) / 4;
    part->bounds.most = pivot;
    part->interpolates = high.interpolates = low_count >= part->count / 4 && high.count >= part->count / 4 &&
                                             viz_bounds_span(part->bounds) >= quarter &&
                                             viz_bounds_span(high.bounds) >= quarter;
    part->count = low_count;
    return high;
}
