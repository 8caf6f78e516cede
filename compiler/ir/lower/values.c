/* Putting values together, taking them apart, and converting them. */
#include "ir/lower/lowering.h"
#include "support/diagnostics.h"

Node *integer(Lowering *l, int64_t value)
{
    return constant_integer(l->builder, type_int, value);
}

Node *aggregate(Lowering *l, const Type *type, Values parts)
{
    return build(l->builder, OP_AGGREGATE, type, parts, NO_ATTRIBUTES);
}

Node *part(Lowering *l, const Type *type, Node *whole, int first_leaf)
{
    return build(l->builder, OP_PART, type, VALUES(whole), INTEGER(first_leaf));
}

Node *element_of_fixed(Lowering *l, Node *fixed, int index)
{
    return part(l, fixed->type->element, fixed, index * leaf_count(fixed->type->element));
}

Node *member_of(Lowering *l, Node *whole, int member)
{
    int first = 0;
    for (int i = 0; i < member; i++)
        first += leaf_count(whole->type->members[i].type);
    return part(l, whole->type->members[member].type, whole, first);
}

Values leaves_of(Lowering *l, Node *value)
{
    Types types = leaf_types(value->type);
    Values leaves = {0};
    for (int i = 0; i < types.count; i++)
        PUSH(leaves, part(l, types.items[i], value, i));
    return leaves;
}

Node *filled(Lowering *l, const Type *type, double value)
{
    Types types = leaf_types(type);
    Values leaves = {0};
    for (int i = 0; i < types.count; i++) {
        const Type *leaf = types.items[i];
        if (leaf->kind == TYPE_SEQUENCE)
            PUSH(leaves, build(l->builder, OP_EMPTY, leaf, NO_VALUES, NO_ATTRIBUTES));
        else if (leaf == type_string)
            PUSH(leaves, constant_string(l->builder, ""));
        else
            PUSH(leaves, constant_number(l->builder, leaf, value));
    }
    return aggregate(l, type, leaves);
}

Node *append_to(Lowering *l, Node *sequence, Node *elements)
{
    return build(l->builder, OP_APPEND, sequence->type, VALUES(sequence, elements), NO_ATTRIBUTES);
}

Node *length_of(Lowering *l, Node *sequence)
{
    if (sequence->type->kind == TYPE_FIXED)
        return integer(l, sequence->type->length);
    if (is_mesh_domain(sequence->type))
        return mesh_domain_length(l, sequence);
    Node *array = part(l, leaf_types(sequence->type).items[0], sequence, 0);
    return build(l->builder, OP_LENGTH, type_int, VALUES(array), NO_ATTRIBUTES);
}

Node *checked_index(Lowering *l, Node *index, Node *length)
{
    return build(l->builder, OP_CHECK_INDEX, type_int, VALUES(index, length), NO_ATTRIBUTES);
}

void require_that(Lowering *l, Node *holds, const char *message, Node *first, Node *second)
{
    if (!is_number(holds, 1))
        build(l->builder, OP_REQUIRE, type_void, VALUES(holds, first, second), (Attributes){.data = message});
}

static void append_converted(Lowering *l, Node *element, void *context)
{
    Cell *result = context;
    result->value = append_to(l, result->value, convert_value(l, result->value->type->element, element));
}

static Node *saturated(Builder *b, Node *wide)
{
    Node *capped = binary(b, OP_MIN, wide, constant_integer(b, type_long, INT32_MAX));
    return binary(b, OP_MAX, capped, constant_integer(b, type_long, INT32_MIN));
}

Node *convert_value(Lowering *l, const Type *type, Node *value)
{
    const Type *from = value->type;
    if (from == type || is_static(type))
        return value;
    if (from->kind == TYPE_SEQUENCE) {
        Cell result = {.value = filled(l, type, 0)};
        iterate_carrying(l, value, append_converted, &result, &result);
        return result.value;
    }
    if (from == type_long && type == type_int && !l->module->long_int)
        value = saturated(l->builder, value);
    if (from->kind != TYPE_FIXED || type->kind == TYPE_TENSOR)
        return cast(l->builder, type, value);
    if (type->kind == TYPE_SEQUENCE)
        return append_to(l, filled(l, type, 0), convert_value(l, type_fixed(type->element, from->length), value));
    Values elements = {0};
    for (int i = 0; i < from->length; i++)
        PUSH(elements, convert_value(l, type->element, element_of_fixed(l, value, i)));
    return aggregate(l, type, elements);
}

Node *cannot_lower(Lowering *l, const Type *type, const char *message)
{
    if (!error_count())
        report_error(l->builder->span, "%s", message);
    return filled(l, type, 0);
}
