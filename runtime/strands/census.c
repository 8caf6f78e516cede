/* Which strands are active, stable and dead. */
#include "device/slices.h"
#include "strands/state.h"

typedef struct {
    const uint8_t *statuses;
    _Atomic int64_t stable, dead;
} Census;

static void count_chunk(void *context, VizChunk chunk)
{
    enum { RUN = 128 }; /* its counts fit in a byte, and its fixed length lets the loop use whole vectors */
    Census *census = context;
    const uint8_t *status = census->statuses + chunk.begin;
    const uint8_t *end = census->statuses + chunk.end;
    int64_t stable = 0;
    int64_t dead = 0;
    for (; end - status >= RUN; status += RUN) {
        uint8_t run_stable = 0;
        uint8_t run_dead = 0;
        for (int i = 0; i < RUN; i++) {
            run_stable += status[i] == VIZ_STABLE;
            run_dead += status[i] == VIZ_DEAD;
        }
        stable += run_stable;
        dead += run_dead;
    }
    for (; status < end; status++) {
        stable += *status == VIZ_STABLE;
        dead += *status == VIZ_DEAD;
    }
    if (stable > 0)
        census->stable += stable;
    if (dead > 0)
        census->dead += dead;
}

bool viz_strands_recount(VizWorld *world)
{
    VizStrands *strands = world->strands;
    Census census = {.statuses = viz_statuses(strands)};
    /* Strands that keep no status have all run to their end. */
    if (strands->columns[0]->length == 0)
        census.stable = strands->slot_count;
    else
        viz_parallel_chunks(strands->device, strands->slot_count, count_chunk, &census);
    strands->stable_count = census.stable;
    strands->active_count = strands->slot_count - census.stable - census.dead;
    return true;
}

int64_t viz_strands_count(VizWorld *world, VizStrandSet set)
{
    const VizStrands *strands = world->strands;
    if (!strands)
        return 0;
    return (set != VIZ_SET_STABLE ? strands->active_count : 0) + (set != VIZ_SET_ACTIVE ? strands->stable_count : 0);
}

typedef struct {
    const int32_t *ranks;
    int32_t *slots;
} Inversion;

static void invert_chunk(void *context, VizChunk chunk)
{
    const Inversion *inversion = context;
    for (int64_t slot = chunk.begin; slot < chunk.end; slot++)
        inversion->slots[inversion->ranks ? inversion->ranks[slot] : slot] = (int32_t)slot;
}

static void list_in_creation_order(const VizStrands *strands, VizArray *slots)
{
    Inversion inversion = {.ranks = strands->device->strand_ranks, .slots = slots->data};
    viz_parallel_chunks(strands->device, strands->slot_count, invert_chunk, &inversion);
}

VizArray *viz_strands_members(VizWorld *world, VizStrandSet set)
{
    static const unsigned statuses[] = {[VIZ_SET_ALL] = VIZ_LIVING_STATUSES,
                                        [VIZ_SET_ACTIVE] = VIZ_ACTIVE_STATUSES,
                                        [VIZ_SET_STABLE] = VIZ_STABLE_STATUSES};
    VizStrands *strands = world->strands;
    VizArray *members = viz_padded_array(world, VIZ_INT32, 1, viz_strands_count(world, set));
    if (!members || members->length == 0)
        return members;
    if (members->length == strands->slot_count) {
        list_in_creation_order(strands, members);
        return members;
    }
    const int32_t *order = NULL;
    if (strands->ranks) {
        if (!viz_strands_reserve(strands, &strands->order, VIZ_INT32, 1, strands->slot_count))
            return NULL;
        list_in_creation_order(strands, strands->order);
        order = strands->order->data;
    }
    viz_parallel_select(strands->device, viz_statuses(strands), statuses[set], order, strands->slot_count,
                        members->data);
    return members;
}

static void mark_living_ranks(void *context, VizChunk chunk)
{
    const VizStrands *strands = context;
    const int32_t *ranks = strands->ranks->data;
    const uint8_t *statuses = viz_statuses(strands);
    int32_t *is_living = strands->order->data;
    for (int64_t slot = chunk.begin; slot < chunk.end; slot++)
        is_living[ranks[slot]] = statuses[slot] != VIZ_DEAD;
}

static void renumber_ranks(void *context, VizChunk chunk)
{
    const VizStrands *strands = context;
    int32_t *ranks = strands->ranks->data;
    const int32_t *living_before = strands->order->data;
    for (int64_t slot = chunk.begin; slot < chunk.end; slot++)
        ranks[slot] = living_before[ranks[slot]];
}

static void free_sequences_of_dead(void *context, VizChunk chunk)
{
    const VizStrands *strands = context;
    const uint8_t *statuses = viz_statuses(strands);
    for (int i = 0; i < strands->type->column_count; i++) {
        if (!strands->type->columns[i].is_dynamic)
            continue;
        VizSlice *homes = strands->columns[i]->data;
        for (int64_t slot = chunk.begin; slot < chunk.end; slot++)
            if (statuses[slot] == VIZ_DEAD)
                viz_slice_free(&strands->device->budget, &homes[slot]);
    }
}

bool viz_strands_drop_dead(VizStrands *strands)
{
    VizDevice *device = strands->device;
    int64_t count = strands->slot_count;
    if (strands->active_count + strands->stable_count == count)
        return true;
    if (!viz_strands_reserve(strands, &strands->order, VIZ_INT32, 1, count))
        return false;
    int32_t *order = strands->order->data;
    viz_parallel_chunks(device, count, free_sequences_of_dead, strands);
    if (strands->ranks) {
        viz_parallel_chunks(device, count, mark_living_ranks, strands);
        viz_parallel_scan(device, order, count);
        viz_parallel_chunks(device, count, renumber_ranks, strands);
    }
    int64_t living = viz_parallel_select(device, viz_statuses(strands), VIZ_LIVING_STATUSES, NULL, count, order);
    return viz_strands_reorder(strands, order, living);
}
