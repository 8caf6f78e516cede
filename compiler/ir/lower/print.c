/* `print` and `str`, as formats of scalars. A user's text is always a value, never part of a format. */
#include "ir/lower/lowering.h"
#include "support/text.h"

enum { MOST_PIECES = 64 };

typedef struct {
    Text format;
    Values values;
    Cell *string; /* what the text is added to; NULL if it is printed */
} Line;

static void flush(Lowering *l, Line *line)
{
    Builder *b = l->builder;
    Attributes format = {.data = text_string(&line->format)};
    if (line->format.length && line->string) {
        Node *before = line->string->value, *text = build(b, OP_FORMAT, type_string, line->values, format);
        line->string->value = before ? binary(b, OP_JOIN, before, text) : text;
    } else if (line->format.length) {
        build(b, OP_PRINT, type_void, values_join(VALUES(l->phase.value), line->values), format);
    }
    *line = (Line){.string = line->string};
}

static void add_value(Lowering *l, Line *line, Node *value);

typedef struct {
    Line *line;
    Cell separator;
} Listing;

static void add_element(Lowering *l, Node *element, void *context)
{
    Listing *listing = context;
    add_value(l, listing->line, listing->separator.value);
    add_value(l, listing->line, element);
    flush(l, listing->line);
    listing->separator.value = constant_string(l->builder, ",");
}

static void add_sequence(Lowering *l, Line *line, Node *sequence)
{
    text_append(&line->format, "{");
    flush(l, line);
    Listing listing = {line, {.value = constant_string(l->builder, "")}};
    Consumer consumer = {add_element, &listing, {0}};
    add_cell(&consumer.carried, &listing.separator);
    if (line->string)
        add_cell(&consumer.carried, line->string);
    iterate_value(l, sequence, &consumer);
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

/* A chain of joins may be too long to descend by recursion. */
static void add_pieces(Lowering *l, Line *line, Node *join)
{
    Values pieces = {0};
    for (; join->op == OP_JOIN; join = operand(join, 0))
        PUSH(pieces, operand(join, 1));
    PUSH(pieces, join);
    FOR_NODES_BACKWARDS (piece, pieces)
        add_value(l, line, piece);
}

static void add_value(Lowering *l, Line *line, Node *value)
{
    const Type *type = value->type;
    Values items = {0};
    /* A string that is only printed need not be made, which a strand could not do. */
    bool takes_pieces = !line->string && line->values.count < MOST_PIECES;
    if (value->op == OP_JOIN && takes_pieces) {
        add_pieces(l, line, value);
    } else if (value->op == OP_FORMAT && takes_pieces) {
        text_append(&line->format, "%s", (const char *)value->attributes.data);
        line->values = values_join(line->values, value->operands);
    } else if (type->kind == TYPE_SEQUENCE) {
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

Node *lower_text(Lowering *l, Node *value)
{
    if (value->type == type_string)
        return value;
    Cell string = {0};
    Line line = {.string = &string};
    add_value(l, &line, value);
    flush(l, &line);
    return string.value;
}
