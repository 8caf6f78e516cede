#include "strands/survey.h"

#include "passes/run.h"

#include <math.h>
#include <string.h>

/* On an accelerator, each probe's work is shared among up to so many threads. */
enum { MOST_PARTS = 512, LEAST_PART = 256 };

static double from_ordered_bits(int64_t ordered)
{
    return viz_double_of_bits(viz_ordered_bits(ordered));
}

VizExtents viz_survey_bounds(VizDevice *device, const VizPositions *positions)
{
    int64_t tally[6];
    for (int i = 0; i < 6; i++)
        tally[i] = viz_bits_of_double(INFINITY);
    VIZ_RUN_TALLY(device, bound, positions->count, tally, *positions);
    VizExtents bounds = {0};
    for (int axis = 0; axis < positions->dimension; axis++) {
        bounds.lo[axis] = from_ordered_bits(tally[2 * axis]);
        bounds.hi[axis] = -from_ordered_bits(tally[2 * axis + 1]);
    }
    return bounds;
}

/* The last finite entry of an ascending list of at most `count`, or -1. */
static int last_finite(const double *list, int count)
{
    while (count > 0 && list[count - 1] == INFINITY)
        count--;
    return count - 1;
}

/* Merges one probe's lists into the first. Infinite if it found nothing. */
static double spacing_at(double (*lists)[VIZ_MOST_NEIGHBOURS], int64_t parts, int wanted)
{
    for (int64_t part = 1; part < parts; part++)
        for (int i = 0; i < wanted && lists[part][i] < lists[0][wanted - 1]; i++)
            VIZ_INSERT(lists[0], wanted, lists[part][i]);
    int last = last_finite(lists[0], wanted);
    return last < 0 ? INFINITY : lists[0][last];
}

/* The median of a few strands' own spacings, which neither outliers nor empty space can sway. */
double viz_survey_spacing(VizDevice *device, const VizPositions *positions)
{
    int64_t parts = device->accelerator ? positions->count / LEAST_PART + 1 : 1;
    parts = parts < MOST_PARTS ? parts : MOST_PARTS;
    VizArray *nearest = viz_padded_array(device->world, VIZ_DOUBLE, VIZ_MOST_NEIGHBOURS, VIZ_PROBE_COUNT * parts);
    if (nearest)
        viz_run_tasks(device, VIZ_PASS_probe_spacing, nearest->length,
                      &(VizPass_probe_spacing){*positions, parts, viz_to_write(nearest)});
    double spacings[VIZ_PROBE_COUNT];
    int count = nearest && viz_array_to_host(nearest) ? VIZ_PROBE_COUNT : 0;
    for (int probe = 0; probe < count; probe++)
        VIZ_INSERT(spacings, probe + 1,
                   spacing_at((double(*)[VIZ_MOST_NEIGHBOURS])nearest->data + probe * parts, parts,
                              VIZ_NEIGHBOURS_PER_AXIS * positions->dimension));
    viz_array_release(nearest);
    /* Any spacing gives the right neighbours, and one that is poor only costs time. */
    int last = last_finite(spacings, count);
    return last < 0 ? 1 : spacings[last / 2];
}
