#include "api/packed_strings.h"
#include "data/strings.h"
#include <string.h>

VizArray *viz_pack_strings(VizWorld *world, VizArray *numbers)
{
    const int32_t *strings = numbers->data;
    size_t count = (size_t)(numbers->length * numbers->width), room = 1;
    for (size_t i = 0; i < count; i++)
        if (viz_string_length(world, strings[i]) >= room)
            room = viz_string_length(world, strings[i]) + 1;
    VizArray *bytes = NULL;
    if (room > (size_t)(INT32_MAX / numbers->width))
        viz_fail(world, "out of memory for %zu strings of %zu bytes", count, room);
    else
        bytes = viz_array_new(world, VIZ_UINT8, (int)room * numbers->width, numbers->length);
    for (size_t i = 0; bytes && i < count; i++)
        viz_string_copy(world, strings[i], memset((char *)bytes->data + i * room, 0, room));
    viz_array_release(numbers);
    return bytes;
}

VizArray *viz_unpack_strings(VizWorld *world, VizArray *bytes, int width)
{
    size_t room = (size_t)(bytes->width / width);
    VizArray *numbers = viz_array_new(world, VIZ_INT32, width, bytes->length);
    for (int64_t i = 0; numbers && i < bytes->length * width; i++) {
        const char *text = (const char *)bytes->data + (size_t)i * room;
        int number = viz_intern_bytes(world, text, strnlen(text, room));
        ((int32_t *)numbers->data)[i] = number;
        if (number < 0) {
            viz_array_release(numbers);
            numbers = NULL;
        }
    }
    viz_array_release(bytes);
    return numbers;
}
