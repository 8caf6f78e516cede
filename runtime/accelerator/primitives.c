/* Sorts and sums, on the adapter's radix sort and scan. */
#include "accelerator/accelerator.h"
#include "passes/conversions.h"
#include "passes/run.h"

#include <inttypes.h>
#include <math.h>

/* Calls one of the adapter's primitives twice: to learn how much memory it needs, and then with that. */
#define WITH_WORKSPACE(world, primitive, arguments) \
    do { \
        const VizRemote *remote = viz_remote(world); \
        VizWorkspace work = {0}; \
        VizBuffer buffer = {0}; \
        if (remote && viz_remote_check(world, remote->adapter->primitive(remote->session, arguments, &work)) && \
            viz_remote_allocate(world, work.bytes, &buffer)) { \
            work.start = buffer.start; \
            viz_remote_check(world, remote->adapter->primitive(remote->session, arguments, &work)); \
        } \
        viz_remote_release(world, &buffer); \
    } while (0)

void viz_accelerated_sums(VizWorld *world, VizSums sums)
{
    if (sums.count > 0)
        WITH_WORKSPACE(world, sum, &sums);
}

static void radix_sort(VizWorld *world, VizRadixSort sort)
{
    if (sort.count > 0)
        WITH_WORKSPACE(world, sort, &sort);
}

void viz_accelerated_counting_sort(VizDevice *device, VizCountingSort sort)
{
    VizWorld *world = device->world;
    VizBuffer work = {0};
    if (!viz_remote_allocate(world, 3 * (size_t)sort.count * sizeof(int32_t), &work))
        return;
    uint32_t *keys = (uint32_t *)work.start, *sorted = keys + sort.count;
    int32_t *places = (int32_t *)(sorted + sort.count);
    viz_fill(device, sort.starts, 0, (int64_t)sort.key_count + 1, sizeof *sort.starts);
    VIZ_RUN(device, count_keys, sort.count, sort.keys, sort.starts + 1, keys, places);
    viz_sum_in_place(device, sort.starts, (int64_t)sort.key_count + 1);
    int bits = 32 - __builtin_clz((sort.key_count - 1) | 1);
    radix_sort(world, (VizRadixSort){VIZ_UINT32, sort.count, bits, keys, sorted, places, sort.order});
    viz_remote_release(world, &work);
}

static bool can_sort(VizWorld *world, const VizArray *keys)
{
    return keys->length <= INT32_MAX ||
           viz_fail(world, "a sort on a GPU takes fewer than 2^31 keys, and not %" PRId64, keys->length);
}

/* One stable sort for each component, from the last to the first. */
static VizArray *order_in_ints(VizDevice *device, VizArray *keys)
{
    VizWorld *world = device->world;
    size_t bytes = viz_sample_bytes(keys->type);
    VizSampleType code_type = bytes == sizeof(uint64_t) ? VIZ_UINT64 : VIZ_UINT32;
    VizArray *arrays[4] = {NULL};
    bool ok = true;
    for (int i = 0; ok && i < 4; i++)
        ok = (arrays[i] = viz_array_new_on(world, true, i < 2 ? VIZ_INT32 : code_type, 1, keys->length));
    if (ok && keys->width == 0)
        VIZ_RUN(device, number, keys->length, viz_to_write(arrays[0]), 0);
    for (int component = keys->width - 1; ok && component >= 0; component--) {
        VizArray *order = arrays[0];
        VIZ_RUN(device, code_keys, keys->length, viz_to_read(keys), keys->type, keys->width, component,
                component == keys->width - 1, viz_to_write(order), viz_to_write(arrays[2]));
        radix_sort(world, (VizRadixSort){code_type, keys->length, 8 * (int)bytes, viz_to_read(arrays[2]),
                                         viz_to_write(arrays[3]), viz_to_read(order), viz_to_write(arrays[1])});
        arrays[0] = arrays[1];
        arrays[1] = order;
    }
    for (int i = ok; i < 4; i++)
        viz_array_release(arrays[i]);
    return ok ? arrays[0] : NULL;
}

VizArray *viz_accelerated_order(VizDevice *device, VizArray *keys, VizSampleType index_type)
{
    VizArray *order = can_sort(device->world, keys) ? order_in_ints(device, keys) : NULL;
    if (!order || index_type == VIZ_INT32)
        return order;
    VizArray *wide = viz_converted_by_pass(device->world, order, index_type, VIZ_AS_CAST);
    viz_array_release(order);
    return wide;
}

static bool ends_in_nan(VizArray *sorted)
{
    return viz_sample_is_real(sorted->type) && sorted->length > 0 &&
           (isnan(viz_array_get(sorted, 0, 0).real) || isnan(viz_array_get(sorted, sorted->length - 1, 0).real));
}

/* NaNs must come last, and in their own order, which takes the slower way. */
VizArray *viz_accelerated_sorted(VizDevice *device, VizArray *keys)
{
    VizWorld *world = device->world;
    size_t bytes = viz_sample_bytes(keys->type);
    VizArray *sorted = can_sort(world, keys) ? viz_array_new_on(world, true, keys->type, 1, keys->length) : NULL;
    if (!sorted)
        return NULL;
    radix_sort(world, (VizRadixSort){keys->type, keys->length, 8 * (int)bytes, viz_to_read(keys), viz_to_write(sorted),
                                     NULL, NULL});
    if (!ends_in_nan(sorted))
        return sorted;
    VizArray *order = order_in_ints(device, keys);
    if (!order) {
        viz_array_release(sorted);
        return NULL;
    }
    VIZ_RUN(device, gather, keys->length, viz_to_read(order), 1,
            {{viz_to_write(sorted), viz_to_read(keys), bytes, bytes}});
    viz_array_release(order);
    return sorted;
}
