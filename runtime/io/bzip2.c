#include "io/bzip2.h"
#include "data/integers.h"
#include "io/deflate.h"
#include <bzlib.h>

enum { SPARE_BYTES = 1 << 15, MOST_READ_BYTES = 1 << 30 };

bool viz_read_bzip2(VizWorld *world, FILE *stream, int64_t skip, void *to, int64_t count)
{
    char spare[SPARE_BYTES];
    int status;
    BZFILE *state = BZ2_bzReadOpen(&status, stream, 0, 0, NULL, 0);
    int64_t place = -skip;
    while (status == BZ_OK && place <= count + VIZ_MOST_SURPLUS_BYTES)
        if (place >= 0 && place < count)
            place += BZ2_bzRead(&status, state, (char *)to + place, (int)viz_least(count - place, MOST_READ_BYTES));
        else
            place += BZ2_bzRead(&status, state, spare, (int)viz_least(place < 0 ? -place : SPARE_BYTES, SPARE_BYTES));
    BZ2_bzReadClose(&(int){0}, state);
    return (status == BZ_STREAM_END && place >= count) || viz_fail_in_stream(world, status == BZ_OK);
}
