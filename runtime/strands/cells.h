/* Choosing the cells of the query grid. */
#pragma once
#include "viz/cells.h"

typedef struct {
    double lo[3], hi[3]; /* lo > hi if there is nothing to bound */
} VizExtents;

/* Cells for queries of about this radius. */
VizCells viz_cells(int dimension, const VizExtents *bounds, double radius, int64_t strand_count);
/* False if the coordinates of cells this small would have to be cut off within the bounds. */
bool viz_cells_resolve(int dimension, const VizExtents *bounds, double radius);
