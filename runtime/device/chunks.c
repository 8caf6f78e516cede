#include "device/chunks.h"

/* A light pass over fewer elements than this is not worth a second thread. */
enum { LEAST_CHUNK = 2048 };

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
