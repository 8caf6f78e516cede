/* The runtime's calls of viz/kernel.h, for one thread of an accelerator. */
#pragma once
#include "viz/accelerated.h"
#include "viz/atomics.h"
#include "viz/births.h"
#include "viz/slices.h"

enum {
    VIZ_OWN_SCRATCH_BYTES = 1024, /* in the thread's local memory, which serves most sequences and queries */
    VIZ_SCRATCH_STEP = 8,
    VIZ_TURNS_BETWEEN_LOOKS = 1024
};

struct VizWorker {
    VizArguments arguments; /* first, so that viz_must_stop finds the rest */
    const VizLaunchHeader *launch;
    uint32_t turns;
    char *scratch; /* the newest block, which is also the largest */
    size_t scratch_bytes, scratch_used;
    VizSliceHeader *replaced, *reusable; /* of those that this launch allocated */
};

/* The flag is too far away to read in each turn of a loop. Once it is seen, the loops around must see it too. */
VIZ_INLINE bool viz_must_stop(const VizArguments *arguments)
{
    uint32_t *turns = &((VizWorker *)arguments)->turns;
    if (VIZ_LIKELY(++*turns < VIZ_TURNS_BETWEEN_LOOKS))
        return false;
    bool must_stop = *arguments->is_cancelled;
    *turns = must_stop ? VIZ_TURNS_BETWEEN_LOOKS : 0;
    return must_stop;
}

VIZ_INLINE int64_t viz_thread_rank(const VizLaunchHeader *launch, int64_t element)
{
    return launch->ranks ? launch->ranks[element] : element;
}

/* NULL if it has overflowed, which the host then sees. */
VIZ_INLINE char *viz_arena_take(const VizLaunchHeader *launch, VizArenaKind kind, size_t bytes)
{
    int64_t offset = viz_atomic_add(&launch->report->taken[kind], (int64_t)bytes);
    return offset + (int64_t)bytes <= launch->arenas[kind].bytes ? launch->arenas[kind].start + offset : NULL;
}

/* Memory. */

/* Starts a larger block. What lies in the older ones stays there. */
VIZ_INLINE bool viz_grow_scratch(VizWorker *worker, size_t least)
{
    size_t bytes = 2 * (worker->scratch_bytes < VIZ_OWN_SCRATCH_BYTES ? VIZ_OWN_SCRATCH_BYTES : worker->scratch_bytes);
    bytes = bytes < least ? least : bytes;
    char *block = viz_arena_take(worker->launch, VIZ_ARENA_SCRATCH, bytes);
    if (block) {
        worker->scratch = block;
        worker->scratch_bytes = bytes;
        worker->scratch_used = 0;
    }
    return block;
}

VIZ_INLINE void *viz_take_scratch(VizWorker *worker, size_t bytes)
{
    bytes = (bytes + VIZ_SCRATCH_STEP - 1) / VIZ_SCRATCH_STEP * VIZ_SCRATCH_STEP;
    if (bytes > worker->scratch_bytes - worker->scratch_used && !viz_grow_scratch(worker, bytes))
        return NULL;
    worker->scratch_used += bytes;
    return worker->scratch + (worker->scratch_used - bytes);
}

VIZ_INLINE VizSliceHeader *viz_take_kept(VizWorker *worker, size_t least, size_t wanted)
{
    for (VizSliceHeader *header = worker->reusable, *before = NULL; header; before = header, header = header->next) {
        if (header->bytes < least)
            continue;
        if (before)
            before->next = header->next;
        else
            worker->reusable = header->next;
        return header;
    }
    VizSliceHeader *header = (VizSliceHeader *)viz_arena_take(worker->launch, VIZ_ARENA_KEPT, wanted);
    if (header)
        header->bytes = wanted;
    return header;
}

/* Older memory must stay as it is, for neighbours and in case the launch runs again. The host collects it. */
VIZ_INLINE void viz_retire_kept(VizWorker *worker, VizSliceHeader *header)
{
    const VizArena *arena = &worker->launch->arenas[VIZ_ARENA_KEPT];
    uintptr_t address = (uintptr_t)header;
    if (address >= (uintptr_t)worker->launch->newly_kept && address < (uintptr_t)(arena->start + arena->bytes)) {
        header->next = worker->replaced;
        worker->replaced = header;
    }
}

VIZ_SERVICE void viz_clear_scratch(VizWorker *worker)
{
    worker->scratch_used = 0;
    while (worker->replaced) {
        VizSliceHeader *header = worker->replaced;
        worker->replaced = header->next;
        header->next = worker->reusable;
        worker->reusable = header;
    }
}

/* What one element outgrew is mostly too small for the next, and would only lengthen each search. */
VIZ_SERVICE void viz_begin_packet(VizWorker *worker)
{
    worker->scratch_used = 0;
    worker->replaced = worker->reusable = NULL;
}

/* Faults. */

VIZ_FUNCTION void viz_report_fault(const VizLaunchHeader *launch, int site, int64_t element, int64_t value,
                                   int64_t bound)
{
    int64_t rank = viz_thread_rank(launch, element);
    if (viz_atomic_min(&launch->report->first_fault, rank) <= rank)
        return;
    volatile VizFault *fault = &launch->report->fault;
    viz_lock(&launch->report->lock);
    if (rank < fault->rank) {
        fault->rank = rank;
        fault->site = site;
        fault->value = value;
        fault->bound = bound;
    }
    viz_unlock(&launch->report->lock);
}

VIZ_SERVICE void viz_fault(VizWorker *worker, int site, int64_t element, int64_t value, int64_t bound)
{
    viz_report_fault(worker->launch, site, element, value, bound);
}

/* The one lane is the one that faulted. */
VIZ_SERVICE unsigned viz_retry_lanes(VizWorker *worker, unsigned lanes, const int64_t *elements)
{
    return 0;
}

/* Text and births. One thread's records lie in the order that it made them. */

VIZ_FUNCTION void viz_log_text(const VizLaunchHeader *launch, int phase, int64_t element, const char *format,
                               const VizScalar *values)
{
    int value_count = 0, length = 0;
    for (; format[length]; length++)
        if (format[length] == '%' && format[++length] != '%')
            value_count += format[length] == 'p' ? 2 : 1;
    size_t bytes = sizeof(VizPrinted) + (value_count + length / sizeof(VizScalar) + 1) * sizeof(VizScalar);
    VizPrinted *printed = (VizPrinted *)viz_arena_take(launch, VIZ_ARENA_TEXT, bytes);
    if (!printed)
        return;
    VizPrinted header = {viz_thread_rank(launch, element), phase, value_count, (int64_t)bytes};
    *printed = header;
    VizScalar *copies = (VizScalar *)(printed + 1);
    for (int i = 0; i < value_count; i++)
        copies[i] = values[i];
    VIZ_COPY(copies + value_count, format, (size_t)length + 1);
}

VIZ_SERVICE void viz_print(VizWorker *worker, int phase, int64_t element, const char *format, const VizScalar *values)
{
    viz_log_text(worker->launch, phase, element, format, values);
}

VIZ_SERVICE bool viz_birth(VizWorker *worker, int64_t parent, const VizScalar *state)
{
    const VizStrandsOnDevice *strands = &worker->launch->strands;
    VizBirth *birth = (VizBirth *)viz_arena_take(worker->launch, VIZ_ARENA_BIRTHS, (size_t)strands->birth_bytes);
    return birth && viz_record_birth(worker, birth, strands->columns, strands->column_count, state,
                                     viz_thread_rank(worker->launch, parent), strands->birth_counts);
}
