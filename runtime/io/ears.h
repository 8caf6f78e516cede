/* Splitting a polygon, which may be concave, into triangles that face as it does. */
#pragma once
#include <stdint.h>

typedef struct {
    double position[3];
    int32_t previous, next; /* private */
} VizCorner;

typedef void VizTriangleTaker(void *context, const double *a, const double *b, const double *c);
/* Gives count - 2 triangles, or none. */
void viz_clip_ears(VizCorner *corners, int32_t count, VizTriangleTaker *take, void *context);

/* (b - a) × (c - a) */
void viz_triangle_normal(const double *a, const double *b, const double *c, double normal[3]);
