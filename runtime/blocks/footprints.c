#include "blocks/footprints.h"
#include "blocks/intervals.h"
#include <math.h>

static const double FAR = 0x1p40;
static const VizSpan EVERYWHERE = {-(1LL << 40), 1LL << 40};

int viz_span_boxes(const int64_t extent[3], VizSpan span, VizBox boxes[VIZ_BOXES_OF_A_SPAN])
{
    const int64_t strides[] = {1, extent[0], extent[0] * extent[1]};
    int count = 0;
    for (int64_t at = span.begin; at < span.end; count++) {
        int axis = 2;
        while (axis > 0 && (at % strides[axis] != 0 || span.end - at < strides[axis]))
            axis--;
        int64_t steps = viz_least((span.end - at) / strides[axis], extent[axis] - at / strides[axis] % extent[axis]);
        for (int a = 0; a < 3; a++) {
            boxes[count].lo[a] = (int32_t)(at / strides[a] % extent[a]);
            boxes[count].hi[a] = (int32_t)(boxes[count].lo[a] + (a < axis ? extent[a] : a == axis ? steps : 1));
        }
        at += steps * strides[axis];
    }
    return count;
}

/* A position halfway between samples i and i + 1 has the taps from i - support + 1 to i + support. */
static VizSpan indices_of(VizInterval interval, int support)
{
    int64_t lo = (int64_t)floor(fmin(fmax(interval.lo, -FAR), FAR));
    int64_t hi = (int64_t)floor(fmin(fmax(interval.hi, -FAR), FAR));
    return (VizSpan){lo - (support ? support - 1 : 0), viz_most(lo, hi) + support + 1};
}

/* By axis, before any border rule. */
static void find_indices(const VizLaunch *launch, int input, const VizBox *elements, VizSpan indices[3])
{
    const VizFootprint *stencil = input < launch->kernel->image_count ? &launch->footprints[input] : NULL;
    const VizReach *reach = launch->kernel->reach;
    for (int axis = 0; axis < 3; axis++)
        indices[axis] = (VizSpan){0};
    if (stencil && stencil->is_bounded) {
        for (int axis = 0; axis < 3; axis++) {
            int64_t begin = (int64_t)elements->lo[axis] + stencil->lo[axis];
            indices[axis] = (VizSpan){begin, viz_most(begin + 1, (int64_t)elements->hi[axis] + stencil->hi[axis])};
            if (stencil->lo[axis] == -VIZ_ANY_OFFSET || stencil->hi[axis] == VIZ_ANY_OFFSET)
                indices[axis] = EVERYWHERE;
        }
        return;
    }
    VizInterval intervals[VIZ_MOST_STEPS];
    bool is_bounded = false;
    for (int i = 0; reach && i < reach->read_count; i++) {
        const VizRead *read = &reach->reads[i];
        if (read->input != input)
            continue;
        if (!is_bounded)
            viz_take_steps(reach, launch->reach_values, elements, intervals);
        is_bounded = true;
        for (int axis = 0; axis < 3; axis++)
            indices[axis] = viz_span_hull(indices[axis], indices_of(intervals[read->steps[axis]], read->support));
    }
    for (int axis = 0; !is_bounded && axis < 3; axis++)
        indices[axis] = EVERYWHERE;
}

static VizSpan clamped(VizSpan indices, int64_t size)
{
    return (VizSpan){viz_most(0, viz_least(indices.begin, size - 1)), viz_most(1, viz_least(indices.end, size))};
}

/* The samples that indices on one axis stand for. */
static VizSpans folded(VizSpan indices, int64_t size, VizBorder border)
{
    int64_t length = viz_span_length(indices);
    if (border == VIZ_WRAP && length < size) {
        int64_t begin = (indices.begin % size + size) % size;
        return begin + length <= size ? (VizSpans){{begin, begin + length}, {0}}
                                      : (VizSpans){{0, begin + length - size}, {begin, size}};
    }
    if (border == VIZ_WRAP)
        indices = EVERYWHERE;
    if (border == VIZ_MIRROR || border == VIZ_REFLECT)
        indices =
            (VizSpan){viz_least(indices.begin, 2 * size - 1 - indices.end), viz_most(indices.end, 1 - indices.begin)};
    return (VizSpans){clamped(indices, size), {0}};
}

static void find_samples(const VizLaunch *launch, int image, const VizBox *elements, VizSpans samples[3])
{
    const VizWindow *window = &launch->images[image]->window;
    VizSpan indices[3];
    find_indices(launch, image, elements, indices);
    for (int axis = 0; axis < 3; axis++)
        samples[axis] = folded(indices[axis], window->size[axis], window->border);
}

VizBox viz_footprint_box(const VizLaunch *launch, int image, const VizBox *elements)
{
    VizSpans samples[3];
    find_samples(launch, image, elements, samples);
    VizBox box;
    for (int axis = 0; axis < 3; axis++) {
        box.lo[axis] = (int32_t)viz_spans_hull(samples[axis]).begin;
        box.hi[axis] = (int32_t)viz_spans_hull(samples[axis]).end;
    }
    return box;
}

static VizSpans with_samples(VizSpans spans, const VizLaunch *launch, int image, const VizBox *elements)
{
    const VizWindow *window = &launch->images[image]->window;
    VizSpans samples[3];
    find_samples(launch, image, elements, samples);
    int64_t first = 0, last = 0, stride = 1;
    for (int axis = 0; axis < window->dimension - 1; stride *= window->size[axis++]) {
        first += viz_spans_hull(samples[axis]).begin * stride;
        last += (viz_spans_hull(samples[axis]).end - 1) * stride;
    }
    const VizSpan layers[] = {samples[window->dimension - 1].first, samples[window->dimension - 1].second};
    for (int i = 0; i < 2 && !viz_span_is_empty(layers[i]); i++)
        spans =
            viz_spans_with(spans, (VizSpan){layers[i].begin * stride + first, (layers[i].end - 1) * stride + last + 1});
    return spans;
}

VizSpans viz_footprint(const VizLaunch *launch, int input, VizSpan elements)
{
    VizBox boxes[VIZ_BOXES_OF_A_SPAN];
    VizSpans spans = {0};
    for (int i = 0, count = viz_span_boxes(launch->extent, elements, boxes); i < count; i++) {
        if (input < launch->kernel->image_count) {
            spans = with_samples(spans, launch, input, &boxes[i]);
        } else {
            VizSpan indices[3];
            find_indices(launch, input, &boxes[i], indices);
            spans = viz_spans_with(spans,
                                   viz_span_common(indices[0], (VizSpan){0, viz_input_array(launch, input)->length}));
        }
    }
    return spans;
}

bool viz_is_read_in_parts(const VizLaunch *launch, int input)
{
    int64_t length = viz_input_array(launch, input)->length;
    return viz_spans_length(viz_footprint(launch, input, (VizSpan){0, 1})) < length;
}
