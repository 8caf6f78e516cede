/* Loading libtiff, and opening a file with it. */
#include "io/tiff.h"
#include <dlfcn.h>
#include <pthread.h>
#include <stddef.h>
#include <unistd.h>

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
        {"TIFFFdOpenExt", offsetof(VizLibtiff, open)},
        {"TIFFCleanup", offsetof(VizLibtiff, clean_up)},
        {"TIFFGetFieldDefaulted", offsetof(VizLibtiff, get)},
        {"TIFFSetField", offsetof(VizLibtiff, set)},
        {"TIFFReadDirectory", offsetof(VizLibtiff, next_directory)},
        {"TIFFLastDirectory", offsetof(VizLibtiff, is_last_directory)},
        {"TIFFIsBigEndian", offsetof(VizLibtiff, is_big_endian)},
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
    char message[256];
    vsnprintf(message, sizeof message, format, arguments);
    if (!tiff->has_failed)
        viz_fail(tiff->world, "%s", message);
    tiff->has_failed = true;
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
    return tiff->has_failed ? viz_fail_within(tiff->world, "%s", problem) : viz_fail(tiff->world, "%s", problem);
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
    int descriptor = fileno(tiff->file->stream);
    lseek(descriptor, 0, SEEK_SET);
    /* "c" leaves the strips as they are stored, and "m" reads them straight into their place. */
    tiff->tiff = library.open(descriptor, "TIFF", "rcm", options);
    library.free_options(options);
    return tiff->tiff || viz_tiff_fail(tiff, "its first directory is cut short or corrupt");
}

void viz_tiff_close(VizTiffFile *tiff)
{
    if (tiff->tiff)
        library.clean_up(tiff->tiff);
    tiff->tiff = NULL;
}
