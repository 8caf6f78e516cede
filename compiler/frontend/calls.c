/* Calls, probes and operators: choosing an overload, and saying why none fits. */
#include "frontend/signatures.h"
#include <string.h>

typedef struct {
    const char *name; /* as the source has it */
    Span span;
    Symbols overloads;
    Exprs arguments;
    const Type *expected;
} Call;

static Exprs coerce_arguments(const char *name, Span span, Exprs arguments, Types parameters)
{
    if (arguments.count != parameters.count)
        return EXPRS(refuse(span, "`%s` takes %d argument%s, but is given %d", name, parameters.count,
                            parameters.count == 1 ? "" : "s", arguments.count));
    for (int i = 0; i < arguments.count; i++)
        if (!is_placeholder(parameters.items[i]))
            arguments.items[i] =
                coerce(arguments.items[i], parameters.items[i], arena_format("argument %d of `%s`", i + 1, name));
    return arguments;
}

Exprs check_arguments(Context *context, const char *name, const Syntax *syntax, Types parameters)
{
    Exprs arguments = {0};
    for (int i = 0; i < syntax->items.count; i++)
        PUSH(arguments,
             check_expr(context, syntax->items.items[i], i < parameters.count ? parameters.items[i] : type_error));
    return coerce_arguments(name, syntax->span, arguments, parameters);
}

static bool is_predefined(const Context *context, const Symbol *symbol)
{
    return symbol->kind == SYMBOL_BUILTIN || symbol->module == context->checker->prelude;
}

/* The cheapest overload, and of equals the nearest. `rival` is one as cheap that is no further off, or NULL. */
static Match best_match(const Context *context, Symbols overloads, Exprs arguments, const Symbol **rival)
{
    Match best = {.cost = NO_MATCH};
    for (int i = 0; i < overloads.count; i++) {
        Match match = match_overload(overloads.items[i], arguments);
        if (match.cost == NO_MATCH)
            continue;
        if (best.cost == NO_MATCH || match.cost < best.cost) {
            best = match;
            *rival = NULL;
        } else if (match.cost == best.cost && !is_predefined(context, match.symbol)) {
            *rival = match.symbol;
        }
    }
    return best;
}

static Expr *apply(Context *context, const Call *call, const Match *match, Exprs arguments)
{
    Exprs operands = {0};
    for (int i = 0; i < arguments.count; i++)
        PUSH(operands, convert(arguments.items[i], match->parameters.items[i]));
    if (any_failed(operands))
        return failed_expr(call->span);
    if (match->symbol->kind == SYMBOL_FUNCTION)
        return call_function(context, match->symbol->definition, call->span, operands);
    Application use = {context, match->symbol->signature, call->span, operands, call->expected};
    return use.signature->rule ? use.signature->rule(&use) : applied(&use, match->result);
}

/* NULL unless a built-in or the prelude has an operation on tensors that fits the fields' values. */
static Expr *apply_lifted(Context *context, const Call *call)
{
    Symbols predefined = {0};
    for (int i = 0; i < call->overloads.count; i++)
        if (is_predefined(context, call->overloads.items[i]))
            PUSH(predefined, call->overloads.items[i]);
    Exprs values = pointwise_operands(call->arguments);
    const Symbol *rival = NULL;
    Match match = best_match(context, predefined, values, &rival);
    if (match.cost == NO_MATCH)
        return NULL;
    for (int i = 0; i < values.count; i++)
        if (values.items[i]->type->kind != TYPE_TENSOR && !is_integer(values.items[i]->type))
            return NULL;
    Expr *pointwise = apply(context, call, &match, values);
    bool is_liftable =
        (pointwise->kind == EXPR_BUILTIN || pointwise->kind == EXPR_CALL) && pointwise->type->kind == TYPE_TENSOR;
    return is_liftable || has_failed(pointwise) ? lift(pointwise, call->arguments) : NULL;
}

static const char *mismatch_advice(const Context *context, const Call *call)
{
    if (context->instance && context->instance->function.name == call->name)
        return "it cannot call itself: there is no recursion";
    if (!is_predefined(context, call->overloads.items[0]) && look_up_operator(context->checker, call->name).count > 0)
        return "this file's own function hides the built-in";
    return call_advice(call->name, types_of(call->arguments));
}

static Expr *refuse_mismatch(const Context *context, const Call *call)
{
    const Symbol *first = call->overloads.items[0];
    const char *advice = mismatch_advice(context, call);
    if (call->overloads.count == 1 && first->kind == SYMBOL_FUNCTION && !first->span.source->is_library && !advice) {
        coerce_arguments(call->name, call->span, call->arguments, first->definition->parameters);
        report_note(first->span, "it is declared here");
        return failed_expr(call->span);
    }
    Text choices = {0};
    for (int i = 0; i < call->overloads.count; i++) {
        const char *choice = describe_parameters(call->overloads.items[i]);
        if (!strstr(text_string(&choices), choice))
            text_append(&choices, "%s%s", i > 0 ? " or " : "", choice);
    }
    if (!advice)
        advice = arena_format("it takes %s", text_string(&choices));
    return refuse(call->span, "no overload of `%s` matches %s; %s", strcmp(call->name, "|") == 0 ? "|x|" : call->name,
                  type_list_name(types_of(call->arguments)), advice);
}

