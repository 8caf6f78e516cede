#include "blocks/intervals.h"
#include <math.h>

static const VizInterval ANY = {-INFINITY, INFINITY};
static const double ROUNDING = 0x1p-22, TINY = 1e-37, HUGE_REAL = 1e37;

/* Where a real is NaN, min and max give their first argument. */
static bool may_be_nan(VizInterval a)
{
    return isinf(a.lo) && isinf(a.hi);
}

static VizInterval either(VizInterval a, VizInterval b)
{
    return (VizInterval){fmin(a.lo, b.lo), fmax(a.hi, b.hi)};
}

static VizInterval of_corners(double a, double b, double c, double d)
{
    if (isnan(a) || isnan(b) || isnan(c) || isnan(d))
        return ANY;
    return (VizInterval){fmin(fmin(a, b), fmin(c, d)), fmax(fmax(a, b), fmax(c, d))};
}

static VizInterval quotient(VizInterval a, VizInterval b, bool is_whole)
{
    if (b.lo <= 0 && b.hi >= 0)
        return ANY;
    VizInterval exact = of_corners(a.lo / b.lo, a.lo / b.hi, a.hi / b.lo, a.hi / b.hi);
    return is_whole ? (VizInterval){trunc(exact.lo), trunc(exact.hi)} : exact;
}

static VizInterval magnitude(VizInterval a)
{
    if (may_be_nan(a))
        return ANY;
    return (VizInterval){fmax(0, fmax(a.lo, -a.hi)), fmax(-a.lo, a.hi)};
}

/* What an exact result may become in a kernel. Doubles hold no integer exactly past 2^53. */
static VizInterval as_computed(VizInterval exact, int bits)
{
    if (isnan(exact.lo) || isnan(exact.hi))
        return ANY;
    if (bits) {
        double limit = bits == 32 ? 0x1p31 : 0x1p52;
        return exact.lo < -limit || exact.hi >= limit ? ANY : exact;
    }
    if (exact.lo < -HUGE_REAL || exact.hi > HUGE_REAL)
        return ANY;
    return (VizInterval){exact.lo - fabs(exact.lo) * ROUNDING - TINY, exact.hi + fabs(exact.hi) * ROUNDING + TINY};
}

static VizInterval combined(VizStep step, VizInterval a, VizInterval b)
{
    switch ((VizStepKind)step.kind) {
    case VIZ_STEP_ADD:
        return as_computed((VizInterval){a.lo + b.lo, a.hi + b.hi}, step.bits);
    case VIZ_STEP_SUBTRACT:
        return as_computed((VizInterval){a.lo - b.hi, a.hi - b.lo}, step.bits);
    case VIZ_STEP_MULTIPLY:
        return as_computed(of_corners(a.lo * b.lo, a.lo * b.hi, a.hi * b.lo, a.hi * b.hi), step.bits);
    case VIZ_STEP_DIVIDE:
        return as_computed(quotient(a, b, step.bits), step.bits);
    case VIZ_STEP_MIN:
        return !step.bits && may_be_nan(a) ? ANY : (VizInterval){fmin(a.lo, b.lo), fmin(a.hi, b.hi)};
    case VIZ_STEP_MAX:
        return !step.bits && may_be_nan(a) ? ANY : (VizInterval){fmax(a.lo, b.lo), fmax(a.hi, b.hi)};
    case VIZ_STEP_EITHER:
        return either(a, b);
    case VIZ_STEP_PROVIDED:
        return b.lo > 0 ? a : ANY;
    case VIZ_STEP_ABS:
        return as_computed(magnitude(a), step.bits);
    case VIZ_STEP_ROUND:
        return as_computed((VizInterval){floor(a.lo), ceil(a.hi)}, step.bits ? step.bits : 64);
    default:
        return as_computed(a, step.bits);
    }
}

void viz_take_steps(const VizReach *reach, const double *values, const VizBox *elements, VizInterval *intervals)
{
    for (int i = 0; i < reach->step_count; i++) {
        VizStep step = reach->steps[i];
        if (step.kind == VIZ_STEP_ANY)
            intervals[i] = ANY;
        else if (step.kind == VIZ_STEP_VALUE)
            intervals[i] = isnan(values[step.a]) ? ANY : (VizInterval){values[step.a], values[step.a]};
        else if (step.kind == VIZ_STEP_ELEMENT)
            intervals[i] = (VizInterval){elements->lo[step.a], elements->hi[step.a] - 1};
        else
            intervals[i] = combined(step, intervals[step.a], intervals[step.b]);
    }
}
