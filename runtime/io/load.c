#include "io/load.h"
#include "data/mesh_parts.h"
#include "data/text.h"
#include "io/arrange.h"
#include "io/csv.h"
#include "io/foreign.h"
#include "io/frames.h"
#include "io/images_as_meshes.h"
#include "io/nrrd.h"
#include <errno.h>
#include <string.h>

#define IMAGE_FORMATS "NRRD, NIfTI, MetaImage, TIFF, PNG or .npy"

static VizMesh *read_mesh(VizWorld *world, const VizInputFile *file, const VizFormat *format)
{
    size_t length = (size_t)file->length;
    VizBuffer bytes;
    if (length == 0 || !viz_buffer_map(fileno(file->stream), 0, length, &bytes)) {
        viz_fail(world, "%s", length ? strerror(errno) : "it is empty");
        return NULL;
    }
    VizMesh *mesh =
        format->read_mesh(&(VizScanner){world, bytes.start, bytes.start, bytes.start + length, fileno(file->stream)});
    viz_buffer_release(NULL, &bytes);
    return mesh;
}

static bool read_as_wanted(VizWorld *world, const VizInputFile *file, const VizWanted *wanted, VizContents *contents)
{
    const VizFormat *format = viz_format_of_file(file, wanted->is_mesh);
    if (!format) {
        if (viz_check_not_foreign(world, file))
            viz_fail(world, wanted->is_mesh ? "it is not a VTK, PLY, STL or OBJ file, nor a " IMAGE_FORMATS " file"
                                            : "it is neither a " IMAGE_FORMATS
                                              " file, a VTK image, nor a table of numbers");
        return false;
    }
    if (!format->read_mesh)
        return format->read(world, file, wanted, contents);
    if (!wanted->is_mesh)
        return viz_contents_of_mesh(read_mesh(world, file, format), wanted, contents);
    contents->mesh = read_mesh(world, file, format);
    return contents->mesh;
}

