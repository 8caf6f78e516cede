/* Images, sequences and meshes from files of any format, and from Nrrds. NULL follows a message that names any file. */
#pragma once
#include "data/mesh.h"

/* One member is set. */
typedef struct {
    const char *path; /* "-" is standard input */
    const void *nrrd; /* a Nrrd of the host program's, which is copied */
} VizOrigin;

/* Samples keep their stored type, unless a change of frame turns them. */
VizImage *viz_load_image(VizWorld *world, VizOrigin origin, int dimension, int components);
/* Numbers convert as by a C cast. A sequence of VIZ_UINT8 holds bools. */
VizArray *viz_load_sequence(VizWorld *world, VizOrigin origin, VizSampleType type, int width);
/* An image file gives a uniform mesh. */
VizMesh *viz_load_mesh(VizWorld *world, VizOrigin origin);
/* Any of those, or from a file the members of a table. False follows a message. */
bool viz_load(VizWorld *world, VizOrigin origin, const VizPort *port, VizScalar *handles);
