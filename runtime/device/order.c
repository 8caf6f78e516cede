/* The stable order of keys. Each key has an entry, a word of 64 bits that is never negative: its place is in the low
 * bits, and above that is a digit, with as much of the key as fits. Sorting the entries sorts by digit and then by
 * place. Keys whose digits tie are sorted again by a digit that is made for them alone. */
#include "accelerator/accelerator.h"
#include "blocks/sorts.h"
#include "device/quicksort.h"
#include "viz/primitives.h"

#include <inttypes.h>

enum { ENTRY_BITS = 63 };

typedef struct {
    const VizSorter *for_keys, *for_entries;
    const char *numbers;
    int width;
    bool is_real;
    int place_bits;
    int64_t place_mask;
} Keys;

/* Keys that are equal before some component. */
typedef struct {
    const Keys *keys;
    int64_t *entries;
    int64_t count;
    int component;
    bool has_places; /* otherwise these are all the keys, and their entries are still to be written */
} Group;

static int bits_in(uint64_t number)
{
    return number ? 64 - __builtin_clzll(number) : 0;
}

static VizKeyColumn column_of(const Group *group, VizChunk chunk)
{
    const Keys *keys = group->keys;
    return (VizKeyColumn){.numbers = keys->numbers + (size_t)group->component * keys->for_keys->word_bytes,
                          .width = keys->width,
                          .is_real = keys->is_real,
                          .count = chunk.end - chunk.begin,
                          .first_place = chunk.begin,
                          .entries = group->has_places ? group->entries + chunk.begin : NULL,
                          .place_mask = keys->place_mask};
}

typedef struct {
    const Group *group;
    VizCodeSurvey chunks[VIZ_MOST_CHUNKS];
} Survey;

static void survey_chunk(void *context, VizChunk chunk)
{
    Survey *survey = context;
    VizKeyColumn column = column_of(survey->group, chunk);
    survey->chunks[chunk.number] = survey->group->keys->for_keys->survey_codes(&column);
}

/* Inlined, its table would be in every frame of the recursion. */
__attribute__((noinline)) static VizCodeSurvey survey_component(VizDevice *team, const Group *group)
{
    Survey survey;
    survey.group = group;
    int chunk_count = viz_team_chunks(team, group->count, survey_chunk, &survey);
    VizCodeSurvey all = survey.chunks[0];
    for (int chunk = 1; chunk < chunk_count; chunk++) {
        all.bounds = viz_bounds_union(all.bounds, survey.chunks[chunk].bounds);
        all.set_bits |= survey.chunks[chunk].set_bits;
    }
    return all;
}

typedef struct {
    const Group *group;
    VizField field;
    bool adds;
} Packing;

static void pack_chunk(void *context, VizChunk chunk)
{
    const Packing *packing = context;
    const Group *group = packing->group;
    VizKeyColumn column = column_of(group, chunk);
    group->keys->for_keys->pack(group->entries + chunk.begin, &column, packing->field, packing->adds);
}

/* Writes the entries, and advances the group's component to the first that their digits do not hold in full. False if
 * the keys are all equal, and so in order already. */
static bool pack_digits(VizDevice *team, Group *group)
{
    const Keys *keys = group->keys;
    int room = ENTRY_BITS - keys->place_bits;
    bool is_packed = false;
    while (group->component < keys->width && room > 0) {
        VizCodeSurvey survey = {keys->for_keys->any_word, UINT64_MAX};
        bool is_sure_to_fit = group->component == keys->width - 1 && 8 * (int)keys->for_keys->word_bytes <= room;
        if (group->has_places || !is_sure_to_fit)
            survey = survey_component(team, group);
        int bits = bits_in(viz_bounds_span(survey.bounds));
        int dropped = 0;
        int idle_bits = 0;
        if (bits > 0) {
            idle_bits = __builtin_ctzll(survey.set_bits);
            dropped = bits - idle_bits > room ? bits - room : idle_bits;
            room -= bits - dropped;
            Packing packing = {group, {survey.bounds.least, dropped, keys->place_bits + room}, is_packed};
            viz_team_chunks(team, group->count, pack_chunk, &packing);
            is_packed = true;
        }
        group->component += dropped == idle_bits;
    }
    return is_packed;
}

static bool sort_group(VizDevice *team, Group group);

static void sort_tie(VizDevice *team, Group group, VizChunk tie)
{
    group.entries += tie.begin;
    group.count = tie.end - tie.begin;
    if (group.count > 1)
        sort_group(viz_sorting_team(team, group.count), group);
}

static void sort_ties(const Group *group, int64_t begin, int64_t end)
{
    const int64_t *entries = group->entries;
    int64_t place_mask = group->keys->place_mask;
    for (int64_t i = begin + 1; i < end; i++) {
        if ((entries[i] ^ entries[i - 1]) > place_mask)
            continue;
        int64_t first = i - 1;
        while (i < end && (entries[i] ^ entries[first]) <= place_mask)
            i++;
        sort_tie(NULL, *group, (VizChunk){.begin = first, .end = i});
    }
}

/* The ties at even intervals, which include all that are long, are sorted one by one by the whole team. Each stretch
 * between them is for one thread. */
typedef struct {
    const Group *group;
    VizChunk fences[VIZ_MOST_CHUNKS + 1];
} Ties;

static void sort_stretch(void *context, int64_t index, int thread)
{
    (void)thread;
    const Ties *ties = context;
    sort_ties(ties->group, ties->fences[index].end, ties->fences[index + 1].begin);
}

