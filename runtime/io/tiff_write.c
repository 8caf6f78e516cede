/* Writing a TIFF stack as ImageJ does: all the numbers in one run, which can be mapped, and then a directory for each
 * page. libtiff would put the directories between the pages, and cannot write to a pipe. */
#include "io/tiff.h"
#include <inttypes.h>
#include <math.h>

enum { DATA_OFFSET = VIZ_BUFFER_MARGIN, MOST_ENTRIES = 16, DESCRIPTION_BYTES = 160 };

/* `count` equal numbers; or the bytes of a text or a fraction. */
typedef struct {
    uint16_t tag;
    TIFFDataType type;
    uint64_t count, number;
    const void *bytes;
} Entry;

typedef struct {
    FILE *stream; /* NULL while it only measures */
    uint64_t position;
    unsigned offset_bytes; /* 8 in a BigTIFF, or else 4 */
    const VizRaster *raster;
    uint64_t sizes[3];
    char description[DESCRIPTION_BYTES];
    uint32_t resolutions[2][2];
} Writer;

static void put_bytes(Writer *writer, const void *bytes, size_t count)
{
    if (writer->stream)
        fwrite_unlocked(bytes, 1, count, writer->stream);
    writer->position += count;
}

static void put_number(Writer *writer, uint64_t number, size_t bytes)
{
    put_bytes(writer, (const char *)&number + (VIZ_IS_BIG_ENDIAN ? sizeof number - bytes : 0), bytes);
}

static void pad_to(Writer *writer, uint64_t position)
{
    while (writer->position < position)
        put_number(writer, 0, 1);
}

static uint64_t even(uint64_t number)
{
    return number + number % 2;
}

static uint64_t value_bytes(const Entry *entry)
{
    static const unsigned sizes[] = {
        [TIFF_ASCII] = 1, [TIFF_SHORT] = 2, [TIFF_LONG] = 4, [TIFF_RATIONAL] = 8, [TIFF_LONG8] = 8};
    return entry->count * sizes[entry->type];
}

static void put_value(Writer *writer, const Entry *entry, uint64_t room)
{
    uint64_t end = writer->position + room;
    if (entry->bytes)
        put_bytes(writer, entry->bytes, value_bytes(entry));
    for (uint64_t i = 0; !entry->bytes && i < entry->count; i++)
        put_number(writer, entry->number, value_bytes(entry) / entry->count);
    pad_to(writer, end);
}

/* Values that do not fit in their entries follow the directory, and the next directory follows them. */
static void put_directory(Writer *writer, const Entry *entries, unsigned count, bool is_last)
{
    unsigned slot = writer->offset_bytes;
    put_number(writer, count, slot == 8 ? 8 : 2);
    uint64_t beyond = writer->position + count * (4 + 2 * slot) + slot;
    for (const Entry *entry = entries; entry < entries + count; entry++) {
        put_number(writer, entry->tag, 2);
        put_number(writer, entry->type, 2);
        put_number(writer, entry->count, slot);
        if (value_bytes(entry) <= slot) {
            put_value(writer, entry, slot);
        } else {
            put_number(writer, beyond, slot);
            beyond += even(value_bytes(entry));
        }
    }
    put_number(writer, is_last ? 0 : beyond, slot);
    for (const Entry *entry = entries; entry < entries + count; entry++)
        if (value_bytes(entry) > slot)
            put_value(writer, entry, even(value_bytes(entry)));
}

