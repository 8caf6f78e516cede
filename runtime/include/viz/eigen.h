/* Eigensystems of symmetric matrices, with no branch and no trigonometry. A matrix is its upper triangle, row by row.
 * The result is the values, descending, and then their vectors, which are orthonormal and right-handed.
 *
 * Errors are a few roundings of the largest value, however close the values are. A diagonal matrix is solved exactly.
 */
#pragma once
#include "viz/lanes.h"

#if VIZ_REAL_BITS == 32
#define VIZ_LEAST_NORMAL 1.17549435e-38F
#define VIZ_NEGLIGIBLE 1e-18F /* beside 1, but its square is normal */
#define VIZ_ROOT_STEPS 1
#else
#define VIZ_LEAST_NORMAL 2.2250738585072014e-308
#define VIZ_NEGLIGIBLE 1e-150
#define VIZ_ROOT_STEPS 2
#endif

typedef struct {
    vreal x, y, z;
} VizTriple;

VIZ_INLINE VizTriple viz_triple(vreal x, vreal y, vreal z)
{
    VizTriple triple = {x, y, z};
    return triple;
}

VIZ_INLINE vreal viz_triple_dot(VizTriple a, VizTriple b)
{
    return vreal_fma(a.z, b.z, vreal_fma(a.y, b.y, a.x * b.x));
}

VIZ_INLINE VizTriple viz_triple_cross(VizTriple a, VizTriple b)
{
    return viz_triple(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x);
}

VIZ_INLINE VizTriple viz_triple_select(vbool mask, VizTriple a, VizTriple b)
{
    return viz_triple(vreal_select(mask, a.x, b.x), vreal_select(mask, a.y, b.y), vreal_select(mask, a.z, b.z));
}

VIZ_INLINE VizTriple viz_triple_times(const vreal m[6], VizTriple a)
{
    return viz_triple(viz_triple_dot(viz_triple(m[0], m[1], m[2]), a), viz_triple_dot(viz_triple(m[1], m[3], m[4]), a),
                      viz_triple_dot(viz_triple(m[2], m[4], m[5]), a));
}

/* The largest magnitude. */
VIZ_INLINE vreal viz_triple_size(VizTriple a)
{
    return vreal_max(vreal_max(vreal_abs(a.x), vreal_abs(a.y)), vreal_abs(a.z));
}

/* What brings the larger of two magnitudes to 1, so that their squares neither overflow nor vanish. */
VIZ_INLINE vreal viz_unit_scale(vreal a, vreal b)
{
    return 1 / vreal_max(vreal_max(vreal_abs(a), vreal_abs(b)), vreal_splat(VIZ_LEAST_NORMAL));
}

typedef struct {
    vreal high, low;
    vreal x, y; /* the vector of `high` */
} VizPlaneSystem;

/* Solves [[a, b], [b, c]] by one Jacobi rotation. `scale` brings what matters of the matrix near to 1. */
VIZ_INLINE VizPlaneSystem viz_eigen_plane(vreal a, vreal b, vreal c, vreal scale)
{
    vreal along = vreal_abs(a / 2 - c / 2) * scale;
    vreal across = b * scale;
    vreal sum = along + VIZ_NEGLIGIBLE + vreal_sqrt(vreal_fma(along, along, across * across));
    vreal length = vreal_sqrt(vreal_fma(sum, sum, across * across));
    vreal tangent = across / sum;
    vreal cosine = sum / length;
    vreal sine = across / length;
    vbool swaps = VIZ_MASK(a < c);
    VizPlaneSystem system = {vreal_select(swaps, c, a) + tangent * b, vreal_select(swaps, a, c) - tangent * b,
                             vreal_select(swaps, sine, cosine), vreal_select(swaps, cosine, sine)};
    return system;
}

/* Subtracting from zero, unlike negating, makes no -0. */
VIZ_INLINE vreal viz_flipped_if(vbool mask, vreal a)
{
    return vreal_select(mask, 0 - a, a + 0);
}

/* The language's rule for the signs comes to this: the first vector does not point down. */
VIZ_FUNCTION void viz_eigen2(const vreal m[3], vreal out[6])
{
    VizPlaneSystem system = viz_eigen_plane(m[0], m[1], m[2], viz_unit_scale(m[0] / 2 - m[2] / 2, m[1]));
    vbool flips = VIZ_MASK(system.y < 0);
    out[0] = system.high;
    out[1] = system.low;
    out[2] = out[5] = viz_flipped_if(flips, system.x);
    out[3] = viz_flipped_if(flips, system.y);
    out[4] = 0 - out[3];
}

/* The value that lies farther from the middle one is well separated, so its vector is well conditioned. */
typedef struct {
    VizTriple vector; /* of a moderate length */
    vbool is_highest;
    vbool is_isotropic; /* there is no such value, and the rest is NaN */
} VizIsolated;

