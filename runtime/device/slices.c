#include "device/slices.h"

#include "device/device.h"

#include "viz/slices.h"

VIZ_INLINE void *viz_take_scratch(VizWorker *worker, size_t bytes)
{
    return viz_scratch_allocate(&worker->scratch, bytes);
}

VIZ_INLINE VizSliceHeader *viz_take_kept(VizWorker *worker, size_t least, size_t wanted)
{
    (void)least;
    VizSliceHeader *header = viz_budget_allocate(&worker->device->budget, wanted);
    if (header)
        header->bytes = wanted;
    return header;
}

VIZ_INLINE void viz_retire_kept(VizWorker *worker, VizSliceHeader *header)
{
    header->next = worker->replaced;
    worker->replaced = header;
}

void viz_slice_free(VizBudget *budget, VizSlice *home)
{
    if (home->data)
        viz_budget_free(budget, viz_header_of(*home), viz_header_of(*home)->bytes);
    *home = (VizSlice){0};
}

void viz_free_replaced_slices(VizWorker *worker)
{
    while (worker->replaced) {
        VizSliceHeader *header = worker->replaced;
        worker->replaced = header->next;
        viz_budget_free(&worker->device->budget, header, header->bytes);
    }
}
