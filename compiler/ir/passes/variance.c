/* Finds, in each kernel, which values are the same in all lanes, which count up from lane to lane, and which constructs
 * need masks. It starts from the hope that all is uniform, and gives that up only where it must.
 *
 * "All lanes" means those that compute the value. A loop's counter is uniform even as lanes leave; what they take out
 * with them is not. */
#include "ir/builder.h"
#include "ir/leaves.h"
#include "ir/passes/passes.h"

static void raise_to(Node *node, Variance variance, bool *changed)
{
    *changed |= variance > node->variance;
    if (variance > node->variance)
        node->variance = variance;
}

static void mask(Node *construct, bool *changed)
{
    *changed |= !construct->is_masked;
    construct->is_masked = true;
}

static Variance passed_on(const Node *value)
{
    return value->variance == UNIFORM ? UNIFORM : VARYING;
}

static Variance computed_variance(const Node *node)
{
    switch (node->op) {
    case OP_CALL:
    case OP_PROBES:
    case OP_RANGE:
    case OP_EIGEN:
    case OP_APPEND:
    case OP_CONCAT:
    case OP_SORTED:
    case OP_ORDER:
    case OP_BLANK:
    case OP_OWN:
    case OP_KEEP:
    case OP_QUERY:
        return VARYING;
    case OP_IN_ANY_LANE:
        return UNIFORM;
    case OP_CHECK_INDEX:
    case OP_CHECK_DIVISOR:
        return operand(node, 0)->variance;
    case OP_ADD:
    case OP_SUBTRACT:
        if (operand(node, 1)->variance == UNIFORM)
            return operand(node, 0)->variance;
        return node->op == OP_ADD && operand(node, 0)->variance == UNIFORM ? operand(node, 1)->variance : VARYING;
    default:
        /* The scalar and the vector functions round differently. */
        if (op_has(node->op, LIBRARY) && is_in_twin_launch(node))
            return VARYING;
        FOR_NODES (value, node->operands)
            if (value->variance != UNIFORM)
                return VARYING;
        return UNIFORM;
    }
}

/* If other lanes may be waiting anywhere on its way, an exit cannot jump, and every construct on that way tracks masks.
 */
static void follow_exit(Node *exit, bool *changed)
{
    Node *target = exit->target;
    bool is_masked = false, leaves_loop = false;
    for (const Region *region = exit->parent; region != target->parent; region = region->owner->parent) {
        is_masked |= region->owner->is_masked;
        leaves_loop |= region->owner->op == OP_LOOP;
    }
    for (const Region *region = exit->parent; is_masked && region != target->parent; region = region->owner->parent)
        mask(region->owner, changed);
    bool mixes = target->is_masked && (leaves_loop || target->exits.count > 1);
    for (int i = 0; i < target->results.count && target->op != OP_LAUNCH; i++)
        raise_to(target->results.items[i], mixes ? VARYING : passed_on(operand(exit, i)), changed);
}

static void update(Node *node, void *changed)
{
    switch (node->op) {
    case OP_IF:
        if (operand(node, 0)->variance != UNIFORM)
            mask(node, changed);
        break;
    case OP_LOOP:
    case OP_REPEAT:
        for (int i = 0; i < node->operands.count; i++)
            raise_to((node->target ? node->target : node)->regions[0]->parameters.items[i], passed_on(operand(node, i)),
                     changed);
        break;
    case OP_PROCEDURE:
        FOR_NODES (parameter, node->regions[0]->parameters)
            raise_to(parameter, VARYING, changed);
        break;
    case OP_SCOUT:
    case OP_LEAP:
        FOR_NODES (result, node->op == OP_SCOUT ? node->results : NO_VALUES)
            raise_to(result, VARYING, changed);
        break;
    case OP_EXIT:
        follow_exit(node, changed);
        break;
    default:
        raise_to(node, computed_variance(node), changed);
        for (int i = 0; i < node->results.count && node->op != OP_BLOCK; i++)
            raise_to(node->results.items[i], node->variance, changed);
    }
}

/* Neighbours in a picture loop about as long, and probe the same samples. Stencils, meshes and maps with no loop want
 * rows, which load and store whole vectors. */
static bool prefers_squares(const Node *launch)
{
    return launch->attributes.integer > 1 && !launch->attributes.is_scalar && !contains_op(launch, OP_POKE) &&
           plain_extent(operand(launch, 0))->op != OP_MESH_FACT && contains_op(launch, OP_LOOP) &&
           (contains_op(launch, OP_PROBES) || (!contains_op(launch, OP_SAMPLE) && !contains_op(launch, OP_NTH_SAMPLE)));
}

static void analyse_launch(Node *node, void *module)
{
    if (node->op != OP_LAUNCH)
        return;
    node->packs_squares = prefers_squares(node);
    Node *const *place = node->regions[0]->parameters.items;
    place[0]->variance = node->packs_squares ? VARYING : node->attributes.is_scalar ? UNIFORM : CONSECUTIVE;
    if (((const Module *)module)->target == TARGET_CPU && find_seeds(node))
        place[0]->variance = VARYING;
    place[1]->variance = node->packs_squares ? VARYING : UNIFORM;
    for (bool changed = true; changed;) {
        changed = false;
        visit_nodes(node, update, &changed);
    }
}

void find_variance(Module *module)
{
    visit_module(module, analyse_launch, module);
}

/* Whether the lanes' reads differ at most in their first index. */
static bool stays_in_row(const Node *load)
{
    for (int i = 0; i < load->operands.count; i++)
        if (i != 1 && operand(load, i)->variance != UNIFORM)
            return false;
    return true;
}

bool reads_a_row(const Node *load)
{
    return stays_in_row(load) && operand(load, 1)->variance == CONSECUTIVE;
}

/* A remainder is a difference from a multiple of a quotient. */
static bool spreads_little(const Node *factor)
{
    return is_number(factor, 2) || factor->op == OP_DIVIDE;
}

/* Whether it comes from consecutive values by steps that mostly keep neighbours together. */
static bool follows_row(const Node *index, int depth)
{
    if (index->variance != VARYING)
        return true;
    if (depth == 0 || !is_integer(index->type))
        return false;
    switch (index->op) {
    case OP_CONVERT:
    case OP_NEGATE:
    case OP_ABS:
    case OP_CHECK_INDEX:
        return follows_row(operand(index, 0), depth - 1);
    case OP_MULTIPLY:
        if (!spreads_little(operand(index, 0)) && !spreads_little(operand(index, 1)))
            return false;
        /* fall through */
    case OP_ADD:
    case OP_SUBTRACT:
    case OP_MIN:
    case OP_MAX:
        return follows_row(operand(index, 0), depth - 1) && follows_row(operand(index, 1), depth - 1);
    case OP_DIVIDE:
    case OP_SHIFT_RIGHT:
        return operand(index, 1)->variance == UNIFORM && follows_row(operand(index, 0), depth - 1);
    case OP_SELECT:
        return follows_row(operand(index, 1), depth - 1) && follows_row(operand(index, 2), depth - 1);
    default:
        return false;
    }
}

bool reads_nearby(const Module *module, const Node *load, bool is_on_device)
{
    enum { DEEPEST_INDEX = 6 };
    bool can_permute = load->op == OP_SAMPLE || (load->op == OP_ELEMENT && has_size_of_real(module, load->type));
    return can_permute && !is_on_device && element_width(operand(load, 0)->type) == 1 && stays_in_row(load) &&
           operand(load, 1)->variance == VARYING && follows_row(operand(load, 1), DEEPEST_INDEX);
}
