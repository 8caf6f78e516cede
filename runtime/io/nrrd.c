/* NRRD files: the way in to reading, and Teem's names for types and spaces. */
#include "io/nrrd.h"
#include <errno.h>
#include <fcntl.h>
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
    VizNrrdHeader header = {.nrrd = nrrdNew(), .io = nrrdIoStateNew(), .files = {VIZ_ATTACHED, .count = 1}};
    if (!header.nrrd || !header.io)
        viz_fail_memory(world);
    else if (viz_nrrd_parse_header(world, file, &header) && viz_nrrd_describe(world, header.nrrd, wanted, contents))
        contents->numbers = viz_nrrd_read_data(world, file, &header);
    if (header.io)
        nrrdIoStateNix(header.io);
    nrrdNuke(header.nrrd);
    free(header.list);
    unlock_teem(lock);
    return contents->numbers;
}

const VizFormat viz_nrrd_format = {
    .extension = ".nrrd",
    .recognises = recognises,
    .read = read_nrrd,
    .has_plain_axes = true,
    .writes_in_parts = true,
    .takes_zlib = true,
    .write = viz_nrrd_write,
};
