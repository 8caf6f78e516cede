/* Sorting words in place, on several threads. */
#pragma once
#include "device/chunks.h"
#include "device/sorter.h"

/* The device if so many words are worth sharing among its threads, and otherwise NULL. Wherever sorting takes such a
 * `team`, NULL means that the calling thread works alone, so it may be any thread. */
static inline VizDevice *viz_sorting_team(VizDevice *device, int64_t count)
{
    enum { LEAST_SHARED = 1 << 15 };
    return device && count >= LEAST_SHARED && device->thread_count > 1 ? device : NULL;
}

/* As viz_parallel_chunks, but a thread that is alone takes one chunk. */
static inline int viz_team_chunks(VizDevice *team, int64_t count, VizChunkTask *task, void *context)
{
    if (team)
        return viz_parallel_chunks(team, count, task, context);
    task(context, (VizChunk){.end = count});
    return 1;
}

void viz_quicksort(VizDevice *team, const VizSorter *sorter, VizPart whole);

/* How many of some sorted words are at most `most`. */
int64_t viz_count_up_to(const VizSorter *sorter, const void *words, int64_t count, int64_t most);
