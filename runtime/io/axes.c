/* Matching the axes of a file with those that a program declares. */
#include "io/format.h"
#include <inttypes.h>

bool viz_is_packed_matrix(const VizContents *contents, int64_t components)
{
    return components == 6 ? contents->packing != VIZ_UNKNOWN_PACKING
                           : components == 7 && contents->packing == VIZ_UPPER_OR_MASKED;
}

static bool wants_matrices(const VizWanted *wanted)
{
    return !wanted->is_sequence && wanted->components == 9;
}

static bool gives_components(const VizContents *contents, int axis, const VizWanted *wanted)
{
    int64_t size = contents->sizes[axis];
    return size == wanted->components || (wants_matrices(wanted) && viz_is_packed_matrix(contents, size));
}

/* The first axis, unless the file marks another. */
static int likeliest_component_axis(const VizContents *contents, const VizWanted *wanted)
{
    int best = 0;
    for (int axis = 1; axis < contents->axis_count && !wanted->is_sequence; axis++) {
        VizAxisRole role = contents->roles[axis];
        if (role > contents->roles[best] && (role == VIZ_AXIS_COMPONENTS || gives_components(contents, axis, wanted)))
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
    return gives_components(contents, component_axis, wanted);
}

/* With no declaration to go by, the components are on the axis that the file marks, or on the first of four. */
static bool match_any_image(VizWorld *world, VizContents *contents)
{
    int marked = 0;
    for (int axis = 1; axis < contents->axis_count; axis++)
        marked = contents->roles[axis] > contents->roles[marked] ? axis : marked;
    bool has_components = contents->axis_count > 3 || (contents->axis_count > 1 && contents->roles[marked]);
    contents->component_axis = has_components ? marked : -1;
    if (contents->axis_count > 4)
        return viz_fail(world, "the file has %d axes, and an image has at most 3, and one of components",
                        contents->axis_count);
    return !has_components || (contents->sizes[marked] > 0 && contents->sizes[marked] <= VIZ_MOST_COMPONENTS) ||
           viz_fail(world, "its samples must have 1 to %d components", VIZ_MOST_COMPONENTS);
}

bool viz_match_axes(VizWorld *world, VizContents *contents, const VizWanted *wanted)
{
    if (wanted->is_mesh)
        return match_any_image(world, contents);
    bool has_extra_axis = contents->axis_count == wanted->dimension + 1;
    contents->component_axis = has_extra_axis ? likeliest_component_axis(contents, wanted) : -1;
    if (axes_fit(contents, wanted))
        return true;
    int64_t found = has_extra_axis ? contents->sizes[contents->component_axis] : 0;
    if (wants_matrices(wanted) && (found == 6 || found == 7) && !viz_is_packed_matrix(contents, found))
        return viz_fail(world,
                        "the file does not say that its %d components are a symmetric matrix, and tools differ on "
                        "their order; declare an image(%d)[%d] and build the matrix",
                        (int)found, wanted->dimension, (int)found);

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
