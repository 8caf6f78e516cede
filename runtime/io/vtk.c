#include "io/vtk.h"
#include "io/grids.h"

VizImageFrame viz_unit_image_frame(void)
{
    return (VizImageFrame){.spacing = {1, 1, 1}, .direction = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
}

VizImageFrame viz_image_frame_of(const VizOrientation *orientation)
{
    const double(*m)[3] = orientation->to_world;
    VizImageFrame frame = viz_unit_image_frame();
    for (int axis = 0; axis < 3; axis++) {
        frame.origin[axis] = orientation->origin[axis];
        frame.spacing[axis] = viz_spacing(orientation, axis);
        for (int row = 0; row < 3 && frame.spacing[axis] > 0; row++)
            frame.direction[row][axis] = m[row][axis] / frame.spacing[axis];
    }
    return frame;
}

VizMesh *viz_mesh_of_extent(VizWorld *world, const VizExtent *extent, const VizImageFrame *frame)
{
    VizOrientation orientation = viz_unit_orientation();
    memcpy(orientation.origin, frame->origin, sizeof orientation.origin);
    int64_t sizes[3];
    for (int axis = 0; axis < 3; axis++) {
        sizes[axis] = viz_extent_size(extent, axis);
        double spacing = frame->spacing[axis];
        for (int row = 0; row < 3; row++) {
            double direction = frame->direction[row][axis];
            orientation.origin[row] += direction * spacing * extent->ends[2 * axis];
            /* Writers of flat images often leave the last spacing 0. */
            orientation.to_world[row][axis] = spacing == 0 && sizes[axis] <= 1 ? direction : direction * spacing;
        }
    }
    bool is_regular = viz_image_check(world, 1, 3, (int64_t[]){1, 1, 1}, &orientation);
    return is_regular ? viz_mesh_uniform(world, sizes, &orientation) : NULL;
}

VizArray *viz_unpack_bits(VizWorld *world, VizArray *bytes, VizLayout layout)
{
    VizArray *bits = bytes ? viz_declared_array(world, layout, 8 * (double)bytes->length) : NULL;
    for (int64_t i = 0; bits && i < layout.width * layout.length; i++)
        ((uint8_t *)bits->data)[i] = ((const uint8_t *)bytes->data)[i / 8] >> (7 - i % 8) & 1;
    viz_array_release(bytes);
    return bits;
}
