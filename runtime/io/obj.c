/* Wavefront OBJ files: a line for each point, and for each face, line or set of vertices. */
#include "data/mesh_parts.h"
#include "io/decimal.h"
#include "io/explicit.h"
#include "io/frames.h"
#include <inttypes.h>

enum { UNSEEN = -1 };

/* A corner of a face may name a texture coordinate and a normal. They make a field if each point has just one. */
typedef struct {
    const char *field;
    VizArray *values;
    VizArray *choices; /* by point */
    bool is_ambiguous;
} Attribute;

enum { TEXTURE, NORMAL, ATTRIBUTE_COUNT };

typedef struct {
    VizScanner *file;
    VizWorld *world;
    VizFrame frame;
    VizArray *coords, *colours;
    Attribute attributes[ATTRIBUTE_COUNT];
    VizCells cells;
} Reader;

/* Whether the statement has another word. A backslash carries it on to the next line. */
static bool goes_on(VizScanner *file)
{
    while (viz_skip_blanks_in_line(file) && *file->next == '\\')
        viz_scan_line(file);
    return viz_skip_blanks_in_line(file) && *file->next != '#';
}

/* Reads at least `least` numbers of a new element, and leaves the others 0. */
static bool read_element(VizScanner *file, VizArray *array, int least)
{
    if (!viz_array_resize(array, array->length + 1))
        return false;
    char *to = (char *)viz_element_at(array, array->length - 1);
    for (int i = 0; i < array->width; i++, to += viz_sample_bytes(array->type)) {
        if (goes_on(file)) {
            if (!viz_scan_numbers(file, to, array->type, 1))
                return false;
        } else if (i < least) {
            return viz_fail_word(file, viz_scan_word_in_line(file), "a number");
        } else {
            memset(to, 0, viz_sample_bytes(array->type));
        }
    }
    return true;
}

/* One more number is a weight, which only curves use, and three more are a colour. */
static bool read_point(Reader *reader)
{
    if (!read_element(reader->file, reader->coords, 3))
        return false;
    VizScanner ahead = *reader->file;
    int extra = 0;
    for (; goes_on(&ahead); extra++)
        viz_scan_word_in_line(&ahead);
    return extra < 3 || read_element(reader->file, reader->colours, 3);
}

/* Indices count from 1, or back from the latest. NULL if there is none. */
static const char *read_index(const char *text, int64_t count, int32_t *index)
{
    const char *end = viz_scan_decimal(text, index, VIZ_INT32, 0);
    int64_t place = *index < 0 ? count + *index : (int64_t)*index - 1;
    *index = (int32_t)place;
    return place >= 0 ? end : NULL;
}

static bool note_choice(Attribute *attribute, int64_t point_count, int32_t point, int32_t choice)
{
    VizArray *choices = attribute->choices;
    int64_t known = choices->length;
    if (!viz_array_resize(choices, point_count))
        return false;
    while (known < point_count)
        viz_int32s(choices)[known++] = UNSEEN;
    attribute->is_ambiguous |= point >= point_count || choice >= attribute->values->length;
    if (attribute->is_ambiguous)
        return true;
    int32_t *earlier = &viz_int32s(choices)[point];
    attribute->is_ambiguous =
        *earlier != UNSEEN && *earlier != choice &&
        memcmp(viz_element_at(attribute->values, *earlier), viz_element_at(attribute->values, choice),
               viz_array_element_bytes(attribute->values)) != 0;
    *earlier = choice;
    return true;
}

/* POINT, POINT/TEXTURE, POINT//NORMAL or POINT/TEXTURE/NORMAL */
static bool read_corner(Reader *reader)
{
    VizScanner *file = reader->file;
    int32_t *point = viz_add_ids(&reader->cells, 1);
    if (!point)
        return false;
    const char *next = read_index(file->next, reader->coords->length, point);
    for (int i = 0; next && *next == '/' && i < ATTRIBUTE_COUNT; i++) {
        Attribute *attribute = &reader->attributes[i];
        int32_t choice;
        const char *end = read_index(++next, attribute->values->length, &choice);
        if (end && !note_choice(attribute, reader->coords->length, *point, choice))
            return false;
        next += strspn(next, "-0123456789");
    }
    if (!next || (next < file->end && !viz_is_blank(*next) && *next != '\\' && *next != '#'))
        return viz_fail_word(file, viz_scan_word(file), "the number of a point, counted from 1");
    file->next = next;
    return true;
}