VizContents viz_no_contents(void)
{
    return (VizContents){.orientation = viz_unit_orientation(), .sample_frame = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
}

bool viz_read_contents(VizWorld *world, const VizInputFile *file, const VizWanted *wanted, VizContents *contents)
{
    *contents = viz_no_contents();
    locale_t previous = viz_enter_c_locale();
    bool ok = read_as_wanted(world, file, wanted, contents);
    viz_leave_c_locale(previous);
    if (!ok)
        viz_array_release(contents->numbers);
    return ok;
}

static bool read_contents(VizWorld *world, VizOrigin origin, const VizWanted *wanted, VizContents *contents)
{
    *contents = viz_no_contents();
    if (!origin.path)
        return viz_nrrd_copy_contents(world, origin.nrrd, wanted, contents);
    VizInputFile file;
    if (!viz_open_input(world, origin.path, &file))
        return false;
    file.watcher = origin.watcher;
    bool ok = viz_read_contents(world, &file, wanted, contents);
    fclose(file.stream);
    return ok;
}

static void blame_file(VizWorld *world, const char *path)
{
    if (path)
        viz_fail_within(world, "cannot read %s", strcmp(path, "-") == 0 ? "standard input" : path);
}

static VizImage *image_of(VizWorld *world, VizContents *contents, const VizWanted *wanted)
{
    int64_t sizes[3];
    for (int axis = 0, count = 0; axis < contents->axis_count; axis++)
        if (axis != contents->component_axis)
            sizes[count++] = contents->sizes[axis];
    viz_adopt_frame_in_contents(world, contents, wanted->dimension);
    VizArray *samples = viz_arrange_samples(world, contents, wanted->components);
    VizImage *image = samples ? viz_image_new(world, samples, wanted->dimension, sizes, &contents->orientation) : NULL;
    viz_array_release(samples);
    if (image && world->frame == VIZ_FRAME_UNKNOWN)
        world->frame = image->orientation.frame;
    return image;
}

VizImage *viz_load_image(VizWorld *world, VizOrigin origin, int dimension, int components)
{
    VizWanted wanted = {.dimension = dimension, .components = components};
    VizContents contents;
    VizImage *image = read_contents(world, origin, &wanted, &contents) ? image_of(world, &contents, &wanted) : NULL;
    if (!image)
        blame_file(world, origin.path);
    return image;
}

static VizMesh *mesh_of(VizWorld *world, VizContents *contents)
{
    if (contents->mesh) {
        VizMesh *mesh = viz_mesh_if(contents->mesh, viz_adopt_frame_in_mesh(world, contents->mesh));
        if (mesh && world->frame == VIZ_FRAME_UNKNOWN)
            world->frame = mesh->orientation.frame;
        return mesh;
    }
    int axis = contents->component_axis;
    VizWanted found = {.dimension = contents->axis_count - (axis >= 0),
                       .components = axis < 0 ? 1 : (int)contents->sizes[axis]};
    VizImage *image = image_of(world, contents, &found);
    VizMesh *mesh = image ? viz_mesh_of_image(world, image) : NULL;
    viz_image_release(image);
    return mesh;
}

VizMesh *viz_load_mesh(VizWorld *world, VizOrigin origin)
{
    VizContents contents;
    VizMesh *mesh =
        read_contents(world, origin, &(VizWanted){.is_mesh = true}, &contents) ? mesh_of(world, &contents) : NULL;
    if (!mesh)
        blame_file(world, origin.path);
    return mesh;
}

static VizArray *sequence_of(VizWorld *world, VizArray *numbers, VizSampleType type, int width)
{
    numbers->width = width;
    numbers->length /= width;
    if (numbers->length > INT32_MAX) {
        viz_array_release(numbers);
        viz_fail(world, "a sequence must have fewer than 2^31 elements");
        return NULL;
    }
    return viz_array_as_elements(world, numbers, type);
}

VizArray *viz_load_sequence(VizWorld *world, VizOrigin origin, VizSampleType type, int width)
{
    VizWanted wanted = {.is_sequence = true, .dimension = 1, .components = width};
    VizContents contents;
    VizArray *sequence =
        read_contents(world, origin, &wanted, &contents) ? sequence_of(world, contents.numbers, type, width) : NULL;
    if (!sequence)
        blame_file(world, origin.path);
    return sequence;
}

static bool read_list(VizWorld *world, const VizInputFile *file, const VizPort *port, VizScalar *arrays)
{
    if (port->kind != VIZ_TABLE && !viz_is_csv(file)) {
        VizWanted wanted = {.is_sequence = true, .dimension = 1, .components = port->width};
        VizContents contents;
        arrays->array = viz_read_contents(world, file, &wanted, &contents)
                            ? sequence_of(world, contents.numbers, port->stored, port->width)
                            : NULL;
        return arrays->array;
    }
    const VizFormat *format = viz_format_of_file(file, false);
    if (format && format != &viz_txt_format)
        return viz_fail(world, "it is a %s file, and not a table in CSV", format->extension);
    locale_t previous = viz_enter_c_locale();
    bool ok = viz_csv_read(world, file, port, arrays);
    viz_leave_c_locale(previous);
    return ok;
}

/* A sequence or a table. */
static bool load_list(VizWorld *world, VizOrigin origin, const VizPort *port, VizScalar *arrays)
{
    VizInputFile file;
    bool ok = viz_open_input(world, origin.path, &file);
    if (ok) {
        file.watcher = origin.watcher;
        ok = read_list(world, &file, port, arrays);
        fclose(file.stream);
    }
    if (!ok)
        blame_file(world, origin.path);
    return ok;
}

bool viz_load(VizWorld *world, VizOrigin origin, const VizPort *port, VizScalar *handles)
{
    if (port->kind == VIZ_IMAGE) {
        handles->image = viz_load_image(world, origin, port->dimension, port->width);
        return handles->image;
    }
    if (port->kind == VIZ_MESH) {
        handles->mesh = viz_load_mesh(world, origin);
        return handles->mesh;
    }
    if (origin.path)
        return load_list(world, origin, port, handles);
    handles->array = viz_load_sequence(world, origin, port->stored, port->width);
    return handles->array;
}
