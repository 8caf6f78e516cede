#include "viewer/looks.h"
#include "api/outputs.h"
#include "api/rasters.h"
#include <math.h>
#include <string.h>

static bool is_plane_or_volume(const VizProgram *program, const VizPort *port)
{
    VizRaster raster = viz_port_raster(program, port);
    return raster.is_grid && (raster.axis_count == 2 || raster.axis_count == 3) && port->width > 0 &&
           !viz_port_has_spans(port);
}

static bool holds_vectors(const VizPort *port, int shortest, int longest)
{
    return port->kind != VIZ_TABLE && port->scalar == VIZ_REAL && port->rank <= 1 && port->width >= shortest &&
           port->width <= longest;
}

static bool suits_picture(const VizProgram *program, const VizPort *port)
{
    return is_plane_or_volume(program, port) && port->rank <= 1 && (port->width == 3 || port->width == 4);
}

static bool suits_shape(const VizProgram *program, const VizPort *port)
{
    (void)program;
    return port->kind == VIZ_MESH || (holds_vectors(port, 2, 3) && (port->in_strands || port->kind == VIZ_SEQUENCE));
}

static bool suits_table(const VizProgram *program, const VizPort *port)
{
    return port->kind != VIZ_MESH && !is_plane_or_volume(program, port);
}

static const struct {
    const char *name;
    bool (*suits)(const VizProgram *, const VizPort *);
    bool (*add)(Reply *, const Look *);
} kinds[] = {
    {"picture", suits_picture, add_picture},
    {"samples", is_plane_or_volume, add_samples},
    {"shape", suits_shape, add_shape},
    {"table", suits_table, add_table},
};
enum { PICTURE, SAMPLES, SHAPE, TABLE, KIND_COUNT };

/* Three numbers on a grid are most likely a colour in a plane, a vector in a volume, and a position if so named. */
static int best_kind(const VizProgram *program, const VizPort *port)
{
    if (strcmp(port->name, "pos") == 0 && suits_shape(program, port))
        return SHAPE;
    if (is_plane_or_volume(program, port) && viz_port_raster(program, port).axis_count == 3)
        return SAMPLES;
    int kind = 0;
    while (!kinds[kind].suits(program, port))
        kind++;
    return kind;
}

cJSON *looks_of(const VizProgram *program, const VizPort *port)
{
    cJSON *list = allocated(cJSON_CreateArray());
    int best = best_kind(program, port);
    cJSON_AddItemToArray(list, cJSON_CreateString(kinds[best].name));
    for (int kind = 0; kind < KIND_COUNT; kind++)
        if (kind != best && kinds[kind].suits(program, port))
            cJSON_AddItemToArray(list, cJSON_CreateString(kinds[kind].name));
    return list;
}

const VizPort *find_output(const Session *session, const char *name)
{
    const VizProgram *program = session->world->program;
    for (int i = 0; i < program->output_count; i++)
        if (strcmp(program->outputs[i].name, name) == 0)
            return &program->outputs[i];
    return session->positions.name && strcmp(session->positions.name, name) == 0 ? &session->positions : NULL;
}

bool add_look(Reply *reply, Session *session, const VizPort *port, const cJSON *options)
{
    VizWorld *world = session->world;
    for (int kind = 0; kind < KIND_COUNT; kind++) {
        if (strcmp(kinds[kind].name, json_string(options, "kind")) != 0 || !kinds[kind].suits(world->program, port))
            continue;
        Look look = {.session = session, .port = port, .options = options};
        bool ok = viz_view_port(world, port, true, &look.view) && kinds[kind].add(reply, &look);
        viz_output_release(&look.view);
        return ok;
    }
    return viz_fail(world, "'%s' cannot be shown in that way", port->name);
}

double element_value(const void *data, VizSampleType type, int width, int64_t element, int component)
{
    if (component >= 0 || width == 1)
        return viz_sample_as_double(data, type, element * width + (width == 1 ? 0 : component));
    double squares = 0;
    for (int i = 0; i < width; i++) {
        double part = viz_sample_as_double(data, type, element * width + i);
        squares += part * part;
    }
    return sqrt(squares);
}

void widen(double range[2], double value)
{
    if (!isfinite(value))
        return;
    range[0] = value < range[0] ? value : range[0];
    range[1] = value > range[1] ? value : range[1];
}
