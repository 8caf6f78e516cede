#include "blocks/exchange.h"
#include "blocks/ranks.h"

VizSpan viz_made_here(const VizArray *array)
{
    return array->parts->made[array->handle.world->ranks->self.rank];
}

static bool was_borrowed(const VizParts *parts, VizSpan span)
{
    return viz_span_holds(parts->borrowed.first, span) || viz_span_holds(parts->borrowed.second, span);
}

bool viz_borrow(VizArray *array, VizSpans wanted)
{
    VizWorld *world = array->handle.world;
    VizSpan made = viz_made_here(array);
    VizNote note = {.state = VIZ_ASKING, .number = array->parts->serial};
    bool lacks = false;
    for (int i = 0; i < VIZ_ASKED_SPANS; i++) {
        VizSpan side = i % 2 ? (VizSpan){made.end, array->length} : (VizSpan){0, made.begin};
        VizSpan missing = viz_span_common(i < 2 ? wanted.first : wanted.second, side);
        note.asked[i] = was_borrowed(array->parts, missing) ? (VizSpan){0} : missing;
        lacks |= !viz_span_is_empty(note.asked[i]);
    }
    if (lacks)
        array->parts->borrowed = wanted;
    return (world->ranks->is_apart && !lacks) || viz_meet(world, note);
}

static const VizArray *array_numbered(const VizWorld *world, int64_t serial)
{
    const VizParts *parts = world->parts;
    while (parts->serial != serial)
        parts = parts->next;
    return parts->array;
}

/* Both ends go through the stretches in one order, which is what pairs the messages. */
static void serve(const VizRanks *ranks, const VizArray *array, int asker, VizSpan asked)
{
    VizDivision division = array->parts->division;
    int self = ranks->self.rank, count = ranks->self.count;
    bool receives = asker == self;
    for (int i = receives ? 0 : viz_first_stretch(division, self, count); i < division.count;
         i += receives ? 1 : count) {
        VizSpan span = viz_span_common(asked, viz_stretch(division, i));
        int owner = (division.first_rank + i) % count;
        if (viz_span_is_empty(span) || owner == asker)
            continue;
        if (receives)
            ranks->network->receive(ranks->link, viz_array_address(array, span.begin), viz_span_bytes(array, span),
                                    owner);
        else
            ranks->network->send(ranks->link, viz_array_address(array, span.begin), viz_span_bytes(array, span), asker);
    }
}

void viz_serve_notes(VizWorld *world)
{
    const VizRanks *ranks = world->ranks;
    for (int asker = 0; asker < ranks->self.count; asker++) {
        const VizNote *note = &ranks->notes[asker];
        for (int i = 0; note->state == VIZ_ASKING && i < VIZ_ASKED_SPANS; i++)
            if (!viz_span_is_empty(note->asked[i]))
                serve(ranks, array_numbered(world, note->number), asker, note->asked[i]);
    }
}
