/* What VTK's legacy and XML formats share. */
#pragma once
#include "io/cells.h"
#include "io/format.h"

/* The first and last index on x, then on y, then on z. */
typedef struct {
    int32_t ends[6];
} VizExtent;

static inline int64_t viz_extent_size(const VizExtent *extent, int axis)
{
    int64_t size = (int64_t)extent->ends[2 * axis + 1] - extent->ends[2 * axis] + 1;
    return size > 0 ? size : 0;
}

/* Index i lies at origin + direction • (spacing * i). */
typedef struct {
    double origin[3], spacing[3], direction[3][3];
} VizImageFrame;

VizImageFrame viz_unit_image_frame(void);
VizImageFrame viz_image_frame_of(const VizOrientation *orientation);
/* NULL after a message. */
VizMesh *viz_mesh_of_extent(VizWorld *world, const VizExtent *extent, const VizImageFrame *frame);

/* Consumes the bytes, which may be NULL. Gives a byte for each of their bits, from the highest on. */
VizArray *viz_unpack_bits(VizWorld *world, VizArray *bytes, VizLayout layout);

/* vtk_legacy_write.c */
bool viz_write_legacy_vtk(VizSink *sink, const VizMesh *mesh);
