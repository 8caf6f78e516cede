#include "blocks/stream.h"
#include "blocks/chain.h"
#include "blocks/exchange.h"
#include "blocks/memory.h"
#include "blocks/ranks.h"
#include "data/remote.h"
#include "device/device.h"
#include <math.h>

enum { STEP_OF_A_THREAD = 1 << 18, STEP_OF_AN_ACCELERATOR = 1 << 26, STEPS_READ_AHEAD = 8 };

typedef struct {
    VizChain chain;
    int64_t step;      /* in elements */
    size_t page_bytes; /* in which deferred arrays take and give back memory */
    bool keeps_last;
} Stream;

static VizStage *last_stage(const Stream *stream)
{
    return &stream->chain.stages[stream->chain.stage_count - 1];
}

static VizSpans reads(const Stream *stream, const VizEdge *edge, VizSpan elements)
{
    return viz_footprint(&stream->chain.stages[edge->reader].work->launch, edge->input, elements);
}

#define FOR_EDGES(edge, stream) \
    for (VizEdge *edge = (stream)->chain.edges; (edge) < (stream)->chain.edges + (stream)->chain.edge_count; (edge)++)

static void drop_before(const Stream *stream, VizStage *stage, int64_t low)
{
    VizSpan span = stage->work ? viz_whole_span(stage->array) : viz_mapped_span(stage->array);
    if (!viz_has_window(stage) || low <= span.begin)
        return;
    char *first = viz_array_address(stage->array, span.begin);
    char *end = viz_array_address(stage->array, viz_least(low, span.end));
    end -= (uintptr_t)end % (stage->work ? stream->page_bytes : viz_page_bytes());
    if (end > stage->dropped) {
        viz_buffer_discard(&stage->array->handle.buffer, stage->dropped > first ? stage->dropped : first, end);
        stage->dropped = end;
    }
}

static void find_low(const Stream *stream, VizEdge *edge)
{
    const VizStage *reader = &stream->chain.stages[edge->reader];
    VizSpan rest = {reader->cursor, reader->needed.end};
    if (!stream->chain.stages[edge->source].work)
        rest.end = viz_least(rest.end, rest.begin + stream->step);
    VizSpan needed = viz_spans_hull(reads(stream, edge, rest));
    edge->low = viz_span_is_empty(needed) ? INT64_MAX : needed.begin;
}

static void drop_passed(const Stream *stream, int source)
{
    int64_t low = INT64_MAX;
    FOR_EDGES(edge, stream)
    if (edge->source == source)
        low = viz_least(low, edge->low);
    drop_before(stream, &stream->chain.stages[source], low);
}

/* The disk works on the next steps' part of a file while the kernels run. */
static void read_ahead(const Stream *stream, VizStage *stage, int64_t to)
{
    int64_t lead = STEPS_READ_AHEAD * stream->step;
    if (to + lead / 2 <= stage->cursor)
        return;
    VizSpan next = {viz_most(stage->cursor, to - lead), to + lead};
    next = viz_span_common(viz_span_common(next, stage->needed), viz_mapped_span(stage->array));
    if (!viz_span_is_empty(next))
        viz_prefetch_file(viz_array_address(stage->array, next.begin), viz_span_bytes(stage->array, next));
    stage->cursor = to + lead;
}

static bool advance(Stream *stream, int number, int64_t to)
{
    VizStage *stage = &stream->chain.stages[number];
    if (!stage->work) {
        read_ahead(stream, stage, to);
        return true;
    }
    while (stage->cursor < to) {
        VizSpan step = {stage->cursor, viz_cut_after(stage->work, viz_least(to, stage->cursor + stream->step))};
        FOR_EDGES(edge, stream)
        {
            if (edge->reader != number)
                continue;
            VizSpans needed = reads(stream, edge, step);
            bool is_file = !stream->chain.stages[edge->source].work;
            if (!advance(stream, edge->source, is_file ? needed.first.end : viz_spans_hull(needed).end))
                return false;
        }
        if (!viz_run_spans(stage->work, &step, 1))
            return false;
        stage->cursor = step.end;
        FOR_EDGES(edge, stream)
        if (edge->reader == number) {
            find_low(stream, edge);
            drop_passed(stream, edge->source);
        }
    }
    return true;
}

