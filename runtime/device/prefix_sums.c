/* Prefix sums in one pass over memory. A thread totals its chunk, which brings it into the cache, adds up the totals of
 * the chunks before it, and writes its sums. It never waits: it works out a total that is still missing for itself.
 *
 * A sum is its chunk's offset plus a sum within the chunk, and that grows by groups of four values, so that additions
 * overlap. The last sum of a group or a chunk is what the next starts from, so sums of positive values never fall. */
#include "accelerator/accelerator.h"
#include "blocks/parts.h"
#include "blocks/ranks.h"
#include "device/chunks.h"
#include "passes/run.h"
#include "viz/primitives.h"

#include <stdlib.h>
#include <string.h>

enum { LEAST_SHARED = 1 << 19 }; /* fewer values are not worth a second thread */

typedef union {
    uint64_t integer;
    double real;
} Sum;

/* Returns the total of a chunk, and writes its inclusive sums unless `sums` is NULL. */
typedef Sum Summer(void *sums, const void *values, VizChunk chunk, Sum offset);

#define DEFINE_SUMMER(name, Value, Total, member) \
    static Sum name(void *sums, const void *values, VizChunk chunk, Sum offset) \
    { \
        Value *to = sums; \
        const Value *from = values; \
        Total base = (Total)offset.member; \
        Total total = 0; \
        int64_t i = chunk.begin; \
        for (; i + 4 <= chunk.end; i += 4) { \
            Total one = from[i]; \
            Total two = one + from[i + 1]; \
            Total three = two + from[i + 2]; \
            Total four = three + from[i + 3]; \
            if (to) { \
                to[i] = (Value)(base + (total + one)); \
                to[i + 1] = (Value)(base + (total + two)); \
                to[i + 2] = (Value)(base + (total + three)); \
                to[i + 3] = (Value)(base + (total + four)); \
            } \
            total += four; \
        } \
        for (; i < chunk.end; i++) { \
            total += from[i]; \
            if (to) \
                to[i] = (Value)(base + total); \
        } \
        return (Sum){.member = total}; \
    }

DEFINE_SUMMER(sum_ints, uint32_t, uint32_t, integer)
DEFINE_SUMMER(sum_longs, uint64_t, uint64_t, integer)
DEFINE_SUMMER(sum_floats, float, double, real)
DEFINE_SUMMER(sum_doubles, double, double, real)

#ifdef __x86_64__
enum { PREFETCH_BYTES = 4096 }; /* the CPU's own prefetching stops at each page */

typedef uint32_t EightInts __attribute__((vector_size(32)));

/* Ints are the one type whose scalar loop is slower than memory. */
__attribute__((target("avx2"))) static Sum sum_ints_avx2(void *sums, const void *values, VizChunk chunk, Sum offset)
{
    if (!sums) {
        uint32_t total = 0;
        for (int64_t i = chunk.begin; i < chunk.end; i++)
            total += ((const uint32_t *)values)[i];
        return (Sum){.integer = total};
    }
    const EightInts zeros = {0};
    EightInts before = zeros + (uint32_t)offset.integer;
    for (; chunk.begin + 8 <= chunk.end; chunk.begin += 8) {
        EightInts group;
        __builtin_prefetch((const char *)((uintptr_t)((const uint32_t *)values + chunk.begin) + PREFETCH_BYTES));
        memcpy(&group, (const uint32_t *)values + chunk.begin, sizeof group);
        group += __builtin_shufflevector(zeros, group, 3, 8, 9, 10, 7, 12, 13, 14);
        group += __builtin_shufflevector(zeros, group, 2, 3, 8, 9, 6, 7, 12, 13);
        group += __builtin_shufflevector(zeros, group, 0, 1, 2, 3, 11, 11, 11, 11);
        EightInts group_sums = before + group;
        memcpy((uint32_t *)sums + chunk.begin, &group_sums, sizeof group_sums);
        before += __builtin_shufflevector(group, group, 7, 7, 7, 7, 7, 7, 7, 7);
    }
    Sum rest = sum_ints(sums, values, chunk, (Sum){.integer = before[0]});
    return (Sum){.integer = before[0] + rest.integer - offset.integer};
}
#endif

static Summer *summer_for(VizSampleType type, VizInstructions instructions)
{
#ifdef __x86_64__
    if (type == VIZ_INT32 && instructions != VIZ_BASELINE)
        return sum_ints_avx2;
#endif
    (void)instructions;
    return type == VIZ_INT32 ? sum_ints : type == VIZ_INT64 ? sum_longs : type == VIZ_FLOAT ? sum_floats : sum_doubles;
}

typedef struct {
    Summer *summer;
    VizSums job;
    _Atomic uint64_t totals[VIZ_MOST_CHUNKS]; /* the bits of a Sum */
    atomic_bool has_total[VIZ_MOST_CHUNKS];
} Scan;

static Sum add(const Scan *scan, Sum a, Sum b)
{
    return viz_sample_is_real(scan->job.type) ? (Sum){.real = a.real + b.real}
                                              : (Sum){.integer = a.integer + b.integer};
}

