/* Where a thread of an accelerator starts: it finds its box, runs the kernel on it, and stores its partial results. */
#pragma once
#include "viz/packet.h"
#include "viz/thread.h"
#include "viz/thread_fetch.h"

VIZ_INLINE VizBox viz_thread_box(const VizLaunchHeader *launch, VizThreadPlace place)
{
    const VizGridShape *shape = &launch->shape;
    VizBox box;
    VIZ_UNROLLED for (int axis = 0; axis < 3; axis++)
    {
        /* Tiles pass the domain's end by less than one, so these fit. */
        uint32_t repeats = (uint32_t)shape->repeats[axis], tile = (uint32_t)shape->block[axis] * repeats;
        uint32_t corner = (uint32_t)launch->box.lo[axis] + place.block[axis] * tile,
                 extent = (uint32_t)launch->box.hi[axis];
        uint32_t lo = corner + place.thread[axis] * (axis == 0 ? 1 : repeats);
        uint32_t hi = axis == 0 ? corner + tile : lo + repeats;
        box.lo[axis] = (int32_t)(lo < extent ? lo : extent);
        box.hi[axis] = (int32_t)(hi < extent ? hi : extent);
    }
    return box;
}

VIZ_INLINE void viz_store_partials(const VizLaunchHeader *launch, VizThreadPlace place, const VizScalar *partials,
                                   int count)
{
    const VizGridShape *shape = &launch->shape;
    int64_t thread = 0, thread_count = 1;
    VIZ_UNROLLED for (int i = 0; i < 6; i++)
    {
        thread += thread_count * (i < 3 ? place.thread : place.block)[i % 3];
        thread_count *= (i < 3 ? shape->block : shape->grid)[i % 3];
    }
    VIZ_UNROLLED for (int i = 0; i < count; i++) launch->partials[i * thread_count + thread] = partials[i];
}

VIZ_INLINE void viz_start_worker(VizWorker *worker, const VizLaunchHeader *launch, void *scratch, size_t scratch_bytes)
{
    VIZ_UNROLLED for (int axis = 0; axis < 3; axis++) worker->arguments.extent[axis] = launch->extent[axis];
    worker->arguments.packet_width = launch->shape.block[0];
    worker->arguments.streams = false;
    worker->arguments.is_cancelled = launch->is_cancelled;
    worker->launch = launch;
    worker->turns = 0;
    worker->scratch = (char *)scratch;
    worker->scratch_bytes = scratch_bytes;
    viz_begin_packet(worker);
}

#define VIZ_SOME(count) ((count) > 0 ? (count) : 1)

#ifdef __CUDACC__
/* The record stays where the launch put it, in constant memory. A light kernel may have 64 registers and
 * another 128, which leaves enough threads running to hide the wait for memory. */
#define VIZ_DEFINE_ENTRY(name, is_light) \
    static __global__ void __launch_bounds__(VIZ_LARGEST_BLOCK, (is_light) ? 4 : 2) \
        name##_entry(const __grid_constant__ name##_record record) \
    { \
        VizThreadPlace place = {{blockIdx.x, blockIdx.y, blockIdx.z}, {threadIdx.x, threadIdx.y, threadIdx.z}}; \
        name##_thread(&record, place); \
    } \
    extern "C" const void *const viz_##name##_entry = (const void *)name##_entry;
#else
#define VIZ_DEFINE_ENTRY(name, is_light) \
    static void name##_entry(const void *record, VizThreadPlace place) \
    { \
        name##_thread(record, place); \
    } \
    const void *const viz_##name##_entry = (const void *)name##_entry;
#endif

/* Defines viz_NAME_entry, for the `entry` of a VizKernelInfo that has these members. */
#define VIZ_ENTRY(name, Scalars, image_count, array_count, result_count, reduces, allocates, is_light) \
    typedef struct { \
        VizLaunchHeader launch; \
        VizWindow windows[VIZ_SOME(image_count)]; \
        VizView views[VIZ_SOME(image_count)]; \
        VizSlice slices[VIZ_SOME(array_count)]; \
        void *results[VIZ_SOME(result_count)]; \
        Scalars scalars; \
    } name##_record; \
    VIZ_INLINE void name##_thread(const name##_record *record, VizThreadPlace place) \
    { \
        int64_t scratch[(allocates) ? VIZ_OWN_SCRATCH_BYTES / sizeof(int64_t) : 1]; \
        VizScalar partials[VIZ_SOME(result_count)] = {{0}}; \
        VizWorker worker; \
        viz_start_worker(&worker, &record->launch, scratch, sizeof scratch); \
        worker.arguments.windows = record->windows; \
        worker.arguments.views = record->views; \
        worker.arguments.slices = record->slices; \
        worker.arguments.results = record->results; \
        worker.arguments.scalars = &record->scalars; \
        const VizBox box = viz_thread_box(&record->launch, place); \
        name(&worker.arguments, &box, &worker, partials); \
        if (reduces) \
            viz_store_partials(&record->launch, place, partials, result_count); \
    } \
    VIZ_DEFINE_ENTRY(name, is_light)
