/* A NRRD's header: its axes, and where they lie in space. */
#include "io/grids.h"
#include "io/nrrd.h"
#include <math.h>

static bool has_direction(const Nrrd *nrrd, unsigned axis)
{
    return nrrd->spaceDim > 0 && !isnan(nrrd->axis[axis].spaceDirection[0]);
}

static void describe_axes(const Nrrd *nrrd, VizContents *contents)
{
    bool has_directions = false;
    for (unsigned axis = 0; axis < nrrd->dim; axis++)
        has_directions |= has_direction(nrrd, axis);
    contents->axis_count = (int)nrrd->dim;
    contents->packing = VIZ_UPPER_OR_MASKED;
    for (unsigned axis = 0; axis < nrrd->dim; axis++) {
        int kind = nrrd->axis[axis].kind;
        contents->sizes[axis] = (int64_t)nrrd->axis[axis].size;
        /* The least series that gives a diffusion tensor also has 7 volumes. */
        if (contents->sizes[axis] == 7 && kind != nrrdKindUnknown && kind != nrrdKind3DMaskedSymMatrix &&
            kind != nrrdKindSpace && kind != nrrdKindDomain)
            contents->packing = VIZ_UPPER_TRIANGLE;
        if (has_directions && !has_direction(nrrd, axis))
            contents->roles[axis] = VIZ_AXIS_COMPONENTS;
        else if (kind != nrrdKindUnknown && !nrrdKindIsDomain(kind))
            contents->roles[axis] = VIZ_AXIS_LIKELY_COMPONENTS;
    }
}

static double known_or(double value, double otherwise)
{
    return isnan(value) ? otherwise : value;
}

/* A slice may lie in a larger space, as long as its axes do not leave the first coordinates. */
static bool orient_in_space(VizWorld *world, const Nrrd *nrrd, const unsigned *axes, int dimension,
                            VizOrientation *orientation)
{
    int space_dimension = (int)nrrd->spaceDim;
    orientation->frame = viz_frame_of_nrrd(nrrd->space);
    for (int a = 0; a < dimension; a++) {
        orientation->origin[a] = a < space_dimension ? known_or(nrrd->spaceOrigin[a], 0) : 0;
        if (!has_direction(nrrd, axes[a]))
            continue;
        const double *direction = nrrd->axis[axes[a]].spaceDirection;
        bool fits = space_dimension >= dimension;
        for (int row = 0; row < space_dimension; row++) {
            if (row < dimension)
                orientation->to_world[row][a] = direction[row];
            else
                fits &= !viz_leaves_space(orientation, a, direction[row]);
        }
        if (!fits)
            return viz_fail(world, "its axes lie in a %d-D space, but the image is %d-D", space_dimension, dimension);
    }
    return true;
}

static void orient_by_ranges(const Nrrd *nrrd, const unsigned *axes, int dimension, VizOrientation *orientation)
{
    for (int a = 0; a < dimension; a++)
        if (isnan(nrrd->axis[axes[a]].min) || isnan(nrrd->axis[axes[a]].max))
            return;
    for (int a = 0; a < dimension; a++) {
        const NrrdAxisInfo *axis = &nrrd->axis[axes[a]];
        bool on_nodes = axis->center == nrrdCenterNode;
        size_t steps = axis->size - on_nodes;
        if (steps > 0)
            orientation->to_world[a][a] = (axis->max - axis->min) / (double)steps;
        orientation->origin[a] = axis->min + (on_nodes ? 0 : orientation->to_world[a][a] / 2);
    }
}

static bool orient(VizWorld *world, const Nrrd *nrrd, VizContents *contents)
{
    unsigned axes[3];
    int dimension = 0;
    for (int axis = 0; axis < contents->axis_count; axis++)
        if (axis != contents->component_axis) {
            contents->orientation.to_world[dimension][dimension] = known_or(nrrd->axis[axis].spacing, 1);
            axes[dimension++] = (unsigned)axis;
        }
    if (nrrd->spaceDim > 0)
        return orient_in_space(world, nrrd, axes, dimension, &contents->orientation);
    orient_by_ranges(nrrd, axes, dimension, &contents->orientation);
    return true;
}

static bool is_directional(int kind)
{
    static const int kinds[] = {
        nrrdKindVector,  nrrdKindCovariantVector, nrrdKindNormal,      nrrdKind3Vector,           nrrdKind3Gradient,
        nrrdKind3Normal, nrrdKind3DMatrix,        nrrdKind3DSymMatrix, nrrdKind3DMaskedSymMatrix,
    };
    for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++)
        if (kind == kinds[i])
            return true;
    return false;
}

static void describe_samples(const Nrrd *nrrd, VizContents *contents)
{
    if (contents->component_axis < 0)
        return;
    bool has_frame = nrrd->spaceDim == 3 && !isnan(nrrd->measurementFrame[0][0]);
    contents->holds_directions = has_frame || is_directional(nrrd->axis[contents->component_axis].kind);
    for (int row = 0; has_frame && row < 3; row++)
        for (int column = 0; column < 3; column++)
            contents->sample_frame[row][column] = nrrd->measurementFrame[column][row];
}

bool viz_nrrd_describe(VizWorld *world, const Nrrd *nrrd, const VizWanted *wanted, VizContents *contents)
{
    describe_axes(nrrd, contents);
    if (!viz_match_axes(world, contents, wanted))
        return false;
    describe_samples(nrrd, contents);
    return wanted->is_sequence || orient(world, nrrd, contents);
}
