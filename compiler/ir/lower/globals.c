/* Globals. Values pass between host functions in the world's slots. A field or a constant has none: each function makes
 * it again, and a field is also made again after an assignment to a global, so that it follows those that it names. */
#include "ir/lower/lowering.h"

static bool is_remade(const Variable *variable)
{
    return variable->kind == VARIABLE_CONSTANT || (variable->kind == VARIABLE_GLOBAL && is_static(variable->type));
}

int add_global(Lowering *l, Cell *cell, const Type *type, const char *name)
{
    int slot = l->module->slot_count;
    l->module->slot_count += leaf_count(type);
    cell->is_global = true;
    cell->name = name;
    PUSH(l->globals, (Global){cell, type, slot});
    return slot;
}

Cell *carry_from_setup(Lowering *l, Node *value)
{
    Cell *cell = NEW(Cell);
    add_global(l, cell, value->type, value->name);
    cell->value = value;
    return cell;
}

void evaluate_once(Lowering *l, const Expr *expr, Table *cells)
{
    Cell *cell = carry_from_setup(l, lower_expression(l, expr));
    *table_slot(cells, &expr, sizeof(Expr *)) = cell;
}

bool reads_creation_iterators(const Lowering *l, const Expr *expr)
{
    bool found = false;
    Iterators iterators = l->program->strand ? l->program->strand->create_iterators : (Iterators){0};
    for (int i = 0; i < iterators.count; i++)
        found |= expression_reads(expr, iterators.items[i].variable);
    return found;
}

bool may_change(const Lowering *l, const Expr *expr)
{
    return reads_creation_iterators(l, expr) || names_assigned_global(expr);
}

void evaluate_fixed_operands(Lowering *l, const Expr *expr, bool (*varies)(const Lowering *, const Expr *))
{
    if (!expr || expr->kind == EXPR_VARIABLE || expr->kind == EXPR_LITERAL)
        return;
    if (!is_static(expr->type) && !varies(l, expr)) {
        evaluate_once(l, expr, &l->evaluated_once);
    } else if (expr->kind != EXPR_FIELD_FUNCTION && expr->kind != EXPR_COMPREHENSION &&
               expr->kind != EXPR_CONDITIONAL && expr->kind != EXPR_LET) {
        for (int i = 0; i < expr->operands.count; i++)
            evaluate_fixed_operands(l, expr->operands.items[i], varies);
    }
}

Node *lower_again(Lowering *l, const Expr *expr)
{
    bool was_repeating = l->is_repeating;
    l->is_repeating = true;
    Node *value = lower_expression(l, expr);
    l->is_repeating = was_repeating;
    return value;
}

static void make(Lowering *l, const Variable *variable, Node *value)
{
    bind_variable(l, variable, value);
    cell_of(l, variable)->version = l->globals_version;
}

void declare_global(Lowering *l, const Variable *variable)
{
    if (variable->kind != VARIABLE_GLOBAL)
        return;
    if (is_remade(variable)) {
        evaluate_fixed_operands(l, variable->initial, may_change);
        make(l, variable, lower_expression(l, variable->initial));
        return;
    }
    Node *value = first_value(l, variable);
    int slot = add_global(l, cell_of(l, variable), variable->type, variable->name);
    bind_variable(l, variable, value);
    if (variable->is_output)
        declare_output(l, variable, slot);
}

Node *variable_value(Lowering *l, const Variable *variable)
{
    Cell *cell = cell_of(l, variable);
    if (!is_remade(variable))
        return cell->value;
    bool is_current = cell->value && (!cell->value->parent || cell->value->parent->is_open) &&
                      (variable->kind == VARIABLE_CONSTANT || cell->version == l->globals_version);
    if (!is_current)
        make(l, variable, lower_again(l, variable->initial));
    return cell->value;
}

/* A kernel could not make a field whose operands need launches of their own. */
void refresh_fields(Lowering *l)
{
    Variables globals = l->program->globals;
    for (int i = 0; i < globals.count && !l->is_repeating; i++)
        if (globals.items[i]->type->kind == TYPE_FIELD && cell_of(l, globals.items[i])->value)
            variable_value(l, globals.items[i]);
}

void load_globals(Lowering *l)
{
    for (int i = 0; i < l->globals.count; i++) {
        const Global *global = &l->globals.items[i];
        Node *value = build(l->builder, OP_LOAD_SLOT, global->type, NO_VALUES, INTEGER(global->slot));
        set_cell(l, global->cell, value);
    }
}
