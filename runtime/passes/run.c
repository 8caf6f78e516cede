#include "passes/run.h"

#include "accelerator/accelerator.h"
#include "device/chunks.h"

#include <string.h>

typedef void Runner(const void *arguments, int64_t begin, int64_t end, int64_t *tally);

/* The copy tells the C compiler that no store changes the arguments. */
#define DEFINE_RUNNER(name) \
    static void run_##name(const void *arguments, int64_t begin, int64_t end, int64_t *tally) \
    { \
        const VizPass_##name copy = *(const VizPass_##name *)arguments; \
        viz_pass_##name(&copy, (VizStretch){begin, end, 1, tally}); \
    }
VIZ_PASSES(DEFINE_RUNNER)

#define RUNNER(name) run_##name,
static Runner *const runners[] = {VIZ_PASSES(RUNNER)};

typedef struct {
    Runner *runner;
    const void *arguments;
    int64_t *tally;
} Run;

static void run_chunk(void *context, VizChunk chunk)
{
    const Run *run = context;
    run->runner(run->arguments, chunk.begin, chunk.end, run->tally);
}

void viz_run_pass(VizDevice *device, VizPassNumber pass, int64_t count, const void *arguments, int64_t *tally,
                  size_t tally_bytes)
{
    if (count > 0 && device->accelerator)
        viz_accelerated_pass(device->accelerator, pass, count, arguments, tally, tally_bytes);
    else if (count > 0)
        viz_parallel_chunks(device, count, run_chunk, &(Run){runners[pass], arguments, tally});
}

static void run_task(void *context, int64_t index, int thread)
{
    (void)thread;
    run_chunk(context, (VizChunk){.begin = index, .end = index + 1});
}

void viz_run_tasks(VizDevice *device, VizPassNumber pass, int64_t count, const void *arguments)
{
    if (device->accelerator)
        viz_run_pass(device, pass, count, arguments, NULL, 0);
    else
        viz_parallel_for(device, VIZ_IN_ORDER, 0, count, run_task, &(Run){runners[pass], arguments, NULL});
}

typedef struct {
    char *to;
    int byte;
    size_t element_bytes;
} Fill;

static void fill_chunk(void *context, VizChunk chunk)
{
    const Fill *fill = context;
    memset(fill->to + (size_t)chunk.begin * fill->element_bytes, fill->byte,
           (size_t)(chunk.end - chunk.begin) * fill->element_bytes);
}

void viz_fill(VizDevice *device, void *to, int byte, int64_t count, size_t element_bytes)
{
    if (device->accelerator)
        viz_remote_fill(device->world, to, byte, (size_t)count * element_bytes);
    else
        viz_parallel_chunks(device, count, fill_chunk, &(Fill){.to = to, .byte = byte, .element_bytes = element_bytes});
}

void viz_end_gather(VizDevice *device, VizPass_gather *gather, int64_t count)
{
    if (gather->move_count > 0)
        viz_run_pass(device, VIZ_PASS_gather, count, gather, NULL, 0);
    gather->move_count = 0;
}

void viz_add_move(VizDevice *device, VizPass_gather *gather, int64_t count, VizMove move)
{
    gather->moves[gather->move_count++] = move;
    if (gather->move_count == VIZ_MOST_MOVES)
        viz_end_gather(device, gather, count);
}

void viz_select(VizDevice *device, int64_t count, VizPass_select selection)
{
    viz_run_pass(device, VIZ_PASS_flag, count, &selection, NULL, 0);
    viz_sum_in_place(device, selection.flags, count);
    viz_run_pass(device, VIZ_PASS_select, count, &selection, NULL, 0);
}
