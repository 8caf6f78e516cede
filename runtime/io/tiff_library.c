/* Loading libtiff, and opening a file with it. */
#include "io/tiff.h"
#include <dlfcn.h>
#include <pthread.h>
#include <stddef.h>
#include <sys/mman.h>

static VizLibtiff library;
static char loading_error[256];

static void load_library(void)
{
    static const struct {
        const char *name;
        size_t offset;
    } functions[] = {
        {"TIFFOpenOptionsAlloc", offsetof(VizLibtiff, new_options)},
        {"TIFFOpenOptionsFree", offsetof(VizLibtiff, free_options)},
        {"TIFFOpenOptionsSetErrorHandlerExtR", offsetof(VizLibtiff, on_error)},
        {"TIFFOpenOptionsSetWarningHandlerExtR", offsetof(VizLibtiff, on_warning)},
        {"TIFFClientOpenExt", offsetof(VizLibtiff, open)},
        {"TIFFCleanup", offsetof(VizLibtiff, clean_up)},
        {"TIFFGetFieldDefaulted", offsetof(VizLibtiff, get)},
        {"TIFFSetField", offsetof(VizLibtiff, set)},
        {"TIFFReadDirectory", offsetof(VizLibtiff, next_directory)},
        {"TIFFCurrentDirOffset", offsetof(VizLibtiff, directory_offset)},
        {"TIFFSetSubDirectory", offsetof(VizLibtiff, go_to_directory)},
        {"TIFFLastDirectory", offsetof(VizLibtiff, is_last_directory)},
        {"TIFFIsBigEndian", offsetof(VizLibtiff, is_big_endian)},
        {"TIFFIsCODECConfigured", offsetof(VizLibtiff, has_codec)},
        {"TIFFIsTiled", offsetof(VizLibtiff, is_tiled)},
        {"TIFFGetStrileOffset", offsetof(VizLibtiff, block_offset)},
        {"TIFFGetStrileByteCount", offsetof(VizLibtiff, block_bytes)},
        {"TIFFReadEncodedStrip", offsetof(VizLibtiff, read_strip)},
        {"TIFFReadEncodedTile", offsetof(VizLibtiff, read_tile)},
    };
    void *handle = dlopen("libtiff.so.6", RTLD_LAZY | RTLD_LOCAL);
    for (size_t i = 0; i < sizeof functions / sizeof *functions; i++) {
        void *function = handle ? dlsym(handle, functions[i].name) : NULL;
        if (!function) {
            snprintf(loading_error, sizeof loading_error, "%s", dlerror());
            return;
        }
        memcpy((char *)&library + functions[i].offset, &function, sizeof function);
    }
}

/* The first error is the cause of the others. */
static int note_error(TIFF *handle, void *data, const char *module, const char *format, va_list arguments)
{
    (void)handle;
    (void)module;
    VizTiffFile *tiff = data;
    if (!tiff->error[0])
        vsnprintf(tiff->error, sizeof tiff->error, format, arguments);
    return 1;
}

static int ignore_warning(TIFF *handle, void *data, const char *module, const char *format, va_list arguments)
{
    (void)handle;
    (void)data;
    (void)module;
    (void)format;
    (void)arguments;
    return 1;
}

bool viz_tiff_fail(VizTiffFile *tiff, const char *problem)
{
    return viz_fail(tiff->world, "%s%s%s", problem, tiff->error[0] ? ": " : "", tiff->error);
}

/* libtiff's own procedures share one position in the file between threads. */

static tmsize_t read_bytes(thandle_t client, void *to, tmsize_t count)
{
    VizTiffFile *tiff = client;
    if (tiff->position > (uint64_t)tiff->file->length ||
        !viz_read_at(tiff->file, (int64_t)tiff->position, to, (size_t)count))
        return -1;
    tiff->position += (uint64_t)count;
    return count;
}

static toff_t file_length(thandle_t client)
{
    return (toff_t)((VizTiffFile *)client)->file->length;
}

static toff_t seek(thandle_t client, toff_t offset, int whence)
{
    VizTiffFile *tiff = client;
    return tiff->position = offset + (whence == SEEK_CUR ? tiff->position : whence == SEEK_END ? file_length(tiff) : 0);
}

static int leave_open(thandle_t client)
{
    (void)client;
    return 0;
}

static int map_file(thandle_t client, void **start, toff_t *length)
{
    *length = file_length(client);
    void *mapped = mmap(NULL, *length, PROT_READ, MAP_PRIVATE, fileno(((VizTiffFile *)client)->file->stream), 0);
    *start = mapped == MAP_FAILED ? NULL : mapped;
    return *start != NULL;
}

static void unmap_file(thandle_t client, void *start, toff_t length)
{
    (void)client;
    munmap(start, length);
}

bool viz_tiff_open(VizTiffFile *tiff)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_library);
    tiff->library = &library;
    if (loading_error[0])
        return viz_fail(tiff->world, "reading TIFF needs libtiff 4.5 or later: %s", loading_error);
    struct TIFFOpenOptions *options = library.new_options();
    if (!options)
        return viz_fail_memory(tiff->world);
    library.on_error(options, note_error, tiff);
    library.on_warning(options, ignore_warning, NULL);
    /* "c" leaves the strips as they are stored. Nothing is written, but libtiff wants a procedure for it. */
    tiff->tiff = library.open("TIFF", "rc", tiff, read_bytes, read_bytes, seek, leave_open, file_length, map_file,
                              unmap_file, options);
    library.free_options(options);
    return tiff->tiff || viz_tiff_fail(tiff, "its first directory is cut short or corrupt");
}

void viz_tiff_close(VizTiffFile *tiff)
{
    if (tiff->tiff)
        library.clean_up(tiff->tiff);
    tiff->tiff = NULL;
}
