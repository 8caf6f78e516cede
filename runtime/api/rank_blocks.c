#include "api/rank_blocks.h"
#include "api/foreign.h"
#include "blocks/parts.h"
#include "blocks/ranks.h"
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    VizSpan axes[3];
} Box;

typedef struct {
    VizWorld *world;
    int rank, rank_count, slowest;
    Box *boxes; /* by rank */
    int64_t sizes[3];
    int corner_rank; /* whose block starts the whole */
} Blocks;

static VizSpan even_share(int64_t steps, int rank, int rank_count)
{
    return (VizSpan){steps * rank / rank_count, steps * (rank + 1) / rank_count};
}

static int64_t volume_of(Box box)
{
    return viz_span_length(box.axes[0]) * viz_span_length(box.axes[1]) * viz_span_length(box.axes[2]);
}

static Box common_box(Box a, Box b)
{
    for (int axis = 0; axis < 3; axis++)
        a.axes[axis] = viz_span_common(a.axes[axis], b.axes[axis]);
    return a;
}

/* Of a sample, among those of a box. */
static int64_t number_in(Box box, int64_t x, int64_t y, int64_t z)
{
    return x - box.axes[0].begin +
           viz_span_length(box.axes[0]) *
               (y - box.axes[1].begin + viz_span_length(box.axes[1]) * (z - box.axes[2].begin));
}

static Box whole_box(const Blocks *blocks)
{
    return (Box){{{0, blocks->sizes[0]}, {0, blocks->sizes[1]}, {0, blocks->sizes[2]}}};
}

static Box slab_of(const Blocks *blocks, int rank)
{
    Box slab = whole_box(blocks);
    slab.axes[blocks->slowest] = even_share(blocks->sizes[blocks->slowest], rank, blocks->rank_count);
    return slab;
}

/* A sequence's blocks follow each other in the order of the ranks. */
static bool gather_boxes(Blocks *blocks, int input, const VizData *block, VizSampleType type)
{
    VizWorld *world = blocks->world;
    bool is_sequence = world->program->inputs[input].kind == VIZ_SEQUENCE;
    VizNote note = {.state = VIZ_ARRIVED, .number = (input + 1) * (VIZ_DOUBLE + 1) + (int)type};
    for (int axis = 0; axis < 3; axis++) {
        int64_t start = is_sequence || axis >= block->axis_count ? 0 : block->start[axis];
        note.asked[axis] = (VizSpan){start, start + block->sizes[axis]};
    }
    if (!viz_meet(world, note))
        return false;
    for (int rank = 0; rank < blocks->rank_count; rank++) {
        Box *box = &blocks->boxes[rank];
        if (world->ranks->notes[rank].number != note.number)
            return viz_fail(world, "rank %d did not give a block of it with the same sample type", rank);
        memcpy(box->axes, world->ranks->notes[rank].asked, sizeof box->axes);
        if (is_sequence)
            box->axes[0] = (VizSpan){blocks->sizes[0], blocks->sizes[0] + box->axes[0].end};
        for (int axis = 0; axis < 3 && (is_sequence || volume_of(*box) > 0); axis++)
            blocks->sizes[axis] = viz_most(blocks->sizes[axis], box->axes[axis].end);
        if (volume_of(*box) > 0 && box->axes[0].begin + box->axes[1].begin + box->axes[2].begin == 0)
            blocks->corner_rank = rank;
    }
    return true;
}

static bool check_tiling(const Blocks *blocks)
{
    int64_t volume = 0;
    for (int rank = 0; rank < blocks->rank_count; rank++) {
        volume += volume_of(blocks->boxes[rank]);
        for (int other = 0; other < rank; other++)
            if (volume_of(common_box(blocks->boxes[other], blocks->boxes[rank])) > 0)
                return viz_fail(blocks->world, "the blocks of ranks %d and %d overlap; leave ghost cells out", other,
                                rank);
    }
    return volume == volume_of(whole_box(blocks)) ||
           viz_fail(blocks->world, "the blocks have %" PRId64 " samples, but the box around them has %" PRId64, volume,
                    volume_of(whole_box(blocks)));
}

/* The part of one rank's block that lies in another's slab is a stretch of that block. */
static Box part_for(const Blocks *blocks, int from, int to)
{
    return common_box(blocks->boxes[from], slab_of(blocks, to));
}

static char *start_in(const VizArray *array, Box outer, Box part)
{
    return viz_array_address(array, number_in(outer, part.axes[0].begin, part.axes[1].begin, part.axes[2].begin));
}

static void unpack(const Blocks *blocks, VizArray *joined, Box part, const char *next)
{
    size_t row_bytes = viz_span_bytes(joined, part.axes[0]);
    for (int64_t z = part.axes[2].begin; row_bytes > 0 && z < part.axes[2].end; z++)
        for (int64_t y = part.axes[1].begin; y < part.axes[1].end; y++, next += row_bytes)
            memcpy(viz_array_address(joined, number_in(whole_box(blocks), part.axes[0].begin, y, z)), next, row_bytes);
}

