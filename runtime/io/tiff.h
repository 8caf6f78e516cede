/* The parts of the TIFF format. libtiff brings ten more libraries, so only a run that reads a TIFF file loads it. */
#pragma once
#include "io/grids.h"
#include <tiffio.h>

/* These came with version 4.5, whose headers are not needed to build. */
struct TIFFOpenOptions;
typedef int VizTiffHandler(TIFF *tiff, void *data, const char *module, const char *format, va_list arguments);

typedef struct {
    struct TIFFOpenOptions *(*new_options)(void);
    void (*free_options)(struct TIFFOpenOptions *options);
    void (*on_error)(struct TIFFOpenOptions *options, VizTiffHandler *handler, void *data);
    void (*on_warning)(struct TIFFOpenOptions *options, VizTiffHandler *handler, void *data);
    TIFF *(*open)(int descriptor, const char *name, const char *mode, struct TIFFOpenOptions *options);
    __typeof__(TIFFCleanup) *clean_up;
    __typeof__(TIFFGetFieldDefaulted) *get;
    __typeof__(TIFFSetField) *set;
    __typeof__(TIFFReadDirectory) *next_directory;
    __typeof__(TIFFLastDirectory) *is_last_directory;
    __typeof__(TIFFIsBigEndian) *is_big_endian;
    __typeof__(TIFFIsTiled) *is_tiled;
    __typeof__(TIFFGetStrileOffset) *block_offset;
    __typeof__(TIFFGetStrileByteCount) *block_bytes;
    __typeof__(TIFFReadEncodedStrip) *read_strip;
    __typeof__(TIFFReadEncodedTile) *read_tile;
} VizLibtiff;

/* An open file. A function that returns false has left a message. */
typedef struct {
    VizWorld *world;
    const VizInputFile *file;
    const VizLibtiff *library;
    TIFF *tiff;
    bool has_failed; /* libtiff has left a message since this was cleared */
} VizTiffFile;

/* tiff_library.c. A file that is closed, or that failed to open, may be closed again. */
bool viz_tiff_open(VizTiffFile *tiff);
void viz_tiff_close(VizTiffFile *tiff);
/* Leaves libtiff's message, if it gave one, after `problem`. */
bool viz_tiff_fail(VizTiffFile *tiff, const char *problem);

/* tiff_page.c: the current directory's image. Strips and tiles are both blocks. */
typedef struct {
    uint32_t width, height, block_width, block_height;
    uint16_t samples, bits, number_format, compression;
    bool is_planar, is_tiled, has_palette;
    VizSampleType type; /* of the numbers once they are unpacked */
} VizTiffPage;

bool viz_tiff_describe_page(VizTiffFile *tiff, VizTiffPage *page);
/* Checks that the file holds the blocks. `*run` is where plain numbers must start to go on from those of earlier pages,
 * and moves to where these end; it becomes -1 if they are not such. */
bool viz_tiff_check_page(VizTiffFile *tiff, const VizTiffPage *page, int64_t *run);
/* Decodes all its numbers, a plane after another if it has planes. */
bool viz_tiff_read_page(VizTiffFile *tiff, const VizTiffPage *page, char *to);

/* tiff_write.c */
bool viz_tiff_write(VizWorld *world, FILE *stream, const VizRaster *raster);