static Sum total_of(Scan *scan, int number)
{
    if (!scan->has_total[number]) {
        VizChunk chunk = viz_chunk(scan->job.count, number);
        scan->totals[number] = scan->summer(NULL, scan->job.values, chunk, (Sum){0}).integer;
        scan->has_total[number] = true;
    }
    return (Sum){.integer = scan->totals[number]};
}

static void scan_shared_chunk(void *context, int64_t index, int thread)
{
    (void)thread;
    Scan *scan = context;
    VizChunk chunk = viz_chunk(scan->job.count, (int)index);
    total_of(scan, chunk.number);
    Sum offset = {0};
    for (int number = 0; number < chunk.number; number++)
        offset = add(scan, offset, total_of(scan, number));
    scan->summer(scan->job.sums, scan->job.values, chunk, offset);
}

static void scan_alone(const Scan *scan)
{
    Sum offset = {0};
    for (int number = 0; number < viz_chunk_count(scan->job.count); number++) {
        VizChunk chunk = viz_chunk(scan->job.count, number);
        offset = add(scan, offset, scan->summer(scan->job.sums, scan->job.values, chunk, offset));
    }
}

static void total_chunk(void *scan, VizChunk chunk)
{
    total_of(scan, chunk.number);
}

static void sum(VizDevice *device, VizSums job)
{
    if (device->accelerator) {
        viz_accelerated_sums(device->world, job);
        return;
    }
    Scan scan = {.summer = summer_for(job.type, device->instructions), .job = job};
    /* One thread sums ints about as fast as memory goes, so a second does not make up for reading them twice. */
    int least_threads = job.type == VIZ_INT32 ? 3 : 2;
    if (device->thread_count < least_threads || job.count < LEAST_SHARED) {
        scan_alone(&scan);
        return;
    }
    /* In place, a chunk's values may be gone by the time that another thread wants their total. */
    if (job.values == job.sums)
        viz_parallel_chunks(device, job.count, total_chunk, &scan);
    viz_parallel_for(device, VIZ_IN_ORDER, 0, viz_chunk_count(job.count), scan_shared_chunk, &scan);
}

void viz_sum_in_place(VizDevice *device, int32_t *values, int64_t count)
{
    sum(device, (VizSums){VIZ_INT32, count, values, values});
}

static void total_task(void *scan, int64_t number, int thread)
{
    (void)thread;
    total_of(scan, (int)number);
}

/* Each rank takes whole chunks, and they pool their totals. */
static bool sum_across_ranks(VizDevice *device, VizArray *values, int zeros, int64_t length, VizArray **sums)
{
    VizWorld *world = device->world;
    int rank = viz_rank(world), count = viz_rank_count(world), chunks = viz_chunk_count(values->length);
    VizSpan own = {chunks * rank / count, chunks * (rank + 1) / count};
    VizDivision division;
    if (!viz_new_division(world, count, &division))
        return false;
    for (int i = 1; i <= count; i++)
        division.cuts[i] = viz_chunk(values->length, chunks * i / count).begin + zeros;
    *sums = viz_partial_array(world, values->type, 1, length, viz_stretch(division, rank));
    bool ok = *sums && viz_set_division(*sums, division);
    free(division.cuts);
    if (!ok || !viz_bring(values, (VizSpan){viz_chunk(values->length, (int)own.begin).begin,
                                            viz_chunk(values->length, (int)own.end).begin}))
        return false;
    Scan scan = {.summer = summer_for(values->type, device->instructions),
                 .job = {values->type, values->length, viz_array_base(values), viz_array_address(*sums, zeros)}};
    viz_parallel_for(device, VIZ_BY_RANGES, own.begin, own.end, total_task, &scan);
    if (!viz_pool_words(world, (void *)scan.totals, (size_t)chunks, sizeof(Sum)))
        return false;
    for (int number = 0; number < chunks; number++)
        scan.has_total[number] = true;
    memset(viz_array_base(*sums), 0, (size_t)zeros * viz_sample_bytes(values->type));
    viz_parallel_for(device, VIZ_BY_RANGES, own.begin, own.end, scan_shared_chunk, &scan);
    return true;
}

VizArray *viz_array_prefix_sums(VizWorld *world, VizArray *values, VizPrefix kind)
{
    /* The other kinds are the inclusive sums after a zero. */
    int zeros = kind != VIZ_INCLUSIVE;
    VizDevice *device = viz_device(world);
    VizArray *sums = NULL;
    if (device && !device->accelerator && viz_is_partial(values) && viz_rank_count(world) > 1)
        return sum_across_ranks(device, values, zeros, values->length + (kind == VIZ_EXTENDED), &sums) ? sums : NULL;
    if (device && viz_array_complete(values))
        sums = viz_padded_array(world, values->type, 1, values->length + zeros);
    if (!sums)
        return NULL;
    size_t bytes = viz_sample_bytes(values->type);
    char *first = viz_to_write(sums);
    viz_fill(device, first, 0, zeros, bytes);
    sum(device, (VizSums){values->type, values->length, viz_to_read(values), first + (size_t)zeros * bytes});
    sums->length -= kind == VIZ_EXCLUSIVE;
    return sums;
}
