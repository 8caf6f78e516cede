#include "blocks/scratch_file.h"
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* /tmp is often memory itself. */
static const char *temporary_folder(void)
{
    const char *chosen = getenv("TMPDIR");
    return chosen && *chosen ? chosen : "/var/tmp";
}

bool viz_fail_to_write(VizWorld *world, const VizDestination *to)
{
    if (to->name)
        return viz_fail(world, "cannot write %s: %s", to->name, strerror(errno));
    return viz_fail(world, "cannot write a temporary file in %s: %s", temporary_folder(), strerror(errno));
}

bool viz_open_scratch_file(VizWorld *world, VizDestination *scratch)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/viz-XXXXXX", temporary_folder());
    *scratch = (VizDestination){.file = mkostemp(path, O_CLOEXEC)};
    if (scratch->file < 0)
        return viz_fail_to_write(world, scratch);
    unlink(path);
    return true;
}

bool viz_write_at(VizWorld *world, const VizDestination *to, off_t place, const char *bytes, size_t count)
{
    for (size_t done = 0; done < count;) {
        ssize_t written = pwrite(to->file, bytes + done, count - done, to->offset + place + (off_t)done);
        if (written < 0 && errno != EINTR)
            return viz_fail_to_write(world, to);
        done += written < 0 ? 0 : (size_t)written;
    }
    return true;
}
