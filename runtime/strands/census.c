/* Which strands are active, stable and dead. */
#include "device/slices.h"
#include "strands/state.h"

bool viz_strands_recount(VizWorld *world)
{
    VizStrands *strands = world->strands;
    int64_t stable_and_dead[2] = {0, 0};
    /* Strands that keep no status have all run to their end. */
    if (strands->columns[0]->length == 0)
        stable_and_dead[0] = strands->slot_count;
    else
        VIZ_RUN_TALLY(strands->device, census, strands->slot_count, stable_and_dead, viz_statuses(strands));
    strands->stable_count = stable_and_dead[0];
    strands->active_count = strands->slot_count - stable_and_dead[0] - stable_and_dead[1];
    return !viz_is_broken(world);
}

int64_t viz_strands_count(VizWorld *world, VizStrandSet set)
{
    const VizStrands *strands = world->strands;
    if (!strands)
        return 0;
    return (set != VIZ_SET_STABLE ? strands->active_count : 0) + (set != VIZ_SET_ACTIVE ? strands->stable_count : 0);
}

static void list_in_creation_order(const VizStrands *strands, VizArray *slots)
{
    VIZ_RUN(strands->device, invert, strands->slot_count, viz_to_read(strands->ranks), viz_to_write(slots));
}

/* Lists the slots whose status is in a set, visiting them in an order if there is one. */
static bool select_slots(VizStrands *strands, unsigned set, VizArray *order, VizArray *slots)
{
    if (!viz_strands_reserve(strands, &strands->flags, VIZ_INT32, 1, strands->slot_count))
        return false;
    viz_select(strands->device, strands->slot_count,
               (VizPass_select){viz_statuses(strands), set, viz_to_read(order), viz_to_write(strands->flags),
                                viz_to_write(slots)});
    return true;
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
    if (strands->ranks) {
        if (!viz_strands_reserve(strands, &strands->order, VIZ_INT32, 1, strands->slot_count))
            return NULL;
        list_in_creation_order(strands, strands->order);
    }
    return select_slots(strands, statuses[set], strands->ranks ? strands->order : NULL, members) ? members : NULL;
}

/* An accelerator collects them later. */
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
    int32_t *order = viz_to_write(strands->order);
    if (!device->accelerator)
        viz_parallel_chunks(device, count, free_sequences_of_dead, strands);
    if (strands->ranks) {
        VIZ_RUN(device, mark_living, count, viz_statuses(strands), viz_to_write(strands->ranks), order);
        viz_sum_in_place(device, order, count);
        VIZ_RUN(device, renumber, count, NULL, viz_to_write(strands->ranks), order);
    }
    return select_slots(strands, VIZ_LIVING_STATUSES, NULL, strands->order) &&
           viz_strands_reorder(strands, order, strands->active_count + strands->stable_count);
}
