/* Each thread logs the births that it sees, and counts them by parent. A scan of those counts then gives every birth
 * its slot. */
#include "viz/births.h"
#include "data/text.h"
#include "device/slices.h"
#include "strands/state.h"

#include <stdlib.h>
#include <string.h>

enum {
    FIRST_CAPACITY = 64,
    WORK_BYTES = 24,      /* for each strand: its birth count, and the arrays that move it */
    QUERY_WORK_BYTES = 64 /* and its part of the grid */
};

static size_t birth_bytes(const VizStrandType *type)
{
    size_t bytes = sizeof(VizBirth);
    for (int i = 1; i < type->column_count; i++)
        bytes += viz_birth_entry_bytes(&type->columns[i]);
    return bytes;
}

static size_t state_bytes(const VizStrandType *type)
{
    size_t bytes = 0;
    for (int i = 0; i < type->column_count; i++)
        bytes += viz_column_entry_bytes(&type->columns[i]);
    return bytes;
}

/* All that a strand will need, with its spare columns, room for all to grow, and the copy that neighbours read. */
static size_t lifetime_bytes(const VizStrandType *type)
{
    size_t bytes = 3 * state_bytes(type) + 2 * WORK_BYTES;
    return type->position_dimension > 0 ? bytes + state_bytes(type) + QUERY_WORK_BYTES : bytes;
}

static bool tell_accelerator(VizStrands *strands, VizAccelerator *accelerator)
{
    const VizStrandType *type = strands->type;
    size_t bytes = (size_t)type->column_count * sizeof *type->columns;
    if (!strands->column_table &&
        !(viz_strands_reserve(strands, &strands->column_table, VIZ_UINT8, 1, (int64_t)bytes) &&
          viz_remote_copy(strands->world, viz_to_write(strands->column_table), type->columns, bytes, VIZ_UPLOAD)))
        return false;
    accelerator->strands.columns = viz_to_read(strands->column_table);
    accelerator->strands.column_count = type->column_count;
    accelerator->strands.birth_bytes = (int64_t)birth_bytes(type);
    accelerator->strands.birth_counts = viz_to_write(strands->birth_counts);
    accelerator->birth_counts = strands->birth_counts;
    return true;
}

bool viz_births_prepare(VizStrands *strands)
{
    if (strands->type->is_grid || strands->type->schedule != VIZ_LOCKSTEP)
        return true;
    if (!viz_strands_reserve(strands, &strands->birth_counts, VIZ_INT32, 1, strands->slot_count))
        return false;
    viz_fill(strands->device, viz_to_write(strands->birth_counts), 0, strands->slot_count, sizeof(int32_t));
    return !strands->device->accelerator || tell_accelerator(strands, strands->device->accelerator);
}

/* This is where a population that outgrows the machine must stop, since only here is the `new` known. */
static bool grow_log(VizStrands *strands, VizThreadLog *log)
{
    const VizStrandType *type = strands->type;
    int64_t added = log->birth_capacity / 2 + FIRST_CAPACITY;
    int64_t capacity = log->birth_capacity + added;
    if (strands->slot_count + atomic_fetch_add(&strands->promised, added) + added > INT32_MAX)
        return false;
    size_t claim = (size_t)added * (birth_bytes(type) + lifetime_bytes(type));
    /* The step's first birth also pays for moving the older strands to larger columns. */
    if (!atomic_exchange(&strands->has_births, true))
        claim += (size_t)strands->slot_count * (2 * state_bytes(type) + WORK_BYTES);
    if (!viz_budget_claim(&strands->device->budget, claim))
        return false;
    log->claimed_bytes += claim;
    char *births = realloc(log->births, (size_t)capacity * birth_bytes(type));
    if (!births)
        return false;
    log->births = births;
    log->birth_capacity = capacity;
    return true;
}

static void free_sequences(const VizStrands *strands, VizBirth *birth)
{
    char *entry = (char *)(birth + 1);
    for (int i = 1; i < strands->type->column_count; entry += viz_birth_entry_bytes(&strands->type->columns[i++]))
        if (strands->type->columns[i].is_dynamic)
            viz_slice_free(&strands->device->budget, (VizSlice *)entry);
}

