/* Each thread logs the births that it sees, and counts them by parent. A scan of those counts then gives every birth
 * its slot. */
#include "device/slices.h"
#include "strands/state.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    int32_t parent_rank;
    int32_t elder_siblings;
    VizScalar entries[]; /* the columns after the status, each as it is stored, in as many of these as it needs */
} Birth;

enum {
    FIRST_CAPACITY = 64,
    WORK_BYTES = 24,      /* for each strand: its birth count, and the arrays that move it */
    QUERY_WORK_BYTES = 64 /* and its part of the grid */
};

static size_t entry_words(const VizColumn *column)
{
    return (viz_column_entry_bytes(column) + sizeof(VizScalar) - 1) / sizeof(VizScalar);
}

static size_t birth_bytes(const VizStrandType *type)
{
    size_t bytes = sizeof(Birth);
    for (int i = 1; i < type->column_count; i++)
        bytes += entry_words(&type->columns[i]) * sizeof(VizScalar);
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

bool viz_births_prepare(VizStrands *strands)
{
    if (strands->type->is_grid || strands->type->schedule != VIZ_LOCKSTEP)
        return true;
    if (!viz_strands_reserve(strands, &strands->birth_counts, VIZ_INT32, 1, strands->slot_count))
        return false;
    viz_parallel_fill(strands->device, strands->birth_counts->data, 0, strands->slot_count, sizeof(int32_t));
    return true;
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

static void free_sequences(const VizStrands *strands, Birth *birth)
{
    VizScalar *entry = birth->entries;
    for (int i = 1; i < strands->type->column_count; i++) {
        if (strands->type->columns[i].is_dynamic)
            viz_slice_free(&strands->device->budget, (VizSlice *)entry);
        entry += entry_words(&strands->type->columns[i]);
    }
}

/* The phase adds nothing, since a parent's own births arrive in their order. */
bool viz_birth(VizWorker *worker, int phase, int64_t parent, const VizScalar *state)
{
    (void)phase;
    VizStrands *strands = worker->device->world->strands;
    const VizStrandType *type = strands->type;
    VizThreadLog *log = &strands->logs[worker->thread];
    if (log->birth_count == log->birth_capacity && !grow_log(strands, log))
        return false;
    size_t bytes = birth_bytes(type);
    Birth *birth = memset(log->births + (size_t)log->birth_count * bytes, 0, bytes);
    VizScalar *entry = birth->entries;
    for (int i = 1; i < type->column_count; i++) {
        const VizColumn *column = &type->columns[i];
        if (!column->is_dynamic) {
            viz_sample_store(entry, column->type, 0, state[i - 1]);
        } else if (!viz_slice_keep(worker, (VizSlice *)entry, *state[i - 1].slice, viz_column_value_bytes(column))) {
            free_sequences(strands, birth);
            return false;
        }
        entry += entry_words(column);
    }
    birth->parent_rank = (int32_t)viz_rank_of(worker, parent);
    birth->elder_siblings = ((int32_t *)strands->birth_counts->data)[birth->parent_rank]++;
    log->birth_count++;
    return true;
}

typedef struct {
    const VizStrands *strands;
    const char *births;
    int64_t first_slot;
} Placement;

static void place_chunk(void *context, VizChunk chunk)
{
    const Placement *placement = context;
    const VizStrands *strands = placement->strands;
    const int32_t *births_before = strands->birth_counts->data;
    size_t bytes = birth_bytes(strands->type);
    for (int64_t number = chunk.begin; number < chunk.end; number++) {
        const Birth *birth = (const Birth *)(placement->births + (size_t)number * bytes);
        size_t slot = (size_t)(placement->first_slot + births_before[birth->parent_rank] + birth->elder_siblings);
        viz_statuses(strands)[slot] = VIZ_NEWBORN;
        const VizScalar *entry = birth->entries;
        for (int i = 1; i < strands->type->column_count; i++) {
            size_t entry_bytes = viz_column_entry_bytes(&strands->type->columns[i]);
            memcpy((char *)strands->columns[i]->data + slot * entry_bytes, entry, entry_bytes);
            entry += entry_words(&strands->type->columns[i]);
        }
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

static bool add_births(VizStrands *strands, int64_t parent_count)
{
    int64_t count = viz_parallel_scan(strands->device, strands->birth_counts->data, parent_count);
    Placement placement = {.strands = strands, .first_slot = strands->slot_count};
    if (!viz_strands_extend(strands, count))
        return false;
    for (int thread = 0; thread < strands->log_count; thread++) {
        VizThreadLog *log = &strands->logs[thread];
        placement.births = log->births;
        viz_parallel_chunks(strands->device, log->birth_count, place_chunk, &placement);
        clear_log(strands, log);
    }
    strands->active_count += count;
    strands->promised = 0;
    strands->has_births = false;
    return viz_births_prepare(strands);
}

bool viz_strands_settle(VizStrands *strands)
{
    int64_t parent_count = strands->slot_count;
    return viz_strands_recount(strands->world) && viz_strands_drop_dead(strands) &&
           (!strands->has_births || add_births(strands, parent_count));
}

void viz_births_free(VizStrands *strands)
{
    for (int thread = 0; thread < strands->log_count; thread++) {
        VizThreadLog *log = &strands->logs[thread];
        size_t bytes = birth_bytes(strands->type);
        for (int64_t number = 0; number < log->birth_count; number++)
            free_sequences(strands, (Birth *)(log->births + (size_t)number * bytes));
        clear_log(strands, log);
    }
}
