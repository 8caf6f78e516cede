/* A NRRD's data, which follows the header or is spread evenly over files of its own. Teem would allocate and fill all
 * that a header claims, so this measures the files first, and decodes into the array's own memory. */
#include "io/nrrd.h"
#include "io/payload.h"
#include "io/words.h"
#include <string.h>

typedef struct {
    VizWorld *world;
    const VizInputFile *file;
    const VizNrrdHeader *header;
    VizPayload part; /* what each file holds */
    VizArray *numbers;
} Reader;

/* What is done with each data file, once the stream stands at its data. */
typedef bool PartAction(Reader *reader, const VizInputFile *file, unsigned part);

/* False if the data is attached to the header. */
static bool name_data_file(const NrrdIoState *io, unsigned part, char name[PATH_MAX])
{
    if (io->dataFNFormat)
        snprintf(name, PATH_MAX, io->dataFNFormat, (int)(io->dataFNMin + (int64_t)part * io->dataFNStep));
    else if (io->dataFNArr->len > 0)
        snprintf(name, PATH_MAX, "%s", io->dataFN[part]);
    else
        return false;
    return true;
}

/* The bytes of compressed data are skipped as it is decoded. */
static bool skip_to_data(Reader *reader, FILE *stream, unsigned part)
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

static bool visit_part(Reader *reader, unsigned part, PartAction *action)
{
    char name[PATH_MAX], path[PATH_MAX];
    if (!name_data_file(reader->header->io, part, name)) {
        fseeko(reader->file->stream, reader->header->data_offset, SEEK_SET);
        return skip_to_data(reader, reader->file->stream, part) && action(reader, reader->file, part);
    }
    VizInputFile file;
    bool ok = viz_open_beside(reader->world, reader->file->path, name, path, &file);
    if (ok) {
        ok = skip_to_data(reader, file.stream, part) && action(reader, &file, part);
        fclose(file.stream);
    }
    return ok || viz_fail_within(reader->world, "data file %s", path);
}

static bool visit_parts(Reader *reader, PartAction *action)
{
    for (unsigned part = 0; part < _nrrdDataFNNumber(reader->header->io); part++)
        if (!visit_part(reader, part, action))
            return false;
    return true;
}

static size_t part_bytes(const Reader *reader)
{
    return (size_t)reader->part.count * viz_sample_bytes(reader->part.type);
}

static bool measure_part(Reader *reader, const VizInputFile *file, unsigned part)
{
    (void)part;
    const NrrdEncoding *encoding = reader->header->io->encoding;
    if (encoding == nrrdEncodingRaw || encoding == nrrdEncodingGzip)
        return viz_check_payload(reader->world, file, &reader->part);
    int64_t fewest = encoding == nrrdEncodingHex     ? 2 * (int64_t)part_bytes(reader)
                     : encoding == nrrdEncodingAscii ? 2 * reader->part.count - 1
                                                     : 1;
    return viz_check_length(reader->world, file, reader->part.offset, fewest);
}

static VizArray *decode_in_teem(Reader *reader, FILE *stream)
{
    NrrdIoState *io = reader->header->io;
    const VizPayload *part = &reader->part;
    VizArray *numbers = viz_new_numbers(reader->world, part->type, part->count);
    if (!numbers)
        return NULL;
    /* Teem adds each digit to what is there. */
    if (io->encoding == nrrdEncodingHex)
        memset(numbers->data, 0, part_bytes(reader));
    if (io->encoding->read(stream, numbers->data, (size_t)part->count, reader->header->nrrd, io) != 0) {
        viz_array_release(numbers);
        viz_fail_in_teem(reader->world, "the data is truncated or corrupt");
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
    return decode_in_teem(reader, file->stream);
}

static bool read_part(Reader *reader, const VizInputFile *file, unsigned part)
{
    return viz_join_part(&reader->numbers, decode(reader, file), part, _nrrdDataFNNumber(reader->header->io));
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
    if (plan(&reader) && visit_parts(&reader, measure_part) && visit_parts(&reader, read_part))
        return reader.numbers;
    viz_array_release(reader.numbers);
    return NULL;
}
