#include "ir/counters.h"
#include "ir/builder.h"

/* The parameter that ends the loop before it does anything else, or NULL. */
static const Node *finishing_flag(const Node *loop)
{
    FOR_NODES (node, loop->regions[0]->nodes)
        if (!is_pure(node->op)) {
            const Node *last = node->op == OP_IF ? last_node(node->regions[0]) : NULL;
            bool leaves = last && last->op == OP_EXIT && last->target != node && node->regions[0]->nodes.count == 1;
            return leaves && operand(node, 0)->op == OP_PARAMETER && operand(node, 0)->parent->owner == loop
                       ? operand(node, 0)
                       : NULL;
        }
    return NULL;
}

static bool starts_counting(const Node *flag, const Node *first, const Node *last)
{
    if (is_constant(first) && is_constant(last))
        return is_number(flag, last->attributes.integer < first->attributes.integer);
    return flag->op == OP_LESS && operand(flag, 0) == last && operand(flag, 1) == first;
}

Counter find_counter(const Node *loop)
{
    const Node *repeat = loop_repeat(loop), *flag = repeat ? finishing_flag(loop) : NULL;
    const Node *test = flag ? operand(repeat, (int)flag->attributes.integer) : NULL;
    for (int side = 0; test && test->op == OP_EQUAL && side < 2; side++) {
        Node *index = operand(test, side), *last = operand(test, !side);
        if (index->op != OP_PARAMETER || index->parent->owner != loop || !is_integer(index->type) ||
            is_within(last, loop))
            continue;
        Node *first = operand(loop, (int)index->attributes.integer),
             *next = operand(repeat, (int)index->attributes.integer);
        if (next->op == OP_ADD && operand(next, 0) == index && is_number(operand(next, 1), 1) &&
            starts_counting(operand(loop, (int)flag->attributes.integer), first, last))
            return (Counter){index, first, last};
    }
    return (Counter){0};
}
