/* Declaring and finding names. A search goes out through the blocks and the file, and the first scope that has the
 * name ends it. Beyond the file lie its imports, the prelude and the built-ins, whose functions overload each other. */
#include "frontend/checker.h"

Context nested_context(const Context *context)
{
    Context inner = *context;
    inner.scope = NEW(Scope);
    inner.scope->outer = context->scope;
    return inner;
}

bool is_callable(const Symbol *symbol)
{
    return symbol->kind == SYMBOL_FUNCTION || symbol->kind == SYMBOL_BUILTIN;
}

bool is_declarable(const Token *name)
{
    if (name->is_reserved)
        report_error(name->span, "`%s` is a keyword, so it cannot be a name", name->text);
    return !name->is_reserved;
}

static Symbol *newest_named(const Scope *scope, const char *name)
{
    return table_find(&scope->newest, &name, sizeof name);
}

void add_symbol(Checker *checker, Scope *scope, Symbol symbol)
{
    symbol.order = checker->symbol_count++;
    symbol.older = newest_named(scope, symbol.name);
    Symbol *stored = arena_copy(&symbol, sizeof symbol);
    *table_slot(&scope->newest, &symbol.name, sizeof symbol.name) = stored;
    PUSH(scope->symbols, stored);
}

void declare(Context *context, const Token *name, Symbol symbol)
{
    const Symbol *earlier = newest_named(context->scope, name->text);
    if (earlier && !(is_callable(earlier) && is_callable(&symbol))) {
        report_error(name->span, "`%s` is already declared in this scope", name->text);
        report_note(earlier->span, "it was first declared here");
        return;
    }
    is_declarable(name);
    symbol.name = name->text;
    symbol.span = name->span;
    symbol.module = context->module;
    add_symbol(context->checker, context->scope, symbol);
}

Variable *declare_variable(Context *context, VariableKind kind, const Token *name, const Type *type)
{
    Checker *checker = context->checker;
    Variable *variable = NEW(Variable);
    *variable = (Variable){
        .kind = kind, .index = checker->variables.count, .name = name->text, .type = type, .span = name->span};
    PUSH(checker->variables, (VariableFacts){.variable = variable});
    declare(context, name, (Symbol){.kind = SYMBOL_VARIABLE, .variable = variable});
    return variable;
}

Variable *declare_parameter(Context *context, VariableKind kind, const Token *name, const Type *type)
{
    Variable *variable = declare_variable(context, kind, name, type);
    facts_of(context->checker, variable)->is_parameter = true;
    return variable;
}

VariableFacts *facts_of(const Checker *checker, const Variable *variable)
{
    return &checker->variables.items[variable->index];
}

static void collect(Symbols *found, const Scope *scope, const char *name, int horizon)
{
    for (const Symbol *symbol = newest_named(scope, name); symbol; symbol = symbol->older) {
        bool is_hidden = found->count > 0 && !(is_callable(found->items[0]) && is_callable(symbol));
        if (symbol->order < horizon && !is_hidden)
            PUSH(*found, symbol);
    }
}

static Symbols with_library(Symbols found, const Checker *checker, const char *name)
{
    if (checker->prelude)
        collect(&found, &checker->prelude->scope, name, INT_MAX);
    collect(&found, &checker->builtins, name, INT_MAX);
    return found;
}

Symbols look_up_operator(const Checker *checker, const char *name)
{
    return with_library((Symbols){0}, checker, name);
}

Symbols look_up(const Context *context, const char *name)
{
    Symbols found = {0};
    for (const Scope *scope = context->scope; scope; scope = scope->outer) {
        collect(&found, scope, name, scope->outer ? INT_MAX : context->horizon);
        if (found.count > 0)
            return found;
    }
    const Module *module = context->module;
    for (int i = 0; i < module->imports.count; i++)
        if (module->imports.items[i].order < context->horizon)
            collect(&found, &module->imports.items[i].module->scope, name, INT_MAX);
    return with_library(found, context->checker, name);
}

static void offer_scope(const Scope *scope, Spelling *spelling)
{
    for (int i = 0; i < scope->symbols.count; i++)
        offer_spelling(spelling, scope->symbols.items[i]->name);
}

void offer_visible_names(const Context *context, Spelling *spelling)
{
    if (error_count() >= MAX_SHOWN_ERRORS)
        return;
    for (const Scope *scope = context->scope; scope; scope = scope->outer)
        offer_scope(scope, spelling);
    for (int i = 0; i < context->module->imports.count; i++)
        offer_scope(&context->module->imports.items[i].module->scope, spelling);
    if (context->checker->prelude)
        offer_scope(&context->checker->prelude->scope, spelling);
    offer_scope(&context->checker->builtins, spelling);
}

static void report_unknown(const Context *context, const Token *name)
{
    void **reported = table_slot(&context->checker->unknown_names, &name->text, sizeof name->text);
    if (*reported)
        return;
    *reported = context->module;

    if (context->instance && context->instance->function.name == name->text) {
        report_error(name->span, "`%s` cannot call itself: there is no recursion", name->text);
    } else if (names_strand(context, name)) {
        report_error(name->span, "`%s` is the strand, not a value; `new %s(...);` makes one", name->text, name->text);
    } else if (name->is_reserved) {
        report_error(name->span, "`%s` is a keyword, not a value", name->text);
    } else {
        Spelling spelling = {.misspelt = name->text};
        offer_visible_names(context, &spelling);
        const char *advice = foreign_word_advice(name);
        report_error(name->span, "`%s` is not declared%s", name->text,
                     with_advice(advice ? advice : spelling_advice(&spelling)));
    }
}

/* Another import's symbol of the same name, unless both are functions. */
static const Symbol *find_rival(const Context *context, const Symbol *symbol)
{
    if (symbol->module == context->module)
        return NULL;
    for (int i = 0; i < context->module->imports.count; i++) {
        const Import *import = &context->module->imports.items[i];
        const Symbol *other = newest_named(&import->module->scope, symbol->name);
        if (other && import->order < context->horizon && other->module != symbol->module &&
            !(is_callable(symbol) && is_callable(other)))
            return other;
    }
    return NULL;
}

Symbols resolve_name(const Context *context, const Token *name)
{
    Symbols found = look_up(context, name->text);
    if (found.count == 0) {
        report_unknown(context, name);
        return found;
    }
    const Symbol *rival = find_rival(context, found.items[0]);
    if (!rival)
        return found;
    report_error(name->span, "`%s` is ambiguous: two imported modules declare it", name->text);
    report_note(found.items[0]->span, "here");
    report_note(rival->span, "and here");
    return (Symbols){0};
}
