#include "io/payload.h"
#include "blocks/memory.h"
#include "blocks/scratch_file.h"
#include "data/integers.h"
#include "device/device.h"
#include "io/deflate.h"
#include "io/layout.h"
#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* A piece is still in the cache when its bytes are swapped. */
enum { PIECE_BYTES = 1 << 18 };
/* Sums of a few such sizes in bytes do not overflow. */
static const int64_t most_numbers = INT64_MAX / 64;

bool viz_count_numbers(VizWorld *world, const int64_t *sizes, int axis_count, int64_t *count)
{
    *count = 1;
    for (int axis = 0; axis < axis_count; axis++)
        if (sizes[axis] < 0 || __builtin_mul_overflow(*count, sizes[axis], count) || *count > most_numbers)
            return viz_fail(world, "its sizes are too large for any file");
    return true;
}

VizArray *viz_new_numbers(VizWorld *world, VizSampleType type, int64_t count)
{
    return viz_declared_array(world, (VizLayout){type, 1, count}, (double)count);
}

int64_t viz_payload_bytes(const VizPayload *payload)
{
    return payload->count * (int64_t)viz_sample_bytes(payload->type);
}

static bool check_bytes(VizWorld *world, int64_t present, uint64_t needed)
{
    return (uint64_t)present >= needed ||
           viz_fail(world, "the data is truncated: it has %" PRId64 " bytes, and needs at least %" PRIu64, present,
                    needed);
}

bool viz_check_length(VizWorld *world, const VizInputFile *file, int64_t offset, int64_t needed)
{
    return check_bytes(world, offset < 0 || offset > file->length ? 0 : file->length - offset,
                       (uint64_t)viz_most(needed, 0));
}

bool viz_resolve_skip(VizWorld *world, int64_t *skip, int64_t length, int64_t wanted)
{
    if (*skip >= 0)
        return true;
    int64_t after = -(*skip + 1);
    if (!check_bytes(world, length, (uint64_t)wanted + (uint64_t)after))
        return false;
    *skip = length - wanted - after;
    return true;
}

bool viz_check_payload(VizWorld *world, const VizInputFile *file, const VizPayload *payload)
{
    int64_t bytes = viz_payload_bytes(payload);
    if (payload->is_deflated)
        bytes = 1 + bytes / VIZ_GREATEST_DEFLATION + viz_most(payload->skip, 0) / VIZ_GREATEST_DEFLATION;
    return viz_check_length(world, file, payload->offset, bytes);
}

static size_t piece_bytes(const VizPayload *payload, int64_t first)
{
    return (size_t)viz_least(viz_payload_bytes(payload) - first, PIECE_BYTES);
}

static bool fail_to_read(VizWorld *world)
{
    return viz_fail(world, "the data could not be read to its end");
}

typedef struct {
    const VizInputFile *file;
    const VizPayload *payload;
    char *to;
    atomic_bool has_failed;
} Copy;

static void copy_piece(void *context, int64_t index, int thread)
{
    (void)thread;
    Copy *copy = context;
    const VizPayload *payload = copy->payload;
    int64_t first = index * PIECE_BYTES;
    size_t bytes = piece_bytes(payload, first);
    char *to = copy->to + first;
    if (viz_read_at(copy->file, payload->offset + first, to, bytes))
        viz_copy_in_order(to, to, payload->type, bytes / viz_sample_bytes(payload->type), payload->is_big_endian);
    else
        copy->has_failed = true;
}

static bool copy_numbers(VizWorld *world, const VizInputFile *file, const VizPayload *payload, VizArray *numbers)
{
    Copy copy = {file, payload, numbers->data, false};
    VizDevice *device = viz_device(world);
    if (device)
        viz_parallel_for(device, VIZ_BY_RANGES, 0, viz_divide_up(viz_payload_bytes(payload), PIECE_BYTES), copy_piece,
                         &copy);
    return device && (!copy.has_failed || fail_to_read(world));
}

static size_t stream_bytes(const VizInputFile *file, const VizPayload *payload)
{
    return (size_t)(file->length - payload->offset);
}

static bool map_stream(VizWorld *world, const VizInputFile *file, const VizPayload *payload, bool is_lazy,
                       VizBuffer *stream)
{
    return (is_lazy ? viz_buffer_map_lazily : viz_buffer_map)(fileno(file->stream), (size_t)payload->offset,
                                                              stream_bytes(file, payload), stream) ||
           viz_fail(world, "%s", strerror(errno));
}

/* The array has room for the skipped bytes too. */
static bool inflate_numbers(VizWorld *world, const VizInputFile *file, const VizPayload *payload, VizArray *numbers)
{
    VizBuffer stream;
    if (!map_stream(world, file, payload, false, &stream))
        return false;
    bool ok = viz_inflate(world, stream.start, stream_bytes(file, payload), numbers->data,
                          (size_t)(payload->skip + viz_payload_bytes(payload)));
    viz_buffer_release(NULL, &stream);
    numbers->length = payload->count;
    if (ok)
        viz_copy_in_order(numbers->data, (char *)numbers->data + payload->skip, payload->type, (size_t)payload->count,
                          payload->is_big_endian);
    return ok;
}

typedef struct {
    VizWorld *world;
    const VizPayload *payload;
    VizDestination scratch;
    char *piece;
} Spill;

