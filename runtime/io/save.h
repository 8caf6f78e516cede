/* Writing an array or a mesh in the format that a file's extension names. The path "-" is standard output. False
 * follows a message that names the file. */
#pragma once
#include "io/format.h"
#include <limits.h>

/* A file is written under a temporary name and then renamed, so it is always whole. This holds that name, or "" when
 * there is none, for a signal handler to remove. */
typedef struct VizTemporary {
    char path[PATH_MAX];
} VizTemporary;

/* True for standard output, a device or a pipe, which are written directly. */
bool viz_is_stream(const char *path);

/* Says whether saving is likely to work, without touching the file. It ignores the raster's data, type and sizes. */
bool viz_check_save(VizWorld *world, const char *path, const VizRaster *raster, VizTemporary *temporary);
bool viz_save(VizWorld *world, const char *path, const VizRaster *raster, VizTemporary *temporary);
/* Removes the file that saving would replace, if there is one. Only the first rank learns whether there was. */
bool viz_remove_saved(VizWorld *world, const char *path, bool *was_there);
void viz_name_temporary(VizTemporary *temporary, const char *path);
