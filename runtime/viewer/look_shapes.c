/* A mesh, points or strands' paths, as vertices and lists of their indices. */
#include "viewer/looks.h"
#include "viewer/outline.h"
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* More would take the browser's memory, and too long to send. */
enum { MOST_PIECES = 8 * 1000 * 1000 };

typedef struct {
    const void *data; /* NULL if there is none */
    VizSampleType type;
    int width;
    bool is_by_cell; /* or by strand, for paths */
} Colouring;

typedef struct {
    const VizOutput *view;
    Colouring colouring;
    uint32_t *vertex_of; /* by point: 1 more than its vertex, or 0 */
    VizText positions;   /* 3 doubles for each vertex */
    VizText values;      /* a float for each */
    VizText pieces[3];   /* the vertices of points, lines and triangles */
    int64_t piece_count;
} Shape;

static void find_position(const VizOutput *view, int64_t point, double position[3])
{
    if (view->mesh)
        viz_mesh_position(view->mesh, point, position);
    for (int axis = 0; !view->mesh && axis < 3; axis++)
        position[axis] = axis < view->width ? element_value(view->data, view->type, view->width, point, axis) : 0;
}

static uint32_t find_vertex(Shape *shape, int64_t cell, int32_t point, const double position[3])
{
    const Colouring *colouring = &shape->colouring;
    if (shape->vertex_of[point] && !colouring->is_by_cell)
        return shape->vertex_of[point] - 1;
    append(&shape->positions, position, 3 * sizeof *position);
    if (colouring->data) {
        int64_t element = colouring->is_by_cell ? cell : point;
        float value =
            element < 0 ? NAN : (float)element_value(colouring->data, colouring->type, colouring->width, element, -1);
        append(&shape->values, &value, sizeof value);
    }
    shape->vertex_of[point] = (uint32_t)(shape->positions.length / (3 * sizeof *position));
    return shape->vertex_of[point] - 1;
}

/* One with a point that is nowhere is left out. */
static void add_piece(void *data, int64_t cell, const int32_t *points, int count)
{
    Shape *shape = data;
    double positions[3][3];
    for (int i = 0; i < count; i++) {
        find_position(shape->view, points[i], positions[i]);
        if (!isfinite(positions[i][0] + positions[i][1] + positions[i][2]))
            return;
    }
    if (++shape->piece_count > MOST_PIECES)
        return;
    for (int i = 0; i < count; i++) {
        uint32_t vertex = find_vertex(shape, cell, points[i], positions[i]);
        append(&shape->pieces[count - 1], &vertex, sizeof vertex);
    }
}

static int64_t strand_count(const VizOutput *view)
{
    return view->held[1] ? view->held[1]->length : view->count;
}

static void add_paths(Shape *shape)
{
    const VizOutput *view = shape->view;
    for (int64_t strand = 0; strand < strand_count(view); strand++) {
        int32_t first = view->spans[2 * strand], length = view->spans[2 * strand + 1];
        if (length == 1)
            add_piece(shape, strand, &first, 1);
        for (int32_t point = first + 1; point < first + length; point++)
            add_piece(shape, strand, (int32_t[]){point - 1, point}, 2);
    }
}

static Colouring colour_by_field(cJSON *names, const VizMesh *mesh, int64_t wanted)
{
    for (int i = 0; i < mesh->field_count; i++)
        cJSON_AddItemToArray(names, cJSON_CreateString(mesh->fields[i].name));
    if (wanted < 0 || wanted >= mesh->field_count)
        return (Colouring){0};
    const VizArray *values = mesh->fields[wanted].values;
    return (Colouring){values->data, values->type, values->width, mesh->fields[wanted].association == VIZ_ON_CELLS};
}

