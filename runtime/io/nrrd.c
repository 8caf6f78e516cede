/* NRRD files: the way in to reading, and all of writing, which needs no library. */
#include "io/nrrd.h"
#include "io/deflate.h"
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <pthread.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

static const int nrrd_types[] = {
    [VIZ_INT8] = nrrdTypeChar,     [VIZ_UINT8] = nrrdTypeUChar,   [VIZ_INT16] = nrrdTypeShort,
    [VIZ_UINT16] = nrrdTypeUShort, [VIZ_INT32] = nrrdTypeInt,     [VIZ_UINT32] = nrrdTypeUInt,
    [VIZ_INT64] = nrrdTypeLLong,   [VIZ_UINT64] = nrrdTypeULLong, [VIZ_FLOAT] = nrrdTypeFloat,
    [VIZ_DOUBLE] = nrrdTypeDouble,
};

static const struct {
    int space, with_time;
} nrrd_spaces[] = {
    [VIZ_FRAME_RAS] = {nrrdSpaceRightAnteriorSuperior, nrrdSpaceRightAnteriorSuperiorTime},
    [VIZ_FRAME_LAS] = {nrrdSpaceLeftAnteriorSuperior, nrrdSpaceLeftAnteriorSuperiorTime},
    [VIZ_FRAME_LPS] = {nrrdSpaceLeftPosteriorSuperior, nrrdSpaceLeftPosteriorSuperiorTime},
};

/* Teem keeps its errors in a global, so two threads that fail at once would crash. Other Viz libraries in the process
 * share that global but no name of ours, so all also lock the one file that is this process's alone. */
static pthread_mutex_t teem_lock = PTHREAD_MUTEX_INITIALIZER;

static int lock_teem(void)
{
    pthread_mutex_lock(&teem_lock);
    int process = open("/proc/self", O_RDONLY | O_CLOEXEC);
    if (process >= 0)
        TEMP_FAILURE_RETRY(flock(process, LOCK_EX));
    return process;
}

static void unlock_teem(int process)
{
    if (process >= 0) {
        flock(process, LOCK_UN); /* closing would not do, if the host has forked meanwhile */
        close(process);
    }
    pthread_mutex_unlock(&teem_lock);
}

bool viz_type_of_nrrd(int nrrd_type, VizSampleType *type)
{
    for (*type = VIZ_INT8; *type <= VIZ_DOUBLE; ++*type)
        if (nrrd_types[*type] == nrrd_type)
            return true;
    return false;
}

VizFrame viz_frame_of_nrrd(int space)
{
    for (VizFrame frame = VIZ_FRAME_RAS; frame <= VIZ_FRAME_LPS; frame++)
        if (space == nrrd_spaces[frame].space || space == nrrd_spaces[frame].with_time)
            return frame;
    return VIZ_FRAME_UNKNOWN;
}

int viz_nrrd_type(VizSampleType type)
{
    return nrrd_types[type];
}

int viz_nrrd_space(const VizRaster *raster)
{
    return raster->axis_count == 3 ? nrrd_spaces[raster->orientation->frame].space : nrrdSpaceUnknown;
}

bool viz_fail_in_teem(VizWorld *world, const char *problem)
{
    /* Each line is "[nrrd] function: message", and the innermost is last. */
    char *report = biffGetDone(NRRD);
    char *cause = NULL, *rest = report;
    for (char *line; (line = strsep(&rest, "\n"));)
        if (strstr(line, ": "))
            cause = strstr(line, ": ") + 2;
    for (char *character = cause; character && *character; character++)
        if ((unsigned char)*character < ' ')
            *character = '?';
    viz_fail(world, "%s: %.400s", problem, cause ? cause : "Teem gives no reason");
    free(report);
    return false;
}

static bool recognises(const VizFileStart *start)
{
    return strncmp(viz_first_text(start).next, "NRRD", 4) == 0;
}

