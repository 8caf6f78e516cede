/* A sample sort. The ranks agree on splitters from a sample of the keys, send each key to the rank that its first
 * number falls to, and sort what they get. Keys arrive in their old order, and equal ones together, so it is stable. */
#include "blocks/sorts.h"
#include "blocks/exchange.h"
#include "blocks/ranks.h"
#include "data/remote.h"
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { SAMPLES_OF_A_RANK = 1024, LEAST_KEYS = 1 << 16 };

typedef struct {
    VizWorld *world;
    const VizArray *keys;
    VizSpan own;
    int rank, count;
    VizArray *samples; /* sorted doubles, of which every SAMPLES_OF_A_RANK-th is a splitter */
    int64_t *sent;     /* by sender and then by receiver: how many keys */
    int64_t *cuts;     /* of the result */
    int64_t *next;     /* by receiver: where its next key goes */
} Sort;

bool viz_is_worth_sorting_apart(const VizArray *keys)
{
    const VizWorld *world = keys->handle.world;
    return viz_rank_count(world) > 1 && !viz_is_accelerated(world) && keys->length > 0 &&
           (keys->length >= LEAST_KEYS || world->block_count > 1);
}

/* It rises with the keys' order, and is the same for equal keys. */
static double rough_key(const VizArray *keys, int64_t index)
{
    double number = viz_sample_as_double(viz_array_base(keys), keys->type, index * keys->width);
    return isnan(number) ? INFINITY : number;
}

static bool find_splitters(Sort *sort)
{
    VizArray *samples = viz_array_new(sort->world, VIZ_DOUBLE, 1, (int64_t)SAMPLES_OF_A_RANK * sort->count);
    if (!samples)
        return false;
    double *numbers = memset(samples->data, 0, viz_span_bytes(samples, viz_whole_span(samples)));
    /* The golden ratio keeps the sample out of step with any period in the keys. */
    for (int i = 0; i < SAMPLES_OF_A_RANK && !viz_span_is_empty(sort->own); i++)
        numbers[sort->rank * SAMPLES_OF_A_RANK + i] =
            rough_key(sort->keys, sort->own.begin +
                                      (int64_t)(fmod(i * 0.6180339887498949, 1) * (double)viz_span_length(sort->own)));
    if (viz_pool_words(sort->world, numbers, (size_t)samples->length, sizeof *numbers))
        sort->samples = viz_sort_here(samples);
    viz_array_release(samples);
    return sort->samples;
}

static int receiver_of(const Sort *sort, int64_t index)
{
    const double *samples = sort->samples->data, key = rough_key(sort->keys, index);
    int first = 0;
    for (int count = sort->count; count > 1; count -= count / 2)
        first += key >= samples[(ptrdiff_t)(first + count / 2) * SAMPLES_OF_A_RANK] ? count / 2 : 0;
    return first;
}

static int64_t *sent_by(const Sort *sort, int sender)
{
    return sort->sent + (ptrdiff_t)sender * sort->count;
}

static bool count_keys(const Sort *sort)
{
    int64_t *own = sent_by(sort, sort->rank);
    for (int64_t i = sort->own.begin; i < sort->own.end; i++)
        own[receiver_of(sort, i)]++;
    if (!viz_pool_words(sort->world, sort->sent, (size_t)sort->count * (size_t)sort->count, sizeof *sort->sent))
        return false;
    for (int receiver = 0; receiver < sort->count; receiver++) {
        sort->cuts[receiver + 1] = sort->cuts[receiver];
        for (int sender = 0; sender < sort->count; sender++)
            sort->cuts[receiver + 1] += sent_by(sort, sender)[receiver];
    }
    return true;
}

static void copy_element(char *to, const char *from, size_t bytes)
{
    if (bytes == sizeof(int32_t))
        memcpy(to, from, sizeof(int32_t));
    else
        memcpy(to, from, bytes);
}

