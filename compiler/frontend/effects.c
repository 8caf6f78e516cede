/* What may happen where. A function's effects are recorded, and judged at each of its calls. */
#include "frontend/checker.h"

enum {
    ON_HOST = PLACE_GLOBAL | PLACE_INITIALIZE | PLACE_GLOBAL_STEP | PLACE_MAIN,
    IN_METHOD = PLACE_METHOD | PLACE_STABILIZE,
};

static const char *place_name(Place place)
{
    switch (place) {
    case PLACE_GLOBAL:
        return "a global's initialiser";
    case PLACE_INITIALIZE:
        return "the top-level `initialize` block";
    case PLACE_GLOBAL_STEP:
        return "a global block";
    case PLACE_MAIN:
        return "`main`";
    case PLACE_CREATE:
        return "the creation of the strands";
    case PLACE_STATE:
        return "a strand's initialisation";
    case PLACE_METHOD:
        return "a strand's method";
    case PLACE_STABILIZE:
        return "the `stabilize` method";
    case PLACE_FUNCTION:
        return "a function";
    case PLACE_FIELD_FUNCTION:
        break;
    }
    return "a field function";
}

bool require_place(const Context *context, unsigned places, Span span, const char *what, const char *where)
{
    if (!(context->place & places))
        report_error(span, "%s is not allowed in %s, only in %s", what, place_name(context->place), where);
    return context->place & places;
}

static void judge(Context *context, Effect effect, Span span, const char *callee)
{
    const char *origin = callee ? arena_format(", as `%s` does,", callee) : "";
    switch (effect) {
    case EFFECT_PRINT:
        if (context->place == PLACE_FIELD_FUNCTION)
            report_error(span, "printing%s is not allowed in a field function", origin);
        if (context->is_in_worker && context->module->dialect == DIALECT_VIZ)
            perform(context, EFFECT_WORKER_PRINT, span, callee);
        break;
    case EFFECT_WORKER_PRINT:
        if (context->place & ON_HOST)
            report_error(span, "a parallel comprehension cannot print, but `%s` does; a `foreach` loop may",
                         source_text(span));
        break;
    case EFFECT_LOAD:
        if (context->is_in_worker)
            report_error(span, "loading a file whose name is not constant%s is not allowed in a comprehension", origin);
        else
            require_place(context, ON_HOST | PLACE_CREATE | PLACE_FUNCTION, span,
                          arena_format("loading a file whose name is not constant%s", origin),
                          "globals and top-level blocks");
        break;
    case EFFECT_SAVE:
        if (context->is_in_worker)
            report_error(span, "a comprehension cannot save a file%s but a `foreach` loop may", callee ? origin : ",");
        else
            require_place(context, ON_HOST | PLACE_FUNCTION, span, arena_format("saving a file%s", origin),
                          "`main` and the other top-level blocks");
        break;
    default:
        if (context->place & (IN_METHOD | PLACE_STATE | PLACE_FIELD_FUNCTION))
            context->checker->program->strands_read_counts = true;
    }
}

void perform(Context *context, Effect effect, Span span, const char *callee)
{
    judge(context, effect, span, callee);
    if (context->instance && !context->instance->effects[effect].source)
        context->instance->effects[effect] = span;
}

void note_read(Context *context, const Variable *variable)
{
    Variable *read = facts_of(context->checker, variable)->variable;
    if (read->kind == VARIABLE_STATE && (context->place & IN_METHOD))
        read->is_shared = true;
    if (!context->instance)
        return;
    void **is_read = table_slot(&context->instance->is_read, &read, sizeof read);
    if (!*is_read)
        PUSH(context->instance->reads, read);
    *is_read = read;
}

void inherit_effects(Context *context, const Instance *callee, Span call)
{
    for (Effect effect = 0; effect < EFFECT_KINDS; effect++) {
        Span origin = callee->effects[effect];
        /* Within a worker, the print that it implies is judged instead. */
        if (!origin.source || (effect == EFFECT_WORKER_PRINT && context->is_in_worker))
            continue;
        int errors = error_count();
        /* The fault of a printing worker lies with the call in the comprehension, however that is reached. */
        bool stays_put = effect == EFFECT_WORKER_PRINT && !origin.source->is_library;
        perform(context, effect, stays_put ? origin : call, callee->function.name);
        if (error_count() > errors && stays_put)
            report_note(call, "it runs in parallel because of this call");
        else if (error_count() > errors && !origin.source->is_library)
            report_note(origin, "`%s` does so here", callee->function.name);
    }
    for (int i = 0; i < callee->reads.count; i++)
        note_read(context, callee->reads.items[i]);
}
