/* Measuring where the strands are, so that the query grid can size itself. */
#pragma once
#include "device/device.h"
#include "strands/cells.h"

/* The bounds of the finite coordinates. */
VizExtents viz_survey_bounds(VizDevice *device, const VizPositions *positions);

/* How far a typical strand must look along each axis to see a few others that do not coincide with it. */
double viz_survey_spacing(VizDevice *device, const VizPositions *positions);
