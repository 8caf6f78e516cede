/* A kernel's ops that can fault, or that call the runtime for each lane. */
#include "codegen/emitter.h"

static void abandon_packet(Emitter *e)
{
    if (!e->retry)
        e->retry = fresh_name(e, "retry");
    line(e, "goto %s;", e->retry);
}

static void emit_check(Emitter *e, const Node *node)
{
    const Node *checked = operand(node, 0), *bound = operand(node, node->operands.count - 1);
    const char *index = across(e, checked), *lanes = fresh_name(e, "faulty");
    const char *test = node->op == OP_CHECK_INDEX
                           ? arena_format("(VIZ_MASK(%s < 0) | VIZ_MASK(%s >= %s))", index, index, across(e, bound))
                           : arena_format("VIZ_MASK(%s == 0)", index);
    line(e, "unsigned %s = vbool_bits(%s & %s);", lanes, e->mask, test);
    open_brace(e, "if (VIZ_UNLIKELY(%s)) ", lanes);
    line(e, "viz_fault_lanes(worker, %d, %s, element + shape.element, %s, %s);", check_site(e, node), lanes,
         across_as(e, checked, "vlong"), across_as(e, bound, "vlong"));
    abandon_packet(e);
    close_brace(e);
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

static void emit_append(Emitter *e, const Node *node)
{
    const char *slices = declare_slices(e, operand(node, 0)), *added;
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
        arena_format("viz_slice_append(worker, &%s[lane], %s, %s)", slices, added, element_bytes(e, node->type)));
    define_formatted(e, node, "vseq_pack(%s)", slices);
}

static void emit_keep(Emitter *e, const Node *node)
{
    const char *slices = declare_slices(e, operand(node, 2));
    begin_lanes(e);
    end_lanes_with(e, node,
                   arena_format("viz_slice_keep(worker, (VizSlice *)%s.data + %s, %s[lane], %s)",
                                value(e, operand(node, 0)), in_lane(e, operand(node, 1)), slices,
                                element_bytes(e, node->type)));
    if (node->uses)
        emit_slice_load(e, node);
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
}

static void emit_record(Emitter *e, const Node *node)
{
    const char *values = scalar_list(e, node->operands, 1);
    begin_lanes(e);
    line(e, "const VizScalar values[] = {%s};", values);
    const char *order = arena_format("worker, (int)(%s), " LANE_ELEMENT, in_lane(e, operand(node, 0)));
    if (node->op == OP_BIRTH) {
        end_lanes_with(e, node, arena_format("viz_birth(%s, values)", order));
    } else {
        line(e, "viz_print(%s, %s, values);", order, quoted(node->attributes.data));
        close_brace(e);
    }
}

void emit_lane_op(Emitter *e, const Node *node)
{
    switch (node->op) {
    case OP_CHECK_INDEX:
    case OP_CHECK_DIVISOR:
        emit_check(e, node);
        break;
    case OP_APPEND:
    case OP_CONCAT:
        emit_append(e, node);
        break;
    case OP_KEEP:
        emit_keep(e, node);
        break;
    case OP_CLEAR_SCRATCH:
        if (contains_op(e->launch, OP_APPEND) || contains_op(e->launch, OP_CONCAT) || contains_op(e->launch, OP_KEEP))
            line(e, "viz_clear_scratch(worker);");
        break;
    case OP_QUERY:
        emit_query(e, node);
        break;
    case OP_PRINT:
    case OP_BIRTH:
        emit_record(e, node);
        break;
    case OP_REDUCE:
        emit_accumulation(e, node);
        break;
    default:
        emit_memory_op(e, node);
    }
}
