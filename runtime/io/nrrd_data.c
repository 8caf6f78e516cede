/* A NRRD's data, which follows the header or is spread evenly over files of its own. Teem would allocate and fill all
 * that a header claims, so this measures the files first, and decodes into the array's own memory. */
#include "io/nrrd.h"
#include "io/words.h"
#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>

enum { BEST_GZIP_RATIO = 1032 };

typedef struct {
    VizWorld *world;
    const VizInputFile *file;
    const VizNrrdHeader *header;
    VizSampleType type;
    int64_t part_length, part_bytes; /* in each file */
    VizArray *numbers;
} Reader;

/* What is done with each data file, once the stream stands at its data. */
typedef bool PartAction(Reader *reader, FILE *stream, unsigned part);

/* False if the data is attached to the header. */
static bool name_data_file(const NrrdIoState *io, unsigned part, char path[2 * PATH_MAX])
{
    char name[PATH_MAX];
    if (io->dataFNFormat)
        snprintf(name, sizeof name, io->dataFNFormat, io->dataFNMin + (int)part * io->dataFNStep);
    else if (io->dataFNArr->len > 0)
        snprintf(name, sizeof name, "%s", io->dataFN[part]);
    else
        return false;
    bool is_absolute = name[0] == '/';
    snprintf(path, 2 * (size_t)PATH_MAX, "%.*s%s%s", is_absolute ? 0 : PATH_MAX - 1, io->path, is_absolute ? "" : "/",
             name);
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
    return true;
}

static bool visit_part(Reader *reader, unsigned part, PartAction *action)
{
    char path[2 * PATH_MAX];
    if (!name_data_file(reader->header->io, part, path)) {
        FILE *stream = reader->file->stream;
        fseeko(stream, reader->header->data_offset, SEEK_SET);
        return skip_to_data(reader, stream, part) && action(reader, stream, part);
    }
    FILE *stream = fopen(path, "rbe");
    bool ok = stream ? skip_to_data(reader, stream, part) && action(reader, stream, part)
                     : viz_fail(reader->world, "%s", strerror(errno));
    if (stream)
        fclose(stream);
    return ok || viz_fail_within(reader->world, "data file %s", path);
}

static bool visit_parts(Reader *reader, PartAction *action)
{
    for (unsigned part = 0; part < _nrrdDataFNNumber(reader->header->io); part++)
        if (!visit_part(reader, part, action))
            return false;
    return true;
}

static int64_t fewest_encoded_bytes(const Reader *reader)
{
    const NrrdEncoding *encoding = reader->header->io->encoding;
    if (encoding == nrrdEncodingRaw)
        return reader->part_bytes;
    if (encoding == nrrdEncodingHex)
        return 2 * reader->part_bytes;
    if (encoding == nrrdEncodingAscii)
        return 2 * reader->part_length - 1;
    return encoding == nrrdEncodingGzip ? reader->part_bytes / BEST_GZIP_RATIO : 1;
}

static bool measure_part(Reader *reader, FILE *stream, unsigned part)
{
    (void)part;
    struct stat status;
    if (fstat(fileno(stream), &status) != 0)
        return viz_fail(reader->world, "%s", strerror(errno));
    int64_t present = status.st_size - ftello(stream), needed = fewest_encoded_bytes(reader);
    return present >= needed ||
           viz_fail(reader->world, "the data is truncated: it has %" PRId64 " bytes, and needs at least %" PRId64,
                    present, needed);
}

/* Teem would overrun its buffer on a long word, and read 300 as the byte 44. */
static bool decode_text(Reader *reader, FILE *stream, void *data)
{
    VizWords words = {.stream = stream};
    for (int64_t i = 0; i < reader->part_length; i++) {
        if (!viz_next_word(&words))
            return viz_fail(reader->world, "the data is truncated: it has %" PRId64 " numbers, and needs %" PRId64, i,
                            reader->part_length);
        if (!viz_parse_number(words.word, data, reader->type, i))
            return viz_fail(reader->world, "'%.40s' in the data is not a number of type %s", words.word,
                            airEnumStr(nrrdType, reader->header->nrrd->type));
    }
    return true;
}

