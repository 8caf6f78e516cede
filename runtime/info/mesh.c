#include "info/info.h"
#include "io/words.h"
#include <inttypes.h>
#include <math.h>

static void report_cells(const VizMesh *mesh)
{
    static const char *const names[] = {
        [VIZ_VERTEX] = "VERTEX",     [VIZ_LINE] = "LINE",
        [VIZ_POLYLINE] = "POLYLINE", [VIZ_TRIANGLE] = "TRIANGLE",
        [VIZ_POLYGON] = "POLYGON",   [VIZ_QUAD] = "QUAD",
        [VIZ_TETRA] = "TETRA",       [VIZ_HEXAHEDRON] = "HEXAHEDRON",
        [VIZ_WEDGE] = "WEDGE",       [VIZ_PYRAMID] = "PYRAMID",
    };
    enum { SHAPE_COUNT = sizeof names / sizeof *names };
    int32_t counts[SHAPE_COUNT] = {0};
    if (!mesh->shapes)
        counts[mesh->shape] = mesh->cell_count;
    for (int64_t cell = 0; mesh->shapes && cell < mesh->cell_count; cell++)
        counts[((const int32_t *)mesh->shapes->data)[cell]]++;
    report_label("cells");
    printf("%d", mesh->cell_count);
    const char *separator = ":";
    for (int shape = 0; shape < SHAPE_COUNT; shape++)
        if (names[shape] && counts[shape] > 0) {
            printf("%s %d %s", separator, counts[shape], names[shape]);
            separator = ",";
        }
    putchar('\n');
}

/* Of a uniform mesh, only the corners matter. */
static int64_t corner_point(const VizMesh *mesh, int64_t corner)
{
    int64_t point = 0;
    for (int axis = 2; axis >= 0; axis--)
        point = point * mesh->sizes[axis] + (corner >> axis & 1) * (mesh->sizes[axis] - 1);
    return point;
}

static void report_bounds(const VizMesh *mesh)
{
    double least[3] = {INFINITY, INFINITY, INFINITY}, greatest[3] = {-INFINITY, -INFINITY, -INFINITY};
    bool is_uniform = mesh->kind == VIZ_UNIFORM;
    for (int64_t i = 0; i < (is_uniform ? 8 : mesh->point_count); i++) {
        double position[3];
        viz_mesh_position(mesh, is_uniform ? corner_point(mesh, i) : i, position);
        for (int axis = 0; axis < 3; axis++) {
            least[axis] = fmin(least[axis], position[axis]);
            greatest[axis] = fmax(greatest[axis], position[axis]);
        }
    }
    report_line("bounds", "x %.9g to %.9g, y %.9g to %.9g, z %.9g to %.9g", least[0], greatest[0], least[1],
                greatest[1], least[2], greatest[2]);
}

/* An image is the first point field with its number of components. */
static void report_image_inputs(const VizMesh *mesh)
{
    int dimension = (mesh->sizes[0] > 1) + (mesh->sizes[1] > 1) + (mesh->sizes[2] > 1);
    for (int i = 0; i < mesh->field_count; i++) {
        const VizMeshField *field = &mesh->fields[i];
        const VizMeshField *first = mesh->fields;
        while (first < field && (first->association != VIZ_ON_POINTS || first->values->width != field->values->width))
            first++;
        if (first == field && field->association == VIZ_ON_POINTS)
            report_image_input(dimension > 0 ? dimension : 1, field->values->width);
    }
}

void describe_mesh(const VizMesh *mesh)
{
    static const char *const kinds[] = {[VIZ_UNIFORM] = "uniform",
                                        [VIZ_RECTILINEAR] = "rectilinear",
                                        [VIZ_CURVILINEAR] = "curvilinear",
                                        [VIZ_UNSTRUCTURED] = "unstructured"};
    report_line("mesh", "%s", kinds[mesh->kind]);
    if (mesh->kind != VIZ_UNSTRUCTURED)
        report_sizes((int64_t[]){mesh->sizes[0], mesh->sizes[1], mesh->sizes[2]}, 3);
    report_line("points", "%d", mesh->point_count);
    report_cells(mesh);
    if (mesh->kind == VIZ_UNIFORM)
        report_orientation(&mesh->orientation, 3);
    else
        report_frame(mesh->orientation.frame);
    if (mesh->point_count > 0)
        report_bounds(mesh);
    for (int i = 0; i < mesh->field_count; i++) {
        const VizMeshField *field = &mesh->fields[i];
        report_label(field->association == VIZ_ON_POINTS ? "point field" : "cell field");
        report_name(field->name);
        printf(": %d x %s, ", field->values->width, viz_type_name(field->values->type));
        report_range(field->values);
    }
    if (mesh->kind == VIZ_UNIFORM && mesh->point_count > 0)
        report_image_inputs(mesh);
    report_line("read with", "input mesh m;");
}
