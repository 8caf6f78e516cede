/* Returning strands to the slots that they had, for a global block that holds handles while they are indexed. */
#include "strands/state.h"

static int32_t rank_in(const VizStrands *strands, int32_t slot)
{
    return strands->ranks ? ((const int32_t *)strands->ranks->data)[slot] : slot;
}

VizArray *viz_strands_arrangement(VizWorld *world)
{
    const VizStrands *strands = world->strands;
    VizArray *ranks = viz_array_new(world, VIZ_INT32, 1, strands->slot_count);
    for (int32_t slot = 0; ranks && slot < strands->slot_count; slot++)
        ((int32_t *)ranks->data)[slot] = rank_in(strands, slot);
    return ranks;
}

bool viz_strands_rearrange(VizWorld *world, const VizArray *arrangement)
{
    VizStrands *strands = world->strands;
    int64_t count = strands->slot_count;
    VizArray *work = viz_array_new(world, VIZ_INT32, 1, 2 * count);
    if (!work)
        return false;
    int32_t *slot_of_rank = work->data, *order = slot_of_rank + count;
    for (int32_t slot = 0; slot < count; slot++)
        slot_of_rank[rank_in(strands, slot)] = slot;
    for (int32_t slot = 0; slot < count; slot++)
        order[slot] = slot_of_rank[((const int32_t *)arrangement->data)[slot]];
    bool ok = count == 0 || viz_strands_reorder(strands, order, count);
    viz_array_release(work);
    return ok;
}
