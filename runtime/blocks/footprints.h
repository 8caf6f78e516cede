/* The part of each input that a part of a launch needs. Inputs count the launch's images, and then its arrays. */
#pragma once
#include "blocks/spans.h"
#include "data/image.h"

enum { VIZ_BOXES_OF_A_SPAN = 5 };

static inline int viz_input_count(const VizLaunch *launch)
{
    return launch->kernel->image_count + launch->kernel->array_count;
}

static inline VizArray *viz_input_array(const VizLaunch *launch, int input)
{
    int images = launch->kernel->image_count;
    return input < images ? launch->images[input]->samples : launch->arrays[input - images];
}

/* The boxes that a stretch of a domain is made of, in order. Returns how many there are. */
int viz_span_boxes(const int64_t extent[3], VizSpan span, VizBox boxes[VIZ_BOXES_OF_A_SPAN]);

/* The samples that the elements of a box can read, by the image's border rule. It is never empty. */
VizBox viz_footprint_box(const VizLaunch *launch, int image, const VizBox *elements);
VizSpans viz_footprint(const VizLaunch *launch, int input, VizSpan elements);
/* Whether an element needs only a small part of the input. */
bool viz_is_read_in_parts(const VizLaunch *launch, int input);
