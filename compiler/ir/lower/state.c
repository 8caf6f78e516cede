/* The columns that hold strands' state. */
#include "ir/lower/strands.h"

static Schedule schedule_of(const Program *program)
{
    const Strand *strand = program->strand;
    if (strand->position || strand->has_births || program->strands_read_counts || program->update)
        return LOCKSTEP;
    return program->start ? STORED : INDEPENDENT;
}

Port output_port(const Storage *storage)
{
    const Variable *variable = storage->variable;
    return (Port){.name = variable->name, .type = variable->type, .in_strands = true, .first = storage->first};
}

static void add_storage(Lowering *l, const Variable *variable, bool is_written)
{
    bool lasts = is_written || variable->is_gathered;
    Strands *layout = l->strand->layout;
    Storage storage = {.variable = variable, .first = layout->columns.count, .lasts = lasts};
    Types leaves = leaf_types(variable->type);
    bool is_independent = layout->schedule == INDEPENDENT;
    for (int i = 0; i < leaves.count; i++)
        storage.is_dynamic |= leaves.items[i]->kind == TYPE_SEQUENCE;
    /* An output that is stored only once goes straight into the layout of its file. */
    bool is_whole = is_independent && lasts && !storage.is_dynamic;
    storage.count = is_whole ? 1 : leaves.count;
    for (int i = 0; i < storage.count; i++)
        PUSH(layout->columns,
             (Column){leaves.items[i], is_whole ? leaves.count : 1, is_independent && !lasts && !storage.is_dynamic});
    PUSH(l->strand->storage, storage);
    if (is_written)
        PUSH(l->module->outputs, output_port(&storage));
    if (variable == l->strand->strand->position) {
        layout->position_column = storage.first;
        layout->position_dimension = storage.count;
    }
}

void plan_strands(Lowering *l)
{
    const Strand *strand = l->program->strand;
    Strands *layout = l->module->strands = NEW(Strands);
    *layout = (Strands){.name = strand->name, .is_grid = strand->is_grid, .schedule = schedule_of(l->program)};
    layout->iterator_count = strand->create_iterators.count;
    l->strand = NEW(StrandLowering);
    *l->strand = (StrandLowering){.strand = strand, .layout = layout, .status.name = "status"};

    PUSH(layout->columns, (Column){type_bool, 1, layout->schedule == INDEPENDENT && strand->is_grid});
    bool writes_outputs = l->module->outputs.count == 0;
    for (int i = 0; i < strand->state.count; i++)
        add_storage(l, strand->state.items[i], writes_outputs && strand->state.items[i]->is_output);
    for (int i = 0; i < strand->parameters.count; i++) {
        const Variable *parameter = strand->parameters.items[i];
        if (!is_remade_parameter(parameter) &&
            (statement_reads(strand->start, parameter) || statement_reads(strand->update, parameter) ||
             statement_reads(strand->stabilize, parameter)))
            add_storage(l, parameter, false);
    }
    for (int i = 0; i < strand->create_iterators.count; i++)
        if (is_needed_to_remake(strand, strand->create_iterators.items[i].variable))
            add_storage(l, strand->create_iterators.items[i].variable, false);
}

const Storage *storage_of(const Lowering *l, const Variable *variable)
{
    const Storage *storage = l->strand->storage.items;
    while (storage->variable != variable)
        storage++;
    return storage;
}

Node *column_of(Lowering *l, int column)
{
    return build(l->builder, OP_COLUMN, type_sequence(type_int), NO_VALUES, INTEGER(column));
}

Node *load_column(Lowering *l, Node *array, int column, Node *slot)
{
    const Column *info = &l->strand->layout->columns.items[column];
    const Type *type = column == STATUS_COLUMN ? type_int : info->type;
    Values numbers = {0};
    for (int i = 0; i < info->width; i++)
        PUSH(numbers, build(l->builder, OP_LOAD_STATE, type, VALUES(array, slot),
                            (Attributes){.integer = column, .component = i}));
    return aggregate(l, info->width == 1 ? type : type_fixed(type, info->width), numbers);
}

Node *load_status(Lowering *l, Node *slot)
{
    return load_column(l, column_of(l, STATUS_COLUMN), STATUS_COLUMN, slot);
}

void load_state(Lowering *l)
{
    StrandLowering *s = l->strand;
    s->status.value = load_status(l, s->slot);
    for (int i = 0; i < s->storage.count; i++) {
        const Storage *storage = &s->storage.items[i];
        Values columns = {0};
        for (int c = storage->first; c < storage->first + storage->count; c++)
            PUSH(columns, load_column(l, column_of(l, c), c, s->slot));
        bind_variable(l, storage->variable, aggregate(l, storage->variable->type, columns));
    }
}

static bool is_chosen(const Column *column, bool may_change, Stored which)
{
    switch (which) {
    case STORE_CHANGED:
        return may_change;
    case STORE_LASTING:
        return !column->is_temporary;
    case STORE_TEMPORARY:
        return column->is_temporary;
    case STORE_SEQUENCES:
        return column->type->kind == TYPE_SEQUENCE;
    default:
        return which == STORE_ALL;
    }
}

/* Gives the value as it is afterwards: a sequence then lies in the column's own memory. */
static Node *store_column(Lowering *l, int column, Node *value, bool may_change, Stored which)
{
    const Column *info = &l->strand->layout->columns.items[column];
    if (!is_chosen(info, may_change, which))
        return value;
    Values operands = VALUES(column_of(l, column), l->strand->slot, value);
    if (info->type->kind == TYPE_SEQUENCE)
        return build(l->builder, OP_KEEP, value->type, operands, INTEGER(column));
    build(l->builder, OP_STORE_STATE, type_void, operands, INTEGER(column));
    return value;
}

void store_state(Lowering *l, Stored which)
{
    StrandLowering *s = l->strand;
    store_column(l, STATUS_COLUMN, s->status.value, true, which == STORE_STATUS ? STORE_ALL : which);
    for (int i = 0; i < s->storage.count; i++) {
        const Storage *storage = &s->storage.items[i];
        const Variable *variable = storage->variable;
        Node *value = cell_of(l, variable)->value;
        Values columns = storage->count == 1 && !storage->is_dynamic ? VALUES(value) : leaves_of(l, value);
        for (int c = 0; c < columns.count; c++)
            columns.items[c] = store_column(l, storage->first + c, columns.items[c], variable->is_assigned, which);
        if (storage->is_dynamic)
            bind_variable(l, variable, aggregate(l, variable->type, columns));
    }
}
