/* All that must run, or be brought, for a launch or a deferred array: the launches of its deferred inputs, theirs in
 * turn, and the large files and divided arrays that those start from. */
#pragma once
#include "blocks/work.h"

typedef struct {
    VizArray *array; /* NULL for a launch that is not deferred */
    VizWork *work;   /* NULL where the chain starts */

    /* While it streams. */
    VizSpan needed;
    int64_t cursor; /* what is needed before this has been made, or asked of the disk */
    char *dropped;  /* the memory before this has been given back */
} VizStage;

typedef struct {
    int reader, input, source; /* two stages, and which of the reader's inputs the source is */
    int64_t low;               /* while it streams: the reader needs nothing before this any more */
} VizEdge;

/* A stage comes after its sources, so the last is the one that was asked for. */
typedef struct {
    VizWorld *world;
    int stage_count, edge_count;
    VizStage *stages;
    VizEdge *edges;
} VizChain;

/* One of `work` and `array` is NULL. The chain is to be freed even if this fails. */
bool viz_find_chain(VizChain *chain, VizWork *work, VizArray *array);
void viz_free_chain(VizChain *chain);

/* Whether the input is one that a chain includes. */
bool viz_is_in_chain(const VizArray *array);
/* Whether the launch must take an input a step at a time. */
bool viz_streams_from(const VizLaunch *launch, int input);
/* Whether memory holds only a window on it as it streams. */
bool viz_has_window(const VizStage *stage);
/* The bytes of all the windows, with the smallest of steps; and the most that any one launch needs by itself. */
double viz_window_bytes(const VizChain *chain);
double viz_block_bytes(const VizChain *chain);
