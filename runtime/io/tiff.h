/* The parts of the TIFF format. libtiff brings ten more libraries, so only a run that reads a TIFF file loads it. */
#pragma once
#include "data/text.h"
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
    TIFF *(*open)(const char *name, const char *mode, thandle_t client, TIFFReadWriteProc read, TIFFReadWriteProc write,
                  TIFFSeekProc seek, TIFFCloseProc close, TIFFSizeProc size, TIFFMapFileProc map,
                  TIFFUnmapFileProc unmap, struct TIFFOpenOptions *options);
    __typeof__(TIFFCleanup) *clean_up;
    __typeof__(TIFFGetFieldDefaulted) *get;
    __typeof__(TIFFSetField) *set;
    __typeof__(TIFFReadDirectory) *next_directory;
    __typeof__(TIFFCurrentDirOffset) *directory_offset;
    __typeof__(TIFFSetSubDirectory) *go_to_directory;
    __typeof__(TIFFLastDirectory) *is_last_directory;
    __typeof__(TIFFIsBigEndian) *is_big_endian;
    __typeof__(TIFFIsCODECConfigured) *has_codec;
    __typeof__(TIFFIsTiled) *is_tiled;
    __typeof__(TIFFGetStrileOffset) *block_offset;
    __typeof__(TIFFGetStrileByteCount) *block_bytes;
    __typeof__(TIFFReadEncodedStrip) *read_strip;
    __typeof__(TIFFReadEncodedTile) *read_tile;
} VizLibtiff;

/* An open file, which one thread uses. A function that returns false has left a message, unless it says otherwise. */
typedef struct {
    VizWorld *world;
    const VizInputFile *file;
    const VizLibtiff *library;
    TIFF *tiff;
    uint64_t position;
    double least_length; /* that the pages which have been checked need */
    char error[256];     /* libtiff's first message since this was emptied */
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
    bool is_planar, is_tiled, has_palette, is_ycbcr;
    VizSampleType type; /* of the numbers once they are unpacked */
    uint64_t directory; /* its offset */
} VizTiffPage;

bool viz_tiff_describe_page(VizTiffFile *tiff, VizTiffPage *page);
/* Checks that the file holds the blocks. `*run` is where plain numbers must start to go on from those of earlier pages,
 * and moves to where these end; it becomes -1 if they are not such. */
bool viz_tiff_check_page(VizTiffFile *tiff, const VizTiffPage *page, int64_t *run);
/* These two leave no message but in `error`. Decoding gives every `step`-th block from `first` on its place among the
 * page's numbers, where one plane follows another. */
bool viz_tiff_turn_to(VizTiffFile *tiff, const VizTiffPage *page);
bool viz_tiff_decode_blocks(VizTiffFile *tiff, const VizTiffPage *page, int64_t first, int64_t step, char *to);

/* tiff_metadata.c: what ImageJ, tifffile, OME or MetaMorph says of the pages, in the first one's tags. */
typedef enum { VIZ_CHANNEL, VIZ_SLICE, VIZ_FRAME, VIZ_STACK_AXES } VizStackAxis;

/* Directories that hold one plane after another. */
typedef struct {
    int64_t directory, plane, count;
} VizPlaneRun;

typedef struct {
    enum { VIZ_PLAIN_TIFF, VIZ_COUNTED_TIFF, VIZ_OME_TIFF } kind; /* the second holds its planes in their order */
    double spacing[3];
    int64_t sizes[VIZ_STACK_AXES];
    VizStackAxis order[VIZ_STACK_AXES]; /* of the planes' numbers, the fastest first */
    int64_t plane_count;                /* that this file should hold */
    VizText runs;                       /* OME's, as VizPlaneRuns in the order of their directories */
} VizTiffMetadata;

/* The caller frees `runs`, even after a failure. */
bool viz_tiff_read_metadata(const VizTiffFile *tiff, VizTiffMetadata *metadata);
extern const char viz_stack_letters[VIZ_STACK_AXES + 1];
/* Either gives 1 for a number that is missing or makes no sense. */
double viz_tiff_size_in(const char *text);
int64_t viz_tiff_count_in(const char *text);
/* How many of `x_unit` make a `unit`, or 1 if either is missing or no length. Each ends with its line. */
double viz_tiff_unit_ratio(const char *unit, const char *x_unit);

/* tiff_ome.c */
bool viz_read_ome(const VizTiffFile *tiff, const char *description, VizTiffMetadata *metadata);
/* The number of the plane that OME puts in a directory, or -1. */
int64_t viz_ome_plane(const VizTiffMetadata *metadata, int64_t directory);

/* tiff_write.c */
bool viz_tiff_write(VizWorld *world, FILE *stream, const VizRaster *raster);
