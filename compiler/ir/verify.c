/* The rules that hold between passes. */
#include "ir/leaves.h"
#include "ir/module.h"
#include "ir/node_map.h"
#include "support/diagnostics.h"

typedef struct {
    const Module *module;
    const char *pass;
    NodeMap in_scope;
} Verifier;

static void require(const Verifier *verifier, const Node *node, bool holds, const char *rule)
{
    if (!holds)
        report_error(node->span, "internal error after the pass '%s': in %s %%%d, %s", verifier->pass,
                     op_info[node->op].text, node->id, rule);
}

static bool same_types(Values a, Values b)
{
    bool same = a.count == b.count;
    for (int i = 0; same && i < a.count; i++) {
        const Type *x = a.items[i]->type, *y = b.items[i]->type;
        /* Continuity is the checker's business alone. */
        same = x == y || (x->kind == y->kind && is_static(x));
    }
    return same;
}

static void verify_pairwise(const Verifier *verifier, const Node *node)
{
    int first = node->op == OP_SELECT;
    bool compares = node->op == OP_LESS || node->op == OP_LESS_EQUAL || node->op == OP_EQUAL;
    const Type *expected = scalar_type(compares ? operand(node, 0)->type : node->type);
    for (int i = first; i < node->operands.count; i++) {
        const Type *type = operand(node, i)->type;
        bool is_free = node->op == OP_CONVERT || (node->op == OP_POWI && i == 1);
        require(verifier, node, is_free || scalar_type(type) == expected, "the operands' types differ");
        require(verifier, node, leaf_count(type) == 1 || leaf_count(type) == leaf_count(node->type),
                "the operands' shapes differ");
    }
}

static void verify_control(const Verifier *verifier, const Node *node)
{
    if (op_has(node->op, WRITES) && verifier->module->stage != STAGE_TENSORS)
        require(verifier, node, operand(node, 0)->op == OP_OWN || operand(node, 0)->op == OP_BLANK,
                "the sequence may be shared");
    if (node->op == OP_IF || node->op == OP_SELECT)
        require(verifier, node, operand(node, 0)->type == type_bool, "the condition is not a bool");
    if (node->op == OP_LOOP && node->regions[0])
        require(verifier, node, same_types(node->operands, node->regions[0]->parameters), "the parameters differ");
    if (node->op == OP_LAUNCH)
        require(verifier, node, !enclosing(node->parent, OP_LAUNCH), "one launch is inside another");
    if (node->op == OP_COLLECT || node->op == OP_REDUCE)
        require(verifier, node, node->parent->owner->op == OP_LAUNCH, "it is not in a launch's own region");
    if (node->op == OP_REPEAT)
        require(verifier, node,
                node->target == node->parent->owner && same_types(node->operands, node->parent->parameters),
                "it does not match its loop");
    require(verifier, node, (node->op == OP_EXIT || node->op == OP_REPEAT) == (node->target != NULL),
            "it has no target");
    if (node->op == OP_EXIT && node->target) {
        const Node *target = node->target;
        require(verifier, node, is_within(node, target) && values_find(target->exits, node) >= 0,
                "the target is wrong");
        require(verifier, node, op_has(target->op, CLOSURE) || same_types(node->operands, target->results),
                "it does not match its target's results");
        const Node *launch = enclosing(node->parent, OP_LAUNCH);
        require(verifier, node, !launch || launch == target || is_within(target, launch), "it leaves a launch");
    }
}

static void set_scope(Verifier *verifier, Values values, bool is_visible)
{
    FOR_NODES (value, values)
        map_put(&verifier->in_scope, value, is_visible ? value : NULL);
}

static void verify_region(Verifier *verifier, const Region *region);

static void verify_node(Verifier *verifier, Node *node)
{
    Stage stage = verifier->module->stage;
    int expected = op_info[node->op].operands;
    require(verifier, node, expected == ANY || node->operands.count == expected, "the operand count is wrong");
    FOR_NODES (value, node->operands)
        require(verifier, node, is_constant(value) || map_get(&verifier->in_scope, value),
                "an operand is out of scope");
    require(verifier, node, stage == STAGE_TENSORS || (!op_has(node->op, AGGREGATES) && leaf_count(node->type) <= 1),
            "an aggregate remains");
    require(verifier, node, stage != STAGE_SCALARS || !op_has(node->op, FIELDS), "a field remains");
    if (op_has(node->op, PAIRWISE))
        verify_pairwise(verifier, node);
    verify_control(verifier, node);
    for (int r = 0; r < region_count(node); r++) {
        require(verifier, node, node->regions[r]->owner == node, "a region has another owner");
        verify_region(verifier, node->regions[r]);
    }
    set_scope(verifier, VALUES(node), true);
    set_scope(verifier, node->results, true);
}

static void verify_region(Verifier *verifier, const Region *region)
{
    require(verifier, region->owner, region->nodes.count > 0, "a region is empty");
    set_scope(verifier, region->parameters, true);
    FOR_NODES (node, region->nodes) {
        bool is_final = node->target || (node->regions[0] && !node->exits.count && !op_has(node->op, CLOSURE));
        require(verifier, node, node->parent == region, "the parent is wrong");
        require(verifier, node, is_final == (node == last_node(region)), "its region does not end where control does");
        verify_node(verifier, node);
    }
    set_scope(verifier, region->parameters, false);
    set_scope(verifier, region->nodes, false);
    FOR_NODES (node, region->nodes)
        set_scope(verifier, node->results, false);
}

void verify_module(const Module *module, const char *pass)
{
    Verifier verifier = {.module = module, .pass = pass};
    for (int i = 0; i < FUNCTION_COUNT; i++)
        if (module->functions[i])
            verify_node(&verifier, module->functions[i]);
}
