/* The geometry of query shapes. */
#pragma once
#include "viz/kernel.h"

/* A shape, as the grid and the filter want it. */
typedef struct {
    bool is_empty;
    double measure[9];     /* as for viz_query, but a sphere's is the least square of a distance that is too far */
    double half_widths[3]; /* of a box that holds every offset which the filter passes; they may be infinite */
} VizShape;

/* A sphere has at least two dimensions. */
VizShape viz_shape(VizQueryShape shape, const double *measure, int dimension, bool is_double);

static inline int viz_measure_count(VizQueryShape shape, int dimension)
{
    if (shape == VIZ_QUERY_SPHERE)
        return 1;
    return shape == VIZ_QUERY_BOX ? dimension : dimension * dimension;
}
