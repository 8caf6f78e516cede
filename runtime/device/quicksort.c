/* All threads partition the largest part together, until none is much more than a thread's share. Then each partitions
 * whole parts, so that there are enough to even out the load, and at last each sorts whole parts. */
#include "device/quicksort.h"

#include <stdlib.h>
#include <string.h>

enum {
    MOST_SHARES = 64,
    JOINT_STEPS_PER_SHARE = 2,
    SEPARATE_ROUNDS = 3,
    MOST_PARTS = (JOINT_STEPS_PER_SHARE * MOST_SHARES + 1) << SEPARATE_ROUNDS,
    LEAST_SHARE = 4096,
    LEAST_DIVIDED = 2 * LEAST_SHARE,
    SWAP_BYTES = 2048
};

typedef struct {
    int64_t begin, end;
} Run;

/* Each share of a part is partitioned on its own. Then the words on the wrong side of the middle change places. */
typedef struct {
    const VizSorter *sorter;
    VizPart part;
    int64_t pivot;
    int share_count;
    Run lows[MOST_SHARES], highs[MOST_SHARES];
    int64_t stray_count; /* on each side */
} Partition;

static char *word_at(const Partition *partition, int64_t index)
{
    return (char *)partition->part.words + (size_t)index * partition->sorter->word_bytes;
}

static Run share_of(int64_t count, int64_t share, int share_count)
{
    return (Run){count * share / share_count, count * (share + 1) / share_count};
}

static void partition_share(void *context, int64_t share, int thread)
{
    (void)thread;
    Partition *partition = context;
    Run run = share_of(partition->part.count, share, partition->share_count);
    int64_t low_count =
        partition->sorter->partition(word_at(partition, run.begin), run.end - run.begin, partition->pivot);
    partition->lows[share] = (Run){run.begin, run.begin + low_count};
    partition->highs[share] = (Run){run.begin + low_count, run.end};
}

/* What is left of a run, from the word that so many words of the runs come before. */
static Run skip_words(const Run *runs, int64_t count)
{
    for (; count >= runs->end - runs->begin; runs++)
        count -= runs->end - runs->begin;
    return (Run){runs->begin + count, runs->end};
}

static void swap_bytes(char *a, char *b, size_t bytes)
{
    char held[SWAP_BYTES];
    for (size_t done = 0; done < bytes; done += SWAP_BYTES) {
        size_t size = bytes - done < SWAP_BYTES ? bytes - done : SWAP_BYTES;
        memcpy(held, a + done, size);
        memcpy(a + done, b + done, size);
        memcpy(b + done, held, size);
    }
}

static void swap_strays(void *context, int64_t share, int thread)
{
    (void)thread;
    const Partition *partition = context;
    Run strays = share_of(partition->stray_count, share, partition->share_count);
    while (strays.begin < strays.end) {
        Run low = skip_words(partition->lows, strays.begin);
        Run high = skip_words(partition->highs, strays.begin);
        int64_t count = viz_least(strays.end - strays.begin, viz_least(low.end - low.begin, high.end - high.begin));
        swap_bytes(word_at(partition, low.begin), word_at(partition, high.begin),
                   (size_t)count * partition->sorter->word_bytes);
        strays.begin += count;
    }
}

static VizPart divide_jointly(VizDevice *team, const VizSorter *sorter, VizPart *part, int share_count)
{
    Partition partition = {.sorter = sorter, .part = *part, .pivot = sorter->pivot(part), .share_count = share_count};
    viz_parallel_for(team, VIZ_IN_ORDER, 0, share_count, partition_share, &partition);
    int64_t middle = 0;
    for (int share = 0; share < share_count; share++)
        middle += partition.lows[share].end - partition.lows[share].begin;
    /* Only the strays stay in the runs. Those among the highs come first, and are as many. */
    for (int share = 0; share < share_count; share++) {
        Run *low = &partition.lows[share];
        if (low->begin < middle)
            low->begin = viz_least(middle, low->end);
        partition.stray_count += low->end - low->begin;
    }
    viz_parallel_for(team, VIZ_IN_ORDER, 0, share_count, swap_strays, &partition);
    return viz_part_divide(part, partition.pivot, middle, sorter->word_bytes);
}

typedef struct {
    const VizSorter *sorter;
    int count;
    VizPart parts[MOST_PARTS];
} Parts;

static int64_t work_in(const VizPart *part)
{
    return viz_part_is_sorted(part) ? 0 : part->count;
}

static int compare_work(const void *a, const void *b)
{
    return (work_in(a) < work_in(b)) - (work_in(a) > work_in(b));
}

/* Puts the largest part first, drops those that are sorted, and returns whether one is worth dividing. */
static bool rank_parts(Parts *parts)
{
    qsort(parts->parts, (size_t)parts->count, sizeof *parts->parts, compare_work);
    while (parts->count > 0 && viz_part_is_sorted(&parts->parts[parts->count - 1]))
        parts->count--;
    return work_in(&parts->parts[0]) >= LEAST_DIVIDED;
}

static void divide_part(void *context, int64_t index, int thread)
{
    (void)thread;
    Parts *parts = context;
    const VizSorter *sorter = parts->sorter;
    VizPart *part = &parts->parts[index];
    VizPart high = {0};
    if (part->count >= LEAST_DIVIDED) {
        int64_t pivot = sorter->pivot(part);
        high = viz_part_divide(part, pivot, sorter->partition(part->words, part->count, pivot), sorter->word_bytes);
    }
    parts->parts[parts->count + index] = high;
}

static void sort_part(void *context, int64_t index, int thread)
{
    (void)thread;
    const Parts *parts = context;
    parts->sorter->sort(parts->parts[index]);
}

static void sort_in_parallel(VizDevice *team, const VizSorter *sorter, VizPart whole)
{
    Parts parts;
    parts.sorter = sorter;
    parts.count = 1;
    parts.parts[0] = whole;
    int shares = (int)viz_least(team->thread_count, MOST_SHARES);
    int64_t ample_share = whole.count / shares / 3 * 4;
    for (int step = 0; step < JOINT_STEPS_PER_SHARE * shares; step++) {
        if (!rank_parts(&parts) || parts.parts[0].count <= ample_share)
            break;
        int share_count = (int)viz_least(shares, parts.parts[0].count / LEAST_SHARE);
        parts.parts[parts.count++] = divide_jointly(team, sorter, &parts.parts[0], share_count);
    }
    for (int round = 0; rank_parts(&parts) && round < SEPARATE_ROUNDS; round++) {
        viz_parallel_for(team, VIZ_IN_ORDER, 0, parts.count, divide_part, &parts);
        parts.count *= 2;
    }
    viz_parallel_for(team, VIZ_IN_ORDER, 0, parts.count, sort_part, &parts);
}

void viz_quicksort(VizDevice *team, const VizSorter *sorter, VizPart whole)
{
    enum { LEAST_CHECKED = 256 };
    if (whole.count >= LEAST_CHECKED && sorter->sort_monotonic(whole.words, whole.count))
        return;
    if (team)
        sort_in_parallel(team, sorter, whole);
    else
        sorter->sort(whole);
}

int64_t viz_count_up_to(const VizSorter *sorter, const void *words, int64_t count, int64_t most)
{
    VizSampleType type = sorter->word_bytes == sizeof(int64_t) ? VIZ_INT64 : VIZ_INT32;
    Run open = {0, count};
    while (open.begin < open.end) {
        int64_t middle = open.begin + (open.end - open.begin) / 2;
        if (viz_sample_load(words, type, middle).integer <= most)
            open.begin = middle + 1;
        else
            open.end = middle;
    }
    return open.begin;
}
