#include "device/primitives.h"

#include <string.h>

/* A light pass over fewer elements than this is not worth a second thread. */
enum { LEAST_CHUNK = 2048 };
/* A nearly sorted order misses the cache too seldom for the CPU to overlap the misses by itself. */
enum { PREFETCH_DISTANCE = 256 };

typedef struct {
    int64_t count;
    int chunk_count;
    VizChunkTask *task;
    void *context;
} Chunks;

int viz_chunk_count(int64_t count)
{
    int64_t chunks = count / LEAST_CHUNK;
    if (chunks > VIZ_MOST_CHUNKS)
        return VIZ_MOST_CHUNKS;
    return chunks > 0 ? (int)chunks : 1;
}

VizChunk viz_chunk(int64_t count, int number)
{
    int chunk_count = viz_chunk_count(count);
    return (VizChunk){
        .begin = count * number / chunk_count, .end = count * (number + 1) / chunk_count, .number = number};
}

static void run_chunk(void *context, int64_t number, int thread)
{
    (void)thread;
    const Chunks *chunks = context;
    chunks->task(chunks->context, viz_chunk(chunks->count, (int)number));
}

int viz_parallel_chunks(VizDevice *device, int64_t count, VizChunkTask *task, void *context)
{
    Chunks chunks = {.count = count, .chunk_count = viz_chunk_count(count), .task = task, .context = context};
    viz_parallel_for(device, VIZ_BY_RANGES, 0, chunks.chunk_count, run_chunk, &chunks);
    return chunks.chunk_count;
}

typedef struct {
    char *to;
    int byte;
    size_t element_bytes;
} Fill;

static void fill_chunk(void *context, VizChunk chunk)
{
    const Fill *fill = context;
    memset(fill->to + (size_t)chunk.begin * fill->element_bytes, fill->byte,
           (size_t)(chunk.end - chunk.begin) * fill->element_bytes);
}

void viz_parallel_fill(VizDevice *device, void *to, int byte, int64_t count, size_t element_bytes)
{
    viz_parallel_chunks(device, count, fill_chunk, &(Fill){.to = to, .byte = byte, .element_bytes = element_bytes});
}

/* Inlined with a constant size, the copy is one move. */
static inline void gather_sized(VizGather gather, VizChunk chunk, size_t bytes)
{
    char *to = (char *)gather.to + (size_t)chunk.begin * gather.stride;
    const char *from = gather.from;
    if (gather.order) {
        int64_t i = chunk.begin;
        for (; i < chunk.end - PREFETCH_DISTANCE; i++, to += gather.stride) {
            __builtin_prefetch(from + (size_t)gather.order[i + PREFETCH_DISTANCE] * bytes);
            memcpy(to, from + (size_t)gather.order[i] * bytes, bytes);
        }
        for (; i < chunk.end; i++, to += gather.stride)
            memcpy(to, from + (size_t)gather.order[i] * bytes, bytes);
    } else {
        for (int64_t i = chunk.begin; i < chunk.end; i++, to += gather.stride)
            memcpy(to, from + (size_t)i * bytes, bytes);
    }
}

void viz_gather_chunk(VizGather gather, VizChunk chunk)
{
    size_t bytes = gather.element_bytes;
    if (!gather.order && gather.stride == bytes) {
        size_t offset = (size_t)chunk.begin * bytes;
        memcpy((char *)gather.to + offset, (const char *)gather.from + offset,
               (size_t)(chunk.end - chunk.begin) * bytes);
    } else if (bytes == sizeof(uint8_t)) {
        gather_sized(gather, chunk, sizeof(uint8_t));
    } else if (bytes == sizeof(uint32_t)) {
        gather_sized(gather, chunk, sizeof(uint32_t));
    } else if (bytes == sizeof(uint64_t)) {
        gather_sized(gather, chunk, sizeof(uint64_t));
    } else {
        gather_sized(gather, chunk, bytes);
    }
}

/* Turns the chunks' totals into their offsets, and returns the sum. */
static int64_t offset_chunks(int64_t *totals, int chunk_count)
{
    int64_t sum = 0;
    for (int number = 0; number < chunk_count; number++) {
        int64_t total = totals[number];
        totals[number] = sum;
        sum += total;
    }
    return sum;
}

typedef struct {
    int32_t *values;
    int64_t totals[VIZ_MOST_CHUNKS];
} Scan;

static void sum_chunk(void *context, VizChunk chunk)
{
    Scan *scan = context;
    int64_t sum = 0;
    for (int64_t i = chunk.begin; i < chunk.end; i++)
        sum += scan->values[i];
    scan->totals[chunk.number] = sum;
}

static void scan_chunk(void *context, VizChunk chunk)
{
    const Scan *scan = context;
    int64_t sum = scan->totals[chunk.number];
    for (int64_t i = chunk.begin; i < chunk.end; i++) {
        int32_t value = scan->values[i];
        scan->values[i] = (int32_t)sum;
        sum += value;
    }
}

int64_t viz_parallel_scan(VizDevice *device, int32_t *values, int64_t count)
{
    Scan scan;
    scan.values = values;
    int64_t sum = offset_chunks(scan.totals, viz_parallel_chunks(device, count, sum_chunk, &scan));
    viz_parallel_chunks(device, count, scan_chunk, &scan);
    return sum;
}

typedef struct {
    const uint8_t *codes;
    unsigned set;
    const int32_t *order;
    int32_t *places;
    int64_t totals[VIZ_MOST_CHUNKS];
} Selection;

static int32_t place_at(const Selection *selection, int64_t i)
{
    return selection->order ? selection->order[i] : (int32_t)i;
}

static bool is_selected(const Selection *selection, int32_t place)
{
    return selection->set >> selection->codes[place] & 1U;
}

static void count_selected(void *context, VizChunk chunk)
{
    Selection *selection = context;
    int64_t count = 0;
    for (int64_t i = chunk.begin; i < chunk.end; i++)
        count += is_selected(selection, place_at(selection, i));
    selection->totals[chunk.number] = count;
}

static void list_selected(void *context, VizChunk chunk)
{
    const Selection *selection = context;
    int32_t *next = selection->places + selection->totals[chunk.number];
    for (int64_t i = chunk.begin; i < chunk.end; i++) {
        int32_t place = place_at(selection, i);
        if (is_selected(selection, place))
            *next++ = place;
    }
}

int64_t viz_parallel_select(VizDevice *device, const uint8_t *codes, unsigned set, const int32_t *order, int64_t count,
                            int32_t *places)
{
    Selection selection;
    selection.codes = codes;
    selection.set = set;
    selection.order = order;
    selection.places = places;
    int64_t selected = offset_chunks(selection.totals, viz_parallel_chunks(device, count, count_selected, &selection));
    viz_parallel_chunks(device, count, list_selected, &selection);
    return selected;
}
