/* Sorted keys. Their codes are sorted, and then the zeros and NaNs, whose codes may have lost bits, are copied anew. */
#include "accelerator/accelerator.h"
#include "blocks/sorts.h"
#include "device/quicksort.h"
#include "viz/primitives.h"

#include <string.h>

typedef struct {
    const VizSorter *sorter;
    VizSampleType type;
    const char *keys;
    char *sorted;
    VizCoding *codings;    /* by chunk */
    int64_t *zeros, *nans; /* by chunk: how many it has, and later where they go */
} Sorting;

static void encode_chunk(void *context, VizChunk chunk)
{
    Sorting *sorting = context;
    size_t bytes = sorting->sorter->word_bytes;
    char *to = sorting->sorted + (size_t)chunk.begin * bytes;
    const char *from = sorting->keys + (size_t)chunk.begin * bytes;
    sorting->codings[chunk.number] =
        sorting->sorter->encode(to, from, chunk.end - chunk.begin, viz_sample_is_real(sorting->type));
}

static VizCoding encode(VizDevice *team, Sorting *sorting, int64_t count)
{
    VizCoding codings[VIZ_MOST_CHUNKS];
    sorting->codings = codings;
    int chunk_count = viz_team_chunks(team, count, encode_chunk, sorting);
    sorting->codings = NULL;
    VizCoding whole = codings[0];
    for (int chunk = 1; chunk < chunk_count; chunk++)
        whole = viz_coding_union(whole, codings[chunk]);
    return whole;
}

static void decode_chunk(void *context, VizChunk chunk)
{
    const Sorting *sorting = context;
    sorting->sorter->decode_negatives(sorting->sorted + (size_t)chunk.begin * sorting->sorter->word_bytes,
                                      chunk.end - chunk.begin);
}

/* Advances the chunk's two counters past its zeros and NaNs. */
static inline void visit_lossy_keys(const Sorting *sorting, VizChunk chunk, bool copies)
{
    const char *keys = sorting->keys;
    bool is_double = sorting->type == VIZ_DOUBLE;
    int64_t zeros = sorting->zeros[chunk.number];
    int64_t nans = sorting->nans[chunk.number];
    for (int64_t i = chunk.begin; i < chunk.end; i++) {
        /* Bits decide, since the process may have told the CPU to take tiny numbers for zero. */
        uint64_t wide = 0;
        uint32_t narrow = 0;
        if (is_double)
            memcpy(&wide, keys + i * sizeof wide, sizeof wide);
        else
            memcpy(&narrow, keys + i * sizeof narrow, sizeof narrow);
        uint64_t magnitude = (wide & INT64_MAX) | (narrow & INT32_MAX);
        if (magnitude - 1 < (is_double ? VIZ_INFINITY_64 : VIZ_INFINITY_32))
            continue;
        int64_t place = magnitude == 0 ? zeros++ : nans++;
        if (copies && is_double)
            memcpy(sorting->sorted + place * sizeof wide, &wide, sizeof wide);
        else if (copies)
            memcpy(sorting->sorted + place * sizeof narrow, &narrow, sizeof narrow);
    }
    sorting->zeros[chunk.number] = zeros;
    sorting->nans[chunk.number] = nans;
}

static void count_lossy_keys(void *context, VizChunk chunk)
{
    const Sorting *sorting = context;
    sorting->zeros[chunk.number + 1] = sorting->nans[chunk.number + 1] = 0;
    chunk.number++;
    visit_lossy_keys(sorting, chunk, false);
}

static void copy_lossy_keys(void *context, VizChunk chunk)
{
    visit_lossy_keys(context, chunk, true);
}

static void restore_lossy_keys(VizDevice *team, Sorting *sorting, int64_t count, int64_t first_zero, int64_t first_nan)
{
    int64_t zeros[VIZ_MOST_CHUNKS + 1];
    int64_t nans[VIZ_MOST_CHUNKS + 1];
    zeros[0] = first_zero;
    nans[0] = first_nan;
    sorting->zeros = zeros;
    sorting->nans = nans;
    int chunk_count = team ? viz_parallel_chunks(team, count, count_lossy_keys, sorting) : 1;
    for (int chunk = 1; chunk < chunk_count; chunk++) {
        zeros[chunk] += zeros[chunk - 1];
        nans[chunk] += nans[chunk - 1];
    }
    viz_team_chunks(team, count, copy_lossy_keys, sorting);
    sorting->zeros = sorting->nans = NULL;
}

static void sort_few(const VizSorter *sorter, char *sorted, const char *keys, VizSampleType type, int count)
{
    uint8_t ranks[VIZ_FEW_KEYS];
    sorter->rank_few(ranks, keys, count, viz_sample_is_real(type));
    for (int i = 0; i < count; i++) {
        if (sorter->word_bytes == sizeof(int64_t))
            memcpy(sorted + ranks[i] * sizeof(int64_t), keys + i * sizeof(int64_t), sizeof(int64_t));
        else
            memcpy(sorted + ranks[i] * sizeof(int32_t), keys + i * sizeof(int32_t), sizeof(int32_t));
    }
}

static void sort_keys(VizDevice *team, VizInstructions instructions, void *sorted, const void *keys, VizSampleType type,
                      int64_t count)
{
    const VizSorter *sorter = viz_sorter(instructions, type);
    if (count <= sorter->few_keys) {
        sort_few(sorter, sorted, keys, type, (int)count);
        return;
    }
    Sorting sorting = {.sorter = sorter, .type = type, .keys = keys, .sorted = sorted};
    VizCoding coding;
    if (team || !sorter->encode_and_sort(sorted, keys, count, viz_sample_is_real(type), &coding)) {
        coding = encode(team, &sorting, count);
        viz_quicksort(team, sorter, (VizPart){.words = sorted, .count = count, .bounds = coding.bounds});
    }
    if (!viz_sample_is_real(type))
        return;
    int64_t negatives = viz_count_up_to(sorter, sorted, count, -1);
    if (coding.is_lossy)
        restore_lossy_keys(team, &sorting, count, negatives,
                           viz_count_up_to(sorter, sorted, count, sorter->any_word.most - 1));
    viz_team_chunks(viz_sorting_team(team, negatives), negatives, decode_chunk, &sorting);
}

VizArray *viz_sort_here(VizArray *keys)
{
    VizWorld *world = keys->handle.world;
    VizDevice *device = viz_device(world);
    if (device && device->accelerator)
        return viz_accelerated_sorted(device, keys);
    VizArray *sorted = device ? viz_array_new(world, keys->type, 1, keys->length) : NULL;
    if (sorted)
        sort_keys(viz_sorting_team(device, keys->length), device->instructions, sorted->data, keys->data, keys->type,
                  keys->length);
    return sorted;
}

VizArray *viz_array_sorted(VizWorld *world, VizArray *keys)
{
    (void)world;
    if (viz_is_worth_sorting_apart(keys))
        return viz_sort_across_ranks(keys, false, keys->type);
    return viz_array_complete(keys) ? viz_sort_here(keys) : NULL;
}

bool viz_slice_sorted(VizWorker *worker, VizSlice keys, VizSampleType type, VizSlice *sorted)
{
    void *data = viz_scratch_allocate(&worker->scratch, (size_t)keys.length * viz_sample_bytes(type));
    if (!data)
        return false;
    sort_keys(NULL, worker->device->instructions, data, keys.data, type, keys.length);
    *sorted = (VizSlice){.data = data, .length = keys.length};
    return true;
}
