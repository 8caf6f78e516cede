/* A NRRD's data, which follows the header or is spread evenly over files of its own. Teem would allocate and fill all
 * that a header claims, so this measures the files first, and decodes into the array's own memory. */
#include "io/bzip2.h"
#include "io/nrrd.h"
#include "io/payload.h"
#include "io/words.h"
#include <string.h>

typedef struct {
    VizWorld *world;
    const VizInputFile *file;
    const VizNrrdHeader *header;
    VizPayload part; /* what each file holds */
} Reader;

static bool name_part(void *context, int64_t part, char name[PATH_MAX])
{
    const NrrdIoState *io = ((const Reader *)context)->header->io;
    if (io->dataFNFormat)
        snprintf(name, PATH_MAX, io->dataFNFormat, (int)(io->dataFNMin + part * io->dataFNStep));
    else
        snprintf(name, PATH_MAX, "%s", io->dataFN[part]);
    return true;
}

/* The bytes of compressed data are skipped as it is decoded. */
static bool skip_to_data(Reader *reader, FILE *stream, int64_t part)
{
    NrrdIoState *io = reader->header->io;
    if (io->dataFSkip)
        io->byteSkip = io->dataFSkip[part];
    if (nrrdLineSkip(stream, io) || (!io->encoding->isCompression && nrrdByteSkip(stream, reader->header->nrrd, io)))
        return viz_fail_in_teem(reader->world, "the data is truncated");
    reader->part.offset = ftello(stream);
    reader->part.skip = reader->part.is_deflated && io->byteSkip > 0 ? io->byteSkip : 0;
    return true;
}

static size_t part_bytes(const Reader *reader)
{
    return (size_t)reader->part.count * viz_sample_bytes(reader->part.type);
}

static bool measure_part(Reader *reader, const VizInputFile *file)
{
    const NrrdEncoding *encoding = reader->header->io->encoding;
    if (encoding == nrrdEncodingRaw || encoding == nrrdEncodingGzip)
        return viz_check_payload(reader->world, file, &reader->part);
    int64_t fewest = encoding == nrrdEncodingHex     ? 2 * (int64_t)part_bytes(reader)
                     : encoding == nrrdEncodingAscii ? 2 * reader->part.count - 1
                                                     : 1;
    return viz_check_length(reader->world, file, reader->part.offset, fewest);
}

static VizArray *decode_stream(Reader *reader, FILE *stream)
{
    NrrdIoState *io = reader->header->io;
    const VizPayload *part = &reader->part;
    VizArray *numbers = viz_new_numbers(reader->world, part->type, part->count);
    if (!numbers)
        return NULL;
    /* Teem adds each digit to what is there. */
    if (io->encoding == nrrdEncodingHex)
        memset(numbers->data, 0, part_bytes(reader));
    bool ok = io->encoding == nrrdEncodingBzip2
                  ? viz_read_bzip2(reader->world, stream, io->byteSkip > 0 ? io->byteSkip : 0, numbers->data,
                                   (int64_t)part_bytes(reader))
                  : io->encoding->read(stream, numbers->data, (size_t)part->count, reader->header->nrrd, io) == 0 ||
                        viz_fail_in_teem(reader->world, "the data is truncated or corrupt");
    if (!ok) {
        viz_array_release(numbers);
        return NULL;
    }
    viz_copy_in_order(numbers->data, numbers->data, part->type, (size_t)part->count, part->is_big_endian);
    return numbers;
}

static VizArray *decode(Reader *reader, const VizInputFile *file)
{
    const NrrdIoState *io = reader->header->io;
    /* Teem would overrun its buffer on a long word, and read 300 as the byte 44. */
    if (io->encoding == nrrdEncodingAscii)
        return viz_read_words(reader->world, file->stream, reader->part.type, reader->part.count);
    if (io->encoding == nrrdEncodingRaw || (io->encoding == nrrdEncodingGzip && io->byteSkip >= 0))
        return viz_read_payload(reader->world, file, &reader->part);
    return decode_stream(reader, file->stream);
}

static bool read_part(void *context, const VizInputFile *file, int64_t index, VizArray **part)
{
    Reader *reader = context;
    if (file == reader->file)
        fseeko(file->stream, reader->header->data_offset, SEEK_SET);
    if (!skip_to_data(reader, file->stream, index))
        return false;
    if (!part)
        return measure_part(reader, file);
    *part = decode(reader, file);
    return *part;
}

static bool plan(Reader *reader)
{
    const Nrrd *nrrd = reader->header->nrrd;
    NrrdIoState *io = reader->header->io;
    VizPayload *part = &reader->part;
    if (!viz_type_of_nrrd(nrrd->type, &part->type))
        return viz_fail(reader->world, "its samples are opaque blocks, and not numbers");
    if (io->encoding == nrrdEncodingZRL)
        return viz_fail(reader->world, "the encoding zrl is not part of the NRRD standard");
    int64_t sizes[NRRD_DIM_MAX];
    for (unsigned axis = 0; axis < nrrd->dim; axis++)
        sizes[axis] = (int64_t)nrrd->axis[axis].size;
    if (!viz_count_numbers(reader->world, sizes, (int)nrrd->dim, &part->count))
        return false;
    part->count /= _nrrdDataFNNumber(io);
    part->is_big_endian = io->endian == airEndianBig;
    part->is_deflated = io->encoding == nrrdEncodingGzip;
    return true;
}

VizArray *viz_nrrd_read_data(VizWorld *world, const VizInputFile *file, const VizNrrdHeader *header)
{
    Reader reader = {.world = world, .file = file, .header = header};
    bool is_detached = header->io->dataFNFormat || header->io->dataFNArr->len > 0;
    VizSeries series = {file, _nrrdDataFNNumber(header->io), &reader, is_detached ? name_part : NULL, read_part};
    return plan(&reader) ? viz_read_series(world, &series) : NULL;
}
