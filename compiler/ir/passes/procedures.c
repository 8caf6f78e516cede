/* Inlines the procedures, but for those whose copies would keep the C compiler busy. */
#include "ir/passes/passes.h"
#include "ir/rewriter.h"

enum { MOST_REPEATED_NODES = 1000, SMALLEST_PROCEDURE = 100 };

typedef struct {
    NodeMap *verdicts; /* from each procedure that stays to itself */
    NodeMap *sizes;
    int64_t size;
} Measure;

static void add_size(Node *node, void *context)
{
    Measure *measure = context;
    bool is_inlined = node->op == OP_CALL && !map_get(measure->verdicts, operand(node, 0));
    measure->size += is_inlined ? *(int64_t *)map_get(measure->sizes, operand(node, 0)) : 1;
}

/* A procedure comes after those that it calls. */
static void judge(Node *node, void *context)
{
    if (node->op != OP_PROCEDURE)
        return;
    Measure measure = *(Measure *)context;
    visit_nodes(node, add_size, &measure);
    map_put(measure.sizes, node, arena_copy(&measure.size, sizeof measure.size));
    if (measure.size >= SMALLEST_PROCEDURE && (node->uses - 1) * measure.size > MOST_REPEATED_NODES)
        map_put(measure.verdicts, node, node);
}

static bool expand_call(Rewriter *r, Node *node)
{
    if (node->op == OP_PROCEDURE)
        return !map_get(r->context, node);
    if (node->op != OP_CALL || map_get(r->context, operand(node, 0)))
        return false;
    const Region *body = operand(node, 0)->regions[0];
    deal_images(r, body->parameters, images_of_all(r, values_slice(node->operands, 1, node->operands.count - 1)));
    Values results = rewrite_once(r, body);
    if (r->builder->is_reachable)
        deal_images(r, node->results, results);
    return true;
}

void inline_procedures(Module *module)
{
    NodeMap verdicts = {0}, sizes = {0};
    for (int i = 0; i < FUNCTION_COUNT; i++)
        if (module->functions[i]) {
            count_uses(module->functions[i]);
            visit_nodes(module->functions[i], judge, &(Measure){&verdicts, &sizes, 0});
        }
    rewrite_module(module, (Rewriter){.rule = expand_call, .context = &verdicts}, false);
    simplify(module);
}
