/* What precedes the elements of a growable slice. */
#pragma once
#include "viz/numbers.h"

typedef struct VizSliceHeader {
    struct VizSliceHeader *next; /* in a list of those that a column has given up */
    size_t bytes;                /* of the allocation, if a column owns it */
    int32_t length;              /* of the longest slice that shares the memory */
    int32_t capacity;
} VizSliceHeader;

VIZ_INLINE VizSliceHeader *viz_header_of(VizSlice slice)
{
    return (VizSliceHeader *)slice.data - 1;
}

/* Whether it can grow in place. */
VIZ_INLINE bool viz_has_room(VizSlice slice, int32_t count)
{
    return slice.growable && viz_header_of(slice)->length == slice.length &&
           count <= viz_header_of(slice)->capacity - slice.length;
}

/* With the header, and a margin that may be read. The next header may follow at once. */
VIZ_INLINE size_t viz_slice_bytes(int32_t capacity, size_t element_bytes)
{
    enum { MARGIN = 16, ALIGNMENT = 8 };
    return sizeof(VizSliceHeader) + ((size_t)capacity * element_bytes + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT + MARGIN;
}

/* The slice, in the memory that a header starts. */
VIZ_INLINE VizSlice viz_slice_copy(VizSliceHeader *header, int32_t capacity, VizSlice slice, size_t element_bytes)
{
    VizSlice copy = {header + 1, slice.length, 1};
    header->length = slice.length;
    header->capacity = capacity;
    if (slice.data)
        viz_copy_bytes(copy.data, slice.data, (size_t)slice.length * element_bytes);
    return copy;
}
