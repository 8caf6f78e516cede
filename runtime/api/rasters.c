#include "api/rasters.h"

VizRaster viz_port_raster(const VizProgram *program, const VizPort *port)
{
    VizRaster raster = {.width = port->width, .rank = port->rank, .shape = port->shape, .axis_count = 1};
    raster.table = port->kind == VIZ_TABLE ? port : NULL;
    raster.is_mesh = port->kind == VIZ_MESH;
    raster.is_grid = port->in_strands ? program->strand->is_grid : port->kind == VIZ_IMAGE;
    if (raster.is_grid)
        raster.axis_count = port->in_strands ? program->strand->iterator_count : port->dimension;
    return raster;
}

VizRasters viz_view_rasters(const VizProgram *program, const VizPort *port, const VizOutput *view)
{
    static const int pair[] = {2};
    VizRaster values = viz_port_raster(program, port);
    values.data = view->data;
    values.parts = view->held[0] && !view->members && viz_is_partial(view->held[0]) ? view->held[0] : NULL;
    values.members = view->members;
    values.mesh = view->mesh;
    values.type = view->type;
    values.sizes = view->sizes;
    values.orientation = view->image ? &view->image->orientation : NULL;
    if (!view->held[1])
        return (VizRasters){.values = values};

    VizRaster spans = values;
    spans.data = view->spans;
    spans.type = VIZ_INT32;
    spans.width = 2;
    spans.rank = 1;
    spans.shape = pair;
    values.is_grid = false;
    values.axis_count = 1;
    values.sizes = &view->count;
    return (VizRasters){values, spans};
}
