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

/* The numbers have just been stored one by one, and a wider load would wait for those stores to finish. */
VIZ_INLINE void viz_copy_fresh(char *to, const char *from, size_t bytes)
{
    enum { MOST_BYTES = 64 };
    int32_t word;
    if (bytes % sizeof word || bytes > MOST_BYTES) {
        VIZ_COPY(to, from, bytes);
        return;
    }
    for (size_t done = 0; done < bytes; done += sizeof word) {
        VIZ_COPY(&word, from + done, sizeof word);
        VIZ_IN_REGISTER(word);
        VIZ_COPY(to + done, &word, sizeof word);
    }
}

VIZ_INLINE bool vseq_append(VizWorker *worker, vseq *sequences, int lane, const void *elements, int32_t count,
                            size_t element_bytes)
{
    VizSlice slice = vseq_lane(sequences, lane);
    if (VIZ_LANES > 1 && VIZ_LIKELY(count > 0 && viz_has_room(slice, count))) {
        viz_copy_fresh((char *)slice.data + (size_t)slice.length * element_bytes, (const char *)elements,
                       (size_t)count * element_bytes);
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
