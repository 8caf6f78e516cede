/* The numbers of one array of a VTK XML file. Binary ones follow a header: their size in bytes or, if they are
 * compressed, the number of blocks, the size of each but the last, that of the last, and each one's compressed size. */
#include "device/device.h"
#include "io/base64.h"
#include "io/vtk_xml.h"
#include <inttypes.h>
#include <stdlib.h>

typedef struct {
    const VizXmlFile *xml;
    VizWorld *world;
    bool is_base64;
    VizScanner raw;
    VizBase64 text;
} Source;

static double most_bytes(const Source *source)
{
    return source->is_base64 ? (double)(source->text.end - source->text.next) * 3 / 4 + 1
                             : (double)viz_bytes_left(&source->raw);
}

static VizArray *take_array(Source *source, VizLayout layout)
{
    if (!source->is_base64)
        return viz_scan_binary_array(&source->raw, layout, source->xml->is_big_endian);
    size_t size = viz_sample_bytes(layout.type);
    VizArray *array = viz_declared_array(source->world, layout, most_bytes(source) / (double)size);
    size_t count = (size_t)(layout.width * layout.length);
    if (!array || !viz_decode_base64(source->world, &source->text, array->data, count * size)) {
        viz_array_release(array);
        return NULL;
    }
    viz_copy_in_order(array->data, array->data, array->type, count, source->xml->is_big_endian);
    return array;
}

/* Of VIZ_UINT64. */
static VizArray *take_header(Source *source, uint64_t count)
{
    VizLayout layout = {source->xml->header_type, 1, count < INT32_MAX ? (int64_t)count : INT32_MAX};
    VizArray *header = take_array(source, layout);
    return header ? viz_array_cast(source->world, header, VIZ_UINT64) : NULL;
}

static bool take_words(Source *source, uint64_t *words, size_t count)
{
    VizArray *header = take_header(source, count);
    if (!header)
        return false;
    memcpy(words, header->data, count * sizeof *words);
    viz_array_release(header);
    return true;
}

static bool check_bytes(VizWorld *world, VizLayout layout, double bytes)
{
    double needed = (double)(layout.width * layout.length) * (double)viz_sample_bytes(layout.type);
    return bytes == needed ||
           viz_fail(world, "it has %.0f bytes, but its %" PRId64 " elements take %.0f", bytes, layout.length, needed);
}

typedef struct {
    const VizCompressor *compressor;
    const char *from;
    uint64_t *starts; /* in `from`; one more than the blocks */
    char *to;
    size_t block_bytes, total_bytes;
    int64_t count;
    atomic_bool has_failed;
} Blocks;

static void expand_block(void *context, int64_t block, int thread)
{
    (void)thread;
    Blocks *blocks = context;
    size_t first = (size_t)block * blocks->block_bytes;
    size_t bytes = block + 1 < blocks->count ? blocks->block_bytes : blocks->total_bytes - first;
    const uint64_t *start = &blocks->starts[block];
    if (!blocks->has_failed &&
        !blocks->compressor->expand(blocks->from + start[0], start[1] - start[0], blocks->to + first, bytes))
        blocks->has_failed = true;
}

/* The compressed bytes of all the blocks. */
static VizArray *take_blocks(Source *source, const VizArray *sizes, uint64_t *starts)
{
    starts[0] = 0;
    for (int64_t block = 0; block < sizes->length; block++) {
        uint64_t size = ((const uint64_t *)sizes->data)[block];
        if ((double)starts[block] + (double)size > most_bytes(source)) {
            viz_fail(source->world, "the data is cut short");
            return NULL;
        }
        starts[block + 1] = starts[block] + size;
    }
    return take_array(source, (VizLayout){VIZ_UINT8, 1, (int64_t)starts[sizes->length]});
}

