/* Functions. One with placeholders among its parameters is checked anew for each list of types that it is given. */
#include "frontend/checker.h"

const Instance *instance_of(const Function *function)
{
    return (const Instance *)function;
}

static bool is_generic(const Definition *definition)
{
    for (int i = 0; i < definition->parameters.count; i++)
        if (is_placeholder(definition->parameters.items[i]))
            return true;
    return false;
}

static void infer_result(Instance *instance)
{
    Function *function = &instance->function;
    Exprs values = {0};
    for (int i = 0; i < instance->returns.count; i++)
        PUSH(values, instance->returns.items[i]->operands.items[0]);
    const Type *common = common_type(values);
    if (values.count == 0)
        function->result = refuse_type(function->span, "`%s` has no `return` to give it a result", function->name);
    else if (any_failed(values))
        function->result = type_error;
    else
        function->result = common != type_void ? common : values.items[0]->type;
    for (int i = 0; i < values.count; i++)
        instance->returns.items[i]->operands.items[0] =
            coerce(values.items[i], function->result, arena_format("every result of `%s`", function->name));
}

static bool is_last_statement(const Stmt *body, const Stmt *stmt)
{
    Stmts statements = body->statements;
    return body == stmt || (statements.count > 0 && statements.items[statements.count - 1] == stmt);
}

static Instance *check_instance(const Context *caller, const Definition *definition, Types parameters)
{
    Checker *checker = caller->checker;
    const Syntax *syntax = definition->syntax;
    Instance *instance = NEW(Instance);
    Function *function = &instance->function;
    *function = (Function){.name = syntax->token->text, .span = syntax->token->span, .result = definition->result};
    Context context = nested_context(&(Context){
        .checker = checker,
        .module = definition->module,
        .scope = &definition->module->scope,
        .horizon = definition->horizon,
        .place = PLACE_FUNCTION,
        .instance = instance,
        .depth = caller->depth,
        .call_depth = caller->call_depth + 1,
    });

    int errors = error_count(), callers_deepest = checker->deepest;
    checker->deepest = caller->depth;
    for (int i = 0; i < parameters.count; i++)
        PUSH(function->parameters,
             declare_parameter(&context, VARIABLE_LOCAL, syntax->items.items[i]->token, parameters.items[i]));
    function->body = check_body(&context, syntax->body);
    function->prints = instance->effects[EFFECT_PRINT].source || instance->effects[EFFECT_SAVE].source;
    instance->depth = checker->deepest - caller->depth;
    checker->deepest = callers_deepest;

    if (is_placeholder(function->result))
        infer_result(instance);
    if (is_static(function->result) && instance->returns.count > 0 &&
        !is_last_statement(function->body, instance->returns.items[0]))
        report_error(instance->returns.items[0]->span,
                     "a function cannot choose between fields or kernels, so its only `return` must come last");
    if (error_count() == errors)
        check_function_flow(checker, function);
    if (error_count() > errors)
        instance->depth = 0;
    return instance;
}

static void **instance_slot(Definition *definition, Types parameters)
{
    return table_slot(&definition->instances, parameters.count > 0 ? (const void *)parameters.items : "",
                      (size_t)parameters.count * sizeof *parameters.items);
}

static bool has_same_parameters(const Definition *a, const Definition *b)
{
    bool is_same = a->parameters.count == b->parameters.count;
    for (int i = 0; is_same && i < a->parameters.count; i++)
        is_same = a->parameters.items[i] == b->parameters.items[i] && a->parameters.items[i] != type_error;
    return is_same;
}

static bool may_overload(const Context *context, const Definition *definition)
{
    const Token *name = definition->syntax->token;
    Symbols earlier = look_up(context, name->text);
    for (int i = 0; i < earlier.count; i++) {
        const Symbol *other = earlier.items[i];
        if (other->kind != SYMBOL_FUNCTION || other->module != context->module)
            continue;
        if (i + 1 == MAX_OVERLOADS) {
            report_error(name->span, "`%s` has too many overloads: the limit is %d", name->text, MAX_OVERLOADS);
            return false;
        }
        if (has_same_parameters(definition, other->definition)) {
            report_error(name->span, "`%s` is already declared with these parameter types", name->text);
            report_note(other->span, "it was first declared here");
            return false;
        }
    }
    return true;
}

/* The name is declared after the body, which therefore cannot call it. */
void check_function(Context *context, const Syntax *syntax)
{
    Definition *definition = NEW(Definition);
    *definition = (Definition){.syntax = syntax, .module = context->module, .horizon = context->checker->symbol_count};
    definition->result = syntax->type ? read_type_or_placeholder(context, syntax->type) : type_void;
    for (int i = 0; i < syntax->items.count; i++)
        PUSH(definition->parameters, read_type_or_placeholder(context, syntax->items.items[i]->type));
    /* Most programs call little of the library, so its functions wait for a call too. */
    if (!is_generic(definition) && !context->module->source->is_library)
        *instance_slot(definition, definition->parameters) =
            check_instance(context, definition, definition->parameters);
    if (may_overload(context, definition))
        declare(context, syntax->token, (Symbol){.kind = SYMBOL_FUNCTION, .definition = definition});
}

/* NULL after reporting that a limit is reached. */
static Instance *specialise(const Context *context, Definition *definition, Span call, Types parameters)
{
    const char *name = definition->syntax->token->text;
    if (context->checker->specialisations++ >= MAX_SPECIALISATIONS) {
        if (context->checker->specialisations == MAX_SPECIALISATIONS + 1)
            report_error(call, "too many specialisations of functions: the limit is %d", MAX_SPECIALISATIONS);
        return NULL;
    }
    if (context->call_depth >= MAX_SPECIALISATION_NESTING || context->depth > MAX_CALL_NESTING) {
        report_error(call,
                     "specialisations are nested too deeply at `%s`: the limit is %d, or %d levels of expressions",
                     name, MAX_SPECIALISATION_NESTING, MAX_CALL_NESTING);
        return NULL;
    }
    int errors = error_count();
    const char *description = arena_format("in this call of `%s` with %s", name, type_list_name(parameters));
    bool enters_library = definition->module->source->is_library && !call.source->is_library;
    LibraryCall outer = enters_library ? blame_library_call((LibraryCall){call, description}) : (LibraryCall){0};
    Instance *instance = check_instance(context, definition, parameters);
    if (enters_library)
        blame_library_call(outer);
    if (error_count() > errors) {
        if (!was_last_shown_at(call))
            report_note(call, "%s", description);
        instance->function.result = type_error;
    }
    *instance_slot(definition, parameters) = instance;
    return instance;
}

Expr *call_function(Context *context, Definition *definition, Span span, Exprs arguments)
{
    Types parameters = types_of(arguments);
    Instance *instance = *instance_slot(definition, parameters);
    if (!instance)
        instance = specialise(context, definition, span, parameters);
    if (!instance)
        return failed_expr(span);

    int depth = context->depth + instance->depth;
    if (depth > MAX_CALL_NESTING)
        return refuse(span,
                      "with the bodies of the functions called, this is nested too deeply: the limit is %d levels",
                      MAX_CALL_NESTING);
    if (depth > context->checker->deepest)
        context->checker->deepest = depth;
    inherit_effects(context, instance, span);
    instance->function.call_count++;
    Expr *call = new_expr(EXPR_CALL, instance->function.result, span, arguments);
    call->function = &instance->function;
    return call;
}
