#include "blocks/writes.h"
#include "blocks/ranks.h"
#include "device/device.h"
#include <stdlib.h>
#include <string.h>

enum { COMPARED_BYTES = 4096 };

/* The bytes from `first` on, up to so many, against those that were there before; NULL stands for zeros. */
static bool is_unchanged(const VizArray *array, const VizArray *before, size_t first, size_t count)
{
    static const char zeros[COMPARED_BYTES];
    return memcmp((const char *)array->data + first, before ? (const char *)before->data + first : zeros, count) == 0;
}

/* The least stretch that holds every element that has changed. */
static VizSpan changed_span(const VizArray *array, const VizArray *before)
{
    size_t begin = 0, end = viz_span_bytes(array, viz_whole_span(array)), element = viz_array_element_bytes(array);
    for (size_t step = COMPARED_BYTES; step > 0; step /= COMPARED_BYTES) {
        while (end - begin >= step && is_unchanged(array, before, begin, step))
            begin += step;
        while (end - begin >= step && is_unchanged(array, before, end - step, step))
            end -= step;
    }
    return begin == end ? (VizSpan){0} : (VizSpan){(int64_t)(begin / element), (int64_t)((end - 1) / element + 1)};
}

bool viz_is_all_zero(const VizArray *array)
{
    size_t bytes = viz_span_bytes(array, viz_whole_span(array));
    for (size_t first = 0; first < bytes; first += COMPARED_BYTES)
        if (!is_unchanged(array, NULL, first, bytes - first < COMPARED_BYTES ? bytes - first : COMPARED_BYTES))
            return false;
    return true;
}

bool viz_watch_writes(const VizWork *work, VizArray **before)
{
    for (int i = 0; i < work->launch.kernel->array_count; i++) {
        VizArray *array = work->launch.arrays[i];
        if (work->launch.kernel->accesses[i] != VIZ_SCATTERS)
            continue;
        if (!viz_array_to_host(array) ||
            (!viz_is_all_zero(array) && !(before[i] = viz_array_copy(work->world, array, array->length))))
            return false;
    }
    return true;
}

static bool divide(VizArray *array, VizDivision division)
{
    return viz_array_only_on(array, false) && viz_make_partial(array) && viz_set_division(array, division);
}

bool viz_share_own(VizArray *array, VizDivision division)
{
    return array->length == 0 || (divide(array, division) && viz_array_complete(array));
}

/* After a meeting whose notes give where each rank's elements start, or -1 if it has none. */
static bool divide_at_notes(VizArray *array)
{
    VizWorld *world = array->handle.world;
    int count = viz_rank_count(world);
    VizDivision division;
    if (!viz_new_division(world, count, &division))
        return false;
    division.cuts[count] = array->length;
    for (int rank = count - 1; rank > 0; rank--) {
        int64_t start = world->ranks->notes[rank].number;
        division.cuts[rank] = start < 0 ? division.cuts[rank + 1] : start;
    }
    bool ok = divide(array, division);
    free(division.cuts);
    return ok;
}

static void toggle(VizArray *array, const VizArray *by, VizSpan span)
{
    uint8_t *bytes = (uint8_t *)viz_array_address(array, span.begin);
    const uint8_t *others = by ? (const uint8_t *)viz_array_address(by, span.begin) : NULL;
    for (size_t i = 0, count = by ? viz_span_bytes(array, span) : 0; i < count; i++)
        bytes[i] ^= others[i];
}

/* All ranks started alike. If each has changed only a stretch after those of the ranks before it, the array stays
 * divided there. Otherwise they pool the bits that they have changed. */
static bool share_scattered(VizArray *array, const VizArray *before)
{
    VizWorld *world = array->handle.world;
    VizSpan own = changed_span(array, before), all = {0};
    if (!viz_meet(world, (VizNote){VIZ_ARRIVED, viz_span_is_empty(own) ? -1 : own.begin, {own}}))
        return false;
    bool are_in_order = true;
    for (int rank = 0; rank < viz_rank_count(world); rank++) {
        VizSpan changed = world->ranks->notes[rank].asked[0];
        are_in_order &= viz_span_is_empty(changed) || changed.begin >= all.end;
        all = viz_span_hull(all, changed);
    }
    if (are_in_order)
        return viz_span_is_empty(all) || divide_at_notes(array);
    toggle(array, before, all);
    bool ok = viz_pool_words(world, viz_array_address(array, all.begin), (size_t)(viz_span_length(all) * array->width),
                             viz_sample_bytes(array->type));
    toggle(array, before, all);
    return ok;
}

/* Each rank has filled the sequence from its first element's start, so it stays divided there. */
static bool share_appended(const VizWork *work, VizArray *array, VizDivision slabs)
{
    const VizArray *starts = work->launch.arrays[work->launch.kernel->starts];
    VizSpan own = viz_stretch(slabs, viz_rank(work->world));
    int64_t start =
        viz_span_is_empty(own) ? -1 : viz_sample_load(viz_array_base(starts), starts->type, own.begin).integer;
    return viz_agree(work->world, start) && divide_at_notes(array);
}

bool viz_share_writes(const VizWork *work, VizDivision division, VizArray *const *before)
{
    bool ok = true;
    for (int i = 0; ok && i < work->launch.kernel->array_count; i++) {
        VizArray *array = work->launch.arrays[i];
        VizAccess access = work->launch.kernel->accesses[i];
        ok = access == VIZ_WRITES_OWN ? viz_share_own(array, division)
             : access == VIZ_KEEPS    ? viz_share_kept(work, array, division)
             : access == VIZ_APPENDS  ? share_appended(work, array, division)
                                      : access == VIZ_READS || share_scattered(array, before[i]);
    }
    return ok;
}
