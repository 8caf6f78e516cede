/* Sorting keys that are divided among the ranks. The result is divided too. */
#pragma once
#include "data/array.h"

/* Whether the ranks should each sort a part. */
bool viz_is_worth_sorting_apart(const VizArray *keys);
/* The sorted keys, or with `gives_order` their places. NULL after a message. */
VizArray *viz_sort_across_ranks(VizArray *keys, bool gives_order, VizSampleType index_type);

/* What each rank does with its part: viz_array_sorted and viz_array_order of a whole array, by this process alone. */
VizArray *viz_sort_here(VizArray *keys);
VizArray *viz_order_here(VizArray *keys, VizSampleType index_type);
