/* Questions about the tree, asked before lowering it. */
#include "ir/lower/lowering.h"

static void survey_all(Survey *survey, Exprs exprs)
{
    for (int i = 0; i < exprs.count; i++)
        survey_expression(survey, exprs.items[i]);
}

static bool is_first_entry(Survey *survey, const void *definition)
{
    void **entered = table_slot(&survey->entered, &definition, sizeof definition);
    bool is_first = !*entered;
    *entered = survey;
    return is_first;
}

static bool is_global_name(const Expr *expr)
{
    return expr->kind == EXPR_VARIABLE && expr->variable->kind != VARIABLE_LOCAL;
}

void survey_expression(Survey *survey, const Expr *expr)
{
    if (!expr)
        return;
    if (survey->expression)
        survey->expression(expr, survey->context);
    survey_all(survey, expr->operands);
    for (int i = 0; i < expr->iterators.count; i++)
        survey_expression(survey, expr->iterators.items[i].domain);
    if (survey->enters_calls && expr->kind == EXPR_CALL && is_first_entry(survey, expr->function))
        survey_statement(survey, expr->function->body);
    if (survey->enters_fields && is_global_name(expr) && expr->type->kind == TYPE_FIELD &&
        is_first_entry(survey, expr->variable))
        survey_expression(survey, expr->variable->initial);
}

void survey_statement(Survey *survey, const Stmt *stmt)
{
    if (!stmt)
        return;
    if (survey->statement)
        survey->statement(stmt, survey->context);
    if (stmt->kind == STMT_DECLARE)
        survey_expression(survey, stmt->variable->initial);
    survey_all(survey, stmt->operands);
    for (int i = 0; i < stmt->statements.count; i++)
        survey_statement(survey, stmt->statements.items[i]);
    survey_statement(survey, stmt->body);
    survey_statement(survey, stmt->otherwise);
}

typedef struct {
    Lowering *lowering;
    Cells *cells;
    const Variable *variable;
    bool found;
} Search;

static void note_assignment(const Stmt *stmt, void *context)
{
    Search *search = context;
    if (stmt->kind != STMT_ASSIGN)
        return;
    const Expr *target = stmt->operands.items[0];
    while (target->kind != EXPR_VARIABLE)
        target = target->operands.items[0];
    Cell *cell = cell_of(search->lowering, target->variable);
    if (cell->value)
        add_cell(search->cells, cell);
}

void add_assigned_cells(Lowering *l, const Stmt *stmt, Cells *cells)
{
    survey_statement(&(Survey){.statement = note_assignment, .context = &(Search){.lowering = l, .cells = cells}},
                     stmt);
}

static void note_variable(const Expr *expr, void *context)
{
    Search *search = context;
    search->found |= expr->kind == EXPR_VARIABLE && expr->variable == search->variable;
}

bool expression_reads(const Expr *expr, const Variable *variable)
{
    Search search = {.variable = variable};
    survey_expression(&(Survey){.expression = note_variable, .context = &search}, expr);
    return search.found;
}

bool statement_reads(const Stmt *stmt, const Variable *variable)
{
    Search search = {.variable = variable};
    survey_statement(&(Survey){.expression = note_variable, .context = &search}, stmt);
    return search.found;
}

static void note_print(const Expr *expr, void *found)
{
    *(bool *)found |= expr->kind == EXPR_CALL && expr->function->prints;
}

bool prints(const Expr *expr)
{
    bool found = false;
    survey_expression(&(Survey){.expression = note_print, .context = &found}, expr);
    return found;
}

static void note_assigned(const Expr *expr, void *found)
{
    *(bool *)found |= is_global_name(expr) && expr->variable->is_assigned;
}

bool names_assigned_global(const Expr *expr)
{
    bool found = false;
    survey_expression(&(Survey){.expression = note_assigned, .context = &found, .enters_fields = true}, expr);
    return found;
}

static void note_changeable(const Expr *expr, void *found)
{
    note_assigned(expr, found);
    *(bool *)found |= expr->kind == EXPR_LOAD || is_builtin(expr, BUILTIN_COUNT_ALL) ||
                      is_builtin(expr, BUILTIN_COUNT_ACTIVE) || is_builtin(expr, BUILTIN_COUNT_STABLE);
}

bool is_repeatable(const Expr *expr)
{
    bool found = prints(expr);
    survey_expression(
        &(Survey){.expression = note_changeable, .context = &found, .enters_calls = true, .enters_fields = true}, expr);
    return !found;
}

static void note_string(const Expr *expr, void *found)
{
    *(bool *)found |= expr->kind == EXPR_BUILTIN && expr->type == type_string;
}

bool elements_make_strings(const Expr *comprehension)
{
    bool found = false;
    Survey survey = {.expression = note_string, .context = &found, .enters_calls = true};
    survey_all(&survey, comprehension->operands);
    for (int i = 0; i < comprehension->iterators.count; i++)
        if (comprehension->iterators.items[i].is_dependent)
            survey_expression(&survey, comprehension->iterators.items[i].domain);
    return found;
}

bool statement_makes_strings(const Stmt *stmt)
{
    bool found = false;
    survey_statement(&(Survey){.expression = note_string, .context = &found, .enters_calls = true}, stmt);
    return found;
}
