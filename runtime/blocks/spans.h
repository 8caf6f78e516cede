/* Stretches of an array's elements, or of a domain's, which count with x fastest. */
#pragma once
#include "data/integers.h"

#include <stdbool.h>

typedef struct {
    int64_t begin, end;
} VizSpan;

/* What a stretch of one domain needs of another is a stretch too, or two if it wraps round. They are in order and
 * apart, and any that is empty comes last. */
typedef struct {
    VizSpan first, second;
} VizSpans;

static inline int64_t viz_span_length(VizSpan span)
{
    return viz_most(span.end - span.begin, 0);
}

static inline bool viz_span_is_empty(VizSpan span)
{
    return span.end <= span.begin;
}

static inline VizSpan viz_span_common(VizSpan a, VizSpan b)
{
    return (VizSpan){viz_most(a.begin, b.begin), viz_least(a.end, b.end)};
}

static inline VizSpan viz_span_hull(VizSpan a, VizSpan b)
{
    if (viz_span_is_empty(a) || viz_span_is_empty(b))
        return viz_span_is_empty(a) ? b : a;
    return (VizSpan){viz_least(a.begin, b.begin), viz_most(a.end, b.end)};
}

static inline bool viz_span_holds(VizSpan outer, VizSpan inner)
{
    return viz_span_is_empty(inner) || (outer.begin <= inner.begin && inner.end <= outer.end);
}

static inline VizSpan viz_spans_hull(VizSpans spans)
{
    return viz_span_hull(spans.first, spans.second);
}

static inline int64_t viz_spans_length(VizSpans spans)
{
    return viz_span_length(spans.first) + viz_span_length(spans.second);
}

/* Of three stretches, the two that are nearest become one. */
VizSpans viz_spans_with(VizSpans spans, VizSpan span);

static inline VizSpans viz_spans_union(VizSpans a, VizSpans b)
{
    return viz_spans_with(viz_spans_with(a, b.first), b.second);
}
