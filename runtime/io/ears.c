#include "io/ears.h"
#include <stdbool.h>

void viz_triangle_normal(const double *a, const double *b, const double *c, double normal[3])
{
    for (int axis = 0; axis < 3; axis++) {
        int i = (axis + 1) % 3, j = (axis + 2) % 3;
        normal[axis] = (b[i] - a[i]) * (c[j] - a[j]) - (b[j] - a[j]) * (c[i] - a[i]);
    }
}

/* Positive if a, b and c turn as the polygon does. */
static double turn(const double facing[3], const double *a, const double *b, const double *c)
{
    double normal[3];
    viz_triangle_normal(a, b, c, normal);
    return normal[0] * facing[0] + normal[1] * facing[1] + normal[2] * facing[2];
}

static bool is_at(const double *a, const double *b)
{
    return a[0] == b[0] && a[1] == b[1] && a[2] == b[2];
}

static bool is_ear(const VizCorner *corners, const double facing[3], const VizCorner *tip)
{
    const double *a = corners[tip->previous].position, *b = tip->position, *c = corners[tip->next].position;
    if (!(turn(facing, a, b, c) > 0))
        return false;
    for (int32_t i = corners[tip->next].next; i != tip->previous; i = corners[i].next) {
        const double *p = corners[i].position;
        if (turn(facing, a, b, p) >= 0 && turn(facing, b, c, p) >= 0 && turn(facing, c, a, p) >= 0 && !is_at(p, a) &&
            !is_at(p, b) && !is_at(p, c))
            return false;
    }
    return true;
}

void viz_clip_ears(VizCorner *corners, int32_t count, VizTriangleTaker *take, void *context)
{
    double facing[3] = {0};
    for (int32_t i = 0; i < count; i++) {
        corners[i].previous = i ? i - 1 : count - 1;
        corners[i].next = i + 1 < count ? i + 1 : 0;
        double normal[3];
        viz_triangle_normal(corners[0].position, corners[i].position, corners[corners[i].next].position, normal);
        for (int axis = 0; axis < 3; axis++)
            facing[axis] += normal[axis];
    }
    /* Once a whole round finds no ear, the polygon is flat or crosses itself, and any triangles will do. */
    bool has_ears = true;
    for (int32_t tip = 1, misses = 0; count >= 3; tip = corners[tip].next) {
        const VizCorner *corner = &corners[tip];
        if (count > 3 && has_ears && !is_ear(corners, facing, corner)) {
            has_ears = ++misses < count;
            continue;
        }
        take(context, corners[corner->previous].position, corner->position, corners[corner->next].position);
        corners[corner->previous].next = corner->next;
        corners[corner->next].previous = corner->previous;
        misses = 0;
        count--;
    }
}
