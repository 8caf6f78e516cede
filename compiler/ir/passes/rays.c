/* Where a loop probes along a line, as in F(eye + t * dir), folds the map into index space into that line. Each index
 * is then `start + t * slope`, one operation where it was seven, and the rest moves out of the loop. */
#include "ir/passes/passes.h"
#include "ir/rewriter.h"

enum { FEWEST_SAVED = 3, MOST_STEPS = 64 };

/* start + parameter * slope. A term that is not there is NULL. */
typedef struct {
    Node *start, *slope;
} Line;

typedef struct {
    Rewriter *rewriter;
    const Node *loop;
    Node *parameter; /* the one value that changes in the loop */
    int steps;
    bool has_failed;
} Tracing;

static Node *combine(Builder *b, Op op, Node *x, Node *y)
{
    if (x && y)
        return binary(b, op, x, y);
    return y && op == OP_SUBTRACT ? unary(b, OP_NEGATE, y) : x ? x : y;
}

static bool is_sum(const Node *node)
{
    return node->op == OP_ADD || node->op == OP_SUBTRACT;
}

/* The index of the only operand of two that the loop changes, or -1. */
static int changing_side(const Node *node, const Node *loop)
{
    bool first = is_within(operand(node, 0), loop), second = is_within(operand(node, 1), loop);
    return first == second ? -1 : second;
}

static bool is_scaled(const Node *node, const Node *loop)
{
    return node->op == OP_MULTIPLY && !(is_within(operand(node, 0), loop) && is_within(operand(node, 1), loop));
}

/* Such as t - t0, which may be small and exact where t * a and t0 * a are neither. */
static bool is_offset(const Node *node, const Node *loop)
{
    if (!is_sum(node) || operand(node, 1)->op == OP_ORIGIN)
        return false;
    for (int steps = 0; is_sum(node) && changing_side(node, loop) >= 0 && steps < MOST_STEPS; steps++)
        node = operand(node, changing_side(node, loop));
    return !is_sum(node) && !is_scaled(node, loop);
}

/* The map of an image that the program shaped has folded to zeros and ones. */
static bool applies_map(const Node *product)
{
    FOR_NODES (factor, product->operands)
        if (factor->op == OP_TO_INDEX || is_number(factor, 0))
            return true;
    return false;
}

/* An offset that is kept whole is itself the parameter. */
static Line trace(Tracing *tracing, Node *node, bool keeps_offsets)
{
    Builder *b = tracing->rewriter->builder;
    if (!is_within(node, tracing->loop))
        return (Line){image_of(tracing->rewriter, node), NULL};
    bool is_linear = is_sum(node) || is_scaled(node, tracing->loop);
    if (!is_linear || (keeps_offsets && is_offset(node, tracing->loop)) || ++tracing->steps > MOST_STEPS) {
        tracing->has_failed |= tracing->parameter && tracing->parameter != node;
        tracing->parameter = node;
        return (Line){NULL, constant_real(b, 1)};
    }
    keeps_offsets |= !is_sum(node) && !applies_map(node);
    Line x = trace(tracing, operand(node, 0), keeps_offsets), y = trace(tracing, operand(node, 1), keeps_offsets);
    if (is_sum(node))
        return (Line){combine(b, node->op, x.start, y.start), combine(b, node->op, x.slope, y.slope)};
    Line line = x.slope ? x : y;
    Node *factor = x.slope ? y.start : x.start;
    return (Line){line.start && factor ? binary(b, OP_MULTIPLY, line.start, factor) : NULL,
                  line.slope && factor ? binary(b, OP_MULTIPLY, line.slope, factor) : NULL};
}

static bool straighten(Rewriter *r, Node *node)
{
    const Node *loop = enclosing(node->parent, OP_LOOP);
    if (!loop || !map_get(r->context, node) || !enclosing(loop->parent, OP_LAUNCH) || is_in_twin_launch(node))
        return false;
    Tracing tracing = {.rewriter = r, .loop = loop};
    Line line = trace(&tracing, node, true);
    if (tracing.has_failed) {
        /* Where a component of the direction is 1, eye + t looks like an offset. */
        tracing = (Tracing){.rewriter = r, .loop = loop};
        line = trace(&tracing, node, false);
    }
    if (tracing.has_failed || tracing.steps < FEWEST_SAVED || !line.slope)
        return false;
    Node *along = binary(r->builder, OP_MULTIPLY, image_of(r, tracing.parameter), line.slope);
    set_image(r, node, combine(r->builder, OP_ADD, line.start, along));
    return true;
}

static void note_indices(Node *node, void *indices)
{
    for (int i = 1; node->op == OP_PROBE && i < node->operands.count; i++)
        map_put(indices, operand(node, i), node);
}

void straighten_rays(Module *module)
{
    NodeMap indices = {0};
    visit_module(module, note_indices, &indices);
    rewrite_module(module, (Rewriter){.rule = straighten, .context = &indices}, true);
    rewrite_module(module, (Rewriter){0}, true);
}
