/* Regions and constructs.
 *
 * A construct that all lanes leave together is plain C, and an exit from it is a jump. In a masked one, an exit blends
 * its values into the results, adds its lanes to those that have arrived, and lets the others go on. Code never runs
 * with an empty mask, so a uniform value or an effect needs no test of its own. */
#include "codegen/emitter.h"
#include "ir/counters.h"

typedef struct {
    const char *end;     /* the label after the construct, once something jumps there */
    const char *skip;    /* the same, for the end of the region that is being emitted */
    const char *arrived; /* the lanes that have left by its own exits, if others can leave further */
    const char *mask;    /* of a masked loop: the lanes that take the next turn */
} Labels;

static Labels *labels_of(Emitter *e, const Node *construct)
{
    if (!map_get(&e->labels, construct))
        map_put(&e->labels, construct, NEW(Labels));
    return map_get(&e->labels, construct);
}

static const char *use_label(Emitter *e, const char **label)
{
    if (!*label)
        *label = fresh_name(e, "end");
    return *label;
}

static void place_label(Emitter *e, const char **label)
{
    if (*label)
        line(e, "%s:;", *label);
    *label = NULL;
}

/* The parameter of a masked loop that every exit gives for a result, or NULL. The two are then one variable, which a
 * lane stops updating when it leaves. That halves the registers, and the exits need no branch. */
static const Node *holder_of(const Node *construct, int result)
{
    const Node *given = operand(construct->exits.items[0], result);
    FOR_NODES (exit, construct->exits)
        if (operand(exit, result) != given)
            return NULL;
    return construct->is_masked && given->op == OP_PARAMETER && given->parent->owner == construct && is_varying(given)
               ? given
               : NULL;
}

static bool holds_result(const Node *parameter)
{
    const Node *loop = parameter->parent->owner;
    for (int i = 0; i < loop->results.count; i++)
        if (holder_of(loop, i) == parameter)
            return true;
    return false;
}

static void assign(Emitter *e, const Node *variable, const char *given, bool blends)
{
    const char *name = value(e, variable);
    if (blends && is_varying(variable))
        line(e, "%s = v%s_select(%s, %s, %s);", name, family(e, variable->type), e->mask, given, name);
    else
        line(e, "%s = %s;", name, given);
}

static void emit_exit(Emitter *e, const Node *exit)
{
    const Node *target = exit->target;
    if (target->op == OP_FUNCTION || target->op == OP_LAUNCH || target->op == OP_PROCEDURE)
        return;
    Labels *labels = labels_of(e, target);
    for (int i = 0; i < exit->operands.count; i++) {
        const Node *result = target->results.items[i];
        if (!holder_of(target, i))
            assign(e, result, spelled(e, operand(exit, i), is_varying(result)), target->is_masked);
    }
    if (labels->arrived)
        line(e, "%s |= %s;", labels->arrived, e->mask);
    if (!target->is_masked && exit->parent->owner != target)
        line(e, "goto %s;", use_label(e, &labels->end));
    else if (exit->parent->owner->op == OP_LOOP)
        line(e, "break;");
}

/* A parameter that changes only under a test needs one blend, not one for the test and another for the mask. This gives
 * its next value in all lanes, or NULL. */
static const char *blended_once(Emitter *e, const Node *parameter, const Node *given)
{
    if (given->op != OP_SELECT || !is_varying(operand(given, 0)) || !holds_result(parameter))
        return NULL;
    int side = operand(given, 1) == parameter ? 2 : 1;
    if (operand(given, 3 - side) != parameter)
        return NULL;
    return arena_format("v%s_select(%s & %s(%s), %s, %s)", family(e, parameter->type), e->mask,
                        side == 1 ? "" : "vbool_not", value(e, operand(given, 0)),
                        spelled(e, operand(given, side), true), value(e, parameter));
}

static void emit_repeat(Emitter *e, const Node *repeat)
{
    /* A parameter's next value may be another's present one. */
    Values parameters = repeat->parent->parameters;
    const char **next = NEW_ARRAY(const char *, parameters.count + 1);
    bool *blends = NEW_ARRAY(bool, parameters.count + 1);
    for (int i = 0; i < parameters.count; i++) {
        const Node *parameter = parameters.items[i], *given = operand(repeat, i);
        const char *blended = blended_once(e, parameter, given);
        next[i] = blended ? blended : spelled(e, given, is_varying(parameter));
        blends[i] = !blended && holds_result(parameter);
        if (blended || given->op == OP_PARAMETER) {
            const char *copy = fresh_name(e, "next");
            line(e, "%s %s = %s;", c_type(e, parameter->type, is_varying(parameter)), copy, next[i]);
            next[i] = copy;
        }
    }
    for (int i = 0; i < parameters.count; i++)
        assign(e, parameters.items[i], next[i], blends[i]);
    if (repeat->target->is_masked)
        line(e, "%s = %s;", labels_of(e, repeat->target)->mask, e->mask);
}

static void emit_under(Emitter *e, const Region *region, const char *mask)
{
    const char *outer = e->mask;
    e->mask = mask;
    emit_region(e, region);
    e->mask = outer;
}

static bool only_leaves(const Region *branch)
{
    return branch->nodes.count == 1 && last_node(branch)->target == branch->owner;
}

static void emit_plain_if(Emitter *e, const Node *node)
{
    const Region *otherwise = node->regions[1];
    open_brace(e, "if (%s) ", value(e, operand(node, 0)));
    emit_under(e, node->regions[0], e->mask);
    if (!only_leaves(otherwise) || node->results.count || otherwise->released.count || labels_of(e, node)->arrived) {
        e->indent--;
        open_brace(e, "} else ");
        emit_under(e, otherwise, e->mask);
    }
    close_brace(e);
}

