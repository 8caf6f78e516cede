/* A table of counts for each thread would be too large, since there may be more keys than elements. So a first pass
 * deals the elements into buckets by the high bits of their keys, and then each bucket is sorted on its own, in cache.
 */
#include "device/counting_sort.h"

#include "accelerator/accelerator.h"

#include <string.h>

enum { BUCKETS_PER_CHUNK = 2, MOST_BUCKETS = BUCKETS_PER_CHUNK * VIZ_MOST_CHUNKS };

typedef struct {
    uint32_t key;
    int32_t place;
} Entry;

typedef struct {
    VizCountingSort sort;
    int shift; /* from a key to its bucket */
    int bucket_count, chunk_count;
    Entry *entries;   /* by bucket, and then by place */
    int32_t *offsets; /* in `entries`, by bucket and then by chunk */
} Sorting;

/* One chunk is not worth sharing out, so it gets one bucket. */
static int most_buckets(int chunk_count)
{
    return chunk_count == 1 ? 1 : BUCKETS_PER_CHUNK * chunk_count;
}

size_t viz_sort_work_bytes(const VizDevice *device, int64_t count)
{
    if (device->accelerator)
        return 0;
    int chunks = viz_chunk_count(count);
    return (size_t)count * sizeof(Entry) + (size_t)(most_buckets(chunks) * chunks + 1) * sizeof(int32_t);
}

static void count_chunk(void *context, VizChunk chunk)
{
    const Sorting *sorting = context;
    const uint32_t *keys = sorting->sort.keys;
    int shift = sorting->shift;
    int32_t counts[MOST_BUCKETS];
    memset(counts, 0, (size_t)sorting->bucket_count * sizeof *counts);
    for (int64_t place = chunk.begin; place < chunk.end; place++)
        counts[keys[place] >> shift]++;
    for (int bucket = 0; bucket < sorting->bucket_count; bucket++)
        sorting->offsets[bucket * sorting->chunk_count + chunk.number + 1] = counts[bucket];
}

static void deal_chunk(void *context, VizChunk chunk)
{
    const Sorting *sorting = context;
    const uint32_t *keys = sorting->sort.keys;
    int shift = sorting->shift;
    Entry *next[MOST_BUCKETS];
    for (int bucket = 0; bucket < sorting->bucket_count; bucket++)
        next[bucket] = sorting->entries + sorting->offsets[bucket * sorting->chunk_count + chunk.number];
    for (int64_t place = chunk.begin; place < chunk.end; place++)
        *next[keys[place] >> shift]++ = (Entry){.key = keys[place], .place = (int32_t)place};
}

static void sort_bucket(void *context, int64_t bucket, int thread)
{
    (void)thread;
    const Sorting *sorting = context;
    const Entry *entries = sorting->entries;
    int32_t *starts = sorting->sort.starts;
    int32_t *order = sorting->sort.order;
    int32_t begin = sorting->offsets[bucket * sorting->chunk_count];
    int32_t end = sorting->offsets[(bucket + 1) * sorting->chunk_count];
    int64_t first_key = bucket << sorting->shift;
    int64_t end_key = bucket == sorting->bucket_count - 1 ? sorting->sort.key_count : (bucket + 1) << sorting->shift;

    memset(starts + first_key, 0, (size_t)(end_key - first_key) * sizeof *starts);
    for (int32_t i = begin; i < end; i++)
        starts[entries[i].key]++;
    int32_t sum = begin;
    for (int64_t key = first_key; key < end_key; key++) {
        sum += starts[key];
        starts[key] = sum;
    }
    /* Filling each run from its end leaves its start behind. */
    for (int32_t i = end - 1; i >= begin; i--)
        order[--starts[entries[i].key]] = entries[i].place;
}

void viz_counting_sort(VizDevice *device, VizCountingSort sort)
{
    if (device->accelerator) {
        viz_accelerated_counting_sort(device, sort);
        return;
    }
    Sorting sorting = {.sort = sort, .chunk_count = viz_chunk_count(sort.count), .entries = sort.work};
    sorting.offsets = (int32_t *)(sorting.entries + sort.count);
    while ((sort.key_count - 1) >> sorting.shift >= (uint32_t)most_buckets(sorting.chunk_count))
        sorting.shift++;
    sorting.bucket_count = (int)((sort.key_count - 1) >> sorting.shift) + 1;

    int offset_count = sorting.bucket_count * sorting.chunk_count;
    viz_parallel_chunks(device, sort.count, count_chunk, &sorting);
    sorting.offsets[0] = 0;
    viz_sum_in_place(device, sorting.offsets + 1, offset_count);
    viz_parallel_chunks(device, sort.count, deal_chunk, &sorting);
    viz_parallel_for(device, VIZ_BY_RANGES, 0, sorting.bucket_count, sort_bucket, &sorting);
    sort.starts[sort.key_count] = (int32_t)sort.count;
}
