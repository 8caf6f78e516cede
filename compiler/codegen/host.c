/* The host's ops on handles and on the world, each a call of the runtime. */
#include "codegen/emitter.h"
#include <inttypes.h>

static const char *const set_names[] = {"VIZ_SET_ALL", "VIZ_SET_ACTIVE", "VIZ_SET_STABLE"};
static const char *const fact_names[] = {"VIZ_STRAND_SLOTS", "VIZ_STRAND_BUDGET", "VIZ_STRAND_RESUMES",
                                         "VIZ_STRAND_SAVES"};

const char *border_name(Border border)
{
    static const char *const names[] = {"VIZ_CLAMP", "VIZ_WRAP", "VIZ_MIRROR", "VIZ_REFLECT", "VIZ_PAD"};
    return names[border];
}

void emit_counting(Emitter *e, const char *action, Values handles)
{
    FOR_NODES (handle, handles)
        line(e, "viz_%s_%s(%s);", scalar_member(handle->type), action, value(e, handle));
}

/* A call that may fail: `viz_NAME(world, ...)`. It defines the node's handle, if it has one. */
static void attempt(Emitter *e, const Node *node, const char *name, const char *format, ...) PRINTF_LIKE(4, 5);

/* A call that makes a handle says why it failed, but only some are told where they stand. Nor is a library's
 * subroutine. */
static bool is_blamed_for_failure(const Node *node)
{
    if (node->op == OP_RUN)
        return node->attributes.component && !node->span.source->is_library;
    return is_handle(node->type) && node->span.source && node->op != OP_BLANK;
}

static void emit_failure(Emitter *e, const Node *node)
{
    if (is_blamed_for_failure(node))
        line(e, "    return viz_host_fault(world, %d, 0, 0);",
             site_number(e->unit, "VIZ_FAULT_REQUIREMENT", node->span));
    else
        line(e, "    return false;");
}

static void attempt(Emitter *e, const Node *node, const char *name, const char *format, ...)
{
    Text call = {0};
    va_list arguments;
    va_start(arguments, format);
    text_append(&call, "viz_%s(world", name);
    text_append_list(&call, format, arguments);
    text_append(&call, ")");
    va_end(arguments);
    if (node->type != type_void)
        define(e, node, text_string(&call));
    line(e, "if (!%s)", node->type != type_void ? value(e, node) : text_string(&call));
    emit_failure(e, node);
}

static const char *array_of(Emitter *e, const char *type, Values values, int first, int count)
{
    return count ? arena_format("(const %s[]){%s}", type, value_list(e, values_slice(values, first, count), 0))
                 : "NULL";
}

static void emit_check(Emitter *e, const Node *node)
{
    line(e, "if (%s)", check_failure(e, node));
    line(e, "    return viz_host_fault(world, %d, %s, %s);", check_site(e, node),
         value(e, operand(node, node->op == OP_REQUIRE)), value(e, operand(node, node->operands.count - 1)));
    if (node->op != OP_REQUIRE)
        define(e, node, value(e, operand(node, 0)));
}

/* A number from a VizScalar. */
static void define_from(Emitter *e, const Node *node, const char *scalar)
{
    const char *member = scalar_member(node->type);
    if (is_handle(node->type))
        define_formatted(e, node, "viz_%s_retain(%s.%s)", member, scalar, member);
    else
        define_formatted(e, node, "(%s)%s.%s", c_type(e, node->type, false), scalar, member);
}

static void emit_read(Emitter *e, const Node *node, const char *array, const char *index)
{
    const char *call = arena_format("viz_array_get(%s, %s, %d)", array, index, node->attributes.component);
    const char *type = c_type(e, node->type, false);
    if (held_data(e, node))
        define_formatted(e, node, "VIZ_LIKELY(*%s) ? (%s)%s : (%s)%s.%s", held_data(e, node), type,
                         held_number(e, node, node->attributes.component), type, call, scalar_member(node->type));
    else
        define_from(e, node, call);
}

static void emit_write(Emitter *e, const Node *node, const char *array, const char *index)
{
    for (int i = 2; i < node->operands.count; i++) {
        if (held_data(e, node)) {
            line(e, "if (VIZ_LIKELY(*%s))", held_data(e, node));
            line(e, "    %s = %s;", held_number(e, node, i - 2), value(e, operand(node, i)));
        }
        line(e, "%sviz_array_set(%s, %s, %d, (VizScalar)%s);", held_data(e, node) ? "else " : "", array, index, i - 2,
             scalar_list(e, values_slice(node->operands, i, 1), 0));
    }
}

