/* Moves each pure value into the branch that alone uses it, but never into a loop or a launch. */
#include "ir/node_map.h"
#include "ir/passes/passes.h"

typedef struct {
    NodeMap users;    /* from a node to the innermost region that holds all its uses so far */
    NodeMap arrivals; /* from a region's last node to what has moved into that region, last first */
} Sinking;

static Region *outer_region(const Region *region)
{
    return region->owner->parent;
}

static Region *common_region(Region *a, Region *b)
{
    while (a != b) {
        if (a->depth >= b->depth)
            a = outer_region(a);
        else
            b = outer_region(b);
    }
    return a;
}

static Region *destination(const Node *node, Region *users)
{
    Region *best = NULL;
    for (Region *region = users; region && region != node->parent; region = outer_region(region)) {
        Op op = region->owner->op;
        if (repeats(region->owner) || op == OP_LAUNCH)
            best = NULL;
        else if (op == OP_IF && !best)
            best = region;
    }
    return best;
}

static void move(Sinking *sinking, Node *node, Region *region)
{
    Values *arrivals = map_get(&sinking->arrivals, last_node(region));
    if (!arrivals)
        map_put(&sinking->arrivals, last_node(region), arrivals = NEW(Values));
    PUSH(*arrivals, node);
    node->parent = region;
    FOR_NODES (result, node->results)
        result->parent = region;
}

/* Backwards, so that all of a node's users have found their places before it does. */
static void choose_places(Sinking *sinking, const Region *region)
{
    FOR_NODES_BACKWARDS (node, region->nodes) {
        for (int r = 0; r < region_count(node); r++)
            choose_places(sinking, node->regions[r]);
        Region *branch = is_pure(node->op) ? destination(node, map_get(&sinking->users, node)) : NULL;
        if (branch)
            move(sinking, node, branch);
        FOR_NODES (value, node->operands) {
            Node *source = value->op == OP_RESULT ? operand(value, 0) : value;
            Region *others = map_get(&sinking->users, source);
            if (!is_constant(value))
                map_put(&sinking->users, source, others ? common_region(others, node->parent) : node->parent);
        }
    }
}

static void rearrange(const Sinking *sinking, Region *region)
{
    const Values *arrivals = map_get(&sinking->arrivals, last_node(region));
    Values nodes = {0};
    FOR_NODES_BACKWARDS (node, arrivals ? *arrivals : (Values){0})
        PUSH(nodes, node);
    FOR_NODES (node, region->nodes) {
        if (node->parent == region)
            PUSH(nodes, node);
        for (int r = 0; r < region_count(node); r++)
            rearrange(sinking, node->regions[r]);
    }
    region->nodes = nodes;
}

void sink(Module *module)
{
    for (int i = 0; i < FUNCTION_COUNT; i++)
        if (module->functions[i]) {
            Sinking sinking = {0};
            choose_places(&sinking, module->functions[i]->regions[0]);
            rearrange(&sinking, module->functions[i]->regions[0]);
        }
}
