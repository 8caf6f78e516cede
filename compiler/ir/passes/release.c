/* Counts the host's handles. Each is released at its last use, and handed over, not copied, where that use consumes it,
 * so a sole owner's sequence grows in place. This is a backward liveness analysis, repeated until the loops agree. */
#include "ir/node_map.h"
#include "ir/passes/passes.h"

typedef struct {
    NodeMap after;  /* from a construct to the handles that are live past it, but for its results */
    NodeMap around; /* from a loop to the handles that are live at its head, but for its parameters */
    bool has_grown;
} Lives;

static bool is_counted(const Node *value)
{
    return is_handle(value->type) && !is_constant(value);
}

static bool consumes(const Node *node, int index)
{
    switch (node->op) {
    case OP_EXIT:
    case OP_REPEAT:
    case OP_LOOP:
    case OP_STORE_SLOT:
    case OP_OWN:
        return true;
    case OP_APPEND:
    case OP_CONCAT:
        return index == 0;
    default:
        return false;
    }
}

static Values without(Values set, Values removed)
{
    Values rest = {0};
    FOR_NODES (value, set)
        value->is_marked = false;
    FOR_NODES (value, removed)
        value->is_marked = true;
    FOR_NODES (value, set) {
        if (is_counted(value) && !value->is_marked)
            PUSH(rest, value);
        value->is_marked = true;
    }
    return rest;
}

static Values recalled(const NodeMap *map, const Node *key)
{
    const Values *set = map_get(map, key);
    return set ? values_of(set->count, set->items) : NO_VALUES;
}

static void record(NodeMap *map, const Node *key, Values set)
{
    map_put(map, key, arena_copy(&set, sizeof set));
}

static Values live_into_region(Lives *lives, Region *region);

static Values live_into_construct(Lives *lives, Node *node, Values after)
{
    record(&lives->after, node, after);
    Values sides[2] = {0}, live = {0};
    for (int r = 0; r < region_count(node); r++) {
        sides[r] = live_into_region(lives, node->regions[r]);
        live = without(values_join(live, sides[r]), node->regions[r]->parameters);
    }
    for (int r = 0; r < region_count(node); r++)
        node->regions[r]->released = without(values_join(live, node->regions[r]->parameters), sides[r]);
    if (node->op == OP_LOOP) {
        lives->has_grown |= live.count > recalled(&lives->around, node).count;
        record(&lives->around, node, live);
    }
    return live;
}

static Values live_into_node(Lives *lives, Node *node, Values live)
{
    Values defined = values_join(VALUES(node), node->results);
    Values borrowed = node->op == OP_LAUNCH ? captured_values(node) : NO_VALUES;
    for (int i = 0; i < node->operands.count; i++)
        if (!consumes(node, i))
            PUSH(borrowed, operand(node, i));
    Values touched = without(values_join(defined, borrowed), NO_VALUES);
    node->released = touched.count ? without(touched, live) : NO_VALUES;

    if (node->target)
        live = recalled(node->op == OP_EXIT ? &lives->after : &lives->around, node->target);
    else if (touched.count)
        live = without(values_join(live, borrowed), defined);
    if (op_has(node->op, CONSTRUCT) && node->op != OP_LAUNCH)
        live = live_into_construct(lives, node, live);

    node->retained = NO_VALUES;
    for (int i = 0; i < node->operands.count; i++) {
        Node *value = operand(node, i);
        if (!consumes(node, i) || !is_counted(value))
            continue;
        if (values_find(live, value) >= 0)
            PUSH(node->retained, value);
        else
            live = values_join(live, VALUES(value));
    }
    return live;
}

static Values live_into_region(Lives *lives, Region *region)
{
    Values live = {0};
    FOR_NODES_BACKWARDS (node, region->nodes)
        live = live_into_node(lives, node, live);
    return live;
}

void release_handles(Module *module)
{
    for (int i = 0; i < FUNCTION_COUNT; i++) {
        Lives lives = {.has_grown = module->functions[i] != NULL};
        while (lives.has_grown) {
            lives.has_grown = false;
            live_into_node(&lives, module->functions[i], NO_VALUES);
        }
    }
}