/* `places` may be NULL. */
static void pack(const Sort *sort, VizArray *keys, VizArray *places)
{
    sort->next[0] = 0;
    for (int receiver = 1; receiver < sort->count; receiver++)
        sort->next[receiver] = sort->next[receiver - 1] + sent_by(sort, sort->rank)[receiver - 1];
    size_t bytes = viz_array_element_bytes(sort->keys);
    const char *from = viz_array_base(sort->keys);
    for (int64_t i = sort->own.begin; i < sort->own.end; i++) {
        int64_t place = sort->next[receiver_of(sort, i)]++;
        copy_element((char *)keys->data + (size_t)place * bytes, from + (size_t)i * bytes, bytes);
        if (places)
            viz_sample_store(places->data, places->type, place, (VizScalar){.integer = i});
    }
}

/* Gives the elements that have come. It consumes `packed`, or passes on its failure. */
static VizArray *swap(const Sort *sort, VizArray *packed)
{
    const VizRanks *ranks = sort->world->ranks;
    int64_t length = sort->cuts[sort->rank + 1] - sort->cuts[sort->rank], out = 0, in = 0;
    VizArray *come = packed ? viz_array_new(sort->world, packed->type, packed->width, length) : NULL;
    if (!come || !viz_agree(sort->world, 0))
        return NULL;
    size_t bytes = viz_array_element_bytes(come);
    for (int other = 0; other < sort->count; other++) {
        int64_t leaving = sent_by(sort, sort->rank)[other], coming = sent_by(sort, other)[sort->rank];
        ranks->network->receive(ranks->link, viz_array_address(come, in), (size_t)coming * bytes, other);
        ranks->network->send(ranks->link, viz_array_address(packed, out), (size_t)leaving * bytes, other);
        out += leaving;
        in += coming;
    }
    viz_await_transfers(sort->world);
    viz_array_release(packed);
    return come;
}

/* After a failure the world frees what is left. */
static VizArray *sort_own(const Sort *sort, bool gives_order, VizSampleType index_type)
{
    VizWorld *world = sort->world;
    int64_t length = viz_span_length(sort->own);
    VizArray *keys = viz_array_new(world, sort->keys->type, sort->keys->width, length);
    VizArray *places = keys && gives_order ? viz_array_new(world, index_type, 1, length) : NULL;
    if (!keys || (gives_order && !places))
        return NULL;
    pack(sort, keys, places);
    if (!(keys = swap(sort, keys)) || (gives_order && !(places = swap(sort, places))))
        return NULL;
    VizArray *sorted = gives_order ? viz_order_here(keys, index_type) : viz_sort_here(keys);
    viz_array_release(keys);
    VizSpan own = {sort->cuts[sort->rank], sort->cuts[sort->rank + 1]};
    VizArray *result = sorted ? viz_partial_array(world, sorted->type, 1, sort->keys->length, own) : NULL;
    if (!result || !viz_set_division(result, (VizDivision){sort->count, 0, sort->cuts}))
        return NULL;
    char *to = viz_array_address(result, own.begin);
    size_t bytes = viz_array_element_bytes(result);
    for (int64_t i = 0; places && i < sorted->length; i++)
        copy_element(to + (size_t)i * bytes, viz_array_address(places, viz_array_get(sorted, i, 0).integer), bytes);
    if (!places)
        memcpy(to, sorted->data, viz_span_bytes(result, own));
    viz_array_release(sorted);
    viz_array_release(places);
    return result;
}

VizArray *viz_sort_across_ranks(VizArray *keys, bool gives_order, VizSampleType index_type)
{
    VizWorld *world = keys->handle.world;
    int rank = viz_rank(world), count = viz_rank_count(world);
    VizSpan own = {keys->length * rank / count, keys->length * (rank + 1) / count};
    int64_t *numbers = calloc((size_t)(count + 3) * (size_t)count, sizeof *numbers);
    if (!numbers) {
        viz_fail_memory(world);
        return NULL;
    }
    Sort sort = {world, keys, own, rank, count, NULL, numbers + 3 * (ptrdiff_t)count, numbers + count, numbers};
    bool ok = viz_bring(keys, own) && find_splitters(&sort) && count_keys(&sort);
    VizArray *result = ok ? sort_own(&sort, gives_order, index_type) : NULL;
    viz_array_release(sort.samples);
    free(numbers);
    return result;
}
