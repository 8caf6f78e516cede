/* Searching the grid for a packet's queries. It is compiled for several instruction sets, which give the same lists. */
#pragma once
#include "device/instructions.h"
#include "strands/grid.h"
#include "viz/query_shapes.h"

VizSearcher viz_search_baseline, viz_search_avx2, viz_search_avx512;

VizSearcher *viz_searcher(VizInstructions instructions);