VIZ_INLINE VizIsolated viz_eigen_isolate(const vreal m[6])
{
    /* Take away the mean value, by differences, which lose nothing when the values are close. */
    vreal xy = m[0] / 4 - m[3] / 4;
    vreal yz = m[3] / 4 - m[5] / 4;
    vreal zx = m[5] / 4 - m[0] / 4;
    vreal scale =
        viz_unit_scale(viz_triple_size(viz_triple(xy, yz, zx)), viz_triple_size(viz_triple(m[1], m[2], m[4])));
    vreal diagonal_scale = scale * (real)(4.0 / 3);
    VizTriple a = viz_triple((xy - zx) * diagonal_scale, m[1] * scale, m[2] * scale);
    VizTriple b = viz_triple(a.y, (yz - xy) * diagonal_scale, m[4] * scale);
    VizTriple c = viz_triple(a.z, b.z, (zx - yz) * diagonal_scale);

    /* In units of `spread`, the value's magnitude is the root of t^3 - 3t = |det| that lies from sqrt(3) to 2. */
    vreal square = (viz_triple_dot(a, a) + viz_triple_dot(b, b) + viz_triple_dot(c, c)) * (real)(1.0 / 6);
    vreal spread = vreal_sqrt(square);
    vreal signed_det = viz_triple_dot(a, viz_triple_cross(b, c));
    vreal det = vreal_abs(signed_det) / (square * square) * spread;
    vreal root = (real)1.73205 + det * ((real)0.16568 + det * ((real)-0.02106 + det * (real)0.0026));
    for (int step = 0; step < VIZ_ROOT_STEPS; step++)
        root -= (root * (root * root - 3) - det) / (3 * (root * root - 1));
    vbool is_highest = VIZ_MASK(signed_det > 0);
    vreal value = vreal_select(is_highest, spread, -spread) * root;

    /* Any two rows' cross product now lies along the vector. The longest is the most accurate. */
    a.x -= value;
    b.y -= value;
    c.z -= value;
    VizTriple for_x = viz_triple_cross(b, c);
    VizTriple for_y = viz_triple_cross(c, a);
    VizTriple for_z = viz_triple_cross(a, b);
    VizTriple best = viz_triple_select(VIZ_MASK(for_x.x > for_y.y), for_x, for_y);
    best = viz_triple_select(VIZ_MASK(for_z.z > vreal_max(for_x.x, for_y.y)), for_z, best);
    VizIsolated isolated = {best, is_highest, VIZ_MASK(square == 0)};
    return isolated;
}

/* The cross products in the language's rule are multiples of the vector, by its own z, -x and y. So the first of those
 * that is not 0 is positive for an outer value, and negative for the middle one. */
VIZ_INLINE VizTriple viz_eigen_orient(VizTriple e, real wanted)
{
    vreal leading = vreal_select(VIZ_MASK(e.z != 0), e.z, vreal_select(VIZ_MASK(e.x != 0), -e.x, e.y));
    vbool flips = VIZ_MASK(leading * wanted < 0);
    return viz_triple(viz_flipped_if(flips, e.x), viz_flipped_if(flips, e.y), viz_flipped_if(flips, e.z));
}

VIZ_INLINE void viz_eigen_store(vreal out[3], vbool is_isotropic, int axis, VizTriple e)
{
    out[0] = vreal_select(is_isotropic, vreal_splat(axis == 0), e.x + 0);
    out[1] = vreal_select(is_isotropic, vreal_splat(axis == 1), e.y + 0);
    out[2] = vreal_select(is_isotropic, vreal_splat(axis == 2), e.z + 0);
}

VIZ_FUNCTION void viz_eigen3(const vreal m[6], vreal out[12])
{
    VizIsolated isolated = viz_eigen_isolate(m);
    VizTriple along = isolated.vector;
    vreal length = vreal_sqrt(viz_triple_dot(along, along));
    VizTriple unit = viz_triple(along.x / length, along.y / length, along.z / length);
    VizTriple outer = viz_eigen_orient(unit, 1);
    vreal value = viz_triple_dot(unit, viz_triple_times(m, unit));

    /* The other two solve the problem in the plane of u and v, across that vector. */
    vreal zero = vreal_splat(0);
    vbool leans_to_x = VIZ_MASK(vreal_abs(along.x) > vreal_abs(along.y));
    vreal larger = vreal_select(leans_to_x, along.x, along.y);
    vreal u_length = vreal_sqrt(vreal_fma(larger, larger, along.z * along.z));
    vreal side = -along.z / u_length;
    VizTriple u =
        viz_triple(vreal_select(leans_to_x, side, zero), vreal_select(leans_to_x, zero, side), larger / u_length);
    VizTriple v = viz_triple_cross(unit, u);
    VizTriple moved = viz_triple_times(m, u);
    vreal scale =
        viz_unit_scale(viz_triple_size(viz_triple(m[0], m[3], m[5])), viz_triple_size(viz_triple(m[1], m[2], m[4])));
    VizPlaneSystem plane = viz_eigen_plane(viz_triple_dot(u, moved), viz_triple_dot(v, moved),
                                           viz_triple_dot(v, viz_triple_times(m, v)), scale);

    vbool is_highest = isolated.is_highest;
    vreal of_u = vreal_select(is_highest, plane.x, -plane.y);
    vreal of_v = vreal_select(is_highest, plane.y, plane.x);
    VizTriple middle =
        viz_eigen_orient(viz_triple(of_u * u.x + of_v * v.x, of_u * u.y + of_v * v.y, of_u * u.z + of_v * v.z), -1);
    VizTriple last = viz_triple_cross(outer, middle);

    /* Rounding must not upset the order of values that nearly coincide. */
    vbool is_isotropic = isolated.is_isotropic;
    vreal first = m[0];
    out[0] = vreal_select(is_isotropic, first, vreal_select(is_highest, vreal_max(value, plane.high), plane.high));
    out[1] = vreal_select(is_isotropic, first, vreal_select(is_highest, plane.high, plane.low));
    out[2] = vreal_select(is_isotropic, first, vreal_select(is_highest, plane.low, vreal_min(value, plane.low)));
    viz_eigen_store(out + 3, is_isotropic, 0,
                    viz_triple_select(is_highest, outer, viz_triple(-last.x, -last.y, -last.z)));
    viz_eigen_store(out + 6, is_isotropic, 1, middle);
    viz_eigen_store(out + 9, is_isotropic, 2, viz_triple_select(is_highest, last, outer));
}
