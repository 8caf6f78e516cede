/* Sorting a lane's own sequence, for one thread of an accelerator. It is a heapsort of places, which needs no stack and
 * no more memory. Ties go by place, which makes it stable. */
#pragma once
#include "viz/primitives.h"
#include "viz/thread.h"

VIZ_INLINE bool viz_sorts_before(const void *keys, VizSampleType type, int width, int64_t a, int64_t b)
{
    for (int i = 0; i < width; i++) {
        uint64_t first = viz_key_code(keys, type, a * width + i), second = viz_key_code(keys, type, b * width + i);
        if (first != second)
            return first < second;
    }
    return a < b;
}

VIZ_INLINE void viz_order_places(int32_t *places, VizSlice keys, VizSampleType type, int width)
{
    for (int32_t i = 0; i < keys.length; i++)
        places[i] = i;
    for (int32_t unheaped = keys.length / 2, end = keys.length; end > 1;) {
        int32_t sinking = places[unheaped > 0 ? unheaped - 1 : end - 1];
        if (unheaped > 0)
            unheaped--;
        else
            places[--end] = places[0];
        int64_t hole = unheaped;
        for (int64_t child; (child = 2 * hole + 1) < end; hole = child) {
            child += child + 1 < end && viz_sorts_before(keys.data, type, width, places[child], places[child + 1]);
            if (viz_sorts_before(keys.data, type, width, places[child], sinking))
                break;
            places[hole] = places[child];
        }
        places[hole] = sinking;
    }
}

VIZ_SERVICE bool viz_slice_order(VizWorker *worker, VizSlice keys, VizSampleType type, int width,
                                 VizSampleType index_type, VizSlice *order)
{
    int32_t *places = (int32_t *)viz_take_scratch(worker, (size_t)keys.length * sizeof *places);
    void *data = index_type == VIZ_INT32 ? places : viz_take_scratch(worker, (size_t)keys.length * sizeof(int64_t));
    if (!places || !data)
        return false;
    viz_order_places(places, keys, type, width);
    for (int32_t i = 0; index_type == VIZ_INT64 && i < keys.length; i++)
        ((int64_t *)data)[i] = places[i];
    VizSlice result = {data, keys.length, 0};
    *order = result;
    return true;
}

VIZ_SERVICE bool viz_slice_sorted(VizWorker *worker, VizSlice keys, VizSampleType type, VizSlice *sorted)
{
    size_t bytes = viz_sample_bytes(type);
    VizSlice order, result = {viz_take_scratch(worker, (size_t)keys.length * bytes), keys.length, 0};
    if (!result.data || !viz_slice_order(worker, keys, type, 1, VIZ_INT32, &order))
        return false;
    for (int32_t i = 0; i < keys.length; i++)
        viz_copy_bytes((char *)result.data + i * bytes, (const char *)keys.data + ((int32_t *)order.data)[i] * bytes,
                       bytes);
    *sorted = result;
    return true;
}
