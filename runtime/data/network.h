/* All that the runtime asks of MPI. Its calls end the job if they fail. */
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct VizLink VizLink; /* one world's own communicator */

typedef struct {
    int rank, count;
    int on_machine, place_on_machine; /* how many ranks share this one's memory, and which of those it is */
} VizMembership;

typedef struct VizNetwork {
    /* `communicator` points at the caller's MPI_Comm. With NULL it starts MPI, and `close` ends it. Gives NULL on
     * success, and else says why not. */
    const char *(*open)(VizLink **link, const void *communicator, VizMembership *membership);
    void (*close)(VizLink *link);

    /* Every rank makes these calls together. */
    void (*gather)(VizLink *link, const void *own, void *all, size_t bytes_each);
    void (*broadcast)(VizLink *link, void *data, size_t bytes, int from);
    /* Replaces each unsigned word by the greatest that any rank has there. */
    void (*take_greatest)(VizLink *link, void *words, size_t count, size_t word_bytes);

    /* These only start. Between two ranks, the sends and the receives pair up in order. */
    void (*send)(VizLink *link, const void *data, size_t bytes, int to);
    void (*receive)(VizLink *link, void *data, size_t bytes, int from);
    void (*wait)(VizLink *link);

    /* Sends a number to every other rank, however busy. */
    void (*raise_alarm)(VizLink *link, int64_t number);
    /* Moves transfers along, and gives the least number that has come, or INT64_MAX. */
    int64_t (*listen)(VizLink *link);
    /* Takes all the alarms that so many other ranks have raised, and forgets them. */
    void (*end_alarms)(VizLink *link, int count);
} VizNetwork;
