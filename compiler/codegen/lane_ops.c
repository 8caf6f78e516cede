/* A kernel's ops that can fault, or that call the runtime for each lane. */
#include "codegen/emitter.h"

const char *retry_label(Emitter *e)
{
    if (!e->retry)
        e->retry = fresh_name(e, "retry");
    return e->retry;
}

static void abandon_packet(Emitter *e)
{
    line(e, "goto %s;", retry_label(e));
}

/* The lanes that fail a check. */
static const char *failures(Emitter *e, const Node *check)
{
    const char *checked = across(e, operand(check, 0));
    if (check->op != OP_CHECK_INDEX)
        return arena_format("vbool_bits(%s & VIZ_MASK(%s == 0))", e->mask, checked);
    return arena_format("vbool_bits(%s & (VIZ_MASK(%s < 0) | VIZ_MASK(%s >= %s)))", e->mask, checked, checked,
                        across(e, operand(check, 1)));
}

/* Leaving the launch to say where it stands lets calls of the library on several lines share a kernel. */
static const char *kernel_site(Emitter *e, const Node *check)
{
    int site = check_site(e, check);
    bool is_own = check->op == OP_CHECK_INDEX && site == site_number(e->unit, "VIZ_FAULT_INDEX", e->launch->span);
    return is_own ? "VIZ_INDEX_SITE" : arena_format("%d", site);
}

static void emit_check(Emitter *e, const Node *node)
{
    const Node *checked = operand(node, 0), *bound = operand(node, node->operands.count - 1);
    bool is_uniform = checked->variance == UNIFORM && (node->op != OP_CHECK_INDEX || bound->variance == UNIFORM);
    open_brace(e, "if (VIZ_UNLIKELY(%s)) ", is_uniform ? check_failure(e, node) : failures(e, node));
    const Node *shown = operand(node, node->op == OP_REQUIRE);
    if (e->launch->attributes.is_scalar && is_uniform && shown->variance == UNIFORM && bound->variance == UNIFORM)
        line(e, "viz_fault(worker, %s, element, %s, %s);", kernel_site(e, node), value(e, shown), value(e, bound));
    else
        line(e, "viz_fault_lanes(worker, %s, %s, element + shape.element, %s, %s);", kernel_site(e, node),
             failures(e, node), across_as(e, shown, "vlong"), across_as(e, bound, "vlong"));
    abandon_packet(e);
    close_brace(e);
    if (node->op != OP_REQUIRE)
        define(e, node, value(e, checked));
}

#define LANE_ELEMENT "element + VIZ_LANE(shape.element, lane)"

static void begin_lanes(Emitter *e)
{
    open_brace(e, "VIZ_EACH_LANE (lane, vbool_bits(%s)) ", e->mask);
}

/* Ends a loop over the lanes with a call that returns false when memory runs out. */
static void end_lanes_with(Emitter *e, const Node *node, const char *call)
{
    const char *kind = node->op == OP_BIRTH ? "VIZ_FAULT_BIRTHS" : "VIZ_FAULT_MEMORY";
    open_brace(e, "if (!%s) ", call);
    line(e, "viz_fault(worker, %d, " LANE_ELEMENT ", 0, 0);", site_number(e->unit, kind, node->span));
    abandon_packet(e);
    close_brace(e);
    close_brace(e);
}

/* Declares a copy of a sequence across the lanes, for each to change its own. */
static const char *declare_changed(Emitter *e, const Node *sequence)
{
    const char *changed = fresh_name(e, "sequences");
    line(e, "vseq %s = %s;", changed, across(e, sequence));
    e->unit->needs[HEADER_GROWTH] = true;
    return changed;
}

static void emit_append(Emitter *e, const Node *node)
{
    const char *grown = declare_changed(e, operand(node, 0)), *added;
    if (node->op == OP_CONCAT) {
        const char *tails = declare_slices(e, operand(node, 1));
        added = arena_format("%s[lane].data, %s[lane].length", tails, tails);
        begin_lanes(e);
    } else {
        Text numbers = {0};
        for (int i = 1; i < node->operands.count; i++)
            add_item(&numbers, "%s", in_lane(e, operand(node, i)));
        added = arena_format("added, %d", (node->operands.count - 1) / element_width(node->type));
        begin_lanes(e);
        line(e, "const %s added[] = {%s};", stored_type(e->unit->module, scalar_type(node->type)),
             text_string(&numbers));
    }
    end_lanes_with(
        e, node,
        arena_format("vseq_append(worker, &%s, (int)lane, %s, %s)", grown, added, element_bytes(e, node->type)));
    define(e, node, grown);
}

