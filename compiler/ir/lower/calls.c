/* Calls. A function is inlined, but in a kernel one that has several callers first becomes a procedure, since its size
 * shows only once its fields are expanded. The pass `inline` then decides. On the host it may become a subroutine. */
#include "ir/lower/lowering.h"

void bind_all(Lowering *l, Variables variables, Values values)
{
    for (int i = 0; i < values.count; i++)
        bind_variable(l, variables.items[i], values.items[i]);
}

static const Stmt *final_statement(const Stmt *body)
{
    return body->kind == STMT_BLOCK && body->statements.count ? body->statements.items[body->statements.count - 1]
                                                              : body;
}

static void count_return(const Stmt *stmt, void *count)
{
    *(int *)count += stmt->kind == STMT_RETURN;
}

/* A function that returns only at its end needs no block, and so may give a field. */
static Node *lower_straight_body(Lowering *l, const Stmt *body)
{
    const Stmt *last = final_statement(body);
    for (int i = 0; i < body->statements.count - 1; i++)
        lower_statement(l, body->statements.items[i]);
    Node *result = lower_expression(l, last->operands.items[0]);
    for (int i = 0; i < body->statements.count; i++)
        if (body->statements.items[i]->kind == STMT_DECLARE)
            cell_of(l, body->statements.items[i]->variable)->value = NULL;
    return result;
}

static Node *lower_function_body(Lowering *l, const Function *function)
{
    int returns = 0;
    survey_statement(&(Survey){.statement = count_return, .context = &returns}, function->body);
    if (returns == 1 && function->result != type_void && final_statement(function->body)->kind == STMT_RETURN)
        return lower_straight_body(l, function->body);

    Scope *outer = l->on_return, scope = begin_block(l, (Cells){0});
    l->on_return = &scope;
    lower_statement(l, function->body);
    l->on_return = outer;
    /* The checker knows that a loop which only returns can leave cannot end here, but the IR does not yet. */
    bool needs_value = l->builder->is_reachable && function->result != type_void;
    Values results = end_scope(l, &scope, needs_value ? VALUES(filled(l, function->result, 0)) : NO_VALUES);
    return results.count ? results.items[0] : NULL;
}

Node *inline_body(Lowering *l, const Function *function, Values arguments, bool is_shared)
{
    bool was_shared = l->in_shared_function;
    l->in_shared_function = is_shared;
    bind_all(l, function->parameters, arguments);
    Node *result = lower_function_body(l, function);
    l->in_shared_function = was_shared;
    return result;
}

static Node *inline_call(Lowering *l, const Function *function, Values arguments)
{
    return inline_body(l, function, arguments, l->in_shared_function || function->call_count > 1);
}

static bool is_plain_value(const Type *type)
{
    return !has_handles(type) && !is_static(type) && leaf_count(type) > 0;
}

/* A library function stays inline, so that a fault in it names each caller's own line. */
static bool suits_procedure(const Lowering *l, const Function *function)
{
    bool suits = function->call_count > 1 && !function->prints && !function->span.source->is_library && !l->field &&
                 !l->block && !l->written.count && is_plain_value(function->result);
    for (int i = 0; i < function->parameters.count; i++)
        suits &= is_plain_value(function->parameters.items[i]->type);
    return suits;
}

void set_open(Region *inner, const Region *outer, bool is_open)
{
    for (; inner != outer; inner = inner->owner->parent)
        inner->is_open = is_open;
}

/* It goes at the top of the launch, where every later call can see it. */
static Node *define_procedure(Lowering *l, const Function *function, const Node *launch, Types parameters)
{
    Builder *b = l->builder;
    Region *caller = b->region;
    set_open(caller, launch->regions[0], false);
    b->region = launch->regions[0];
    Node *procedure = open_construct(b, OP_PROCEDURE, type_strand("procedure"), NO_VALUES, NO_ATTRIBUTES);
    procedure->name = function->name;
    Node *result = inline_call(l, function, enter_region(b, procedure, parameters));
    build_exit(b, procedure, VALUES(result));
    close_construct(b, procedure);
    set_open(caller, launch->regions[0], true);
    b->region = caller;
    return procedure;
}

Node *lower_call(Lowering *l, const Function *function, Values arguments)
{
    const Node *launch = enclosing(l->builder->region, OP_LAUNCH);
    Node *returned;
    if (call_subroutine(l, function, arguments, &returned))
        return returned;
    if (!launch || !suits_procedure(l, function))
        return inline_call(l, function, arguments);
    const intptr_t key[] = {(intptr_t)function, (intptr_t)launch, l->globals_version};
    Node *procedure = table_find(&l->procedures, key, sizeof key);
    if (!procedure) {
        procedure = define_procedure(l, function, launch, value_types(arguments));
        *table_slot(&l->procedures, key, sizeof key) = procedure;
    }
    Types result = {0};
    PUSH(result, function->result);
    return build_many(l->builder, OP_CALL, result, values_join(VALUES(procedure), arguments), NO_ATTRIBUTES).items[0];
}
