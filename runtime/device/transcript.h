/* The text of one launch. Threads print pieces in any order, and it writes them by phase and then by rank. */
#pragma once
#include "data/text.h"

#include <pthread.h>
#include <stdatomic.h>

typedef struct {
    VizWorld *world;
    bool has_phases;
    bool is_immediate; /* the launch has one element, whose text needs no ordering */
    bool printer_failed;
    atomic_bool is_out_of_memory;
    atomic_bool has_early;

    pthread_mutex_t lock; /* guards the next two */
    VizText early;        /* pieces of the first phase */
    VizText late;         /* the others, which wait for the launch to end */
} VizTranscript;

bool viz_transcript_init(VizTranscript *transcript, VizWorld *world);
void viz_transcript_free(VizTranscript *transcript);
void viz_transcript_begin(VizTranscript *transcript, bool has_phases, bool is_immediate);

/* Any thread may add to pieces of its own, discard those of one rank from an offset on, and hand them in. */
void viz_transcript_print(VizTranscript *transcript, VizText *pieces, int phase, int64_t rank, const char *format,
                          const VizScalar *values);
void viz_pieces_discard(VizText *pieces, size_t offset, int64_t rank);
void viz_transcript_take(VizTranscript *transcript, VizText *pieces);

/* The world's thread writes what it can, once all the ranks up to `last` have been handed in. */
void viz_transcript_flush(VizTranscript *transcript, int64_t last);
/* Writes all that is left of those ranks, and drops the rest. False after a message if any text was lost. */
bool viz_transcript_end(VizTranscript *transcript, int64_t last);
