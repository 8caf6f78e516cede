/* Making the sequences that one rank's strands have kept known to every rank. */
#include "blocks/ranks.h"
#include "blocks/writes.h"
#include "device/device.h"
#include <stdlib.h>
#include <string.h>

/* The strands' sequences travel end to end in one array. `lengths` is every rank's already. */
static bool share_elements(const VizWork *work, VizSlice *slices, const int32_t *lengths, size_t element_bytes,
                           VizDivision slots, VizDivision packed)
{
    VizWorld *world = work->world;
    for (int i = 0; i < slots.count; i++) {
        packed.cuts[i + 1] = packed.cuts[i];
        for (int64_t slot = slots.cuts[i]; slot < slots.cuts[i + 1]; slot++)
            packed.cuts[i + 1] += lengths[slot];
    }
    VizArray *all = viz_array_new(world, VIZ_UINT8, (int)element_bytes, packed.cuts[slots.count]);
    bool ok = all != NULL;
    for (int has_come = 0; ok && has_come < 2; has_come++) {
        for (int i = 0; i < slots.count; i++) {
            bool is_own = i % viz_rank_count(world) == viz_rank(world);
            char *next = viz_array_address(all, packed.cuts[i]);
            for (int64_t slot = slots.cuts[i]; ok && is_own != has_come && slot < slots.cuts[i + 1]; slot++) {
                VizSlice sequence = {.data = next, .length = lengths[slot]};
                if (has_come)
                    ok = viz_slice_keep(world->device->workers, &slices[slot], sequence, element_bytes) ||
                         viz_fail_memory(world);
                else if (lengths[slot] > 0)
                    memcpy(next, slices[slot].data, (size_t)lengths[slot] * element_bytes);
                next += (size_t)lengths[slot] * element_bytes;
            }
        }
        ok = ok && (has_come || viz_share_own(all, packed));
    }
    viz_clear_scratch(world->device->workers);
    viz_array_release(all);
    return ok;
}

static size_t element_bytes_of(VizWorld *world, const VizArray *column)
{
    const VizStrandType *strand = world->program->strand;
    for (int number = 0;; number++) {
        VizArray *candidate = viz_strands_column(world, number);
        viz_array_release(candidate);
        if (candidate == column)
            return viz_sample_bytes(strand->columns[number].type) * (size_t)strand->columns[number].width;
    }
}

bool viz_share_kept(const VizWork *work, VizArray *column, VizDivision slots)
{
    if (column->length == 0)
        return true;
    VizSlice *slices = column->data;
    VizArray *lengths = viz_array_new(work->world, VIZ_INT32, 1, work->length);
    VizDivision packed;
    bool ok = viz_new_division(work->world, slots.count, &packed) && lengths;
    for (int64_t slot = 0; ok && slot < work->length; slot++)
        ((int32_t *)lengths->data)[slot] = slices[slot].length;
    ok = ok && viz_share_own(lengths, slots) &&
         share_elements(work, slices, lengths->data, element_bytes_of(work->world, column), slots, packed);
    free(packed.cuts);
    viz_array_release(lengths);
    return ok;
}
