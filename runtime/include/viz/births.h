/* Recording a birth, on any device. */
#pragma once
#include "viz/columns.h"
#include "viz/kernel.h"

/* `counts` has, by rank, the births of this step so far. False if memory ran out, with the later sequences unset. */
VIZ_INLINE bool viz_record_birth(VizWorker *worker, VizBirth *birth, const VizColumn *columns, int column_count,
                                 const VizScalar *state, int64_t parent_rank, int32_t *counts)
{
    const VizSlice empty = {NULL, 0, 0};
    char *entry = (char *)(birth + 1);
    for (int i = 1; i < column_count; entry += viz_birth_entry_bytes(&columns[i++])) {
        if (!columns[i].is_dynamic) {
            viz_sample_store(entry, columns[i].type, 0, state[i - 1]);
            continue;
        }
        *(VizSlice *)entry = empty;
        if (!viz_slice_keep(worker, (VizSlice *)entry, *state[i - 1].slice, viz_column_value_bytes(&columns[i])))
            return false;
    }
    birth->parent_rank = (int32_t)parent_rank;
    birth->elder_siblings = counts[parent_rank]++;
    return true;
}
