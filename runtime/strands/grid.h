/* The query grid. The strands' slots are in the order of their cells, so a row of cells is a run of slots. */
#pragma once
#include "strands/state.h"
#include "strands/survey.h"

struct VizGrid;

/* Sets `found` for each of the search's lanes, in scratch memory. False if memory ran out. */
typedef bool VizSearcher(const struct VizGrid *grid, const VizSearch *search, VizScratch *scratch, VizSlice *found);

typedef struct VizGrid {
    VizCells cells;
    /* By cell, its first slot. Strands that no query can find follow the last cell. */
    VizArray *starts;
    VizArray *copies[3];    /* of the positions, as the step began */
    VizPositions positions; /* a view of those */
    VizSearcher *searcher;
    VizArray *sort_work;

    /* What the cells are sized by. */
    double least_reach, most_reach; /* of the latest step that made a query; both 0 before that */
    double spacing;
    int spacing_uses; /* how many more builds may rely on it */
} VizGrid;
