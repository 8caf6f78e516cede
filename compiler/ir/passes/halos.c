/* Checks each read of an input that has a declared halo, so that one beyond it stops the run, and never gives what
 * happens to be there. The check does not depend on the ranks or the memory, so a wrong halo fails on one process too.
 */
#include "ir/advice.h"
#include "ir/footprints.h"
#include "ir/passes/passes.h"
#include "ir/rewriter.h"

/* A probe at a sample's own position may round to just beside it. */
static const double SLACK = 1.0 / 64;

static bool is_surely_within(const Node *halo, const Node *read, int axis)
{
    const Node *safe = operand(halo, 0), *launch = enclosing(read->parent, OP_LAUNCH);
    for (int side = -1; side <= 1; side += 2) {
        Bound offset;
        if (read->op != OP_SAMPLE || !sample_offset(launch, read, axis, side, &offset) || offset.added.count ||
            offset.subtracted.count || !is_constant(safe) || safe->attributes.integer < 0 ||
            side * offset.constant > safe->attributes.integer)
            return false;
    }
    return true;
}

/* Whether every index beyond that side of the halo stands for a sample within it, or for none. */
static Node *is_open_side(Builder *b, Node *image, int axis, Node *const limits[2], int side)
{
    if (image->type->kind != TYPE_IMAGE)
        return constant_bool(false);
    Node *size = cast(b, type_long, build(b, OP_SIZE, type_int, VALUES(image), (Attributes){.component = axis}));
    Node *at_edge[] = {binary(b, OP_LESS_EQUAL, limits[0], constant_integer(b, type_long, 0)),
                       binary(b, OP_LESS_EQUAL, size, binary(b, OP_ADD, limits[1], constant_integer(b, type_long, 1)))};
    Node *border = build(b, OP_BORDER, type_int, VALUES(image), NO_ATTRIBUTES);
    Node *stays = binary(b, OP_OR, binary(b, OP_EQUAL, border, constant_integer(b, type_int, BORDER_CLAMP)),
                         binary(b, OP_EQUAL, border, constant_integer(b, type_int, BORDER_PAD)));
    return binary(b, OP_AND, at_edge[side], binary(b, OP_OR, stays, at_edge[!side]));
}

/* A probe counts as reading the samples that have weight. A NaN position reads none. */
static Node *is_beyond(Builder *b, const Node *read, Node *index, Node *limit, int side)
{
    if (read->op == OP_PROBE) {
        double inset = ((const Kernel *)read->attributes.data)->support - 1 - SLACK;
        limit = binary(b, side ? OP_SUBTRACT : OP_ADD, cast(b, type_real, limit), constant_real(b, inset));
    }
    index = cast(b, limit->type, index);
    return side ? binary(b, OP_LESS, limit, index) : binary(b, OP_LESS, index, limit);
}

static void check_axis(Rewriter *r, const Node *halo, Node *read, int axis)
{
    Builder *b = r->builder;
    Node *input = image_of(r, operand(read, 0)), *index = image_of(r, operand(read, 1 + axis));
    Node *limits[] = {image_of(r, halo_limit(halo, axis, 0)), image_of(r, halo_limit(halo, axis, 1))};
    Node *strays = constant_bool(false);
    for (int side = 0; side < 2; side++)
        strays = binary(b, OP_OR, strays,
                        binary(b, OP_AND, is_beyond(b, read, index, limits[side], side),
                               unary(b, OP_NOT, is_open_side(b, input, axis, limits, side))));
    if (!is_surely_of(halo, operand(read, 0)))
        strays = binary(b, OP_AND, strays, are_alike(b, input, image_of(r, halo_input(halo))));
    build(b, OP_REQUIRE, type_void,
          VALUES(unary(b, OP_NOT, strays), cast(b, type_int, index), constant_integer(b, type_int, axis)),
          (Attributes){.data = "a read at index # on axis # lies beyond the declared halo"});
}

static bool check_read(Rewriter *r, Node *node)
{
    if (node->op != OP_SAMPLE && node->op != OP_PROBE && node->op != OP_ELEMENT)
        return false;
    Values halos = halos_at(node);
    FOR_NODES (halo, halos)
        for (int axis = 0; halo->attributes.integer == ADVICE_HALO && axis < halo->attributes.component; axis++)
            if (r->builder->is_reachable && !is_surely_within(halo, node, axis))
                check_axis(r, halo, node, axis);
    return false;
}

void check_halos(Module *module)
{
    bool has_halos = false;
    for (int i = 0; i < FUNCTION_COUNT; i++)
        has_halos |= module->functions[i] && find_advice(module->functions[i], ADVICE_HALO);
    if (has_halos)
        rewrite_module(module, (Rewriter){.rule = check_read}, false);
}
