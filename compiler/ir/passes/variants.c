/* Compiles a kernel's body once for each value of a VARIANT that the host gives it, behind one branch. That is how a
 * worker loses the tests of its mesh's layout, and with them the gathers that only some layouts need. */
#include "ir/passes/passes.h"
#include "ir/rewriter.h"

enum { LARGEST_COPIED_BODY = 4000 };

/* NULL if the launch takes none, or is not worth copying. */
static Node *variant_of(const Node *launch)
{
    if (count_nodes(launch) > LARGEST_COPIED_BODY || launch->exits.count != 1 || contains_op(launch, OP_PROCEDURE))
        return NULL;
    Values captured = captured_values(launch);
    FOR_NODES (value, captured)
        if (value->op == OP_VARIANT)
            return value;
    return NULL;
}

static bool is_outcome(const Node *node)
{
    return node->op == OP_COLLECT || node->op == OP_REDUCE;
}

/* Copies the body for the values from operand `index` of the variant on, and gives what it collects and reduces. */
static Values copy_bodies(Rewriter *r, const Node *launch, Node *variant, int index, Values numbers)
{
    Builder *b = r->builder;
    Node *choice = image_of(r, operand(variant, index)), *test = NULL;
    if (index < variant->operands.count - 1) {
        Node *is_chosen = binary(b, OP_EQUAL, image_of(r, operand(variant, 0)), choice);
        test = open_construct(b, OP_IF, type_void, VALUES(is_chosen), NO_ATTRIBUTES);
        enter_region(b, test, (Types){0});
    }
    set_image(r, variant, choice);
    rewrite_all_but_last(r, launch->regions[0]);
    if (!test)
        return images_of_all(r, numbers);
    build_exit(b, test, images_of_all(r, numbers));
    enter_region(b, test, (Types){0});
    build_exit(b, test, copy_bodies(r, launch, variant, index + 1, numbers));
    return close_construct(b, test);
}

static void copy_launch(Rewriter *r, Node *old, Node *variant)
{
    Builder *b = r->builder;
    Values outcomes = live_exit_operands(old->exits.items[0]), numbers = {0}, results = {0};
    FOR_NODES (outcome, outcomes)
        numbers = values_join(numbers, outcome->operands);
    Node *launch = open_construct(b, OP_LAUNCH, type_void, images_of_all(r, old->operands), old->attributes);
    deal_images(r, old->regions[0]->parameters, enter_region(b, launch, value_types(old->regions[0]->parameters)));
    r->context = old;
    numbers = copy_bodies(r, old, variant, 1, numbers);
    r->context = NULL;
    set_image(r, variant, image_of(r, operand(variant, 0)));

    int next = 0;
    FOR_NODES (outcome, outcomes) {
        Values operands = values_slice(numbers, next, outcome->operands.count);
        PUSH(results, build(b, outcome->op, outcome->type, operands, outcome->attributes));
        next += operands.count;
    }
    build_exit(b, launch, results);
    deal_images(r, live_values(old->results), close_construct(b, launch));
}

/* The context is the launch that is being copied. */
static bool expand(Rewriter *r, Node *node)
{
    if (node->op == OP_VARIANT) {
        set_image(r, node, image_of(r, operand(node, 0)));
        return true;
    }
    Node *variant = node->op == OP_LAUNCH ? variant_of(node) : NULL;
    if (variant)
        copy_launch(r, node, variant);
    return variant || (r->context && is_outcome(node));
}

void compile_variants(Module *module)
{
    bool has_variants = false;
    for (int i = 0; i < FUNCTION_COUNT; i++)
        has_variants |= module->functions[i] && contains_op(module->functions[i], OP_VARIANT);
    if (has_variants) {
        rewrite_module(module, (Rewriter){.rule = expand}, false);
        simplify(module);
    }
}
