#include "io/layout.h"
#include <inttypes.h>
#include <string.h>

bool viz_check_layout(VizWorld *world, VizLayout layout, double most_numbers)
{
    if (layout.width < 1 || layout.width > VIZ_MOST_COMPONENTS)
        return viz_fail(world, "an array has %" PRId64 " components, but may have 1 to %d", layout.width,
                        VIZ_MOST_COMPONENTS);
    return (double)(layout.width * layout.length) <= most_numbers ||
           viz_fail(world, "the data is too short for the %" PRId64 " numbers that are declared",
                    layout.width * layout.length);
}

VizArray *viz_declared_array(VizWorld *world, VizLayout layout, double most_numbers)
{
    bool ok = viz_check_layout(world, layout, most_numbers);
    return ok ? viz_array_new(world, layout.type, (int)layout.width, layout.length) : NULL;
}

/* A constant size makes each number's reversal one instruction. */
static inline __attribute__((always_inline)) void reverse_each(char *to, const char *from, size_t count, size_t size)
{
    for (size_t i = 0; i < count; i++) {
        uint64_t number = 0;
        memcpy(&number, from + i * size, size);
        number = __builtin_bswap64(number);
        memcpy(to + i * size, (char *)&number + sizeof number - size, size);
    }
}

void viz_copy_in_order(void *to, const void *from, VizSampleType type, size_t count, bool is_big_endian)
{
    size_t size = viz_sample_bytes(type);
    if (size == 1 || is_big_endian == VIZ_IS_BIG_ENDIAN)
        memmove(to, from, to == from ? 0 : count * size);
    else if (size == 2)
        reverse_each(to, from, count, 2);
    else if (size == 4)
        reverse_each(to, from, count, 4);
    else
        reverse_each(to, from, count, 8);
}
