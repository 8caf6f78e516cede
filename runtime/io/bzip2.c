#include "io/bzip2.h"
#include "data/integers.h"
#include "io/deflate.h"
#include <dlfcn.h>

enum { BZ_OK = 0, BZ_STREAM_END = 4, SPARE_BYTES = 1 << 15, MOST_READ_BYTES = 1 << 30 };

bool viz_read_bzip2(VizWorld *world, FILE *stream, int64_t skip, void *to, int64_t count)
{
    /* libbz2 comes with Teem, if that was built with it. */
    void *(*begin)(int *status, FILE *stream, int verbosity, int is_small, void *unused, int unused_count);
    int (*take)(int *status, void *state, void *to, int count);
    void (*end)(int *status, void *state);
    *(void **)&begin = dlsym(RTLD_DEFAULT, "BZ2_bzReadOpen");
    *(void **)&take = dlsym(RTLD_DEFAULT, "BZ2_bzRead");
    *(void **)&end = dlsym(RTLD_DEFAULT, "BZ2_bzReadClose");
    if (!begin || !take || !end)
        return viz_fail(world, "its data needs libbz2, which this copy of Teem does not load");
    char spare[SPARE_BYTES];
    int status;
    void *state = begin(&status, stream, 0, 0, NULL, 0);
    int64_t place = -skip;
    while (status == BZ_OK && place <= count + VIZ_MOST_SURPLUS_BYTES)
        if (place >= 0 && place < count)
            place += take(&status, state, (char *)to + place, (int)viz_least(count - place, MOST_READ_BYTES));
        else
            place += take(&status, state, spare, (int)viz_least(place < 0 ? -place : SPARE_BYTES, SPARE_BYTES));
    end(&(int){0}, state);
    return (status == BZ_STREAM_END && place >= count) || viz_fail_in_stream(world, status == BZ_OK);
}