/* Any other output with an element for each point or path will do. The caller releases `chosen`. */
static Colouring colour_by_output(cJSON *names, const Look *look, int64_t wanted, VizOutput *chosen)
{
    VizWorld *world = look->session->world;
    for (int i = 0; i < world->program->output_count; i++) {
        const VizPort *port = &world->program->outputs[i];
        VizOutput view;
        if (port == look->port || port->kind != (port->in_strands ? VIZ_VALUE : VIZ_SEQUENCE) ||
            port->in_strands != look->port->in_strands || port->width == 0 || !viz_world_output(world, i, true, &view))
            continue;
        bool fits = view.count == strand_count(&look->view);
        if (fits && cJSON_GetArraySize(names) == wanted)
            *chosen = view;
        else
            viz_output_release(&view);
        if (fits)
            cJSON_AddItemToArray(names, cJSON_CreateString(port->name));
    }
    return (Colouring){chosen->data, chosen->type, chosen->width, chosen->data && look->view.spans};
}

static void add_list(Reply *reply, const char *name, VizSampleType type, VizText *list)
{
    void *block = add_block(reply, name, type, (int64_t)(list->length / viz_sample_bytes(type)));
    if (list->length > 0)
        memcpy(block, list->bytes, list->length);
    viz_text_free(list);
}

/* Positions go as floats from the middle of their box, so that a shape far from the origin keeps its detail. */
static void add_vertices(Reply *reply, cJSON *head, Shape *shape)
{
    const double *positions = (const double *)shape->positions.bytes;
    int64_t count = (int64_t)(shape->positions.length / sizeof *positions);
    double bounds[3][2], centre[3], extent[3], range[] = {INFINITY, -INFINITY};
    for (int axis = 0; axis < 3; axis++) {
        bounds[axis][0] = count ? INFINITY : 0;
        bounds[axis][1] = count ? -INFINITY : 0;
        for (int64_t i = axis; i < count; i += 3)
            widen(bounds[axis], positions[i]);
        centre[axis] = bounds[axis][0] / 2 + bounds[axis][1] / 2;
        extent[axis] = bounds[axis][1] - bounds[axis][0];
    }
    float *block = add_block(reply, "positions", VIZ_FLOAT, count);
    for (int64_t i = 0; i < count; i++)
        block[i] = (float)(positions[i] - centre[i % 3]);
    viz_text_free(&shape->positions);
    for (size_t i = 0; i < shape->values.length / sizeof(float); i++)
        widen(range, ((const float *)shape->values.bytes)[i]);
    add_list(reply, "values", VIZ_FLOAT, &shape->values);
    add_numbers(head, "centre", centre, 3);
    add_numbers(head, "extent", extent, 3);
    add_numbers(reply->head, "range", range, 2);
}

bool add_shape(Reply *reply, const Look *look)
{
    static const char *const piece_names[] = {"points", "lines", "triangles"};
    const VizOutput *view = &look->view;
    cJSON *head = cJSON_AddObjectToObject(reply->head, "shape"), *names = cJSON_AddArrayToObject(head, "colourings");
    int64_t wanted = json_integer(look->options, "colouring", -1, INT32_MAX, 0);
    int64_t point_count = view->mesh ? view->mesh->point_count : view->count;
    VizOutput other = {0};
    Shape shape = {
        .view = view,
        .colouring =
            view->mesh ? colour_by_field(names, view->mesh, wanted) : colour_by_output(names, look, wanted, &other),
        .vertex_of = allocated(calloc((size_t)point_count + 1, sizeof *shape.vertex_of)),
    };
    if (view->mesh)
        visit_outline(view->mesh, add_piece, &shape);
    else if (view->held[1])
        add_paths(&shape);
    else
        for (int32_t point = 0; point < point_count; point++)
            add_piece(&shape, point, &point, 1);
    viz_output_release(&other);
    free(shape.vertex_of);
    add_vertices(reply, head, &shape);
    for (int i = 0; i < 3; i++)
        add_list(reply, piece_names[i], VIZ_UINT32, &shape.pieces[i]);
    return shape.piece_count <= MOST_PIECES ||
           viz_fail(look->session->world, "'%s' has %.0f points, lines and triangles, and the viewer shows at most %d",
                    look->port->name, (double)shape.piece_count, MOST_PIECES);
}
