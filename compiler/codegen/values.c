/* How types and values are spelled. */
#include "codegen/emitter.h"
#include <inttypes.h>
#include <string.h>

enum { LONGEST_INLINED = 56 };

typedef struct {
    const char *family, *scalar, *stored, *sample;
} ScalarNames;

static const ScalarNames *names_of(const Module *module, const Type *type)
{
    static const ScalarNames boolean = {"bool", "bool", "uint8_t", "VIZ_UINT8"},
                             narrow = {"int", "int32_t", "int32_t", "VIZ_INT32"},
                             wide = {"long", "int64_t", "int64_t", "VIZ_INT64"},
                             real = {"real", "real", "real", "VIZ_REAL_TYPE"};
    if (type == type_bool)
        return &boolean;
    return type == type_real ? &real : integer_bits(module, type) == 64 ? &wide : &narrow;
}

const char *family(const Emitter *e, const Type *type)
{
    return type->kind == TYPE_SEQUENCE ? "seq" : names_of(e->unit->module, type)->family;
}

const char *c_type(const Emitter *e, const Type *type, bool is_varying)
{
    if (is_varying)
        return arena_format("v%s", family(e, type));
    if (type->kind == TYPE_SEQUENCE)
        return e->launch ? "VizSlice" : "VizArray *";
    if (type == type_mesh)
        return "VizMesh *";
    return type->kind == TYPE_IMAGE ? "VizImage *" : names_of(e->unit->module, type)->scalar;
}

const char *stored_type(const Module *module, const Type *scalar)
{
    return names_of(module, scalar)->stored;
}

const char *sample_type(const Module *module, const Type *scalar)
{
    return names_of(module, scalar)->sample;
}

const char *scalar_member(const Type *type)
{
    if (is_handle(type))
        return type->kind == TYPE_IMAGE ? "image" : type == type_mesh ? "mesh" : "array";
    return type == type_real ? "real" : "integer";
}

const char *element_bytes(const Emitter *e, const Type *sequence)
{
    return arena_format("%d * sizeof(%s)", element_width(sequence),
                        stored_type(e->unit->module, scalar_type(sequence)));
}

const char *name_value(Emitter *e, const Node *node)
{
    const char *name = fresh_name(e, node->name ? node->name : "t");
    map_put(&e->spellings, node, (char *)name);
    return name;
}

static const char *declarator(Emitter *e, const Node *node)
{
    const char *type = c_type(e, node->type, is_varying(node));
    return arena_format("%s%s%s", type, strchr(type, '*') ? "" : " ", name_value(e, node));
}

void define(Emitter *e, const Node *node, const char *expression)
{
    if (map_get(&e->inlined, node) && strlen(expression) <= LONGEST_INLINED)
        map_put(&e->spellings, node, (char *)expression);
    else
        line(e, "%s = %s;", declarator(e, node), expression);
}

void define_formatted(Emitter *e, const Node *node, const char *format, ...)
{
    Text expression = {0};
    va_list arguments;
    va_start(arguments, format);
    text_append_list(&expression, format, arguments);
    va_end(arguments);
    define(e, node, text_string(&expression));
}

const char *declare_zeroed(Emitter *e, const Node *node)
{
    line(e, "%s = {0};", declarator(e, node));
    return value(e, node);
}

static const char *literal(const Emitter *e, const Node *node)
{
    int64_t integer = node->attributes.integer;
    if (node->type == type_real)
        return real_literal(e->unit->module, node->attributes.real);
    if (node->type == type_bool)
        return integer ? "true" : "false";
    if (is_handle(node->type))
        return "NULL";
    if (integer_bits(e->unit->module, node->type) == 64)
        return integer == INT64_MIN ? "INT64_MIN" : arena_format("INT64_C(%" PRId64 ")", integer);
    return integer == INT32_MIN ? "INT32_MIN" : arena_format("%" PRId64, integer);
}

const char *value(Emitter *e, const Node *node)
{
    return is_constant(node) ? literal(e, node) : map_get(&e->spellings, node);
}

const char *term(Emitter *e, const Node *node)
{
    const char *text = value(e, node);
    bool has_operator = strchr("-!(", text[0]);
    int depth = 0;
    for (const char *c = text; *c; c++) {
        depth += (*c == '(') - (*c == ')');
        has_operator |= depth == 0 && *c == ' ';
    }
    return has_operator ? arena_format("(%s)", text) : text;
}

const char *value_list(Emitter *e, Values values, int first)
{
    Text list = {0};
    for (int i = first; i < values.count; i++)
        add_item(&list, "%s", value(e, values.items[i]));
    return text_string(&list);
}

const char *across(Emitter *e, const Node *node)
{
    if (is_varying(node))
        return value(e, node);
    return arena_format("v%s_%s(%s)", family(e, node->type), node->variance == UNIFORM ? "splat" : "ramp",
                        value(e, node));
}

const char *spelled(Emitter *e, const Node *node, bool across_lanes)
{
    return across_lanes ? across(e, node) : value(e, node);
}

const char *across_as(Emitter *e, const Node *node, const char *lanes_type)
{
    if (strcmp(lanes_type, c_type(e, node->type, true)) == 0)
        return across(e, node);
    return arena_format("VIZ_CONVERT(%s, %s)", across(e, node), lanes_type);
}

const char *in_lane(Emitter *e, const Node *node)
{
    if (!is_varying(node))
        return node->variance == UNIFORM ? value(e, node) : arena_format("%s + (int)lane", term(e, node));
    return arena_format("VIZ_LANE(%s, lane)%s", value(e, node), node->type == type_bool ? " != 0" : "");
}

const char *declare_slices(Emitter *e, const Node *sequence)
{
    const char *slices = fresh_name(e, "slices");
    line(e, "VizSlice %s[VIZ_LANES]%s;", slices, sequence ? "" : " = {{0}}");
    if (sequence)
        line(e, "vseq_unpack(%s, %s);", across(e, sequence), slices);
    return slices;
}

const char *scalar_list(Emitter *e, Values values, int first)
{
    Text list = {0};
    for (int i = first; i < values.count; i++) {
        const Node *node = values.items[i];
        if (node->type->kind == TYPE_SEQUENCE)
            add_item(&list, "{.slice = &%s[lane]}", declare_slices(e, node));
        else
            add_item(&list, "{.%s = %s}", scalar_member(node->type), in_lane(e, node));
    }
    return list.length ? text_string(&list) : "{0}";
}

void define_results(Emitter *e, const Node *node, const char *array)
{
    for (int i = 0; i < node->results.count; i++)
        if (node->results.items[i]->uses)
            define_formatted(e, node->results.items[i], e->launch ? "%s[%d]" : "VIZ_LANE(%s[%d], 0)", array, i);
}
