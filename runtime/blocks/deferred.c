#include "blocks/deferred.h"
#include "blocks/chain.h"
#include "blocks/division.h"
#include "blocks/memory.h"
#include "blocks/ranks.h"
#include "blocks/scratch_file.h"
#include "blocks/stream.h"
#include "device/reduce.h"
#include <math.h>
#include <stdlib.h>
#include <unistd.h>

enum { MOST_STAGES = 128 };
/* For each element, in a kernel's operations: what passing through a stage costs, and what a trip to the disk does. */
static const double STAGE_COST = 2, SPILL_COST = 30;
/* The rest of the room is for the steps. */
static const double WINDOW_SHARE = 0.9;

bool viz_can_defer(const VizWork *work)
{
    const VizKernelInfo *kernel = work->launch.kernel;
    return kernel->is_repeatable && kernel->result_count == 1 && !viz_reduces(kernel) &&
           viz_layer_length(&work->launch) > 1 && !viz_ranks_are_apart(work->world);
}

bool viz_defer(VizWork *work)
{
    const VizResult *result = work->launch.kernel->results;
    viz_pool_drain(&work->world->pool);
    VizArray *array = viz_partial_array(work->world, result->type, result->width, work->length, (VizSpan){0});
    VizWork *recipe = array ? viz_keep_work(work) : NULL;
    if (!recipe)
        return false;
    array->parts->recipe = recipe;
    work->results->array = recipe->results->array = array;
    return true;
}

static bool fail_too_small(VizWorld *world, double needed)
{
    bool is_small = needed < 0x1p24;
    return viz_fail(world, "the memory is too small for one block, which needs --memory %.0f%c",
                    ceil(needed / (is_small ? 0x1p10 : 0x1p20)), is_small ? 'K' : 'M');
}

static double cost_of(const VizChain *chain)
{
    double cost = 0;
    for (const VizStage *stage = chain->stages; stage < chain->stages + chain->stage_count; stage++)
        if (stage->work && stage->array)
            cost += STAGE_COST + (double)stage->work->launch.kernel->cost / stage->work->launch.kernel->lanes;
    return cost;
}

static bool store_where_it_fits(VizArray *array)
{
    VizWorld *world = array->handle.world;
    bool overflows = !viz_may_hold(world, (double)viz_span_bytes(array, viz_whole_span(array)) / viz_rank_count(world));
    return viz_vote(world, &overflows) && viz_store(array, !overflows);
}

static bool store_inputs(const VizWork *work)
{
    for (int input = 0; input < viz_input_count(&work->launch); input++)
        if (viz_is_deferred(viz_input_array(&work->launch, input)) &&
            !store_where_it_fits(viz_input_array(&work->launch, input)))
            return false;
    return true;
}

/* The latest array that has been made again for as much as storing it costs, or NULL. */
static VizArray *wasteful_array(const VizChain *chain)
{
    for (int number = chain->stage_count - 2; number >= 0; number--)
        if (chain->stages[number].work && chain->stages[number].array->parts->waste >= SPILL_COST)
            return chain->stages[number].array;
    return NULL;
}

static bool note_waste(const VizChain *chain)
{
    bool ok = true;
    for (const VizStage *stage = chain->stages; ok && stage < chain->stages + chain->stage_count; stage++) {
        if (!stage->work || !stage->array)
            continue;
        VizChain own;
        ok = viz_find_chain(&own, NULL, stage->array);
        stage->array->parts->waste += cost_of(&own);
        viz_free_chain(&own);
    }
    return ok;
}

bool viz_shorten_chain(VizWork *work)
{
    VizWorld *world = work->world;
    VizChain chain;
    bool ok = viz_find_chain(&chain, work, NULL);
    /* If no launch would fit even alone, the refusal can wait until it can speak for them all. */
    bool is_too_long = ok && (chain.stage_count > MOST_STAGES ||
                              (viz_window_bytes(&chain) > WINDOW_SHARE * viz_streaming_room(world) &&
                               viz_block_bytes(&chain) <= (double)viz_memory_budget(world)));
    viz_free_chain(&chain);
    return ok && viz_vote(world, &is_too_long) && (!is_too_long || store_inputs(work));
}

