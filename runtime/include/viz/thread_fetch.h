/* Reading samples by the border rule, for one thread of an accelerator. */
#pragma once
#include "viz/borders.h"
#include "viz/lanes.h"
#include "viz/numbers.h"

VIZ_INLINE int64_t viz_offset_along(const VizWindow *window, int axis, int64_t index)
{
    return axis < window->dimension ? viz_axis_offset(window, axis, index) : 0;
}

VIZ_INLINE real viz_fetched(const VizWindow *window, int64_t offset, int component)
{
    if (viz_is_padded(offset))
        return (real)window->pad[component];
#define VIZ_RETURN_IF(name, Type) \
    case name: \
        return (real)((const Type *)window->origin)[offset + component];
    switch (window->type) {
        VIZ_SAMPLE_TYPES(VIZ_RETURN_IF)
    }
    return 0;
}

#if VIZ_REAL_BITS == 32
#define VIZ_FOR_REALS(name) name##_float
#else
#define VIZ_FOR_REALS(name) name##_double
#endif

VIZ_SERVICE void VIZ_FOR_REALS(viz_fetch)(const VizWindow *window, const int32_t first[3], int taps, real *out)
{
    for (int z = 0; z < (window->dimension > 2 ? taps : 1); z++) {
        int64_t slice = viz_offset_along(window, 2, first[2] + z);
        for (int y = 0; y < (window->dimension > 1 ? taps : 1); y++) {
            int64_t row = slice + viz_offset_along(window, 1, first[1] + y);
            for (int x = 0; x < taps; x++) {
                int64_t offset = row + viz_axis_offset(window, 0, first[0] + x);
                for (int component = 0; component < window->components; component++)
                    *out++ = viz_fetched(window, offset, component);
            }
        }
    }
}

VIZ_SERVICE void VIZ_FOR_REALS(viz_fetch_row)(const VizWindow *window, int32_t x, int32_t y, int32_t z, int component,
                                              int count, real *out)
{
    int64_t row = viz_offset_along(window, 1, y) + viz_offset_along(window, 2, z);
    for (int i = 0; i < count; i++)
        out[i] = viz_fetched(window, row + viz_axis_offset(window, 0, (int64_t)x + i), component);
}
