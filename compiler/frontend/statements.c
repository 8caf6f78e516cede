#include "frontend/checker.h"

static Stmt *check_statement(Context *context, const Syntax *syntax);

Stmt *check_body(const Context *context, const Syntax *syntax)
{
    Context inner = nested_context(context);
    return check_statement(&inner, syntax);
}

void check_named_block(const Context *context, const Syntax *syntax, Place place, Stmt **slot)
{
    if (*slot) {
        report_error(syntax->token->span, "this is a second `%s` block", syntax->token->text);
        report_note((*slot)->span, "the first is here");
    }
    Context inner = *context;
    inner.place = place;
    *slot = check_body(&inner, syntax->body);
}

Variable *define_variable(Context *context, VariableKind kind, const Token *name, const Type *type, Expr *initial)
{
    if (!initial && (is_placeholder(type) || is_static(type)))
        type = refuse_type(name->span, "`%s` needs an initialiser, as every %s variable does", name->text,
                           is_placeholder(type) ? "`auto`" : "field and kernel");
    else if (initial && is_placeholder(type))
        type = initial->type;
    else if (initial)
        initial = coerce(initial, type, arena_format("the value of `%s`", name->text));
    Variable *variable = declare_variable(context, kind, name, type);
    variable->initial = initial;
    return variable;
}

Variable *check_variable(Context *context, VariableKind kind, const Syntax *syntax)
{
    const Type *type = read_type_or_placeholder(context, syntax->type);
    Expr *initial = syntax->value ? check_expr(context, syntax->value, is_placeholder(type) ? NULL : type) : NULL;
    return define_variable(context, kind, syntax->token, type, initial);
}

/* The variable of which the target is the whole or a part, or NULL. */
static const Variable *target_variable(const Expr *target)
{
    while (target->kind == EXPR_ELEMENT || target->kind == EXPR_MEMBER || target->kind == EXPR_SLICE) {
        if (target->kind == EXPR_SLICE && target->type->rank > 0)
            return NULL;
        target = target->operands.items[0];
    }
    return target->kind == EXPR_VARIABLE ? target->variable : NULL;
}

/* Groups are the only elements of no fixed size, and they share the storage of their members. */
static bool is_within_groups(const Expr *target)
{
    for (; target->kind != EXPR_VARIABLE; target = target->operands.items[0])
        if (target->kind == EXPR_ELEMENT && !has_fixed_size(target->type))
            return true;
    return false;
}

static bool is_assignable(const Context *context, const Expr *target, const Variable *variable)
{
    if (!variable) {
        report_error(target->span, "%s",
                     target->kind == EXPR_STATE
                         ? "a strand's state can only be read through a handle, not assigned"
                         : "only a variable, or one of its elements or members, can be assigned");
        return false;
    }
    const char *fixed = NULL;
    if (facts_of(context->checker, variable)->is_parameter)
        fixed = "a parameter; copy it to a variable";
    else if (variable->kind == VARIABLE_CONSTANT)
        fixed = "a constant";
    else if (is_static(variable->type))
        fixed = variable->type->kind == TYPE_FIELD ? "a field" : "a kernel";
    else if (is_within_groups(target))
        fixed = "a sequence of groups, which changes only as a whole";
    if (fixed) {
        report_error(target->span, "`%s` cannot be assigned: it is %s", variable->name, fixed);
        return false;
    }
    bool is_global = variable->kind == VARIABLE_GLOBAL || variable->kind == VARIABLE_INPUT;
    return !is_global || require_place(context, PLACE_INITIALIZE | PLACE_GLOBAL_STEP | PLACE_MAIN, target->span,
                                       arena_format("assigning the global `%s`", variable->name), "top-level blocks");
}

