/* What a launch reads, where a stencil's footprint cannot say it: steps that work out intervals, from those of a box of
 * elements to those of the indices that they use. */
#pragma once
#include "viz/base.h"

typedef enum {
    VIZ_STEP_ANY,
    VIZ_STEP_VALUE,   /* the launch's value number `a` */
    VIZ_STEP_ELEMENT, /* the elements' indices on axis `a` */
    /* These work on the intervals of the earlier steps `a` and `b`. */
    VIZ_STEP_ADD,
    VIZ_STEP_SUBTRACT,
    VIZ_STEP_MULTIPLY,
    VIZ_STEP_DIVIDE,
    VIZ_STEP_MIN,
    VIZ_STEP_MAX,
    VIZ_STEP_EITHER,
    VIZ_STEP_PROVIDED, /* `a` if `b` is not zero, and else any */
    VIZ_STEP_ABS,      /* of `a` alone, as are the next two */
    VIZ_STEP_ROUND,    /* to a whole number, either way */
    VIZ_STEP_CONVERT
} VizStepKind;

typedef struct {
    uint8_t kind;
    uint8_t bits; /* of the integer that it gives, which wraps beyond them; 0 for a real */
    uint16_t a, b;
} VizStep;

enum { VIZ_MOST_STEPS = 400 };

/* Inputs count a launch's images, and then its arrays. One that has no read here may be read anywhere. */
typedef struct {
    uint16_t input;
    uint16_t support;  /* of a probe's kernel, or 0 */
    uint16_t steps[3]; /* by axis */
} VizRead;

typedef struct {
    int step_count, read_count, value_count;
    const VizStep *steps;
    const VizRead *reads;
} VizReach;
