/* PNG files, through libpng's full API, since the simplified one applies gamma. */
#include "io/deflate.h"
#include "io/format.h"
#include <errno.h>
#include <inttypes.h>
#include <png.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* Several times as fast as zlib's default, for files a few percent larger. */
enum { COMPRESSION_LEVEL = 3 };
/* libpng fills two rows before it looks at any data. What could not be read is not written either. */
enum { MOST_WIDTH = 4000000 };

static bool check_width(VizWorld *world, int64_t width)
{
    return width <= MOST_WIDTH ||
           viz_fail(world, "it is %" PRId64 " pixels wide, and a PNG may be at most %d", width, MOST_WIDTH);
}

static bool accepts(VizWorld *world, const VizRaster *raster)
{
    if (!raster->is_grid)
        return viz_fail(world, "a PNG holds a 2-D image or grid, and this is a list");
    if (raster->axis_count != 2)
        return viz_fail(world, "a PNG holds a 2-D image or grid, and this is %d-D", raster->axis_count);
    if (raster->width != 1 && raster->width != 3 && raster->width != 4)
        return viz_fail(world, "a PNG's pixel has 1, 3 or 4 components, and this has %d", raster->width);
    return !raster->sizes || check_width(world, raster->sizes[0]);
}

/* Integers are written as they are, so they take 16 bits if they need them. */
static VizSampleType pixel_type(const VizRaster *raster)
{
    if (raster->type == VIZ_UINT8 || raster->type == VIZ_UINT16)
        return raster->type;
    int64_t count = viz_sample_is_real(raster->type) ? 0 : viz_raster_count(raster) * raster->width;
    for (int64_t i = 0; i < count; i++)
        if (viz_sample_as_double(raster->data, raster->type, i) > UINT8_MAX)
            return VIZ_UINT16;
    return VIZ_UINT8;
}

static void on_error(png_structp png, png_const_charp message)
{
    FILE *stream = png_get_io_ptr(png);
    viz_fail(png_get_error_ptr(png), "%s",
             stream && ferror(stream) ? strerror(errno)
             : stream && feof(stream) ? "the file is cut short"
                                      : message);
    png_longjmp(png, 1);
}

static void on_warning(png_structp png, png_const_charp message)
{
    (void)png;
    (void)message;
}

static void write_rows(png_structp png, png_infop info, const VizRaster *raster, void *row)
{
    static const int colour_types[] = {[1] = PNG_COLOR_TYPE_GRAY, [3] = PNG_COLOR_TYPE_RGB, [4] = PNG_COLOR_TYPE_RGBA};
    VizSampleType type = pixel_type(raster);
    png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
    png_set_compression_level(png, COMPRESSION_LEVEL);
    png_set_IHDR(png, info, (png_uint_32)raster->sizes[0], (png_uint_32)raster->sizes[1],
                 8 * (int)viz_sample_bytes(type), colour_types[raster->width], PNG_INTERLACE_NONE,
                 PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
    png_write_info(png, info);
    if (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__)
        png_set_swap(png);
    int64_t row_length = raster->sizes[0] * raster->width;
    for (int64_t y = 0; y < raster->sizes[1]; y++) {
        const char *from = (const char *)raster->data + (size_t)(y * row_length) * viz_sample_bytes(raster->type);
        viz_samples_round(row, type, from, raster->type, row_length, UINT8_MAX);
        png_write_row(png, row);
    }
    png_write_end(png, info);
}

static bool try_to_write(png_structp png, png_infop info, FILE *stream, const VizRaster *raster, void *row)
{
    if (setjmp(png_jmpbuf(png)))
        return false;
    png_init_io(png, stream);
    write_rows(png, info, raster, row);
    return true;
}

static bool write_png(VizWorld *world, FILE *stream, const VizRaster *raster)
{
    png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, world, on_error, on_warning);
    png_infop info = png_create_info_struct(png);
    void *row = calloc((size_t)(raster->sizes[0] * raster->width), sizeof(uint16_t));
    bool ok = info && row ? try_to_write(png, info, stream, raster, row) : viz_fail_memory(world);
    free(row);
    png_destroy_write_struct(&png, &info);
    return ok;
}

static bool recognises(const VizFileStart *start)
{
    return start->count >= 4 && png_sig_cmp((png_const_bytep)start->bytes, 0, start->count) == 0;
}

static bool is_narrow_gray(png_structp png, png_infop info)
{
    int depth = png_get_bit_depth(png, info);
    return png_get_color_type(png, info) == PNG_COLOR_TYPE_GRAY && (depth == 2 || depth == 4);
}

