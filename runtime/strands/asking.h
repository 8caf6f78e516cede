/* A packet's queries, as the grid is asked them. */
#pragma once
#include "viz/kernel.h"

/* Its reals have values of the program's precision, and those of absent axes are 0. */
typedef struct {
    VizQueryShape kind;
    unsigned lanes; /* those that can find anything */
    int32_t first_slot;
    double centres[3][VIZ_MAX_LANES];
    double half_widths[3][VIZ_MAX_LANES], measures[9][VIZ_MAX_LANES]; /* as a VizQueryGeometry has them */
} VizSearch;

/* What a thread asked last. Most packets ask for the same shapes, which are then prepared once in a step. */
typedef struct {
    VizSearch search;
    unsigned asked_lanes, shaped_lanes; /* those with a finite centre, or 0 if none has asked; and with a shape too */
    int lane_count;
    double given_measures[9 * VIZ_MAX_LANES]; /* room for them in either precision */
} VizAsking;