static void trade(const Blocks *blocks, const VizArray *own, VizArray *inbox, VizArray *joined)
{
    const VizRanks *ranks = blocks->world->ranks;
    size_t element_bytes = viz_array_element_bytes(own);
    char *next = inbox->data;
    for (int other = 0; other < blocks->rank_count; other++) {
        Box sent = part_for(blocks, blocks->rank, other);
        size_t coming = (size_t)volume_of(part_for(blocks, other, blocks->rank)) * element_bytes;
        if (other != blocks->rank) {
            ranks->network->receive(ranks->link, next, coming, other);
            next += coming;
        }
        if (volume_of(sent) == 0)
            continue;
        const char *first = start_in(own, blocks->boxes[blocks->rank], sent);
        if (other == blocks->rank)
            unpack(blocks, joined, sent, first);
        else
            ranks->network->send(ranks->link, first, (size_t)volume_of(sent) * element_bytes, other);
    }
    viz_await_transfers(blocks->world);
    next = inbox->data;
    for (int other = 0; other < blocks->rank_count; other++) {
        if (other == blocks->rank)
            continue;
        unpack(blocks, joined, part_for(blocks, other, blocks->rank), next);
        next += (size_t)volume_of(part_for(blocks, other, blocks->rank)) * element_bytes;
    }
}

static VizArray *in_slabs(const Blocks *blocks, const VizArray *own)
{
    VizWorld *world = blocks->world;
    VizDivision slabs;
    if (!viz_new_division(world, blocks->rank_count, &slabs))
        return NULL;
    for (int rank = 0; rank < blocks->rank_count; rank++)
        slabs.cuts[rank + 1] = slabs.cuts[rank] + volume_of(slab_of(blocks, rank));
    VizSpan slab = viz_stretch(slabs, blocks->rank);
    VizArray *joined = viz_partial_array(world, own->type, own->width, slabs.cuts[slabs.count], slab);
    int64_t coming = viz_span_length(slab) - volume_of(part_for(blocks, blocks->rank, blocks->rank));
    VizArray *inbox = joined ? viz_array_new(world, own->type, own->width, coming) : NULL;
    bool ok = inbox && viz_set_division(joined, slabs) && viz_agree(world, 0);
    if (ok)
        trade(blocks, own, inbox, joined);
    else
        viz_array_release(joined);
    viz_array_release(inbox);
    free(slabs.cuts);
    return ok ? joined : NULL;
}

static VizScalar join(Blocks *blocks, int input, const VizData *block, VizArray *own)
{
    VizWorld *world = blocks->world;
    const VizPort *port = &world->program->inputs[input];
    if (!viz_array_to_host(own) || !gather_boxes(blocks, input, block, own->type))
        return (VizScalar){0};
    if (port->kind == VIZ_SEQUENCE) {
        bool fits = blocks->sizes[0] <= INT32_MAX || viz_fail(world, "the blocks have 2^31 elements or more");
        return (VizScalar){.array = fits ? in_slabs(blocks, own) : NULL};
    }
    VizOrientation orientation = viz_foreign_orientation(block->axis_count, block->origin, block->directions);
    if (!viz_broadcast(world, &orientation, sizeof orientation, blocks->corner_rank) ||
        !viz_image_check(world, port->width, port->dimension, blocks->sizes, &orientation) || !check_tiling(blocks))
        return (VizScalar){0};
    VizArray *samples = in_slabs(blocks, own);
    VizImage *image = samples ? viz_image_new(world, samples, port->dimension, blocks->sizes, &orientation) : NULL;
    viz_array_release(samples);
    return (VizScalar){.image = image};
}

VizScalar viz_join_blocks(VizWorld *world, int input, const VizData *block)
{
    const VizPort *port = &world->program->inputs[input];
    Blocks blocks = {world, viz_rank(world), viz_rank_count(world), .slowest = block->axis_count - 1};
    blocks.boxes = calloc((size_t)blocks.rank_count, sizeof(Box));
    VizArray *own = NULL;
    if (!blocks.boxes)
        viz_fail_memory(world);
    else if (port->kind == VIZ_IMAGE)
        own = viz_dense_foreign(world, port, block);
    else
        own = viz_take_foreign(world, port, block, false).array;
    VizScalar joined = own ? join(&blocks, input, block, own) : (VizScalar){0};
    viz_array_release(own);
    free(blocks.boxes);
    return joined;
}

VizArray *viz_own_block(VizArray *array, int64_t *steps, int64_t *first)
{
    VizWorld *world = array->handle.world;
    int64_t layer = *steps > 0 ? array->length / *steps : 0;
    VizSpan share = even_share(*steps, viz_rank(world), viz_rank_count(world));
    VizSpan elements = {share.begin * layer, share.end * layer};
    *first = share.begin;
    *steps = viz_span_length(share);
    int64_t length = viz_span_length(elements);
    if (!viz_is_partial(array))
        return viz_array_copy_on(world, !array->data, array, elements.begin, length, length);
    VizArray *block = viz_bring(array, elements) ? viz_array_new(world, array->type, array->width, length) : NULL;
    if (block)
        memcpy(block->data, viz_array_address(array, elements.begin), viz_span_bytes(array, elements));
    return block;
}
