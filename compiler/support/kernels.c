#include "support/kernels.h"
#include "support/arena.h"
#include <stdint.h>
#include <string.h>

static const Kernel kernels[] = {
    {"tent", 0, 1, 1, 1, {{1, -1}}},
    {"ctmr", 1, 2, 3, 2, {{2, 0, -5, 3}, {4, -8, 5, -1}}},
    {"bspln3", 2, 2, 3, 6, {{4, 0, -6, 3}, {8, -12, 6, -1}}},
    {"bspln5", 4, 3, 5, 120, {{66, 0, -60, 0, 30, -10}, {51, 75, -210, 150, -45, 5}, {243, -405, 270, -90, 15, -1}}},
    {"c4hexic",
     4,
     3,
     6,
     480,
     {{414, 0, -690, 0, 570, -280, 30},
      {9, 2100, -5115, 4800, -2205, 500, -45},
      {4617, -11340, 11205, -5760, 1635, -244, 15}}},
};

const Kernel *kernel_named(const char *name)
{
    for (int i = 0; i < COUNT_OF(kernels); i++)
        if (strcmp(kernels[i].name, name) == 0)
            return &kernels[i];
    return NULL;
}

void kernel_tap_polynomial(const Kernel *kernel, int tap, int order, double coefficients[MAX_DEGREE + 1])
{
    /* For the fraction f, |t| is shift + sign * f. Horner's rule substitutes that, exactly, in integers. */
    int offset = tap + 1 - kernel->support;
    int sign = offset > 0 ? -1 : 1, shift = offset > 0 ? offset : -offset;
    const int *piece = kernel->numerators[offset > 0 ? offset - 1 : -offset];
    int64_t exact[MAX_DEGREE + 2] = {0};
    for (int power = kernel->degree; power >= 0; power--) {
        for (int p = MAX_DEGREE; p > 0; p--)
            exact[p] = exact[p] * shift + exact[p - 1] * sign;
        exact[0] = exact[0] * shift + piece[power];
    }
    for (int d = 0; d < order; d++)
        for (int p = 0; p <= MAX_DEGREE; p++)
            exact[p] = exact[p + 1] * (p + 1);
    for (int p = 0; p <= MAX_DEGREE; p++)
        coefficients[p] = (double)exact[p] / kernel->denominator;
}