static void put_page(Writer *writer, uint64_t page)
{
    const VizRaster *raster = writer->raster;
    uint64_t width = (uint64_t)raster->width, colours = width == 3 || width == 4 ? 3 : 1;
    uint64_t page_bytes = viz_raster_bytes(raster) / writer->sizes[2];
    TIFFDataType offset_type = writer->offset_bytes == 8 ? TIFF_LONG8 : TIFF_LONG;
    uint64_t number_format = viz_sample_is_real(raster->type) ? SAMPLEFORMAT_IEEEFP
                             : viz_is_signed(raster->type)    ? SAMPLEFORMAT_INT
                                                              : SAMPLEFORMAT_UINT;
    const Entry all[MOST_ENTRIES] = {
        {TIFFTAG_IMAGEWIDTH, TIFF_LONG, 1, writer->sizes[0], NULL},
        {TIFFTAG_IMAGELENGTH, TIFF_LONG, 1, writer->sizes[1], NULL},
        {TIFFTAG_BITSPERSAMPLE, TIFF_SHORT, width, 8 * viz_sample_bytes(raster->type), NULL},
        {TIFFTAG_COMPRESSION, TIFF_SHORT, 1, COMPRESSION_NONE, NULL},
        {TIFFTAG_PHOTOMETRIC, TIFF_SHORT, 1, colours == 3 ? PHOTOMETRIC_RGB : PHOTOMETRIC_MINISBLACK, NULL},
        {TIFFTAG_IMAGEDESCRIPTION, TIFF_ASCII, page == 0 ? strlen(writer->description) + 1 : 0, 0, writer->description},
        {TIFFTAG_STRIPOFFSETS, offset_type, 1, DATA_OFFSET + page * page_bytes, NULL},
        {TIFFTAG_SAMPLESPERPIXEL, TIFF_SHORT, 1, width, NULL},
        {TIFFTAG_ROWSPERSTRIP, TIFF_LONG, 1, writer->sizes[1], NULL},
        {TIFFTAG_STRIPBYTECOUNTS, offset_type, 1, page_bytes, NULL},
        {TIFFTAG_XRESOLUTION, TIFF_RATIONAL, 1, 0, writer->resolutions[0]},
        {TIFFTAG_YRESOLUTION, TIFF_RATIONAL, 1, 0, writer->resolutions[1]},
        {TIFFTAG_PLANARCONFIG, TIFF_SHORT, 1, PLANARCONFIG_CONTIG, NULL},
        {TIFFTAG_RESOLUTIONUNIT, TIFF_SHORT, 1, RESUNIT_NONE, NULL},
        {TIFFTAG_EXTRASAMPLES, TIFF_SHORT, width - colours, width == 4 ? EXTRASAMPLE_UNASSALPHA : 0, NULL},
        {TIFFTAG_SAMPLEFORMAT, TIFF_SHORT, width, number_format, NULL},
    };
    Entry entries[MOST_ENTRIES];
    unsigned count = 0;
    for (int i = 0; i < MOST_ENTRIES; i++)
        if (all[i].count > 0)
            entries[count++] = all[i];
    put_directory(writer, entries, count, page + 1 == writer->sizes[2]);
}

static void put_file(Writer *writer)
{
    size_t data_bytes = viz_raster_bytes(writer->raster);
    writer->position = 0;
    put_bytes(writer, VIZ_IS_BIG_ENDIAN ? "MM" : "II", 2);
    put_number(writer, writer->offset_bytes == 8 ? TIFF_VERSION_BIG : TIFF_VERSION_CLASSIC, 2);
    if (writer->offset_bytes == 8) {
        put_number(writer, writer->offset_bytes, 2);
        put_number(writer, 0, 2);
    }
    put_number(writer, even(DATA_OFFSET + data_bytes), writer->offset_bytes);
    pad_to(writer, DATA_OFFSET);
    if (writer->stream)
        viz_write_samples(writer->stream, writer->raster);
    writer->position += data_bytes;
    pad_to(writer, even(writer->position));
    for (uint64_t page = 0; page < writer->sizes[2]; page++)
        put_page(writer, page);
}

/* Pixels in a unit, as a fraction that is exact for a spacing of a few decimals. */
static void spell_resolution(uint32_t fraction[2], double spacing)
{
    uint32_t scale = 1000000000;
    while (scale > 1 && spacing * scale > UINT32_MAX)
        scale /= 10;
    fraction[0] = scale;
    fraction[1] = (uint32_t)viz_truncated(fmax(1, rint(spacing * scale)), VIZ_UINT32);
}

bool viz_tiff_write(VizWorld *world, FILE *stream, const VizRaster *raster)
{
    if (raster->width > UINT16_MAX)
        return viz_fail(world, "a TIFF pixel has at most %d components", UINT16_MAX);
    Writer writer = {.offset_bytes = 4, .raster = raster, .sizes = {1, 1, 1}};
    for (int axis = 0; axis < raster->axis_count; axis++)
        writer.sizes[axis] = (uint64_t)raster->sizes[axis];
    VizOrientation orientation = raster->orientation ? *raster->orientation : viz_unit_orientation();
    for (int axis = 0; axis < 2; axis++)
        spell_resolution(writer.resolutions[axis], viz_spacing(&orientation, axis));
    snprintf(writer.description, sizeof writer.description,
             "ImageJ=1.11a\nimages=%" PRIu64 "\nslices=%" PRIu64 "\nunit=unit\nspacing=%.17g\n", writer.sizes[2],
             writer.sizes[2], viz_spacing(&orientation, 2));
    put_file(&writer);
    if (writer.position > UINT32_MAX)
        writer.offset_bytes = 8;
    writer.stream = stream;
    put_file(&writer);
    return true;
}
