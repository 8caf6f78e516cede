#include "strands/survey.h"

#include <math.h>

enum { PROBE_COUNT = 15, NEIGHBOURS_PER_AXIS = 4, MOST_NEIGHBOURS = 3 * NEIGHBOURS_PER_AXIS };

int viz_load_coordinates(const VizPositions *positions, int axis, int64_t first, int64_t end,
                         double out[VIZ_POSITION_BATCH])
{
    int count = end - first < VIZ_POSITION_BATCH ? (int)(end - first) : VIZ_POSITION_BATCH;
    if (positions->is_double) {
        memcpy(out, (const double *)positions->axes[axis] + first, (size_t)count * sizeof *out);
    } else {
        const float *floats = (const float *)positions->axes[axis] + first;
        for (int i = 0; i < count; i++)
            out[i] = floats[i];
    }
    return count;
}

typedef struct {
    const VizPositions *positions;
    VizBounds chunks[VIZ_MOST_CHUNKS];
} Bounding;

static void bound_chunk(void *context, VizChunk chunk)
{
    Bounding *bounding = context;
    for (int axis = 0; axis < bounding->positions->dimension; axis++) {
        double lo = INFINITY;
        double hi = -INFINITY;
        double x[VIZ_POSITION_BATCH];
        for (int64_t first = chunk.begin; first < chunk.end; first += VIZ_POSITION_BATCH) {
            int count = viz_load_coordinates(bounding->positions, axis, first, chunk.end, x);
            for (int i = 0; i < count; i++) {
                if (__builtin_expect((x[i] < lo || x[i] > hi) && isfinite(x[i]), 0)) {
                    lo = x[i] < lo ? x[i] : lo;
                    hi = x[i] > hi ? x[i] : hi;
                }
            }
        }
        bounding->chunks[chunk.number].lo[axis] = lo;
        bounding->chunks[chunk.number].hi[axis] = hi;
    }
}

VizBounds viz_survey_bounds(VizDevice *device, const VizPositions *positions)
{
    Bounding bounding;
    bounding.positions = positions;
    int chunk_count = viz_parallel_chunks(device, positions->count, bound_chunk, &bounding);
    VizBounds bounds = {0};
    for (int axis = 0; axis < positions->dimension; axis++) {
        bounds.lo[axis] = INFINITY;
        bounds.hi[axis] = -INFINITY;
        for (int number = 0; number < chunk_count; number++) {
            bounds.lo[axis] = fmin(bounds.lo[axis], bounding.chunks[number].lo[axis]);
            bounds.hi[axis] = fmax(bounds.hi[axis], bounding.chunks[number].hi[axis]);
        }
    }
    return bounds;
}

/* Puts a value in its place in an ascending list, whose last then drops out. */
static void insert(double *list, int count, double value)
{
    int i = count - 1;
    for (; i > 0 && list[i - 1] > value; i--)
        list[i] = list[i - 1];
    list[i] = value;
}

/* The last finite entry of an ascending list of at most `count`, or -1. */
static int last_finite(const double *list, int count)
{
    while (count > 0 && list[count - 1] == INFINITY)
        count--;
    return count - 1;
}

typedef struct {
    const VizPositions *positions;
    double spacings[PROBE_COUNT]; /* infinite where a probe found nothing */
} Probing;

static void probe(void *context, int64_t number, int thread)
{
    (void)thread;
    Probing *probing = context;
    const VizPositions *positions = probing->positions;
    int64_t slot = positions->count * (2 * number + 1) / (2 * PROBE_COUNT);
    double x[VIZ_POSITION_BATCH] = {0};
    double centre[3] = {0};
    for (int axis = 0; axis < positions->dimension; axis++) {
        viz_load_coordinates(positions, axis, slot, slot + 1, x);
        centre[axis] = x[0];
    }
    int wanted = NEIGHBOURS_PER_AXIS * positions->dimension;
    double nearest[MOST_NEIGHBOURS];
    for (int i = 0; i < MOST_NEIGHBOURS; i++)
        nearest[i] = INFINITY;
    for (int64_t first = 0; first < positions->count; first += VIZ_POSITION_BATCH) {
        double distances[VIZ_POSITION_BATCH] = {0};
        int count = 0;
        for (int axis = 0; axis < positions->dimension; axis++) {
            count = viz_load_coordinates(positions, axis, first, positions->count, x);
            for (int i = 0; i < count; i++) {
                double along = fabs(x[i] - centre[axis]);
                distances[i] = distances[i] > along ? distances[i] : along;
            }
        }
        for (int i = 0; i < count; i++)
            if (distances[i] < nearest[wanted - 1] && distances[i] > 0)
                insert(nearest, wanted, distances[i]);
    }
    int last = last_finite(nearest, wanted);
    probing->spacings[number] = last < 0 ? INFINITY : nearest[last];
}

/* The median of a few strands' own spacings, which neither outliers nor empty space can sway. */
double viz_survey_spacing(VizDevice *device, const VizPositions *positions)
{
    Probing probing = {.positions = positions};
    viz_parallel_for(device, VIZ_IN_ORDER, 0, PROBE_COUNT, probe, &probing);
    for (int i = 1; i < PROBE_COUNT; i++)
        insert(probing.spacings, i + 1, probing.spacings[i]);
    int last = last_finite(probing.spacings, PROBE_COUNT);
    return last < 0 ? 1 : probing.spacings[last / 2];
}
