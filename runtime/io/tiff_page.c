/* One page of a TIFF file: its layout, and its numbers. */
#include "data/integers.h"
#include "io/deflate.h"
#include "io/payload.h"
#include "io/tiff.h"
#include <libdeflate.h>
#include <math.h>
#include <stdlib.h>

/* A tile may overhang a small image, but has no reason to be vast. */
enum { LARGEST_SPARE_TILE_BYTES = 64 << 20 };

static uint16_t short_field(const VizTiffFile *tiff, uint32_t tag, uint16_t otherwise)
{
    uint16_t value = otherwise;
    tiff->library->get(tiff->tiff, tag, &value);
    return value;
}

static uint32_t long_field(const VizTiffFile *tiff, uint32_t tag)
{
    uint32_t value = 0;
    tiff->library->get(tiff->tiff, tag, &value);
    return value;
}

/* Halves stay as their bits, and narrow integers take the next size up. */
static bool choose_type(VizWorld *world, VizTiffPage *page)
{
    bool is_real = page->number_format == SAMPLEFORMAT_IEEEFP, is_signed = page->number_format == SAMPLEFORMAT_INT;
    bool is_unsigned = page->number_format == SAMPLEFORMAT_UINT || page->number_format == SAMPLEFORMAT_VOID;
    if ((is_unsigned && page->bits > 0 && page->bits < 16) || (is_real && page->bits == 16)) {
        page->type = page->bits <= 8 ? VIZ_UINT8 : VIZ_UINT16;
        return true;
    }
    for (page->type = VIZ_INT8; (is_real || is_signed || is_unsigned) && page->type <= VIZ_DOUBLE; page->type++)
        if (8 * viz_sample_bytes(page->type) == page->bits && viz_sample_is_real(page->type) == is_real &&
            viz_is_signed(page->type) == is_signed)
            return true;
    return viz_fail(world, "samples of %d bits in SampleFormat %d are not read", page->bits, page->number_format);
}

/* Only the JPEG decoder undoes the subsampling of colours. */
static bool check_ycbcr(VizTiffFile *tiff, const VizTiffPage *page)
{
    if (page->compression == COMPRESSION_JPEG)
        return true;
    uint16_t across = 1, down = 1;
    tiff->library->get(tiff->tiff, TIFFTAG_YCBCRSUBSAMPLING, &across, &down);
    return (across == 1 && down == 1) || viz_fail(tiff->world, "subsampled YCbCr is read only from JPEG data");
}

bool viz_tiff_describe_page(VizTiffFile *tiff, VizTiffPage *page)
{
    uint16_t colours = short_field(tiff, TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK);
    *page = (VizTiffPage){
        .width = long_field(tiff, TIFFTAG_IMAGEWIDTH),
        .height = long_field(tiff, TIFFTAG_IMAGELENGTH),
        .samples = short_field(tiff, TIFFTAG_SAMPLESPERPIXEL, 1),
        .bits = short_field(tiff, TIFFTAG_BITSPERSAMPLE, 1),
        .number_format = short_field(tiff, TIFFTAG_SAMPLEFORMAT, SAMPLEFORMAT_UINT),
        .compression = short_field(tiff, TIFFTAG_COMPRESSION, COMPRESSION_NONE),
        .is_tiled = tiff->library->is_tiled(tiff->tiff),
        .is_ycbcr = colours == PHOTOMETRIC_YCBCR,
        .directory = tiff->library->directory_offset(tiff->tiff),
    };
    page->is_planar = page->samples > 1 && short_field(tiff, TIFFTAG_PLANARCONFIG, 0) == PLANARCONFIG_SEPARATE;
    page->block_width = page->is_tiled ? long_field(tiff, TIFFTAG_TILEWIDTH) : page->width;
    page->block_height = long_field(tiff, page->is_tiled ? TIFFTAG_TILELENGTH : TIFFTAG_ROWSPERSTRIP);
    if (!page->width || !page->height || !page->samples || !page->block_width || !page->block_height)
        return viz_fail(tiff->world, "a page, or its strips or tiles, have a size of 0");
    if (long_field(tiff, TIFFTAG_IMAGEDEPTH) > 1)
        return viz_fail(tiff->world, "pages with an ImageDepth are not read; save a page for each slice");
    if (!tiff->library->has_codec(page->compression))
        return viz_fail(tiff->world, "libtiff cannot expand its compression, number %d; save it with deflate or LZW",
                        page->compression);
    if (!choose_type(tiff->world, page))
        return false;
    page->has_palette = colours == PHOTOMETRIC_PALETTE && page->samples == 1 && page->bits <= 16 &&
                        page->number_format == SAMPLEFORMAT_UINT;
    return !page->is_ycbcr || check_ycbcr(tiff, page);
}

