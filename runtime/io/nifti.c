/* Reading NIfTI files: single or in pairs, plain or gzipped. */
#include "io/nifti.h"
#include "device/device.h"
#include "io/deflate.h"
#include "io/grids.h"
#include "io/payload.h"
#include <ctype.h>
#include <inttypes.h>
#include <math.h>

enum { MOST_START_BYTES = 1 << 14, BATCH = 1024, TASK_NUMBERS = 64 * BATCH };

static const struct {
    int datatype;
    VizSampleType type;
    int width;
} datatypes[] = {
    {DT_INT8, VIZ_INT8, 1},       {DT_UINT8, VIZ_UINT8, 1},       {DT_INT16, VIZ_INT16, 1}, {DT_UINT16, VIZ_UINT16, 1},
    {DT_INT32, VIZ_INT32, 1},     {DT_UINT32, VIZ_UINT32, 1},     {DT_INT64, VIZ_INT64, 1}, {DT_UINT64, VIZ_UINT64, 1},
    {DT_FLOAT32, VIZ_FLOAT, 1},   {DT_FLOAT64, VIZ_DOUBLE, 1},    {DT_RGB24, VIZ_UINT8, 3}, {DT_RGBA32, VIZ_UINT8, 4},
    {DT_COMPLEX64, VIZ_FLOAT, 2}, {DT_COMPLEX128, VIZ_DOUBLE, 2},
};

int viz_nifti_datatype(VizSampleType type)
{
    size_t i = 0;
    while (datatypes[i].type != type)
        i++;
    return datatypes[i].datatype;
}

typedef union {
    nifti_1_header one;
    nifti_2_header two;
} StoredHeader;

typedef struct {
    nifti_2_header fields;
    int64_t bytes;
    bool is_big_endian, is_gzipped, is_pair;
} Header;

/* Gives how many bytes of it there are. */
static size_t take_stored(const char *bytes, size_t count, StoredHeader *stored)
{
    *stored = (StoredHeader){0};
    if (viz_is_gzip(bytes, count))
        return viz_inflate_start(bytes, count, stored, sizeof *stored);
    memcpy(stored, bytes, count < sizeof *stored ? count : sizeof *stored);
    return count;
}

/* A header starts with its own size. */
static bool is_header_size(uint32_t size)
{
    return size == sizeof(nifti_1_header) || size == sizeof(nifti_2_header);
}

static bool recognises(const VizFileStart *start)
{
    StoredHeader stored;
    take_stored(start->bytes, start->count, &stored);
    uint32_t size = (uint32_t)stored.one.sizeof_hdr;
    return is_header_size(size) || is_header_size(__builtin_bswap32(size));
}

static void widen_header(nifti_2_header *to, nifti_1_header *from)
{
    /* It is a float here, and an integer there. */
    from->vox_offset = fabsf(from->vox_offset) < 0x1p62F ? from->vox_offset : -1;
    VIZ_COPY_NIFTI_FIELDS()
    memcpy(to->magic, from->magic, sizeof from->magic);
}

static bool read_header(VizWorld *world, const VizInputFile *file, Header *header)
{
    size_t count;
    char *bytes = viz_read_start(world, file, MOST_START_BYTES, &count);
    if (!bytes)
        return false;
    StoredHeader stored;
    *header = (Header){.is_gzipped = viz_is_gzip(bytes, count)};
    count = take_stored(bytes, count, &stored);
    free(bytes);

    uint32_t size = (uint32_t)stored.one.sizeof_hdr;
    bool is_swapped = !is_header_size(size);
    size = is_swapped ? __builtin_bswap32(size) : size;
    if (!is_header_size(size) || count < size)
        return viz_fail(world, "it does not start with a whole NIfTI header");
    if (is_swapped)
        swap_nifti_header(&stored, size == sizeof stored.one ? 1 : 2);
    if (size == sizeof stored.one)
        widen_header(&header->fields, &stored.one);
    else
        header->fields = stored.two;
    header->bytes = size;
    header->is_big_endian = is_swapped != VIZ_IS_BIG_ENDIAN;
    header->is_pair = !NIFTI_VERSION(header->fields) || !NIFTI_ONEFILE(header->fields);
    /* Analyze has other things in these places. */
    if (!NIFTI_VERSION(header->fields))
        header->fields.qform_code = header->fields.sform_code = header->fields.intent_code = 0;
    return true;
}

