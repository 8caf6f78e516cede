/* Inputs, outputs, loads and saves. */
#include "ir/lower/lowering.h"
#include "ir/tables.h"
#include "support/diagnostics.h"
#include "support/text.h"
#include <string.h>

static Port checked_port(Port port, Span span)
{
    TableLayout layout = table_layout(&port);
    Table names = {0};
    for (int i = 0; i < layout.columns.count; i++) {
        const char *name = layout.columns.items[i].name;
        void **seen = table_slot(&names, name, strlen(name));
        if (*seen && !error_count())
            report_error(span, "a table of %s would have two columns `%s`; rename a member",
                         type_name(port.type->element), name);
        *seen = &names;
    }
    return port;
}

/* A struct is a table of one row, and a fixed sequence of them is one too. */
static Node *as_written(Lowering *l, Node *value)
{
    const Type *type = value->type;
    if (is_handle(type) || scalar_type(type)->kind != TYPE_STRUCT)
        return value;
    return append_to(l, filled(l, type_sequence(type->kind == TYPE_FIXED ? type->element : type), 0), value);
}

static void add_input_ports(Lowering *l, Port port, Span span)
{
    const Type *type = port.type;
    if (type->kind != TYPE_STRUCT)
        PUSH(l->module->inputs, checked_port(port, span));
    Port member = port;
    for (int i = 0; i < type->member_count; i++) {
        member.name = arena_format("%s.%s", port.name, type->members[i].name);
        member.type = type->members[i].type;
        add_input_ports(l, member, span);
        member.first += leaf_count(member.type);
    }
}

bool has_default_value(const Variable *input)
{
    return input->initial && input->initial->kind != EXPR_LOAD;
}

void declare_input(Lowering *l, const Variable *input)
{
    Port port = {.name = input->name, .description = input->description, .type = input->type};
    port.first = add_global(l, cell_of(l, input), input->type, input->name);
    port.has_default = input->initial != NULL;
    if (input->initial && !has_default_value(input))
        port.default_file = input->initial->operands.items[0]->string;
    add_input_ports(l, port, input->span);
}

void declare_output(Lowering *l, const Variable *output, int slot)
{
    Node *value = cell_of(l, output)->value, *written = as_written(l, value);
    if (written != value) {
        PUSH(l->tabled_outputs, (TabledOutput){cell_of(l, output), carry_from_setup(l, written)});
        slot = l->globals.items[l->globals.count - 1].slot;
    }
    PUSH(l->module->outputs,
         checked_port((Port){.name = output->name, .type = written->type, .first = slot}, output->span));
}

void refresh_tabled_outputs(Lowering *l)
{
    for (int i = 0; i < l->tabled_outputs.count; i++)
        l->tabled_outputs.items[i].table->value = as_written(l, l->tabled_outputs.items[i].variable->value);
}

/* Equal types share a number, so that equal loads merge. */
static Attributes file_of(Lowering *l, const Type *type)
{
    Ports *files = &l->module->files;
    int number = 0;
    while (number < files->count && (files->items[number].type != type || files->items[number].in_strands))
        number++;
    if (number == files->count)
        PUSH(*files, checked_port((Port){.name = "file", .type = type}, l->builder->span));
    return INTEGER(number);
}

Node *lower_load(Lowering *l, const Type *type, Node *path)
{
    return aggregate(l, type, build_many(l->builder, OP_LOAD_FILE, leaf_types(type), VALUES(path), file_of(l, type)));
}

Node *lower_save(Lowering *l, Node *value, Node *path)
{
    if (l->is_repeating)
        return NULL;
    value = as_written(l, value);
    return build(l->builder, OP_SAVE_FILE, type_void, VALUES(path, value), file_of(l, value->type));
}