/* Blocks run across a page, then down it, and then through its planes. */
typedef struct {
    uint32_t index;
    int64_t plane, x, y;
    int64_t rows; /* within the image */
} Block;

static Block first_block(const VizTiffPage *page)
{
    return (Block){.rows = viz_least(page->block_height, page->height)};
}

/* False after the last. */
static bool next_block(const VizTiffPage *page, Block *block)
{
    block->index++;
    if ((block->x += page->block_width) >= page->width) {
        block->x = 0;
        if ((block->y += page->block_height) >= page->height) {
            block->y = 0;
            block->plane++;
        }
    }
    block->rows = viz_least(page->block_height, page->height - block->y);
    return block->plane < (page->is_planar ? page->samples : 1);
}

static int64_t numbers_in_pixel(const VizTiffPage *page)
{
    return page->is_planar ? 1 : page->samples;
}

static int64_t stored_row_bytes(const VizTiffPage *page)
{
    return (page->block_width * numbers_in_pixel(page) * page->bits + 7) / 8;
}

static int64_t stored_rows(const VizTiffPage *page, const Block *block)
{
    return page->is_tiled ? page->block_height : block->rows;
}

/* Whether a decoded block is just as the image holds it. */
static bool needs_no_moving(const VizTiffPage *page)
{
    return !page->is_tiled && page->bits % 8 == 0;
}

/* Of a block's bytes to the stored ones. */
static double greatest_ratio(uint16_t compression)
{
    switch (compression) {
    case COMPRESSION_NONE:
        return 1;
    case COMPRESSION_PACKBITS:
        return 64;
    case COMPRESSION_DEFLATE:
    case COMPRESSION_ADOBE_DEFLATE:
        return VIZ_GREATEST_DEFLATION;
    case COMPRESSION_LZW:
        return 4096;
    default:
        return 65536;
    }
}

bool viz_tiff_check_page(VizTiffFile *tiff, const VizTiffPage *page, int64_t *run)
{
    if (page->compression != COMPRESSION_NONE || !needs_no_moving(page) ||
        short_field(tiff, TIFFTAG_FILLORDER, FILLORDER_MSB2LSB) != FILLORDER_MSB2LSB)
        *run = -1;
    double page_bytes = (double)page->width * page->height * page->samples * page->bits / 8;
    Block block = first_block(page);
    do {
        uint64_t offset = tiff->library->block_offset(tiff->tiff, block.index);
        uint64_t stored = tiff->library->block_bytes(tiff->tiff, block.index), length = (uint64_t)tiff->file->length;
        double bytes = (double)stored_row_bytes(page) * (double)stored_rows(page, &block);
        if (offset == 0 && stored == 0)
            return viz_fail(tiff->world,
                            "a strip or tile was never written, as in a sparse file; save it with all of them");
        /* The sum matters too, since any number of blocks could name the same bytes. */
        double least_stored = fmax(1, bytes / greatest_ratio(page->compression));
        tiff->least_length += least_stored;
        if (offset > length || least_stored > (double)(stored < length - offset ? stored : length - offset) ||
            tiff->least_length > (double)length)
            return viz_fail(tiff->world, "the data is truncated: the file is too short for its pages of %u x %u",
                            page->width, page->height);
        if (bytes > 4 * page_bytes + LARGEST_SPARE_TILE_BYTES)
            return viz_fail(tiff->world, "its tiles are far larger than its pages");
        *run = *run == (int64_t)offset ? *run + (int64_t)bytes : -1;
    } while (next_block(page, &block));
    return true;
}

/* Narrow numbers are packed with their high bits first. */
static void unpack_row(const VizTiffPage *page, char *to, const uint8_t *from, int64_t count)
{
    if (page->bits % 8 == 0) {
        memcpy(to, from, (size_t)count * page->bits / 8);
        return;
    }
    uint32_t pending = 0;
    for (int64_t i = 0, held = 0; i < count; i++) {
        for (; held < page->bits; held += 8)
            pending = pending << 8 | *from++;
        held -= page->bits;
        viz_sample_store(to, page->type, i, (VizScalar){.integer = pending >> held & ((1U << page->bits) - 1)});
    }
}

