/* Inlines every field where it is applied.
 *
 * Inside one field, another stays an APPLY, and differentiating that only raises its orders. So each partial derivative
 * of each field is worked out once, whatever the order in which it was asked for, and a Hessian is exactly symmetric.
 */
#include "ir/passes/passes.h"
#include "ir/rewriter.h"
#include "support/diagnostics.h"

enum { MAX_ORDER = 16 };

typedef struct {
    NodeMap derivatives[MAX_DIMENSION]; /* from a field to its derivative along each axis */
    NodeMap expansions;                 /* from an APPLY to the values that replace its results */
} Fields;

static Node *partial_derivative(Rewriter *r, Node *field, const int *orders)
{
    Fields *fields = r->context;
    for (int axis = 0; axis < MAX_DIMENSION; axis++)
        for (int i = 0; i < orders[axis]; i++) {
            if (!map_get(&fields->derivatives[axis], field))
                map_put(&fields->derivatives[axis], field, differentiate(r->builder->module, field, axis));
            field = map_get(&fields->derivatives[axis], field);
        }
    return field;
}

static int total_order(const Node *apply)
{
    int total = 0;
    for (int axis = 0; axis < MAX_DIMENSION; axis++)
        total += apply->attributes.orders[axis];
    return total;
}

static bool drop_field(Rewriter *r, Node *node)
{
    (void)r;
    return node->op == OP_FIELD;
}

static bool inline_apply(Rewriter *r, Node *node);

/* The fields that an inlined body defines are already inlined in it. */
static bool copy_body_node(Rewriter *r, Node *node)
{
    return drop_field(r, node) || inline_apply(r, node);
}

static bool inline_apply(Rewriter *r, Node *node)
{
    if (node->op != OP_APPLY)
        return false;
    Builder *b = r->builder;
    Fields *fields = r->context;
    /* Building the APPLY finds an equal one that is already expanded. Otherwise it is dead once replaced. */
    Values operands = images_of_all(r, node->operands);
    Values results = build_many(b, OP_APPLY, value_types(node->results), operands, node->attributes);
    Node *apply = operand(results.items[0], 0), *field = operand(apply, 0), *around = enclosing(b->region, OP_FIELD);
    const Values *known = map_get(&fields->expansions, apply);
    if (known) {
        results = *known;
    } else if (field->op != OP_FIELD) {
        if (!error_count())
            report_error(node->span, "this field is chosen at run time; choose between its probes instead");
    } else if (total_order(node) > MAX_ORDER) {
        if (!error_count())
            report_error(node->span, "this derivative's order is too high: the limit is %d", MAX_ORDER);
    } else if (!around || is_within(field, around)) {
        field = partial_derivative(r, field, node->attributes.orders);
        Rewriter body = {.builder = b, .rule = copy_body_node, .context = fields};
        deal_images(&body, field->regions[0]->parameters, values_slice(operands, 1, operands.count - 1));
        results = rewrite_field_body(&body, field);
        map_put(&fields->expansions, apply, arena_copy(&results, sizeof results));
    }
    if (b->is_reachable)
        deal_images(r, node->results, results);
    return true;
}

void inline_fields(Module *module)
{
    rewrite_module(module, (Rewriter){.rule = inline_apply, .context = NEW(Fields)}, false);
    rewrite_module(module, (Rewriter){.rule = drop_field}, false);
    module->stage = STAGE_SCALARS;
}
