#include "io/bzip2.h"
#include "data/integers.h"
#include "io/deflate.h"
#include "io/payload.h"
#include <bzlib.h>

enum { SPARE_BYTES = 1 << 15, MOST_READ_BYTES = 1 << 30 };

/* What comes while `place` is outside `to` is dropped. Gives libbz2's status, and leaves the file after the stream. */
static int expand_stream(FILE *stream, char *to, int64_t count, int64_t *place)
{
    char spare[SPARE_BYTES];
    int status, unused_count = 0;
    BZFILE *state = BZ2_bzReadOpen(&status, stream, 0, 0, NULL, 0);
    while (status == BZ_OK && *place <= count + VIZ_MOST_SURPLUS_BYTES)
        if (*place >= 0 && *place < count)
            *place += BZ2_bzRead(&status, state, to + *place, (int)viz_least(count - *place, MOST_READ_BYTES));
        else
            *place +=
                BZ2_bzRead(&status, state, spare, (int)viz_least(*place < 0 ? -*place : SPARE_BYTES, SPARE_BYTES));
    BZ2_bzReadGetUnused(&(int){0}, state, &(void *){NULL}, &unused_count);
    BZ2_bzReadClose(&(int){0}, state);
    fseeko(stream, -unused_count, SEEK_CUR);
    return status;
}

static bool starts_stream(FILE *stream)
{
    return ungetc(getc(stream), stream) == 'B';
}

/* Parallel compressors write a stream for each piece. */
static bool expand_streams(VizWorld *world, FILE *stream, char *to, int64_t count, int64_t *place)
{
    int status;
    do
        status = expand_stream(stream, to, count, place);
    while (status == BZ_STREAM_END && starts_stream(stream));
    bool has_ended = status == BZ_STREAM_END || status == BZ_DATA_ERROR_MAGIC;
    return (has_ended && *place >= count) || viz_fail_in_stream(world, status == BZ_OK);
}

bool viz_read_bzip2(VizWorld *world, FILE *stream, int64_t skip, void *to, int64_t count)
{
    int64_t start = ftello(stream), end = -viz_most(skip, 0);
    if (!expand_streams(world, stream, to, count, &end))
        return false;
    if (skip >= 0)
        return true;
    /* Only now is it known where a skip from the end lands. */
    fseeko(stream, start, SEEK_SET);
    return viz_resolve_skip(world, &skip, end, count) &&
           (skip == 0 || expand_streams(world, stream, to, count, &(int64_t){-skip}));
}
