/* Which nodes, results and loop parameters matter. The rewriter copies no others, which is how dead code goes. */
#include "ir/node_map.h"

typedef struct {
    Node *root;
    Values pending;
    NodeMap writers; /* from a sequence to the Values that write it */
} Marker;

static void need(Marker *marker, Node *node)
{
    if (!node->is_live && is_within(node, marker->root)) {
        node->is_live = true;
        PUSH(marker->pending, node);
    }
}

static void need_all(Marker *marker, Values values)
{
    FOR_NODES (value, values)
        need(marker, value);
}

static void prepare(Node *node, void *context)
{
    Marker *marker = context;
    if (op_has(node->op, WRITES)) {
        Values *writers = map_get(&marker->writers, operand(node, 0));
        if (!writers)
            map_put(&marker->writers, operand(node, 0), writers = NEW(Values));
        PUSH(*writers, node);
    }
    node->is_live = false;
    FOR_NODES (result, node->results)
        result->is_live = false;
    for (int r = 0; r < region_count(node); r++)
        FOR_NODES (parameter, node->regions[r]->parameters)
            parameter->is_live = false;
}

static void need_effect(Node *node, void *marker)
{
    if (op_has(node->op, EFFECT))
        need(marker, node);
}

/* No exit holds a REPEAT, or an endless loop. */
static void need_endings(Marker *marker, const Node *construct)
{
    for (int r = 0; r < region_count(construct); r++)
        need(marker, last_node(construct->regions[r]));
}

static void need_body(Marker *marker, Node *construct)
{
    need_endings(marker, construct);
    FOR_NODES (exit, construct->exits) {
        need(marker, exit);
        need_all(marker, exit->operands);
    }
    visit_nodes(construct, need_effect, marker);
}

static void follow(Marker *marker, Node *node)
{
    Node *owner = node->parent->owner;
    int index = (int)node->attributes.integer;
    need(marker, owner);
    need_all(marker, node->exits);
    need_endings(marker, node);
    const Values *writers = map_get(&marker->writers, node);
    if (writers)
        need_all(marker, *writers);
    switch (node->op) {
    case OP_RESULT:
        need(marker, operand(node, 0));
        FOR_NODES (exit, operand(node, 0)->exits)
            need(marker, operand(exit, index));
        break;
    case OP_PARAMETER:
        if (owner->op == OP_LOOP) {
            need(marker, operand(owner, index));
            if (loop_repeat(owner))
                need(marker, operand(loop_repeat(owner), index));
        }
        break;
    case OP_FIELD:
    case OP_PROCEDURE:
        need_body(marker, node);
        break;
    case OP_LOOP:
    case OP_EXIT:
    case OP_REPEAT:
        break;
    default:
        need_all(marker, node->operands);
    }
}

void mark_live(Node *root)
{
    Marker marker = {.root = root};
    visit_nodes(root, prepare, &marker);
    need_body(&marker, root);
    while (marker.pending.count)
        follow(&marker, marker.pending.items[--marker.pending.count]);
}
