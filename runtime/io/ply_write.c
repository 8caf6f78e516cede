/* Writing PLY files: a surface with its fields, or a cloud of points. */
#include "io/explicit.h"
#include "io/frames.h"
#include "io/ply.h"

typedef struct {
    VizSink *sink;
    const VizMesh *mesh;
    const VizArray *coords;
    bool has_faces;
    VizSampleType count_type;
} Writer;

static VizSampleType written_type(VizSampleType type)
{
    return viz_ply_types[type] ? type : VIZ_DOUBLE;
}

/* Whether a reader would take the name for part of something else. */
static bool is_reserved(const VizMesh *mesh, const char *name)
{
    static const char *const own[] = {"x", "y", "z", "vertex_indices", "vertex_index"};
    for (size_t i = 0; i < sizeof own / sizeof *own; i++)
        if (strcmp(name, own[i]) == 0)
            return true;
    for (const VizPlyGroup *group = viz_ply_groups; group->field; group++)
        for (int i = 0; i < group->width; i++)
            if (strcmp(name, group->properties[i]) == 0)
                return true;
    const char *suffix = strrchr(name, '_');
    if (!suffix || suffix[1 + strspn(suffix + 1, "0123456789")])
        return false;
    size_t stem = (size_t)(suffix - name);
    for (int i = 0; i < mesh->field_count; i++) {
        const VizMeshField *other = &mesh->fields[i];
        if (other->values->width > 1 && strncmp(other->name, name, stem) == 0 && !other->name[stem])
            return true;
    }
    return strcmp(suffix, "_0") == 0;
}

static const VizPlyGroup *group_of(const VizMeshField *field)
{
    for (const VizPlyGroup *group = viz_ply_groups; group->field; group++)
        if (group->width == field->values->width && strcmp(group->field, field->name) == 0)
            return group;
    return NULL;
}

/* The cells of a cloud are its points. */
static bool is_in_element(const Writer *writer, const VizMeshField *field, VizAssociation element)
{
    return !writer->has_faces || field->association == element;
}

static void put_properties(const Writer *writer, VizAssociation element)
{
    VizSink *sink = writer->sink;
    for (int i = 0; i < writer->mesh->field_count; i++) {
        const VizMeshField *field = &writer->mesh->fields[i];
        const VizPlyGroup *group = group_of(field);
        int width = is_in_element(writer, field, element) ? field->values->width : 0;
        for (int component = 0; component < width; component++) {
            viz_put_format(sink, "property %s ", viz_ply_types[written_type(field->values->type)]);
            if (group)
                viz_put(sink, group->properties[component]);
            else
                viz_put_escaped(sink, field->name, width == 1 && is_reserved(writer->mesh, field->name));
            viz_put_format(sink, group || width == 1 ? "\n" : "_%d\n", component);
        }
    }
}

static void put_header(const Writer *writer)
{
    VizSink *sink = writer->sink;
    const char *binary = VIZ_IS_BIG_ENDIAN ? "binary_big_endian" : "binary_little_endian";
    viz_put_format(sink, "ply\nformat %s 1.0\ncomment %s\nelement vertex %d\n",
                   viz_writes_text(sink) ? "ascii" : binary, viz_mesh_title(writer->mesh).text,
                   writer->mesh->point_count);
    for (int axis = 0; axis < 3; axis++)
        viz_put_format(sink, "property %s %c\n", viz_ply_types[writer->coords->type], 'x' + axis);
    put_properties(writer, VIZ_ON_POINTS);
    viz_put_format(sink, "element face %d\nproperty list %s int vertex_indices\n",
                   writer->has_faces ? writer->mesh->cell_count : 0, viz_ply_types[writer->count_type]);
    if (writer->has_faces)
        put_properties(writer, VIZ_ON_CELLS);
    viz_put(sink, "end_header\n");
}

static inline void put_numbers(VizSink *sink, const void *data, VizSampleType type, int count, bool starts_row)
{
    if (viz_writes_text(sink)) {
        if (!starts_row)
            viz_put_byte(sink, ' ');
        viz_put_decimals(sink, data, type, count);
    } else if (written_type(type) == type) {
        viz_put_bytes(sink, data, (size_t)count * viz_sample_bytes(type));
    } else {
        for (int i = 0; i < count; i++)
            viz_put_bytes(sink, &(double){viz_sample_as_double(data, type, i)}, sizeof(double));
    }
}

static void end_row(const Writer *writer, VizAssociation element, int64_t row)
{
    for (int i = 0; i < writer->mesh->field_count; i++) {
        const VizMeshField *field = &writer->mesh->fields[i];
        if (is_in_element(writer, field, element))
            put_numbers(writer->sink, viz_element_at(field->values, row), field->values->type, field->values->width,
                        false);
    }
    if (viz_writes_text(writer->sink))
        viz_put_byte(writer->sink, '\n');
}

static void put_rows(const Writer *writer)
{
    const VizMesh *mesh = writer->mesh;
    for (int32_t point = 0; point < mesh->point_count; point++) {
        put_numbers(writer->sink, viz_element_at(writer->coords, point), writer->coords->type, 3, true);
        end_row(writer, VIZ_ON_POINTS, point);
    }
    for (int32_t index = 0; writer->has_faces && index < mesh->cell_count; index++) {
        int32_t room[8];
        VizMeshCell cell = viz_mesh_cell(mesh, index, room);
        uint8_t small_size = (uint8_t)cell.size;
        put_numbers(writer->sink, writer->count_type == VIZ_UINT8 ? (void *)&small_size : &cell.size,
                    writer->count_type, 1, true);
        put_numbers(writer->sink, cell.ids, VIZ_INT32, cell.size, false);
        end_row(writer, VIZ_ON_CELLS, index);
    }
}

/* Whether cell i is the vertex at point i, so that the points say it all. */
static bool is_cloud(const VizMesh *mesh)
{
    bool is_so = mesh->shape == VIZ_VERTEX && mesh->cell_count == mesh->point_count && mesh->cell_count > 0;
    for (int32_t i = 0; is_so && mesh->ids && i < mesh->cell_count; i++)
        is_so = viz_int32s(mesh->ids)[i] == i;
    return is_so;
}

static bool check_cloud_names(VizWorld *world, const VizMesh *mesh)
{
    for (int i = 0; i < mesh->field_count; i++) {
        const VizMeshField *field = &mesh->fields[i];
        if (field->association == VIZ_ON_CELLS && viz_mesh_find_field(mesh, VIZ_ON_POINTS, field->name))
            return viz_fail(world, "a .ply cloud cannot hold both a point field and a cell field \"%s\"; .vtp can",
                            field->name);
    }
    return true;
}

static VizSampleType count_type_for(const VizMesh *mesh)
{
    for (int32_t i = 0; mesh->offsets && i < mesh->cell_count; i++)
        if (viz_int32s(mesh->offsets)[i + 1] - viz_int32s(mesh->offsets)[i] > UINT8_MAX)
            return VIZ_INT32;
    return VIZ_UINT8;
}

bool viz_write_ply(VizSink *sink, const VizMesh *mesh)
{
    bool has_faces = !is_cloud(mesh);
    bool fits =
        has_faces ? viz_check_dimensions(sink->world, mesh, 1U << 2, ".ply") : check_cloud_names(sink->world, mesh);
    VizArray *coords = fits ? viz_explicit_coords(sink->world, mesh) : NULL;
    if (!coords)
        return false;
    Writer writer = {sink, mesh, coords, has_faces, count_type_for(mesh)};
    put_header(&writer);
    put_rows(&writer);
    viz_array_release(coords);
    return true;
}