static Stmt *check_assignment(Context *context, const Syntax *syntax)
{
    Stmt *stmt = new_stmt(STMT_ASSIGN, syntax->span);
    Expr *target = check_expr(context, syntax->items.items[0], NULL);
    const Variable *variable = target_variable(target);
    if (!has_failed(target) && is_assignable(context, target, variable))
        facts_of(context->checker, variable)->variable->is_assigned = true;
    else
        target = failed_expr(target->span);
    const char *subject = arena_format("the value of `%s`", source_text(syntax->items.items[0]->span));
    stmt->operands = EXPRS(target, check_as(context, syntax->items.items[1], target->type, subject));
    return stmt;
}

static Stmt *check_evaluation(Context *context, const Syntax *syntax)
{
    Stmt *stmt = new_stmt(STMT_EVALUATE, syntax->span);
    if (syntax->value->kind != SYNTAX_CALL) {
        stmt->operands = EXPRS(refuse(syntax->span, "this is not a statement: it declares, assigns and calls nothing"));
        return stmt;
    }
    Expr *call = check_call(context, syntax->value, NULL);
    if (!has_failed(call) && call->type != type_void)
        report_error(call->span, "this %s is not used; only a function with no result is called as a statement",
                     type_name(call->type));
    stmt->operands = EXPRS(call);
    return stmt;
}

static Stmt *check_loop_body(const Context *context, const Syntax *syntax)
{
    Context inner = *context;
    inner.is_in_loop = true;
    return check_body(&inner, syntax);
}

static Stmt *check_foreach(Context *context, const Syntax *syntax)
{
    const Type *declared = syntax->type ? read_type_or_placeholder(context, syntax->type) : type_auto;
    Span name = syntax->token->span;
    const Type *wanted = is_placeholder(declared) ? NULL : checked_sequence(declared, name);
    Expr *domain = check_expr(context, syntax->value, wanted);
    const Type *element = element_type(domain);
    if (wanted && element != declared) {
        if (element != type_error && !converts_to(domain, wanted))
            report_error(name, "`%s` is declared %s, but the elements are %s", syntax->token->text, type_name(declared),
                         type_name(element));
        else if (element != type_error)
            domain = convert(domain, wanted);
        element = declared;
    }
    Context inner = nested_context(context);
    inner.is_in_worker |= is_builtin(domain, BUILTIN_TASKS) || is_builtin(domain, BUILTIN_LANES);
    Stmt *stmt = new_stmt(STMT_FOREACH, syntax->span);
    stmt->operands = EXPRS(domain);
    stmt->variable = declare_variable(&inner, VARIABLE_LOCAL, syntax->token, element);
    stmt->body = check_loop_body(&inner, syntax->body);
    return stmt;
}

static Stmt *check_branch(Context *context, const Syntax *syntax)
{
    Stmt *stmt = new_stmt(syntax->kind == SYNTAX_IF ? STMT_IF : STMT_WHILE, syntax->span);
    stmt->operands = EXPRS(check_as(context, syntax->condition, type_bool, "a condition"));
    stmt->body = stmt->kind == STMT_IF ? check_body(context, syntax->body) : check_loop_body(context, syntax->body);
    stmt->otherwise = syntax->otherwise ? check_body(context, syntax->otherwise) : NULL;
    return stmt;
}

static Stmt *check_print(Context *context, const Syntax *syntax)
{
    Stmt *stmt = new_stmt(STMT_PRINT, syntax->span);
    for (int i = 0; i < syntax->items.count; i++) {
        const Syntax *item = syntax->items.items[i];
        /* An empty sequence prints the same whatever its elements. */
        Expr *value = check_expr(context, item, item->kind == SYNTAX_SEQUENCE ? type_sequence(type_int) : NULL);
        if (!is_value_type(value->type))
            report_error(value->span, "%s cannot be printed", type_name(value->type));
        PUSH(stmt->operands, value);
    }
    perform(context, EFFECT_PRINT, syntax->span, NULL);
    return stmt;
}