/* Values stay as they are stored. Only alpha comes or goes, as the declared type asks. */
static void choose_transforms(png_structp png, png_infop info, int components)
{
    int depth = png_get_bit_depth(png, info), colour_type = png_get_color_type(png, info);
    int colours = colour_type & PNG_COLOR_MASK_COLOR ? 3 : 1;
    if (is_narrow_gray(png, info))
        png_set_packing(png);
    else
        png_set_expand(png);
    if (components == colours)
        png_set_strip_alpha(png);
    else if (components == colours + 1)
        png_set_add_alpha(png, is_narrow_gray(png, info) ? (1U << depth) - 1 : UINT16_MAX, PNG_FILLER_AFTER);
    if (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__)
        png_set_swap(png);
}

/* libpng gives a tRNS chunk its effect only where it also scales the values. */
static void clear_transparent_gray(VizArray *pairs, int gray)
{
    uint8_t *numbers = pairs->data;
    for (int64_t i = 0; i < pairs->length; i += 2)
        if (numbers[i] == gray)
            numbers[i + 1] = 0;
}

static bool is_long_enough(FILE *stream, double inflated_bytes)
{
    struct stat status;
    return fstat(fileno(stream), &status) == 0 && inflated_bytes <= (double)status.st_size * VIZ_GREATEST_DEFLATION;
}

static bool read_rows(png_structp png, png_infop info, const VizWanted *wanted, VizContents *contents)
{
    VizWorld *world = png_get_error_ptr(png);
    png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
    /* libpng would allocate whatever length a chunk of metadata claims, and inflate the compressed ones. */
    png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_NEVER, NULL, -1);
    png_read_info(png, info);
    int64_t width = png_get_image_width(png, info), height = png_get_image_height(png, info);
    if (!is_long_enough(png_get_io_ptr(png), (double)png_get_rowbytes(png, info) * (double)height))
        return viz_fail(world, "the file is too short for its %" PRId64 " x %" PRId64 " pixels", width, height);
    if (!check_width(world, width))
        return false;
    png_color_16p transparent = NULL;
    if (is_narrow_gray(png, info) && wanted->components == 2)
        png_get_tRNS(png, info, NULL, NULL, &transparent);
    choose_transforms(png, info, wanted->components);
    int passes = png_set_interlace_handling(png);
    png_read_update_info(png, info);
    int channels = png_get_channels(png, info);
    if (!wanted->is_mesh && (wanted->dimension != 2 || channels != wanted->components))
        return viz_fail(world, "this PNG is %s, which is read as an %s", channels < 3 ? "gray" : "in colour",
                        channels < 3 ? "image(2)[], or with alpha as an image(2)[2]"
                                     : "image(2)[3], or with alpha as an image(2)[4]");
    contents->axis_count = 3;
    memcpy(contents->sizes, (int64_t[]){channels, width, height}, 3 * sizeof(int64_t));
    contents->component_axis = 0;
    if (!viz_image_check(world, channels, 2, contents->sizes + 1, &contents->orientation))
        return false;
    contents->numbers =
        viz_array_new(world, png_get_bit_depth(png, info) == 16 ? VIZ_UINT16 : VIZ_UINT8, 1, channels * width * height);
    if (!contents->numbers)
        return false;
    for (int pass = 0; pass < passes; pass++)
        for (int64_t y = 0; y < height; y++)
            png_read_row(png, (png_bytep)contents->numbers->data + (size_t)y * png_get_rowbytes(png, info), NULL);
    if (transparent)
        clear_transparent_gray(contents->numbers, transparent->gray);
    png_read_end(png, NULL);
    return true;
}

static bool try_to_read(png_structp png, png_infop info, FILE *stream, const VizWanted *wanted, VizContents *contents)
{
    if (setjmp(png_jmpbuf(png)))
        return false;
    png_init_io(png, stream);
    return read_rows(png, info, wanted, contents);
}

static bool read_png(VizWorld *world, const VizInputFile *file, const VizWanted *wanted, VizContents *contents)
{
    png_structp png = png_create_read_struct(PNG_LIBPNG_VER_STRING, world, on_error, on_warning);
    png_infop info = png_create_info_struct(png);
    bool ok = info ? try_to_read(png, info, file->stream, wanted, contents) : viz_fail_memory(world);
    png_destroy_read_struct(&png, &info, NULL);
    return ok;
}

const VizFormat viz_png_format = {
    .extension = ".png", .recognises = recognises, .read = read_png, .accepts = accepts, .write = write_png};
