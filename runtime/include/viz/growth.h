/* Growing and keeping one lane's sequence, with the usual case in line. Each is false if memory ran out. */
#pragma once
#include "viz/memory.h"
#include "viz/slice_header.h"

VIZ_INLINE VizSlice vseq_lane(const vseq *sequences, int lane)
{
    VizSlice slice = {VIZ_POINTER(void, ((const int64_t *)&sequences->data)[lane]),
                      ((const int32_t *)&sequences->length)[lane], ((const int32_t *)&sequences->growable)[lane]};
    return slice;
}

VIZ_INLINE void vseq_set_lane(vseq *sequences, int lane, VizSlice slice)
{
    ((int64_t *)&sequences->data)[lane] = (intptr_t)slice.data;
    ((int32_t *)&sequences->length)[lane] = slice.length;
    ((int32_t *)&sequences->growable)[lane] = slice.growable;
}

VIZ_INLINE bool vseq_append(VizWorker *worker, vseq *sequences, int lane, const void *elements, int32_t count,
                            size_t element_bytes)
{
    VizSlice slice = vseq_lane(sequences, lane);
    if (VIZ_LANES > 1 && VIZ_LIKELY(count > 0 && viz_has_room(slice, count))) {
        VIZ_COPY((char *)slice.data + (size_t)slice.length * element_bytes, elements, (size_t)count * element_bytes);
        ((int32_t *)&sequences->length)[lane] = viz_header_of(slice)->length = slice.length + count;
        return true;
    }
    bool has_grown = viz_slice_append(worker, &slice, elements, count, element_bytes);
    vseq_set_lane(sequences, lane, slice);
    return has_grown;
}

/* The lane's sequence becomes the one at `home`. */
VIZ_INLINE bool vseq_keep(VizWorker *worker, vseq *sequences, int lane, VizSlice *home, size_t element_bytes)
{
    VizSlice slice = vseq_lane(sequences, lane);
    if (VIZ_LANES > 1 && VIZ_LIKELY(slice.data == home->data && slice.growable == home->growable)) {
        home->length = slice.length;
        return true;
    }
    bool is_kept = viz_slice_keep(worker, home, slice, element_bytes);
    vseq_set_lane(sequences, lane, *home);
    return is_kept;
}
