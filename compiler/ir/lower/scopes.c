/* Constructs, and the variables that pass through them. This is all there is to building the SSA form. */
#include "ir/lower/lowering.h"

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

Node *axis_extent(Lowering *l, Axis axis)
{
    Builder *b = l->builder;
    Node *extent, *last = axis.last;
    if (is_number(axis.first, 0) && last->op == OP_SUBTRACT && is_number(operand(last, 1), 1)) {
        extent = cast(b, type_long, operand(last, 0));
    } else {
        Node *span = binary(b, OP_SUBTRACT, cast(b, type_long, last), cast(b, type_long, axis.first));
        extent = binary(b, OP_ADD, span, constant_integer(b, type_long, 1));
    }
    return binary(b, OP_MAX, extent, constant_integer(b, type_long, 0));
}

Node *axes_extent(Lowering *l, Axes axes)
{
    Node *extent = constant_integer(l->builder, type_long, 1);
    for (int a = 0; a < axes.count; a++)
        extent = binary(l->builder, OP_MULTIPLY, extent, axis_extent(l, axes.items[a]));
    return extent;
}

Values indices_at(Lowering *l, Axes axes, Node *number)
{
    Builder *b = l->builder;
    Values indices = {0};
    for (int a = 0; a < axes.count; a++) {
        Node *offset = number;
        if (a < axes.count - 1) {
            Node *extent = cast(b, type_int, axis_extent(l, axes.items[a]));
            number = binary(b, OP_DIVIDE, offset, extent);
            offset = binary(b, OP_SUBTRACT, offset, binary(b, OP_MULTIPLY, number, extent));
        }
        PUSH(indices, binary(b, OP_ADD, axes.items[a].first, offset));
    }
    return indices;
}

/* Those that one of a launch's axes runs over. The last takes all that remain. */
static Axes axes_along(Axes axes, int axis)
{
    int count = axis >= axes.count ? 0 : axis == MAX_DIMENSION - 1 ? axes.count - axis : 1;
    return (Axes){count ? axes.items + axis : NULL, count, count};
}

Launch begin_launch(Lowering *l, Axes axes, Attributes attributes)
{
    Builder *b = l->builder;
    refresh_fields(l);
    int used = axes.count < MAX_DIMENSION ? axes.count : MAX_DIMENSION;
    Values extents = {0};
    for (int a = 0; a < MAX_DIMENSION; a++)
        PUSH(extents, axes_extent(l, axes_along(axes, a)));
    attributes.integer = used;
    Launch launch = {.construct = open_construct(b, OP_LAUNCH, type_void, extents, attributes)};
    Values place = enter_region(b, launch.construct, value_types(VALUES(integer(l, 0), integer(l, 0), integer(l, 0))));
    l->in_lane = true;

    launch.element = integer(l, 0);
    for (int a = used - 1; a >= 0; a--) {
        Node *before = binary(b, OP_MULTIPLY, launch.element, cast(b, type_int, extents.items[a]));
        launch.element = binary(b, OP_ADD, before, place.items[a]);
    }
    for (int a = 0; a < used; a++)
        launch.indices = values_join(launch.indices, indices_at(l, axes_along(axes, a), place.items[a]));
    return launch;
}

Values end_launch(Lowering *l, const Launch *launch, Values results)
{
    l->in_lane = false;
    build_exit(l->builder, launch->construct, results);
    return close_construct(l->builder, launch->construct);
}
