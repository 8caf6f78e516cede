/* Sequences. viz/host.h has the rest of their functions. */
#pragma once
#include "data/samples.h"
#include "data/world.h"

struct VizArray {
    VizHandle handle;
    void *data; /* somewhere in the handle's buffer, and never NULL */
    int64_t length;
    VizSampleType type;
    int width; /* numbers in an element */
};

/* An array of arbitrary contents, aligned and followed by a margin as any buffer; or NULL after a message. */
VizArray *viz_array_new(VizWorld *world, VizSampleType type, int width, int64_t length);
/* An array of the elements at `data`, which lie in `buffer`. It takes the buffer over, even if it returns NULL. */
VizArray *viz_array_adopt(VizWorld *world, VizSampleType type, int width, int64_t length, void *data, VizBuffer buffer);
/* Changes the length for every holder. Elements stay, but may move; new ones are arbitrary. Growth takes amortised
 * constant time for each. False after a message, with the array unchanged. */
bool viz_array_resize(VizArray *array, int64_t length);
/* Moves the array to memory of its own, of the same capacity, if a host program holds a share of its buffer. False
 * after a message. */
bool viz_array_unshare(VizArray *array);
/* A new array that starts with this one's elements. `length` is at least as many. */
VizArray *viz_array_copy(VizWorld *world, const VizArray *array, int64_t length);
/* The array's numbers in another type, by viz_samples_cast. Consumes `array`. */
VizArray *viz_array_cast(VizWorld *world, VizArray *array, VizSampleType type);
/* The same, as the elements of a program's sequence, in which VIZ_UINT8 is a bool. */
VizArray *viz_array_as_elements(VizWorld *world, VizArray *array, VizSampleType type);

static inline size_t viz_array_element_bytes(const VizArray *array)
{
    return viz_sample_bytes(array->type) * (size_t)array->width;
}