/* A parent's own births arrive in their order. */
bool viz_birth(VizWorker *worker, int64_t parent, const VizScalar *state)
{
    VizStrands *strands = worker->device->world->strands;
    const VizStrandType *type = strands->type;
    VizThreadLog *log = &strands->logs[worker->thread];
    if (log->birth_count == log->birth_capacity && !grow_log(strands, log))
        return false;
    size_t bytes = birth_bytes(type);
    VizBirth *birth = memset(log->births + (size_t)log->birth_count * bytes, 0, bytes);
    if (!viz_record_birth(worker, birth, type->columns, type->column_count, state, viz_rank_of(worker, parent),
                          strands->birth_counts->data)) {
        free_sequences(strands, birth);
        return false;
    }
    log->birth_count++;
    return true;
}

static void place_births(const VizStrands *strands, int64_t first_slot, const char *births, int64_t count)
{
    size_t offset = sizeof(VizBirth);
    for (int i = 1; i < strands->type->column_count; offset += viz_birth_entry_bytes(&strands->type->columns[i++])) {
        size_t bytes = viz_column_entry_bytes(&strands->type->columns[i]);
        VIZ_RUN(strands->device, place_births, count,
                (char *)viz_to_write(strands->columns[i]) + (size_t)first_slot * bytes, births,
                birth_bytes(strands->type), offset, bytes, viz_to_read(strands->birth_counts));
    }
}

static void clear_log(VizStrands *strands, VizThreadLog *log)
{
    free(log->births);
    viz_budget_return(&strands->device->budget, log->claimed_bytes);
    log->births = NULL;
    log->birth_count = log->birth_capacity = 0;
    log->claimed_bytes = 0;
}

static int64_t birth_count(const VizStrands *strands)
{
    const VizAccelerator *accelerator = strands->device->accelerator;
    int64_t count = accelerator ? accelerator->taken[VIZ_ARENA_BIRTHS] / (int64_t)birth_bytes(strands->type) : 0;
    for (int thread = 0; thread < strands->log_count; thread++)
        count += strands->logs[thread].birth_count;
    return count;
}

/* An accelerator learns that births do not fit only now, so the message names the program's first `new`. */
static bool fail_births(VizWorld *world)
{
    int site = 0;
    while (site < world->program->site_count && world->program->sites[site].kind != VIZ_FAULT_BIRTHS)
        site++;
    return site < world->program->site_count && viz_fail_at_site(world, site, 0, 0, NULL);
}

static bool add_births(VizStrands *strands, int64_t parent_count)
{
    VizAccelerator *accelerator = strands->device->accelerator;
    int64_t count = birth_count(strands), first_slot = strands->slot_count;
    if (count == 0)
        return true;
    if (first_slot + count > INT32_MAX)
        return fail_births(strands->world);
    viz_sum_in_place(strands->device, viz_to_write(strands->birth_counts), parent_count);
    if (!viz_strands_extend(strands, count))
        return fail_births(strands->world);
    viz_fill(strands->device, viz_statuses(strands) + first_slot, VIZ_NEWBORN, count, 1);
    if (accelerator) {
        place_births(strands, first_slot, accelerator->arenas[VIZ_ARENA_BIRTHS].start, count);
        accelerator->taken[VIZ_ARENA_BIRTHS] = 0;
    }
    for (int thread = 0; thread < strands->log_count; thread++) {
        place_births(strands, first_slot, strands->logs[thread].births, strands->logs[thread].birth_count);
        clear_log(strands, &strands->logs[thread]);
    }
    strands->active_count += count;
    strands->promised = 0;
    strands->has_births = false;
    return viz_births_prepare(strands);
}

bool viz_strands_settle(VizStrands *strands)
{
    int64_t parent_count = strands->slot_count;
    return viz_strands_recount(strands->world) && viz_strands_drop_dead(strands) && add_births(strands, parent_count);
}

void viz_births_free(VizStrands *strands)
{
    for (int thread = 0; thread < strands->log_count; thread++) {
        VizThreadLog *log = &strands->logs[thread];
        size_t bytes = birth_bytes(strands->type);
        for (int64_t number = 0; number < log->birth_count; number++)
            free_sequences(strands, (VizBirth *)(log->births + (size_t)number * bytes));
        clear_log(strands, log);
    }
}
