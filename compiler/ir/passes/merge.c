/* Joins launches over one domain that do not need each other, so that several reductions read their data once. */
#include "ir/passes/passes.h"
#include "ir/rewriter.h"

static bool has_same_domain(const Node *a, const Node *b)
{
    return b->op == OP_LAUNCH && b->exits.count && values_equal(a->operands, b->operands) &&
           attributes_equal(&a->attributes, &b->attributes);
}

/* An array that is made early would only hold memory for longer. */
static bool only_reduces(const Node *launch)
{
    return launch->exits.count && !has_effect(launch) && !contains_op(launch, OP_COLLECT);
}

static bool can_run_before(const Node *launch, const NodeMap *later)
{
    Values captured = captured_values(launch);
    FOR_NODES (value, captured)
        if (map_get(later, value->op == OP_RESULT ? operand(value, 0) : value))
            return false;
    return true;
}

/* A launch, and those after it that can run with it. One behind an exit may need that test to be safe. */
static Values companions(const NodeMap *joined, Node *first)
{
    Values nodes = first->parent->nodes, group = VALUES(first);
    NodeMap later = {0};
    for (int i = values_find(nodes, first); i < nodes.count; i++) {
        Node *node = nodes.items[i];
        if (has_effect(node) || has_escape(node))
            break;
        if (node != first && has_same_domain(first, node) && node->is_live && !map_get(joined, node) &&
            only_reduces(node) && can_run_before(node, &later))
            PUSH(group, node);
        map_put(&later, node, node);
    }
    return group;
}

static bool join(Rewriter *r, Node *node)
{
    NodeMap *joined = r->context;
    if (node->op != OP_LAUNCH || !only_reduces(node))
        return false;
    if (map_get(joined, node))
        return true;
    Builder *b = r->builder;
    Values group = companions(joined, node), old_results = {0}, results = {0};
    Node *launch = open_construct(b, OP_LAUNCH, type_void, images_of_all(r, node->operands), node->attributes);
    Values place = enter_region(b, launch, value_types(node->regions[0]->parameters));
    FOR_NODES (member, group) {
        map_put(joined, member, member);
        deal_images(r, member->regions[0]->parameters, place);
        rewrite_all_but_last(r, member->regions[0]);
        results = values_join(results, images_of_all(r, live_exit_operands(member->exits.items[0])));
        old_results = values_join(old_results, live_values(member->results));
    }
    if (b->is_reachable)
        build_exit(b, launch, results);
    results = close_construct(b, launch);
    if (b->is_reachable)
        deal_images(r, old_results, results);
    return true;
}

void merge_launches(Module *module)
{
    rewrite_module(module, (Rewriter){.rule = join, .context = NEW(NodeMap)}, false);
}
