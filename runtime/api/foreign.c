#include "api/foreign.h"
#include "api/packed_strings.h"
#include "data/remote.h"
#include "passes/run.h"
#include <inttypes.h>
#include <math.h>
#include <string.h>

/* A copy goes by cubes, so that a transposed array is read from the cache. */
enum { CUBE = 32 };

/* Far more than an address space, and far less than would overflow an offset. */
static const double MOST_BYTES = 0x1p60;

VizOrientation viz_foreign_orientation(int dimension, const double origin[3], const double directions[3][3])
{
    VizOrientation orientation = viz_unit_orientation();
    bool has_directions = false;
    for (int i = 0; i < 9; i++)
        has_directions |= directions[i / 3][i % 3] != 0;
    for (int axis = 0; axis < dimension; axis++) {
        orientation.origin[axis] = origin[axis];
        for (int row = 0; has_directions && row < dimension; row++)
            orientation.to_world[row][axis] = directions[axis][row];
    }
    return orientation;
}

static bool check_part_of_mesh(VizWorld *world, const VizData *data)
{
    if (data->is_block)
        return viz_fail(world, "a mesh cannot be given in blocks");
    if (data->axis_count < 1 || data->axis_count > 3)
        return viz_fail(world, "the array's count of axes is %d, and not 1, 2 or 3", data->axis_count);
    if (data->components < 0)
        return viz_fail(world, "the array's count of components is %d", data->components);
    double count = 1;
    for (int axis = 0; axis < data->axis_count; axis++) {
        if (data->sizes[axis] < 0 || data->sizes[axis] > INT32_MAX)
            return viz_fail(world, "axis %d of the array has the size %" PRId64, axis, data->sizes[axis]);
        count *= (double)data->sizes[axis];
    }
    return count <= INT32_MAX || viz_fail(world, "the array must have fewer than 2^31 elements");
}

static bool check_block(VizWorld *world, const VizPort *port, const VizData *data)
{
    if (port->scalar == VIZ_STRING)
        return viz_fail(world, "strings cannot be given in blocks");
    for (int axis = 0; axis < data->axis_count; axis++) {
        int64_t start = port->kind == VIZ_IMAGE ? data->start[axis] : 0;
        if (start < 0 || data->sizes[axis] < 0 || data->sizes[axis] > INT32_MAX - start)
            return viz_fail(world, "axis %d of the block has the start %" PRId64 " and the size %" PRId64, axis, start,
                            data->sizes[axis]);
    }
    return true;
}

static bool check_shape(VizWorld *world, const VizPort *port, const VizData *data)
{
    int axis_count = port->kind == VIZ_IMAGE ? port->dimension : 1;
    if ((unsigned)data->type > VIZ_DOUBLE)
        return viz_fail(world, "%d is not a VizSampleType", (int)data->type);
    if (port->kind == VIZ_MESH)
        return check_part_of_mesh(world, data);
    if (data->axis_count != axis_count)
        return viz_fail(world, "the array's count of axes is %d, and not %d", data->axis_count, axis_count);
    if (port->scalar == VIZ_STRING &&
        (data->type != VIZ_UINT8 || data->components < 0 || data->components % port->width))
        return viz_fail(world, "strings are given as VIZ_UINT8, with as many components for each of an element's %d",
                        port->width);
    if (port->scalar != VIZ_STRING && data->components != port->width)
        return viz_fail(world, "the array's count of components is %d, and not %d", data->components, port->width);
    if (data->is_block)
        return check_block(world, port, data);
    if (port->kind == VIZ_IMAGE) {
        VizOrientation orientation = viz_foreign_orientation(data->axis_count, data->origin, data->directions);
        return viz_image_check(world, port->width, axis_count, data->sizes, &orientation);
    }
    return (data->sizes[0] >= 0 && data->sizes[0] <= INT32_MAX) ||
           viz_fail(world, "a sequence cannot have %" PRId64 " elements", data->sizes[0]);
}

/* An axis of one element is never stepped along, so its stride is the usual one, whatever was given. */
static bool complete_strides(VizWorld *world, VizData *data)
{
    int64_t usual = (int64_t)viz_sample_bytes(data->type);
    for (int axis = -1; axis < 3; axis++) {
        if (axis >= data->axis_count)
            data->sizes[axis] = 1;
        int64_t size = axis < 0 ? data->components : data->sizes[axis];
        int64_t *stride = axis < 0 ? &data->component_stride : &data->strides[axis];
        if (*stride == 0 || size <= 1)
            *stride = usual;
        if (fabs((double)*stride * (double)size) > MOST_BYTES)
            return viz_fail(world, "the array's strides reach beyond any memory");
        usual = *stride * size;
    }
    return true;
}

