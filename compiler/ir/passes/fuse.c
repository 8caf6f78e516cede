/* Gathers the probes of one image at one position into a single pass over the samples, and the components of one
 * element into wide loads. Only what a region needs before it can next be left is fused: a derivative stays behind its
 * test. */
#include "ir/leaves.h"
#include "ir/passes/passes.h"
#include <stdlib.h>

enum { WIDE_LOAD = 3 };

static bool is_fusible(const Node *node)
{
    return node->op == OP_PROBE ||
           (node->op == OP_ELEMENT && node->type == type_real && element_width(operand(node, 0)->type) >= WIDE_LOAD &&
            enclosing(node->parent, OP_LAUNCH));
}

static int compare_members(const void *x, const void *y)
{
    const Attributes *a = &(*(Node *const *)x)->attributes, *b = &(*(Node *const *)y)->attributes;
    for (int axis = MAX_DIMENSION - 1; axis >= 0; axis--)
        if (a->orders[axis] != b->orders[axis])
            return a->orders[axis] - b->orders[axis];
    return a->component - b->component;
}

/* The members become the results of a new node, so their users need no change. */
static Node *bundle(Values members)
{
    Node *first = members.items[0];
    if (first->op == OP_ELEMENT && members.count == 1)
        return first;
    Bundle *parts = NEW(Bundle);
    Node *whole = node_new(first->op == OP_PROBE ? OP_PROBES : OP_ELEMENTS, type_void, first->operands,
                           (Attributes){.data = parts});
    whole->parent = first->parent;
    whole->span = first->span;
    whole->results = members;
    qsort(members.items, (size_t)members.count, sizeof(Node *), compare_members);
    FOR_NODES (member, members) {
        PUSH(*parts, member->attributes);
        member->op = OP_RESULT;
        member->operands = VALUES(whole);
        member->attributes = (Attributes){.integer = parts->count - 1};
    }
    return whole;
}

static void fuse_region(Region *region)
{
    Values fused = {0}, nodes = region->nodes;
    for (int i = 0; i < nodes.count; i++) {
        Node *node = nodes.items[i];
        for (int r = 0; r < region_count(node); r++)
            fuse_region(node->regions[r]);
        if (is_fusible(node)) {
            Values members = VALUES(node);
            bool stays_alone = node->op == OP_PROBE && is_in_twin_launch(node);
            for (int j = i + 1; !stays_alone && j < nodes.count && !has_escape(nodes.items[j]); j++) {
                Node *other = nodes.items[j];
                if (other->op == node->op && other->attributes.data == node->attributes.data &&
                    values_equal(other->operands, node->operands))
                    PUSH(members, other);
            }
            node = bundle(members);
        }
        if (node->op != OP_RESULT)
            PUSH(fused, node);
    }
    region->nodes = fused;
}

void fuse_loads(Module *module)
{
    for (int i = 0; i < FUNCTION_COUNT; i++)
        if (module->functions[i])
            fuse_region(module->functions[i]->regions[0]);
}
