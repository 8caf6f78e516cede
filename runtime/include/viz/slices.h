/* The sequences that lanes build and strands keep, on any device. This defines their functions in viz/kernel.h, so a
 * program includes it once. Its includer defines the three that find memory. */
#pragma once
#include "viz/columns.h"
#include "viz/kernel.h"
#include "viz/slice_header.h"

/* NULL if memory ran out. */
VIZ_INLINE void *viz_take_scratch(VizWorker *worker, size_t bytes);
/* Memory for a column, with its `bytes` set: `wanted`, or at least `least` if it is used again. NULL likewise. */
VIZ_INLINE VizSliceHeader *viz_take_kept(VizWorker *worker, size_t least, size_t wanted);
/* Gives such memory back once no lane can read it. */
VIZ_INLINE void viz_retire_kept(VizWorker *worker, VizSliceHeader *header);

enum { VIZ_LEAST_GROWTH = 4 };

VIZ_INLINE int32_t viz_slice_capacity(int64_t wanted)
{
    return wanted < INT32_MAX ? (int32_t)wanted : INT32_MAX;
}

VIZ_SERVICE bool viz_slice_append(VizWorker *worker, VizSlice *slice, const void *elements, int32_t count,
                                  size_t element_bytes)
{
    if (count <= 0)
        return true;
    int64_t length = (int64_t)slice->length + count;
    if (!viz_has_room(*slice, count)) {
        int32_t capacity = viz_slice_capacity(2 * length + VIZ_LEAST_GROWTH);
        void *memory = length > INT32_MAX ? NULL : viz_take_scratch(worker, viz_slice_bytes(capacity, element_bytes));
        if (!memory)
            return false;
        *slice = viz_slice_copy((VizSliceHeader *)memory, capacity, *slice, element_bytes);
    }
    viz_copy_bytes((char *)slice->data + (size_t)slice->length * element_bytes, elements,
                   (size_t)count * element_bytes);
    slice->length = viz_header_of(*slice)->length = (int32_t)length;
    return true;
}

VIZ_SERVICE bool viz_slice_own(VizWorker *worker, VizSlice *slice, size_t element_bytes)
{
    void *memory = slice->length < 0 ? NULL : viz_take_scratch(worker, viz_slice_bytes(slice->length, element_bytes));
    if (memory)
        *slice = viz_slice_copy((VizSliceHeader *)memory, slice->length, *slice, element_bytes);
    return memory;
}

VIZ_SERVICE bool viz_slice_keep(VizWorker *worker, VizSlice *home, VizSlice value, size_t element_bytes)
{
    if (value.data == home->data) {
        home->length = value.length;
        return true;
    }
    VizSlice kept = {NULL, 0, 0};
    if (value.length > 0) {
        /* Many sequences are stored just once, so only a second store leaves room to grow. */
        int32_t capacity =
            viz_slice_capacity((int64_t)value.length + (home->data ? value.length / 2 + VIZ_LEAST_GROWTH : 0));
        size_t wanted = viz_slice_bytes(capacity, element_bytes);
        VizSliceHeader *header = viz_take_kept(worker, viz_slice_bytes(value.length, element_bytes), wanted);
        if (!header)
            return false;
        if (header->bytes < wanted)
            capacity = (int32_t)((header->bytes - viz_slice_bytes(0, element_bytes)) / element_bytes);
        kept = viz_slice_copy(header, capacity, value, element_bytes);
    }
    if (home->data)
        viz_retire_kept(worker, viz_header_of(*home));
    *home = kept;
    return true;
}