/* The axes after the third are the components. */
static bool describe_grid(VizWorld *world, const nifti_2_header *fields, VizGrid *grid, VizSampleType *type)
{
    size_t row = 0;
    while (row < sizeof datatypes / sizeof *datatypes && datatypes[row].datatype != fields->datatype)
        row++;
    if (row == sizeof datatypes / sizeof *datatypes)
        return viz_fail(world, "samples of datatype %d (%s) are not read", fields->datatype,
                        nifti_datatype_string(fields->datatype));
    *type = datatypes[row].type;
    if (fields->dim[0] < 1 || fields->dim[0] > 7)
        return viz_fail(world, "its header gives %" PRId64 " axes, and not 1 to 7", fields->dim[0]);
    int64_t sizes[7];
    for (int axis = 0; axis < 7; axis++) {
        sizes[axis] = axis < fields->dim[0] ? fields->dim[axis + 1] : 1;
        /* Some writers count an axis that they do not use, and leave its size 0. */
        sizes[axis] += axis >= 3 && sizes[axis] == 0;
        if (sizes[axis] < 1)
            return viz_fail(world, "its header gives axis %d the size %" PRId64, axis, sizes[axis]);
    }
    *grid = (VizGrid){fields->dim[0] < 3 ? (int)fields->dim[0] : 3, {sizes[0], sizes[1], sizes[2]}, 1, 3};
    if (!viz_count_numbers(world, sizes + 3, 4, &grid->components))
        return false;
    if (datatypes[row].width == 1)
        return true;
    if (grid->components > 1)
        return viz_fail(world, "it holds a series of %s volumes, which is two axes of components",
                        nifti_datatype_string(fields->datatype));
    grid->components = datatypes[row].width;
    grid->axes_within_component = 0;
    return true;
}

static void orient(const nifti_2_header *fields, VizOrientation *orientation)
{
    double spacing[3];
    for (int axis = 0; axis < 3; axis++)
        spacing[axis] = orientation->to_world[axis][axis] =
            fields->pixdim[axis + 1] ? fabs(fields->pixdim[axis + 1]) : 1;
    if (fields->sform_code <= 0 && fields->qform_code <= 0)
        return;
    nifti_dmat44 matrix = nifti_quatern_to_dmat44(fields->quatern_b, fields->quatern_c, fields->quatern_d,
                                                  fields->qoffset_x, fields->qoffset_y, fields->qoffset_z, spacing[0],
                                                  spacing[1], spacing[2], fields->pixdim[0]);
    for (int column = 0; fields->sform_code > 0 && column < 4; column++) {
        matrix.m[0][column] = fields->srow_x[column];
        matrix.m[1][column] = fields->srow_y[column];
        matrix.m[2][column] = fields->srow_z[column];
    }
    for (int row = 0; row < 3; row++) {
        memcpy(orientation->to_world[row], matrix.m[row], sizeof orientation->to_world[row]);
        orientation->origin[row] = matrix.m[row][3];
    }
    orientation->frame = VIZ_FRAME_RAS;
}

static void describe_samples(int intent, VizSampleType type, int64_t components, VizContents *contents)
{
    /* FSL and MRtrix give no intent, and each has an order of its own. */
    contents->packing = intent == NIFTI_INTENT_SYMMATRIX ? VIZ_LOWER_TRIANGLE : VIZ_UNKNOWN_PACKING;
    contents->holds_directions =
        viz_sample_is_real(type) &&
        (intent == NIFTI_INTENT_DISPVECT || (intent == NIFTI_INTENT_VECTOR && components == 3) ||
         intent == NIFTI_INTENT_GENMATRIX || intent == NIFTI_INTENT_SYMMATRIX);
}

