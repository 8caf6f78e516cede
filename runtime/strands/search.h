/* Searching the grid for a packet's queries. It is compiled for several instruction sets, which give the same lists. */
#pragma once
#include "device/instructions.h"
#include "strands/grid.h"
#include "viz/query_shapes.h"

/* Its reals have values of the program's precision, and those of absent axes are 0. */
typedef struct VizSearch {
    VizQueryShape kind;
    unsigned lanes; /* those that can find anything */
    int32_t first_slot;
    double centres[3][VIZ_MAX_LANES];
    double half_widths[3][VIZ_MAX_LANES], measures[9][VIZ_MAX_LANES]; /* as a VizQueryGeometry has them */
} VizSearch;

VizSearcher viz_search_baseline, viz_search_avx2, viz_search_avx512;

VizSearcher *viz_searcher(VizInstructions instructions);
