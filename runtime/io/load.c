#include "io/load.h"
#include "data/text.h"
#include "io/arrange.h"
#include "io/csv.h"
#include "io/nrrd.h"
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAGIC_BYTES = 64, COPY_BYTES = 1 << 16 };

/* A file in memory with all that is left of a pipe; or -1, with errno set. Closes `source`. */
static int spool(int source)
{
    int copy = memfd_create("viz-input", MFD_CLOEXEC);
    char block[COPY_BYTES];
    for (ssize_t count; copy >= 0 && (count = TEMP_FAILURE_RETRY(read(source, block, sizeof block)));)
        if (count < 0 || write(copy, block, (size_t)count) != count) {
            close(copy);
            copy = -1;
        }
    close(source);
    return copy;
}

static bool open_input(VizWorld *world, const char *path, VizInputFile *file)
{
    int descriptor = strcmp(path, "-") == 0 ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
    struct stat status;
    if (descriptor >= 0 && fstat(descriptor, &status) == 0 && !S_ISREG(status.st_mode))
        descriptor = spool(descriptor);
    FILE *stream = descriptor < 0 ? NULL : fdopen(descriptor, "rb");
    if (!stream) {
        viz_fail(world, "%s", strerror(errno));
        if (descriptor >= 0)
            close(descriptor);
        return false;
    }
    *file = (VizInputFile){path, stream};
    rewind(stream);
    return true;
}

static const VizFormat *format_of(const VizInputFile *file)
{
    char magic[MAGIC_BYTES];
    const VizFormat *format = viz_format_of_bytes(magic, fread(magic, 1, sizeof magic, file->stream));
    rewind(file->stream);
    return format;
}

static bool read_file(VizWorld *world, const char *path, const VizWanted *wanted, VizContents *contents)
{
    VizInputFile file;
    if (!open_input(world, path, &file))
        return false;
    const VizFormat *format = format_of(&file);
    locale_t previous = viz_enter_c_locale();
    bool ok = format && format->read(world, &file, wanted, contents);
    viz_leave_c_locale(previous);
    fclose(file.stream);
    if (!format)
        viz_fail(world, "it is neither a NRRD or PNG file nor a table of numbers");
    if (!ok)
        viz_array_release(contents->numbers);
    return ok;
}

static bool read_contents(VizWorld *world, VizOrigin origin, const VizWanted *wanted, VizContents *contents)
{
    *contents = (VizContents){.orientation = viz_unit_orientation(), .sample_frame = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
    return origin.path ? read_file(world, origin.path, wanted, contents)
                       : viz_nrrd_copy_contents(world, origin.nrrd, wanted, contents);
}

static void blame_file(VizWorld *world, const char *path)
{
    if (path)
        viz_fail_within(world, "cannot read %s", strcmp(path, "-") == 0 ? "standard input" : path);
}

/* Moves the contents into the frame of the run's first image that had one. */
static void adopt_world_frame(VizWorld *world, VizContents *contents, int dimension)
{
    static const double signs[][2] = {[VIZ_FRAME_RAS] = {1, 1}, [VIZ_FRAME_LAS] = {-1, 1}, [VIZ_FRAME_LPS] = {-1, -1}};
    VizOrientation *orientation = &contents->orientation;
    if (orientation->frame == VIZ_FRAME_UNKNOWN || world->frame == VIZ_FRAME_UNKNOWN)
        return;
    for (int row = 0; row < 2 && row < dimension; row++) {
        if (signs[orientation->frame][row] == signs[world->frame][row])
            continue;
        orientation->origin[row] = 0 - orientation->origin[row];
        for (int column = 0; column < 3; column++) {
            orientation->to_world[row][column] = 0 - orientation->to_world[row][column];
            if (contents->holds_directions)
                contents->sample_frame[row][column] = 0 - contents->sample_frame[row][column];
        }
    }
    orientation->frame = world->frame;
}

static VizImage *image_of(VizWorld *world, VizContents *contents, const VizWanted *wanted)
{
    int64_t sizes[3];
    for (int axis = 0, count = 0; axis < contents->axis_count; axis++)
        if (axis != contents->component_axis)
            sizes[count++] = contents->sizes[axis];
    adopt_world_frame(world, contents, wanted->dimension);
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

static bool load_csv(VizWorld *world, const char *path, const VizPort *port, VizScalar *arrays)
{
    VizInputFile file;
    bool ok = open_input(world, path, &file);
    if (ok) {
        const VizFormat *format = format_of(&file);
        locale_t previous = viz_enter_c_locale();
        ok = format && format != &viz_txt_format
                 ? viz_fail(world, "it is a %s file, and not a table in CSV", format->extension)
                 : viz_csv_read(world, &file, port, arrays);
        viz_leave_c_locale(previous);
        fclose(file.stream);
    }
    if (!ok)
        blame_file(world, path);
    return ok;
}

bool viz_load(VizWorld *world, VizOrigin origin, const VizPort *port, VizScalar *handles)
{
    if (port->kind == VIZ_IMAGE) {
        handles->image = viz_load_image(world, origin, port->dimension, port->width);
        return handles->image;
    }
    if (origin.path && (port->kind == VIZ_TABLE || viz_format_of_name(origin.path, false)->holds_tables))
        return load_csv(world, origin.path, port, handles);
    handles->array = viz_load_sequence(world, origin, port->stored, port->width);
    return handles->array;
}
