/* The memory of the sequences that lanes build and strands keep. viz/kernel.h has the rest of their functions. */
#pragma once
#include "device/worker.h"

/* Frees what an entry of a dynamic column owns, and leaves it empty. */
void viz_slice_free(VizBudget *budget, VizSlice *home);
/* Frees what viz_slice_keep has replaced. */
void viz_free_replaced_slices(VizWorker *worker);
