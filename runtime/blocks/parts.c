#include "blocks/parts.h"
#include "blocks/ranks.h"
#include "blocks/work.h"
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

VizArray *viz_partial_array(VizWorld *world, VizSampleType type, int width, int64_t length, VizSpan own)
{
    size_t element_bytes = viz_sample_bytes(type) * (size_t)width, bytes;
    VizBuffer buffer;
    if (__builtin_mul_overflow(element_bytes, length + VIZ_MAX_LANES, &bytes) ||
        !viz_buffer_reserve(&world->pool, bytes, (size_t)own.begin * element_bytes, (size_t)own.end * element_bytes,
                            &buffer)) {
        viz_fail(world, "out of addresses for %" PRId64 " elements of %zu bytes", length, element_bytes);
        return NULL;
    }
    VizArray *array = viz_array_adopt(world, type, width, length, buffer.start, buffer);
    if (!array || viz_make_partial(array))
        return array;
    viz_array_release(array);
    return NULL;
}

bool viz_make_partial(VizArray *array)
{
    VizWorld *world = array->handle.world;
    VizParts *parts = malloc(sizeof *parts);
    if (!parts)
        return viz_fail_memory(world);
    *parts = (VizParts){.array = array, .next = world->parts, .link = &world->parts, .base = array->data};
    if (parts->next)
        parts->next->link = &parts->next;
    world->parts = array->parts = parts;
    array->data = NULL;
    return true;
}

bool viz_new_division(VizWorld *world, int count, VizDivision *division)
{
    *division = (VizDivision){count, 0, calloc((size_t)count + 1, sizeof *division->cuts)};
    return division->cuts || viz_fail_memory(world);
}

bool viz_set_division(VizArray *array, VizDivision division)
{
    VizWorld *world = array->handle.world;
    VizParts *parts = array->parts;
    int rank_count = viz_rank_count(world);
    parts->serial = ++world->ranks->array_count;
    parts->division = division;
    parts->division.cuts = calloc((size_t)division.count + 1, sizeof *division.cuts);
    parts->made = calloc((size_t)rank_count, sizeof *parts->made);
    if (!parts->division.cuts || !parts->made)
        return viz_fail_memory(world);
    for (int i = 0; i <= division.count; i++)
        parts->division.cuts[i] = viz_least(division.cuts[i], array->length);
    for (int i = 0; i < division.count && division.count <= rank_count; i++)
        parts->made[(division.first_rank + i) % rank_count] = viz_stretch(parts->division, i);
    return true;
}

void viz_drop_recipe(VizArray *array)
{
    VizWork *recipe = array->parts->recipe;
    array->parts->recipe = NULL;
    viz_free_work(recipe);
}

void viz_make_whole(VizArray *array)
{
    VizParts *parts = array->parts;
    viz_drop_recipe(array);
    if (parts->next)
        parts->next->link = parts->link;
    *parts->link = parts->next;
    array->data = parts->base;
    array->parts = NULL;
    free(parts->division.cuts);
    free(parts->made);
    free(parts);
}

void viz_abandon_parts(VizWorld *world)
{
    for (VizParts *parts = world->parts, *next; parts; parts = next) {
        next = parts->next;
        free(parts->recipe);
        parts->recipe = NULL;
        viz_make_whole(parts->array);
    }
}

VizSpan viz_mapped_span(const VizArray *array)
{
    if (array->parts)
        return array->parts->on_disk;
    return array->handle.buffer.kind == VIZ_BUFFER_FILE ? viz_whole_span(array) : (VizSpan){0};
}

void viz_drop_span(const VizArray *array, VizSpan span)
{
    span = viz_span_common(span, viz_is_deferred(array) ? viz_whole_span(array) : viz_mapped_span(array));
    if (!viz_span_is_empty(span))
        viz_buffer_discard(&array->handle.buffer, viz_array_address(array, span.begin),
                           viz_array_address(array, span.end));
}