static int64_t element_count(const VizData *data)
{
    return data->sizes[0] * data->sizes[1] * data->sizes[2];
}

/* It also waits for the work that may write the array. */
static bool admit(VizWorld *world, const VizData *data)
{
    const VizRemote *remote = viz_remote(world);
    if (!remote)
        return false;
    if (data->device != 0 && data->device != remote->device)
        return viz_fail(world, "the array is on device %d, but the program runs on device %d", data->device,
                        remote->device);
    const char *problem = element_count(data) > 0 ? remote->adapter->admit(remote->session, data->data) : NULL;
    return !problem || viz_fail(world, "%s", problem);
}

static bool check_device(VizWorld *world, const VizPort *port, const VizData *data)
{
    if (!viz_is_accelerated(world))
        return viz_fail(world, "the array is on a device, but the program was not built with --target=cuda");
    if (port->scalar == VIZ_STRING)
        return viz_fail(world, "strings must be given in the host's memory");
    uint64_t places = (uintptr_t)data->data |
                      (uint64_t)(data->component_stride | data->strides[0] | data->strides[1] | data->strides[2]);
    if (places % viz_sample_bytes(data->type) != 0)
        return viz_fail(world, "the numbers of an array on a device must be aligned");
    return admit(world, data);
}

bool viz_check_foreign(VizWorld *world, const VizPort *port, const VizData *data, VizData *checked)
{
    *checked = *data;
    checked->components += checked->components == 0;
    return check_shape(world, port, checked) && complete_strides(world, checked) &&
           (data->data || element_count(checked) == 0 || viz_fail(world, "the array's data is a null pointer")) &&
           (!checked->is_on_device || check_device(world, port, checked));
}

static bool has_dense_rows(const VizData *data)
{
    int64_t bytes = (int64_t)viz_sample_bytes(data->type);
    return data->component_stride == bytes && data->strides[0] == bytes * data->components;
}

/* The bytes from the first number to the end of the last, if the layout is one that a VizWindow allows; or else 0. */
static int64_t span_in_place(const VizData *data)
{
    int64_t bytes = (int64_t)viz_sample_bytes(data->type), span = data->strides[0] * data->sizes[0];
    if (!has_dense_rows(data) || (uintptr_t)data->data % (uintptr_t)bytes != 0)
        return 0;
    for (int axis = 1; axis < data->axis_count; axis++) {
        int64_t stride = data->strides[axis];
        if (stride < span || stride % bytes != 0 || stride / bytes > INT32_MAX)
            return 0;
        span += stride * (data->sizes[axis] - 1);
    }
    return span;
}

/* A constant `bytes` makes each number's copy one instruction. */
static inline __attribute__((always_inline)) void copy_numbers(char *to, const char *from, const VizData *data,
                                                               int64_t count, size_t bytes)
{
    for (int64_t x = 0; x < count; x++)
        for (int component = 0; component < data->components; component++, to += bytes)
            memcpy(to, from + x * data->strides[0] + component * data->component_stride, bytes);
}

static void copy_run(char *to, const char *from, const VizData *data, int64_t count)
{
    size_t bytes = viz_sample_bytes(data->type);
    if (has_dense_rows(data))
        memcpy(to, from, (size_t)(count * data->strides[0]));
    else if (bytes == 1)
        copy_numbers(to, from, data, count, 1);
    else if (bytes == 2)
        copy_numbers(to, from, data, count, 2);
    else if (bytes == 4)
        copy_numbers(to, from, data, count, 4);
    else
        copy_numbers(to, from, data, count, 8);
}

static void copy_box(VizArray *array, const VizData *data, int64_t x, int64_t y0, int64_t z0, int64_t width)
{
    const int64_t *sizes = data->sizes, *strides = data->strides;
    int64_t element_bytes = (int64_t)viz_array_element_bytes(array);
    for (int64_t z = z0; z < z0 + CUBE && z < sizes[2]; z++)
        for (int64_t y = y0; y < y0 + CUBE && y < sizes[1]; y++)
            copy_run((char *)array->data + (x + sizes[0] * (y + sizes[1] * z)) * element_bytes,
                     (const char *)data->data + (x * strides[0] + y * strides[1] + z * strides[2]), data,
                     width < sizes[0] - x ? width : sizes[0] - x);
}

