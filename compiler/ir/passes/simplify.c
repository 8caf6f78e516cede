/* The passes that are little more than rewriting until nothing changes: each round folds, numbers values, drops dead
 * code and straightens control flow. */
#include "ir/passes/passes.h"
#include "ir/rewriter.h"

enum { MOST_ROUNDS = 12, CHEAP_BRANCHES = 16 };

/* What running a branch regardless would cost, or more than any budget if that is not safe. */
static int speculation_cost(const Region *branch)
{
    const Node *last = last_node(branch);
    int cost = last->op == OP_EXIT && last->target == branch->owner ? 0 : CHEAP_BRANCHES + 1;
    FOR_NODES (node, branch->nodes)
        if (node != last && node->is_live)
            cost += is_pure(node->op) ? 1 + op_info[node->op].cost / 2 : CHEAP_BRANCHES + 1;
    return cost;
}

/* Turns an `if` into selects, when its branches cost no more than the budget in the context. */
static bool select_instead(Rewriter *r, Node *node)
{
    const int *budget = r->context;
    if (node->op != OP_IF || speculation_cost(node->regions[0]) + speculation_cost(node->regions[1]) > *budget)
        return false;
    Values sides[2], chosen = {0};
    for (int side = 0; side < 2; side++) {
        rewrite_all_but_last(r, node->regions[side]);
        sides[side] = images_of_all(r, live_exit_operands(last_node(node->regions[side])));
    }
    for (int i = 0; i < sides[0].count; i++)
        PUSH(chosen, choose(r->builder, image_of(r, operand(node, 0)), sides[0].items[i], sides[1].items[i]));
    deal_images(r, live_values(node->results), chosen);
    return true;
}

static void add_size(Node *node, void *size)
{
    *(long *)size += 1 + node->operands.count;
}

static long module_size(const Module *module)
{
    long size = 0;
    visit_module(module, add_size, &size);
    return size;
}

static void settle(Module *module, int budget, bool hoists)
{
    long before = -1, after = module_size(module);
    for (int round = 0; round < MOST_ROUNDS && after != before; round++) {
        rewrite_module(module, (Rewriter){.rule = select_instead, .context = &budget}, hoists);
        before = after;
        after = module_size(module);
    }
}

void simplify(Module *module)
{
    settle(module, 0, false);
}

/* Moves what a loop does not change out of it, and what is the same for all elements out of a launch, to the host. */
void hoist(Module *module)
{
    rewrite_module(module, (Rewriter){0}, true);
    settle(module, 0, true);
    while (lift_refusing_ops(module))
        settle(module, 0, true);
    require_host_data(module);
}

/* Across lanes, running two short branches costs less than asking whether any lane needs them. */
void flatten_branches(Module *module)
{
    settle(module, CHEAP_BRANCHES, true);
}
