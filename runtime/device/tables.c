/* What a kernel needs to know of a one-dimensional image, such as a colour map, to skip by it. */
#include "data/image.h"
#include "viz/bounds.h"
#include <math.h>

enum { LONGEST_TABLE = 1 << 16 };

static double sample_at(const VizWindow *window, int64_t index, int component)
{
    return viz_sample_as_double(window->origin, window->type, index * window->stride[0] + component);
}

static double largest_size(const VizWindow *window, int component)
{
    double largest = window->border == VIZ_PAD ? fabs(window->pad[component]) : 0;
    for (int32_t i = 0; i < window->size[0] && largest < VIZ_LARGEST_BOUND; i++)
        if (!(fabs(sample_at(window, i, component)) <= largest))
            largest = fabs(sample_at(window, i, component));
    return largest < VIZ_LARGEST_BOUND ? largest : INFINITY;
}

/* The first index that may not be 0, coming from beyond one end in a direction. */
static double end_of_zeros(const VizWindow *window, int component, int direction)
{
    int32_t start = direction > 0 ? 0 : window->size[0] - 1, index = start;
    while (index >= 0 && index < window->size[0] && sample_at(window, index, component) == 0)
        index += direction;
    bool is_zero_beyond =
        window->border == VIZ_PAD ? window->pad[component] == 0 : window->border == VIZ_CLAMP && index != start;
    return is_zero_beyond ? (double)index : -direction * INFINITY;
}

double viz_table_fact(VizImage *image, int component, VizTableFact fact)
{
    const VizWindow *window = viz_image_size(image, 0) <= LONGEST_TABLE ? viz_image_window(image) : NULL;
    if (!window)
        return fact == VIZ_TABLE_FIRST ? -INFINITY : INFINITY;
    return fact == VIZ_TABLE_LARGEST ? largest_size(window, component)
                                     : end_of_zeros(window, component, fact == VIZ_TABLE_FIRST ? 1 : -1);
}
