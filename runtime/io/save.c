#include "io/save.h"
#include "blocks/deferred.h"
#include "blocks/ranks.h"
#include "data/text.h"
#include "io/frames.h"
#include "io/images_as_meshes.h"
#include "io/save_parts.h"
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_LINKS = 40 };

static bool is_standard_output(const char *path)
{
    return strcmp(path, "-") == 0 || strcmp(path, "/dev/stdout") == 0;
}

bool viz_is_stream(const char *path)
{
    struct stat status;
    return is_standard_output(path) ||
           (stat(path, &status) == 0 && !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode));
}

/* Replaces the last part of a path. False, with errno set, if the result is too long. */
static bool rename_within(char path[PATH_MAX], const char *name)
{
    const char *slash = name[0] == '/' ? NULL : strrchr(path, '/');
    size_t kept = slash ? (size_t)(slash + 1 - path) : 0;
    errno = ENAMETOOLONG;
    return (size_t)snprintf(path + kept, PATH_MAX - kept, "%s", name) < PATH_MAX - kept;
}

/* Follows symbolic links to a file that need not exist. False, with errno set, if it cannot be replaced. */
static bool find_target(const char *path, char target[PATH_MAX])
{
    target[0] = '\0';
    if (!rename_within(target, path))
        return false;
    char link[PATH_MAX];
    ssize_t length;
    for (int count = 0; count < MOST_LINKS && (length = readlink(target, link, sizeof link - 1)) > 0; count++) {
        link[length] = '\0';
        if (!rename_within(target, link))
            return false;
    }
    struct stat status;
    if (stat(target, &status) != 0)
        return errno == ENOENT && path[0];
    errno = EISDIR;
    return !S_ISDIR(status.st_mode) && access(target, W_OK) == 0;
}

/* The first byte goes last, so that a signal handler never sees a part of the name. */
void viz_name_temporary(VizTemporary *temporary, const char *path)
{
    memcpy(temporary->path + 1, path + 1, strlen(path));
    __atomic_store_n(&temporary->path[0], path[0], __ATOMIC_RELEASE);
}

/* A new file beside the target, with its permissions if it exists; or NULL, with errno set. */
static FILE *open_temporary(const char *target, VizTemporary *temporary)
{
    uint64_t unique;
    char name[32];
    VizTemporary chosen;
    if (getentropy(&unique, sizeof unique) != 0)
        return NULL;
    snprintf(name, sizeof name, ".viz-%016" PRIx64, unique);
    snprintf(chosen.path, sizeof chosen.path, "%s", target);
    if (!rename_within(chosen.path, name))
        return NULL;
    viz_name_temporary(temporary, chosen.path);
    FILE *stream = fopen(temporary->path, "wbxe");
    struct stat status;
    if (stream && stat(target, &status) == 0)
        fchmod(fileno(stream), status.st_mode & ACCESSPERMS);
    return stream;
}

static void remove_temporary(VizTemporary *temporary)
{
    if (temporary->path[0])
        unlink(temporary->path);
    temporary->path[0] = '\0';
}

static bool fail_by_errno(VizWorld *world)
{
    return viz_fail(world, "%s", strerror(errno));
}

static bool blame_file(VizWorld *world, const char *path)
{
    return viz_fail_within(world, "cannot write %s", is_standard_output(path) ? "to standard output" : path);
}

static bool format_accepts(VizWorld *world, const char *path, const VizRaster *raster)
{
    const VizFormat *format = viz_format_to_write(path, raster);
    if (raster->table && !format->holds_tables)
        return viz_fail(world, "a table of structs goes in a .csv or .tsv file");
    if (raster->is_mesh && !format->write_mesh)
        return viz_fail(world, "a mesh goes in a .vtu, .vtp, .vts, .vtr, .vti, .vtk, .ply, .stl or .obj file");
    if (format->write_mesh && !raster->is_mesh && (!raster->is_grid || raster->axis_count > 3))
        return viz_fail(world, "a %s file holds a mesh, an image, or a grid of up to 3 axes", format->extension);
    return !format->accepts || format->accepts(world, raster);
}

static bool is_writable(VizWorld *world, const char *path, VizTemporary *temporary)
{
    /* Opening a pipe would wait for its reader, and closing it would send that reader away. */
    if (viz_is_stream(path))
        return is_standard_output(path) || access(path, W_OK) == 0 || fail_by_errno(world);
    char target[PATH_MAX];
    FILE *stream = find_target(path, target) ? open_temporary(target, temporary) : NULL;
    bool ok = (stream && fclose(stream) == 0) || fail_by_errno(world);
    remove_temporary(temporary);
    return ok;
}

bool viz_check_save(VizWorld *world, const char *path, const VizRaster *raster, VizTemporary *temporary)
{
    return (format_accepts(world, path, raster) &&
            (!viz_is_first_rank(world) || is_writable(world, path, temporary))) ||
           blame_file(world, path);
}

