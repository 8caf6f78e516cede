#include "device/worker.h"

#include "device/device.h"
#include "device/slices.h"

void viz_clear_scratch(VizWorker *worker)
{
    viz_scratch_clear(&worker->scratch);
    if (worker->replaced && !worker->device->strands_read_neighbours)
        viz_free_replaced_slices(worker);
}

void viz_begin_packet(VizWorker *worker)
{
    viz_clear_scratch(worker);
    worker->packet_start = worker->printed.length;
}

VizScoutRecord *viz_scout_record(VizWorker *worker, int number)
{
    return &worker->scouts[number % VIZ_SCOUT_RECORDS];
}

void viz_fault(VizWorker *worker, int site, int64_t element, int64_t value, int64_t bound)
{
    int64_t rank = viz_rank_of(worker, element);
    if (rank < worker->fault.rank)
        worker->fault = (VizFault){.rank = rank, .site = site, .value = value, .bound = bound};
}

/* Births need no discarding: after a fault, none takes place. */
unsigned viz_retry_lanes(VizWorker *worker, unsigned lanes, const int64_t *elements)
{
    unsigned retried = 0;
    for (int lane = 0; lane < VIZ_MAX_LANES; lane++) {
        if (!(lanes >> lane & 1U))
            continue;
        int64_t rank = viz_rank_of(worker, elements[lane]);
        if (rank < worker->fault.rank) {
            retried |= 1U << lane;
            viz_pieces_discard(&worker->printed, worker->packet_start, rank);
        }
    }
    return retried;
}

void viz_print(VizWorker *worker, int phase, int64_t element, const char *format, const VizScalar *values)
{
    viz_transcript_print(&worker->device->transcript, &worker->printed, phase, viz_rank_of(worker, element), format,
                         values);
}

void viz_worker_free(VizWorker *worker)
{
    viz_free_replaced_slices(worker);
    viz_scratch_free(&worker->scratch);
    viz_text_free(&worker->printed);
}
