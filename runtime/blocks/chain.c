#include "blocks/chain.h"
#include "blocks/memory.h"
#include <math.h>
#include <stdlib.h>

enum { GROWTH = 16 };

bool viz_is_in_chain(const VizArray *array)
{
    return viz_is_partial(array) || viz_is_large_file(array);
}

bool viz_streams_from(const VizLaunch *launch, int input)
{
    const VizArray *array = viz_input_array(launch, input);
    return viz_is_deferred(array) || (viz_is_large_file(array) && viz_is_read_in_parts(launch, input));
}

bool viz_has_window(const VizStage *stage)
{
    return stage->array && (stage->work || viz_is_large_file(stage->array));
}

static bool make_room(VizChain *chain, void *list, int count, size_t item_bytes)
{
    void *grown = count % GROWTH ? *(void **)list : reallocarray(*(void **)list, (size_t)count + GROWTH, item_bytes);
    if (grown)
        *(void **)list = grown;
    return grown || viz_fail_memory(chain->world);
}

static int stage_of(const VizChain *chain, const VizArray *array)
{
    for (int i = 0; i < chain->stage_count; i++)
        if (chain->stages[i].array == array)
            return i;
    return -1;
}

static bool add_stage(VizChain *chain, VizWork *work, VizArray *array)
{
    if (array && viz_is_deferred(array))
        work = array->parts->recipe;
    int input_count = work ? viz_input_count(&work->launch) : 0;
    for (int input = 0; input < input_count; input++) {
        VizArray *source = viz_input_array(&work->launch, input);
        if (viz_is_in_chain(source) && stage_of(chain, source) < 0 && !add_stage(chain, NULL, source))
            return false;
    }
    for (int input = 0; input < input_count; input++) {
        int source = stage_of(chain, viz_input_array(&work->launch, input));
        if (source < 0)
            continue;
        if (!make_room(chain, &chain->edges, chain->edge_count, sizeof(VizEdge)))
            return false;
        chain->edges[chain->edge_count++] = (VizEdge){chain->stage_count, input, source, 0};
    }
    if (!make_room(chain, &chain->stages, chain->stage_count, sizeof(VizStage)))
        return false;
    chain->stages[chain->stage_count++] = (VizStage){.array = array, .work = work};
    return true;
}

bool viz_find_chain(VizChain *chain, VizWork *work, VizArray *array)
{
    *chain = (VizChain){.world = work ? work->world : array->handle.world};
    return add_stage(chain, work, array);
}

void viz_free_chain(VizChain *chain)
{
    free(chain->stages);
    free(chain->edges);
}

static VizSpans reads(const VizChain *chain, const VizEdge *edge, VizSpan elements)
{
    return viz_footprint(&chain->stages[edge->reader].work->launch, edge->input, elements);
}

/* What one reader keeps of a source while it makes the element `at`. A deferred source is made once and in order, so
 * that is all from the first that the reader will still need. A file can be read again. */
static VizSpan kept_for(const VizChain *chain, const VizEdge *edge, int64_t at)
{
    VizSpans now = reads(chain, edge, (VizSpan){at, at + 1});
    if (!chain->stages[edge->source].work)
        return (VizSpan){now.first.begin, now.first.begin + viz_spans_length(now)};
    VizSpan rest = viz_spans_hull(reads(chain, edge, (VizSpan){at, chain->stages[edge->reader].work->length}));
    return (VizSpan){rest.begin, viz_spans_hull(now).end};
}

static int64_t widest_kept(const VizChain *chain, const VizEdge *edge)
{
    int64_t length = chain->stages[edge->reader].work->length;
    return viz_most(
        viz_span_length(kept_for(chain, edge, length / 2)),
        viz_most(viz_span_length(kept_for(chain, edge, 0)), viz_span_length(kept_for(chain, edge, length - 1))));
}

/* A source with several readers also keeps what lies between them. Each stage's `needed` is set to its window when the
 * last is a quarter of the way, which leaves room for all that runs ahead of it. */
double viz_window_bytes(const VizChain *chain)
{
    double bytes = 0;
    for (int number = chain->stage_count - 1; number >= 0; number--) {
        VizStage *stage = &chain->stages[number];
        int64_t widest = 0;
        stage->needed = (VizSpan){0};
        if (stage->work && number == chain->stage_count - 1)
            stage->needed = (VizSpan){stage->work->length / 4, stage->work->length / 4 + 1};
        for (const VizEdge *edge = chain->edges; edge < chain->edges + chain->edge_count; edge++) {
            if (edge->source != number)
                continue;
            int64_t reader_at = viz_most(chain->stages[edge->reader].needed.end - 1, 0);
            stage->needed = viz_span_hull(stage->needed, kept_for(chain, edge, reader_at));
            widest = viz_most(widest, widest_kept(chain, edge));
        }
        if (viz_has_window(stage))
            bytes += (double)viz_most(widest, viz_span_length(stage->needed)) *
                     (double)viz_array_element_bytes(stage->array);
    }
    return bytes;
}

/* A block is one layer of a result, and what that reads. An input that it reads most of is needed whole, which the
 * budget allows. */
static double block_bytes_of(const VizChain *chain, int number)
{
    const VizWork *work = chain->stages[number].work;
    int64_t layer = viz_layer_length(&work->launch), middle = work->length / layer / 2 * layer;
    double bytes = (double)layer * (double)viz_result_bytes(work->launch.kernel);
    for (const VizEdge *edge = chain->edges; edge < chain->edges + chain->edge_count; edge++) {
        const VizStage *source = &chain->stages[edge->source];
        if (edge->reader != number || !viz_has_window(source))
            continue;
        int64_t length = viz_spans_length(reads(chain, edge, (VizSpan){middle, middle + layer}));
        if (length <= source->array->length / 2)
            bytes += (double)length * (double)viz_array_element_bytes(source->array);
    }
    return bytes;
}

double viz_block_bytes(const VizChain *chain)
{
    double most = 0;
    for (int number = 0; number < chain->stage_count; number++)
        if (chain->stages[number].work && chain->stages[number].array)
            most = fmax(most, block_bytes_of(chain, number));
    return most;
}