static bool decode(Reader *reader, FILE *stream, void *data)
{
    NrrdIoState *io = reader->header->io;
    if (io->encoding == nrrdEncodingAscii)
        return decode_text(reader, stream, data);
    if (io->encoding == nrrdEncodingRaw)
        return fread(data, (size_t)reader->part_bytes, 1, stream) == 1 ||
               viz_fail(reader->world, "%s", ferror(stream) ? strerror(errno) : "the data is truncated");
    /* Teem adds each digit to what is there. */
    if (io->encoding == nrrdEncodingHex)
        memset(data, 0, (size_t)reader->part_bytes);
    return io->encoding->read(stream, data, (size_t)reader->part_length, reader->header->nrrd, io) == 0 ||
           viz_fail_in_teem(reader->world, "the data is truncated or corrupt");
}

static bool needs_swapping(const Reader *reader)
{
    const NrrdIoState *io = reader->header->io;
    return viz_sample_bytes(reader->type) > 1 && io->encoding->endianMatters && io->endian != airMyEndian();
}

/* False, with no message, if the numbers cannot be used where they lie. */
static bool map_part(Reader *reader, FILE *stream, VizBuffer *buffer)
{
    NrrdIoState *io = reader->header->io;
    size_t offset = (size_t)ftello(stream);
    return io->encoding == nrrdEncodingRaw && _nrrdDataFNNumber(io) == 1 && !needs_swapping(reader) &&
           offset % viz_sample_bytes(reader->type) == 0 &&
           viz_buffer_map(fileno(stream), offset, (size_t)reader->part_bytes, buffer);
}

static bool read_part(Reader *reader, FILE *stream, unsigned part)
{
    VizBuffer buffer;
    if (map_part(reader, stream, &buffer)) {
        reader->numbers = viz_array_adopt(reader->world, reader->type, 1, reader->part_length, buffer.start, buffer);
        return reader->numbers;
    }
    if (part == 0)
        reader->numbers =
            viz_array_new(reader->world, reader->type, 1, reader->part_length * _nrrdDataFNNumber(reader->header->io));
    return reader->numbers && decode(reader, stream, (char *)reader->numbers->data + part * reader->part_bytes);
}

static bool plan(Reader *reader)
{
    const Nrrd *nrrd = reader->header->nrrd;
    NrrdIoState *io = reader->header->io;
    if (!viz_type_of_nrrd(nrrd->type, &reader->type))
        return viz_fail(reader->world, "its samples are opaque blocks, and not numbers");
    if (io->encoding == nrrdEncodingZRL)
        return viz_fail(reader->world, "the encoding zrl is not part of the NRRD standard");
    int64_t sample_bytes = (int64_t)viz_sample_bytes(reader->type), bytes = sample_bytes;
    for (unsigned axis = 0; axis < nrrd->dim; axis++)
        if (__builtin_mul_overflow(bytes, nrrd->axis[axis].size, &bytes) || bytes > INT64_MAX / 4)
            return viz_fail(reader->world, "its sizes are too large for any file");
    reader->part_bytes = bytes / _nrrdDataFNNumber(io);
    reader->part_length = reader->part_bytes / sample_bytes;
    return true;
}

VizArray *viz_nrrd_read_data(VizWorld *world, const VizInputFile *file, const VizNrrdHeader *header)
{
    Reader reader = {.world = world, .file = file, .header = header};
    if (!plan(&reader) || !visit_parts(&reader, measure_part) || !visit_parts(&reader, read_part)) {
        viz_array_release(reader.numbers);
        return NULL;
    }
    if (needs_swapping(&reader)) {
        header->nrrd->data = reader.numbers->data;
        nrrdSwapEndian(header->nrrd);
        header->nrrd->data = NULL;
    }
    return reader.numbers;
}
