/* Splits tensors, fixed sequences and structs into their leaves. From here on, value numbering and dead-code removal
 * see each component alone. */
#include "ir/leaves.h"
#include "ir/passes/passes.h"
#include "ir/rewriter.h"

enum { LONGEST_SELECT_CHAIN = 8 };

static Values pairwise(Rewriter *r, const Node *node, Types types)
{
    Values leaves = {0};
    for (int i = 0; i < types.count; i++) {
        Values operands = {0};
        FOR_NODES (value, node->operands) {
            Values images = images_of(r, value);
            PUSH(operands, images.items[i % images.count]);
        }
        PUSH(leaves, build(r->builder, node->op, types.items[i], operands, node->attributes));
    }
    return leaves;
}

static Values per_leaf(Rewriter *r, const Node *node, Types types)
{
    Values leaves = {0}, operands = images_of_all(r, node->operands);
    for (int i = 0; i < types.count; i++) {
        Attributes attributes = node->attributes;
        if (node->op == OP_LOAD_SLOT)
            attributes.integer += i;
        else
            attributes.component = i;
        PUSH(leaves, build(r->builder, node->op, types.items[i], operands, attributes));
    }
    return leaves;
}

static Values contract(Builder *b, Values x, Values y, int terms)
{
    Values sums = {0};
    int columns = y.count / terms;
    for (int row = 0; row < x.count / terms; row++)
        for (int column = 0; column < columns; column++) {
            Node *sum = constant_real(b, -0.0);
            for (int i = 0; i < terms; i++)
                sum = binary(b, OP_ADD, sum,
                             binary(b, OP_MULTIPLY, x.items[row * terms + i], y.items[i * columns + column]));
            PUSH(sums, sum);
        }
    return sums;
}

static Node *is_index(Builder *b, Node *index, int value)
{
    return binary(b, OP_EQUAL, index, constant_integer(b, index->type, value));
}

static Values pick(Builder *b, Node *index, Values whole, int part_size)
{
    Values leaves = {0};
    int count = whole.count / part_size;
    if (is_constant(index) && (uint64_t)index->attributes.integer < (uint64_t)count)
        return values_slice(whole, (int)index->attributes.integer * part_size, part_size);
    for (int leaf = 0; leaf < part_size; leaf++) {
        Node *chosen = whole.items[leaf];
        if (count <= LONGEST_SELECT_CHAIN || is_handle(chosen->type)) {
            for (int i = 1; i < count; i++)
                chosen = choose(b, is_index(b, index, i), whole.items[i * part_size + leaf], chosen);
        } else {
            Values operands = VALUES(index);
            for (int i = 0; i < count; i++)
                PUSH(operands, whole.items[i * part_size + leaf]);
            chosen = build(b, OP_PICK, chosen->type, operands, NO_ATTRIBUTES);
        }
        PUSH(leaves, chosen);
    }
    return leaves;
}

static Values replace(Builder *b, Values whole, Node *index, Values part)
{
    Values leaves = {0};
    for (int i = 0; i < whole.count; i++)
        PUSH(leaves, choose(b, is_index(b, index, i / part.count), part.items[i % part.count], whole.items[i]));
    return leaves;
}

/* An APPEND, a POKE or a COLLECT for each of a sequence's arrays, with its share of the elements' leaves. */
static Values distribute(Rewriter *r, const Node *node, const Type *sequence)
{
    const Placement *placements = element_placements(sequence);
    int per_element = leaf_count(sequence->element), last = node->operands.count - 1;
    Types arrays = leaf_types(sequence);
    Values leaves = images_of(r, operand(node, last)), results = {0};
    for (int a = 0; a < arrays.count; a++) {
        Values operands = {0};
        for (int i = 0; i < last; i++)
            PUSH(operands, images_of(r, operand(node, i)).items[i == 0 ? a : 0]);
        for (int i = 0; i < leaves.count; i++)
            if (placements[i % per_element].array == a)
                PUSH(operands, leaves.items[i]);
        PUSH(results, build(r->builder, node->op, node->op == OP_POKE ? type_void : arrays.items[a], operands,
                            node->attributes));
    }
    return results;
}

static Values element(Rewriter *r, const Node *node, Types types)
{
    const Placement *placements = element_placements(operand(node, 0)->type);
    Values arrays = images_of(r, operand(node, 0)), leaves = {0};
    for (int i = 0; i < types.count; i++)
        PUSH(leaves, build(r->builder, node->op, types.items[i],
                           VALUES(arrays.items[placements[i].array], image_of(r, operand(node, 1))),
                           (Attributes){.component = placements[i].component}));
    return leaves;
}

static Values store_slots(Builder *b, Values leaves, int64_t first)
{
    for (int i = 0; i < leaves.count; i++)
        build(b, OP_STORE_SLOT, type_void, VALUES(leaves.items[i]), INTEGER(first + i));
    return NO_VALUES;
}

static bool split_node(Rewriter *r, Node *node)
{
    Builder *b = r->builder;
    Types types = leaf_types(node->type);
    Values leaves, first = node->operands.count ? images_of(r, operand(node, 0)) : NO_VALUES;
    switch (node->op) {
    case OP_AGGREGATE:
        leaves = images_of_all(r, node->operands);
        break;
    case OP_PART:
        leaves = values_slice(first, (int)node->attributes.integer, types.count);
        break;
    case OP_CONTRACT:
        leaves = contract(b, first, images_of(r, operand(node, 1)), (int)node->attributes.integer);
        break;
    case OP_PICK:
        leaves = pick(b, image_of(r, operand(node, 0)), images_of(r, operand(node, 1)), types.count);
        break;
    case OP_REPLACE:
        leaves = replace(b, first, image_of(r, operand(node, 1)), images_of(r, operand(node, 2)));
        break;
    case OP_APPEND:
    case OP_COLLECT:
        leaves = distribute(r, node, node->type);
        break;
    case OP_POKE:
        leaves = distribute(r, node, operand(node, 0)->type);
        break;
    case OP_CONCAT:
    case OP_SLICE:
    case OP_BLANK:
    case OP_OWN:
        leaves = pairwise(r, node, types);
        break;
    case OP_PEEK:
    case OP_ELEMENT:
        leaves = element(r, node, types);
        break;
    case OP_STORE_SLOT:
        leaves = store_slots(b, first, node->attributes.integer);
        break;
    default:
        if (op_has(node->op, PAIRWISE))
            leaves = pairwise(r, node, types);
        else if (op_has(node->op, PER_LEAF))
            leaves = per_leaf(r, node, types);
        else
            return false;
    }
    set_images(r, node, leaves);
    return true;
}

void scalarize(Module *module)
{
    rewrite_module(module, (Rewriter){.rule = split_node, .split = leaf_types}, false);
    module->stage = STAGE_FIELDS;
}