bool viz_prepare_chain(VizWork *work, VizArray *array, bool is_strict)
{
    VizChain chain;
    bool ok = viz_find_chain(&chain, work, array);
    VizWorld *world = chain.world;
    if (ok && is_strict && viz_block_bytes(&chain) > (double)viz_memory_budget(world))
        ok = fail_too_small(world, viz_block_bytes(&chain));
    /* Ranks that are apart must not come to differ in what is stored. */
    bool may_store = ok && !viz_ranks_are_apart(world);
    VizArray *wasteful = may_store ? wasteful_array(&chain) : NULL;
    ok = ok && (!may_store || wasteful || note_waste(&chain));
    viz_free_chain(&chain);
    if (wasteful)
        return store_where_it_fits(wasteful) && viz_prepare_chain(work, array, is_strict);
    return ok && (!may_store || !work || viz_shorten_chain(work));
}

static bool write_elements(void *destination, const VizArray *array, VizSpan elements)
{
    const char *first = viz_array_address(array, elements.begin);
    return viz_write_at(array->handle.world, destination, first - viz_array_base(array), first,
                        viz_span_bytes(array, elements));
}

static VizSpan share_of(const VizArray *array)
{
    const VizWork *recipe = array->parts->recipe;
    int rank = viz_rank(recipe->world), count = viz_rank_count(recipe->world);
    return (VizSpan){viz_slab_cut(recipe, rank, count), viz_slab_cut(recipe, rank + 1, count)};
}

bool viz_write_share(VizArray *array, int file, off_t offset, const char *name)
{
    VizWorld *world = array->handle.world;
    VizDestination to = {file, offset, name};
    if (!viz_is_divided(array))
        return viz_stream_array(array,
                                viz_is_deferred(array) ? share_of(array)
                                : viz_rank(world) == 0 ? viz_whole_span(array)
                                                       : (VizSpan){0},
                                write_elements, &to);
    VizDivision division = array->parts->division;
    int count = viz_rank_count(world), own = viz_first_stretch(division, viz_rank(world), count);
    if (division.count <= count)
        return viz_stream_array(array, own < division.count ? viz_stretch(division, own) : (VizSpan){0}, write_elements,
                                &to);
    for (; own < division.count; own += count)
        if (!write_elements(&to, array, viz_stretch(division, own)))
            return false;
    return true;
}

/* A file takes the place of the array's memory. */
static bool spill(VizArray *array, VizSpan share)
{
    VizWorld *world = array->handle.world;
    VizBuffer *buffer = &array->handle.buffer;
    VizDestination to;
    if (!viz_open_scratch_file(world, &to))
        return false;
    to.offset = (off_t)((uintptr_t)buffer->start % viz_page_bytes());
    bool ok = viz_stream_array(array, share, write_elements, &to) &&
              ((ftruncate(to.file, to.offset + (off_t)buffer->readable) == 0 && viz_buffer_map_over(buffer, to.file)) ||
               viz_fail_to_write(world, &to));
    close(to.file);
    array->parts->on_disk = share;
    return ok;
}

bool viz_store(VizArray *array, bool in_memory)
{
    VizWorld *world = array->handle.world;
    VizSpan share = share_of(array);
    if (!viz_prepare_chain(NULL, array, !in_memory) ||
        !(in_memory ? viz_stream_array(array, share, NULL, NULL) : spill(array, share)))
        return false;
    if (viz_rank_count(world) == 1) {
        viz_make_whole(array);
        array->is_spilled = !in_memory;
        array->handle.buffer.kind = in_memory ? VIZ_BUFFER_SPARSE : VIZ_BUFFER_FILE;
        return true;
    }
    VizDivision slabs;
    bool ok = viz_divide_work(array->parts->recipe, false, &slabs) && viz_set_division(array, slabs);
    free(slabs.cuts);
    viz_drop_recipe(array);
    return ok && viz_agree(world, 0);
}
