/* Follows every path through the typed tree. A branch's assignments go on a trail, which is undone before the next
 * branch; those that all branches share are then made again. */
#include "frontend/checker.h"

/* What the paths that meet at one point have all assigned. */
typedef struct {
    int trail_start;
    bool is_reached;
    Variables assigned;
} Join;

typedef struct {
    Checker *checker;
    bool is_function; /* so that globals are judged at its calls */
    bool exits_leave; /* `stabilize` and `die` leave a method, but not a global block */
    bool is_reachable;
    Variables trail;
    Join *loop_exit;
} Flow;

static bool *unassigned(const Flow *flow, const Variable *variable)
{
    return &facts_of(flow->checker, variable)->is_unassigned;
}

static void assign(Flow *flow, const Variable *variable)
{
    if (*unassigned(flow, variable))
        PUSH(flow->trail, facts_of(flow->checker, variable)->variable);
    *unassigned(flow, variable) = false;
}

/* Ends the current path at the join. */
static void arrive(Flow *flow, Join *join)
{
    if (!flow->is_reachable)
        return;
    Variables shared = {0};
    Variables candidates = join->is_reached ? join->assigned : flow->trail;
    for (int i = join->is_reached ? 0 : join->trail_start; i < candidates.count; i++)
        if (!*unassigned(flow, candidates.items[i]))
            PUSH(shared, candidates.items[i]);
    join->assigned = shared;
    join->is_reached = true;
    flow->is_reachable = false;
}

/* Goes back to where the paths to the join forked. */
static void backtrack(Flow *flow, const Join *join)
{
    while (flow->trail.count > join->trail_start)
        *unassigned(flow, flow->trail.items[--flow->trail.count]) = true;
    flow->is_reachable = true;
}

static void go_on_from(Flow *flow, const Join *join)
{
    backtrack(flow, join);
    for (int i = 0; i < join->assigned.count; i++)
        assign(flow, join->assigned.items[i]);
    flow->is_reachable = join->is_reached;
}

static void read_variable(Flow *flow, const Variable *variable, Span span, const char *how)
{
    if (!*unassigned(flow, variable) || (flow->is_function && variable->kind != VARIABLE_LOCAL))
        return;
    report_error(span, "`%s` may be read%s before it is assigned", variable->name, how);
    report_note(variable->span, "it is declared here, with no initialiser");
    *unassigned(flow, variable) = false;
}

static void follow_expr(Flow *flow, const Expr *expr);

static void follow_operands(Flow *flow, Iterators iterators, Exprs operands)
{
    for (int i = 0; i < iterators.count; i++)
        follow_expr(flow, iterators.items[i].domain);
    for (int i = 0; i < operands.count; i++)
        follow_expr(flow, operands.items[i]);
}

static void follow_expr(Flow *flow, const Expr *expr)
{
    if (!expr || has_failed(expr))
        return;
    follow_operands(flow, expr->iterators, expr->operands);
    if (expr->kind == EXPR_VARIABLE)
        read_variable(flow, expr->variable, expr->span, "");
    Variables reads = expr->kind == EXPR_CALL ? instance_of(expr->function)->reads : (Variables){0};
    for (int i = 0; i < reads.count; i++)
        read_variable(flow, reads.items[i], expr->span, " by this call");
}

static void follow_declaration(Flow *flow, const Variable *variable)
{
    follow_expr(flow, variable->initial);
    *unassigned(flow, variable) = !variable->initial && variable->kind != VARIABLE_INPUT;
}

static void follow(Flow *flow, Stmt *stmt);

static void follow_if(Flow *flow, const Stmt *stmt)
{
    Join end = {.trail_start = flow->trail.count};
    follow(flow, stmt->body);
    arrive(flow, &end);
    backtrack(flow, &end);
    follow(flow, stmt->otherwise);
    arrive(flow, &end);
    go_on_from(flow, &end);
}

