/* Parallel passes over arrays that do not depend on the program. */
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

void viz_parallel_fill(VizDevice *device, void *to, int byte, int64_t count, size_t element_bytes);

/* A copy, in which element i comes from place `order[i]`, or from place i if `order` is NULL. The copies lie `stride`
 * bytes apart. */
typedef struct {
    void *to;
    const void *from;
    const int32_t *order;
    size_t element_bytes, stride;
} VizGather;

/* One chunk of it, so that a pass can copy several arrays. */
void viz_gather_chunk(VizGather gather, VizChunk chunk);

/* Replaces each value by the sum of those before it, and returns the sum of all. Sums above INT32_MAX wrap. */
int64_t viz_parallel_scan(VizDevice *device, int32_t *values, int64_t count);

/* Lists the places whose code is in a set, which has a bit for each code, and returns how many there are. It visits the
 * places `order[i]` in turn, or all in order if that is NULL. */
int64_t viz_parallel_select(VizDevice *device, const uint8_t *codes, unsigned set, const int32_t *order, int64_t count,
                            int32_t *places);