static bool read_cell(Reader *reader, VizCellFamily family)
{
    while (goes_on(reader->file))
        if (!read_corner(reader))
            return false;
    return viz_end_cell(&reader->cells, family);
}

static bool is_among(VizWord word, const char *const *keywords)
{
    while (*keywords && !viz_word_is(word, *keywords))
        keywords++;
    return *keywords;
}

static bool read_statement(Reader *reader, VizWord keyword)
{
    static const char *const curves[] = {"curv", "curv2", "surf", NULL};
    switch (keyword.length == 1 ? *keyword.text : 0) {
    case 'v':
        return read_point(reader);
    case 'f':
        return read_cell(reader, VIZ_POLYGONS);
    case 'l':
        return read_cell(reader, VIZ_LINES);
    case 'p':
        return read_cell(reader, VIZ_VERTICES);
    default:
        break;
    }
    if (viz_word_is(keyword, "vn"))
        return read_element(reader->file, reader->attributes[NORMAL].values, 3);
    if (viz_word_is(keyword, "vt"))
        return read_element(reader->file, reader->attributes[TEXTURE].values, 1);
    if (is_among(keyword, curves))
        return viz_fail(reader->world, "free-form curves and surfaces are not supported") ||
               viz_blame_line(reader->file);
    return !memchr(keyword.text, '\0', keyword.length) || viz_fail(reader->world, "it is not UTF-8 text");
}

static bool opens_as_obj(const VizFileStart *start)
{
    static const char *const openings[] = {"v", "vn", "vt", "o", "g", "s", "mtllib", "usemtl", NULL};
    VizScanner text = viz_first_text(start);
    for (; *text.next == '#'; viz_skip_blanks(&text))
        viz_scan_line(&text);
    return start->wants_mesh && is_among(viz_scan_word(&text), openings);
}

/* Unknown statements are skipped, so any text would pass for an empty mesh. */
static bool read_statements(Reader *reader)
{
    VizScanner *file = reader->file;
    viz_skip_byte_order_mark(file);
    while (viz_skip_blanks(file)) {
        bool is_comment = *file->next == '#';
        if (!is_comment && !read_statement(reader, viz_scan_word_in_line(file)))
            return false;
        VizWord rest = viz_scan_line(file);
        if (is_comment && reader->frame == VIZ_FRAME_UNKNOWN)
            reader->frame = viz_frame_in_comment(rest);
    }
    VizFileStart whole = viz_whole_file(file);
    return reader->coords->length > 0 || opens_as_obj(&whole) || viz_fail(reader->world, "it has no statement of OBJ");
}

/* A point that no face uses gets zeros. */
static bool add_attribute(VizMesh *mesh, const Attribute *attribute)
{
    const VizArray *choices = attribute->choices, *values = attribute->values;
    /* A cloud has no corners to name them, and lists one for each point. */
    if (mesh->cell_count == 0 && values->length > 0 && values->length == mesh->point_count)
        return viz_mesh_set_field(mesh, VIZ_ON_POINTS, attribute->field, attribute->values);
    if (attribute->is_ambiguous || choices->length == 0)
        return true;
    size_t bytes = viz_array_element_bytes(values);
    VizArray *field = viz_array_new(mesh->handle.world, values->type, values->width, mesh->point_count);
    for (int32_t point = 0; field && point < mesh->point_count; point++) {
        char *to = (char *)field->data + (size_t)point * bytes;
        if (point < choices->length && viz_int32s(choices)[point] != UNSEEN)
            memcpy(to, viz_element_at(values, viz_int32s(choices)[point]), bytes);
        else
            memset(to, 0, bytes);
    }
    return viz_add_listed_field(mesh, &(VizCells){0}, VIZ_ON_POINTS, attribute->field, field);
}