static Stmt *check_return(Context *context, const Syntax *syntax)
{
    Stmt *stmt = new_stmt(STMT_RETURN, syntax->span);
    if (!require_place(context, PLACE_FUNCTION, syntax->span, "`return`", "functions"))
        return stmt;
    const Function *function = &context->instance->function;
    if (function->result == type_void) {
        if (syntax->value)
            report_error(syntax->value->span, "`%s` has no result type, so it returns no value", function->name);
    } else if (!syntax->value) {
        stmt->operands = EXPRS(refuse(syntax->span, "`%s` must return a value", function->name));
    } else if (is_placeholder(function->result)) {
        stmt->operands = EXPRS(check_expr(context, syntax->value, NULL));
    } else {
        const char *subject = arena_format("the result of `%s`", function->name);
        stmt->operands = EXPRS(check_as(context, syntax->value, function->result, subject));
    }
    PUSH(context->instance->returns, stmt);
    return stmt;
}

static void note_birth_or_death(Checker *checker, Span span)
{
    if (!checker->birth_or_death.source)
        checker->birth_or_death = span;
}

static Stmt *check_new(Context *context, const Syntax *syntax)
{
    Stmt *stmt = new_stmt(STMT_NEW, syntax->span);
    if (require_place(context, PLACE_METHOD, syntax->span, "`new`", "the `start` and `update` methods")) {
        stmt->operands = check_strand_arguments(context, syntax->token, syntax);
        context->checker->strand->has_births = true;
        note_birth_or_death(context->checker, syntax->span);
    }
    return stmt;
}

static Stmt *check_exit(Context *context, const Syntax *syntax)
{
    static const char steps[] = "`start` and `update`, as methods or global blocks";
    Span span = syntax->span;
    switch (syntax->kind) {
    case SYNTAX_BREAK:
        if (!context->is_in_loop)
            report_error(span, "`break` is not inside a loop");
        return new_stmt(STMT_BREAK, span);
    case SYNTAX_CONTINUE:
        require_place(context, PLACE_METHOD | PLACE_STABILIZE | PLACE_GLOBAL_STEP, span, "`continue`",
                      "a strand's methods and the global `start` and `update` blocks, which it leaves");
        return new_stmt(STMT_CONTINUE, span);
    case SYNTAX_STABILIZE:
        require_place(context, PLACE_METHOD | PLACE_GLOBAL_STEP, span, "`stabilize`", steps);
        return new_stmt(STMT_STABILIZE, span);
    default:
        if (require_place(context, PLACE_METHOD | PLACE_GLOBAL_STEP, span, "`die`", steps))
            note_birth_or_death(context->checker, span);
        return new_stmt(STMT_DIE, span);
    }
}

static Stmt *check_block(const Context *context, const Syntax *syntax)
{
    Context inner = nested_context(context);
    Stmt *stmt = new_stmt(STMT_BLOCK, syntax->span);
    for (int i = 0; i < syntax->items.count; i++)
        PUSH(stmt->statements, check_statement(&inner, syntax->items.items[i]));
    return stmt;
}

static Stmt *check_declaration(Context *context, const Syntax *syntax)
{
    Stmt *stmt = new_stmt(STMT_DECLARE, syntax->span);
    stmt->variable = check_variable(context, VARIABLE_LOCAL, syntax);
    return stmt;
}

static Stmt *check_by_kind(Context *context, const Syntax *syntax)
{
    switch (syntax->kind) {
    case SYNTAX_BLOCK:
        return check_block(context, syntax);
    case SYNTAX_VARIABLE:
        return check_declaration(context, syntax);
    case SYNTAX_ASSIGN:
        return check_assignment(context, syntax);
    case SYNTAX_EVALUATE:
        return check_evaluation(context, syntax);
    case SYNTAX_IF:
    case SYNTAX_WHILE:
        return check_branch(context, syntax);
    case SYNTAX_FOREACH:
        return check_foreach(context, syntax);
    case SYNTAX_PRINT:
        return check_print(context, syntax);
    case SYNTAX_NEW:
        return check_new(context, syntax);
    case SYNTAX_RETURN:
        return check_return(context, syntax);
    default:
        return check_exit(context, syntax);
    }
}

static Stmt *check_statement(Context *context, const Syntax *syntax)
{
    descend(context);
    Stmt *stmt = check_by_kind(context, syntax);
    context->depth--;
    return stmt;
}
