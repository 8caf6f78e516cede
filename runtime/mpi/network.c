/* The network, on MPI. It is a library of its own, so that other programs need none. */
#include "data/network.h"
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

enum { DATA_TAG, ALARM_TAG };
/* MPI counts in ints, and a reduction makes a copy of what it is given. */
enum { LARGEST_MESSAGE = 1 << 30, LARGEST_REDUCTION = 1 << 22 };

struct VizLink {
    MPI_Comm communicator;
    VizMembership membership;
    bool has_started_mpi;
    MPI_Request *requests;
    int request_count, request_room;
    int64_t own_alarm, least_alarm;
    int alarm_count;
};

static size_t at_most(size_t count, size_t limit)
{
    return count < limit ? count : limit;
}

static VizMembership membership_in(MPI_Comm communicator)
{
    VizMembership membership;
    MPI_Comm machine;
    MPI_Comm_rank(communicator, &membership.rank);
    MPI_Comm_size(communicator, &membership.count);
    MPI_Comm_split_type(communicator, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
    MPI_Comm_size(machine, &membership.on_machine);
    MPI_Comm_rank(machine, &membership.place_on_machine);
    MPI_Comm_free(&machine);
    return membership;
}

static const char *open_link(VizLink **opened, const void *communicator, VizMembership *membership)
{
    int has_begun, has_ended, provided;
    MPI_Initialized(&has_begun);
    MPI_Finalized(&has_ended);
    if (has_ended || (communicator && !has_begun))
        return "MPI is not running";
    if (communicator && *(const MPI_Comm *)communicator == MPI_COMM_NULL)
        return "the communicator is null";
    VizLink *link = *opened = calloc(1, sizeof *link);
    if (!link)
        return "out of memory";
    link->has_started_mpi = !has_begun;
    link->least_alarm = INT64_MAX;
    if (!has_begun)
        MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_dup(communicator ? *(const MPI_Comm *)communicator : MPI_COMM_WORLD, &link->communicator);
    MPI_Comm_set_errhandler(link->communicator, MPI_ERRORS_ARE_FATAL);
    *membership = link->membership = membership_in(link->communicator);
    return NULL;
}

static void close_link(VizLink *link)
{
    int has_ended;
    MPI_Finalized(&has_ended);
    if (!has_ended)
        MPI_Comm_free(&link->communicator);
    if (link->has_started_mpi)
        MPI_Finalize();
    free(link->requests);
    free(link);
}

static void gather(VizLink *link, const void *own, void *all, size_t bytes_each)
{
    MPI_Allgather(own, (int)bytes_each, MPI_BYTE, all, (int)bytes_each, MPI_BYTE, link->communicator);
}

static void broadcast(VizLink *link, void *data, size_t bytes, int from)
{
    MPI_Bcast(data, (int)bytes, MPI_BYTE, from, link->communicator);
}

/* Some MPIs compare unsigned longs as signed ones, so the top bit is flipped and they are compared so on purpose. */
static void flip_signs(uint64_t *words, size_t count)
{
    for (size_t i = 0; i < count; i++)
        words[i] ^= (uint64_t)1 << 63;
}

static void take_greatest(VizLink *link, void *words, size_t count, size_t word_bytes)
{
    MPI_Datatype type = word_bytes == 1   ? MPI_UINT8_T
                        : word_bytes == 2 ? MPI_UINT16_T
                        : word_bytes == 4 ? MPI_UINT32_T
                                          : MPI_INT64_T;
    flip_signs(words, word_bytes == 8 ? count : 0);
    for (size_t done = 0; done < count; done += LARGEST_REDUCTION)
        MPI_Allreduce(MPI_IN_PLACE, (char *)words + done * word_bytes, (int)at_most(count - done, LARGEST_REDUCTION),
                      type, MPI_MAX, link->communicator);
    flip_signs(words, word_bytes == 8 ? count : 0);
}

/* The other ranks already count on this transfer, so there is no way to back out. */
static MPI_Request *new_request(VizLink *link)
{
    if (link->request_count == link->request_room) {
        link->request_room = 2 * link->request_room + 64;
        link->requests = reallocarray(link->requests, (size_t)link->request_room, sizeof(MPI_Request));
        if (!link->requests) {
            fputs("out of memory for MPI's requests\n", stderr);
            MPI_Abort(link->communicator, 1);
        }
    }
    return &link->requests[link->request_count++];
}

static void start_send(VizLink *link, const void *data, size_t bytes, int to)
{
    for (size_t done = 0; done < bytes; done += LARGEST_MESSAGE)
        MPI_Isend((const char *)data + done, (int)at_most(bytes - done, LARGEST_MESSAGE), MPI_BYTE, to, DATA_TAG,
                  link->communicator, new_request(link));
}

static void start_receive(VizLink *link, void *data, size_t bytes, int from)
{
    for (size_t done = 0; done < bytes; done += LARGEST_MESSAGE)
        MPI_Irecv((char *)data + done, (int)at_most(bytes - done, LARGEST_MESSAGE), MPI_BYTE, from, DATA_TAG,
                  link->communicator, new_request(link));
}

static void wait_for_transfers(VizLink *link)
{
    if (link->request_count > 0)
        MPI_Waitall(link->request_count, link->requests, MPI_STATUSES_IGNORE);
    link->request_count = 0;
}

static void raise_alarm(VizLink *link, int64_t number)
{
    link->own_alarm = number;
    for (int to = 0; to < link->membership.count; to++)
        if (to != link->membership.rank)
            MPI_Isend(&link->own_alarm, 1, MPI_INT64_T, to, ALARM_TAG, link->communicator, new_request(link));
}

static void take_alarm(VizLink *link)
{
    int64_t number;
    MPI_Recv(&number, 1, MPI_INT64_T, MPI_ANY_SOURCE, ALARM_TAG, link->communicator, MPI_STATUS_IGNORE);
    link->least_alarm = number < link->least_alarm ? number : link->least_alarm;
    link->alarm_count++;
}

static int64_t listen_for_alarms(VizLink *link)
{
    int has_come;
    MPI_Iprobe(MPI_ANY_SOURCE, ALARM_TAG, link->communicator, &has_come, MPI_STATUS_IGNORE);
    if (has_come)
        take_alarm(link);
    return link->least_alarm;
}

static void end_alarms(VizLink *link, int count)
{
    while (link->alarm_count < count)
        take_alarm(link);
    wait_for_transfers(link);
    link->alarm_count = 0;
    link->least_alarm = INT64_MAX;
}

const VizNetwork viz_mpi_network = {
    .open = open_link,
    .close = close_link,
    .gather = gather,
    .broadcast = broadcast,
    .take_greatest = take_greatest,
    .send = start_send,
    .receive = start_receive,
    .wait = wait_for_transfers,
    .raise_alarm = raise_alarm,
    .listen = listen_for_alarms,
    .end_alarms = end_alarms,
};
