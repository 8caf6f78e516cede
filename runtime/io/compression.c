#include "io/compression.h"
#include "data/integers.h"
#include "io/deflate.h"
#include <endian.h>
#include <libdeflate.h>
#include <lz4.h>
#include <lzma.h>
#include <stdlib.h>
#include <string.h>

/* Higher levels take several times as long, for a few percent. */
enum { LZMA_LEVEL = 0 };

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

typedef struct {
    const uint8_t *from;
    uint8_t *to;
    size_t from_count, count, used, filled;
} Expansion;

/* Left to itself, liblzma takes a dictionary of megabytes for each 32 KiB, and its CRC is slower than libdeflate's. */
static bool expand_lzma_block(Expansion *work, lzma_check check)
{
    lzma_filter filters[LZMA_FILTERS_MAX + 1];
    const uint8_t *header = work->from + work->used;
    lzma_block block = {
        .version = 1, .header_size = lzma_block_header_size_decode(*header), .check = check, .filters = filters};
    work->used += block.header_size;
    if (work->used > work->from_count || lzma_block_header_decode(&block, NULL, header) != LZMA_OK)
        return false;
    for (const lzma_filter *filter = filters; filter->id != LZMA_VLI_UNKNOWN; filter++)
        if (filter->id == LZMA_FILTER_LZMA2) {
            lzma_options_lzma *options = filter->options;
            options->dict_size = (uint32_t)viz_least(options->dict_size, (int64_t)work->count);
        }
    block.ignore_check = check == LZMA_CHECK_CRC32;
    size_t first = work->filled;
    bool ok = lzma_block_buffer_decode(&block, NULL, work->from, &work->used, work->from_count, work->to, &work->filled,
                                       work->count) == LZMA_OK;
    for (const lzma_filter *filter = filters; filter->id != LZMA_VLI_UNKNOWN; filter++)
        free(filter->options);
    if (!ok || !block.ignore_check)
        return ok;
    uint32_t sum = htole32(libdeflate_crc32(0, work->to + first, work->filled - first));
    return memcmp(block.raw_check, &sum, sizeof sum) == 0;
}

static bool expand_lzma(const void *from, size_t from_count, void *to, size_t count)
{
    Expansion work = {from, to, from_count, count, .used = LZMA_STREAM_HEADER_SIZE};
    lzma_stream_flags flags;
    bool ok = work.used < from_count && lzma_stream_header_decode(&flags, from) == LZMA_OK;
    /* A zero starts the index, which follows the blocks. */
    while (ok && work.used < from_count && work.from[work.used] != 0)
        ok = expand_lzma_block(&work, flags.check);
    return ok && work.filled == count;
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