static bool emit_sequence_op(Emitter *e, const Node *node, const char *a, const char *b)
{
    const Module *module = e->unit->module;
    const Type *scalar = scalar_type(node->type);
    int width = element_width(node->type), count = node->operands.count - 1;
    switch (node->op) {
    case OP_EMPTY:
        attempt(e, node, "array_empty", ", %s, %d", sample_type(module, scalar), width);
        return true;
    case OP_APPEND:
        attempt(e, node, "array_append", ", %s, %s, %d", a,
                array_of(e, stored_type(module, scalar), node->operands, 1, count), count / width);
        return true;
    case OP_CONCAT:
        attempt(e, node, "array_concat", ", %s, %s", a, b);
        return true;
    case OP_LENGTH:
        define_formatted(e, node, "(%s)viz_array_length(%s)", c_type(e, node->type, false), a);
        return true;
    case OP_LOAD_STATE:
        if (is_handle(node->type)) {
            attempt(e, node, "strands_sequence", ", %" PRId64 ", %s", node->attributes.integer, b);
            return true;
        }
        /* fall through */
    case OP_PEEK:
    case OP_ELEMENT:
        emit_read(e, node, a, b);
        return true;
    default:
        return false;
    }
}

static void emit_load(Emitter *e, const Node *node, const char *arguments)
{
    const char *loaded = fresh_name(e, "loaded");
    line(e, "VizScalar %s[%d];", loaded, node->results.count);
    attempt(e, node, "host_load", "%s, %s", arguments, loaded);
    for (int i = 0; i < node->results.count; i++)
        define_formatted(e, node->results.items[i], "%s[%d].%s", loaded, i,
                         scalar_member(node->results.items[i]->type));
}

/* On the host a sequence is a handle, and no slice. */
static const char *slot_list(Emitter *e, Values values, int first)
{
    Text list = {0};
    for (int i = first; i < values.count; i++)
        add_item(&list, "{.%s = %s}", scalar_member(values.items[i]->type), value(e, values.items[i]));
    return text_string(&list);
}

static void emit_file_op(Emitter *e, const Node *node, const char *path)
{
    const char *arguments = arena_format(", %d, %" PRId64 ", %s", site_number(e->unit, "VIZ_FAULT_FILE", node->span),
                                         node->attributes.integer, path);
    if (node->op == OP_LOAD_FILE)
        emit_load(e, node, arguments);
    else
        attempt(e, node, "host_save", "%s, (const VizScalar[]){%s}", arguments, slot_list(e, node->operands, 1));
}

static void emit_string_op(Emitter *e, const Node *node)
{
    const char *made = fresh_name(e, "string");
    int site = site_number(e->unit, "VIZ_FAULT_STRING", node->span);
    if (node->op == OP_JOIN)
        line(e, "int32_t %s = viz_host_join(world, %d, %s);", made, site, value_list(e, node->operands, 0));
    else
        line(e, "int32_t %s = viz_host_format(world, %d, %s, (const VizScalar[]){%s});", made, site,
             quoted(node->attributes.data), scalar_list(e, node->operands, 0));
    line(e, "if (%s < 0)", made);
    line(e, "    return false;");
    define(e, node, made);
}

static bool emit_primitive(Emitter *e, const Node *node, const char *a, const char *b)
{
    static const char *const prefix_names[] = {"VIZ_INCLUSIVE", "VIZ_EXCLUSIVE", "VIZ_EXTENDED"};
    const char *type = sample_type(e->unit->module, scalar_type(node->type));
    e->unit->needs[HEADER_PRIMITIVES] |= node->op >= OP_SORTED && node->op <= OP_PREFIX_SUMS;
    switch (node->op) {
    case OP_SLICE:
        attempt(e, node, "array_slice", ", %s", value_list(e, node->operands, 0));
        return true;
    case OP_SORTED:
    case OP_OWN:
        attempt(e, node, arena_format("array_%s", op_info[node->op].text), ", %s", a);
        return true;
    case OP_ORDER:
        attempt(e, node, "array_order", ", %s, %s", a, type);
        return true;
    case OP_PREFIX_SUMS:
        attempt(e, node, "array_prefix_sums", ", %s, %s", a, prefix_names[node->attributes.integer]);
        return true;
    case OP_BLANK:
        attempt(e, node, "array_blank", ", %s, %d, %s, %d", type, element_width(node->type), a,
                site_number(e->unit, "VIZ_FAULT_LAUNCH", node->span));
        return true;
    case OP_THREADS:
        define(e, node, "viz_threads(world)");
        return true;
    case OP_POKE:
        emit_write(e, node, a, b);
        return true;
    default:
        return false;
    }
}

