#include "blocks/spans.h"

VizSpans viz_spans_with(VizSpans spans, VizSpan span)
{
    if (viz_span_is_empty(span) || viz_span_is_empty(spans.first))
        return viz_span_is_empty(span) ? spans : (VizSpans){span, {0}};
    VizSpan a = spans.first, b = viz_span_is_empty(spans.second) ? a : spans.second, c = span;
    if (span.begin < b.begin) {
        c = b;
        b = span.begin < a.begin ? a : span;
        a = span.begin < a.begin ? span : a;
    }
    spans = b.begin - a.end < c.begin - viz_most(a.end, b.end) ? (VizSpans){viz_span_hull(a, b), c}
                                                               : (VizSpans){a, viz_span_hull(b, c)};
    return spans.first.end < spans.second.begin ? spans : (VizSpans){viz_spans_hull(spans), {0}};
}
