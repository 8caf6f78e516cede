#include "io/format.h"
#include <inttypes.h>
#include <string.h>
#include <strings.h>

/* Text is last, since it has no magic number. */
static const VizFormat *const formats[] = {&viz_nrrd_format, &viz_png_format, &viz_csv_format,
                                           &viz_tsv_format,  &viz_txt_format, NULL};

const VizFormat *viz_format_of_bytes(const char *first_bytes, size_t count)
{
    const VizFormat *const *format = formats;
    while (*format && !((*format)->recognises && (*format)->recognises(first_bytes, count)))
        format++;
    return *format;
}

const VizFormat *viz_format_of_name(const char *path, bool is_table)
{
    const char *extension = strrchr(path, '.');
    for (const VizFormat *const *format = formats; extension && *format; format++)
        if (strcasecmp(extension, (*format)->extension) == 0)
            return *format;
    return is_table ? &viz_csv_format : &viz_nrrd_format;
}

bool viz_is_too_empty(const char *path, const VizRaster *raster)
{
    return viz_raster_count(raster) * raster->width == 0 && !viz_format_of_name(path, raster->table)->holds_empty;
}

int64_t viz_raster_count(const VizRaster *raster)
{
    int64_t count = 1;
    for (int axis = 0; axis < raster->axis_count; axis++)
        count *= raster->sizes[axis];
    return count;
}

static bool gives_components(int64_t size, const VizWanted *wanted)
{
    bool is_symmetric_matrix = !wanted->is_sequence && wanted->components == 9 && (size == 6 || size == 7);
    return size == wanted->components || is_symmetric_matrix;
}

/* The first axis, unless the file marks another. */
static int likeliest_component_axis(const VizContents *contents, const VizWanted *wanted)
{
    int best = 0;
    for (int axis = 1; axis < contents->axis_count && !wanted->is_sequence; axis++) {
        VizAxisRole role = contents->roles[axis];
        if (role > contents->roles[best] &&
            (role == VIZ_AXIS_COMPONENTS || gives_components(contents->sizes[axis], wanted)))
            best = axis;
    }
    return best;
}

static bool axes_fit(const VizContents *contents, const VizWanted *wanted)
{
    int component_axis = contents->component_axis;
    for (int axis = 0; axis < contents->axis_count && !wanted->is_sequence; axis++)
        if (axis != component_axis && contents->roles[axis] == VIZ_AXIS_COMPONENTS)
            return false;
    if (component_axis < 0)
        return contents->axis_count == wanted->dimension && wanted->components == 1;
    return gives_components(contents->sizes[component_axis], wanted);
}

bool viz_match_axes(VizWorld *world, VizContents *contents, const VizWanted *wanted)
{
    bool has_extra_axis = contents->axis_count == wanted->dimension + 1;
    contents->component_axis = has_extra_axis ? likeliest_component_axis(contents, wanted) : -1;
    if (axes_fit(contents, wanted))
        return true;

    char sizes[(VIZ_MAX_AXES + 1) * 40] = "", needed[128];
    for (int axis = 0, length = 0; axis < contents->axis_count; axis++)
        length += snprintf(sizes + length, sizeof sizes - (size_t)length, "%s%" PRId64 "%s", axis ? " x " : "",
                           contents->sizes[axis], contents->roles[axis] == VIZ_AXIS_COMPONENTS ? " (components)" : "");
    int dimension = wanted->dimension;
    if (wanted->components == 1)
        snprintf(needed, sizeof needed, "scalars needs %d %s", dimension, dimension == 1 ? "axis" : "axes");
    else
        snprintf(needed, sizeof needed, "%d components needs %d axes, the first of size %d", wanted->components,
                 dimension + 1, wanted->components);
    static const char *const nouns[] = {"sequence", "1-D image", "2-D image", "3-D image"};
    return viz_fail(world, "the file has %d %s, of size %s, but a %s of %s", contents->axis_count,
                    contents->axis_count == 1 ? "axis" : "axes", sizes, nouns[wanted->is_sequence ? 0 : dimension],
                    needed);
}
