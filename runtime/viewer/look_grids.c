/* A plane of a grid or an image, as colours or as numbers. */
#include "viewer/histogram.h"
#include "viewer/looks.h"
#include <math.h>

/* A larger plane is thinned, since browsers refuse large canvases. */
enum { MOST_SIDE = 4096, MOST_SURVEYED = 1 << 18 };

/* Its element (x, y) is the view's `first + x * steps[0] + y * steps[1]`. */
typedef struct {
    int64_t first, sizes[2], steps[2];
} Plane;

static void describe_grid(cJSON *grid, const VizOutput *view)
{
    VizOrientation orientation = view->image ? view->image->orientation : viz_unit_orientation();
    double sizes[3];
    for (int axis = 0; axis < view->axis_count; axis++)
        sizes[axis] = (double)view->sizes[axis];
    add_numbers(grid, "sizes", sizes, view->axis_count);
    add_numbers(grid, "origin", orientation.origin, 3);
    cJSON *directions = cJSON_AddArrayToObject(grid, "directions");
    for (int axis = 0; axis < view->axis_count; axis++) {
        double direction[3];
        for (int row = 0; row < 3; row++)
            direction[row] = orientation.to_world[row][axis];
        cJSON_AddItemToArray(directions, cJSON_CreateDoubleArray(direction, 3));
    }
}

static Plane choose_plane(Reply *reply, const Look *look)
{
    const VizOutput *view = &look->view;
    int64_t sizes[] = {view->sizes[0], view->sizes[1], view->axis_count == 3 ? view->sizes[2] : 1};
    int64_t steps[] = {1, sizes[0], sizes[0] * sizes[1]};
    int normal = view->axis_count == 3 ? (int)json_integer(look->options, "axis", 0, 2, 2) : 2;
    int axes[] = {normal == 0 ? 1 : 0, normal == 2 ? 1 : 2};
    int64_t index = json_integer(look->options, "index", 0, sizes[normal] - 1, sizes[normal] / 2);
    int64_t longest = sizes[axes[0]] > sizes[axes[1]] ? sizes[axes[0]] : sizes[axes[1]];
    int64_t thinning = 1 + (longest - 1) / MOST_SIDE;
    Plane plane = {.first = index * steps[normal]};
    for (int i = 0; i < 2; i++) {
        plane.sizes[i] = view->count > 0 ? 1 + (sizes[axes[i]] - 1) / thinning : 0;
        plane.steps[i] = thinning * steps[axes[i]];
    }
    cJSON *grid = cJSON_AddObjectToObject(reply->head, "grid");
    describe_grid(grid, view);
    add_numbers(grid, "axes", (double[]){axes[0], axes[1], normal}, 3);
    cJSON_AddNumberToObject(grid, "index", (double)index);
    cJSON_AddNumberToObject(grid, "thinning", (double)thinning);
    cJSON_AddNumberToObject(grid, "width", (double)plane.sizes[0]);
    cJSON_AddNumberToObject(grid, "height", (double)plane.sizes[1]);
    return plane;
}

/* As in a PNG, integers have 16 bits if any needs them. */
static bool is_deep(const VizOutput *view)
{
    if (viz_sample_is_real(view->type) || view->type == VIZ_UINT8)
        return false;
    for (int64_t i = 0; view->type != VIZ_UINT16 && i < view->count * view->width; i++)
        if (viz_sample_as_double(view->data, view->type, i) > UINT8_MAX)
            return true;
    return view->type == VIZ_UINT16;
}

static void make_bytes(uint8_t *to, const VizOutput *view, int64_t element, int64_t count, bool has_16_bits)
{
    const char *from = (const char *)view->data + (size_t)(element * view->width) * viz_sample_bytes(view->type);
    if (!has_16_bits)
        viz_samples_round(to, VIZ_UINT8, from, view->type, count * view->width, UINT8_MAX);
    for (int64_t i = 0; has_16_bits && i < count * view->width; i++)
        to[i] = (uint8_t)(fmax(0, fmin(UINT16_MAX, viz_sample_as_double(from, view->type, i))) / 256);
}

bool add_picture(Reply *reply, const Look *look)
{
    const VizOutput *view = &look->view;
    Plane plane = choose_plane(reply, look);
    bool has_16_bits = is_deep(view);
    uint8_t *to = add_block(reply, "colours", VIZ_UINT8, plane.sizes[0] * plane.sizes[1] * view->width);
    int64_t run = plane.steps[0] == 1 ? plane.sizes[0] : 1;
    for (int64_t y = 0; y < plane.sizes[1]; y++)
        for (int64_t x = 0; x < plane.sizes[0]; x += run, to += run * view->width)
            make_bytes(to, view, plane.first + x * plane.steps[0] + y * plane.steps[1], run, has_16_bits);
    return true;
}

bool add_samples(Reply *reply, const Look *look)
{
    const VizOutput *view = &look->view;
    Plane plane = choose_plane(reply, look);
    int component = (int)json_integer(look->options, "component", -1, view->width - 1, -1);
    double range[] = {INFINITY, -INFINITY};
    float *to = add_block(reply, "samples", VIZ_FLOAT, plane.sizes[0] * plane.sizes[1]);
    for (int64_t y = 0; y < plane.sizes[1]; y++)
        for (int64_t x = 0; x < plane.sizes[0]; x++) {
            int64_t element = plane.first + x * plane.steps[0] + y * plane.steps[1];
            *to = (float)element_value(view->data, view->type, view->width, element, component);
            widen(range, *to++);
        }
    for (int64_t i = 0, step = survey_step(view->count, MOST_SURVEYED); i < view->count; i += step)
        widen(range, element_value(view->data, view->type, view->width, i, component));
    add_numbers(reply->head, "range", range, 2);
    return true;
}
