/* Measuring where the strands are, so that the query grid can size itself. */
#pragma once
#include "device/primitives.h"
#include "strands/cells.h"

/* An array of floats or doubles for each axis. */
typedef struct {
    const void *axes[3];
    int dimension;
    bool is_double;
    int64_t count;
} VizPositions;

enum { VIZ_POSITION_BATCH = 256 };

/* Copies one coordinate of up to a batch of strands from `first` on, short of `end`, and returns how many. */
int viz_load_coordinates(const VizPositions *positions, int axis, int64_t first, int64_t end,
                         double out[VIZ_POSITION_BATCH]);

/* The bounds of the finite coordinates. */
VizBounds viz_survey_bounds(VizDevice *device, const VizPositions *positions);

/* How far a typical strand must look along each axis to see a few others that do not coincide with it. */
double viz_survey_spacing(VizDevice *device, const VizPositions *positions);