static bool write_mesh(VizWorld *world, FILE *stream, const VizFormat *format, const VizMesh *mesh)
{
    VizSink *sink = calloc(1, sizeof *sink);
    if (!sink)
        return viz_fail_memory(world);
    sink->world = world;
    sink->stream = stream;
    bool ok = format->write_mesh(sink, mesh);
    viz_sink_flush(sink);
    free(sink);
    return ok;
}

static bool write_in_frame(VizWorld *world, FILE *stream, const VizFormat *format, const VizRaster *raster)
{
    VizReframed reframed;
    bool ok = viz_reframe(world, raster, format->frame, &reframed) && format->write(world, stream, &reframed.raster);
    viz_array_release(reframed.samples);
    return ok;
}

static bool write_raster(VizWorld *world, FILE *stream, const VizFormat *format, const VizRaster *raster)
{
    if (format->frame != VIZ_FRAME_UNKNOWN)
        return write_in_frame(world, stream, format, raster);
    if (!format->write_mesh)
        return format->write(world, stream, raster);
    if (raster->is_mesh)
        return write_mesh(world, stream, format, raster->mesh);
    VizMesh *mesh = viz_mesh_of_raster(world, raster);
    bool ok = mesh && write_mesh(world, stream, format, mesh);
    viz_mesh_release(mesh);
    return ok;
}

/* Closes the stream, unless it is standard output. A NULL stream has left its reason in errno. */
static bool write_stream(VizWorld *world, FILE *stream, const VizFormat *format, const VizRaster *raster)
{
    if (!stream)
        return fail_by_errno(world);
    locale_t previous = viz_enter_c_locale();
    bool ok = write_raster(world, stream, format, raster) &&
              ((!ferror(stream) && fflush(stream) == 0) || fail_by_errno(world));
    viz_leave_c_locale(previous);
    if (stream != stdout && fclose(stream) != 0 && ok)
        return fail_by_errno(world);
    return ok;
}

static bool write_temporary(VizWorld *world, const char *path, const VizRaster *raster, VizTemporary *temporary,
                            char target[PATH_MAX])
{
    const VizFormat *format = viz_format_to_write(path, raster);
    if (viz_is_stream(path))
        return write_stream(world, is_standard_output(path) ? stdout : fopen(path, "wbe"), format, raster);
    return write_stream(world, find_target(path, target) ? open_temporary(target, temporary) : NULL, format, raster);
}

/* A fault in a kernel that runs only now is no fault of the file's. */
static bool write_file(VizWorld *world, const char *path, VizRaster raster, VizTemporary *temporary)
{
    char target[PATH_MAX];
    int64_t offset = 0;
    raster.offset = &offset;
    bool is_first = viz_is_first_rank(world);
    bool ok = !is_first || write_temporary(world, path, &raster, temporary, target) || blame_file(world, path);
    ok = ok && (!raster.parts || viz_save_parts(raster.parts, temporary, offset, path));
    if (ok && is_first && temporary->path[0] && rename(temporary->path, target) != 0)
        ok = fail_by_errno(world) || blame_file(world, path);
    /* No rank may go on to load the file before it is there. */
    ok = ok && viz_agree(world, 0);
    if (is_first)
        remove_temporary(temporary);
    temporary->path[0] = '\0';
    return ok;
}

static bool prepare_parts(VizWorld *world, const char *path, VizRaster *raster)
{
    bool is_needed_whole = !viz_writes_in_parts(world, viz_format_to_write(path, raster), raster) ||
                           (viz_is_first_rank(world) && viz_is_stream(path));
    if (!viz_vote(world, &is_needed_whole))
        return false;
    if (!is_needed_whole)
        return viz_prepare_chain(NULL, raster->parts, true);
    bool ok = viz_array_complete(raster->parts);
    raster->data = raster->parts->data;
    raster->parts = NULL;
    return ok;
}

bool viz_save(VizWorld *world, const char *path, const VizRaster *raster, VizTemporary *temporary)
{
    VizRaster own = *raster;
    if (!format_accepts(world, path, raster))
        return blame_file(world, path);
    if (viz_is_too_empty(path, raster))
        return viz_fail(world, "the sequence is empty, which only a .csv, .txt or .npy file can be") ||
               blame_file(world, path);
    return (!own.parts || prepare_parts(world, path, &own)) && write_file(world, path, own, temporary);
}

bool viz_remove_saved(VizWorld *world, const char *path, bool *was_there)
{
    char target[PATH_MAX];
    *was_there = viz_is_first_rank(world) && !viz_is_stream(path) && access(path, F_OK) == 0;
    if (*was_there && !(find_target(path, target) && unlink(target) == 0))
        return viz_fail(world, "cannot remove the old %s: %s", path, strerror(errno));
    return viz_agree(world, 0);
}
