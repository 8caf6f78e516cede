/* Places the fused multiply-adds. The C compilers are told to place none, so the rounding is the same wherever and
 * however often they emit an expression. */
#include "ir/passes/passes.h"
#include "ir/rewriter.h"

static bool is_own_product(const Node *sum, int side)
{
    const Node *value = operand(sum, side);
    return value->op == OP_MULTIPLY && value->uses == 1 && value->parent == sum->parent;
}

static bool fuse_product(Rewriter *r, Node *node)
{
    if ((node->op != OP_ADD && node->op != OP_SUBTRACT) || node->type != type_real || is_in_twin_launch(node))
        return false;
    int side = is_own_product(node, 1);
    if (!is_own_product(node, side))
        return false;
    Values operands = images_of_all(r, operand(node, side)->operands);
    PUSH(operands, image_of(r, operand(node, !side)));
    if (node->op == OP_SUBTRACT)
        operands.items[2 - side] = unary(r->builder, OP_NEGATE, operands.items[2 - side]);
    set_image(r, node, build(r->builder, OP_FMA, type_real, operands, NO_ATTRIBUTES));
    return true;
}

void contract_products(Module *module)
{
    for (int i = 0; i < FUNCTION_COUNT; i++)
        if (module->functions[i])
            count_uses(module->functions[i]);
    rewrite_module(module, (Rewriter){.rule = fuse_product}, false);
    rewrite_module(module, (Rewriter){0}, false);
}
