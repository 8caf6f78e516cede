/* The parts of the NRRD format. Teem parses headers and decompresses; everything here that takes its structs runs under
 * the lock in nrrd.c. */
#pragma once
#include "io/format.h"
#include <teem/nrrd.h>

typedef struct {
    Nrrd *nrrd; /* it never holds data */
    NrrdIoState *io;
    int64_t data_offset; /* where the header ends */
} VizNrrdHeader;

/* nrrd_header.c. It fills in all of `contents` but the numbers. */
bool viz_nrrd_read_header(VizWorld *world, const VizInputFile *file, const VizWanted *wanted, VizNrrdHeader *header,
                          VizContents *contents);
/* nrrd_data.c */
VizArray *viz_nrrd_read_data(VizWorld *world, const VizInputFile *file, const VizNrrdHeader *header);

/* nrrd.c. It leaves the innermost cause of Teem's pending error as the message, after `problem`, and returns false. */
bool viz_fail_in_teem(VizWorld *world, const char *problem);
/* False for Teem's opaque blocks. */
bool viz_type_of_nrrd(int nrrd_type, VizSampleType *type);
VizFrame viz_frame_of_nrrd(int space);