/* The branch of a divergent `if` that does nothing, or NULL. It gives its values to all lanes beforehand. */
static const Region *idle_branch(const Node *node)
{
    if (node->op != OP_IF || !is_varying(operand(node, 0)))
        return NULL;
    return only_leaves(node->regions[1]) ? node->regions[1] : only_leaves(node->regions[0]) ? node->regions[0] : NULL;
}

static const char *lanes_entering(Emitter *e, const Region *branch)
{
    return arena_format(branch == branch->owner->regions[0] ? "%s & %s" : "%s & vbool_not(%s)", e->mask,
                        value(e, operand(branch->owner, 0)));
}

static void emit_divergent_if(Emitter *e, const Node *node)
{
    for (int side = 0; side < 2; side++) {
        if (node->regions[side] == idle_branch(node))
            continue;
        const char *mask = fresh_name(e, "mask");
        line(e, "vbool %s = %s;", mask, lanes_entering(e, node->regions[side]));
        open_brace(e, "if (vbool_any(%s)) ", mask);
        emit_under(e, node->regions[side], mask);
        close_brace(e);
        place_label(e, &labels_of(e, node)->skip);
    }
}

static void emit_loop(Emitter *e, const Node *node)
{
    Labels *labels = labels_of(e, node);
    for (int i = 0; i < node->operands.count; i++) {
        const Node *parameter = node->regions[0]->parameters.items[i];
        define(e, parameter, spelled(e, operand(node, i), is_varying(parameter)));
    }
    for (int i = 0; i < node->results.count; i++)
        if (holder_of(node, i))
            map_put(&e->spellings, node->results.items[i], (char *)value(e, holder_of(node, i)));
    if (node->is_masked)
        line(e, "vbool %s = %s;", labels->mask = fresh_name(e, "mask"), e->mask);
    Values held = take_holds(e, node);
    open_brace(e, "for (;;) ");
    if (!find_counter(node).index) { /* it may never end */
        line(e, e->launch ? "if (VIZ_UNLIKELY(viz_must_stop(arguments)))" : "if (!viz_may_go_on(world))");
        line(e, e->is_procedure ? "    return true;" : e->launch ? "    return;" : "    return false;");
    }
    emit_under(e, node->regions[0], node->is_masked ? labels->mask : e->mask);
    if (!last_node(node->regions[0])->target)
        line(e, "break;");
    close_brace(e);
    drop_holds(e, held);
}

static void emit_construct(Emitter *e, const Node *node)
{
    Labels *labels = labels_of(e, node);
    const Region *idle = idle_branch(node);
    for (int i = 0; i < node->results.count; i++) {
        const Node *result = node->results.items[i];
        if (idle)
            define(e, result, spelled(e, operand(last_node(idle), i), is_varying(result)));
        else if (!holder_of(node, i))
            declare_zeroed(e, result);
    }
    if (node->is_masked && node->exits.count && has_escape(node)) {
        const char *first = idle ? lanes_entering(e, idle) : "vbool_splat(false)";
        line(e, "vbool %s = %s;", labels->arrived = fresh_name(e, "mask"), first);
    }

    if (node->op == OP_LOOP) {
        emit_loop(e, node);
    } else if (node->op == OP_BLOCK) {
        open_brace(e, "%s", "");
        emit_under(e, node->regions[0], e->mask);
        close_brace(e);
    } else if (is_varying(operand(node, 0))) {
        emit_divergent_if(e, node);
    } else {
        emit_plain_if(e, node);
    }
    place_label(e, &labels->skip);
    place_label(e, &labels->end);

    if (labels->arrived) {
        e->mask = labels->arrived;
        line(e, "if (!vbool_any(%s))", e->mask);
        line(e, "    goto %s;", use_label(e, &labels_of(e, node->parent->owner)->skip));
    }
}

/* A cheap, nameless value with one use close by goes into that use's own expression. */
static void choose_inlined(Emitter *e, const Region *region)
{
    FOR_NODES (node, region->nodes) {
        if (!op_has(node->op, PAIRWISE) || node->op == OP_REDUCE)
            continue;
        FOR_NODES (input, node->operands)
            if (input->parent == region && input->uses == 1 && !input->name && op_has(input->op, PAIRWISE) &&
                !op_has(input->op, LIBRARY) && !is_handle(input->type) && !is_handle(node->type))
                map_put(&e->inlined, input, input);
    }
}

static void emit_node(Emitter *e, const Node *node)
{
    mark_line(e, node->span);
    emit_settling(e, node);
    emit_counting(e, "retain", node->retained);
    if (node->op == OP_EXIT)
        emit_exit(e, node);
    else if (node->op == OP_REPEAT)
        emit_repeat(e, node);
    else if (node->op == OP_LAUNCH)
        emit_launch(e, node);
    else if (node->op == OP_PROCEDURE)
        emit_procedure(e, node);
    else if (node->op == OP_IF || node->op == OP_LOOP || node->op == OP_BLOCK)
        emit_construct(e, node);
    else if (!emit_arithmetic(e, node) && !emit_image_read(e, node) && !emit_block_op(e, node) &&
             !emit_skipping(e, node))
        (e->launch ? emit_lane_op : emit_host_op)(e, node);
    emit_counting(e, "release", node->released);
}

void emit_region(Emitter *e, const Region *region)
{
    choose_inlined(e, region);
    emit_counting(e, "release", region->released);
    FOR_NODES (node, region->nodes)
        if (!map_get(&e->emitted_early, node))
            emit_node(e, node);
}
