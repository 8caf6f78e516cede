/* A world's place among the ranks of an MPI job. Every rank runs the host code, and they keep in step by *meetings*: an
 * exchange of one small note each. A note may ask for elements, or say that its rank has failed. Every transfer follows
 * a meeting, with nothing between that can fail, so no rank ever waits for one that has given up.
 *
 * A function that returns false has left the same message on every rank. */
#pragma once
#include "blocks/spans.h"
#include "data/network.h"
#include "data/world.h"

enum { VIZ_ASKED_SPANS = 4 };

typedef struct {
    enum { VIZ_ARRIVED, VIZ_ASKING, VIZ_FAILED } state;
    int64_t number; /* a vote or a count; the serial number of the array that it asks for; or a fault's rank */
    VizSpan asked[VIZ_ASKED_SPANS];
} VizNote;

typedef struct VizRanks {
    const VizNetwork *network;
    VizLink *link;
    VizMembership self;
    VizNote *notes;      /* of the latest meeting, by rank */
    int64_t array_count; /* of those ever divided, which gives their serial numbers */
    int least_threads;   /* of any rank */
    bool is_apart;       /* each rank runs code of its own, and meets only to ask */
    bool has_failed;     /* every rank knows it */
    int64_t fault_rank;  /* of this rank's own fault in a kernel, or -1 */
    double next_listen;
} VizRanks;

/* `communicator` is as for a VizNetwork. It does nothing for a program built without MPI. */
bool viz_ranks_open(VizWorld *world, const void *communicator);
void viz_ranks_close(VizWorld *world);
void viz_ranks_reset(VizWorld *world);

static inline bool viz_ranks_are_apart(const VizWorld *world)
{
    return world->ranks && world->ranks->is_apart;
}

/* How many ranks run the present code, and which of them this is. */
static inline int viz_rank_count(const VizWorld *world)
{
    return world->ranks && !world->ranks->is_apart ? world->ranks->self.count : 1;
}

static inline int viz_rank(const VizWorld *world)
{
    return viz_rank_count(world) > 1 ? world->ranks->self.rank : 0;
}

/* The rank that prints, and that writes what is not divided. */
static inline bool viz_is_first_rank(const VizWorld *world)
{
    return !world->ranks || world->ranks->self.rank == 0;
}

/* One meeting, which starts the transfers that any note asks for. */
bool viz_meet(VizWorld *world, VizNote note);
void viz_await_transfers(VizWorld *world);
/* Serves the other ranks until all have arrived here. Their numbers are then in the notes. */
bool viz_agree(VizWorld *world, int64_t number);
/* Replaces a number by the least of any rank's. */
bool viz_agree_on_least(VizWorld *world, int64_t *number);
/* Replaces a vote by whether any rank has made it. */
bool viz_vote(VizWorld *world, bool *vote);
bool viz_agree_on_threads(VizWorld *world);
/* Fills in the words that are zero here, from the rank that has them. */
bool viz_pool_words(VizWorld *world, void *words, size_t count, size_t word_bytes);
bool viz_broadcast(VizWorld *world, void *data, size_t bytes, int from);

/* Ends a stage of a run. If it has failed on any rank, all get the message of the first fault. */
bool viz_conclude(VizWorld *world, bool succeeded);
/* The rank of the first fault that another rank has reported: -1 for any other failure, and else VIZ_NO_RANK. */
int64_t viz_listen(VizWorld *world);
