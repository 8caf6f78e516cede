#include "viewer/describe.h"
#include "api/rasters.h"
#include "viewer/histogram.h"
#include "viewer/looks.h"

static cJSON *add_port(cJSON *list, const VizPort *port)
{
    static const char *const scalars[] = {
        [VIZ_BOOL] = "bool", [VIZ_INTEGER] = "int", [VIZ_REAL] = "real", [VIZ_STRING] = "string"};
    static const char *const kinds[] = {[VIZ_VALUE] = "value",
                                        [VIZ_SEQUENCE] = "sequence",
                                        [VIZ_IMAGE] = "image",
                                        [VIZ_TABLE] = "table",
                                        [VIZ_MESH] = "mesh"};
    cJSON *item = allocated(cJSON_CreateObject());
    cJSON_AddItemToArray(list, item);
    cJSON_AddStringToObject(item, "name", port->name);
    cJSON_AddStringToObject(item, "type", port->type_name);
    cJSON_AddStringToObject(item, "description", port->description ? port->description : "");
    cJSON_AddStringToObject(item, "kind", kinds[port->kind]);
    cJSON_AddStringToObject(item, "scalar", scalars[port->scalar]);
    cJSON_AddNumberToObject(item, "width", port->width);
    return item;
}

static void add_words(cJSON *item, const char *name, const cJSON *settings, const VizPort *port)
{
    cJSON_AddItemToObject(item, name, cJSON_Duplicate(cJSON_GetObjectItemCaseSensitive(settings, port->name), true));
}

static void describe_input(cJSON *list, const Session *session, int input)
{
    const VizProgram *program = session->world->program;
    const VizPort *port = &program->inputs[input];
    const char *file = session->options.input_files[input];
    cJSON *item = add_port(list, port);
    cJSON_AddBoolToObject(item, "isSettable", is_settable(program, port));
    if (port->kind == VIZ_VALUE)
        add_words(item, "given", session->given, port);
    if (port->kind == VIZ_VALUE && port->has_default)
        add_words(item, "default", session->defaults, port);
    if (file)
        cJSON_AddStringToObject(item, "file", file);
}

static void describe_output(cJSON *list, const Session *session, const VizPort *port)
{
    cJSON *item = add_port(list, port);
    VizRaster raster = viz_port_raster(session->world->program, port);
    cJSON_AddNumberToObject(item, "axisCount", raster.is_grid ? raster.axis_count : 1);
    cJSON_AddBoolToObject(item, "inStrands", port->in_strands);
    cJSON_AddBoolToObject(item, "isWritten", port != &session->positions);
    cJSON_AddItemToObject(item, "looks", looks_of(session->world->program, port));
}

void describe_program(Reply *reply, const Session *session)
{
    const VizProgram *program = session->world->program;
    cJSON_AddStringToObject(reply->head, "name", program->name);
    cJSON_AddNumberToObject(reply->head, "limit", (double)session->options.limit);
    cJSON *inputs = cJSON_AddArrayToObject(reply->head, "inputs");
    for (int i = 0; i < program->input_count; i++)
        describe_input(inputs, session, i);
    cJSON *outputs = cJSON_AddArrayToObject(reply->head, "outputs");
    for (int i = 0; i < program->output_count; i++)
        describe_output(outputs, session, &program->outputs[i]);
    if (session->positions.name)
        describe_output(outputs, session, &session->positions);
    if (program->strand) {
        cJSON *strand = cJSON_AddObjectToObject(reply->head, "strand");
        cJSON_AddBoolToObject(strand, "isGrid", program->strand->is_grid);
        cJSON_AddBoolToObject(strand, "interacts", program->strand->schedule == VIZ_LOCKSTEP);
    }
}

void describe_run(Reply *reply, Session *session, bool wants_histogram)
{
    VizStrandCensus census = viz_world_census(session->world);
    cJSON_AddNumberToObject(reply->head, "steps", (double)session->steps);
    cJSON_AddBoolToObject(reply->head, "hasEnded", session->has_ended);
    cJSON_AddNumberToObject(reply->head, "active", (double)census.active);
    cJSON_AddNumberToObject(reply->head, "stable", (double)census.stable);
    cJSON_AddStringToObject(reply->head, "printed", terminated(&session->printed));
    cJSON_AddItemToObject(reply->head, "values", spell_inputs(session->world));
    const VizImage *image = wants_histogram ? shelf_main_image(&session->shelf) : NULL;
    if (image)
        add_histogram(reply, image->samples);
}
