/* The one parallel loop.
 *
 * A team starts and ends only when all its threads have arrived, and those that wait spin. If other processes want the
 * same cores, each loop can then stall for a whole time slice, and a program of many short loops runs tens of times
 * slower than on one thread. So after a stall, this thread works alone for a multiple of the time that it lost. */
#include "device/device.h"

#include <omp.h>

static const double STALL_SECONDS = 1e-3;
enum { BACKOFF_RISE = 4, MOST_BACKOFF = 32 };

/* Returns the seconds that went on starting and ending the team. It is always whole, since OpenMP ends the threads that
 * a smaller one leaves out. */
static double run_team(int thread_count, int64_t begin, int64_t end, VizTask *task, void *context)
{
    _Atomic int64_t next = begin;
    _Atomic int64_t undone = end - begin;
    double first_start = 0;
    double last_end = 0;
    double start = omp_get_wtime();
#pragma omp parallel num_threads(thread_count)
    {
        int thread = omp_get_thread_num();
        int64_t done = 0;
        for (int64_t index = next++; index < end; index = next++, done++) {
            if (index == begin)
                first_start = omp_get_wtime();
            task(context, index, thread);
        }
        if (done > 0 && atomic_fetch_sub(&undone, done) == done)
            last_end = omp_get_wtime();
    }
    return omp_get_wtime() - start - (last_end - first_start);
}

static void note_overhead(VizDevice *device, double seconds)
{
    if (seconds < STALL_SECONDS) {
        device->backoff -= device->backoff > 0;
        return;
    }
    device->alone_until = omp_get_wtime() + seconds * device->backoff;
    if (device->backoff < MOST_BACKOFF)
        device->backoff += BACKOFF_RISE;
}

void viz_parallel_for(VizDevice *device, int64_t begin, int64_t end, VizTask *task, void *context)
{
    for (; begin < end; begin++) {
        if (end - begin > 1 && device->thread_count > 1 && omp_get_wtime() >= device->alone_until) {
            note_overhead(device, run_team(device->thread_count, begin, end, task, context));
            return;
        }
        task(context, begin, 0);
    }
}
