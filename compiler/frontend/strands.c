/* The strand, and the form that creates its instances. */
#include "frontend/checker.h"
#include <string.h>

Variable *find_state(const Strand *strand, const char *name)
{
    for (int i = 0; i < strand->state.count; i++)
        if (strand->state.items[i]->name == name)
            return strand->state.items[i];
    return NULL;
}

static void require_value_type(Variable *variable, const char *role)
{
    if (!is_value_type(variable->type))
        variable->type = refuse_type(variable->span, "the %s `%s` cannot be %s: a strand holds only values", role,
                                     variable->name, type_name(variable->type));
}

static void check_state_variable(Context *context, const Syntax *syntax, Strand *strand)
{
    if (strand->initialize || strand->start || strand->update || strand->stabilize)
        report_error(syntax->token->span, "the state variable `%s` must come before the strand's methods",
                     syntax->token->text);
    Variable *variable = check_variable(context, VARIABLE_STATE, syntax);
    require_value_type(variable, "state variable");
    if (syntax->kind == SYNTAX_OUTPUT)
        mark_output(variable);
    if (strand->state.count < MAX_MEMBERS)
        PUSH(strand->state, variable);
    else
        report_error(variable->span, "too many state variables: the limit is %d", MAX_MEMBERS);
}

static void check_method(const Context *context, const Syntax *syntax, Strand *strand)
{
    const struct {
        const char *name;
        Place place;
        Stmt **slot;
    } methods[] = {
        {"initialize", PLACE_STATE, &strand->initialize},
        {"start", PLACE_METHOD, &strand->start},
        {"update", PLACE_METHOD, &strand->update},
        {"stabilize", PLACE_STABILIZE, &strand->stabilize},
    };
    for (int i = 0; i < COUNT_OF(methods); i++)
        if (strcmp(syntax->token->text, methods[i].name) == 0)
            check_named_block(context, syntax, methods[i].place, methods[i].slot);
}

void check_strand(Context *context, const Syntax *syntax)
{
    Checker *checker = context->checker;
    if (checker->strand) {
        report_error(syntax->token->span, "a program has one kind of strand");
        report_note(checker->strand->span, "it already has this one");
        return;
    }
    is_declarable(syntax->token);
    Strand *strand = NEW(Strand);
    *strand = (Strand){.name = syntax->token->text, .span = syntax->token->span};
    checker->program->strand = checker->strand = strand;

    Context with_parameters = nested_context(context);
    with_parameters.place = PLACE_STATE;
    for (int i = 0; i < syntax->items.count; i++) {
        const Syntax *parameter = syntax->items.items[i];
        Variable *variable = declare_parameter(&with_parameters, VARIABLE_STRAND_PARAMETER, parameter->token,
                                               read_type(context, parameter->type));
        if (!is_static(variable->type) && variable->type->kind != TYPE_IMAGE && variable->type != type_mesh)
            require_value_type(variable, "parameter");
        PUSH(strand->parameters, variable);
    }
    Context with_state = nested_context(&with_parameters);
    for (int i = 0; i < syntax->body->items.count; i++) {
        const Syntax *part = syntax->body->items.items[i];
        if (part->kind == SYNTAX_NAMED_BLOCK)
            check_method(&with_state, part, strand);
        else
            check_state_variable(&with_state, part, strand);
    }
    if (!strand->update)
        report_error(strand->span, "strand `%s` needs an `update` method", strand->name);
}

Exprs check_strand_arguments(Context *context, const Token *name, const Syntax *syntax)
{
    const Strand *strand = context->checker->strand;
    if (!names_strand(context, name))
        return EXPRS(refuse(name->span, "`%s` is not the strand, which is `%s`", name->text, strand->name));
    Types parameters = {0};
    for (int i = 0; i < strand->parameters.count; i++)
        PUSH(parameters, strand->parameters.items[i]->type);
    return check_arguments(context, name->text, syntax, parameters);
}

static void check_grid(const Checker *checker, const Strand *strand)
{
    for (int i = 0; i < strand->create_iterators.count; i++)
        if (strand->create_iterators.items[i].is_dependent)
            report_error(strand->create_iterators.items[i].domain->span,
                         "a grid's iterators cannot depend on each other, though a collection's may");
    if (checker->birth_or_death.source) {
        report_error(checker->birth_or_death, "`new` and `die` are not allowed in a grid, which keeps its shape");
        report_note(strand->create_span,
                    "this makes a grid; `create_collection` or `initially { }` makes a collection");
    }
}

void check_creation(Context *context, const Syntax *syntax)
{
    Strand *strand = context->checker->strand;
    const Syntax *births = syntax->value, *call = births->value;
    if (!strand || strand->create_span.source) {
        report_error(syntax->span, strand ? "the strands are already created" : "no strand is declared before this");
        return;
    }
    strand->create_span = syntax->span;
    strand->is_grid = syntax->kind == SYNTAX_GRID;

    Context inner = nested_context(context);
    inner.place = PLACE_CREATE;
    strand->create_iterators = check_iterators(&inner, births->items);
    if (call->kind == SYNTAX_CALL && call->value->kind == SYNTAX_NAME)
        strand->create_arguments = check_strand_arguments(&inner, call->value->token, call);
    else
        report_error(call->span, "expected the strand and its arguments, as in %s(...)", strand->name);
    if (births->condition)
        report_error(births->condition->span, "strands are created with no `where`; iterate over a filtered sequence");
}

void finish_strand(const Checker *checker)
{
    const Strand *strand = checker->strand;
    if (!strand->create_span.source)
        report_error(strand->span,
                     "strand `%s` is never created; end the program with `initially`, `create_array` or "
                     "`create_collection`",
                     strand->name);
    else if (strand->is_grid)
        check_grid(checker, strand);
}