static VizMesh *make_mesh(Reader *reader)
{
    VizMesh *mesh = viz_mesh_of_cells(reader->world, reader->coords, &reader->cells);
    if (!mesh)
        return NULL;
    mesh->orientation.frame = reader->frame;
    bool has_colours = mesh->point_count > 0 && reader->colours->length == mesh->point_count;
    return viz_mesh_if(mesh, add_attribute(mesh, &reader->attributes[NORMAL]) &&
                                 add_attribute(mesh, &reader->attributes[TEXTURE]) &&
                                 (!has_colours || viz_mesh_set_field(mesh, VIZ_ON_POINTS, "RGB", reader->colours)));
}

static VizMesh *read_obj(VizScanner *file)
{
    VizWorld *world = file->world;
    VizSampleType real = world->program->real_type;
    Reader reader = {file, world, .coords = viz_array_empty(world, real, 3),
                     .colours = viz_array_empty(world, real, 3)};
    bool ok = viz_start_cells(world, &reader.cells) && reader.coords && reader.colours;
    for (int i = 0; i < ATTRIBUTE_COUNT; i++) {
        reader.attributes[i] =
            (Attribute){i == NORMAL ? "Normals" : "TCoords", viz_array_empty(world, real, i == NORMAL ? 3 : 2),
                        viz_array_empty(world, VIZ_INT32, 1), false};
        ok = ok && reader.attributes[i].values && reader.attributes[i].choices;
    }
    VizMesh *mesh = ok && read_statements(&reader) ? make_mesh(&reader) : NULL;
    for (int i = 0; i < ATTRIBUTE_COUNT; i++) {
        viz_array_release(reader.attributes[i].values);
        viz_array_release(reader.attributes[i].choices);
    }
    viz_array_release(reader.coords);
    viz_array_release(reader.colours);
    viz_release_cells(&reader.cells);
    return mesh;
}

static void put_vectors(VizSink *sink, const char *keyword, const VizArray *vectors)
{
    for (int64_t i = 0; i < vectors->length; i++) {
        viz_put(sink, keyword);
        viz_put_decimals(sink, viz_element_at(vectors, i), vectors->type, vectors->width);
        viz_put_byte(sink, '\n');
    }
}

static void put_cell(VizSink *sink, VizMeshCell cell, bool has_normals)
{
    bool is_face = cell.shape >= VIZ_TRIANGLE;
    viz_put_byte(sink, is_face ? 'f' : cell.shape == VIZ_VERTEX ? 'p' : 'l');
    for (int32_t i = 0; i < cell.size; i++) {
        viz_put_byte(sink, ' ');
        viz_put_integer(sink, cell.ids[i] + 1);
        if (is_face && has_normals) {
            viz_put(sink, "//");
            viz_put_integer(sink, cell.ids[i] + 1);
        }
    }
    viz_put_byte(sink, '\n');
}

static bool write_obj(VizSink *sink, const VizMesh *mesh)
{
    bool fits = viz_check_dimensions(sink->world, mesh, 1U << 0 | 1U << 1 | 1U << 2, ".obj");
    VizArray *coords = fits ? viz_explicit_coords(sink->world, mesh) : NULL;
    if (!coords)
        return false;
    const VizMeshField *normals = viz_normals_of(mesh);
    viz_put_format(sink, "# %s\no mesh\n", viz_mesh_title(mesh).text);
    put_vectors(sink, "v ", coords);
    if (normals)
        put_vectors(sink, "vn ", normals->values);
    for (int32_t cell = 0, room[8]; cell < mesh->cell_count; cell++)
        put_cell(sink, viz_mesh_cell(mesh, cell, room), normals);
    viz_array_release(coords);
    return true;
}

const VizFormat viz_obj_format = {
    .extension = ".obj",
    .recognises = opens_as_obj,
    .read_mesh = read_obj,
    .write_mesh = write_obj,
};
