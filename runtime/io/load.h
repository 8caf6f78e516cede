/* Images, sequences and meshes from files of any format, and from Nrrds. NULL follows a message that names any file. */
#pragma once
#include "io/format.h"

/* One of the first two members is set. */
typedef struct {
    const char *path; /* "-" is standard input */
    const void *nrrd; /* a Nrrd of the host program's, which is copied */
    VizFileWatcher watcher;
} VizOrigin;

/* As a reader expects to be given them. */
VizContents viz_no_contents(void);
/* What an open file holds, as it is stored. The message after a failure does not name the file. */
bool viz_read_contents(VizWorld *world, const VizInputFile *file, const VizWanted *wanted, VizContents *contents);

/* Samples keep their stored type, unless a change of frame turns them. */
VizImage *viz_load_image(VizWorld *world, VizOrigin origin, int dimension, int components);
/* Numbers convert as by a C cast. A sequence of VIZ_UINT8 holds bools. */
VizArray *viz_load_sequence(VizWorld *world, VizOrigin origin, VizSampleType type, int width);
/* An image file gives a uniform mesh. */
VizMesh *viz_load_mesh(VizWorld *world, VizOrigin origin);
/* Any of those, or from a file the members of a table. False follows a message. */
bool viz_load(VizWorld *world, VizOrigin origin, const VizPort *port, VizScalar *handles);
