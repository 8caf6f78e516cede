/* How strands' state is stored, and the record of a birth that is still to be placed there. */
#pragma once
#include "viz/numbers.h"

typedef enum { VIZ_NEWBORN, VIZ_ACTIVE, VIZ_STABLE, VIZ_DEAD } VizStatus; /* a newborn counts as active */

/* One array of strand state. Column 0 is the VizStatus, as VIZ_UINT8. */
typedef struct {
    VizSampleType type;
    int width;
    bool is_dynamic;   /* each entry is a VizSlice of such elements, which starts empty */
    bool is_temporary; /* it is used only when VIZ_STRAND_SAVES or VIZ_STRAND_RESUMES */
} VizColumn;

/* The bytes of one element of a dynamic column's sequences, or of one entry of another column. */
VIZ_INLINE size_t viz_column_value_bytes(const VizColumn *column)
{
    return viz_sample_bytes(column->type) * (size_t)column->width;
}

VIZ_INLINE size_t viz_column_entry_bytes(const VizColumn *column)
{
    return column->is_dynamic ? sizeof(VizSlice) : viz_column_value_bytes(column);
}

/* The entries of the columns after the status follow it, each as it is stored, in a whole number of VizScalars. */
typedef struct {
    int32_t parent_rank;
    int32_t elder_siblings;
} VizBirth;

VIZ_INLINE size_t viz_birth_entry_bytes(const VizColumn *column)
{
    return (viz_column_entry_bytes(column) + sizeof(VizScalar) - 1) / sizeof(VizScalar) * sizeof(VizScalar);
}
