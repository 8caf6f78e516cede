/* Globals. Values pass between host functions in the world's slots. A field or a constant has none: each function makes
 * it again, and a field is also made again after an assignment to a global, so that it follows those that it names. */
#include "ir/lower/lowering.h"

static bool is_remade(const Variable *variable)
{
    TypeKind kind = variable->type->kind;
    return variable->kind == VARIABLE_CONSTANT ||
           (variable->kind == VARIABLE_GLOBAL && (kind == TYPE_FIELD || kind == TYPE_KERNEL));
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

static void note_changing(const Expr *expr, void *found)
{
    if (expr->kind != EXPR_VARIABLE || expr->variable->kind == VARIABLE_LOCAL)
        return;
    *(bool *)found |= expr->variable->is_assigned;
    if (!*(bool *)found && expr->type->kind == TYPE_FIELD && expr->variable->initial)
        survey_expression(&(Survey){.expression = note_changing, .context = found}, expr->variable->initial);
}

/* Evaluates, once and for all, the operands of a global field that cannot change. They may load files or filter whole
 * images, which making the field again must not repeat. */
static void evaluate_fixed_operands(Lowering *l, const Expr *expr)
{
    if (!expr || expr->kind == EXPR_VARIABLE || expr->kind == EXPR_LITERAL)
        return;
    bool changes = expr->type->kind == TYPE_FIELD || expr->type->kind == TYPE_KERNEL;
    if (!changes)
        survey_expression(&(Survey){.expression = note_changing, .context = &changes}, expr);
    if (!changes) {
        Cell *cell = carry_from_setup(l, lower_expression(l, expr));
        *table_slot(&l->evaluated_once, &expr, sizeof(Expr *)) = cell;
    } else if (expr->kind != EXPR_FIELD_FUNCTION && expr->kind != EXPR_COMPREHENSION &&
               expr->kind != EXPR_CONDITIONAL) {
        for (int i = 0; i < expr->operands.count; i++)
            evaluate_fixed_operands(l, expr->operands.items[i]);
    }
}

void declare_global(Lowering *l, const Variable *variable)
{
    if (variable->kind != VARIABLE_GLOBAL)
        return;
    if (is_remade(variable)) {
        evaluate_fixed_operands(l, variable->initial);
        variable_value(l, variable);
        return;
    }
    Node *value = variable->initial ? lower_expression(l, variable->initial) : filled(l, variable->type, 0);
    int slot = add_global(l, cell_of(l, variable), variable->type, variable->name);
    bind_variable(l, variable, value);
    if (variable->is_output)
        PUSH(l->module->outputs, (Port){.name = variable->name, .type = variable->type, .first = slot});
}

Node *variable_value(Lowering *l, const Variable *variable)
{
    Cell *cell = cell_of(l, variable);
    if (!is_remade(variable))
        return cell->value;
    bool is_current = cell->value && (!cell->value->parent || cell->value->parent->is_open) &&
                      (variable->kind == VARIABLE_CONSTANT || cell->version == l->globals_version);
    if (!is_current) {
        l->fields_being_made++;
        bind_variable(l, variable, lower_expression(l, variable->initial));
        l->fields_being_made--;
        cell->version = l->globals_version;
    }
    return cell->value;
}

/* A kernel could not make a field whose operands need launches of their own. */
void refresh_fields(Lowering *l)
{
    Variables globals = l->program->globals;
    for (int i = 0; i < globals.count && !l->fields_being_made; i++)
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