static bool expand_blocks(Source *source, const VizArray *sizes, size_t block_bytes, VizArray *array)
{
    Blocks blocks = {source->xml->compressor,
                     .starts = malloc(sizeof(uint64_t) * (size_t)(sizes->length + 1)),
                     .to = array->data,
                     .block_bytes = block_bytes,
                     .total_bytes = (size_t)array->length * viz_array_element_bytes(array),
                     .count = sizes->length};
    if (!blocks.starts)
        return viz_fail_memory(source->world);
    VizArray *compressed = take_blocks(source, sizes, blocks.starts);
    VizDevice *device = compressed ? viz_device(source->world) : NULL;
    if (device) {
        blocks.from = compressed->data;
        viz_parallel_for(device, VIZ_BY_RANGES, 0, blocks.count, expand_block, &blocks);
    }
    viz_array_release(compressed);
    free(blocks.starts);
    return device && (!blocks.has_failed || viz_fail(source->world, "the compressed data is corrupt"));
}

static VizArray *take_compressed(Source *source, VizLayout layout)
{
    uint64_t words[3];
    if (!take_words(source, words, 3))
        return NULL;
    uint64_t block_count = words[0], block_bytes = words[1], last_bytes = words[2] ? words[2] : block_bytes;
    double bytes = block_count ? (double)(block_count - 1) * (double)block_bytes + (double)last_bytes : 0;
    VizArray *sizes = check_bytes(source->world, layout, bytes) ? take_header(source, block_count) : NULL;
    double most_numbers =
        most_bytes(source) * source->xml->compressor->greatest_ratio / (double)viz_sample_bytes(layout.type);
    VizArray *array = sizes ? viz_declared_array(source->world, layout, most_numbers) : NULL;
    bool ok = array && expand_blocks(source, sizes, block_bytes, array);
    viz_array_release(sizes);
    if (!ok) {
        viz_array_release(array);
        return NULL;
    }
    viz_copy_in_order(array->data, array->data, array->type, (size_t)(layout.width * layout.length),
                      source->xml->is_big_endian);
    return array;
}

static VizScanner inline_text(VizWorld *world, const VizXmlArray *array)
{
    return viz_text_scanner(world, array->text.bytes, array->text.length - 1);
}

static bool open_source(const VizXmlFile *xml, const VizXmlArray *array, Source *source)
{
    VizWorld *world = xml->file->world;
    bool is_inline = array->format == VIZ_XML_BASE64;
    *source = (Source){xml, world, is_inline || xml->appends_base64,
                       .raw = is_inline ? inline_text(world, array) : *xml->file};
    if (!is_inline) {
        if (!xml->appended || array->offset < 0)
            return viz_fail(world, "it is appended, but %s", xml->appended ? "has no offset" : "there is no such data");
        source->raw.next = xml->appended;
        if (!viz_skip_bytes(&source->raw, (uint64_t)array->offset))
            return false;
    }
    source->text = (VizBase64){source->raw.next, source->raw.end, 0, 0};
    return true;
}

static VizArray *decode_binary(const VizXmlFile *xml, const VizXmlArray *array, VizLayout layout)
{
    Source source;
    if (!open_source(xml, array, &source))
        return NULL;
    if (xml->compressor)
        return take_compressed(&source, layout);
    uint64_t bytes;
    bool fits = take_words(&source, &bytes, 1) && check_bytes(source.world, layout, (double)bytes);
    return fits ? take_array(&source, layout) : NULL;
}

static VizArray *decode_text(VizWorld *world, const VizXmlArray *array, VizLayout layout)
{
    VizScanner text = inline_text(world, array);
    VizArray *numbers = viz_scan_text_array(&text, layout);
    if (!numbers || !viz_skip_blanks(&text))
        return numbers;
    viz_fail(world, "it has more than the %" PRId64 " numbers that are declared", layout.width * layout.length);
    viz_array_release(numbers);
    return NULL;
}

VizArray *viz_decode_xml_array(const VizXmlFile *xml, const VizXmlArray *array, int64_t length)
{
    VizWorld *world = xml->file->world;
    VizLayout layout = {array->type, array->width, length};
    if (length == 0)
        return viz_declared_array(world, layout, 0);
    if (array->format == VIZ_XML_ASCII)
        return decode_text(world, array, layout);
    if (!array->holds_bits)
        return decode_binary(xml, array, layout);
    VizLayout packed = {VIZ_UINT8, 1, (array->width * length + 7) / 8};
    return viz_unpack_bits(world, decode_binary(xml, array, packed), layout);
}
