#include "data/image.h"
#include "blocks/parts.h"
#include "viz/borders.h"
#include <inttypes.h>
#include <math.h>
#include <string.h>

VizOrientation viz_unit_orientation(void)
{
    return (VizOrientation){.to_world = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
}

static double cofactor(const double m[3][3], int row, int column)
{
    int r0 = (row + 1) % 3, r1 = (row + 2) % 3, c0 = (column + 1) % 3, c1 = (column + 2) % 3;
    return m[r0][c0] * m[r1][c1] - m[r0][c1] * m[r1][c0];
}

/* False if the axes are dependent to within rounding, or if any number is not finite. */
static bool invert(const VizOrientation *orientation, double inverse[3][3])
{
    const double(*m)[3] = orientation->to_world;
    double determinant = 0, box_volume = 1;
    for (int axis = 0; axis < 3; axis++) {
        determinant += m[0][axis] * cofactor(m, 0, axis);
        box_volume *= sqrt(m[0][axis] * m[0][axis] + m[1][axis] * m[1][axis] + m[2][axis] * m[2][axis]);
    }
    bool is_regular = fabs(determinant) > 1e-12 * box_volume;
    for (int i = 0; i < 3; i++) {
        is_regular &= isfinite(orientation->origin[i]) != 0;
        for (int j = 0; j < 3; j++)
            inverse[i][j] = cofactor(m, j, i) / determinant;
    }
    return is_regular;
}

bool viz_image_check(VizWorld *world, int components, int dimension, const int64_t *sizes,
                     const VizOrientation *orientation)
{
    int64_t numbers = components;
    for (int axis = 0; axis < dimension && axis < 3; axis++) {
        if (sizes[axis] < 1)
            return viz_fail(world, "an image needs at least 1 sample on each axis, but axis %d is empty", axis);
        if (sizes[axis] > INT32_MAX || numbers > INT32_MAX)
            return viz_fail(world, "the image is too large: each axis, and each slice, must have under 2^31 numbers");
        numbers *= sizes[axis];
    }
    double to_index[3][3];
    return invert(orientation, to_index) || viz_fail(world, "the image's orientation is singular or not finite");
}

static bool check_count(VizWorld *world, const VizArray *samples, int dimension, const int64_t *sizes)
{
    int64_t count = 1;
    for (int axis = 0; axis < dimension && axis < 3; axis++)
        count *= sizes[axis];
    return count == samples->length ||
           viz_fail(world, "an image of %" PRId64 " samples cannot be made from %" PRId64, count, samples->length);
}

void viz_point_window_at(VizWindow *window, const VizArray *array, bool on_device)
{
    int64_t stride = array->width, first = 0;
    for (int axis = 0; axis < 3; axis++) {
        window->stride[axis] = stride;
        first += window->box.lo[axis] * stride;
        stride *= window->box.hi[axis] - window->box.lo[axis];
    }
    const VizBuffer *buffer = on_device ? &array->handle.remote : &array->handle.buffer;
    uintptr_t data = (uintptr_t)(on_device ? buffer->start : viz_array_base(array));
    int64_t sample_bytes = (int64_t)viz_sample_bytes(array->type);
    window->origin = (const char *)(data - (uintptr_t)(first * sample_bytes));
    window->readable = first + (int64_t)((uintptr_t)buffer->start + buffer->readable - data) / sample_bytes;
}

VizImage *viz_image_new(VizWorld *world, VizArray *samples, int dimension, const int64_t *sizes,
                        const VizOrientation *orientation)
{
    if (!viz_image_check(world, samples->width, dimension, sizes, orientation) ||
        !check_count(world, samples, dimension, sizes))
        return NULL;
    VizImage *image = viz_handle_new(world, sizeof *image + sizeof *image->pad * (size_t)samples->width);
    if (!image)
        return NULL;
    image->samples = viz_array_retain(samples);
    image->orientation = *orientation;
    invert(orientation, image->to_index);
    VizWindow *window = &image->window;
    *window = (VizWindow){.dimension = dimension, .components = samples->width, .type = samples->type};
    window->pad = image->pad;
    for (int axis = 0; axis < 3; axis++)
        window->size[axis] = window->box.hi[axis] = axis < dimension ? (int32_t)sizes[axis] : 1;
    viz_point_window_at(window, samples, false);
    return image;
}

VizImage *viz_image_retain(VizImage *image)
{
    /* An output may not be set yet. */
    if (image)
        image->handle.references++;
    return image;
}

void viz_image_release(VizImage *image)
{
    if (image && --image->handle.references == 0) {
        viz_array_release(image->samples);
        viz_array_release(image->as_reals);
        viz_handle_free(&image->handle);
    }
}

static VizImage *sized_like(VizWorld *world, VizArray *samples, const VizImage *model,
                            const VizOrientation *orientation)
{
    const int32_t *size = model->window.size;
    return viz_image_new(world, samples, model->window.dimension, (int64_t[]){size[0], size[1], size[2]}, orientation);
}

/* Another image of the same memory. */
static VizImage *reoriented(VizWorld *world, const VizImage *image, const VizOrientation *orientation)
{
    VizImage *result = sized_like(world, image->samples, image, orientation);
    if (result)
        memcpy(result->window.stride, image->window.stride, sizeof image->window.stride);
    return result;
}

static VizImage *with_border(VizImage *image, VizBorder border, const double *pad)
{
    if (image) {
        image->window.border = border;
        if (border == VIZ_PAD)
            memcpy(image->pad, pad, sizeof *pad * (size_t)image->window.components);
    }
    return image;
}

VizImage *viz_image_like(VizWorld *world, VizArray *samples, const VizImage *model)
{
    return sized_like(world, samples, model, &model->orientation);
}

VizImage *viz_image_shaped(VizWorld *world, VizArray *samples, int dimension, const int64_t *sizes,
                           const int64_t *origin)
{
    VizOrientation orientation = viz_unit_orientation();
    for (int axis = 0; axis < dimension; axis++)
        orientation.origin[axis] = (double)origin[axis];
    return viz_image_new(world, samples, dimension, sizes, &orientation);
}

VizImage *viz_image_placed(VizWorld *world, VizImage *image, const double *origin, const double *spacing)
{
    VizOrientation orientation = viz_unit_orientation();
    orientation.frame = image->orientation.frame;
    for (int axis = 0; axis < image->window.dimension; axis++) {
        orientation.origin[axis] = origin[axis];
        orientation.to_world[axis][axis] = spacing[axis];
    }
    return with_border(reoriented(world, image, &orientation), image->window.border, image->pad);
}

VizImage *viz_image_regridded(VizWorld *world, VizImage *image, const VizImage *model, const double *origin,
                              const double *step)
{
    VizOrientation orientation = model->orientation;
    for (int row = 0; row < image->window.dimension; row++)
        for (int axis = 0; axis < image->window.dimension; axis++) {
            orientation.origin[row] += orientation.to_world[row][axis] * origin[axis];
            orientation.to_world[row][axis] *= step[axis];
        }
    return reoriented(world, image, &orientation);
}

VizImage *viz_image_bordered(VizWorld *world, VizImage *image, VizBorder border, const double *pad)
{
    return with_border(reoriented(world, image, &image->orientation), border, pad);
}

static bool has_gaps(const VizWindow *window)
{
    for (int axis = 1; axis < window->dimension; axis++)
        if (window->stride[axis] != window->stride[axis - 1] * window->size[axis - 1])
            return true;
    return false;
}

static const char *sample_address(const VizWindow *window, int64_t x, int64_t y, int64_t z)
{
    int64_t offset = x * window->stride[0] + y * window->stride[1] + z * window->stride[2];
    return window->origin + offset * (int64_t)viz_sample_bytes(window->type);
}

VizArray *viz_image_samples(VizWorld *world, const VizImage *image)
{
    if (!has_gaps(&image->window))
        return viz_array_retain(image->samples);
    VizWindow window;
    VizArray *copy;
    return viz_image_copy_part(world, image, &image->window.box, &window, &copy) ? copy : NULL;
}

VizImage *viz_image_with_samples(VizWorld *world, const VizImage *image, VizArray *samples)
{
    return with_border(viz_image_like(world, samples, image), image->window.border, image->pad);
}

int32_t viz_image_size(const VizImage *image, int axis)
{
    return image->window.size[axis];
}

double viz_image_origin(const VizImage *image, int axis)
{
    return image->orientation.origin[axis];
}

double viz_image_to_world(const VizImage *image, int row, int column)
{
    return image->orientation.to_world[row][column];
}

double viz_image_to_index(const VizImage *image, int row, int column)
{
    return image->to_index[row][column];
}

int32_t viz_image_frame(const VizImage *image)
{
    return (int32_t)image->orientation.frame;
}

VizBorder viz_image_border(const VizImage *image)
{
    return image->window.border;
}

void viz_image_follow_samples(VizImage *image)
{
    if (!image->window.origin && viz_array_base(image->samples))
        viz_point_window_at(&image->window, image->samples, false);
}

const VizWindow *viz_image_window(VizImage *image)
{
    if (viz_array_remote(image->samples) || viz_is_partial(image->samples)) {
        if (!viz_array_to_host(image->samples))
            return NULL;
        viz_point_window_at(&image->window, image->samples, false);
    }
    return &image->window;
}

const VizWindow *viz_image_window_at(VizImage *image, int64_t index)
{
    if (!viz_is_partial(image->samples))
        return viz_image_window(image);
    const VizWindow *window = &image->window;
    int64_t first = viz_axis_offset(window, window->dimension - 1, index) / window->components;
    int64_t layer = image->samples->length / window->size[window->dimension - 1];
    return first < 0 || viz_array_touch(image->samples, first, first + layer) ? window : NULL;
}

VizWindow viz_image_part(const VizImage *image, const VizBox *box)
{
    VizWindow window = image->window;
    window.box = *box;
    return window;
}

bool viz_image_copy_part(VizWorld *world, const VizImage *image, const VizBox *box, VizWindow *window, VizArray **copy)
{
    const VizWindow *whole = &image->window;
    int64_t row_length = box->hi[0] - box->lo[0];
    int64_t length = row_length * (box->hi[1] - box->lo[1]) * (box->hi[2] - box->lo[2]);
    *copy = viz_array_new(world, whole->type, whole->components, length);
    if (!*copy)
        return false;
    size_t row_bytes = (size_t)row_length * viz_array_element_bytes(*copy);
    char *to = (*copy)->data;
    int64_t slice = (int64_t)whole->size[0] * whole->size[1];
    for (int64_t z = box->lo[2]; z < box->hi[2]; z++) {
        for (int64_t y = box->lo[1]; y < box->hi[1]; y++, to += row_bytes)
            memcpy(to, sample_address(whole, box->lo[0], y, z), row_bytes);
        /* A file's pages would be a second copy. Reading one slice may map the end of the one before again. */
        viz_drop_span(image->samples, (VizSpan){(z - 1) * slice, (z + 1) * slice});
    }
    *window = viz_image_part(image, box);
    viz_point_window_at(window, *copy, false);
    return true;
}

bool viz_images_alike(const VizImage *a, const VizImage *b)
{
    bool are_alike = a->samples == b->samples;
    for (int row = 0; row < 3; row++) {
        are_alike &=
            a->window.size[row] == b->window.size[row] && a->orientation.origin[row] == b->orientation.origin[row];
        for (int column = 0; column < 3; column++)
            are_alike &= a->orientation.to_world[row][column] == b->orientation.to_world[row][column];
    }
    return are_alike;
}
