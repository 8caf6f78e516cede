#include "io/compression.h"
#include "io/deflate.h"
#include <libdeflate.h>
#include <lz4.h>
#include <lzma.h>
#include <string.h>

/* Higher levels take several times as long, for a few percent. */
enum { LZMA_LEVEL = 0 };
/* Enough for the dictionary of any of LZMA's presets. */
enum { MOST_LZMA_BYTES = 96 << 20 };

static size_t compress_zlib(const void *from, size_t count, void *to)
{
    return viz_deflate_into(VIZ_AS_ZLIB, from, count, to, VIZ_COMPRESSED_BYTES);
}

static bool expand_zlib(const void *from, size_t from_count, void *to, size_t count)
{
    struct libdeflate_decompressor *state = libdeflate_alloc_decompressor();
    bool ok = state && libdeflate_zlib_decompress(state, from, from_count, to, count, NULL) == LIBDEFLATE_SUCCESS;
    libdeflate_free_decompressor(state);
    return ok;
}

static size_t compress_lz4(const void *from, size_t count, void *to)
{
    return (size_t)LZ4_compress_default(from, to, (int)count, VIZ_COMPRESSED_BYTES);
}

static bool expand_lz4(const void *from, size_t from_count, void *to, size_t count)
{
    return from_count <= INT32_MAX && count <= INT32_MAX &&
           LZ4_decompress_safe(from, to, (int)from_count, (int)count) == (int)count;
}

static size_t compress_lzma(const void *from, size_t count, void *to)
{
    size_t size = 0;
    lzma_ret status =
        lzma_easy_buffer_encode(LZMA_LEVEL, LZMA_CHECK_CRC32, NULL, from, count, to, &size, VIZ_COMPRESSED_BYTES);
    return status == LZMA_OK ? size : 0;
}

static bool expand_lzma(const void *from, size_t from_count, void *to, size_t count)
{
    uint64_t memory = MOST_LZMA_BYTES;
    size_t used = 0, size = 0;
    return lzma_stream_buffer_decode(&memory, 0, NULL, from, &used, from_count, to, &size, count) == LZMA_OK &&
           size == count;
}

static const VizCompressor compressors[] = {
    {VIZ_ZLIB, "vtkZLibDataCompressor", VIZ_GREATEST_DEFLATION, compress_zlib, expand_zlib},
    {VIZ_LZ4, "vtkLZ4DataCompressor", 255, compress_lz4, expand_lz4},
    {VIZ_LZMA, "vtkLZMADataCompressor", 8192, compress_lzma, expand_lzma},
};

const VizCompressor *viz_compressor_for(VizEncoding encoding)
{
    for (size_t i = 0; i < sizeof compressors / sizeof *compressors; i++)
        if (compressors[i].encoding == encoding)
            return &compressors[i];
    return NULL;
}

const VizCompressor *viz_compressor_named(const char *vtk_name)
{
    for (size_t i = 0; i < sizeof compressors / sizeof *compressors; i++)
        if (strcmp(compressors[i].vtk_name, vtk_name) == 0)
            return &compressors[i];
    return NULL;
}