/* libtiff takes a deflated block that expands to too much, as a damaged one may, without looking at its checksum. That
 * can be compared cheaply only with bytes that libtiff has left as they were. */
static bool is_sound(VizTiffFile *tiff, const VizTiffPage *page, const Block *block, const void *decoded, int64_t bytes)
{
    if ((page->compression != COMPRESSION_DEFLATE && page->compression != COMPRESSION_ADOBE_DEFLATE) ||
        short_field(tiff, TIFFTAG_PREDICTOR, PREDICTOR_NONE) != PREDICTOR_NONE ||
        short_field(tiff, TIFFTAG_FILLORDER, FILLORDER_MSB2LSB) != FILLORDER_MSB2LSB ||
        (page->bits > 8 && (tiff->library->is_big_endian(tiff->tiff) != 0) != VIZ_IS_BIG_ENDIAN))
        return true;
    int64_t offset = (int64_t)tiff->library->block_offset(tiff->tiff, block->index);
    int64_t stored = viz_least((int64_t)(tiff->library->block_bytes(tiff->tiff, block->index) & INT64_MAX),
                               tiff->file->length - offset);
    uint32_t checksum;
    if (stored < 4 || !viz_read_at(tiff->file, offset + stored - 4, &checksum, 4))
        return false;
    viz_copy_in_order(&checksum, &checksum, VIZ_UINT32, 1, true);
    if (checksum == libdeflate_adler32(1, decoded, (size_t)bytes))
        return true;
    /* Some writers fill the last strip, or pad a stream. */
    char *stream = malloc((size_t)stored);
    bool ok =
        stream && viz_read_at(tiff->file, offset, stream, (size_t)stored) && viz_is_sound_zlib(stream, (size_t)stored);
    free(stream);
    return ok;
}

/* It goes through `scratch`, if there is one. */
static bool read_block(VizTiffFile *tiff, const VizTiffPage *page, const Block *block, char *to, uint8_t *scratch)
{
    int64_t row_bytes = stored_row_bytes(page), bytes = row_bytes * stored_rows(page, block);
    int64_t pixel_bytes = numbers_in_pixel(page) * (int64_t)viz_sample_bytes(page->type);
    to += ((block->plane * page->height + block->y) * page->width + block->x) * pixel_bytes;
    tiff->error[0] = '\0';
    if ((page->is_tiled ? tiff->library->read_tile : tiff->library->read_strip)(
            tiff->tiff, block->index, scratch ? (void *)scratch : to, bytes) != bytes ||
        tiff->error[0] || !is_sound(tiff, page, block, scratch ? (void *)scratch : to, bytes))
        return false;
    for (int64_t row = 0; scratch && row < block->rows; row++)
        unpack_row(page, to + row * page->width * pixel_bytes, scratch + row * row_bytes,
                   viz_least(page->block_width, page->width - block->x) * numbers_in_pixel(page));
    return true;
}

bool viz_tiff_turn_to(VizTiffFile *tiff, const VizTiffPage *page)
{
    tiff->error[0] = '\0';
    if (tiff->library->directory_offset(tiff->tiff) != page->directory &&
        !tiff->library->go_to_directory(tiff->tiff, page->directory))
        return false;
    return !page->is_ycbcr || page->compression != COMPRESSION_JPEG ||
           tiff->library->set(tiff->tiff, TIFFTAG_JPEGCOLORMODE, JPEGCOLORMODE_RGB);
}

bool viz_tiff_decode_blocks(VizTiffFile *tiff, const VizTiffPage *page, int64_t first, int64_t step, char *to)
{
    Block block = first_block(page);
    uint8_t *scratch = NULL;
    if (!needs_no_moving(page) && !(scratch = malloc((size_t)(stored_row_bytes(page) * stored_rows(page, &block))))) {
        snprintf(tiff->error, sizeof tiff->error, "there is no memory for one of its blocks");
        return false;
    }
    bool ok;
    do
        ok = block.index % step != first || read_block(tiff, page, &block, to, scratch);
    while (ok && next_block(page, &block));
    free(scratch);
    return ok;
}