static VizArray *dense_copy(VizWorld *world, const VizData *data)
{
    const int64_t *sizes = data->sizes;
    VizArray *array = viz_array_new(world, data->type, data->components, element_count(data));
    if (!array) {
        viz_fail_within(world, "a copy of the array");
        return NULL;
    }
    int64_t width = has_dense_rows(data) ? sizes[0] : CUBE;
    for (int64_t z = 0; z < sizes[2]; z += CUBE)
        for (int64_t y = 0; y < sizes[1]; y += CUBE)
            for (int64_t x = 0; x < sizes[0]; x += width)
                copy_box(array, data, x, y, z, width);
    return array;
}

static bool is_dense(const VizData *data)
{
    return span_in_place(data) == element_count(data) * data->strides[0];
}

/* A sequence gets the program's own type here, since later conversions are the host's. */
static VizArray *take_from_device(VizWorld *world, const VizPort *port, const VizData *data, bool must_copy)
{
    VizDevice *device = viz_device(world);
    if (!device || !admit(world, data))
        return NULL;
    int64_t count = element_count(data);
    VizSampleType type = port->kind == VIZ_SEQUENCE ? port->stored : data->type;
    bool is_bool = port->kind == VIZ_SEQUENCE && type == VIZ_UINT8;
    if (!must_copy && count > 0 && type == data->type && !is_bool && is_dense(data)) {
        VizArray *array = viz_array_adopt(world, type, data->components, count, NULL, (VizBuffer){0});
        if (array)
            array->handle.remote =
                (VizBuffer){(char *)data->data, (size_t)span_in_place(data), .kind = VIZ_BUFFER_BORROWED};
        return array;
    }
    VizArray *copy = viz_padded_array(world, type, data->components, count);
    if (copy)
        VIZ_RUN(device, convert, count * data->components, viz_to_write(copy), data->data, type, data->type,
                is_bool ? VIZ_AS_BOOL : VIZ_AS_CAST, 1 + data->axis_count,
                {data->components, data->sizes[0], data->sizes[1], data->sizes[2]},
                {data->component_stride, data->strides[0], data->strides[1], data->strides[2]});
    if (viz_remote_wait(world))
        return copy;
    viz_array_release(copy);
    return NULL;
}

/* `span` is the bytes of host memory to read in place, or 0 for a copy. */
static VizArray *take_numbers(VizWorld *world, const VizPort *port, const VizData *data, int64_t span, bool must_copy)
{
    VizBuffer memory = {.start = (char *)data->data, .readable = (size_t)span, .kind = VIZ_BUFFER_BORROWED};
    return data->is_on_device ? take_from_device(world, port, data, must_copy)
           : span ? viz_array_adopt(world, data->type, data->components, element_count(data), memory.start, memory)
                  : dense_copy(world, data);
}

VizArray *viz_dense_foreign(VizWorld *world, const VizPort *port, const VizData *data)
{
    return take_numbers(world, port, data, is_dense(data) ? span_in_place(data) : 0, false);
}

VizScalar viz_take_foreign(VizWorld *world, const VizPort *port, const VizData *data, bool must_copy)
{
    /* Only an image may have gaps, and not if an accelerator's copy of it has none. */
    bool may_have_gaps = port->kind == VIZ_IMAGE && !viz_is_accelerated(world);
    bool is_in_place = !must_copy && !data->is_on_device && (may_have_gaps || is_dense(data));
    int64_t span = is_in_place ? span_in_place(data) : 0;
    VizArray *array = take_numbers(world, port, data, span, must_copy);
    if (!array || port->kind == VIZ_MESH)
        return (VizScalar){.array = array};
    if (port->scalar == VIZ_STRING)
        return (VizScalar){.array = viz_unpack_strings(world, array, port->width)};
    if (port->kind == VIZ_SEQUENCE)
        return (VizScalar){.array = data->is_on_device ? array : viz_array_as_elements(world, array, port->stored)};
    VizOrientation orientation = viz_foreign_orientation(data->axis_count, data->origin, data->directions);
    VizImage *image = viz_image_new(world, array, port->dimension, data->sizes, &orientation);
    viz_array_release(array);
    for (int axis = 1; image && span && axis < port->dimension; axis++)
        image->window.stride[axis] = data->strides[axis] / (int64_t)viz_sample_bytes(data->type);
    return (VizScalar){.image = image};
}