typedef struct {
    const VizArray *stored;
    VizArray *scaled;
    double slope, intercept;
} Scaling;

static void scale_some(void *context, int64_t task, int thread)
{
    (void)thread;
    const Scaling *scaling = context;
    const VizArray *stored = scaling->stored, *scaled = scaling->scaled;
    for (int64_t first = task * TASK_NUMBERS; first < (task + 1) * TASK_NUMBERS && first < stored->length;
         first += BATCH) {
        double values[BATCH];
        int64_t count = stored->length - first < BATCH ? stored->length - first : BATCH;
        viz_samples_cast(values, VIZ_DOUBLE, viz_element_at(stored, first), stored->type, count);
        for (int64_t i = 0; i < count; i++)
            values[i] = values[i] * scaling->slope + scaling->intercept;
        viz_samples_cast((char *)viz_element_at(scaled, first), scaled->type, values, VIZ_DOUBLE, count);
    }
}

static bool is_scaled(const nifti_2_header *fields)
{
    bool is_colour = fields->datatype == DT_RGB24 || fields->datatype == DT_RGBA32;
    return !is_colour && isnormal(fields->scl_slope) && (fields->scl_slope != 1 || isnormal(fields->scl_inter));
}

/* Consumes `stored`, or passes on its failure. */
static VizArray *scale(VizWorld *world, const nifti_2_header *fields, VizArray *stored)
{
    if (!stored || !is_scaled(fields))
        return stored;
    Scaling scaling = {stored, NULL, fields->scl_slope, isfinite(fields->scl_inter) ? fields->scl_inter : 0};
    VizDevice *device = viz_device(world);
    VizSampleType type = stored->type == VIZ_DOUBLE ? VIZ_DOUBLE : world->program->real_type;
    scaling.scaled = device ? viz_new_numbers(world, type, stored->length) : NULL;
    if (scaling.scaled)
        viz_parallel_for(device, VIZ_BY_RANGES, 0, (stored->length + TASK_NUMBERS - 1) / TASK_NUMBERS, scale_some,
                         &scaling);
    viz_array_release(stored);
    return scaling.scaled;
}

static bool is_named_gzip(const char *path)
{
    return viz_has_extension(path, ".gz");
}

/* Opens the other file of a pair, whose extension has the same case. It is gzipped as this one is, if there is such a
 * one. */
static bool open_partner(VizWorld *world, const VizInputFile *file, const char *extension, char found[PATH_MAX],
                         VizInputFile *partner)
{
    const char *slash = strrchr(file->path, '/'), *name = slash ? slash + 1 : file->path;
    int stem_length = (int)strlen(name) - (is_named_gzip(name) ? 3 : 0) - 4;
    if (stem_length < 0 || name[stem_length] != '.')
        return viz_fail(world, "its samples are in a file of their own, so its name should end in .hdr");
    char cased[5] = "";
    for (int i = 0; i < 4; i++)
        cased[i] = (char)(isupper((unsigned char)name[stem_length + 1]) ? toupper(extension[i]) : extension[i]);
    char other[PATH_MAX];
    for (int attempt = 1; attempt <= 2; attempt++) {
        bool is_gzipped = is_named_gzip(name) == (attempt == 1);
        snprintf(other, sizeof other, "%.*s%s%s", stem_length, name, cased, is_gzipped ? ".gz" : "");
        if (viz_open_beside(world, file, other, found, partner))
            return true;
    }
    return viz_fail_within(world, "%.*s%s, the other file of its pair", stem_length, name, cased);
}

