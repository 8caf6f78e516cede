/* Anatomical frames. All that a run reads is converted to the first frame that it met. */
#pragma once
#include "io/format.h"

/* As 3D Slicer marks a mesh file, with "SPACE=" and these three letters in a title or a comment. */
const char *viz_frame_name(VizFrame frame);
VizFrame viz_frame_named(VizWord name);
VizFrame viz_frame_in_comment(VizWord comment);
/* A line of text for the top of a mesh's file, with no end. */
typedef struct {
    char text[32];
} VizTitle;
VizTitle viz_mesh_title(const VizMesh *mesh);
/* A mesh that a program makes lies in the frame of what it read. */
VizFrame viz_mesh_frame(const VizMesh *mesh);

/* Whether the values are taken for vectors or tensors in space, which mesh files seldom say. */
bool viz_field_holds_directions(const VizMeshField *field);

bool viz_raster_holds_directions(const VizRaster *raster);

/* A raster in another frame. Its orientation and any samples of its own are held here. */
typedef struct {
    VizRaster raster;
    VizOrientation orientation;
    VizArray *samples; /* the caller's to release, even after a failure */
} VizReframed;
bool viz_reframe(VizWorld *world, const VizRaster *raster, VizFrame frame, VizReframed *result);

void viz_adopt_frame_in_contents(VizWorld *world, VizContents *contents, int dimension);
/* For a mesh that is not yet shared. False after a message. */
bool viz_adopt_frame_in_mesh(VizWorld *world, VizMesh *mesh);