static bool spill_piece(void *context, int64_t place, size_t bytes)
{
    const Spill *spill = context;
    VizSampleType type = spill->payload->type;
    viz_copy_in_order(spill->piece, spill->piece, type, bytes / viz_sample_bytes(type), spill->payload->is_big_endian);
    return viz_write_at(spill->world, &spill->scratch, place, spill->piece, bytes);
}

static bool spill_pieces(Spill *spill, const VizInputFile *file)
{
    const VizPayload *payload = spill->payload;
    if (payload->is_deflated) {
        VizPieces pieces = {payload->skip, viz_payload_bytes(payload), spill->piece, PIECE_BYTES, spill_piece, spill};
        VizBuffer stream;
        if (!map_stream(spill->world, file, payload, true, &stream))
            return false;
        bool ok = viz_inflate_pieces(spill->world, &stream, stream_bytes(file, payload), pieces);
        viz_buffer_release(NULL, &stream);
        return ok;
    }
    for (int64_t place = 0; place < viz_payload_bytes(payload); place += PIECE_BYTES) {
        size_t bytes = piece_bytes(payload, place);
        if (!viz_read_at(file, payload->offset + place, spill->piece, bytes))
            return fail_to_read(spill->world);
        if (!spill_piece(spill, place, bytes))
            return false;
    }
    return true;
}

/* Numbers that must be decoded, and that memory cannot hold, are mapped from a scratch file. */
static VizArray *read_through_disk(VizWorld *world, const VizInputFile *file, const VizPayload *payload)
{
    Spill spill = {world, payload, .piece = malloc(PIECE_BYTES)};
    VizBuffer buffer = {0};
    bool ok = spill.piece ? viz_open_scratch_file(world, &spill.scratch) : viz_fail_memory(world);
    if (ok) {
        ok = spill_pieces(&spill, file) &&
             (viz_buffer_map_lazily(spill.scratch.file, 0, (size_t)viz_payload_bytes(payload), &buffer) ||
              viz_fail_memory(world));
        close(spill.scratch.file);
    }
    free(spill.piece);
    return ok ? viz_array_adopt(world, payload->type, 1, payload->count, buffer.start, buffer) : NULL;
}

/* Misaligned numbers load a little more slowly, so they are copied if all of them are wanted in memory anyway. */
static bool map_numbers(VizWorld *world, const VizInputFile *file, const VizPayload *payload, VizBuffer *buffer)
{
    int64_t size = (int64_t)viz_sample_bytes(payload->type);
    if (payload->is_deflated || payload->count == 0 || (size > 1 && payload->is_big_endian != VIZ_IS_BIG_ENDIAN))
        return false;
    bool is_wanted_whole = viz_wants_whole_file(world, (double)viz_payload_bytes(payload));
    return (!is_wanted_whole || payload->offset % size == 0) &&
           (is_wanted_whole ? viz_buffer_map : viz_buffer_map_lazily)(fileno(file->stream), (size_t)payload->offset,
                                                                      (size_t)viz_payload_bytes(payload), buffer);
}

static VizArray *read_numbers(VizWorld *world, const VizInputFile *file, const VizPayload *payload)
{
    VizBuffer buffer;
    if (map_numbers(world, file, payload, &buffer))
        return viz_array_adopt(world, payload->type, 1, payload->count, buffer.start, buffer);
    if (viz_payload_bytes(payload) > PIECE_BYTES && !viz_may_hold(world, (double)viz_payload_bytes(payload)))
        return read_through_disk(world, file, payload);
    int64_t size = (int64_t)viz_sample_bytes(payload->type);
    VizArray *numbers = viz_new_numbers(world, payload->type, payload->count + viz_divide_up(payload->skip, size));
    if (numbers && (payload->is_deflated ? inflate_numbers : copy_numbers)(world, file, payload, numbers))
        return numbers;
    viz_array_release(numbers);
    return NULL;
}

static bool skip_from_start(VizWorld *world, const VizInputFile *file, VizPayload *payload)
{
    VizBuffer stream;
    if (!map_stream(world, file, payload, true, &stream))
        return false;
    int64_t length;
    bool ok = viz_measure_gzip(world, &stream, stream_bytes(file, payload), viz_payload_bytes(payload), &length);
    viz_buffer_release(NULL, &stream);
    return ok && viz_resolve_skip(world, &payload->skip, length, viz_payload_bytes(payload));
}

VizArray *viz_read_payload(VizWorld *world, const VizInputFile *file, const VizPayload *payload)
{
    VizPayload placed = *payload;
    bool ok = viz_check_payload(world, file, payload) && (placed.skip >= 0 || skip_from_start(world, file, &placed));
    return ok ? read_numbers(world, file, &placed) : NULL;
}

static float widened(uint16_t half)
{
    int exponent = half >> 10 & 31, fraction = half & 1023;
    float size = exponent == 0 ? (float)fraction : (float)(fraction + 1024) * (float)(1 << (exponent - 1));
    size = exponent < 31 ? size * 0x1p-24F : fraction ? NAN : INFINITY;
    return half >> 15 ? -size : size;
}

VizArray *viz_widen_halves(VizArray *halves)
{
    VizArray *floats = halves ? viz_new_numbers(halves->handle.world, VIZ_FLOAT, halves->length) : NULL;
    for (int64_t i = 0; floats && i < floats->length; i++)
        ((float *)floats->data)[i] = widened(((const uint16_t *)halves->data)[i]);
    viz_array_release(halves);
    return floats;
}