static VizArray *read_numbers(VizWorld *world, const VizInputFile *file, const Header *header, VizPayload payload)
{
    int64_t offset = header->fields.vox_offset, least = header->is_pair ? 0 : header->bytes + VIZ_NIFTI_EXTENDER_BYTES;
    if (offset < 0 || offset > INT32_MAX) {
        viz_fail(world, "its vox_offset, %" PRId64 ", is out of range", offset);
        return NULL;
    }
    payload.is_big_endian = header->is_big_endian;
    payload.is_deflated = header->is_pair ? is_named_gzip(file->path) : header->is_gzipped;
    /* Some writers leave the offset 0 in a single file. */
    *(payload.is_deflated ? &payload.skip : &payload.offset) =
        offset < header->bytes && offset < least ? least : offset;
    return scale(world, &header->fields, viz_read_payload(world, file, &payload));
}

/* `samples` is the pair's .img file, or NULL if it is yet to be found. */
static bool read_from(VizWorld *world, const VizInputFile *file, const VizInputFile *samples, const VizWanted *wanted,
                      VizContents *contents)
{
    Header header;
    VizGrid grid = {0};
    VizPayload payload = {0};
    if (!read_header(world, file, &header) || !describe_grid(world, &header.fields, &grid, &payload.type))
        return false;
    orient(&header.fields, &contents->orientation);
    contents->are_scaled = is_scaled(&header.fields);
    contents->unscaled_type = payload.type;
    describe_samples(header.fields.intent_code, payload.type, grid.components, contents);
    if (!viz_count_grid(world, &grid, &payload.count) || !viz_match_grid(world, &grid, wanted, contents))
        return false;
    /* ITK, and so ANTs and 3D Slicer, write plain vectors in LPS, though the grid is in RAS. */
    if (contents->holds_directions && header.fields.intent_code == NIFTI_INTENT_VECTOR &&
        contents->orientation.frame == VIZ_FRAME_RAS)
        contents->sample_frame[0][0] = contents->sample_frame[1][1] = -1;
    if (samples || !header.is_pair) {
        contents->numbers = read_numbers(world, header.is_pair ? samples : file, &header, payload);
        return contents->numbers;
    }
    char path[PATH_MAX];
    VizInputFile partner = {0};
    if (!open_partner(world, file, ".img", path, &partner))
        return false;
    contents->numbers = read_numbers(world, &partner, &header, payload);
    fclose(partner.stream);
    return contents->numbers || viz_fail_within(world, "data file %s", path);
}

static bool read_nifti(VizWorld *world, const VizInputFile *file, const VizWanted *wanted, VizContents *contents)
{
    return read_from(world, file, NULL, wanted, contents);
}

static bool read_img(VizWorld *world, const VizInputFile *file, const VizWanted *wanted, VizContents *contents)
{
    char path[PATH_MAX];
    VizInputFile header = {0};
    if (!open_partner(world, file, ".hdr", path, &header))
        return false;
    bool ok = read_from(world, &header, file, wanted, contents);
    fclose(header.stream);
    return ok;
}

static bool refuse_pair(VizWorld *world, const VizRaster *raster)
{
    (void)raster;
    return viz_fail(world, "a pair of .hdr and .img files cannot be replaced in one step; use .nii or .nii.gz");
}

const VizFormat viz_nii_format = {.extension = ".nii",
                                  .recognises = recognises,
                                  .read = read_nifti,
                                  .accepts = viz_accepts_grid,
                                  .writes_in_parts = true,
                                  .frame = VIZ_FRAME_RAS,
                                  .write = viz_nifti_write};
const VizFormat viz_nii_gz_format = {
    .extension = ".nii.gz", .accepts = viz_accepts_grid, .frame = VIZ_FRAME_RAS, .write = viz_nifti_write_gzip};
const VizFormat viz_hdr_format = {.extension = ".hdr", .accepts = refuse_pair};
const VizFormat viz_img_format = {.extension = ".img", .read = read_img, .accepts = refuse_pair};
const VizFormat viz_img_gz_format = {.extension = ".img.gz", .read = read_img, .accepts = refuse_pair};