/* A window holds its halo and up to two steps. Huge pages are far quicker to take, but each window wastes two. */
static void choose_step(Stream *stream)
{
    VizChain *chain = &stream->chain;
    double spare = viz_streaming_room(chain->world) - viz_window_bytes(chain), element_bytes = 1, waste = 0;
    for (const VizStage *stage = chain->stages; stage < chain->stages + chain->stage_count; stage++) {
        element_bytes += viz_has_window(stage) ? (double)viz_array_element_bytes(stage->array) : 0;
        waste += stage->work && stage->array ? 2.0 * VIZ_HUGE_PAGE_BYTES : 0;
    }
    bool is_roomy = spare > 1.25 * waste;
    stream->page_bytes = is_roomy ? VIZ_HUGE_PAGE_BYTES : viz_page_bytes();
    double ample = viz_is_accelerated(chain->world) ? STEP_OF_AN_ACCELERATOR
                                                    : (double)STEP_OF_A_THREAD * viz_threads(chain->world);
    const VizWork *last = last_stage(stream)->work;
    if (last && last->launch.blocks > 0)
        ample = fmin(ample, (double)last->length / (double)last->launch.blocks);
    stream->step = (int64_t)fmax(1, fmin(ample, (spare - (is_roomy ? waste : 0)) / (2 * element_bytes)));
}

/* From the last stage back: what each must make or bring. */
static bool find_needs(Stream *stream, VizSpan elements)
{
    for (int number = stream->chain.stage_count - 1; number >= 0; number--) {
        VizStage *stage = &stream->chain.stages[number];
        bool is_last = stage == last_stage(stream);
        VizSpans needed = {is_last ? elements : (VizSpan){0}, {0}};
        FOR_EDGES(edge, stream)
        if (edge->source == number)
            needed = viz_spans_union(needed, reads(stream, edge, stream->chain.stages[edge->reader].needed));
        stage->needed = viz_spans_hull(needed);
        if (stage->work)
            stage->needed = viz_span_between_cuts(stage->work, stage->needed);
        stage->cursor = stage->needed.begin;
        if (stage->work && stage->array)
            viz_use_huge_pages(&stage->array->handle.buffer,
                               stream->page_bytes == VIZ_HUGE_PAGE_BYTES || (is_last && stream->keeps_last));
        if (!stage->work && viz_is_divided(stage->array) && !viz_borrow(stage->array, needed))
            return false;
        viz_await_transfers(stream->chain.world);
    }
    FOR_EDGES(edge, stream)
    find_low(stream, edge);
    return true;
}

static bool open_stream(Stream *stream, VizWork *work, VizArray *array, VizSpan elements)
{
    if (!viz_find_chain(&stream->chain, work, array))
        return false;
    viz_pool_drain(&stream->chain.world->pool);
    choose_step(stream);
    return find_needs(stream, elements);
}

static bool close_stream(Stream *stream, bool succeeded)
{
    for (int number = 0; number < stream->chain.stage_count - stream->keeps_last; number++) {
        const VizStage *stage = &stream->chain.stages[number];
        if (viz_has_window(stage))
            viz_drop_span(stage->array, viz_whole_span(stage->array));
    }
    viz_free_chain(&stream->chain);
    return succeeded;
}

bool viz_stream_work(VizWork *work, VizSpan elements)
{
    Stream stream = {0};
    return close_stream(&stream, open_stream(&stream, work, NULL, elements) &&
                                     advance(&stream, stream.chain.stage_count - 1, last_stage(&stream)->needed.end));
}

bool viz_stream_array(VizArray *array, VizSpan elements, VizTaker *take, void *context)
{
    Stream stream = {.keeps_last = !take};
    bool ok = open_stream(&stream, NULL, array, elements);
    for (int64_t begin = elements.begin; ok && begin < elements.end;) {
        VizStage *last = last_stage(&stream);
        int64_t end =
            viz_least(elements.end, begin + (last->work ? stream.step : viz_most(stream.step, STEP_OF_A_THREAD)));
        ok = advance(&stream, stream.chain.stage_count - 1, end);
        if (last->work)
            end = viz_least(elements.end, last->cursor);
        if (ok && take) {
            ok = take(context, array, (VizSpan){begin, end});
            drop_before(&stream, last, end);
        }
        begin = end;
    }
    return close_stream(&stream, ok);
}
