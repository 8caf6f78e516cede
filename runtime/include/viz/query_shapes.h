/* The geometry of query shapes. */
#pragma once
#include "viz/kernel.h"
#include "viz/numbers.h"

/* A shape, as the grid and the filter want it. */
typedef struct {
    bool is_empty;
    double measure[9];     /* as for viz_query, but a sphere's is the least square of a distance that is too far */
    double half_widths[3]; /* of a box that holds every offset which the filter passes; they may be infinite */
} VizQueryGeometry;

VIZ_INLINE int viz_measure_count(VizQueryShape shape, int dimension)
{
    if (shape == VIZ_QUERY_SPHERE)
        return 1;
    return shape == VIZ_QUERY_BOX ? dimension : dimension * dimension;
}

/* These cover the rounding of the filter's sums, and of the minors below. */
#define VIZ_MATRIX_MARGIN 2e-6
#define VIZ_WIDTH_MARGIN 1.001

#define VIZ_UNBOUNDED __builtin_huge_val()

VIZ_INLINE double viz_root(double square, bool is_double)
{
    return is_double ? VIZ_LIBC(sqrt)(square) : VIZ_LIBC(sqrtf)((float)square);
}

/* The real that lies so many places above one that is not negative. */
VIZ_INLINE double viz_nearby(double x, int places, bool is_double)
{
    if (is_double) {
        int64_t bits = viz_bits_of_double(x) + places;
        VIZ_COPY(&x, &bits, sizeof x);
        return x;
    }
    float narrow = (float)x;
    int32_t bits;
    VIZ_COPY(&bits, &narrow, sizeof bits);
    bits += places;
    VIZ_COPY(&narrow, &bits, sizeof narrow);
    return narrow;
}

VIZ_INLINE bool viz_is_positive_normal(double x)
{
    return x >= 0x1p-1022 && x < VIZ_UNBOUNDED;
}

/* The least square whose rounded root is not below the radius. Comparing with it spares the filter that root. */
VIZ_INLINE double viz_limiting_square(double radius, bool is_double)
{
    double square = is_double ? radius * radius : (float)radius * (float)radius;
    while (viz_root(square, is_double) < radius)
        square = viz_nearby(square, 1, is_double);
    while (viz_root(viz_nearby(square, -1, is_double), is_double) >= radius)
        square = viz_nearby(square, -1, is_double);
    return square;
}

/* The half widths are the roots of the diagonal of the symmetric part's inverse. Unless that part is positive definite,
 * the shape is unbounded. */
VIZ_INLINE void viz_bound_ellipsoid(VizQueryGeometry *shape, int dimension)
{
    double s[3][3] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
    for (int row = 0; row < dimension; row++) {
        double magnitude = 0;
        for (int column = 0; column < dimension; column++) {
            double entry = shape->measure[row * dimension + column];
            double mirrored = shape->measure[column * dimension + row];
            s[row][column] = (entry + mirrored) / 2;
            magnitude += (VIZ_LIBC(fabs)(entry) + VIZ_LIBC(fabs)(mirrored)) / 2;
        }
        s[row][row] -= VIZ_MATRIX_MARGIN * magnitude;
    }
    double minors[3] = {s[1][1] * s[2][2] - s[1][2] * s[1][2], s[0][0] * s[2][2] - s[0][2] * s[0][2],
                        s[0][0] * s[1][1] - s[0][1] * s[0][1]};
    double determinant = s[0][0] * minors[0] - s[0][1] * (s[0][1] * s[2][2] - s[1][2] * s[0][2]) +
                         s[0][2] * (s[0][1] * s[1][2] - s[1][1] * s[0][2]);
    bool is_bounded = s[0][0] > 0 && minors[2] > 0 && viz_is_positive_normal(determinant);
    for (int axis = 0; axis < dimension; axis++) {
        bool is_known = is_bounded && viz_is_positive_normal(minors[axis]);
        shape->half_widths[axis] =
            is_known ? VIZ_WIDTH_MARGIN * VIZ_LIBC(sqrt)(minors[axis] / determinant) : VIZ_UNBOUNDED;
    }
}

/* A sphere has at least two dimensions. */
VIZ_INLINE VizQueryGeometry viz_query_geometry(VizQueryShape shape, const double *measure, int dimension,
                                               bool is_double)
{
    VizQueryGeometry result = {0};
    for (int i = 0; i < viz_measure_count(shape, dimension); i++) {
        result.measure[i] = measure[i];
        if (measure[i] != measure[i] || (shape != VIZ_QUERY_ELLIPSOID && measure[i] <= 0))
            result.is_empty = true;
    }
    if (result.is_empty)
        return result;
    if (shape == VIZ_QUERY_ELLIPSOID) {
        viz_bound_ellipsoid(&result, dimension);
        return result;
    }
    for (int axis = 0; axis < dimension; axis++)
        result.half_widths[axis] = result.measure[shape == VIZ_QUERY_BOX ? axis : 0];
    if (shape == VIZ_QUERY_SPHERE)
        result.measure[0] = viz_limiting_square(measure[0], is_double);
    return result;
}
