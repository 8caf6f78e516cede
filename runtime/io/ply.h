/* What reading and writing PLY files share. */
#pragma once
#include "io/format.h"

/* By VizSampleType. The format has no integers of 64 bits, whose names are NULL. */
extern const char *const viz_ply_types[];

/* Properties that are the components of one field, which has the name that VTK gives it. Any other field with several
 * components has the properties NAME_0, NAME_1, ... */
typedef struct {
    const char *field;
    int width;
    const char *properties[4];
} VizPlyGroup;
/* It ends with a NULL field. */
extern const VizPlyGroup viz_ply_groups[];

/* ply_write.c. False after a message. */
bool viz_write_ply(VizSink *sink, const VizMesh *mesh);
