#include "io/save_parts.h"
#include "blocks/deferred.h"
#include "blocks/ranks.h"
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

bool viz_writes_in_parts(const VizWorld *world, const VizFormat *format, const VizRaster *raster)
{
    bool may_turn = format->frame != VIZ_FRAME_UNKNOWN && raster->width > 1;
    return format->writes_in_parts && !may_turn && !(format->takes_zlib && world->encoding == VIZ_ZLIB);
}

bool viz_save_parts(VizArray *samples, VizTemporary *temporary, int64_t offset, const char *path)
{
    VizWorld *world = samples->handle.world;
    struct {
        VizTemporary file;
        int64_t offset;
    } place = {*temporary, offset};
    if (!viz_broadcast(world, &place, sizeof place, 0))
        return false;
    /* If the first rank is killed, the others remove the file as they are ended. */
    viz_name_temporary(temporary, place.file.path);
    int file = open(place.file.path, O_WRONLY | O_CLOEXEC);
    if (file < 0)
        return viz_fail(world, "cannot write %s: %s%s", path, strerror(errno),
                        viz_rank(world) > 0 ? "; all ranks must share its folder" : "");
    bool ok = viz_write_share(samples, file, place.offset, path);
    if (close(file) != 0 && ok)
        return viz_fail(world, "cannot write %s: %s", path, strerror(errno));
    return ok && viz_agree(world, 0);
}