static void follow_loop(Flow *flow, const Stmt *stmt)
{
    const Expr *condition = stmt->operands.items[0];
    bool is_endless = stmt->kind == STMT_WHILE && condition->kind == EXPR_LITERAL && condition->integer;
    Join end = {.trail_start = flow->trail.count, .is_reached = !is_endless}, *outer = flow->loop_exit;
    flow->loop_exit = &end;
    follow(flow, stmt->body);
    flow->loop_exit = outer;
    go_on_from(flow, &end);
}

static void follow(Flow *flow, Stmt *stmt)
{
    if (!stmt)
        return;
    if (stmt->kind == STMT_ASSIGN && stmt->operands.items[0]->kind == EXPR_VARIABLE) {
        follow_expr(flow, stmt->operands.items[1]);
        assign(flow, stmt->operands.items[0]->variable);
        return;
    }
    follow_operands(flow, (Iterators){0}, stmt->operands);
    switch (stmt->kind) {
    case STMT_BLOCK:
        for (int i = 0; i < stmt->statements.count; i++) {
            follow(flow, stmt->statements.items[i]);
            if (!flow->is_reachable)
                stmt->statements.count = i + 1;
        }
        break;
    case STMT_DECLARE:
        follow_declaration(flow, stmt->variable);
        break;
    case STMT_IF:
        follow_if(flow, stmt);
        break;
    case STMT_FOREACH:
    case STMT_WHILE:
        follow_loop(flow, stmt);
        break;
    case STMT_BREAK:
        if (flow->loop_exit)
            arrive(flow, flow->loop_exit);
        break;
    case STMT_RETURN:
    case STMT_CONTINUE:
        flow->is_reachable = false;
        break;
    case STMT_STABILIZE:
    case STMT_DIE:
        flow->is_reachable = !flow->exits_leave;
        break;
    default:
        break;
    }
}

void check_function_flow(Checker *checker, Function *function)
{
    Flow flow = {.checker = checker, .is_function = true, .is_reachable = true};
    follow(&flow, function->body);
    if (flow.is_reachable && function->result != type_void) {
        Span end = function->body->span;
        end.start = end.end - 1;
        report_error(function->span, "not every path through `%s` returns a value", function->name);
        report_note(end, "one reaches this end");
    }
}

/* A block that may run many times, or never, so that what it assigns does not count afterwards. */
static void follow_step(Flow *flow, Stmt *block, bool is_method)
{
    Join before = {.trail_start = flow->trail.count};
    flow->exits_leave = is_method;
    follow(flow, block);
    backtrack(flow, &before);
}

static void require_assigned(Flow *flow, const Variable *variable, const char *block)
{
    if (flow->is_reachable && *unassigned(flow, variable))
        report_error(variable->span, "`%s` needs an initialiser, or an assignment on every path through %s",
                     variable->name, block);
    *unassigned(flow, variable) = false;
}

static void follow_strand(Flow *flow, const Strand *strand)
{
    follow_operands(flow, strand->create_iterators, strand->create_arguments);
    for (int i = 0; i < strand->state.count; i++)
        follow_declaration(flow, strand->state.items[i]);
    follow(flow, strand->initialize);
    for (int i = 0; i < strand->state.count; i++)
        require_assigned(flow, strand->state.items[i], "the strand's `initialize` block");
    Stmt *const methods[] = {strand->start, strand->update, strand->stabilize};
    flow->is_reachable = true;
    for (int i = 0; i < COUNT_OF(methods); i++)
        follow_step(flow, methods[i], true);
}

void check_program_flow(Checker *checker)
{
    const Program *program = checker->program;
    Variables globals = program->globals;
    Flow flow = {.checker = checker, .is_reachable = true};
    for (int i = 0; i < globals.count; i++)
        follow_declaration(&flow, globals.items[i]);
    follow(&flow, program->initialize);
    for (int i = 0; i < globals.count; i++)
        if (!globals.items[i]->is_output)
            require_assigned(&flow, globals.items[i], "the top-level `initialize` block");
    flow.is_reachable = true;
    if (program->strand)
        follow_strand(&flow, program->strand);
    follow_step(&flow, program->start, false);
    follow_step(&flow, program->update, false);
    follow(&flow, program->main);
    for (int i = 0; i < globals.count; i++)
        require_assigned(&flow, globals.items[i], "`main`");
}
