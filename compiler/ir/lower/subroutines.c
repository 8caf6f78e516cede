/* A filter has thousands of nodes, and a function of a mesh may bring in several. If the host calls one from several
 * places, it becomes a host function of its own, which takes its arguments and leaves its result in slots. */
#include "ir/lower/lowering.h"
#include <string.h>

enum { SMALLEST_FILTER = 1000 }; /* in expressions */

typedef struct {
    FunctionRole role;
    int first_slot; /* of the parameters, which the result follows */
} Subroutine;

typedef struct {
    int expressions;
    bool reads_globals, leaves_library;
} Contents;

static void note_contents(const Expr *expr, void *context)
{
    Contents *contents = context;
    contents->expressions++;
    contents->reads_globals |= expr->kind == EXPR_VARIABLE && expr->variable->kind != VARIABLE_LOCAL &&
                               expr->variable->kind != VARIABLE_CONSTANT;
    contents->leaves_library |= expr->kind == EXPR_CALL && !expr->function->span.source->is_library;
}

static bool is_filter(const Function *function, Contents contents)
{
    return function->name[0] != '_' && contents.expressions >= SMALLEST_FILTER && !contents.leaves_library;
}

/* A program's function that gets a view stays inline, since only there is the view known. */
static bool suits_subroutine(const Lowering *l, const Function *function, Values arguments)
{
    bool is_library = function->span.source->is_library;
    bool is_shared = function->call_count > 1 || l->in_shared_function;
    if (l->in_lane || l->strand || l->is_repeating || l->block || l->written.count || !is_shared ||
        is_static(function->result))
        return false;
    bool has_mesh = function->result == type_mesh, needs_caller = false;
    FOR_NODES (argument, arguments) {
        has_mesh |= argument->type == type_mesh;
        needs_caller |= is_static(argument->type) || (!is_library && map_get(&l->views, argument));
    }
    if (!has_mesh || needs_caller)
        return false;
    Contents contents = {0};
    survey_statement(&(Survey){.expression = note_contents, .context = &contents, .enters_calls = true},
                     function->body);
    return !contents.reads_globals && (!is_library || is_filter(function, contents));
}

/* Library code has no one caller here, so it is known by its file's name. A RUN adds the caller's line to a fault. */
static Span own_span(const Function *function)
{
    Span span = function->span;
    if (span.source->is_library) {
        Source *named = arena_copy(span.source, sizeof(Source));
        named->path = strrchr(named->path, '/') + 1;
        span.source = named;
    }
    return span;
}

void put_in_slots(Lowering *l, Node *value, int *slot)
{
    build(l->builder, OP_STORE_SLOT, type_void, VALUES(value), INTEGER(*slot));
    *slot += leaf_count(value->type);
}

Node *take_from_slots(Lowering *l, const Type *type, int *slot)
{
    Node *value = build(l->builder, OP_LOAD_SLOT, type, NO_VALUES, INTEGER(*slot));
    Types leaves = leaf_types(type);
    for (int i = 0; i < leaves.count; i++) {
        if (is_handle(leaves.items[i]))
            put_in_slots(l, constant(leaves.items[i], NO_ATTRIBUTES), slot);
        else
            ++*slot;
    }
    return value;
}

static Node *lower_subroutine(Lowering *l, const Function *function, int slot)
{
    Builder builder = {.module = l->module, .span = own_span(function)}, *caller = l->builder;
    Cell *callers_cells = l->cells;
    l->builder = &builder;
    l->cells = new_cells(l);
    Node *code = open_construct(&builder, OP_FUNCTION, type_void, NO_VALUES, NO_ATTRIBUTES);
    enter_region(&builder, code, (Types){0});
    Values arguments = {0};
    for (int i = 0; i < function->parameters.count; i++)
        PUSH(arguments, take_from_slots(l, function->parameters.items[i]->type, &slot));
    Node *result = inline_body(l, function, arguments, false);
    if (builder.is_reachable && result)
        put_in_slots(l, result, &slot);
    if (builder.is_reachable)
        build_exit(&builder, code, NO_VALUES);
    close_construct(&builder, code);
    l->builder = caller;
    l->cells = callers_cells;
    return code;
}

/* NULL if the module has no room for another. */
static const Subroutine *subroutine_for(Lowering *l, const Function *function)
{
    Subroutine *subroutine = table_find(&l->subroutines, &function, sizeof(Function *));
    if (subroutine || FIRST_SUBROUTINE + l->subroutines.count == FUNCTION_COUNT)
        return subroutine;
    subroutine = NEW(Subroutine);
    *subroutine = (Subroutine){(FunctionRole)(FIRST_SUBROUTINE + l->subroutines.count), l->module->slot_count};
    *table_slot(&l->subroutines, &function, sizeof(Function *)) = subroutine;
    l->module->slot_count += leaf_count(function->result);
    for (int i = 0; i < function->parameters.count; i++)
        l->module->slot_count += leaf_count(function->parameters.items[i]->type);
    l->module->functions[subroutine->role] = lower_subroutine(l, function, subroutine->first_slot);
    return subroutine;
}

bool call_subroutine(Lowering *l, const Function *function, Values arguments, Node **result)
{
    const Subroutine *subroutine = suits_subroutine(l, function, arguments) ? subroutine_for(l, function) : NULL;
    if (!subroutine)
        return false;
    int slot = subroutine->first_slot;
    FOR_NODES (argument, arguments)
        put_in_slots(l, argument, &slot);
    build(l->builder, OP_RUN, type_void, NO_VALUES,
          (Attributes){.integer = subroutine->role, .component = function->span.source->is_library});
    *result = function->result == type_void ? NULL : take_from_slots(l, function->result, &slot);
    return true;
}
