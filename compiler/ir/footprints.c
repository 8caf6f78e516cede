/* What a launch reads of an image, so that the runtime can give a block just its window, and a stencil can test a whole
 * row at once. An index counts if it is the element's own plus constants, host values and loop counters. */
#include "ir/footprints.h"
#include "ir/counters.h"

enum { FARTHEST_OFFSET = 1 << 24, MOST_TERMS = 32 };

typedef struct {
    const Node *launch, *origin;
    int origins, terms; /* how often the sum holds the element's own index; how long it is */
    Bound bound;
} Sum;

/* Adds the least (side -1) or the greatest (side 1) that `sign * value` can be. False if that is unknown. */
static bool add_extreme(Sum *sum, Node *value, int sign, int side)
{
    if (++sum->terms > MOST_TERMS)
        return false;
    if (value == sum->origin) {
        sum->origins += sign;
        return sign > 0;
    }
    if (is_constant(value)) {
        bool is_modest = value->attributes.integer <= FARTHEST_OFFSET && value->attributes.integer >= -FARTHEST_OFFSET;
        sum->bound.constant += is_modest ? sign * value->attributes.integer : 0;
        return is_modest;
    }
    if (!is_within(value, sum->launch)) {
        Values *terms = sign > 0 ? &sum->bound.added : &sum->bound.subtracted;
        PUSH(*terms, value);
        return true;
    }
    if (value->op == OP_ADD || value->op == OP_SUBTRACT)
        return add_extreme(sum, operand(value, 0), sign, side) &&
               add_extreme(sum, operand(value, 1), value->op == OP_ADD ? sign : -sign, side);
    if (value->op == OP_NEGATE)
        return add_extreme(sum, operand(value, 0), -sign, side);
    const Node *loop = value->parent->owner;
    Counter counter = loop->op == OP_LOOP ? find_counter(loop) : (Counter){0};
    return value == counter.index && add_extreme(sum, sign == side ? counter.last : counter.first, sign, side);
}

bool sample_offset(const Node *launch, const Node *sample, int axis, int side, Bound *offset)
{
    Sum sum = {.launch = launch, .origin = launch->regions[0]->parameters.items[axis]};
    bool is_known = add_extreme(&sum, operand(sample, 1 + axis), 1, side) && sum.origins == 1;
    *offset = sum.bound;
    return is_known;
}

/* Of two bounds that differ by a constant, only the outer one is kept. */
static void include(Bounds *bounds, Bound bound, int side)
{
    for (int i = 0; i < bounds->count; i++) {
        Bound *other = &bounds->items[i];
        if (values_equal(other->added, bound.added) && values_equal(other->subtracted, bound.subtracted)) {
            if (side * bound.constant > side * other->constant)
                *other = bound;
            return;
        }
    }
    PUSH(*bounds, bound);
}

typedef struct {
    const Node *launch, *image;
    Footprint footprint;
} Reads;

static void note_read(Node *node, void *context)
{
    Reads *reads = context;
    Footprint *footprint = &reads->footprint;
    if (values_find(node->operands, reads->image) < 0 || node->op == OP_ADVICE)
        return;
    footprint->is_bounded &= node->op == OP_SAMPLE;
    for (int axis = 0; footprint->is_bounded && axis < node->operands.count - 1; axis++) {
        Bound lo = {0}, hi = {0};
        footprint->is_bounded =
            sample_offset(reads->launch, node, axis, -1, &lo) && sample_offset(reads->launch, node, axis, 1, &hi);
        include(&footprint->lo[axis], lo, -1);
        include(&footprint->hi[axis], hi, 1);
    }
}

Footprint find_footprint(const Node *launch, const Node *image)
{
    Reads reads = {launch, image, {.is_bounded = launch->attributes.integer == image->type->dimension}};
    visit_nodes(launch, note_read, &reads);
    return reads.footprint.is_bounded ? reads.footprint : (Footprint){0};
}

bool find_border(const Node *image, Border *border)
{
    while (image->op == OP_STORED_AS || image->op == OP_PLACED)
        image = operand(image, 0);
    if (image->op != OP_BORDERED && image->op != OP_IMAGE_LIKE && image->op != OP_IMAGE_SHAPED)
        return false;
    *border = image->op == OP_BORDERED ? (Border)image->attributes.integer : BORDER_CLAMP;
    return true;
}
