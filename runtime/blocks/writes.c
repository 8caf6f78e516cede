#include "blocks/writes.h"
#include "blocks/ranks.h"
#include "device/device.h"
#include <stdlib.h>
#include <string.h>

bool viz_watch_writes(const VizWork *work, VizArray **before)
{
    for (int i = 0; i < work->launch.kernel->array_count; i++) {
        const VizArray *array = work->launch.arrays[i];
        if (work->launch.kernel->accesses[i] == VIZ_SCATTERS &&
            !(before[i] = viz_array_copy(work->world, array, array->length)))
            return false;
    }
    return true;
}

static bool divide(VizArray *array, VizDivision division)
{
    return viz_array_only_on(array, false) && viz_make_partial(array) && viz_set_division(array, division);
}

static bool share_own(VizArray *array, VizDivision division)
{
    return array->length == 0 || (divide(array, division) && viz_array_complete(array));
}

static void toggle(VizArray *array, const VizArray *by)
{
    uint8_t *bytes = array->data;
    const uint8_t *others = by->data;
    for (size_t i = 0, count = viz_span_bytes(array, viz_whole_span(array)); i < count; i++)
        bytes[i] ^= others[i];
}

/* Each rank knows the bits that it changed, and all started alike. */
static bool share_scattered(VizArray *array, const VizArray *before)
{
    toggle(array, before);
    bool ok = viz_pool_words(array->handle.world, array->data, (size_t)(array->length * array->width),
                             viz_sample_bytes(array->type));
    toggle(array, before);
    return ok;
}

/* Each rank has filled the sequence from its first element's start, so it stays divided there. */
static bool share_appended(const VizWork *work, VizArray *array, VizDivision slabs)
{
    VizWorld *world = work->world;
    const VizArray *starts = work->launch.arrays[work->launch.kernel->starts];
    VizSpan own = viz_stretch(slabs, viz_rank(world));
    int64_t start =
        viz_span_is_empty(own) ? -1 : viz_sample_load(viz_array_base(starts), starts->type, own.begin).integer;
    VizDivision filled = {slabs.count, 0, calloc((size_t)slabs.count + 1, sizeof(int64_t))};
    bool ok = (filled.cuts || viz_fail_memory(world)) && viz_agree(world, start);
    for (int rank = slabs.count; ok && rank >= 0; rank--)
        filled.cuts[rank] = rank == slabs.count                    ? array->length
                            : world->ranks->notes[rank].number < 0 ? filled.cuts[rank + 1]
                                                                   : world->ranks->notes[rank].number;
    ok = ok && divide(array, filled);
    free(filled.cuts);
    return ok;
}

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
        ok = ok && (has_come || share_own(all, packed));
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

static bool share_kept(const VizWork *work, VizArray *column, VizDivision slots)
{
    if (column->length == 0)
        return true;
    VizSlice *slices = column->data;
    VizArray *lengths = viz_array_new(work->world, VIZ_INT32, 1, work->length);
    VizDivision packed = {slots.count, 0, calloc((size_t)slots.count + 1, sizeof(int64_t))};
    bool ok = lengths && (packed.cuts || viz_fail_memory(work->world));
    for (int64_t slot = 0; ok && slot < work->length; slot++)
        ((int32_t *)lengths->data)[slot] = slices[slot].length;
    ok = ok && share_own(lengths, slots) &&
         share_elements(work, slices, lengths->data, element_bytes_of(work->world, column), slots, packed);
    free(packed.cuts);
    viz_array_release(lengths);
    return ok;
}

bool viz_share_writes(const VizWork *work, VizDivision division, VizArray *const *before)
{
    bool ok = true;
    for (int i = 0; ok && i < work->launch.kernel->array_count; i++) {
        VizArray *array = work->launch.arrays[i];
        VizAccess access = work->launch.kernel->accesses[i];
        ok = access == VIZ_WRITES_OWN ? share_own(array, division)
             : access == VIZ_KEEPS    ? share_kept(work, array, division)
             : access == VIZ_APPENDS  ? share_appended(work, array, division)
                                      : access == VIZ_READS || share_scattered(array, before[i]);
    }
    return ok;
}
