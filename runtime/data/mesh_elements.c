/* Single points and cells of any kind of mesh, for files and the viewer. */
#include "data/mesh.h"

void viz_mesh_position(const VizMesh *mesh, int64_t point, double position[3])
{
    if (mesh->coords) {
        for (int axis = 0; axis < 3; axis++)
            position[axis] = viz_sample_as_double(mesh->coords->data, mesh->coords->type, 3 * point + axis);
        return;
    }
    int64_t row = point / mesh->sizes[0];
    int64_t index[3] = {point % mesh->sizes[0], row % mesh->sizes[1], row / mesh->sizes[1]};
    for (int axis = 0; axis < 3; axis++) {
        const VizArray *values = mesh->axes[axis];
        const double *step = mesh->orientation.to_world[axis];
        position[axis] = values ? viz_sample_as_double(values->data, values->type, index[axis])
                                : mesh->orientation.origin[axis] + step[0] * (double)index[0] +
                                      step[1] * (double)index[1] + step[2] * (double)index[2];
    }
}

static void structured_ids(const VizMesh *mesh, int64_t cell, int32_t ids[8])
{
    int32_t steps[3] = {0}, stride = 1, first = 0;
    for (int axis = 0, dimension = 0; axis < 3; stride *= mesh->sizes[axis++]) {
        int32_t cells = mesh->sizes[axis] - 1;
        if (cells > 0) {
            first += (int32_t)(cell % cells) * stride;
            cell /= cells;
            steps[dimension++] = stride;
        }
    }
    for (int corner = 0; corner < 8; corner++)
        ids[corner] =
            first + ((corner ^ corner >> 1) & 1) * steps[0] + (corner >> 1 & 1) * steps[1] + (corner >> 2) * steps[2];
}

VizMeshCell viz_mesh_cell(const VizMesh *mesh, int64_t cell, int32_t room[8])
{
    if (mesh->offsets) {
        const int32_t *offset = (const int32_t *)mesh->offsets->data + cell;
        VizShape shape = (VizShape)((const int32_t *)mesh->shapes->data)[cell];
        return (VizMeshCell){shape, offset[1] - offset[0], (const int32_t *)mesh->ids->data + offset[0]};
    }
    int size = viz_shape_size(mesh->shape);
    if (mesh->ids)
        return (VizMeshCell){mesh->shape, size, (const int32_t *)mesh->ids->data + cell * size};
    structured_ids(mesh, cell, room);
    return (VizMeshCell){mesh->shape, size, room};
}
