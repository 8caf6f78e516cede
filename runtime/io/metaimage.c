/* MetaImage files: their data, which follows the header or is spread evenly over files of its own, and writing them. */
#include "io/metaimage.h"
#include "io/deflate.h"
#include "io/words.h"
#include <inttypes.h>
#include <stdlib.h>

enum { MOST_HEADER_BYTES = 1 << 20 };

typedef struct {
    VizWorld *world;
    VizMetaHeader header;
    VizScanner rest; /* of the header's file */

    enum { ATTACHED, ONE_FILE, LISTED, NUMBERED } storage;
    char name[PATH_MAX]; /* of the one file, or the pattern of those that are numbered */
    int32_t first, step;
    int64_t part_count;
    VizScanner list; /* of the names that are yet to come */
} Reader;

static void copy_name(char name[PATH_MAX], VizWord word)
{
    snprintf(name, PATH_MAX, "%.*s", (int)word.length, word.text);
    viz_use_slashes(name);
}

/* "LIST 2D" has a file for each slice of two axes. The default is all but the last axis. */
static bool plan_list(Reader *reader, VizScanner *words)
{
    const VizMetaHeader *header = &reader->header;
    VizWord word = viz_scan_word(words);
    long axes_in_file = word.length > 0 ? strtol(word.text, NULL, 10) : 0;
    if (axes_in_file < 1 || axes_in_file > header->axis_count)
        axes_in_file = header->axis_count - 1;
    reader->storage = LISTED;
    return viz_count_numbers(reader->world, header->sizes + axes_in_file, header->axis_count - (int)axes_in_file,
                             &reader->part_count);
}

/* The pattern may be followed by the first number, the last, and the step. */
static bool plan_numbered(Reader *reader)
{
    char *end = strchr(reader->name, '%');
    end += strcspn(end, " \t");
    VizScanner words = viz_text_scanner(reader->world, end, strlen(end));
    int32_t numbers[3] = {1, 0, 1};
    for (int i = 0; i < 3 && viz_skip_blanks(&words); i++)
        if (!viz_scan_numbers(&words, numbers + i, VIZ_INT32, 1))
            return viz_fail_within(reader->world, "ElementDataFile");
    *end = '\0';
    reader->storage = NUMBERED;
    reader->first = numbers[0];
    reader->step = numbers[2];
    reader->part_count = reader->header.sizes[reader->header.axis_count - 1];
    return reader->step != 0 || viz_fail(reader->world, "ElementDataFile has a step of 0");
}

static bool plan(Reader *reader)
{
    VizWord value = reader->header.data_file;
    VizScanner words = viz_text_scanner(reader->world, value.text, value.length);
    reader->part_count = 1;
    if (viz_accept_word(&words, "LIST"))
        return plan_list(reader, &words);
    copy_name(reader->name, value);
    if (viz_is_name_pattern(reader->name))
        return plan_numbered(reader);
    reader->storage = viz_word_is(value, "LOCAL") ? ATTACHED : ONE_FILE;
    return true;
}

static bool read_part(void *context, const VizInputFile *file, int64_t index, VizArray **part)
{
    (void)index;
    const Reader *reader = context;
    int64_t start = reader->storage == ATTACHED ? reader->rest.next - reader->rest.start : 0;
    VizPayload payload = reader->header.payload;
    payload.count /= reader->part_count;
    int64_t at_end = file->length - payload.count * (int64_t)viz_sample_bytes(payload.type);
    if (payload.offset <= 0)
        payload.offset = payload.offset < 0 && !payload.is_deflated && at_end > start ? at_end : start;
    if (!part)
        return reader->header.is_text ? viz_check_length(reader->world, file, payload.offset, 2 * payload.count - 1)
                                      : viz_check_payload(reader->world, file, &payload);
    fseeko(file->stream, payload.offset, SEEK_SET);
    *part = reader->header.is_text ? viz_read_words(reader->world, file->stream, payload.type, payload.count)
                                   : viz_read_payload(reader->world, file, &payload);
    return *part;
}

static bool name_part(void *context, int64_t index, char name[PATH_MAX])
{
    Reader *reader = context;
    if (index == 0)
        reader->list = reader->rest;
    if (reader->storage == NUMBERED)
        snprintf(name, PATH_MAX, reader->name, (int)(reader->first + index * reader->step));
    else if (reader->storage == ONE_FILE)
        memcpy(name, reader->name, PATH_MAX);
    else if (viz_skip_blanks(&reader->list))
        copy_name(name, viz_trimmed(viz_scan_line(&reader->list)));
    else
        return viz_fail(reader->world, "it lists %" PRId64 " data files, and needs %" PRId64, index,
                        reader->part_count);
    return true;
}