static bool read_nrrd(VizWorld *world, const VizInputFile *file, const VizWanted *wanted, VizContents *contents)
{
    int lock = lock_teem();
    VizNrrdHeader header = {.nrrd = nrrdNew(), .io = nrrdIoStateNew()};
    if (!header.nrrd || !header.io)
        viz_fail_memory(world);
    else if (viz_nrrd_parse_header(world, file, &header) && viz_nrrd_describe(world, header.nrrd, wanted, contents))
        contents->numbers = viz_nrrd_read_data(world, file, &header);
    if (header.io)
        nrrdIoStateNix(header.io);
    nrrdNuke(header.nrrd);
    unlock_teem(lock);
    return contents->numbers;
}

const char *viz_nrrd_component_kind(const VizRaster *raster)
{
    static const char *const vectors[] = {[2] = "2-vector", [3] = "3-vector", [4] = "4-vector"};
    static const char *const matrices[] = {[2] = "2D-matrix", [3] = "3D-matrix"};
    if (raster->rank == 1 && raster->width <= 4)
        return vectors[raster->width];
    if (raster->rank == 2 && raster->shape[0] == raster->shape[1] && raster->shape[0] <= 3)
        return matrices[raster->shape[0]];
    return "list";
}

/* Each of these returns how many bytes it wrote. */

static int write_vector(FILE *stream, const double numbers[3], int count)
{
    int length = 0;
    for (int i = 0; i < count && i < 3; i++)
        length += fprintf(stream, "%s%.17g", i ? "," : " (", numbers[i]);
    return length + fprintf(stream, ")");
}

static int write_orientation(FILE *stream, const VizRaster *raster)
{
    const VizOrientation *orientation = raster->orientation;
    int dimension = raster->axis_count;
    int length = viz_nrrd_space(raster) != nrrdSpaceUnknown
                     ? fprintf(stream, "space: %s\n", airEnumStr(nrrdSpace, viz_nrrd_space(raster)))
                     : fprintf(stream, "space dimension: %d\n", dimension);
    length += fprintf(stream, "space directions:%s", raster->width > 1 ? " none" : "");
    for (int axis = 0; axis < dimension; axis++) {
        const double(*m)[3] = orientation->to_world;
        length += write_vector(stream, (double[]){m[0][axis], m[1][axis], m[2][axis]}, dimension);
    }
    length += fprintf(stream, "\nspace origin:");
    length += write_vector(stream, orientation->origin, dimension);
    return length + fprintf(stream, "\n");
}

static int write_axes(FILE *stream, const VizRaster *raster)
{
    bool has_components = raster->width > 1;
    int length = fprintf(stream, "dimension: %d\nsizes:", raster->axis_count + has_components);
    if (has_components)
        length += fprintf(stream, " %d", raster->width);
    for (int axis = 0; axis < raster->axis_count; axis++)
        length += fprintf(stream, " %" PRId64, raster->sizes[axis]);
    length += fprintf(stream, "\nkinds:");
    if (has_components)
        length += fprintf(stream, " %s", viz_nrrd_component_kind(raster));
    for (int axis = 0; axis < raster->axis_count; axis++)
        length += fprintf(stream, raster->is_grid ? " space" : " list");
    return length + fprintf(stream, "\n");
}

static bool write_nrrd(VizWorld *world, FILE *stream, const VizRaster *raster)
{
    int length = fprintf(stream, "NRRD0004\ntype: %s\n", airEnumStr(nrrdType, nrrd_types[raster->type]));
    length += write_axes(stream, raster);
    if (raster->orientation)
        length += write_orientation(stream, raster);
    bool compresses = world->encoding == VIZ_ZLIB;
    length += fprintf(stream, "endian: %s\nencoding: %s\n#", airEnumStr(airEndian, airMyEndian()),
                      compresses ? "gzip" : "raw");
    /* A comment of blanks aligns the data, so that the file can be mapped. */
    fprintf(stream, "%*s\n\n", (int)(-(unsigned)(length + 2) % VIZ_BUFFER_MARGIN), "");
    if (compresses)
        return viz_write_and_release(stream, viz_deflate(world, VIZ_AS_GZIP, raster->data, viz_raster_bytes(raster)));
    viz_write_samples(stream, raster);
    return true;
}

const VizFormat viz_nrrd_format = {
    .extension = ".nrrd",
    .recognises = recognises,
    .read = read_nrrd,
    .write = write_nrrd,
};