static Expr *resolve(Context *context, const Call *call)
{
    const Symbol *rival = NULL;
    Match match = best_match(context, call->overloads, call->arguments, &rival);
    if (rival) {
        report_error(call->span, "the call of `%s` with %s is ambiguous", call->name,
                     type_list_name(types_of(call->arguments)));
        report_note(rival->span, "this one fits");
        report_note(match.symbol->span, "and so does this one");
        return failed_expr(call->span);
    }
    /* Lifting is a declared type's match, so it comes before `auto`. */
    Expr *lifted = NULL;
    for (int i = 0; i < call->arguments.count; i++) {
        if (call->arguments.items[i]->type->kind == TYPE_FIELD && (match.cost == NO_MATCH || match.cost >= AUTO_COST)) {
            lifted = apply_lifted(context, call);
            break;
        }
    }
    if (lifted)
        return lifted;
    return match.cost == NO_MATCH ? refuse_mismatch(context, call) : apply(context, call, &match, call->arguments);
}

Expr *check_argument(Context *context, const Syntax *syntax, const Type *expected)
{
    Symbols found = syntax->kind == SYNTAX_NAME ? look_up(context, syntax->token->text) : (Symbols){0};
    if (found.count > 0 && is_callable(found.items[0]) && context->module->dialect == DIALECT_VIZ)
        return function_value(context->checker, found, syntax->span);
    return check_expr(context, syntax, expected);
}

Expr *check_overloaded(Context *context, const char *name, Symbols overloads, const Syntax *syntax,
                       const Type *expected)
{
    Call call = {name, syntax->span, overloads, {0}, expected};
    for (int i = 0; i < syntax->items.count; i++) {
        const Type *wanted = NULL;
        for (int k = 0; k < overloads.count && !wanted; k++)
            wanted = expected_argument(overloads.items[k], i, expected);
        PUSH(call.arguments, check_argument(context, syntax->items.items[i], wanted));
    }
    if (overloads.count == 0)
        return refuse(call.span, "the prelude does not define `%s`", name);
    return any_failed(call.arguments) ? failed_expr(call.span) : resolve(context, &call);
}

Expr *call_prelude(Context *context, const char *name, Span span, Exprs arguments)
{
    Call call = {name, span, look_up_operator(context->checker, intern_string(name)), arguments, NULL};
    return any_failed(arguments) ? failed_expr(span) : resolve(context, &call);
}

static Expr *check_construction(Context *context, const Syntax *syntax, const Type *type)
{
    if (is_mesh_element(type) && !context->module->source->is_library)
        return refuse(syntax->span, "a %s comes only from cells(m) or points(m)", type->name);
    Types members = {0};
    for (int i = 0; i < type->member_count; i++)
        PUSH(members, type->members[i].type);
    Exprs operands = check_arguments(context, type->name, syntax, members);
    return any_failed(operands) ? failed_expr(syntax->span) : new_expr(EXPR_AGGREGATE, type, syntax->span, operands);
}

static Expr *refuse_callee(const Context *context, const Expr *callee)
{
    const char *advice = NULL;
    if (callee->kind == EXPR_VARIABLE && look_up_operator(context->checker, callee->variable->name).count > 0)
        advice = "this variable hides the built-in of its name";
    else if (callee->type->kind == TYPE_IMAGE)
        advice = "u[p] reads a sample, and (tent ⊛ u)(x) probes it";
    else if (is_sequence(callee->type) || callee->type->rank > 0)
        advice = "an index is written in square brackets";
    return refuse(callee->span, "only a function or a field can be called, but `%s` is %s%s", source_text(callee->span),
                  type_name(callee->type), with_advice(advice));
}

static Expr *check_probe(Context *context, const Syntax *syntax)
{
    Expr *field = check_expr(context, syntax->value, NULL);
    if (has_failed(field))
        return field;
    if (field->type->kind != TYPE_FIELD)
        return refuse_callee(context, field);
    const Type *position = type_position(field->type->dimension);
    if (syntax->items.count != 1)
        return refuse(syntax->span, "a field is probed at one position, here a %s", type_name(position));
    Expr *at =
        check_as(context, syntax->items.items[0], position, arena_format("the position in %s", type_name(field->type)));
    return has_failed(at) ? at : new_builtin(BUILTIN_PROBE, field->type->element, syntax->span, EXPRS(field, at));
}

Expr *check_call(Context *context, const Syntax *syntax, const Type *expected)
{
    const Syntax *callee = syntax->value;
    if (callee->kind == SYNTAX_MEMBER)
        return strcmp(callee->token->text, "into") == 0 ? check_masked(context, syntax)
                                                        : check_modifier(context, syntax);
    if (callee->kind == SYNTAX_NAME) {
        Symbols found = resolve_name(context, callee->token);
        if (found.count == 0 || (found.items[0]->kind == SYMBOL_STRUCT && found.items[0]->type == type_error))
            return failed_expr(syntax->span);
        if (found.items[0]->kind == SYMBOL_STRUCT)
            return check_construction(context, syntax, found.items[0]->type);
        if (found.items[0]->kind == SYMBOL_VARIABLE &&
            overloads_in(context->checker, found.items[0]->variable->type).count)
            found = overloads_in(context->checker, found.items[0]->variable->type);
        if (is_callable(found.items[0]))
            return check_overloaded(context, found.items[0]->name, found, syntax, expected);
    }
    return check_probe(context, syntax);
}
