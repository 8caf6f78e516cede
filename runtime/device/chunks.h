/* Sharing the indices of an array among the CPU's threads. */
#pragma once
#include "device/device.h"

enum { VIZ_MOST_CHUNKS = 256 };

/* The indices from `begin` up to `end`. */
typedef struct {
    int64_t begin, end;
    int number;
} VizChunk;

/* Cuts the indices below `count` into chunks that depend on the count alone, runs a task on each, and returns how many
 * there are. */
typedef void VizChunkTask(void *context, VizChunk chunk);
int viz_parallel_chunks(VizDevice *device, int64_t count, VizChunkTask *task, void *context);
int viz_chunk_count(int64_t count);
VizChunk viz_chunk(int64_t count, int number);
