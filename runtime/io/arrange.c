#include "io/arrange.h"
#include <string.h>

enum { BATCH = 256, SAMPLES_BETWEEN_DISCARDS = 256 * BATCH };

/* A file holds slabs. Each has `stored_width` planes, one for each component, of `plane` numbers. */
typedef struct {
    const VizArray *numbers;
    int64_t plane;
    int stored_width, width;
    bool has_lower_triangles;
} Layout;

static int stored_component(const Layout *layout, int component)
{
    static const int upper_triangle[9] = {0, 1, 2, 1, 3, 4, 2, 4, 5}, lower_triangle[9] = {0, 1, 3, 1, 2, 4, 3, 4, 5};
    if (layout->stored_width == layout->width)
        return component;
    int mask_count = layout->stored_width - 6;
    return mask_count + (layout->has_lower_triangles ? lower_triangle : upper_triangle)[component];
}

static inline __attribute__((always_inline)) void gather_sized(const Layout *layout, int64_t first, int count, char *to,
                                                               size_t bytes)
{
    const char *from = layout->numbers->data;
    int64_t slab = first / layout->plane, within = first % layout->plane;
    for (int i = 0; i < count; i++) {
        for (int component = 0; component < layout->width; component++, to += bytes) {
            int64_t plane = slab * layout->stored_width + stored_component(layout, component);
            memcpy(to, from + (size_t)(plane * layout->plane + within) * bytes, bytes);
        }
        if (++within == layout->plane) {
            within = 0;
            slab++;
        }
    }
}

/* Copies `count` whole samples, in their stored type. A constant size makes each number's copy one instruction. */
static void gather(const Layout *layout, int64_t first, int count, void *to)
{
    size_t bytes = viz_sample_bytes(layout->numbers->type);
    if (bytes == 1)
        gather_sized(layout, first, count, to, 1);
    else if (bytes == 2)
        gather_sized(layout, first, count, to, 2);
    else if (bytes == 4)
        gather_sized(layout, first, count, to, 4);
    else
        gather_sized(layout, first, count, to, 8);
}

/* Gives back the memory of the samples before `end`, so that the image is never held twice. */
static void discard_samples(const Layout *layout, int64_t end)
{
    const VizBuffer *buffer = &layout->numbers->handle.buffer;
    size_t bytes = viz_sample_bytes(layout->numbers->type), plane_bytes = (size_t)layout->plane * bytes;
    const char *start = layout->numbers->data;
    const char *plane = start + (size_t)(end / layout->plane * layout->stored_width) * plane_bytes;
    viz_buffer_discard(buffer, start, plane);
    for (int component = 0; component < layout->stored_width; component++, plane += plane_bytes)
        viz_buffer_discard(buffer, plane, plane + (size_t)(end % layout->plane) * bytes);
}

/* A zero in the frame is skipped, so that a NaN in one component stays out of the others. */
static void turn_vector(const double frame[3][3], double *vector, ptrdiff_t stride)
{
    double turned[3] = {0};
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 3; column++)
            turned[row] += frame[row][column] == 0 ? 0 : frame[row][column] * vector[column * stride];
    for (int row = 0; row < 3; row++)
        vector[row * stride] = turned[row];
}

static void gather_turned(const Layout *layout, const double frame[3][3], int64_t first, int count, void *to,
                          VizSampleType type)
{
    _Alignas(double) char stored[sizeof(double) * BATCH * 9];
    double values[BATCH * 9];
    int total = count * layout->width;
    gather(layout, first, count, stored);
    viz_samples_cast(values, VIZ_DOUBLE, stored, layout->numbers->type, total);
    for (int i = 0; i < total; i += 3)
        turn_vector(frame, values + i, 1);
    for (int i = 0; layout->width == 9 && i < total; i += 9)
        for (int column = 0; column < 3; column++)
            turn_vector(frame, values + i + column, 3);
    viz_samples_cast(to, type, values, VIZ_DOUBLE, total);
}

static bool is_identity(const double matrix[3][3])
{
    for (int i = 0; i < 9; i++)
        if (matrix[i / 3][i % 3] != (i / 3 == i % 3))
            return false;
    return true;
}

VizArray *viz_arrange_samples(VizWorld *world, const VizContents *contents, int components)
{
    VizArray *numbers = contents->numbers;
    int component_axis = contents->component_axis;
    Layout layout = {numbers, 1, component_axis < 0 ? 1 : (int)contents->sizes[component_axis], components,
                     contents->packing == VIZ_LOWER_TRIANGLE};
    for (int axis = 0; axis < component_axis && components > 1; axis++)
        layout.plane *= contents->sizes[axis];
    int64_t length = numbers->length / layout.stored_width;
    bool turns = (components == 3 || components == 9) && !is_identity(contents->sample_frame);
    if (layout.plane == 1 && layout.stored_width == components && !turns) {
        numbers->width = components;
        numbers->length = length;
        return numbers;
    }

    VizSampleType type = turns ? world->program->real_type : numbers->type;
    VizArray *samples = viz_array_new(world, type, components, length);
    for (int64_t first = 0; samples && first < length; first += BATCH) {
        int count = length - first < BATCH ? (int)(length - first) : BATCH;
        char *to = (char *)samples->data + (size_t)first * viz_array_element_bytes(samples);
        if (first % SAMPLES_BETWEEN_DISCARDS == 0)
            discard_samples(&layout, first);
        if (turns)
            gather_turned(&layout, contents->sample_frame, first, count, to, type);
        else
            gather(&layout, first, count, to);
    }
    viz_array_release(numbers);
    return samples;
}
