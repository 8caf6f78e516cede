/* What a file format provides. Adding one takes a file of its own and a row in the table of format.c. */
#pragma once
#include "data/image.h"
#include <stdio.h>

/* A file that is being read. It is a regular file, so it can be measured, mapped and read twice. */
typedef struct {
    const char *path;
    FILE *stream;
} VizInputFile;

/* What the program declared. A sequence has one axis. */
typedef struct {
    bool is_sequence;
    int dimension, components;
} VizWanted;

typedef enum {
    VIZ_AXIS_ANY,
    VIZ_AXIS_LIKELY_COMPONENTS, /* its kind is not a spatial one */
    VIZ_AXIS_COMPONENTS         /* it has no direction in the file's space */
} VizAxisRole;

/* A file's numbers, as they are stored. */
typedef struct {
    int axis_count;
    int64_t sizes[VIZ_MAX_AXES + 1];
    VizAxisRole roles[VIZ_MAX_AXES + 1];
    int component_axis; /* or -1; viz_match_axes sets it */

    VizArray *numbers;          /* of width 1 */
    VizOrientation orientation; /* of the other axes; it starts as the unit one */
    bool holds_directions;      /* a sample is a vector or a tensor in space, and not, say, a colour */
    double sample_frame[3][3];  /* takes such a vector to world space; it starts as the identity */
} VizContents;

/* Picks the component axis. False, with a message that gives both shapes, if the axes are not what is wanted. */
bool viz_match_axes(VizWorld *world, VizContents *contents, const VizWanted *wanted);

/* An array that is to be written. */
typedef struct {
    const void *data;
    VizSampleType type;
    int width, rank; /* an element's numbers; its rank and shape are as in a VizPort */
    const int *shape;
    int axis_count;
    const int64_t *sizes;
    bool is_grid;                      /* the axes are those of space, and not of a list */
    const VizOrientation *orientation; /* or NULL */
    const VizPort *table;              /* or NULL. A table has no `data`, but an array for each member. */
    const VizScalar *members;
} VizRaster;

/* How many elements it has. */
int64_t viz_raster_count(const VizRaster *raster);

/* A function that returns false has left a message, which does not name the file. All run in the C locale. */
typedef struct {
    const char *extension;
    /* Both are NULL if its bytes do not mark the format. A reader calls viz_match_axes before it reads much. */
    bool (*recognises)(const char *first_bytes, size_t count);
    bool (*read)(VizWorld *world, const VizInputFile *file, const VizWanted *wanted, VizContents *contents);
    /* Says whether it can hold a raster, from its width and its axes' number and kind. NULL if it holds any. */
    bool (*accepts)(VizWorld *world, const VizRaster *raster);
    bool holds_empty, holds_tables;
    /* It may leave errors in the stream for the caller to find. */
    bool (*write)(VizWorld *world, FILE *stream, const VizRaster *raster);
} VizFormat;

extern const VizFormat viz_nrrd_format, viz_png_format, viz_csv_format, viz_tsv_format, viz_txt_format;

/* NULL if no format reads a file that starts so. */
const VizFormat *viz_format_of_bytes(const char *first_bytes, size_t count);
/* An unknown extension gives CSV for a table, and otherwise NRRD. */
const VizFormat *viz_format_of_name(const char *path, bool is_table);
/* Whether there is nothing to write, in a format that cannot say so. */
bool viz_is_too_empty(const char *path, const VizRaster *raster);
