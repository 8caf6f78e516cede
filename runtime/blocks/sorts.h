/* Sorting keys that are divided among the ranks. The result is divided too. */
#pragma once
#include "data/array.h"

/* Whether the ranks should each sort a part. */
bool viz_is_worth_sorting_apart(const VizArray *keys);
/* The sorted keys, or with `gives_order` their places. NULL after a message. */
VizArray *viz_sort_across_ranks(VizArray *keys, bool gives_order, VizSampleType index_type);
