/* Sequences. viz/host.h has the rest of their functions.
 *
 * With an accelerator, an array has a copy on the host, on the device, or both. Every copy that exists is current. */
#pragma once
#include "data/samples.h"
#include "data/world.h"

struct VizArray {
    VizHandle handle;
    void *data; /* somewhere in the handle's buffer, or NULL if it is partial or only the device has a copy */
    int64_t length;
    VizSampleType type;
    int width;              /* numbers in an element */
    int touches;            /* by host code, since the device last used it */
    struct VizParts *parts; /* or NULL; blocks/parts.h says what a partial array is */
    bool is_spilled;        /* into a temporary file, for want of memory */
};

/* An array of arbitrary contents, aligned and followed by a margin as any buffer; or NULL after a message. */
VizArray *viz_array_new(VizWorld *world, VizSampleType type, int width, int64_t length);
/* The same, in the accelerator's memory if `on_device`. */
VizArray *viz_array_new_on(VizWorld *world, bool on_device, VizSampleType type, int width, int64_t length);
/* An array of the elements at `data`, which lie in `buffer`. It takes the buffer over, even if it returns NULL. */
VizArray *viz_array_adopt(VizWorld *world, VizSampleType type, int width, int64_t length, void *data, VizBuffer buffer);
/* Changes the length for every holder. Elements stay, but may move; new ones are arbitrary. Growth takes amortised
 * constant time for each. False after a message, with the array unchanged. */
bool viz_array_resize(VizArray *array, int64_t length);
/* Moves the array to memory of its own, of the same capacity, if a host program holds a share of its buffer. False
 * after a message. */
bool viz_array_unshare(VizArray *array);
/* A new array of a length, which starts with `count` of this one's elements from `first` on. */
VizArray *viz_array_copy_on(VizWorld *world, bool on_device, const VizArray *array, int64_t first, int64_t count,
                            int64_t length);
/* The same, with all its elements, and on the host if it is there. */
VizArray *viz_array_copy(VizWorld *world, const VizArray *array, int64_t length);
/* The numbers of an array on the host in another type, by viz_samples_cast. Consumes `array`. */
VizArray *viz_array_cast(VizWorld *world, VizArray *array, VizSampleType type);
/* The same, as the elements of a program's sequence, in which VIZ_UINT8 is a bool. */
VizArray *viz_array_as_elements(VizWorld *world, VizArray *array, VizSampleType type);
/* The same, on whichever side the array is. It borrows `array`. */
VizArray *viz_array_in_type(VizWorld *world, VizArray *array, VizSampleType type);

static inline size_t viz_array_element_bytes(const VizArray *array)
{
    return viz_sample_bytes(array->type) * (size_t)array->width;
}

static inline size_t viz_array_bytes(const VizArray *array)
{
    return (size_t)array->length * viz_array_element_bytes(array);
}

/* blocks/assemble.c. False is after a message. With several ranks, all make each call. */

static inline bool viz_is_partial(const VizArray *array)
{
    return array->parts && !array->data;
}

bool viz_assemble(VizArray *array);

/* Makes sure that this process holds all the elements. */
static inline bool viz_array_complete(VizArray *array)
{
    return !viz_is_partial(array) || viz_assemble(array);
}

/* The same for those from `begin` up to `end`, until the next launch. */
bool viz_array_touch(VizArray *array, int64_t begin, int64_t end);
VizScalar viz_array_get_partial(VizArray *array, int64_t index, int component);

/* transfers.c. False is after a message. */

/* The device's copy, or NULL. */
static inline char *viz_array_remote(const VizArray *array)
{
    return array->handle.remote.start;
}

/* These make a copy on that side. The last drops the other, so that the array may be written. */
bool viz_array_to_host(VizArray *array);
bool viz_array_to_device(VizArray *array);
bool viz_array_only_on(VizArray *array, bool device);
/* The elements, on whichever side runs the world's kernels and passes. NULL for no array, or if the world is broken. */
void *viz_to_read(VizArray *array);
void *viz_to_write(VizArray *array);

/* Whether host code should work on the device's copy from afar, this time. */
bool viz_array_stays_on_device(VizArray *array);
/* `to` has only one copy. */
bool viz_array_move_bytes(VizArray *to, size_t to_offset, const VizArray *from, size_t from_offset, size_t bytes);
VizScalar viz_array_get_remote(VizArray *array, int64_t number);
/* Updates the device's copy, or drops it. */
void viz_array_set_remote(VizArray *array, int64_t number, VizScalar value);