static bool emit_image_op(Emitter *e, const Node *node, const char *a, const char *b)
{
    Values operands = node->operands;
    int component = node->attributes.component;
    int d =
        operands.count && operand(node, 0)->type->dimension ? operand(node, 0)->type->dimension : node->type->dimension;
    switch (node->op) {
    case OP_SIZE:
    case OP_ORIGIN:
        define_formatted(e, node, "viz_image_%s(%s, %d)", op_info[node->op].text, a, component);
        return true;
    case OP_TO_WORLD:
    case OP_TO_INDEX:
        define_formatted(e, node, "viz_image_%s(%s, %d, %d)", op_info[node->op].text, a, component / d, component % d);
        return true;
    case OP_BORDER:
    case OP_FRAME:
        define_formatted(e, node, "viz_image_%s(%s)", op_info[node->op].text, a);
        return true;
    case OP_IMAGE_LIKE:
        attempt(e, node, "image_like", ", %s, %s", a, b);
        return true;
    case OP_IMAGE_SHAPED:
        attempt(e, node, "image_shaped", ", %s, %d, %s, %s", a, d, array_of(e, "int64_t", operands, 1, d),
                array_of(e, "int64_t", operands, 1 + d, d));
        return true;
    case OP_PLACED:
        attempt(e, node, "image_placed", ", %s, %s, %s", a, array_of(e, "double", operands, 1, d),
                array_of(e, "double", operands, 1 + d, d));
        return true;
    case OP_REGRIDDED:
        attempt(e, node, "image_regridded", ", %s, %s, %s, %s", a, b, array_of(e, "double", operands, 2, d),
                array_of(e, "double", operands, 2 + d, d));
        return true;
    case OP_BORDERED:
        attempt(e, node, "image_bordered", ", %s, %s, %s", a, border_name((Border)node->attributes.integer),
                array_of(e, "double", operands, 1, operands.count - 1));
        return true;
    case OP_STORED_AS:
        attempt(e, node, "image_stored_as", ", %s, %s", a, (const char *)node->attributes.data);
        return true;
    default:
        return false;
    }
}

/* A call that gives a sequence is also told how its elements are stored. */
static bool emit_mesh_op(Emitter *e, const Node *node)
{
    if (node->op != OP_MESH_FACT && node->op != OP_MESH_STATE && node->op != OP_MESH_CALL)
        return false;
    const char *name = node->attributes.data, *arguments = value_list(e, node->operands, 0);
    if (node->type->kind == TYPE_SEQUENCE)
        attempt(e, node, name, ", %s, %s, %d", arguments, sample_type(e->unit->module, scalar_type(node->type)),
                element_width(node->type));
    else if (node->type == type_mesh)
        attempt(e, node, name, ", %s", arguments);
    else
        define_formatted(e, node, "viz_%s(%s)", name, arguments);
    return true;
}

static bool emit_strand_op(Emitter *e, const Node *node, const char *a)
{
    int which = (int)node->attributes.integer, count = node->operands.count;
    switch (node->op) {
    case OP_CREATE_STRANDS:
        attempt(e, node, "strands_create", ", %d, %s", count, array_of(e, "int64_t", node->operands, 0, count));
        return true;
    case OP_STRAND_FACT:
        define_formatted(e, node, "viz_strands_fact(world, %s)", fact_names[which]);
        return true;
    case OP_STRAND_COUNT:
        define_formatted(e, node, "viz_strands_count(world, %s)", set_names[which]);
        return true;
    case OP_MEMBERS:
        attempt(e, node, "strands_members", ", %s", set_names[which]);
        return true;
    case OP_COLUMN:
    case OP_FROZEN_COLUMN:
        attempt(e, node, node->op == OP_COLUMN ? "strands_column" : "strands_frozen_column", ", %d", which);
        return true;
    case OP_INDEX_STRANDS:
        attempt(e, node, "strands_index", ", %s", a);
        return true;
    case OP_ADVANCED:
        line(e, "viz_strands_advanced(world, %s);", a);
        return true;
    case OP_ARRANGEMENT:
        attempt(e, node, "strands_arrangement", "%s", "");
        return true;
    case OP_REARRANGE:
        attempt(e, node, "strands_rearrange", ", %s", a);
        return true;
    case OP_GATHER:
        attempt(e, node, "host_gather", ", %d", which);
        return true;
    case OP_RECOUNT:
        attempt(e, node, "strands_recount", "%s", "");
        return true;
    default:
        return false;
    }
}

void emit_host_op(Emitter *e, const Node *node)
{
    const char *a = node->operands.count > 0 ? value(e, operand(node, 0)) : NULL;
    const char *b = node->operands.count > 1 ? value(e, operand(node, 1)) : NULL;
    const char *slot = arena_format("slots[%" PRId64 "]", node->attributes.integer);
    if (emit_sequence_op(e, node, a, b) || emit_primitive(e, node, a, b) || emit_image_op(e, node, a, b) ||
        emit_mesh_op(e, node) || emit_strand_op(e, node, a))
        return;
    if (node->op == OP_LOAD_SLOT) {
        define_from(e, node, slot);
    } else if (node->op == OP_STORE_SLOT) {
        const char *member = scalar_member(operand(node, 0)->type);
        if (is_handle(operand(node, 0)->type))
            line(e, "viz_%s_release(%s.%s);", member, slot, member);
        line(e, "%s.%s = %s;", slot, member, a);
    } else if (node->op == OP_RUN) {
        line(e, "if (!host_%s(world))", function_name((FunctionRole)node->attributes.integer));
        emit_failure(e, node);
    } else if (node->op == OP_LOAD_FILE || node->op == OP_SAVE_FILE) {
        emit_file_op(e, node, a);
    } else if (node->op == OP_FORMAT || node->op == OP_JOIN) {
        emit_string_op(e, node);
    } else if (node->op == OP_PRINT) {
        attempt(e, node, "host_print", ", %s, (const VizScalar[]){%s}", quoted(node->attributes.data),
                scalar_list(e, node->operands, 1));
    } else {
        emit_check(e, node);
    }
}
