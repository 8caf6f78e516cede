/* The border rules: which sample an index outside an image stands for. */
#pragma once
#include "viz/kernel.h"

/* In place of an offset, where the pad stands for the sample. Three of them may be added. */
#define VIZ_PADDED (INT64_MIN / 4)

/* An offset may be negative without it, in a copy that has a margin. */
VIZ_INLINE bool viz_is_padded(int64_t offset)
{
    return offset < VIZ_PADDED / 2;
}

/* After how many samples the border rule repeats the image along an axis, or 0. */
VIZ_INLINE int64_t viz_border_period(const VizWindow *window, int axis)
{
    int64_t size = window->size[axis];
    if (window->border == VIZ_CLAMP || window->border == VIZ_PAD)
        return 0;
    return window->border == VIZ_WRAP || size == 1 ? size : 2 * size - (window->border == VIZ_MIRROR ? 0 : 2);
}

/* The offset that an index on one axis contributes, or VIZ_PADDED. */
VIZ_INLINE int64_t viz_axis_offset(const VizWindow *window, int axis, int64_t index)
{
    int64_t size = window->size[axis];
    if (window->border != VIZ_CLAMP && (uint64_t)index >= (uint64_t)size) {
        if (window->border == VIZ_PAD)
            return VIZ_PADDED;
        /* Within a period of the image, which is nearly always, this needs no division. */
        int64_t period = viz_border_period(window, axis);
        if (index < -period || index >= 2 * period)
            index %= period;
        index = index < 0 ? index + period : index >= period ? index - period : index;
        index = index < size ? index : period - (window->border == VIZ_MIRROR) - index;
    }
    /* This is VIZ_CLAMP, and it also keeps an idle lane's index within a window on part of the image. */
    int64_t lo = window->box.lo[axis], last = window->box.hi[axis] - 1;
    index = index > last ? last : index;
    return (index < lo ? lo : index) * window->stride[axis];
}
