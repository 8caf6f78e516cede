/* A NRRD's data, which follows the header or is spread evenly over files of its own. Teem would allocate and fill all
 * that a header claims, so this measures the files first, and decodes into the array's own memory. */
#include "data/integers.h"
#include "io/bzip2.h"
#include "io/nrrd.h"
#include "io/payload.h"
#include "io/words.h"
#include <string.h>

typedef struct {
    VizWorld *world;
    const VizNrrdHeader *header;
    VizPayload part; /* what each file holds */
} Reader;

/* The bytes of compressed data are skipped as it is decoded. */
static bool skip_to_data(Reader *reader, const VizInputFile *file, int64_t skip)
{
    const VizNrrdHeader *header = reader->header;
    const NrrdEncoding *encoding = header->io->encoding;
    VizPayload *part = &reader->part;
    fseeko(file->stream, header->files.storage == VIZ_ATTACHED ? header->data_offset : 0, SEEK_SET);
    if (!viz_nrrd_skip_lines(file->stream, header->line_skip))
        return viz_fail(reader->world, "the data is truncated: it ends within the lines to skip");
    part->offset = ftello(file->stream);
    part->skip = encoding->isCompression ? skip : 0;
    if (encoding->isCompression)
        return true;
    if (skip < 0 && encoding != nrrdEncodingRaw)
        return viz_fail(reader->world, "data in text cannot have a negative byte skip");
    int64_t left = file->length - part->offset;
    if (!viz_resolve_skip(reader->world, &skip, left, viz_payload_bytes(part)))
        return false;
    part->offset += viz_least(skip, left);
    fseeko(file->stream, part->offset, SEEK_SET);
    return true;
}

static bool measure_part(Reader *reader, const VizInputFile *file)
{
    const NrrdEncoding *encoding = reader->header->io->encoding;
    if (encoding == nrrdEncodingRaw || encoding == nrrdEncodingGzip)
        return viz_check_payload(reader->world, file, &reader->part);
    int64_t fewest = encoding == nrrdEncodingHex     ? 2 * viz_payload_bytes(&reader->part)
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
        memset(numbers->data, 0, (size_t)viz_payload_bytes(part));
    bool ok = io->encoding == nrrdEncodingBzip2
                  ? viz_read_bzip2(reader->world, stream, part->skip, numbers->data, viz_payload_bytes(part))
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
    if (io->encoding == nrrdEncodingRaw || io->encoding == nrrdEncodingGzip)
        return viz_read_payload(reader->world, file, &reader->part);
    return decode_stream(reader, file->stream);
}

static bool read_part(void *context, const VizInputFile *file, int64_t listed_skip, VizArray **part)
{
    Reader *reader = context;
    if (!skip_to_data(reader, file, reader->header->files.lists_skips ? listed_skip : reader->header->byte_skip))
        return false;
    if (!part)
        return measure_part(reader, file);
    *part = decode(reader, file);
    return *part;
}

static bool plan(Reader *reader)
{
    const Nrrd *nrrd = reader->header->nrrd;
    const NrrdIoState *io = reader->header->io;
    VizPayload *part = &reader->part;
    part->type = reader->header->type;
    if (io->encoding == nrrdEncodingZRL)
        return viz_fail(reader->world, "the encoding zrl is not part of the NRRD standard");
    int64_t sizes[NRRD_DIM_MAX];
    for (unsigned axis = 0; axis < nrrd->dim; axis++)
        sizes[axis] = (int64_t)nrrd->axis[axis].size;
    if (!viz_count_numbers(reader->world, sizes, (int)nrrd->dim, &part->count))
        return false;
    part->count /= reader->header->files.count;
    part->is_big_endian = io->endian == airEndianBig;
    part->is_deflated = io->encoding == nrrdEncodingGzip;
    return true;
}

VizArray *viz_nrrd_read_data(VizWorld *world, const VizInputFile *file, const VizNrrdHeader *header)
{
    Reader reader = {.world = world, .header = header};
    return plan(&reader) ? viz_read_series(world, file, &header->files, read_part, &reader) : NULL;
}
