#include "info/info.h"
#include "io/words.h"
#include <inttypes.h>

/* A first axis of up to this size may well be components, as in a picture or a list of points. */
enum { MOST_LIKELY_COMPONENTS = 4 };

void describe_image(const VizContents *contents, bool is_plain)
{
    int64_t sizes[3] = {0}, components = 1;
    int dimension = 0;
    for (int axis = 0; axis < contents->axis_count; axis++)
        *(axis == contents->component_axis ? &components : &sizes[dimension++]) = contents->sizes[axis];
    VizSampleType type = contents->numbers->type;
    report_sizes(sizes, dimension);
    report_line("components", "%" PRId64, components);
    report_line("type", contents->are_scaled ? "%s, scaled" : "%s",
                viz_type_name(contents->are_scaled ? contents->unscaled_type : type));
    report_orientation(&contents->orientation, dimension);
    report_label("range");
    report_range(contents->numbers);

    bool first_may_be_components = is_plain && components == 1 && dimension > 1 && sizes[0] <= MOST_LIKELY_COMPONENTS;
    if (is_plain && dimension - first_may_be_components == 1 && contents->component_axis <= 0)
        report_sequence_input(type, first_may_be_components ? sizes[0] : components);
    else if (first_may_be_components)
        report_image_input(dimension - 1, sizes[0]);
    bool is_symmetric_matrix = contents->holds_directions && viz_is_packed_matrix(contents, components);
    if (contents->numbers->length > 0)
        report_image_input(dimension, is_symmetric_matrix ? 9 : components);
}
