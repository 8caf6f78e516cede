#include "blocks/margins.h"
#include "viz/borders.h"

enum { MOST_NUMBERS = 1 << 16, WORK_FOR_EACH_NUMBER = 1000 };

/* A mirrored image gets a whole period. */
static VizBox box_with_margin(const VizWindow *window)
{
    VizBox box = window->box;
    for (int axis = 0; axis < window->dimension; axis++) {
        box.lo[axis] = -VIZ_MARGIN;
        int32_t period = (int32_t)viz_border_period(window, axis);
        box.hi[axis] = (period > box.hi[axis] ? period : box.hi[axis]) + VIZ_MARGIN;
    }
    return box;
}

bool viz_margin_pays(const VizImage *image, double work)
{
    if (viz_box_volume(image->window.box) > MOST_NUMBERS)
        return false;
    int64_t numbers = viz_box_volume(box_with_margin(&image->window)) * image->window.components;
    return numbers <= MOST_NUMBERS && (double)numbers * WORK_FOR_EACH_NUMBER <= work;
}

bool viz_copy_with_margin(VizWorld *world, const VizImage *image, VizWindow *window, VizArray **copy)
{
    VizBox box = box_with_margin(&image->window);
    VizSampleType type = world->program->real_type;
    *copy = viz_array_new(world, type, image->window.components, viz_box_volume(box));
    if (!*copy)
        return false;
    char *to = (*copy)->data;
    int32_t at[3];
    for (at[2] = box.lo[2]; at[2] < box.hi[2]; at[2]++)
        for (at[1] = box.lo[1]; at[1] < box.hi[1]; at[1]++)
            for (at[0] = box.lo[0]; at[0] < box.hi[0]; at[0]++, to += viz_array_element_bytes(*copy))
                if (type == VIZ_FLOAT)
                    viz_fetch_float(&image->window, at, 1, (float *)to);
                else
                    viz_fetch_double(&image->window, at, 1, (double *)to);
    *window = viz_image_part(image, &box);
    window->type = type;
    viz_point_window_at(window, *copy, false);
    return true;
}
