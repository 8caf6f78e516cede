#include "io/grids.h"
#include "io/payload.h"
#include <math.h>

bool viz_leaves_space(const VizOrientation *orientation, int axis, double coordinate)
{
    return fabs(coordinate) > 1e-6 * viz_spacing(orientation, axis);
}

static unsigned first_axes(int count)
{
    return (1U << count) - 1;
}

static bool lies_flat(const VizOrientation *orientation, unsigned axes)
{
    for (int axis = 0; axis < 3; axis++)
        for (int row = 0; row < 3; row++)
            if ((axes >> axis & 1) && !(axes >> row & 1) &&
                viz_leaves_space(orientation, axis, orientation->to_world[row][axis]))
                return false;
    return true;
}

bool viz_check_flat(VizWorld *world, const VizOrientation *orientation, unsigned axes)
{
    return lies_flat(orientation, axes) ||
           viz_fail(world, "its axes lie in a 3-D space, but the image is %d-D", __builtin_popcount(axes));
}

static int choose_dimension(const VizGrid *grid, const VizWanted *wanted, const VizOrientation *orientation)
{
    if (wanted->is_mesh)
        return lies_flat(orientation, first_axes(grid->dimension)) ? grid->dimension : 3;
    for (int axis = wanted->dimension; axis < 3; axis++)
        if (grid->sizes[axis] != 1)
            return grid->dimension;
    return wanted->dimension;
}

static void keep_axes(VizOrientation *orientation, int dimension)
{
    for (int axis = dimension; axis < 3; axis++) {
        orientation->origin[axis] = 0;
        for (int other = 0; other < 3; other++)
            orientation->to_world[axis][other] = orientation->to_world[other][axis] = axis == other;
    }
}

bool viz_match_grid(VizWorld *world, const VizGrid *grid, const VizWanted *wanted, VizContents *contents)
{
    if (wanted->is_sequence)
        return viz_fail(world, "it holds an image, and not a sequence");
    if (grid->components < 1)
        return viz_fail(world, "its samples have no components");
    int dimension = choose_dimension(grid, wanted, &contents->orientation);
    int component_place = grid->axes_within_component < dimension ? grid->axes_within_component : dimension;
    contents->axis_count = 0;
    for (int axis = 0; axis <= dimension; axis++) {
        if (axis == component_place && grid->components > 1) {
            contents->roles[contents->axis_count] = VIZ_AXIS_COMPONENTS;
            contents->sizes[contents->axis_count++] = grid->components;
        }
        if (axis < dimension)
            contents->sizes[contents->axis_count++] = grid->sizes[axis];
    }
    if (!viz_match_axes(world, contents, wanted))
        return false;
    if (grid->components == 1 && contents->component_axis >= 0)
        return viz_fail(world, "it holds a %d-D image of scalars", dimension);
    if (!viz_check_flat(world, &contents->orientation, first_axes(dimension)))
        return false;
    keep_axes(&contents->orientation, dimension);
    contents->holds_directions &= dimension == 3;
    return viz_image_check(world, (int)grid->components, dimension, grid->sizes, &contents->orientation);
}

bool viz_count_grid(VizWorld *world, const VizGrid *grid, int64_t *count)
{
    return viz_count_numbers(world, (int64_t[]){grid->components, grid->sizes[0], grid->sizes[1], grid->sizes[2]}, 4,
                             count);
}

bool viz_accepts_grid(VizWorld *world, const VizRaster *raster)
{
    return (raster->is_grid && raster->axis_count <= 3) ||
           viz_fail(world, "this format holds an image, or a grid of up to 3 axes; use .nrrd or .npy");
}

double viz_spacing(const VizOrientation *orientation, int axis)
{
    const double(*m)[3] = orientation->to_world;
    return hypot(hypot(m[0][axis], m[1][axis]), m[2][axis]);
}
