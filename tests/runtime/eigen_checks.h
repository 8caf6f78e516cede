/* The tests of viz/eigen.h, at the precision and width that the includer has chosen. */
#pragma once

/* The baseline CPU has no registers for some of the vectors, which only inlined functions pass. */
#pragma GCC diagnostic ignored "-Wpsabi"

#include "random.h"
#include "viz/eigen.h"

#include <float.h>
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

#define EPSILON (VIZ_REAL_BITS == 32 ? FLT_EPSILON : DBL_EPSILON)
#define MOST_EXPONENT (VIZ_REAL_BITS == 32 ? 30 : 290)

typedef long double Wide;

/* A 2 by 2 problem leaves the third row and column 0. */
typedef struct {
    int n;
    Wide m[3][3];
    Wide values[3], vectors[3][3];
} System;

static Wide dot(const Wide a[3], const Wide b[3])
{
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

static void cross(const Wide a[3], const Wide b[3], Wide out[3])
{
    for (int i = 0; i < 3; i++)
        out[i] = a[(i + 1) % 3] * b[(i + 2) % 3] - a[(i + 2) % 3] * b[(i + 1) % 3];
}

/* Rounds the matrix, and solves it in one lane. The other lanes hold NaN. */
static void solve(System *system, int lane)
{
    int n = system->n;
    vreal m[6] = {0};
    vreal out[12];
    int count = 0;
    for (int row = 0; row < n; row++) {
        for (int column = row; column < n; column++) {
            real entry = (real)system->m[row][column];
            system->m[row][column] = system->m[column][row] = entry;
            m[count] = vreal_splat(NAN);
            VIZ_LANE(m[count++], lane) = entry;
        }
    }
    if (n == 2)
        viz_eigen2(m, out);
    else
        viz_eigen3(m, out);
    for (int i = 0; i < n; i++) {
        system->values[i] = VIZ_LANE(out[i], lane);
        for (int axis = 0; axis < n; axis++)
            system->vectors[i][axis] = VIZ_LANE(out[n + n * i + axis], lane);
    }
}

/* Reflects a diagonal matrix in a random plane, whose normal often lies along axes. */
static System with_spectrum(uint64_t *seed, int n, const Wide spectrum[3])
{
    Wide normal[3] = {0};
    while (dot(normal, normal) == 0)
        for (int axis = 0; axis < n; axis++)
            normal[axis] = random_below(seed, 5) == 0 ? 0 : random_between(seed, -1, 1);
    Wide mirror[3][3];
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 3; column++)
            mirror[row][column] = (row == column) - 2 * normal[row] * normal[column] / dot(normal, normal);
    System system = {.n = n};
    for (int row = 0; row < n; row++)
        for (int column = 0; column < n; column++)
            for (int k = 0; k < n; k++)
                system.m[row][column] += mirror[row][k] * spectrum[k] * mirror[column][k];
    return system;
}

static void check_residuals(const System *system)
{
    int n = system->n;
    Wide size = fmaxl(fabsl(system->values[0]), fabsl(system->values[n - 1]));
    for (int i = 0; i < n; i++) {
        const Wide *vector = system->vectors[i];
        assert_true(i == 0 || system->values[i] <= system->values[i - 1]);
        for (int j = 0; j < n; j++) {
            assert_true(fabsl(dot(system->m[j], vector) - system->values[i] * vector[j]) <= 8 * EPSILON * size);
            assert_true(fabsl(dot(vector, system->vectors[j]) - (i == j)) <= 8 * EPSILON);
        }
    }
    Wide third[3];
    cross(system->vectors[0], system->vectors[1], third);
    assert_true((n == 2 ? third[2] : dot(third, system->vectors[2])) > 0);
}

static void residuals_are_small_for_any_spectrum_and_scale(void **state)
{
    (void)state;
    uint64_t seed = 1;
    for (int trial = 0; trial < 40000; trial++) {
        Wide scale = powl(10, random_between(&seed, -MOST_EXPONENT, MOST_EXPONENT));
        Wide spectrum[3];
        for (int i = 0; i < 3; i++) {
            Wide small = powl(EPSILON, random_between(&seed, 0, 1.2));
            Wide fresh = scale * random_between(&seed, -1, 1);
            Wide previous = i == 0 ? scale : spectrum[i - 1];
            Wide kinds[] = {fresh, previous, previous + fresh * small, fresh * small, -previous, 0};
            spectrum[i] = kinds[random_below(&seed, sizeof kinds / sizeof *kinds)];
        }
        System system = with_spectrum(&seed, 2 + trial % 2, spectrum);
        solve(&system, trial / 2 % VIZ_LANES);
        /* Below the normal range, a rounding is no longer relative. */
        if (fmaxl(fabsl(system.values[0]), fabsl(system.values[system.n - 1])) > VIZ_LEAST_NORMAL / EPSILON)
            check_residuals(&system);
    }
}

