/* The samples of a file whose writer has left room for them. Each rank writes its own share, a step at a time. */
#pragma once
#include "io/save.h"

/* Whether the format lays the raster's samples out as memory does. */
bool viz_writes_in_parts(const VizWorld *world, const VizFormat *format, const VizRaster *raster);
/* The first rank has written the rest of the temporary file, and gives the samples' offset in it. */
bool viz_save_parts(VizArray *samples, VizTemporary *temporary, int64_t offset, const char *path);
