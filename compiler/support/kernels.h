/* The reconstruction kernels, as exact piecewise polynomials. */
#pragma once

enum { MAX_SUPPORT = 3, MAX_DEGREE = 6 };

typedef struct {
    const char *name;
    int continuity, support, degree;
    /* On the piece from i to i + 1, the coefficient of |t|^p is numerators[i][p] / denominator. */
    int denominator, numerators[MAX_SUPPORT][MAX_DEGREE + 1];
} Kernel;

/* NULL if there is none of that name. */
const Kernel *kernel_named(const char *name);

/* The weight of a tap, counted from 0 at offset 1 - support, differentiated `order` times, as a polynomial in the
 * position's fraction, lowest power first. */
void kernel_tap_polynomial(const Kernel *kernel, int tap, int order, double coefficients[MAX_DEGREE + 1]);
