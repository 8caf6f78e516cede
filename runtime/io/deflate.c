#include "io/deflate.h"
#include "data/array.h"
#include <isa-l/igzip_lib.h>
#include <libdeflate.h>
#include <stdlib.h>
#include <string.h>
#define ZLIB_CONST
#include <zlib.h>

/* Level 3 takes longer, for no gain on scans. */
enum { LEVEL = 2, LEVEL_BYTES = ISAL_DEF_LVL2_DEFAULT };
enum { EITHER_WRAPPING = MAX_WBITS + 32 };
enum { SPARE_BYTES = 1 << 15, MEASURED_BYTES = 1 << 20 };

bool viz_is_gzip(const void *bytes, size_t count)
{
    return count >= 2 && memcmp(bytes, "\x1F\x8B", 2) == 0;
}

/* zlib and ISA-L count in 32 bits. */
static unsigned next_piece(ptrdiff_t count)
{
    enum { MOST = 1 << 30 };
    return count > MOST ? MOST : (unsigned)count;
}

/* Gives zlib's status, once `to` is full or there is no more. It is Z_STREAM_END if a stream ends just there. */
static int inflate_more(z_stream *stream, const Bytef *from_end, void *to, size_t count)
{
    int status = Z_OK;
    stream->next_out = to;
    for (const Bytef *end = stream->next_out + count; status == Z_OK && stream->next_out < end;) {
        stream->avail_in = next_piece(from_end - stream->next_in);
        stream->avail_out = next_piece(end - stream->next_out);
        status = inflate(stream, Z_NO_FLUSH);
        if (status == Z_STREAM_END && stream->next_out < end)
            status = inflateReset(stream);
    }
    return status;
}

bool viz_fail_in_stream(VizWorld *world, bool runs_on)
{
    return viz_fail(world, runs_on ? "the data expands to over 1 GiB more than the header declares"
                                   : "the data is truncated or corrupt");
}

/* Damage often makes a stream expand to more than it should, and only the checksum at its end tells. Gives zlib's
 * status. */
static int inflate_rest(z_stream *stream, const Bytef *from_end)
{
    Bytef spare[SPARE_BYTES];
    int status = Z_OK;
    for (int turn = 0; status == Z_OK && turn <= VIZ_MOST_SURPLUS_BYTES / SPARE_BYTES; turn++) {
        stream->avail_in = next_piece(from_end - stream->next_in);
        stream->next_out = spare;
        stream->avail_out = sizeof spare;
        status = inflate(stream, Z_NO_FLUSH);
    }
    stream->next_out = NULL;
    return status;
}

static bool check_rest(VizWorld *world, z_stream *stream, const Bytef *from_end)
{
    int status = inflate_rest(stream, from_end);
    return status == Z_STREAM_END || viz_fail_in_stream(world, status == Z_OK);
}

bool viz_is_sound_zlib(const void *from, size_t count)
{
    z_stream stream = {.next_in = from};
    bool ok = inflateInit(&stream) == Z_OK && inflate_rest(&stream, stream.next_in + count) == Z_STREAM_END;
    inflateEnd(&stream);
    return ok;
}

/* For a stream that holds more than `count` bytes. */
static bool inflate_part(VizWorld *world, const void *from, size_t from_count, void *to, size_t count)
{
    z_stream stream = {.next_in = from};
    const Bytef *from_end = stream.next_in + from_count;
    bool ok = (inflateInit2(&stream, EITHER_WRAPPING) == Z_OK || viz_fail_memory(world)) &&
              (inflate_more(&stream, from_end, to, count) == Z_OK || viz_fail_in_stream(world, false)) &&
              check_rest(world, &stream, from_end);
    inflateEnd(&stream);
    return ok;
}

size_t viz_inflate_start(const void *from, size_t from_count, void *to, size_t count)
{
    z_stream stream = {.next_in = from, .next_out = to};
    if (inflateInit2(&stream, EITHER_WRAPPING) == Z_OK)
        inflate_more(&stream, stream.next_in + from_count, to, count);
    inflateEnd(&stream);
    return (size_t)(stream.next_out - (Bytef *)to);
}

bool viz_inflate_pieces(VizWorld *world, const VizBuffer *from, size_t from_count, VizPieces pieces)
{
    z_stream stream = {.next_in = (const Bytef *)from->start};
    const Bytef *from_end = stream.next_in + from_count;
    bool ok = inflateInit2(&stream, EITHER_WRAPPING) == Z_OK || viz_fail_memory(world);
    for (int64_t place = -pieces.skip; ok && place < pieces.bytes;) {
        int64_t left = place < 0 ? -place : pieces.bytes - place;
        size_t count = left < (int64_t)pieces.room ? (size_t)left : pieces.room;
        int status = inflate_more(&stream, from_end, pieces.piece, count);
        ok = (status == Z_OK || status == Z_STREAM_END || viz_fail_in_stream(world, false)) &&
             (place < 0 || pieces.take(pieces.context, place, count));
        viz_buffer_discard(from, from->start, (const char *)stream.next_in);
        place += (int64_t)count;
    }
    ok = ok && check_rest(world, &stream, from_end);
    inflateEnd(&stream);
    return ok;
}