__attribute__((noinline)) static void sort_ties_in_parallel(VizDevice *team, const Group *group)
{
    const Keys *keys = group->keys;
    Ties ties = {.group = group};
    int stretch_count = viz_chunk_count(group->count);
    for (int i = 0; i <= stretch_count; i++) {
        int64_t entry = group->entries[(group->count - 1) * i / stretch_count];
        int64_t first = entry & ~keys->place_mask;
        ties.fences[i].begin = viz_count_up_to(keys->for_entries, group->entries, group->count, first - 1);
        ties.fences[i].end = viz_count_up_to(keys->for_entries, group->entries, group->count, first | keys->place_mask);
    }
    viz_parallel_for(team, VIZ_IN_ORDER, 0, stretch_count, sort_stretch, &ties);
    for (int i = 0; i <= stretch_count; i++) {
        if (i == 0 || ties.fences[i].begin != ties.fences[i - 1].begin)
            sort_tie(team, *group, ties.fences[i]);
    }
}

/* False, with the entries untouched, if the keys are all equal. */
static bool sort_group(VizDevice *team, Group group)
{
    if (!pack_digits(team, &group))
        return false;
    group.has_places = true;
    viz_quicksort(team, group.keys->for_entries,
                  (VizPart){.words = group.entries, .count = group.count, .bounds = {0, INT64_MAX}});
    bool may_tie = group.component < group.keys->width;
    if (may_tie && team)
        sort_ties_in_parallel(team, &group);
    else if (may_tie)
        sort_ties(&group, 0, group.count);
    return true;
}

/* `order` may be the entries themselves if its places are as wide. */
typedef struct {
    void *order;
    VizSampleType index_type;
    int64_t *entries;
    int64_t place_mask;
} Places;

static void unpack_chunk(void *context, VizChunk chunk)
{
    Places places = *(const Places *)context;
    if (places.index_type == VIZ_INT64) {
        for (int64_t i = chunk.begin; i < chunk.end; i++)
            ((int64_t *)places.order)[i] = places.entries[i] & places.place_mask;
    } else {
        for (int64_t i = chunk.begin; i < chunk.end; i++)
            ((int32_t *)places.order)[i] = (int32_t)(places.entries[i] & places.place_mask);
    }
}

static void order_keys(VizDevice *team, VizInstructions instructions, const VizArray *array, Places places)
{
    if (array->length == 0)
        return;
    Keys keys = {.for_keys = viz_sorter(instructions, array->type),
                 .for_entries = viz_sorter(instructions, VIZ_INT64),
                 .numbers = array->data,
                 .width = array->width,
                 .is_real = viz_sample_is_real(array->type),
                 .place_bits = bits_in((uint64_t)array->length - 1)};
    places.place_mask = keys.place_mask = (INT64_C(1) << keys.place_bits) - 1;
    if (!sort_group(team, (Group){.keys = &keys, .entries = places.entries, .count = array->length})) {
        for (int64_t place = 0; place < array->length; place++)
            places.entries[place] = place;
    }
    viz_team_chunks(team, array->length, unpack_chunk, &places);
}

VizArray *viz_array_order(VizWorld *world, VizArray *keys, VizSampleType index_type)
{
    if (index_type == VIZ_INT32 && keys->length - 1 > INT32_MAX) {
        viz_fail(world, "the order of %" PRId64 " keys does not fit in an int", keys->length);
        return NULL;
    }
    if (viz_is_worth_sorting_apart(keys))
        return viz_sort_across_ranks(keys, true, index_type);
    return viz_array_complete(keys) ? viz_order_here(keys, index_type) : NULL;
}

VizArray *viz_order_here(VizArray *keys, VizSampleType index_type)
{
    VizWorld *world = keys->handle.world;
    VizDevice *device = viz_device(world);
    if (device && device->accelerator)
        return viz_accelerated_order(device, keys, index_type);
    VizArray *entries = device ? viz_array_new(world, VIZ_INT64, 1, keys->length) : NULL;
    if (!entries)
        return NULL;
    VizArray *order =
        index_type == VIZ_INT64 ? viz_array_retain(entries) : viz_array_new(world, index_type, 1, keys->length);
    if (order)
        order_keys(viz_sorting_team(device, keys->length), device->instructions, keys,
                   (Places){.order = order->data, .index_type = index_type, .entries = entries->data});
    viz_array_release(entries);
    return order;
}

static void order_few(const VizSorter *sorter, VizSlice keys, VizSampleType type, Places places)
{
    uint8_t ranks[VIZ_FEW_KEYS];
    sorter->rank_few(ranks, keys.data, keys.length, viz_sample_is_real(type));
    for (int32_t place = 0; place < keys.length; place++) {
        if (places.index_type == VIZ_INT64)
            ((int64_t *)places.order)[ranks[place]] = place;
        else
            ((int32_t *)places.order)[ranks[place]] = place;
    }
}

bool viz_slice_order(VizWorker *worker, VizSlice keys, VizSampleType type, int width, VizSampleType index_type,
                     VizSlice *order)
{
    size_t count = (size_t)keys.length;
    void *data = viz_scratch_allocate(&worker->scratch, count * viz_sample_bytes(index_type));
    int64_t *entries = data ? viz_scratch_reserve(&worker->scratch, count * sizeof *entries) : NULL;
    if (!entries)
        return false;
    Places places = {.order = data, .index_type = index_type, .entries = entries};
    const VizSorter *sorter = viz_sorter(worker->device->instructions, type);
    if (width == 1 && keys.length <= sorter->few_keys) {
        order_few(sorter, keys, type, places);
    } else {
        VizArray array = {.data = keys.data, .length = keys.length, .type = type, .width = width};
        order_keys(NULL, worker->device->instructions, &array, places);
    }
    *order = (VizSlice){.data = data, .length = keys.length};
    return true;
}
