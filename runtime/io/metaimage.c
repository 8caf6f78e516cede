/* MetaImage files: their data, which follows the header or is spread evenly over files of its own, and writing them. */
#include "io/metaimage.h"
#include "io/deflate.h"
#include "io/series.h"
#include "io/words.h"
#include <inttypes.h>
#include <stdlib.h>

enum { MOST_HEADER_BYTES = 1 << 20 };

typedef struct {
    VizWorld *world;
    VizMetaHeader header;
    VizScanner rest; /* of the header's file */
    VizSeries files;
} Reader;

/* "LIST 2D" has a file for each slice of two axes. The default is all but the last axis. */
static bool plan_list(Reader *reader, VizScanner *words)
{
    const VizMetaHeader *header = &reader->header;
    VizWord word = viz_scan_word(words);
    long axes_in_file = word.length > 0 ? strtol(word.text, NULL, 10) : 0;
    if (axes_in_file < 1 || axes_in_file > header->axis_count)
        axes_in_file = header->axis_count - 1;
    reader->files.storage = VIZ_LISTED;
    reader->files.list = reader->rest;
    return viz_count_numbers(reader->world, header->sizes + axes_in_file, header->axis_count - (int)axes_in_file,
                             &reader->files.count);
}

/* The pattern may be followed by the first number, the last, and the step. */
static bool plan_numbered(Reader *reader, const char *range)
{
    VizScanner words = viz_text_scanner(reader->world, range, strlen(range));
    int32_t numbers[3] = {1, 0, 1};
    for (int i = 0; i < 3 && viz_skip_blanks(&words); i++)
        if (!viz_scan_numbers(&words, numbers + i, VIZ_INT32, 1))
            return viz_fail_within(reader->world, "ElementDataFile");
    reader->files.count = reader->header.sizes[reader->header.axis_count - 1];
    return viz_number_series(reader->world, &reader->files, numbers[0], numbers[2]);
}

static bool plan(Reader *reader)
{
    VizWord value = reader->header.data_file;
    VizScanner words = viz_text_scanner(reader->world, value.text, value.length);
    if (viz_word_is(value, "LOCAL"))
        return true;
    if (viz_accept_word(&words, "LIST"))
        return plan_list(reader, &words);
    viz_name_series(&reader->files, value);
    const char *range = viz_after_pattern(&reader->files);
    return !range || plan_numbered(reader, range);
}

static bool read_part(void *context, const VizInputFile *file, int64_t listed_skip, VizArray **part)
{
    (void)listed_skip;
    const Reader *reader = context;
    int64_t start = reader->files.storage == VIZ_ATTACHED ? reader->rest.next - reader->rest.start : 0;
    VizPayload payload = reader->header.payload;
    payload.count /= reader->files.count;
    int64_t skip = payload.offset < 0 && !payload.is_deflated && !reader->header.is_text ? -1 : 0;
    if (!viz_resolve_skip(reader->world, &skip, file->length - start, viz_payload_bytes(&payload)))
        return false;
    if (payload.offset <= 0)
        payload.offset = start + skip;
    if (!part)
        return reader->header.is_text ? viz_check_length(reader->world, file, payload.offset, 2 * payload.count - 1)
                                      : viz_check_payload(reader->world, file, &payload);
    fseeko(file->stream, payload.offset, SEEK_SET);
    *part = reader->header.is_text ? viz_read_words(reader->world, file->stream, payload.type, payload.count)
                                   : viz_read_payload(reader->world, file, &payload);
    return *part;
}

static bool read_metaimage(VizWorld *world, const VizInputFile *file, const VizWanted *wanted, VizContents *contents)
{
    size_t count;
    char *text = viz_read_start(world, file, MOST_HEADER_BYTES, &count);
    if (!text)
        return false;
    Reader reader = {world, .rest = viz_text_scanner(world, text, count), .files = {VIZ_ATTACHED, .count = 1}};
    const VizMetaHeader *header = &reader.header;
    bool ok = viz_meta_parse_header(&reader.rest, &reader.header, &contents->orientation);
    /* The format does not say whether channels are colours, which are mostly integers. */
    contents->holds_directions = viz_sample_is_real(header->payload.type) && header->grid.axes_within_component == 0;
    contents->packing = VIZ_UPPER_TRIANGLE;
    ok = ok && viz_match_grid(world, &header->grid, wanted, contents) && plan(&reader);
    contents->numbers = ok ? viz_read_series(world, file, &reader.files, read_part, &reader) : NULL;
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
