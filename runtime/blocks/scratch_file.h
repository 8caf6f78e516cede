/* Nameless files for what memory cannot hold. */
#pragma once
#include "data/world.h"
#include <sys/types.h>

typedef struct {
    int file;
    off_t offset;     /* from which places count */
    const char *name; /* NULL for a scratch file */
} VizDestination;

/* False after a message, as are the others. */
bool viz_open_scratch_file(VizWorld *world, VizDestination *scratch);
bool viz_write_at(VizWorld *world, const VizDestination *to, off_t place, const char *bytes, size_t count);
/* Gives errno's reason. */
bool viz_fail_to_write(VizWorld *world, const VizDestination *to);
