/* Unrolls the short loops whose counter picks samples or components. A stencil over `cube(p, 1)` so gets fixed offsets,
 * and a small array stays in registers. */
#include "ir/counters.h"
#include "ir/passes/passes.h"
#include "ir/rewriter.h"

enum { MOST_TURNS = 64, LARGEST_UNROLLED = 1000, TURNS_OF_INNER_LOOP = 8, MOST_ROUNDS = 6 };

/* What one turn comes to once the counter is a constant. */
typedef struct {
    NodeMap known;
    bool gains;
} Turn;

static bool is_known(const Turn *turn, const Node *value)
{
    return is_constant(value) || map_get(&turn->known, value);
}

static int64_t size_when_unrolled(Turn *turn, Node *node)
{
    if (node->op == OP_LOOP) {
        Counter inner = find_counter(node);
        if (inner.index && is_known(turn, inner.first) && is_known(turn, inner.last))
            map_put(&turn->known, inner.index, node);
    }
    bool folds = op_has(node->op, PAIRWISE) || node->op == OP_CHECK_INDEX || node->op == OP_CHECK_DIVISOR;
    FOR_NODES (value, node->operands)
        folds &= is_known(turn, value);
    if (folds)
        map_put(&turn->known, node, node);
    bool is_choice = (node->op == OP_SELECT || node->op == OP_PICK) && is_known(turn, operand(node, 0));
    turn->gains |= is_choice || node->op == OP_SAMPLE;

    /* A call costs the C compiler about what its op would cost to run. */
    int64_t inside = 0, own = op_info[node->op].cost > 100 ? op_info[node->op].cost : 1 + op_info[node->op].cost / 2;
    for (int r = 0; r < region_count(node); r++)
        FOR_NODES (inner, node->regions[r]->nodes)
            inside += size_when_unrolled(turn, inner);
    int64_t size = (folds || is_choice || node->target || node->regions[0] ? 0 : own) +
                   inside * (node->op == OP_LOOP ? TURNS_OF_INNER_LOOP : 1);
    return size < INT32_MAX ? size : INT32_MAX;
}

static bool is_worth_unrolling(Node *loop)
{
    Counter counter = find_counter(loop);
    if (!counter.index || !is_constant(counter.first) || !is_constant(counter.last))
        return false;
    uint64_t span = (uint64_t)counter.last->attributes.integer - (uint64_t)counter.first->attributes.integer;
    Turn turn = {0};
    int64_t size = size_when_unrolled(&turn, loop) / TURNS_OF_INNER_LOOP;
    return span < MOST_TURNS && turn.gains && (int64_t)(span + 1) * size <= LARGEST_UNROLLED;
}

static bool unroll(Rewriter *r, Node *node)
{
    if (node->op != OP_LOOP || !enclosing(node->parent, OP_LAUNCH) || is_in_twin_launch(node) ||
        !is_worth_unrolling(node))
        return false;
    Builder *b = r->builder;
    Node *block = open_construct(b, OP_BLOCK, type_void, NO_VALUES, NO_ATTRIBUTES);
    map_put(&r->targets, node, block);
    enter_region(b, block, (Types){0});
    /* In the turn after the last, the test that finishes the loop folds. */
    Values parameters = node->regions[0]->parameters;
    for (Values given = node->operands; b->is_reachable; given = loop_repeat(node)->operands) {
        deal_images(r, parameters, images_of_all(r, given));
        rewrite_all_but_last(r, node->regions[0]);
    }
    Values results = close_construct(b, block);
    if (b->is_reachable)
        deal_images(r, live_values(node->results), results);
    *(bool *)r->context = true;
    return true;
}

void unroll_loops(Module *module)
{
    bool has_changed = true;
    for (int round = 0; round < MOST_ROUNDS && has_changed; round++) {
        has_changed = false;
        rewrite_module(module, (Rewriter){.rule = unroll, .context = &has_changed}, false);
        if (has_changed)
            simplify(module);
    }
}