static void add_aligned(Wide p[3], const Wide q[3])
{
    Wide sign = dot(p, q) > 0 ? 1 : -1;
    for (int axis = 0; axis < 3; axis++)
        p[axis] += sign * q[axis];
}

/* The language's rule, word for word. */
static void check_sign(const System *system, int of_value, int of_vector)
{
    Wide rows[3][3];
    memcpy(rows, system->m, sizeof rows);
    for (int axis = 0; axis < system->n; axis++)
        rows[axis][axis] -= system->values[of_value];
    Wide along[3];
    if (system->n == 2) {
        memcpy(along, rows[0], sizeof along);
        add_aligned(along, rows[1]);
    } else {
        Wide other[3];
        cross(rows[0], rows[1], along);
        cross(rows[1], rows[2], other);
        add_aligned(along, other);
        cross(rows[0], rows[2], other);
        add_aligned(along, other);
    }
    assert_true(dot(along, system->vectors[of_vector]) > 0);
}

/* There rounding may overturn the rule. */
static bool is_nearly_on_a_plane(const System *system)
{
    for (int i = 0; i < system->n; i++)
        for (int axis = 0; axis < system->n; axis++)
            if (system->vectors[i][axis] != 0 && fabsl(system->vectors[i][axis]) < 0.01)
                return true;
    return false;
}

static void signs_follow_the_rule(void **state)
{
    (void)state;
    static const Wide spectra[][3] = {{5, 2, 1}, {1, 5, 4}, {-1, -4, 3}, {-2, 3, 1.5}, {-3, -1, -7}, {2, 1, 6}};
    uint64_t seed = 2;
    int checked = 0;
    for (int trial = 0; trial < 4000; trial++) {
        System system = with_spectrum(&seed, 2 + trial % 2, spectra[random_below(&seed, 6)]);
        solve(&system, 0);
        if (is_nearly_on_a_plane(&system))
            continue;
        checked++;
        if (system.n == 2) {
            check_sign(&system, 0, 1);
        } else {
            int outer = system.values[0] - system.values[1] > system.values[1] - system.values[2] ? 0 : 2;
            check_sign(&system, 1, 1);
            check_sign(&system, outer, outer);
        }
    }
    assert_true(checked > 3000);
}

static void a_multiple_of_the_identity_gives_the_axes(void **state)
{
    (void)state;
    static const real multiples[] = {0, 1, -3, (real)0.1, (real)1e-30, (real)1e30};
    for (int trial = 0; trial < 12; trial++) {
        System system = {.n = 2 + trial % 2};
        for (int i = 0; i < system.n; i++)
            system.m[i][i] = multiples[trial / 2];
        solve(&system, 0);
        for (int i = 0; i < system.n; i++) {
            assert_true(system.values[i] == multiples[trial / 2]);
            for (int axis = 0; axis < system.n; axis++)
                assert_true(system.vectors[i][axis] == (i == axis) && !signbit(system.vectors[i][axis]));
        }
    }
}

static void a_diagonal_matrix_is_exact_however_spread(void **state)
{
    (void)state;
    uint64_t seed = 3;
    for (int trial = 0; trial < 2000; trial++) {
        System system = {.n = 2 + trial % 2};
        for (int i = 0; i < system.n; i++)
            system.m[i][i] = random_between(&seed, -1, 1) * powl(10, random_between(&seed, -30, 30));
        solve(&system, 0);
        check_residuals(&system);
        for (int i = 0; i < system.n; i++)
            for (int axis = 0; axis < system.n; axis++)
                assert_true(system.vectors[i][axis] == 0 || system.values[i] == system.m[axis][axis]);
    }
}

static void nan_anywhere_gives_nan_everywhere(void **state)
{
    (void)state;
    for (int n = 2; n <= 3; n++) {
        for (int row = 0; row < n; row++) {
            for (int column = row; column < n; column++) {
                System system = {.n = n};
                system.m[row][column] = NAN;
                solve(&system, 0);
                for (int i = 0; i < n * n; i++)
                    assert_true(isnan(system.values[i / n]) && isnan(system.vectors[i / n][i % n]));
            }
        }
    }
}

static int run_eigen_checks(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(residuals_are_small_for_any_spectrum_and_scale),
        cmocka_unit_test(signs_follow_the_rule),
        cmocka_unit_test(a_multiple_of_the_identity_gives_the_axes),
        cmocka_unit_test(a_diagonal_matrix_is_exact_however_spread),
        cmocka_unit_test(nan_anywhere_gives_nan_everywhere),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
