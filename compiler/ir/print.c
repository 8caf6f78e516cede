/* The IR as text, for --dump-ir. */
#include "ir/module.h"
#include <inttypes.h>

static void print_value(FILE *out, const Node *value)
{
    if (!is_constant(value))
        fprintf(out, "%%%s%s%d", value->name ? value->name : "", value->name ? "." : "", value->id);
    else if (value->type == type_real)
        fprintf(out, "%#g", value->attributes.real);
    else if (value->type == type_bool)
        fputs(value->attributes.integer ? "true" : "false", out);
    else if (value->type->kind == TYPE_KERNEL)
        fputs(((const Kernel *)value->attributes.data)->name, out);
    else if (is_handle(value->type))
        fputs("none", out);
    else
        fprintf(out, "%s%" PRId64, value->type == type_string ? "string#" : "", value->attributes.integer);
}

static void print_values(FILE *out, Values values, bool with_types)
{
    static const char *const variances[] = {"", "consecutive ", "varying "};
    for (int i = 0; i < values.count; i++) {
        fputs(i ? ", " : "", out);
        print_value(out, values.items[i]);
        if (with_types)
            fprintf(out, ": %s%s", variances[values.items[i]->variance], type_name(values.items[i]->type));
    }
}

static void print_attributes(FILE *out, Op op, const Attributes *attributes)
{
    const int *orders = attributes->orders;
    if (op == OP_PROBES || op == OP_ELEMENTS) {
        const Bundle *bundle = attributes->data;
        for (int i = 0; i < bundle->count; i++) {
            fputs(" [", out);
            print_attributes(out, op == OP_PROBES ? OP_PROBE : OP_ELEMENT, &bundle->items[i]);
            fputs(" ]", out);
        }
    } else if (attributes->data) {
        fprintf(out, " %s", op == OP_PROBE ? ((const Kernel *)attributes->data)->name : (const char *)attributes->data);
    }
    if (attributes->integer)
        fprintf(out, " #%" PRId64, attributes->integer);
    if (attributes->component)
        fprintf(out, " .%d", attributes->component);
    if (orders[0] || orders[1] || orders[2])
        fprintf(out, " d(%d,%d,%d)", orders[0], orders[1], orders[2]);
    if (attributes->over_strands)
        fputs(" over-strands", out);
    if (attributes->is_scalar)
        fputs(" scalar", out);
    if (attributes->is_twin)
        fputs(" twin", out);
}

static void print_handles(FILE *out, int depth, const char *action, Values handles)
{
    if (handles.count) {
        fprintf(out, "%*s%s ", 2 * depth, "", action);
        print_values(out, handles, false);
        fputc('\n', out);
    }
}

static void print_node(FILE *out, Node *node, int depth)
{
    print_handles(out, depth, "retain", node->retained);
    fprintf(out, "%*s", 2 * depth, "");
    Values defined = node->type == type_void ? node->results : VALUES(node);
    print_values(out, defined, true);
    fprintf(out, "%s%s%s", defined.count ? " = " : "", node->is_masked ? "masked " : "", op_info[node->op].text);
    if (node->regions[0] || node->target)
        fprintf(out, " @%d", node->target ? node->target->id : node->id);
    print_attributes(out, node->op, &node->attributes);
    fputs(node->operands.count ? " " : "", out);
    print_values(out, node->operands, false);
    for (int r = 0; r < COUNT_OF(node->regions) && node->regions[r]; r++) {
        const Region *region = node->regions[r];
        fputs(r ? " else {" : region->parameters.count ? " { " : " {", out);
        print_values(out, region->parameters, true);
        fputs(region->parameters.count ? " ->\n" : "\n", out);
        print_handles(out, depth + 1, "release", region->released);
        FOR_NODES (inner, region->nodes)
            print_node(out, inner, depth + 1);
        fprintf(out, "%*s}", 2 * depth, "");
    }
    fputc('\n', out);
    print_handles(out, depth, "release", node->released);
}

void print_module(FILE *out, const Module *module)
{
    for (int i = 0; i < FUNCTION_COUNT; i++)
        if (module->functions[i]) {
            fprintf(out, "%s: ", function_name((FunctionRole)i));
            print_node(out, module->functions[i], 0);
        }
}
