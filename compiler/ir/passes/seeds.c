/* Finds the launches that follow a field from scattered positions, as in tracing fibres. */
#include "ir/leaves.h"
#include "ir/passes/passes.h"

typedef struct {
    const Node *launch;
    Node *seeds;
    bool follows_field, needs_order;
} Search;

static bool is_own_index(const Node *launch, const Node *index)
{
    return index->op == OP_CHECK_INDEX || index->op == OP_CONVERT ? is_own_index(launch, operand(index, 0))
                                                                  : index == launch->regions[0]->parameters.items[0];
}

static bool holds_positions(const Type *sequence)
{
    return scalar_type(sequence) == type_real && (element_width(sequence) == 2 || element_width(sequence) == 3);
}

static void examine(Node *node, void *context)
{
    Search *search = context;
    if ((node->op == OP_ELEMENT || node->op == OP_ELEMENTS) && !search->seeds &&
        holds_positions(operand(node, 0)->type) && !is_within(operand(node, 0), search->launch) &&
        is_own_index(search->launch, operand(node, 1)))
        search->seeds = operand(node, 0);
    const Node *loop = enclosing(node->parent, OP_LOOP);
    bool probes = (node->op == OP_PROBES && node->operands.count > 2) ||
                  (node->op == OP_CALL && contains_op(operand(node, 0), OP_PROBES));
    search->follows_field |= probes && loop && is_within(loop, search->launch);
    /* A sum of reals rounds by its order, and of two writes to one place the later wins. */
    search->needs_order |= (node->op == OP_REDUCE && node->type == type_real) || node->op == OP_BIRTH ||
                           node->op == OP_QUERY ||
                           (node->op == OP_POKE && !is_within(operand(node, 0), search->launch));
}

Node *find_seeds(const Node *launch)
{
    Search search = {.launch = launch};
    if (launch->attributes.integer == 1 && !launch->attributes.is_scalar)
        visit_nodes(launch, examine, &search);
    return search.follows_field && !search.needs_order ? search.seeds : NULL;
}
