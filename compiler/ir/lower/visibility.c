/* What the code for one block of an input split sees of it. */
#include "ir/lower/blocks.h"
#include <math.h>

enum { MOST_FIELDS_SEARCHED = 10000 };

static Node *is_split_image(Lowering *l, Node *image)
{
    if (!l->block || image->type->dimension != l->block->axes.count)
        return constant_bool(false);
    return are_alike(l->builder, image, l->block->image);
}

Axis visible_axis(Lowering *l, Node *image, int axis, Axis whole)
{
    Builder *b = l->builder;
    Node *is_split = is_split_image(l, image);
    if (is_number(is_split, 0))
        return whole;
    Axis own = l->block->axes.items[axis];
    return (Axis){choose(b, is_split, cast(b, type_int, own.first), whole.first),
                  choose(b, is_split, cast(b, type_int, own.last), whole.last)};
}

void require_unsplit(Lowering *l, Node *image)
{
    static const char message[] = "the blocks of a split input have voxels of their own, so their images could not be "
                                  "merged; split the output instead, as in .split(2, 2, 1)";
    Node *is_split = is_split_image(l, image);
    if (is_number(is_split, 1))
        cannot_lower(l, type_int, message);
    else
        require_that(l, unary(l->builder, OP_NOT, is_split), message, integer(l, 0), integer(l, 0));
}

Node *visible_seams(Lowering *l, const Type *type, Node *image, bool is_upper)
{
    Node *is_split = is_split_image(l, image), *none = filled(l, type, is_upper ? INFINITY : -INFINITY);
    return is_number(is_split, 0) ? none
                                  : choose(l->builder, is_split, aggregate(l, type, l->block->seams[is_upper]), none);
}

Node *claim_position(Lowering *l, Node *image, Node *position)
{
    if (l->block)
        l->block->claims = values_join(l->block->claims, VALUES(position, image));
    return position;
}

/* Whether the position is known to be the block's own. */
static Node *is_claimed(Lowering *l, const Node *position)
{
    int at = values_find(l->block->claims, position);
    return at < 0 ? constant_bool(false) : is_split_image(l, l->block->claims.items[at + 1]);
}

typedef struct {
    Lowering *lowering;
    const Node *field;
    bool is_at_claim;
    int *fields_left;
    Node *uses_image; /* whether it probes the split image */
    bool stays_near;
} Search;

static Search search_field(Lowering *l, const Node *field, bool is_at_claim, int *fields_left);

static void note_probe(Node *node, void *context)
{
    Search *search = context;
    Lowering *l = search->lowering;
    Node *uses_image = constant_bool(false);
    if (node->op == OP_APPLY) {
        bool is_here = operand(node, 1) == search->field->regions[0]->parameters.items[0];
        Search inner = search_field(l, operand(node, 0), search->is_at_claim && is_here, search->fields_left);
        uses_image = inner.uses_image;
        search->stays_near &= inner.stays_near;
    } else if (node->op == OP_PROBE) {
        Node *image = without_border(operand(node, 0));
        bool is_visible = !image->parent || image->parent->is_open;
        uses_image = is_visible ? is_split_image(l, image) : constant_bool(true);
        search->stays_near &= search->is_at_claim || is_number(uses_image, 0);
    }
    search->uses_image = binary(l->builder, OP_OR, search->uses_image, uses_image);
}

static Search search_field(Lowering *l, const Node *field, bool is_at_claim, int *fields_left)
{
    bool is_known = field->op == OP_FIELD && --*fields_left > 0;
    Search search = {l, field, is_at_claim, fields_left, constant_bool(!is_known), is_known};
    if (is_known)
        visit_nodes(field, note_probe, &search);
    return search;
}

void note_block_probe(Lowering *l, const Node *field, const Node *position)
{
    if (l->block && !l->field)
        l->block->stays_near &=
            search_field(l, field, is_number(is_claimed(l, position), 1), &(int){MOST_FIELDS_SEARCHED}).stays_near;
}

/* A position with other axes than the image's belongs to the first block. */
static Node *is_own(Lowering *l, Node *position)
{
    Builder *b = l->builder;
    const InputBlock *block = l->block;
    bool is_comparable = tensor_size(position->type) == block->axes.count;
    Node *index = is_comparable ? index_position(l, block->image, position) : NULL, *is_within = constant_bool(true);
    for (int axis = 0; axis < block->axes.count; axis++) {
        Node *x = index ? part(l, type_real, index, axis) : constant_real(b, -INFINITY);
        Node *is_between = binary(b, OP_AND, binary(b, OP_LESS_EQUAL, block->seams[0].items[axis], x),
                                  binary(b, OP_LESS, x, block->seams[1].items[axis]));
        is_within = binary(b, OP_AND, is_within, is_between);
    }
    return is_within;
}

/* `march` has decided for its own positions, and a test that rounded differently could disown one at a seam. */
Node *is_visible_position(Lowering *l, const Node *field, Node *position)
{
    Builder *b = l->builder;
    if (!l->block)
        return constant_bool(true);
    Node *uses_image = search_field(l, field, false, &(int){MOST_FIELDS_SEARCHED}).uses_image;
    return binary(b, OP_OR, binary(b, OP_OR, unary(b, OP_NOT, uses_image), is_claimed(l, position)),
                  is_own(l, position));
}
