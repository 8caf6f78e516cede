/* What a launch reads of an image, so that the runtime can give a block just its window. */
#include "ir/passes/passes.h"

enum { FARTHEST_OFFSET = 1 << 24 };

typedef struct {
    const Node *launch, *image;
    Footprint footprint;
    bool is_empty;
} Reads;

/* Whether `index` is `origin` plus a modest constant, which it adds to `offset`. */
static bool offset_from(const Node *index, const Node *origin, int64_t *offset)
{
    for (; index != origin; index = operand(index, 0)) {
        if ((index->op != OP_ADD && index->op != OP_SUBTRACT) || !is_constant(operand(index, 1)))
            return false;
        int64_t step = operand(index, 1)->attributes.integer;
        if (step > FARTHEST_OFFSET || step < -FARTHEST_OFFSET)
            return false;
        *offset += index->op == OP_ADD ? step : -step;
    }
    return *offset <= FARTHEST_OFFSET && *offset >= -FARTHEST_OFFSET;
}

static void note_read(Node *node, void *context)
{
    Reads *reads = context;
    Footprint *footprint = &reads->footprint;
    if (values_find(node->operands, reads->image) < 0)
        return;
    footprint->is_bounded &= node->op == OP_SAMPLE;
    for (int a = 0; footprint->is_bounded && a < node->operands.count - 1; a++) {
        int64_t offset = 0;
        footprint->is_bounded =
            offset_from(operand(node, 1 + a), reads->launch->regions[0]->parameters.items[a], &offset);
        if (reads->is_empty || offset < footprint->lo[a])
            footprint->lo[a] = offset;
        if (reads->is_empty || offset > footprint->hi[a])
            footprint->hi[a] = offset;
    }
    reads->is_empty = false;
}

Footprint find_footprint(const Node *launch, const Node *image)
{
    Reads reads = {launch, image, {.is_bounded = launch->attributes.integer == image->type->dimension}, true};
    visit_nodes(launch, note_read, &reads);
    return reads.footprint.is_bounded ? reads.footprint : (Footprint){0};
}

int64_t sample_offset(const Node *launch, const Node *sample, int axis)
{
    int64_t offset = 0;
    offset_from(operand(sample, 1 + axis), launch->regions[0]->parameters.items[axis], &offset);
    return offset;
}
