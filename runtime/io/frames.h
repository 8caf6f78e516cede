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

void viz_adopt_frame_in_contents(VizWorld *world, VizContents *contents, int dimension);
/* For a mesh that is not yet shared. False after a message. */
bool viz_adopt_frame_in_mesh(VizWorld *world, VizMesh *mesh);
