/* Arrays of which this process holds only some elements. Such an array has addresses for all of them, and memory only
 * where it holds any, so kernels index it as they would a whole one, and a halo arrives in place. Its `data` is NULL.
 *
 * It is either *deferred*, and has the launch that makes any part of it on demand, or *divided* among the ranks. */
#pragma once
#include "blocks/spans.h"
#include "data/array.h"

/* Stretch i runs from cuts[i] up to cuts[i + 1], and is rank (first_rank + i)'s, counting round and round. */
typedef struct {
    int count, first_rank;
    int64_t *cuts;
} VizDivision;

/* Its cuts start at zero, and are the caller's to free. */
bool viz_new_division(VizWorld *world, int count, VizDivision *division);

typedef struct VizParts {
    VizArray *array;
    struct VizParts *next, **link; /* in the world's list */
    char *base;                    /* where element 0 is, or would be */
    int touches;                   /* by host code, of single elements */

    struct VizWork *recipe; /* or NULL if it is divided */
    double waste;           /* the work for each element that making it again has cost */

    int64_t serial; /* which is the same on every rank */
    VizDivision division;
    VizSpan *made;     /* by rank: a stretch that it is known to hold */
    VizSpans borrowed; /* from other ranks, the last time */
    VizSpan on_disk;   /* these are a mapped file's, and their pages may be dropped */
} VizParts;

/* An array that holds no element yet, and that is to hold those of `own`. NULL after a message. */
VizArray *viz_partial_array(VizWorld *world, VizSampleType type, int width, int64_t length, VizSpan own);
/* Makes an array a partial one, with the memory that it has. False after a message, as is the next. */
bool viz_make_partial(VizArray *array);
/* Says which rank holds what. Every rank makes the call. */
bool viz_set_division(VizArray *array, VizDivision division);
/* The array holds all its elements from now on. */
void viz_make_whole(VizArray *array);
/* Forgets a deferred array's launch, and lets go of its inputs. */
void viz_drop_recipe(VizArray *array);
/* Before the world frees all its handles in any order. */
void viz_abandon_parts(VizWorld *world);

static inline bool viz_is_deferred(const VizArray *array)
{
    return viz_is_partial(array) && array->parts->recipe;
}

static inline bool viz_is_divided(const VizArray *array)
{
    return viz_is_partial(array) && !array->parts->recipe;
}

static inline char *viz_array_base(const VizArray *array)
{
    return array->parts ? array->parts->base : array->data;
}

static inline char *viz_array_address(const VizArray *array, int64_t index)
{
    return viz_array_base(array) + (size_t)index * viz_array_element_bytes(array);
}

static inline size_t viz_span_bytes(const VizArray *array, VizSpan span)
{
    return (size_t)viz_span_length(span) * viz_array_element_bytes(array);
}

static inline VizSpan viz_whole_span(const VizArray *array)
{
    return (VizSpan){0, array->length};
}

static inline VizSpan viz_stretch(VizDivision division, int number)
{
    return (VizSpan){division.cuts[number], division.cuts[number + 1]};
}

/* The first of a rank's stretches. It has every `rank_count`-th from there on. */
static inline int viz_first_stretch(VizDivision division, int rank, int rank_count)
{
    return (rank - division.first_rank + rank_count) % rank_count;
}

/* assemble.c: has these elements of any array here, until the next launch. Each rank may ask for others. */
bool viz_bring(VizArray *array, VizSpan elements);

/* The elements that lie in a mapped file. */
VizSpan viz_mapped_span(const VizArray *array);
/* Gives back the memory of elements that can be read or made again. */
void viz_drop_span(const VizArray *array, VizSpan span);
