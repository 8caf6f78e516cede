/* A kernel's place in its domain, and what it does with a whole packet. */
#pragma once
#include "viz/kernel.h"
#include "viz/lanes.h"
#include "viz/shares.h"

/* The declaration of a VizKernel. On an accelerator it is part of its entry, which gives each thread a box. */
#define VIZ_KERNEL_PARAMETERS const VizArguments *arguments, const VizBox *box, VizWorker *worker, VizScalar *partials
#ifdef VIZ_ON_DEVICE
#define VIZ_KERNEL(name) VIZ_INLINE void name(VIZ_KERNEL_PARAMETERS)
#else
#define VIZ_KERNEL(name) VIZ_ACROSS_SHARES void name(VIZ_KERNEL_PARAMETERS)
#define viz_must_stop(arguments) (*(arguments)->is_cancelled)
#endif

/* Where the lanes of every packet of a launch lie, from its first element. */
typedef struct {
    vint x, y;
    vlong element;
    int32_t width, height;
} VizPacketShape;

VIZ_INLINE VizPacketShape viz_packet_shape(const VizArguments *arguments, int32_t width)
{
    VizPacketShape shape;
    shape.x = VIZ_LANE_NUMBERS % width;
    shape.y = VIZ_LANE_NUMBERS / width;
    shape.element = VIZ_CONVERT(shape.x, vlong) + VIZ_CONVERT(shape.y, vlong) * (int64_t)arguments->extent[0];
#ifdef VIZ_ON_DEVICE
    /* The rest of the packet is with the other threads of the block. */
    shape.width = arguments->packet_width;
    shape.height = 1;
#else
    shape.width = width;
    shape.height = VIZ_LANES / width;
#endif
    return shape;
}

VIZ_INLINE uint32_t viz_packet_count(VizBox box, VizPacketShape shape)
{
    return ((uint32_t)(box.hi[0] - box.lo[0]) + (uint32_t)shape.width - 1) / (uint32_t)shape.width;
}

/* The lanes that fall in the box. */
#define viz_row_mask(box, x0) VIZ_MASK(VIZ_LANE_NUMBERS < (int32_t)((box).hi[0] - (x0)))
#define viz_packet_mask(shape, box, x0, y0) \
    (VIZ_MASK((shape).x < (int32_t)((box).hi[0] - (x0))) & VIZ_MASK((shape).y < (int32_t)((box).hi[1] - (y0))))

VIZ_PACKET_FUNCTION void viz_fault_lanes(VizWorker *worker, int site, unsigned lanes, vlong element, vlong value,
                                         vlong bound)
{
    VIZ_EACH_LANE (lane, lanes)
        viz_fault(worker, site, VIZ_LANE(element, lane), VIZ_LANE(value, lane), VIZ_LANE(bound, lane));
}

VIZ_PACKET_FUNCTION vbool viz_retry_mask(VizWorker *worker, vbool mask, vlong element)
{
    int64_t elements[VIZ_LANES];
    VIZ_ALL_LANES (lane)
        elements[lane] = VIZ_LANE(element, lane);
    return vbool_from_bits(viz_retry_lanes(worker, vbool_bits(mask), elements));
}

/* Joins the lanes of a running reduction in order, into a VizScalar. */
#define VIZ_JOIN_LANES(partial, total, Scalar, expression) \
    do { \
        Scalar a = VIZ_LANE(total, 0); \
        for (int lane = 1; lane < VIZ_LANES; lane++) { \
            Scalar b = VIZ_LANE(total, lane); \
            a = (expression); \
        } \
        (partial) = a; \
    } while (0)

#define viz_offset(bound) ((int32_t)long_max(-VIZ_ANY_OFFSET, long_min(VIZ_ANY_OFFSET, bound)))

/* Before the innermost loop of a short kernel on an accelerator. One load at a time could not keep its memory busy. */
#ifdef __CUDACC__
#define VIZ_OVERLAPPED _Pragma("unroll 4")
#else
#define VIZ_OVERLAPPED
#endif