/* An op that gives each lane a new sequence in place of one. */
static void emit_renewal(Emitter *e, const Node *node)
{
    const Module *module = e->unit->module;
    const Node *from = operand(node, 0);
    const char *slices = declare_slices(e, node->op == OP_BLANK ? NULL : from), *call;
    const char *own = arena_format("%s[lane]", slices), *keys = sample_type(module, scalar_type(from->type));
    begin_lanes(e);
    if (node->op == OP_BLANK)
        line(e, "%s.length = %s > INT32_MAX ? -1 : (int32_t)%s;", own, in_lane(e, from), in_lane(e, from));
    if (node->op == OP_SORTED)
        call = arena_format("viz_slice_sorted(worker, %s, %s, &%s)", own, keys, own);
    else if (node->op == OP_ORDER)
        call = arena_format("viz_slice_order(worker, %s, %s, %d, %s, &%s)", own, keys, element_width(from->type),
                            sample_type(module, type_int), own);
    else
        call = arena_format("viz_slice_own(worker, &%s, %s)", own, element_bytes(e, node->type));
    e->unit->needs[e->is_on_device ? HEADER_THREAD_SORT : HEADER_PRIMITIVES] |=
        node->op == OP_SORTED || node->op == OP_ORDER;
    end_lanes_with(e, node, call);
    define_formatted(e, node, "vseq_pack(%s)", slices);
}

bool uses_scratch(const Node *launch)
{
    static const Op ops[] = {OP_APPEND, OP_CONCAT, OP_SORTED, OP_ORDER, OP_BLANK, OP_OWN, OP_KEEP, OP_QUERY};
    for (int i = 0; i < COUNT_OF(ops); i++)
        if (contains_op(launch, ops[i]))
            return true;
    return false;
}

static void emit_keep(Emitter *e, const Node *node)
{
    const char *kept = declare_changed(e, operand(node, 2));
    begin_lanes(e);
    end_lanes_with(e, node,
                   arena_format("vseq_keep(worker, &%s, (int)lane, (VizSlice *)%s.data + %s, %s)", kept,
                                value(e, operand(node, 0)), in_lane(e, operand(node, 1)),
                                element_bytes(e, node->type)));
    if (node->uses)
        define(e, node, kept);
}

static void emit_query(Emitter *e, const Node *node)
{
    static const char *const shape_names[] = {"VIZ_QUERY_SPHERE", "VIZ_QUERY_BOX", "VIZ_QUERY_ELLIPSOID"};
    Text rows = {0};
    FOR_NODES (number, node->operands)
        add_item(&rows, "%s", across(e, number));
    const char *shapes = fresh_name(e, "shapes"), *found = declare_slices(e, NULL);
    line(e, "const vreal %s[] = {%s};", shapes, text_string(&rows));
    open_brace(e, "if (!viz_query(worker, %s, vbool_bits(%s), VIZ_LANES, (int32_t)element, %s, %s)) ",
               shape_names[node->attributes.integer], e->mask, shapes, found);
    line(e, "viz_fault(worker, %d, element + viz_lowest_bit(vbool_bits(%s)), 0, 0);",
         site_number(e->unit, "VIZ_FAULT_MEMORY", node->span), e->mask);
    abandon_packet(e);
    close_brace(e);
    define_formatted(e, node, "vseq_pack(%s)", found);
    map_put(&e->lists, node, (char *)found);
    e->unit->needs[HEADER_THREAD_QUERY] = true;
}

static void emit_record(Emitter *e, const Node *node)
{
    const char *values = scalar_list(e, node->operands, node->op == OP_PRINT);
    begin_lanes(e);
    line(e, "const VizScalar values[] = {%s};", values);
    if (node->op == OP_BIRTH) {
        end_lanes_with(e, node, "viz_birth(worker, " LANE_ELEMENT ", values)");
    } else {
        line(e, "viz_print(worker, (int)(%s), " LANE_ELEMENT ", %s, values);", in_lane(e, operand(node, 0)),
             quoted(node->attributes.data));
        close_brace(e);
    }
}

void emit_lane_op(Emitter *e, const Node *node)
{
    switch (node->op) {
    case OP_CHECK_INDEX:
    case OP_CHECK_DIVISOR:
    case OP_REQUIRE:
        emit_check(e, node);
        break;
    case OP_APPEND:
    case OP_CONCAT:
        emit_append(e, node);
        break;
    case OP_SORTED:
    case OP_ORDER:
    case OP_BLANK:
    case OP_OWN:
        emit_renewal(e, node);
        break;
    case OP_KEEP:
        emit_keep(e, node);
        break;
    case OP_CLEAR_SCRATCH:
        if (uses_scratch(e->launch))
            line(e, "viz_clear_scratch(worker);");
        break;
    case OP_QUERY:
        emit_query(e, node);
        break;
    case OP_PRINT:
    case OP_BIRTH:
        emit_record(e, node);
        break;
    case OP_CALL:
        FOR_NODES (result, node->results)
            declare_zeroed(e, result);
        emit_call(e, node);
        break;
    case OP_REDUCE:
        emit_accumulation(e, node);
        break;
    default:
        emit_memory_op(e, node);
    }
}
