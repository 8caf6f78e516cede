/* Writing a single NIfTI file. It is of version 1, which all tools read, unless that cannot hold the image. */
#include "io/deflate.h"
#include "io/frames.h"
#include "io/grids.h"
#include "io/nifti.h"
#include <math.h>

enum { BATCH_BYTES = 1 << 16, FIRST_COMPONENT_AXIS = 5 };

static bool is_colour(const VizRaster *raster)
{
    return raster->type == VIZ_UINT8 && (raster->width == 3 || raster->width == 4);
}

static void describe_samples(nifti_2_header *header, const VizRaster *raster)
{
    header->datatype = (int16_t)viz_nifti_datatype(raster->type);
    header->bitpix = (int16_t)(8 * viz_sample_bytes(raster->type));
    header->scl_slope = 1;
    header->dim[0] = raster->axis_count;
    for (int axis = 0; axis < 7; axis++) {
        header->dim[axis + 1] = axis < raster->axis_count ? raster->sizes[axis] : 1;
        header->pixdim[axis + 1] = 1;
    }
    if (is_colour(raster)) {
        header->datatype = raster->width == 3 ? DT_RGB24 : DT_RGBA32;
        header->bitpix = (int16_t)(8 * raster->width);
    } else if (raster->width > 1) {
        header->dim[0] = FIRST_COMPONENT_AXIS;
        header->dim[FIRST_COMPONENT_AXIS] = raster->width;
        /* Only under this name does ITK take a vector to be in the file's frame. */
        header->intent_code = viz_raster_holds_directions(raster) ? NIFTI_INTENT_DISPVECT : NIFTI_INTENT_VECTOR;
        if (raster->rank == 2) {
            header->intent_code = NIFTI_INTENT_GENMATRIX;
            header->intent_p1 = raster->shape[0];
            header->intent_p2 = raster->shape[1];
        }
    }
}

/* A quaternion cannot give any others. */
static bool has_right_angles(const VizOrientation *orientation)
{
    const double(*m)[3] = orientation->to_world;
    for (int a = 0, b = 2; a < 3; b = a++)
        if (fabs(m[0][a] * m[0][b] + m[1][a] * m[1][b] + m[2][a] * m[2][b]) >
            1e-4 * viz_spacing(orientation, a) * viz_spacing(orientation, b))
            return false;
    return true;
}

static void describe_place(nifti_2_header *header, const VizOrientation *orientation)
{
    nifti_dmat44 matrix = {0};
    for (int row = 0; row < 3; row++) {
        memcpy(matrix.m[row], orientation->to_world[row], sizeof orientation->to_world[row]);
        matrix.m[row][3] = orientation->origin[row];
    }
    for (int column = 0; column < 4; column++) {
        header->srow_x[column] = matrix.m[0][column];
        header->srow_y[column] = matrix.m[1][column];
        header->srow_z[column] = matrix.m[2][column];
    }
    double b, c, d, handedness;
    nifti_dmat44_to_quatern(matrix, &b, &c, &d, NULL, NULL, NULL, NULL, NULL, NULL, &handedness);
    header->quatern_b = b;
    header->quatern_c = c;
    header->quatern_d = d;
    header->qoffset_x = orientation->origin[0];
    header->qoffset_y = orientation->origin[1];
    header->qoffset_z = orientation->origin[2];
    header->pixdim[0] = handedness;
    for (int axis = 0; axis < 3; axis++)
        header->pixdim[axis + 1] = viz_spacing(orientation, axis);
    header->sform_code = NIFTI_XFORM_SCANNER_ANAT;
    header->qform_code = has_right_angles(orientation) ? NIFTI_XFORM_SCANNER_ANAT : NIFTI_XFORM_UNKNOWN;
}

/* Its sizes have 16 bits, and its floats must place the image to a thousandth of a sample. */
static bool fits_version_1(const nifti_2_header *header, const VizOrientation *orientation)
{
    for (int axis = 1; axis < 8; axis++)
        if (header->dim[axis] > INT16_MAX)
            return false;
    double least_spacing = fmin(fmin(header->pixdim[1], header->pixdim[2]), header->pixdim[3]);
    for (int axis = 0; axis < 3; axis++)
        if (!isnormal((float)header->pixdim[axis + 1]) ||
            fabs((float)orientation->origin[axis] - orientation->origin[axis]) > 1e-3 * least_spacing)
            return false;
    return true;
}

static void write_header(FILE *stream, const VizRaster *raster)
{
    nifti_2_header wide = {.sizeof_hdr = sizeof wide, .magic = "n+2\0\r\n\032\n"};
    describe_samples(&wide, raster);
    describe_place(&wide, raster->orientation);
    bool is_narrow = fits_version_1(&wide, raster->orientation);
    wide.vox_offset = (is_narrow ? sizeof(nifti_1_header) : sizeof wide) + VIZ_NIFTI_EXTENDER_BYTES;
    if (is_narrow) {
        nifti_1_header narrow = {.sizeof_hdr = sizeof narrow, .regular = 'r', .magic = "n+1"}, *to = &narrow;
        const nifti_2_header *from = &wide;
        VIZ_COPY_NIFTI_FIELDS()
        fwrite(&narrow, sizeof narrow, 1, stream);
    } else {
        fwrite(&wide, sizeof wide, 1, stream);
    }
    fwrite((char[VIZ_NIFTI_EXTENDER_BYTES]){0}, VIZ_NIFTI_EXTENDER_BYTES, 1, stream);
}

/* Each component is a volume of its own. */
static void write_planes(FILE *stream, const VizRaster *raster)
{
    size_t size = viz_sample_bytes(raster->type), stride = size * (size_t)raster->width;
    const char *end = (const char *)raster->data + viz_raster_bytes(raster);
    char batch[BATCH_BYTES];
    for (size_t offset = 0; offset < stride; offset += size)
        for (const char *sample = raster->data; sample < end && !ferror(stream);) {
            size_t filled = 0;
            for (; filled < sizeof batch && sample < end; filled += size, sample += stride)
                memcpy(batch + filled, sample + offset, size);
            fwrite(batch, 1, filled, stream);
        }
}

bool viz_nifti_write(VizWorld *world, FILE *stream, const VizRaster *raster)
{
    (void)world;
    write_header(stream, raster);
    if (raster->width == 1 || is_colour(raster))
        viz_write_samples(stream, raster);
    else
        write_planes(stream, raster);
    return true;
}

bool viz_nifti_write_gzip(VizWorld *world, FILE *stream, const VizRaster *raster)
{
    /* One stream for header and samples, since some viewers stop at the end of the first. */
    size_t room = 2 * sizeof(nifti_2_header) + viz_raster_bytes(raster);
    VizArray *plain = viz_array_new(world, VIZ_UINT8, 1, (int64_t)room), *packed = NULL;
    FILE *memory = plain ? fmemopen(plain->data, room, "wb") : NULL;
    if (memory) {
        setbuf(memory, NULL);
        viz_nifti_write(world, memory, raster);
        packed = viz_deflate(world, VIZ_AS_GZIP, plain->data, (size_t)ftello(memory));
        fclose(memory);
    } else {
        viz_fail_memory(world);
    }
    viz_array_release(plain);
    return viz_write_and_release(stream, packed);
}
