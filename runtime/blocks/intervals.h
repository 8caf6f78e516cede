/* Interval arithmetic that holds whatever a kernel's own arithmetic gives, however that rounds or wraps. */
#pragma once
#include "viz/kernel.h"
#include "viz/reach.h"

/* Both ends are included. Only one that is infinite at both ends may stand for NaN. */
typedef struct {
    double lo, hi;
} VizInterval;

/* Sets an interval for each step. */
void viz_take_steps(const VizReach *reach, const double *values, const VizBox *elements, VizInterval *intervals);
