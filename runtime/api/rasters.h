/* Outputs in the layout of their files. */
#pragma once
#include "io/format.h"

/* All that is known of an output before the run. */
VizRaster viz_port_raster(const VizProgram *program, const VizPort *port);

/* They point into the view. `spans` is set only if the view has spans, and `values` is then a list. */
typedef struct {
    VizRaster values, spans;
} VizRasters;
VizRasters viz_view_rasters(const VizProgram *program, const VizPort *port, const VizOutput *view);
