/* What the formats that hold only images share: NIfTI, MetaImage and TIFF. */
#pragma once
#include "io/format.h"

typedef struct {
    int dimension;
    int64_t sizes[3]; /* 1 beyond the dimension */
    int64_t components;
    int axes_within_component; /* how many of the three run faster in the file than the components do */
} VizGrid;

/* In place of viz_match_axes, once `contents` has its orientation in three dimensions. Last axes of size 1 come or go,
 * as the declared type asks. */
bool viz_match_grid(VizWorld *world, const VizGrid *grid, const VizWanted *wanted, VizContents *contents);
/* False, after a message, if there are too many numbers for a file. */
bool viz_count_grid(VizWorld *world, const VizGrid *grid, int64_t *count);

/* A VizFormat's `accepts`. */
bool viz_accepts_grid(VizWorld *world, const VizRaster *raster);
/* The distance between samples on an axis. */
double viz_spacing(const VizOrientation *orientation, int axis);
/* Whether a further coordinate of that axis's direction is more than the rounding of a float. */
bool viz_leaves_space(const VizOrientation *orientation, int axis, double coordinate);
/* False, after a message, unless the axes whose bits are set run only along the same coordinates. */
bool viz_check_flat(VizWorld *world, const VizOrientation *orientation, unsigned axes);
