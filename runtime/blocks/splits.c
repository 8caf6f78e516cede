/* Input splits. Host code runs a comprehension for each block of an image, and merges the results in turn. With several
 * ranks, each first runs its own blocks, apart from the others. A result then stays where it was made, as an array that
 * one rank holds, so each merge is a divided launch like any other, and has the same bits on any number of ranks. */
#include "blocks/splits.h"
#include "blocks/parts.h"
#include "blocks/ranks.h"
#include "data/image.h"
#include "data/remote.h"
#include "fusion/queue.h"
#include <stdlib.h>
#include <string.h>

enum { NO_BLOCK = -1, FAILED = -2 };

typedef struct VizSplit {
    int32_t counts[3], nearest[3], count;
    int32_t turn, next_turn; /* the one to merge next, and the one to run next */
    bool is_dealt;
    int first_slot, slot_count;
    const char *kinds;
    VizScalar kept[]; /* by turn and slot */
} VizSplit;

/* On each axis the turns go outward from the nearest block: up to the last, and then down to the first. */
static int32_t block_at(const VizSplit *split, int32_t turn)
{
    int32_t block = 0, stride = 1;
    for (int axis = 0; axis < 3; axis++) {
        int32_t count = split->counts[axis], step = turn % count, upward = split->nearest[axis] + step;
        block += stride * (upward < count ? upward : count - 1 - step);
        turn /= count;
        stride *= count;
    }
    return block;
}

static int owner_at(const VizWorld *world, int32_t turn)
{
    return (int)((int64_t)block_at(world->split, turn) * world->ranks->self.count / world->split->count);
}

int32_t viz_split_begin(VizWorld *world, const char *kinds, int first_slot, bool may_deal, int32_t nx, int32_t ny,
                        int32_t nz, int32_t x, int32_t y, int32_t z)
{
    int32_t count = nx * ny * nz;
    bool is_dealt = may_deal && count > 1 && viz_rank_count(world) > 1;
    /* Stencils that wait may need every rank. */
    if (is_dealt && !viz_run_queue(world))
        return FAILED;
    size_t slot_count = strlen(kinds);
    VizSplit *split = calloc(1, sizeof *split + (is_dealt ? (size_t)count * slot_count : 0) * sizeof(VizScalar));
    if (!split) {
        viz_fail_memory(world);
        return FAILED;
    }
    *split = (VizSplit){{nx, ny, nz}, {x, y, z}, count, 0, 0, is_dealt, first_slot, (int)slot_count, kinds};
    viz_split_free(world);
    world->split = split;
    if (is_dealt)
        world->ranks->is_apart = true;
    return count;
}

void viz_split_free(VizWorld *world)
{
    free(world->split);
    world->split = NULL;
}

/* Ranks that are still at work may ask for more, until they too get here. */
static bool come_together(VizWorld *world)
{
    world->ranks->is_apart = false;
    for (VizParts *parts = world->parts; parts; parts = parts->next) {
        VizArray *array = parts->array;
        array->data = NULL;
        viz_remote_release(world, &array->handle.remote);
        if (parts->recipe)
            viz_drop_span(array, viz_whole_span(array));
    }
    return viz_agree(world, 0);
}

int32_t viz_split_next(VizWorld *world)
{
    VizSplit *split = world->split;
    if (!split->is_dealt)
        return split->next_turn == split->turn ? block_at(split, split->next_turn++) : NO_BLOCK;
    while (split->next_turn < split->count && owner_at(world, split->next_turn) != world->ranks->self.rank)
        split->next_turn++;
    if (split->next_turn < split->count)
        return block_at(split, split->next_turn++);
    return !world->ranks->is_apart || come_together(world) ? NO_BLOCK : FAILED;
}

static VizScalar *kept_at(VizSplit *split, int32_t turn)
{
    return &split->kept[(size_t)turn * (size_t)split->slot_count];
}

int32_t viz_split_keep(VizWorld *world)
{
    VizSplit *split = world->split;
    size_t bytes = split->is_dealt ? (size_t)split->slot_count * sizeof(VizScalar) : 0;
    memcpy(kept_at(split, split->is_dealt ? split->next_turn - 1 : 0), world->slots + split->first_slot, bytes);
    memset(world->slots + split->first_slot, 0, bytes);
    return 0;
}

/* What the other ranks must know of a value, to stand in for it. */
typedef struct {
    VizScalar value;
    VizSampleType type;
    int width, dimension;
    int64_t length, sizes[3];
    VizOrientation orientation;
} Description;

/* Gives the elements of the handle, which it consumes, in an array that nothing else holds. */
static VizArray *describe(VizWorld *world, char kind, Description *description)
{
    VizArray *array = description->value.array;
    if (kind == 'i') {
        VizImage *image = description->value.image;
        description->dimension = image->window.dimension;
        description->orientation = image->orientation;
        for (int axis = 0; axis < 3; axis++)
            description->sizes[axis] = image->window.size[axis];
        array = viz_image_samples(world, image);
        viz_image_release(image);
    }
    array = array ? viz_array_own(world, array) : NULL;
    if (!array || !viz_array_only_on(array, false))
        return NULL;
    description->type = array->type;
    description->width = array->width;
    description->length = array->length;
    return viz_make_partial(array) ? array : NULL;
}

static bool take_slot(VizWorld *world, int owner, char kind, VizScalar kept, VizScalar *slot)
{
    Description shared = {.value = kept};
    bool is_handle = kind == 'a' || kind == 'i', is_own = owner == viz_rank(world);
    VizArray *array = is_own && is_handle && kept.array ? describe(world, kind, &shared) : NULL;
    if ((is_own && is_handle && kept.array && !array) || !viz_broadcast(world, &shared, sizeof shared, owner))
        return false;
    if (!is_handle || !shared.value.array) {
        *slot = shared.value;
        return true;
    }
    if (!is_own)
        array = viz_partial_array(world, shared.type, shared.width, shared.length, (VizSpan){0});
    if (!array || !viz_set_division(array, (VizDivision){1, owner, (int64_t[]){0, shared.length}}))
        return false;
    slot->array = array;
    if (kind == 'i') {
        slot->image = viz_image_new(world, array, shared.dimension, shared.sizes, &shared.orientation);
        viz_array_release(array);
    }
    return slot->array != NULL;
}

int32_t viz_split_take(VizWorld *world)
{
    VizSplit *split = world->split;
    for (int i = 0; split->is_dealt && i < split->slot_count; i++)
        if (!take_slot(world, owner_at(world, split->turn), split->kinds[i], kept_at(split, split->turn)[i],
                       &world->slots[split->first_slot + i]))
            return FAILED;
    return split->turn++;
}
