/* Modifiers that advise on a launch. Each leaves an ADVICE at the top of its body. */
#include "ir/lower/blocks.h"

static const Expr *launching_part(const Expr *expr)
{
    while (expr->kind != EXPR_COMPREHENSION && expr->kind != EXPR_REDUCE && expr->operands.count > 0)
        expr = expr->operands.items[expr->kind == EXPR_LET];
    return expr->kind == EXPR_REDUCE ? expr->operands.items[0] : expr;
}

static void require_at_least(Lowering *l, Node *number, int least, const char *message)
{
    Node *holds = binary(l->builder, OP_LESS_EQUAL, integer(l, least), number);
    require_that(l, holds, message, number, integer(l, least));
}

Values block_counts(Lowering *l, const Expr *counts)
{
    Values numbers = leaves_of(l, lower_expression(l, counts));
    FOR_NODES (number, numbers)
        require_at_least(l, number, 1, "a count of blocks is #, but must be at least #");
    return numbers;
}

Node *lower_advised(Lowering *l, const Expr *body, const Advised *advice)
{
    const Advised *outer = l->advised;
    Advised all = *advice;
    all.target = launching_part(body);
    l->advised = &all;
    Node *value = lower_expression(l, body);
    l->advised = outer;
    return value;
}

Node *lower_modified(Lowering *l, const Expr *expr)
{
    Expr *const *operands = expr->operands.items;
    if (l->in_lane)
        return lower_expression(l, operands[0]);
    Advised advice = l->advised && l->advised->target == launching_part(expr) ? *l->advised : (Advised){0};
    bool has_layers = expr->integer == MODIFIER_HALO || expr->integer == MODIFIER_OUTPUT_HALO;
    Node *layers = has_layers ? lower_expression(l, operands[1]) : NULL;
    if (layers)
        require_at_least(l, layers, 0, "a halo is #, but must be at least #");
    if (expr->integer == MODIFIER_SPLIT)
        advice.counts = block_counts(l, operands[1]);
    else if (expr->integer == MODIFIER_HALO)
        advice.halos = values_join(advice.halos, VALUES(layers, lower_expression(l, operands[2])));
    else if (expr->integer == MODIFIER_OUTPUT_HALO)
        advice.output_halo = layers;
    else
        advice.is_on_cpu = true;
    return lower_advised(l, operands[0], &advice);
}

static Node *give_advice(Lowering *l, Advice kind, Values operands)
{
    return build(l->builder, OP_ADVICE, type_void, operands, INTEGER(kind));
}

/* A single count cuts the slowest axis. */
static Node *count_along(Lowering *l, Values counts, int axis, int axis_count)
{
    if (counts.count == axis_count)
        return counts.items[axis];
    return axis == axis_count - 1 ? counts.items[counts.count - 1] : integer(l, 1);
}

Axis block_along(Lowering *l, Node *extent, Node *count, Node *block)
{
    Builder *b = l->builder;
    Node *one = constant_integer(b, type_long, 1);
    Node *end = binary(b, OP_DIVIDE, binary(b, OP_MULTIPLY, extent, binary(b, OP_ADD, block, one)), count);
    return (Axis){binary(b, OP_DIVIDE, binary(b, OP_MULTIPLY, extent, block), count), binary(b, OP_SUBTRACT, end, one)};
}

Node *block_holding(Lowering *l, Node *extent, Node *count, Node *index)
{
    Builder *b = l->builder;
    Node *one = constant_integer(b, type_long, 1);
    Node *scaled = binary(b, OP_MULTIPLY, binary(b, OP_ADD, index, one), count);
    return binary(b, OP_DIVIDE, binary(b, OP_SUBTRACT, scaled, one), extent);
}

/* The indices, as longs, of the block that the element lies in. With no split, each element is its own block. */
static Axis own_block(Lowering *l, const Launch *launch, Axes axes, int axis)
{
    Builder *b = l->builder;
    Node *index = cast(b, type_long, launch->indices.items[axis]), *first = cast(b, type_long, axes.items[axis].first);
    if (!l->advised->counts.count)
        return (Axis){index, index};
    Node *extent = axis_extent(l, axes.items[axis]);
    Node *count = cast(b, type_long, count_along(l, l->advised->counts, axis, axes.count));
    Axis own = block_along(l, extent, count, block_holding(l, extent, count, binary(b, OP_SUBTRACT, index, first)));
    return (Axis){binary(b, OP_ADD, first, own.first), binary(b, OP_ADD, first, own.last)};
}

/* `safe` is an offset from the element up to which no read needs a check, or -1. */
static Node *give_halo(Lowering *l, Advice kind, Axes block, Node *layers, Node *safe, Node *input)
{
    Builder *b = l->builder;
    Values operands = VALUES(safe);
    for (int axis = 0; axis < block.count; axis++) {
        PUSH(operands, binary(b, OP_SUBTRACT, block.items[axis].first, cast(b, type_long, layers)));
        PUSH(operands, binary(b, OP_ADD, block.items[axis].last, cast(b, type_long, layers)));
    }
    PUSH(operands, input);
    return build(b, OP_ADVICE, type_void, operands, (Attributes){.integer = kind, .component = block.count});
}

static void give_declared_halo(Lowering *l, const Launch *launch, Axes axes, Node *layers, Node *input)
{
    int dimension = input->type->kind == TYPE_IMAGE ? input->type->dimension : 1;
    if (l->block && input->type->kind == TYPE_IMAGE && l->block->axes.count == dimension) {
        give_halo(l, ADVICE_HALO, l->block->axes, layers, integer(l, -1), input);
    } else if (axes.count == dimension) {
        Axes block = {0};
        bool starts_at_zero = true;
        for (int axis = 0; axis < dimension; axis++) {
            PUSH(block, own_block(l, launch, axes, axis));
            starts_at_zero &= is_number(axes.items[axis].first, 0);
        }
        give_halo(l, ADVICE_HALO, block, layers, starts_at_zero ? layers : integer(l, -1), input);
    } else {
        cannot_lower(l, type_int,
                     "`.halo` needs blocks with the axes of its input: iterate over its voxels, or split it");
    }
}

void advise(Lowering *l, const Expr *source, const Launch *launch, Axes axes)
{
    const Advised *advice = l->advised;
    if (!advice || advice->target != source)
        return;
    Builder *b = l->builder;
    if (advice->counts.count) {
        Node *blocks = constant_integer(b, type_long, 1), *most = constant_integer(b, type_long, INT32_MAX);
        FOR_NODES (count, advice->counts)
            blocks = binary(b, OP_MIN, binary(b, OP_MULTIPLY, blocks, cast(b, type_long, count)), most);
        give_advice(l, ADVICE_SPLIT, VALUES(blocks, advice->counts.items[advice->counts.count - 1]));
    }
    if (advice->output_halo)
        give_advice(l, ADVICE_OUTPUT_HALO, VALUES(advice->output_halo));
    if (advice->is_on_cpu && l->module->target != TARGET_CPU)
        give_advice(l, ADVICE_ON_CPU, NO_VALUES);
    for (int i = 0; i < advice->halos.count; i += 2)
        give_declared_halo(l, launch, axes, advice->halos.items[i], advice->halos.items[i + 1]);
    if (l->block)
        PUSH(l->block->near_advice,
             give_halo(l, ADVICE_NEAR, l->block->axes, integer(l, 0), integer(l, -1), l->block->image));
}
