#include "blocks/footprints.h"

static int32_t nearest_index(int64_t index, int32_t size)
{
    if (index < 0)
        return 0;
    return index < size ? (int32_t)index : size - 1;
}

VizBox viz_footprint_box(const VizFootprint *footprint, const VizBox *elements, const VizWindow *image)
{
    bool folds = image->border != VIZ_CLAMP && image->border != VIZ_PAD;
    VizBox box = image->box;
    for (int axis = 0; axis < image->dimension; axis++) {
        int32_t size = image->size[axis];
        int64_t first = (int64_t)elements->lo[axis] + footprint->lo[axis];
        int64_t last = (int64_t)elements->hi[axis] - 1 + footprint->hi[axis];
        if (folds && (first < 0 || last >= size))
            continue;
        box.lo[axis] = nearest_index(first, size);
        box.hi[axis] = nearest_index(last > first ? last : first, size) + 1;
    }
    return box;
}
