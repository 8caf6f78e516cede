/* Questions about the tree, asked before lowering it. */
#include "ir/lower/lowering.h"

static void survey_all(Survey *survey, Exprs exprs)
{
    for (int i = 0; i < exprs.count; i++)
        survey_expression(survey, exprs.items[i]);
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
    if (expr->kind == EXPR_CALL && survey->enters_calls) {
        void **entered = table_slot(&survey->entered, &expr->function, sizeof(Function *));
        if (!*entered) {
            *entered = survey;
            survey_statement(survey, expr->function->body);
        }
    }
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
