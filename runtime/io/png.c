/* PNG files, through libpng's full API, since the simplified one applies gamma. */
#include "io/format.h"
#include <errno.h>
#include <png.h>
#include <stdlib.h>
#include <string.h>

/* Several times as fast as zlib's default, for files a few percent larger. */
enum { COMPRESSION_LEVEL = 3 };

static bool accepts(VizWorld *world, const VizRaster *raster)
{
    if (!raster->is_grid)
        return viz_fail(world, "a PNG holds a 2-D image or grid, and this is a list");
    if (raster->axis_count != 2)
        return viz_fail(world, "a PNG holds a 2-D image or grid, and this is %d-D", raster->axis_count);
    if (raster->width != 1 && raster->width != 3 && raster->width != 4)
        return viz_fail(world, "a PNG's pixel has 1, 3 or 4 components, and this has %d", raster->width);
    return true;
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
    viz_fail(png_get_error_ptr(png), "%s", stream && ferror(stream) ? strerror(errno) : message);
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

const VizFormat viz_png_format = {.extension = ".png", .accepts = accepts, .write = write_png};