static bool read_metaimage(VizWorld *world, const VizInputFile *file, const VizWanted *wanted, VizContents *contents)
{
    size_t count;
    char *text = viz_read_start(world, file, MOST_HEADER_BYTES, &count);
    if (!text)
        return false;
    Reader reader = {world, .rest = viz_text_scanner(world, text, count)};
    const VizMetaHeader *header = &reader.header;
    bool ok = viz_meta_parse_header(&reader.rest, &reader.header, &contents->orientation);
    /* The format does not say whether channels are colours, which are mostly integers. */
    contents->holds_directions = viz_sample_is_real(header->payload.type) && header->grid.axes_within_component == 0;
    contents->packing = VIZ_UPPER_TRIANGLE;
    ok = ok && viz_match_grid(world, &header->grid, wanted, contents) && plan(&reader);
    VizSeries series = {file, reader.part_count, &reader, reader.storage == ATTACHED ? NULL : name_part, read_part};
    contents->numbers = ok ? viz_read_series(world, &series) : NULL;
    free(text);
    return contents->numbers;
}

/* Each of these returns how many bytes it wrote. */

static int write_real(FILE *stream, double value)
{
    return fprintf(stream, " %.17g", value + 0.0);
}

static int write_place(FILE *stream, const VizOrientation *orientation, int dimension)
{
    int length = fprintf(stream, "TransformMatrix =");
    for (int axis = 0; axis < dimension; axis++)
        for (int row = 0; row < dimension; row++)
            length += write_real(stream, orientation->to_world[row][axis] / viz_spacing(orientation, axis));
    length += fprintf(stream, "\nOffset =");
    for (int axis = 0; axis < dimension; axis++)
        length += write_real(stream, orientation->origin[axis]);
    length += fprintf(stream, "\nElementSpacing =");
    for (int axis = 0; axis < dimension; axis++)
        length += write_real(stream, viz_spacing(orientation, axis));
    return length + fprintf(stream, "\n");
}

static void write_header(FILE *stream, const VizRaster *raster, const VizArray *packed)
{
    static const char last_line[] = "\nElementDataFile = LOCAL\n";
    int length = fprintf(stream, "ObjectType = Image\nNDims = %d\nBinaryData = True\nBinaryDataByteOrderMSB = %s\n",
                         raster->axis_count, VIZ_IS_BIG_ENDIAN ? "True" : "False");
    length += packed ? fprintf(stream, "CompressedData = True\nCompressedDataSize = %" PRId64 "\n", packed->length)
                     : fprintf(stream, "CompressedData = False\n");
    length += write_place(stream, raster->orientation, raster->axis_count);
    if (raster->width > 1)
        length += fprintf(stream, "ElementNumberOfChannels = %d\n", raster->width);
    length += fprintf(stream, "ElementType = %s\nDimSize =", viz_meta_type_name(raster->type));
    for (int axis = 0; axis < raster->axis_count; axis++)
        length += fprintf(stream, " %" PRId64, raster->sizes[axis]);
    /* Blanks align the data, so that the file can be mapped. */
    fprintf(stream, "%*s%s", (int)(-((size_t)length + strlen(last_line)) % sizeof(double)), "", last_line);
}

static bool write_metaimage(VizWorld *world, FILE *stream, const VizRaster *raster)
{
    if (world->encoding != VIZ_ZLIB) {
        write_header(stream, raster, NULL);
        viz_write_samples(stream, raster);
        return true;
    }
    VizArray *packed = viz_deflate(world, VIZ_AS_ZLIB, raster->data, viz_raster_bytes(raster));
    if (packed)
        write_header(stream, raster, packed);
    return viz_write_and_release(stream, packed);
}

const VizFormat viz_mha_format = {.extension = ".mha",
                                  .other_extensions = {".mhd"},
                                  .recognises = viz_meta_recognises,
                                  .read = read_metaimage,
                                  .accepts = viz_accepts_grid,
                                  .writes_in_parts = true,
                                  .takes_zlib = true,
                                  .frame = VIZ_FRAME_LPS,
                                  .write = write_metaimage};
