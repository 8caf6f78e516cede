/* The one parallel loop.
 *
 * A team starts and ends only when all its threads have arrived, and those that wait spin. If other processes want the
 * same cores, each loop can then stall for a whole time slice, and a program of many short loops runs tens of times
 * slower than on one thread. So after a stall, this thread works alone for a multiple of the time that it lost. */
#include "device/device.h"

#include <fenv.h>
#include <omp.h>
#include <pthread.h>
#include <stdalign.h>
#include <stdlib.h>

static const double STALL_SECONDS = 1e-3;
enum { BACKOFF_RISE = 4, MOST_BACKOFF = 32, MOST_RANGES = 64 };

/* Tasks that are taken from the front, by any thread. */
typedef struct {
    alignas(VIZ_CACHE_LINE) _Atomic int64_t next;
    int64_t end;
} Range;

static void *wait_at_gate(void *gate)
{
    pthread_mutex_lock(gate);
    pthread_mutex_unlock(gate);
    return NULL;
}

/* How many more threads, up to `wanted`, can exist at once. */
static int startable_threads(int wanted)
{
    pthread_mutex_t gate = PTHREAD_MUTEX_INITIALIZER;
    pthread_t *threads = calloc((size_t)wanted, sizeof *threads);
    int started = 0;
    pthread_mutex_lock(&gate);
    while (threads && started < wanted && pthread_create(&threads[started], NULL, wait_at_gate, &gate) == 0)
        started++;
    pthread_mutex_unlock(&gate);
    for (int i = 0; i < started; i++)
        pthread_join(threads[i], NULL);
    free(threads);
    return started;
}

/* OpenMP ends the process if it cannot start a thread, so a team grows only by threads that have been tried. Each of
 * the host's threads has a team of its own. */
static int team_size(int wanted)
{
    static _Thread_local int asked = 1, size = 1;
    if (wanted != asked)
        size = wanted > size ? size + startable_threads(wanted - size) : wanted;
    asked = wanted;
    return size;
}

/* Returns the seconds that went on starting and ending the team. It is always whole, since OpenMP ends the threads that
 * a smaller one leaves out. A thread starts with a range of its own, if there are enough, and then helps with the
 * others. */
static double run_team(int thread_count, VizTaskOrder order, int64_t begin, int64_t end, VizTask *task, void *context)
{
    Range ranges[MOST_RANGES];
    int range_count = order == VIZ_IN_ORDER ? 1 : thread_count < MOST_RANGES ? thread_count : MOST_RANGES;
    for (int i = 0; i < range_count; i++) {
        atomic_init(&ranges[i].next, begin + (end - begin) * i / range_count);
        ranges[i].end = begin + (end - begin) * (i + 1) / range_count;
    }
    _Atomic int64_t undone = end - begin;
    atomic_flag has_started = ATOMIC_FLAG_INIT;
    double first_start = 0;
    double last_end = 0;
    double start = omp_get_wtime();
#pragma omp parallel num_threads(thread_count)
    {
        int thread = omp_get_thread_num();
        /* The threads may be those of the host's own parallel loops, which may trap on NaN. */
        fenv_t host_environment;
        fegetenv(&host_environment);
        fesetenv(FE_DFL_ENV);
        if (!atomic_flag_test_and_set(&has_started))
            first_start = omp_get_wtime();
        int64_t done = 0;
        for (int turn = 0; turn < range_count; turn++) {
            Range *range = &ranges[(thread + turn) % range_count];
            for (int64_t index = range->next++; index < range->end; index = range->next++, done++)
                task(context, index, thread);
        }
        if (done > 0 && atomic_fetch_sub(&undone, done) == done)
            last_end = omp_get_wtime();
        fesetenv(&host_environment);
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

void viz_parallel_for(VizDevice *device, VizTaskOrder order, int64_t begin, int64_t end, VizTask *task, void *context)
{
    for (; begin < end; begin++) {
        if (end - begin > 1 && device->thread_count > 1 && omp_get_wtime() >= device->alone_until) {
            note_overhead(device, run_team(team_size(device->thread_count), order, begin, end, task, context));
            return;
        }
        task(context, begin, 0);
    }
}
