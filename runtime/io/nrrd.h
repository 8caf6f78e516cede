/* The parts of the NRRD format. Teem parses the fields that describe the samples; whatever has it read runs under the
 * lock in nrrd.c. */
#pragma once
#include "io/format.h"
#include "io/series.h"
#include <teem/nrrd.h>

typedef struct {
    Nrrd *nrrd; /* it never holds data */
    NrrdIoState *io;
    VizSampleType type;
    int64_t data_offset; /* where the header ends */
    int64_t line_skip, byte_skip;
    VizSeries files;
    char *list; /* the text of `files.list`, which the header's owner frees */
} VizNrrdHeader;

/* Teem quotes a bad value in a buffer of 1025 bytes, and aborts the process if it does not fit. */
enum { VIZ_LONGEST_NRRD_FIELD = 768 };
typedef char VizNrrdLine[VIZ_LONGEST_NRRD_FIELD + 1];

/* The text of a header, by Teem's numbers for fields. */
typedef struct {
    VizWorld *world;
    VizNrrdLine values[NRRD_FIELD_MAX + 1];
    bool has_started, has[NRRD_FIELD_MAX + 1];
    FILE *list; /* takes the lines that follow `data file: LIST` */
} VizNrrdFields;

/* nrrd_fields.c */
bool viz_nrrd_parse_header(VizWorld *world, const VizInputFile *file, VizNrrdHeader *header);
bool viz_nrrd_uses_field(int field);
/* nrrd_text.c. It leaves the stream at the header's end. */
bool viz_nrrd_take_lines(VizNrrdFields *fields, FILE *stream);
/* Passes so many lines, with any system's ends. False if there are fewer. */
bool viz_nrrd_skip_lines(FILE *stream, int64_t count);
/* nrrd_files.c. It plans `header->files` from the value of the field `data file`. */
bool viz_nrrd_lists_files(const char *value);
bool viz_nrrd_plan_files(VizWorld *world, const char *value, VizNrrdHeader *header);
/* nrrd_header.c. It fills in all of `contents` but the numbers. */
bool viz_nrrd_describe(VizWorld *world, const Nrrd *nrrd, const VizWanted *wanted, VizContents *contents);
/* nrrd_data.c */
VizArray *viz_nrrd_read_data(VizWorld *world, const VizInputFile *file, const VizNrrdHeader *header);

/* nrrd_memory.c. An empty raster leaves the Nrrd with no axes and no data. */
bool viz_nrrd_copy_contents(VizWorld *world, const Nrrd *nrrd, const VizWanted *wanted, VizContents *contents);
bool viz_nrrd_fill(VizWorld *world, Nrrd *nrrd, const VizRaster *raster);

/* nrrd.c. It leaves the innermost cause of Teem's pending error as the message, after `problem`, and returns false. */
bool viz_fail_in_teem(VizWorld *world, const char *problem);
/* False for Teem's opaque blocks. */
bool viz_type_of_nrrd(int nrrd_type, VizSampleType *type);
VizFrame viz_frame_of_nrrd(int space);
int viz_nrrd_type(VizSampleType type);
/* Of a raster with an orientation; nrrdSpaceUnknown if it has no anatomical frame. */
int viz_nrrd_space(const VizRaster *raster);

/* nrrd_write.c */
const char *viz_nrrd_component_kind(const VizRaster *raster);
bool viz_nrrd_write(VizWorld *world, FILE *stream, const VizRaster *raster);