/* ISA-L needs no room for the whole, as libdeflate would, and is twice as fast as zlib. */
typedef struct {
    const VizBuffer *file;
    const uint8_t *next, *end;
    int64_t length, most;
    struct inflate_state stream;
    uint8_t spare[MEASURED_BYTES];
} Measurer;

/* Goes on until a stream ends, or the length passes the most. False if the stream is damaged. */
static bool measure_stream(Measurer *measurer)
{
    struct inflate_state *stream = &measurer->stream;
    isal_inflate_init(stream);
    stream->crc_flag = ISAL_GZIP;
    while (stream->block_state != ISAL_BLOCK_FINISH && measurer->length <= measurer->most) {
        stream->next_in = (uint8_t *)measurer->next;
        stream->avail_in = next_piece(measurer->end - measurer->next);
        stream->next_out = measurer->spare;
        stream->avail_out = sizeof measurer->spare;
        if (isal_inflate(stream) != ISAL_DECOMP_OK)
            return false;
        if (stream->next_in == measurer->next && stream->avail_out > 0 && stream->block_state != ISAL_BLOCK_FINISH)
            return false;
        measurer->length += stream->next_out - measurer->spare;
        measurer->next = stream->next_in;
        viz_buffer_discard(measurer->file, measurer->file->start, (const char *)measurer->next);
    }
    return true;
}

bool viz_measure_gzip(VizWorld *world, const VizBuffer *from, size_t from_count, int64_t expected, int64_t *length)
{
    Measurer *measurer = calloc(1, sizeof *measurer);
    if (!measurer)
        return viz_fail_memory(world);
    measurer->file = from;
    measurer->next = (const uint8_t *)from->start;
    measurer->end = measurer->next + from_count;
    measurer->most = expected + VIZ_MOST_SURPLUS_BYTES;
    bool is_sound, runs_on;
    do {
        is_sound = measure_stream(measurer);
        runs_on = measurer->length > measurer->most;
    } while (is_sound && !runs_on && viz_is_gzip(measurer->next, (size_t)(measurer->end - measurer->next)));
    *length = measurer->length;
    free(measurer);
    return (is_sound && !runs_on) || viz_fail_in_stream(world, runs_on);
}

bool viz_inflate(VizWorld *world, const void *from, size_t from_count, void *to, size_t count)
{
    struct libdeflate_decompressor *state = libdeflate_alloc_decompressor();
    if (!state)
        return viz_fail_memory(world);
    /* A gzip file may be several streams, one after another. */
    enum libdeflate_result result = LIBDEFLATE_SUCCESS;
    size_t taken = 0, filled = 0;
    while (result == LIBDEFLATE_SUCCESS && filled < count && taken < from_count) {
        const char *next = (const char *)from + taken;
        char *room = (char *)to + filled;
        size_t left = from_count - taken, used = 0, made = 0;
        result = (viz_is_gzip(next, left) ? libdeflate_gzip_decompress_ex : libdeflate_zlib_decompress_ex)(
            state, next, left, room, count - filled, &used, &made);
        if (result == LIBDEFLATE_SUCCESS) {
            filled += made;
            taken += used;
        }
    }
    libdeflate_free_decompressor(state);
    if (result == LIBDEFLATE_INSUFFICIENT_SPACE)
        return inflate_part(world, (const char *)from + taken, from_count - taken, (char *)to + filled, count - filled);
    if (filled < count && result == LIBDEFLATE_SUCCESS)
        return viz_fail(world, "the data is truncated: it expands to %zu bytes, and needs %zu", filled, count);
    return filled == count || viz_fail_in_stream(world, false);
}

size_t viz_deflate_into(VizWrapping wrapping, const void *from, size_t count, void *to, size_t room)
{
    struct {
        struct isal_zstream stream;
        uint8_t tables[LEVEL_BYTES];
    } *state = malloc(sizeof *state);
    if (!state)
        return 0;
    struct isal_zstream *stream = &state->stream;
    isal_deflate_init(stream);
    stream->level = LEVEL;
    stream->level_buf = state->tables;
    stream->level_buf_size = LEVEL_BYTES;
    stream->gzip_flag = wrapping == VIZ_AS_GZIP ? IGZIP_GZIP : IGZIP_ZLIB;
    stream->next_in = (uint8_t *)from;
    stream->next_out = to;
    const uint8_t *from_end = stream->next_in + count, *to_end = stream->next_out + room;
    do {
        stream->avail_in = next_piece(from_end - stream->next_in);
        stream->avail_out = next_piece(to_end - stream->next_out);
        stream->end_of_stream = stream->next_in + stream->avail_in == from_end;
    } while (stream->avail_out > 0 && isal_deflate(stream) == COMP_OK && stream->internal_state.state != ZSTATE_END);
    size_t size = stream->internal_state.state == ZSTATE_END ? (size_t)(stream->next_out - (uint8_t *)to) : 0;
    free(state);
    return size;
}

VizArray *viz_deflate(VizWorld *world, VizWrapping wrapping, const void *from, size_t count)
{
    size_t room = VIZ_DEFLATED_BYTES(count);
    VizArray *bytes = viz_array_new(world, VIZ_UINT8, 1, (int64_t)room);
    if (!bytes)
        return NULL;
    bytes->length = (int64_t)viz_deflate_into(wrapping, from, count, bytes->data, room);
    if (bytes->length > 0)
        return bytes;
    viz_array_release(bytes);
    viz_fail_memory(world);
    return NULL;
}
