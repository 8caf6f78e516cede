/* Constructs, and the variables that pass through them. This is all there is to building the SSA form. */
#include "ir/lower/lowering.h"

static size_t cells_bytes(const Lowering *l)
{
    return sizeof(Cell) * (size_t)(l->program->variable_count + SPARE_VARIABLES);
}

Cell *new_cells(const Lowering *l)
{
    return arena_alloc(cells_bytes(l));
}

Cell *copy_cells(const Lowering *l)
{
    return arena_copy(l->cells, cells_bytes(l));
}

Cell *cell_of(Lowering *l, const Variable *variable)
{
    return &l->cells[variable->index];
}

void set_cell(Lowering *l, Cell *cell, Node *value)
{
    if (!value->name && !is_constant(value))
        value->name = cell->name;
    l->globals_version += cell->is_global && cell->value != value;
    cell->value = value;
}

void bind_variable(Lowering *l, const Variable *variable, Node *value)
{
    Cell *cell = cell_of(l, variable);
    if (variable->span.source && !variable->span.source->is_library)
        cell->name = variable->name;
    set_cell(l, cell, value);
}

void add_cell(Cells *cells, Cell *cell)
{
    for (int i = 0; i < cells->count; i++)
        if (cells->items[i] == cell)
            return;
    PUSH(*cells, cell);
}

static Values read_cells(Cells cells)
{
    Values values = {0};
    for (int i = 0; i < cells.count; i++)
        PUSH(values, cells.items[i]->value);
    return values;
}

/* Sets the cells from the first values, and returns the rest. */
static Values write_cells(Lowering *l, Cells cells, Values values)
{
    for (int i = 0; i < cells.count; i++)
        set_cell(l, cells.items[i], values.items[i]);
    return values_slice(values, cells.count, values.count - cells.count);
}

static Scope new_scope(const Lowering *l, Cells carried)
{
    Scope scope = {.carried = carried};
    scope.carried.capacity = carried.count;
    if (l->inside)
        add_cell(&scope.carried, l->inside);
    scope.entry = read_cells(scope.carried);
    return scope;
}

static Scope begin(Lowering *l, Op op, Values operands, Cells carried)
{
    Scope scope = new_scope(l, carried);
    scope.construct = open_construct(l->builder, op, type_void, operands, NO_ATTRIBUTES);
    enter_region(l->builder, scope.construct, (Types){0});
    return scope;
}

Scope begin_block(Lowering *l, Cells carried)
{
    return begin(l, OP_BLOCK, NO_VALUES, carried);
}

Scope begin_if(Lowering *l, Node *condition, Cells carried)
{
    return begin(l, OP_IF, VALUES(condition), carried);
}

void begin_else(Lowering *l, Scope *scope, Values then_results)
{
    leave(l, scope, then_results);
    enter_region(l->builder, scope->construct, (Types){0});
    write_cells(l, scope->carried, scope->entry);
}

Scope begin_loop(Lowering *l, Cells carried, Values *counters)
{
    Scope scope = new_scope(l, carried);
    Values first = values_join(scope.entry, *counters);
    scope.construct = open_construct(l->builder, OP_LOOP, type_void, first, NO_ATTRIBUTES);
    *counters = write_cells(l, scope.carried, enter_region(l->builder, scope.construct, value_types(first)));
    return scope;
}

void leave(Lowering *l, const Scope *scope, Values results)
{
    if (l->builder->is_reachable)
        build_exit(l->builder, scope->construct, values_join(read_cells(scope->carried), results));
}

void leave_if(Lowering *l, Node *condition, const Scope *scope)
{
    Scope test = begin_if(l, condition, (Cells){0});
    leave(l, scope, NO_VALUES);
    end_if(l, &test);
}

Values end_scope(Lowering *l, Scope *scope, Values results)
{
    leave(l, scope, results);
    Values all = close_construct(l->builder, scope->construct);
    return write_cells(l, scope->carried, l->builder->is_reachable ? all : scope->entry);
}

void end_if(Lowering *l, Scope *scope)
{
    begin_else(l, scope, NO_VALUES);
    end_scope(l, scope, NO_VALUES);
}

void end_loop(Lowering *l, Scope *scope, Values next_counters)
{
    if (l->builder->is_reachable)
        build_repeat(l->builder, values_join(read_cells(scope->carried), next_counters));
    end_scope(l, scope, NO_VALUES);
}
