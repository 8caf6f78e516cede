/* Writing legacy VTK files, in version 4.2, which old readers know too. */
#include "io/explicit.h"
#include "io/frames.h"
#include "io/vtk.h"
#include <endian.h>
#include <inttypes.h>
#include <strings.h>

static const char *const type_names[] = {
    [VIZ_INT8] = "signed_char",   [VIZ_UINT8] = "unsigned_char",
    [VIZ_INT16] = "short",        [VIZ_UINT16] = "unsigned_short",
    [VIZ_INT32] = "int",          [VIZ_UINT32] = "unsigned_int",
    [VIZ_INT64] = "vtktypeint64", [VIZ_UINT64] = "vtktypeuint64",
    [VIZ_FLOAT] = "float",        [VIZ_DOUBLE] = "double",
};

static void put_numbers(VizSink *sink, const VizArray *array)
{
    if (viz_writes_text(sink)) {
        viz_put_text_array(sink, array);
        return;
    }
    viz_put_binary(sink, array->data, array->type, array->length * array->width, true);
    viz_put_byte(sink, '\n');
}

static void put_positions(VizSink *sink, const char *keyword, const VizArray *array)
{
    viz_put_format(sink, "%s %" PRId64 " %s\n", keyword, array->length, type_names[array->type]);
    put_numbers(sink, array);
}

static bool put_points(VizSink *sink, const VizMesh *mesh)
{
    VizArray *coords = viz_explicit_coords(sink->world, mesh);
    bool ok = coords;
    if (ok)
        put_positions(sink, "POINTS", coords);
    viz_array_release(coords);
    return ok;
}

static void put_cell(VizSink *sink, const int32_t *ids, int32_t size)
{
    if (viz_writes_text(sink)) {
        viz_put_integer(sink, size);
        viz_put_byte(sink, ' ');
        viz_put_decimals(sink, ids, VIZ_INT32, size);
        viz_put_byte(sink, '\n');
        return;
    }
    for (int32_t i = -1; i < size; i++) {
        uint32_t number = htobe32((uint32_t)(i < 0 ? size : ids[i]));
        memcpy(viz_sink_room(sink, sizeof number), &number, sizeof number);
    }
}

static bool put_cells(VizSink *sink, const VizMesh *mesh)
{
    VizCells cells = {0};
    int64_t total = mesh->cell_count + mesh->ids->length;
    bool ok = (total <= INT32_MAX || viz_fail(sink->world, "the mesh has too many cells for a .vtk file; use .vtu")) &&
              viz_explicit_cells(sink->world, mesh, VIZ_ANY_DIMENSION, &cells);
    if (ok) {
        const int32_t *offsets = viz_int32s(cells.offsets);
        viz_put_format(sink, "CELLS %d %" PRId64 "\n", mesh->cell_count, total);
        for (int32_t cell = 0; cell < mesh->cell_count; cell++)
            put_cell(sink, viz_int32s(cells.ids) + offsets[cell], offsets[cell + 1] - offsets[cell]);
        viz_put_format(sink, "\nCELL_TYPES %d\n", mesh->cell_count);
        put_numbers(sink, cells.types);
    }
    viz_release_cells(&cells);
    return ok;
}

static void put_triple(VizSink *sink, const char *keyword, const void *numbers, VizSampleType type)
{
    viz_put_format(sink, "%s ", keyword);
    viz_put_decimals(sink, numbers, type, 3);
    viz_put_byte(sink, '\n');
}

static bool put_dataset(VizSink *sink, const VizMesh *mesh)
{
    static const char *const names[] = {[VIZ_UNIFORM] = "STRUCTURED_POINTS",
                                        [VIZ_RECTILINEAR] = "RECTILINEAR_GRID",
                                        [VIZ_CURVILINEAR] = "STRUCTURED_GRID",
                                        [VIZ_UNSTRUCTURED] = "UNSTRUCTURED_GRID"};
    static const char *const axes[] = {"X_COORDINATES", "Y_COORDINATES", "Z_COORDINATES"};
    /* Structured points have no directions. */
    bool is_turned = mesh->kind == VIZ_UNIFORM && !viz_is_axis_aligned(&mesh->orientation);
    VizMeshKind kind = is_turned ? VIZ_CURVILINEAR : mesh->kind;
    viz_put_format(sink, "DATASET %s\n", names[kind]);
    if (kind == VIZ_UNSTRUCTURED)
        return put_points(sink, mesh) && put_cells(sink, mesh);
    put_triple(sink, "DIMENSIONS", mesh->sizes, VIZ_INT32);
    if (kind == VIZ_UNIFORM) {
        const double(*m)[3] = mesh->orientation.to_world;
        put_triple(sink, "SPACING", (double[]){m[0][0], m[1][1], m[2][2]}, VIZ_DOUBLE);
        put_triple(sink, "ORIGIN", mesh->orientation.origin, VIZ_DOUBLE);
    }
    for (int axis = 0; kind == VIZ_RECTILINEAR && axis < 3; axis++)
        put_positions(sink, axes[axis], mesh->axes[axis]);
    return kind != VIZ_CURVILINEAR || put_points(sink, mesh);
}

static void put_name(VizSink *sink, const char *name)
{
    viz_put_escaped(sink, name, strncasecmp(name, "METADATA", 8) == 0 || strcmp(name, "NULL_ARRAY") == 0);
}

/* VTK reads only the first SCALARS unless it is asked for more, and a reader of images looks nowhere else. */
static void put_fields(VizSink *sink, const VizMesh *mesh, VizAssociation association)
{
    int count = 0, written = 0;
    for (int i = 0; i < mesh->field_count; i++)
        count += mesh->fields[i].association == association;
    bool is_in_list = false;
    for (int i = 0; i < mesh->field_count; i++) {
        const VizArray *values = mesh->fields[i].values;
        if (mesh->fields[i].association != association)
            continue;
        if (written == 0)
            viz_put_format(sink, "%s_DATA %" PRId64 "\n", association == VIZ_ON_POINTS ? "POINT" : "CELL",
                           values->length);
        if (written == 0 && values->width <= 4) {
            viz_put(sink, "SCALARS ");
            put_name(sink, mesh->fields[i].name);
            viz_put_format(sink, " %s %d\nLOOKUP_TABLE default\n", type_names[values->type], values->width);
        } else {
            if (!is_in_list)
                viz_put_format(sink, "FIELD FieldData %d\n", count - written);
            is_in_list = true;
            put_name(sink, mesh->fields[i].name);
            viz_put_format(sink, " %d %" PRId64 " %s\n", values->width, values->length, type_names[values->type]);
        }
        put_numbers(sink, values);
        written++;
    }
}

bool viz_write_legacy_vtk(VizSink *sink, const VizMesh *mesh)
{
    viz_put_format(sink, "# vtk DataFile Version 4.2\n%s\n%s\n", viz_mesh_title(mesh).text,
                   viz_writes_text(sink) ? "ASCII" : "BINARY");
    if (!put_dataset(sink, mesh))
        return false;
    put_fields(sink, mesh, VIZ_ON_POINTS);
    put_fields(sink, mesh, VIZ_ON_CELLS);
    return true;
}
