/* NIfTI 1 and 2, and Analyze, their forerunner. libnifti2 serves for headers only: its reader of samples turns NaN into
 * 0, and may take them from another file than the one that was named. */
#pragma once
#include "io/format.h"
#include <nifti2_io.h>

/* The fields that both versions have, and that we use, but for the arrays. */
/* clang-format off */
#define VIZ_NIFTI_FIELDS(X) \
    X(datatype) X(bitpix) X(vox_offset) X(scl_slope) X(scl_inter) X(intent_code) X(intent_p1) X(intent_p2) \
    X(qform_code) X(sform_code) X(quatern_b) X(quatern_c) X(quatern_d) X(qoffset_x) X(qoffset_y) X(qoffset_z)
/* clang-format on */

/* Copies them, with the arrays, from a header of one version to one of the other. */
#define VIZ_COPY_NIFTI_FIELD(name) to->name = from->name;
#define VIZ_COPY_NIFTI_FIELDS() \
    VIZ_NIFTI_FIELDS(VIZ_COPY_NIFTI_FIELD) \
    for (int i = 0; i < 8; i++) { \
        to->dim[i] = from->dim[i]; \
        to->pixdim[i] = from->pixdim[i]; \
    } \
    for (int i = 0; i < 4; i++) { \
        to->srow_x[i] = from->srow_x[i]; \
        to->srow_y[i] = from->srow_y[i]; \
        to->srow_z[i] = from->srow_z[i]; \
    }

/* After a header, these say whether it has extensions. */
enum { VIZ_NIFTI_EXTENDER_BYTES = 4 };

int viz_nifti_datatype(VizSampleType type);

/* nifti_write.c */
bool viz_nifti_write(VizWorld *world, FILE *stream, const VizRaster *raster);
bool viz_nifti_write_gzip(VizWorld *world, FILE *stream, const VizRaster *raster);
