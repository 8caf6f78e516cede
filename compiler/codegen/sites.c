/* The places where a run may stop. */
#include "codegen/emitter.h"
#include <string.h>

static int worded_site(Unit *unit, const char *kind, Span span, const char *text)
{
    const char *place =
        span.source ? arena_format("%s:%d", span.source->path, span_line(span)) : unit->module->source->path;
    const char *entry = arena_format("    {%s, %s, %s},\n", kind, quoted(place), quoted(text));
    void **number = table_slot(&unit->site_numbers, entry, strlen(entry));
    if (!*number) {
        *number = arena_copy(&unit->site_count, sizeof unit->site_count);
        unit->site_count++;
        text_append(&unit->sites, "%s", entry);
    }
    return *(int *)*number;
}

int site_number(Unit *unit, const char *kind, Span span)
{
    return worded_site(unit, kind, span, NULL);
}

int check_site(Emitter *e, const Node *check)
{
    const char *kind = check->op == OP_REQUIRE ? "REQUIREMENT" : check->op == OP_CHECK_INDEX ? "INDEX" : "DIVISION";
    return worded_site(e->unit, arena_format("VIZ_FAULT_%s", kind), check->span, check->attributes.data);
}

const char *check_failure(Emitter *e, const Node *check)
{
    const char *checked = value(e, operand(check, 0));
    if (check->op == OP_CHECK_INDEX)
        return arena_format("(uint64_t)%s >= (uint64_t)%s", checked, value(e, operand(check, 1)));
    return arena_format("!%s", checked);
}
