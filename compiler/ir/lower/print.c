/* `print`, as formats of scalars. A user's text is always a value, never part of a format. */
#include "ir/lower/lowering.h"
#include "support/text.h"

typedef struct {
    Text format;
    Values values;
} Line;

static void flush(Lowering *l, Line *line)
{
    if (line->format.length) {
        Values operands = values_join(VALUES(l->phase.value), line->values);
        build(l->builder, OP_PRINT, type_void, operands, (Attributes){.data = text_string(&line->format)});
    }
    *line = (Line){0};
}

static void add_value(Lowering *l, Line *line, Node *value);

static void print_element(Lowering *l, Node *element, void *context)
{
    Cell *separator = context;
    Line line = {0};
    add_value(l, &line, separator->value);
    add_value(l, &line, element);
    flush(l, &line);
    separator->value = constant_string(l->builder, ",");
}

static void add_sequence(Lowering *l, Line *line, Node *sequence)
{
    text_append(&line->format, "{");
    flush(l, line);
    Cell separator = {.value = constant_string(l->builder, "")};
    iterate_carrying(l, sequence, print_element, &separator, &separator);
    text_append(&line->format, "}");
}

static void add_list(Lowering *l, Line *line, const char brackets[2], Values items)
{
    text_append(&line->format, "%c", brackets[0]);
    for (int i = 0; i < items.count; i++) {
        text_append(&line->format, "%s", i ? "," : "");
        add_value(l, line, items.items[i]);
    }
    text_append(&line->format, "%c", brackets[1]);
}

static void add_value(Lowering *l, Line *line, Node *value)
{
    const Type *type = value->type;
    Values items = {0};
    if (type->kind == TYPE_SEQUENCE) {
        add_sequence(l, line, value);
    } else if (type->kind == TYPE_FIXED) {
        for (int i = 0; i < type->length; i++)
            PUSH(items, element_of_fixed(l, value, i));
        add_list(l, line, "{}", items);
    } else if (type->kind == TYPE_STRUCT) {
        for (int i = 0; i < type->member_count; i++)
            PUSH(items, member_of(l, value, i));
        add_list(l, line, "()", items);
    } else if (type->rank > 0) {
        const Type *row = type_tensor(type->rank - 1, type->shape + 1);
        for (int i = 0; i < type->shape[0]; i++)
            PUSH(items, part(l, row, value, i * tensor_size(row)));
        add_list(l, line, "[]", items);
    } else {
        text_append(&line->format, "%%%c",
                    type == type_real     ? 'r'
                    : type == type_bool   ? 'b'
                    : type == type_string ? 's'
                                          : 'i');
        PUSH(line->values, value);
    }
}

void lower_print(Lowering *l, Values values)
{
    if (l->is_repeating)
        return;
    Line line = {0};
    FOR_NODES (value, values)
        add_value(l, &line, value);
    flush(l, &line);
}
