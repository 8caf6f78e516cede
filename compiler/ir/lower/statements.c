#include "ir/lower/lowering.h"

static Cells assigned_cells(Lowering *l, const Stmt *stmt)
{
    Cells cells = {0};
    add_assigned_cells(l, stmt, &cells);
    return cells;
}

static void end_declaration(Lowering *l, const Stmt *stmt)
{
    if (stmt->kind == STMT_DECLARE || stmt->kind == STMT_FOREACH)
        cell_of(l, stmt->variable)->value = NULL;
}

/* A branch or a loop's body, which may be a lone declaration. */
static void lower_nested(Lowering *l, const Stmt *stmt)
{
    if (stmt) {
        lower_statement(l, stmt);
        end_declaration(l, stmt);
    }
}

static void lower_if(Lowering *l, const Stmt *stmt)
{
    Node *condition = lower_expression(l, stmt->operands.items[0]);
    if (is_constant(condition)) {
        lower_nested(l, is_number(condition, 0) ? stmt->otherwise : stmt->body);
        return;
    }
    Scope scope = begin_if(l, condition, assigned_cells(l, stmt));
    lower_nested(l, stmt->body);
    begin_else(l, &scope, NO_VALUES);
    lower_nested(l, stmt->otherwise);
    end_scope(l, &scope, NO_VALUES);
}

static void take_element(Lowering *l, Node *element, void *context)
{
    const Stmt *foreach = context;
    bind_variable(l, foreach->variable, element);
    lower_nested(l, foreach->body);
}

static void lower_serial_loop(Lowering *l, const Stmt *stmt, const Iterable *iterable, Cells carried)
{
    Scope *outer = l->on_break, whole = begin_block(l, carried);
    l->on_break = &whole;
    if (stmt->kind == STMT_FOREACH) {
        iterate(l, iterable, &(Consumer){take_element, (void *)stmt, carried});
    } else {
        Scope loop = begin_loop(l, carried, &NO_VALUES);
        leave_if(l, unary(l->builder, OP_NOT, lower_expression(l, stmt->operands.items[0])), &loop);
        lower_nested(l, stmt->body);
        end_loop(l, &loop, NO_VALUES);
    }
    l->on_break = outer;
    end_scope(l, &whole, NO_VALUES);
}

static void lower_loop(Lowering *l, const Stmt *stmt)
{
    const Expr *head = stmt->operands.items[0];
    bool is_launch = is_builtin(head, BUILTIN_TASKS) || is_builtin(head, BUILTIN_LANES);
    Iterable iterable = stmt->kind == STMT_FOREACH ? lower_iterable(l, head) : (Iterable){0};
    Values written = l->written;
    Cells carried = begin_writing(l, stmt->body, assigned_cells(l, stmt), is_launch);
    if (!is_launch || l->in_lane || statement_makes_strings(stmt->body)) {
        lower_serial_loop(l, stmt, &iterable, carried);
    } else if (carried.count) {
        cannot_lower(l, type_int, "a parallel loop can assign only to the elements of sequences");
    } else {
        Launch launch =
            begin_launch(l, iterable.domain.axes, (Attributes){.is_scalar = head->builtin == BUILTIN_TASKS});
        take_element(l, domain_element(l, &iterable.domain, launch.indices), (void *)stmt);
        end_launch(l, &launch, NO_VALUES);
    }
    l->written = written;
    end_declaration(l, stmt);
}

static void lower_kind(Lowering *l, const Stmt *stmt)
{
    const Variable *variable = stmt->variable;
    switch (stmt->kind) {
    case STMT_BLOCK:
        for (int i = 0; i < stmt->statements.count; i++)
            lower_statement(l, stmt->statements.items[i]);
        for (int i = 0; i < stmt->statements.count; i++)
            end_declaration(l, stmt->statements.items[i]);
        break;
    case STMT_DECLARE:
        bind_variable(l, variable, first_value(l, variable));
        break;
    case STMT_ASSIGN:
        lower_assignment(l, stmt->operands.items[0], lower_expression(l, stmt->operands.items[1]));
        break;
    case STMT_IF:
        lower_if(l, stmt);
        break;
    case STMT_FOREACH:
    case STMT_WHILE:
        lower_loop(l, stmt);
        break;
    case STMT_EVALUATE:
        lower_expression(l, stmt->operands.items[0]);
        break;
    case STMT_PRINT:
        lower_print(l, lower_expressions(l, stmt->operands));
        break;
    case STMT_NEW:
        lower_birth(l, stmt->operands);
        break;
    case STMT_RETURN:
        leave(l, l->on_return, lower_expressions(l, stmt->operands));
        break;
    case STMT_BREAK:
        leave(l, l->on_break, NO_VALUES);
        break;
    case STMT_CONTINUE:
        leave(l, l->on_continue, NO_VALUES);
        break;
    case STMT_STABILIZE:
        lower_stop(l, STATUS_STABLE);
        break;
    case STMT_DIE:
        lower_stop(l, STATUS_DEAD);
        break;
    }
}

void lower_statement(Lowering *l, const Stmt *stmt)
{
    if (!l->builder->is_reachable)
        return;
    Span outer = enter_span(l, stmt->span);
    lower_kind(l, stmt);
    l->builder->span = outer;
}

void lower_body(Lowering *l, const Stmt *body)
{
    if (!body)
        return;

    Scope *outer = l->on_continue, scope = begin_block(l, assigned_cells(l, body));
    l->on_continue = &scope;
    lower_statement(l, body);
    l->on_continue = outer;
    end_scope(l, &scope, NO_VALUES);
}
