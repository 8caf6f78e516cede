/* Returning strands to the slots that they had, for a global block that holds handles while they are indexed. */
#include "strands/state.h"

VizArray *viz_strands_arrangement(VizWorld *world)
{
    const VizStrands *strands = world->strands;
    int64_t count = strands->slot_count;
    if (strands->ranks)
        return viz_array_copy(world, strands->ranks, count);
    VizArray *ranks = viz_padded_array(world, VIZ_INT32, 1, count);
    if (ranks)
        VIZ_RUN(strands->device, number, count, viz_to_write(ranks), 0);
    return ranks;
}

bool viz_strands_rearrange(VizWorld *world, VizArray *arrangement)
{
    VizStrands *strands = world->strands;
    int64_t count = strands->slot_count;
    VizArray *work = viz_padded_array(world, VIZ_INT32, 1, 2 * count);
    if (!work)
        return false;
    int32_t *slot_of_rank = viz_to_write(work), *order = slot_of_rank + count;
    VIZ_RUN(strands->device, invert, count, viz_to_read(strands->ranks), slot_of_rank);
    VIZ_RUN(strands->device, gather, count, viz_to_read(arrangement), 1,
            {{order, slot_of_rank, sizeof *order, sizeof *order}});
    bool ok = count == 0 || viz_strands_reorder(strands, order, count);
    viz_array_release(work);
    return ok;
}
