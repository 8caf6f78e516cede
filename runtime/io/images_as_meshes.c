#include "io/images_as_meshes.h"
#include "data/mesh_parts.h"
#include "io/frames.h"
#include "io/grids.h"

static const VizMeshField *find_samples(const VizMesh *mesh, int components)
{
    VizWorld *world = mesh->handle.world;
    viz_fail(world, "it has no point field of %d component%s", components, components == 1 ? "" : "s");
    for (int i = 0; i < mesh->field_count; i++) {
        const VizMeshField *field = &mesh->fields[i];
        if (field->association == VIZ_ON_POINTS && field->values->width == components)
            return field;
        viz_fail(world, "%s%s \"%s\" (%d, on %s)", viz_world_error(world), i ? "," : ", only", field->name,
                 field->values->width, field->association == VIZ_ON_POINTS ? "points" : "cells");
    }
    return NULL;
}

/* An image of fewer dimensions drops axes of size 1, the last ones first. */
static bool describe_axes(const VizMesh *mesh, int dimension, VizContents *contents)
{
    int kept[3], count = 0, spare = dimension;
    for (int axis = 0; axis < 3; axis++)
        spare -= mesh->sizes[axis] != 1;
    if (spare < 0)
        return viz_fail(mesh->handle.world, "its sizes are %d x %d x %d, but the image is %d-D", mesh->sizes[0],
                        mesh->sizes[1], mesh->sizes[2], dimension);
    unsigned axes = 0;
    for (int axis = 0; axis < 3; axis++)
        if (mesh->sizes[axis] != 1 || spare-- > 0) {
            kept[count++] = axis;
            axes |= 1U << axis;
        }
    if (!viz_check_flat(mesh->handle.world, &mesh->orientation, axes))
        return false;
    for (int row = 0; row < count; row++) {
        contents->sizes[row + 1] = mesh->sizes[kept[row]];
        contents->orientation.origin[row] = mesh->orientation.origin[kept[row]];
        for (int column = 0; column < count; column++)
            contents->orientation.to_world[row][column] = mesh->orientation.to_world[kept[row]][kept[column]];
    }
    contents->orientation.frame = mesh->orientation.frame;
    contents->axis_count = dimension + 1;
    return true;
}

static bool describe(const VizMesh *mesh, const VizWanted *wanted, VizContents *contents)
{
    if (wanted->is_sequence || mesh->kind != VIZ_UNIFORM)
        return viz_fail(mesh->handle.world, "it holds a mesh, and not %s",
                        wanted->is_sequence ? "a sequence" : "an image");
    const VizMeshField *field = find_samples(mesh, wanted->components);
    if (!field || !describe_axes(mesh, wanted->dimension, contents))
        return false;
    contents->component_axis = 0;
    contents->sizes[0] = wanted->components;
    contents->holds_directions = viz_field_holds_directions(field);
    contents->numbers = viz_array_retain(field->values);
    contents->numbers->length *= contents->numbers->width;
    contents->numbers->width = 1;
    return true;
}

bool viz_contents_of_mesh(VizMesh *mesh, const VizWanted *wanted, VizContents *contents)
{
    bool ok = mesh && describe(mesh, wanted, contents);
    viz_mesh_release(mesh);
    return ok;
}

VizMesh *viz_mesh_of_raster(VizWorld *world, const VizRaster *raster)
{
    int64_t sizes[3] = {1, 1, 1};
    memcpy(sizes, raster->sizes, sizeof *sizes * (size_t)raster->axis_count);
    VizOrientation orientation = raster->orientation ? *raster->orientation : viz_unit_orientation();
    VizMesh *mesh = viz_mesh_uniform(world, sizes, &orientation);
    VizArray *samples = mesh ? viz_array_adopt(world, raster->type, raster->width, viz_raster_count(raster),
                                               (void *)raster->data, (VizBuffer){0})
                             : NULL;
    bool ok = samples && viz_mesh_set_field(mesh, VIZ_ON_POINTS, "scalars", samples);
    viz_array_release(samples);
    return viz_mesh_if(mesh, ok);
}
