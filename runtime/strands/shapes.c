#include "strands/shapes.h"

#include <math.h>

/* These cover the rounding of the filter's sums, and of the minors below. */
static const double MATRIX_MARGIN = 2e-6;
static const double WIDTH_MARGIN = 1.001;

static double root(double square, bool is_double)
{
    return is_double ? sqrt(square) : sqrtf((float)square);
}

/* The real that lies so many places above one that is not negative. */
static double nearby(double x, int places, bool is_double)
{
    if (is_double) {
        union {
            double real;
            int64_t bits;
        } number = {x};
        number.bits += places;
        return number.real;
    }
    union {
        float real;
        int32_t bits;
    } number = {(float)x};
    number.bits += places;
    return number.real;
}

/* The least square whose rounded root is not below the radius. Comparing with it spares the filter that root. */
static double limiting_square(double radius, bool is_double)
{
    double square = is_double ? radius * radius : (float)radius * (float)radius;
    while (root(square, is_double) < radius)
        square = nearby(square, 1, is_double);
    while (root(nearby(square, -1, is_double), is_double) >= radius)
        square = nearby(square, -1, is_double);
    return square;
}

/* The half widths are the roots of the diagonal of the symmetric part's inverse. Unless that part is positive definite,
 * the shape is unbounded. */
static void bound_ellipsoid(VizShape *shape, int dimension)
{
    double s[3][3] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
    for (int row = 0; row < dimension; row++) {
        double magnitude = 0;
        for (int column = 0; column < dimension; column++) {
            double entry = shape->measure[row * dimension + column];
            double mirrored = shape->measure[column * dimension + row];
            s[row][column] = (entry + mirrored) / 2;
            magnitude += (fabs(entry) + fabs(mirrored)) / 2;
        }
        s[row][row] -= MATRIX_MARGIN * magnitude;
    }
    double minors[3] = {s[1][1] * s[2][2] - s[1][2] * s[1][2], s[0][0] * s[2][2] - s[0][2] * s[0][2],
                        s[0][0] * s[1][1] - s[0][1] * s[0][1]};
    double determinant = s[0][0] * minors[0] - s[0][1] * (s[0][1] * s[2][2] - s[1][2] * s[0][2]) +
                         s[0][2] * (s[0][1] * s[1][2] - s[1][1] * s[0][2]);
    bool is_bounded = s[0][0] > 0 && minors[2] > 0 && determinant > 0 && isnormal(determinant);
    for (int axis = 0; axis < dimension; axis++) {
        bool is_known = is_bounded && isnormal(minors[axis]) && minors[axis] > 0;
        shape->half_widths[axis] = is_known ? WIDTH_MARGIN * sqrt(minors[axis] / determinant) : INFINITY;
    }
}

VizShape viz_shape(VizQueryShape shape, const double *measure, int dimension, bool is_double)
{
    VizShape result = {0};
    for (int i = 0; i < viz_measure_count(shape, dimension); i++) {
        result.measure[i] = measure[i];
        if (isnan(measure[i]) || (shape != VIZ_QUERY_ELLIPSOID && measure[i] <= 0))
            result.is_empty = true;
    }
    if (result.is_empty)
        return result;
    if (shape == VIZ_QUERY_ELLIPSOID) {
        bound_ellipsoid(&result, dimension);
        return result;
    }
    for (int axis = 0; axis < dimension; axis++)
        result.half_widths[axis] = measure[shape == VIZ_QUERY_BOX ? axis : 0];
    if (shape == VIZ_QUERY_SPHERE)
        result.measure[0] = limiting_square(measure[0], is_double);
    return result;
}
