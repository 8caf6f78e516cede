/* Checks each read of an input that has a declared halo, so that one beyond it stops the run, and never gives what
 * happens to be there. The check does not depend on the ranks or the memory, so a wrong halo fails on one process too.
 */
#include "ir/advice.h"
#include "ir/footprints.h"
#include "ir/passes/passes.h"
#include "ir/rewriter.h"
#include <stdlib.h>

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

static void check_axis(Rewriter *r, const Node *halo, Node *read, int axis, Node *matters)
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
          VALUES(unary(b, OP_NOT, binary(b, OP_AND, matters, strays)), cast(b, type_int, index),
                 constant_integer(b, type_int, axis)),
          (Attributes){.data = "a read at index # on axis # lies beyond the declared halo"});
}

static void check_read(Rewriter *r, Node *node, Node *matters)
{
    if (node->op != OP_SAMPLE && node->op != OP_PROBE && node->op != OP_ELEMENT)
        return;
    Values halos = halos_at(node);
    FOR_NODES (halo, halos)
        for (int axis = 0; halo->attributes.integer == ADVICE_HALO && axis < halo->attributes.component; axis++)
            if (r->builder->is_reachable && !is_surely_within(halo, node, axis))
                check_axis(r, halo, node, axis, matters);
}

static Node *source_of(Node *value)
{
    return value->op == OP_RESULT ? operand(value, 0) : value;
}

/* When an op's value depends on one of its operands. Of the two sides of `&&` and `||`, the earlier always counts. */
static Node *when_used(Rewriter *r, const Node *node, int index)
{
    bool is_logic = node->op == OP_AND || node->op == OP_OR;
    if (is_logic ? operand(node, index)->id <= operand(node, !index)->id : node->op != OP_SELECT || index == 0)
        return constant_bool(true);
    Node *test = image_of(r, operand(node, is_logic ? !index : 0));
    return (is_logic ? node->op == OP_AND : index == 1) ? test : unary(r->builder, OP_NOT, test);
}

static int latest_first(const void *a, const void *b)
{
    return (*(Node *const *)b)->id - (*(Node *const *)a)->id;
}

/* A pure read may lie ahead of its test, since `inside` shares a probe's code and a conditional of such values is a
 * select. So it is checked where, and only if, its value comes to matter. */
static bool check_reads_behind(Rewriter *r, Node *user)
{
    if (is_pure(user->op) || !enclosing(user->parent, OP_LAUNCH))
        return false;
    Builder *b = r->builder;
    NodeMap *checked_in = r->context, matters = {0};
    Values behind = VALUES(user);
    map_put(&matters, user, constant_bool(true));
    for (int i = 0; i < behind.count; i++)
        FOR_NODES (value, behind.items[i]->operands) {
            Node *source = source_of(value);
            const Region *region = map_get(checked_in, source);
            if (is_pure(source->op) && enclosing(source->parent, OP_LAUNCH) && !(region && region->is_open) &&
                !map_get(&matters, source)) {
                map_put(&matters, source, constant_bool(false));
                PUSH(behind, source);
            }
        }
    qsort(behind.items + 1, (size_t)behind.count - 1, sizeof(Node *), latest_first);
    FOR_NODES (node, behind) {
        Node *when = map_get(&matters, node);
        check_read(r, node, when);
        if (is_number(when, 1))
            map_put(checked_in, node, b->region);
        for (int i = 0; i < node->operands.count && b->is_reachable; i++) {
            Node *source = source_of(operand(node, i)), *so_far = map_get(&matters, source);
            if (so_far)
                map_put(&matters, source, binary(b, OP_OR, so_far, binary(b, OP_AND, when, when_used(r, node, i))));
        }
    }
    return !b->is_reachable;
}

void check_halos(Module *module)
{
    bool has_halos = false;
    for (int i = 0; i < FUNCTION_COUNT; i++)
        has_halos |= module->functions[i] && find_advice(module->functions[i], ADVICE_HALO);
    if (has_halos)
        rewrite_module(module, (Rewriter){.rule = check_reads_behind, .context = NEW(NodeMap)}, false);
}
