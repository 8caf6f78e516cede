#include "ir/ir.h"
#include "ir/node_map.h"
#include <string.h>

static int node_count PER_COMPILATION, nodes_in_copy PER_COMPILATION;

#define DESCRIBE_OP(name, text, operands, flags, cost) {text, operands, flags, cost},
const OpInfo op_info[OP_COUNT] = {FOR_EACH_OP(DESCRIBE_OP)};

Values values_of(int count, Node *const *items)
{
    return count ? (Values){arena_copy(items, sizeof(Node *) * (size_t)count), count, count} : NO_VALUES;
}

Values values_slice(Values values, int first, int count)
{
    return count ? (Values){values.items + first, count, count} : NO_VALUES;
}

Values values_join(Values a, Values b)
{
    Values joined = values_of(a.count, a.items);
    FOR_NODES (node, b)
        PUSH(joined, node);
    return joined;
}

bool values_equal(Values a, Values b)
{
    return a.count == b.count && (a.count == 0 || memcmp(a.items, b.items, sizeof(Node *) * (size_t)a.count) == 0);
}

int values_find(Values values, const Node *node)
{
    for (int i = 0; i < values.count; i++)
        if (values.items[i] == node)
            return i;
    return -1;
}

void begin_copy(void)
{
    nodes_in_copy = 0;
    arena_begin_generation();
}

int copy_size(void)
{
    return nodes_in_copy;
}

Node *node_new(Op op, const Type *type, Values operands, Attributes attributes)
{
    nodes_in_copy += op != OP_CONSTANT;
    Node *node = NEW(Node);
    node->op = op;
    node->id = ++node_count;
    node->type = type;
    node->operands = values_of(operands.count, operands.items);
    node->attributes = attributes;
    return node;
}

bool attributes_equal(const Attributes *a, const Attributes *b)
{
    /* By bits, so that a NaN equals itself and -0 is not 0. */
    uint64_t a_bits, b_bits;
    memcpy(&a_bits, &a->real, sizeof a_bits);
    memcpy(&b_bits, &b->real, sizeof b_bits);
    return a->integer == b->integer && a_bits == b_bits && a->data == b->data && a->component == b->component &&
           memcmp(a->orders, b->orders, sizeof a->orders) == 0 && a->over_strands == b->over_strands &&
           a->is_scalar == b->is_scalar && a->is_twin == b->is_twin;
}

bool is_handle(const Type *type)
{
    return type->kind == TYPE_SEQUENCE || type->kind == TYPE_IMAGE || type == type_mesh;
}

bool only_adapts_extent(const Node *node)
{
    if (node->op != OP_CONVERT && node->op != OP_MAX)
        return false;
    const Node *last = operand(node, node->operands.count - 1);
    return is_integer(last->type) && (node->op == OP_CONVERT || (is_constant(last) && last->attributes.integer == 0));
}

const Node *plain_extent(const Node *extent)
{
    while (only_adapts_extent(extent))
        extent = operand(extent, 0);
    return extent;
}

Node *last_node(const Region *region)
{
    return region->nodes.count ? region->nodes.items[region->nodes.count - 1] : NULL;
}

Node *loop_repeat(const Node *loop)
{
    Node *last = last_node(loop->regions[0]);
    return last && last->op == OP_REPEAT ? last : NULL;
}

Values exit_operands(const Node *construct)
{
    return construct->exits.count ? construct->exits.items[0]->operands : NO_VALUES;
}

Node *enclosing(const Region *region, Op op)
{
    for (; region; region = region->owner->parent)
        if (region->owner->op == op)
            return region->owner;
    return NULL;
}

bool is_in_twin_launch(const Node *node)
{
    const Node *launch = enclosing(node->parent, OP_LAUNCH);
    return launch && launch->attributes.is_twin;
}

bool is_within(const Node *node, const Node *construct)
{
    for (const Region *region = node->parent; region; region = region->owner->parent)
        if (region->owner == construct)
            return true;
    return false;
}

void visit_nodes(const Node *construct, Visitor *visit, void *context)
{
    for (int r = 0; r < region_count(construct); r++)
        FOR_NODES (node, construct->regions[r]->nodes) {
            visit(node, context);
            visit_nodes(node, visit, context);
        }
}

const Node *find_node(const Node *construct, NodeTest *test, const void *context)
{
    for (int r = 0; r < region_count(construct); r++)
        FOR_NODES (node, construct->regions[r]->nodes) {
            const Node *found = test(node, context) ? node : find_node(node, test, context);
            if (found)
                return found;
        }
    return NULL;
}

static bool is_op(const Node *node, const void *op)
{
    return node->op == *(const Op *)op;
}

bool contains_op(const Node *construct, Op op)
{
    return find_node(construct, is_op, &op);
}

int count_nodes(const Node *construct)
{
    int count = 0;
    for (int r = 0; r < region_count(construct); r++)
        FOR_NODES (node, construct->regions[r]->nodes)
            count += 1 + count_nodes(node);
    return count;
}

int count_op(const Node *construct, Op op)
{
    int count = 0;
    for (int r = 0; r < region_count(construct); r++)
        FOR_NODES (node, construct->regions[r]->nodes)
            count += (node->op == op) + count_op(node, op);
    return count;
}

static bool is_effect(const Node *node, const void *unused)
{
    (void)unused;
    return op_has(node->op, EFFECT) || op_has(node->op, WRITES);
}

bool has_effect(const Node *node)
{
    return is_effect(node, NULL) || find_node(node, is_effect, NULL);
}

static bool escapes(const Node *node, const void *construct)
{
    return node->op == OP_EXIT && node->target->regions[0]->depth < ((const Node *)construct)->regions[0]->depth;
}

bool has_escape(const Node *construct)
{
    return find_node(construct, escapes, construct);
}

typedef struct {
    const Node *construct;
    NodeMap seen;
    Values found;
} Captures;

static void note_captures(Node *node, void *context)
{
    Captures *captures = context;
    FOR_NODES (value, node->operands)
        if (!is_constant(value) && !is_within(value, captures->construct) && !map_get(&captures->seen, value)) {
            map_put(&captures->seen, value, value);
            PUSH(captures->found, value);
        }
}

Values captured_values(const Node *construct)
{
    Captures captures = {.construct = construct};
    visit_nodes(construct, note_captures, &captures);
    return captures.found;
}

static void note_uses(Node *node, void *unused)
{
    /* A definition comes before its uses, so one walk can both clear and count. */
    (void)unused;
    node->uses = 0;
    FOR_NODES (result, node->results)
        result->uses = 0;
    for (int r = 0; r < region_count(node); r++)
        FOR_NODES (parameter, node->regions[r]->parameters)
            parameter->uses = 0;
    FOR_NODES (value, node->operands)
        value->uses++;
}

void count_uses(Node *function)
{
    visit_nodes(function, note_uses, NULL);
}
