/* Reading PLY files: a header that lists elements and their properties, and then rows in text or in binary. */
#include "io/ply.h"
#include "data/mesh_parts.h"
#include "data/text.h"
#include "io/cells.h"
#include "io/frames.h"
#include <inttypes.h>
#include <stdlib.h>

const char *const viz_ply_types[] = {
    [VIZ_INT8] = "char", [VIZ_UINT8] = "uchar", [VIZ_INT16] = "short", [VIZ_UINT16] = "ushort",
    [VIZ_INT32] = "int", [VIZ_UINT32] = "uint", [VIZ_FLOAT] = "float", [VIZ_DOUBLE] = "double",
};

const VizPlyGroup viz_ply_groups[] = {
    {"Normals", 3, {"nx", "ny", "nz"}},
    {"RGBA", 4, {"red", "green", "blue", "alpha"}},
    {"RGB", 3, {"red", "green", "blue"}},
    {"RGB", 3, {"diffuse_red", "diffuse_green", "diffuse_blue"}},
    {"TCoords", 2, {"u", "v"}},
    {"TCoords", 2, {"s", "t"}},
    {"TCoords", 2, {"texture_u", "texture_v"}},
    {0},
};

typedef struct {
    VizWord name;
    VizSampleType type, count_type;
    bool is_list, holds_corners, holds_strips, is_taken;
    /* Number i goes to place i * width + component of the values, which a field's properties share; or nowhere. */
    VizArray *values;
    int component;
    VizWord field; /* its name, in a field's first property */
} Property;

typedef struct {
    VizWord name;
    int64_t length;
    size_t first, end; /* of its properties */
} Element;

typedef struct {
    VizScanner *file;
    VizWorld *world;
    bool is_text, is_big_endian;
    VizFrame frame;
    VizText element_list, property_list;
    VizArray *coords;
    VizCells cells;
} Reader;

static Element *elements(const Reader *reader)
{
    return (Element *)reader->element_list.bytes;
}

static size_t element_count(const Reader *reader)
{
    return reader->element_list.length / sizeof(Element);
}

static Property *properties(const Reader *reader)
{
    return (Property *)reader->property_list.bytes;
}

static size_t property_count(const Reader *reader)
{
    return reader->property_list.length / sizeof(Property);
}

/* The header. */

static bool read_type(VizScanner *file, VizSampleType *type)
{
    static const char *const sized_names[] = {"int8",   "uint8", "int16",  "uint16",  "int32",
                                              "uint32", "int64", "uint64", "float32", "float64"};
    VizWord word = viz_scan_word_in_line(file);
    for (VizSampleType each = VIZ_INT8; each <= VIZ_DOUBLE; each++)
        if (viz_word_is(word, sized_names[each]) || (viz_ply_types[each] && viz_word_is(word, viz_ply_types[each]))) {
            *type = each;
            return true;
        }
    return viz_fail_word(file, word, "a type of number");
}

static bool read_property(Reader *reader)
{
    VizScanner *file = reader->file;
    Property property = {.is_list = viz_accept_word(file, "list")};
    if ((property.is_list && !read_type(file, &property.count_type)) || !read_type(file, &property.type))
        return false;
    property.name = viz_scan_word_in_line(file);
    if (property_count(reader) == VIZ_MOST_FIELDS)
        return viz_fail(reader->world, "it has over %d properties", VIZ_MOST_FIELDS);
    if (!viz_text_append(&reader->property_list, (const char *)&property, sizeof property))
        return viz_fail_memory(reader->world);
    elements(reader)[element_count(reader) - 1].end++;
    return true;
}

static bool read_element(Reader *reader)
{
    Element element = {viz_scan_word_in_line(reader->file), 0, property_count(reader), property_count(reader)};
    return viz_scan_count(reader->file, &element.length) &&
           (viz_text_append(&reader->element_list, (const char *)&element, sizeof element) ||
            viz_fail_memory(reader->world));
}

static bool read_format(Reader *reader)
{
    VizWord word = viz_scan_word_in_line(reader->file);
    reader->is_text = viz_word_is(word, "ascii");
    reader->is_big_endian = viz_word_is(word, "binary_big_endian");
    return reader->is_text || reader->is_big_endian || viz_word_is(word, "binary_little_endian") ||
           viz_fail_word(reader->file, word, "ascii, binary_little_endian or binary_big_endian");
}

static bool read_header(Reader *reader)
{
    VizScanner *file = reader->file;
    viz_skip_byte_order_mark(file);
    bool ok = viz_expect_word(file, "ply"), has_format = false;
    while (ok) {
        VizWord word = viz_scan_word(file);
        if (viz_word_is(word, "end_header"))
            break;
        if (viz_word_is(word, "format"))
            ok = has_format = read_format(reader);
        else if (viz_word_is(word, "element"))
            ok = read_element(reader);
        else if (viz_word_is(word, "property") && element_count(reader) > 0)
            ok = read_property(reader);
        else if (!viz_word_is(word, "comment") && !viz_word_is(word, "obj_info"))
            ok = viz_fail_word(file, word, "an element, a property or end_header");
        VizFrame frame = viz_frame_in_comment(viz_scan_line(file));
        reader->frame = frame == VIZ_FRAME_UNKNOWN ? reader->frame : frame;
    }
    viz_scan_line(file);
    return ok && (has_format || viz_fail(reader->world, "its header has no format"));
}

/* From properties to fields. */

/* One that has a number in each row, and is not yet in a field. Its name is `stem` and then `suffix`. */
static Property *find_property(const Reader *reader, const Element *element, VizWord stem, const char *suffix)
{
    size_t length = strlen(suffix);
    for (size_t i = element->first; i < element->end; i++) {
        Property *property = &properties(reader)[i];
        VizWord name = property->name;
        if (!property->is_list && !property->is_taken && name.length == stem.length + length &&
            memcmp(name.text, stem.text, stem.length) == 0 && memcmp(name.text + stem.length, suffix, length) == 0)
            return property;
    }
    return NULL;
}

static Property *find_named(const Reader *reader, const Element *element, const char *name)
{
    return find_property(reader, element, (VizWord){"", 0}, name);
}

static bool join_properties(Reader *reader, const Element *element, Property *const *members, int width)
{
    VizLayout layout = {members[0]->type, width, element->length};
    for (int i = 1; i < width; i++)
        layout.type = members[i]->type == layout.type ? layout.type : VIZ_DOUBLE;
    VizArray *values = viz_declared_array(reader->world, layout, (double)viz_bytes_left(reader->file));
    for (int i = 0; values && i < width; i++) {
        members[i]->values = i ? viz_array_retain(values) : values;
        members[i]->component = i;
        members[i]->is_taken = true;
    }
    return values;
}

static bool plan_coords(Reader *reader, const Element *element)
{
    Property *members[] = {find_named(reader, element, "x"), find_named(reader, element, "y"),
                           find_named(reader, element, "z")};
    if (!members[0] || !members[1] || !members[2])
        return viz_fail(reader->world, "its vertices lack x, y or z");
    if (reader->coords)
        return viz_fail(reader->world, "it has two elements of vertices");
    if (!join_properties(reader, element, members, 3))
        return false;
    reader->coords = viz_array_retain(members[0]->values);
    return true;
}

static bool plan_group(Reader *reader, const Element *element, const VizPlyGroup *group)
{
    Property *members[4] = {0};
    for (int i = 0; i < group->width; i++) {
        members[i] = find_named(reader, element, group->properties[i]);
        if (!members[i])
            return true;
    }
    if (!members[0])
        return true;
    members[0]->field = (VizWord){group->field, strlen(group->field)};
    return join_properties(reader, element, members, group->width);
}

static bool plan_field(Reader *reader, const Element *element, Property *first)
{
    Property *members[VIZ_MOST_FIELDS + 1] = {first};
    VizWord name = first->name, stem = {name.text, name.length - 2};
    int width = 1;
    for (bool goes_on = name.length > 2 && memcmp(name.text + stem.length, "_0", 2) == 0; goes_on; width += goes_on) {
        char suffix[16];
        snprintf(suffix, sizeof suffix, "_%d", width);
        members[width] = find_property(reader, element, stem, suffix);
        goes_on = members[width];
    }
    first->field = width > 1 ? stem : name;
    return join_properties(reader, element, members, width);
}

static bool plan_corners(Reader *reader, const Element *element)
{
    for (size_t i = element->first; i < element->end; i++) {
        Property *property = &properties(reader)[i];
        property->holds_corners = property->is_list && (viz_word_is(property->name, "vertex_indices") ||
                                                        viz_word_is(property->name, "vertex_index"));
        property->holds_strips = property->holds_corners && viz_word_is(element->name, "tristrips");
        if (property->holds_corners)
            return true;
    }
    return element->length == 0 || viz_fail(reader->world, "its faces have no list of vertex_indices");
}

static bool plan_element(Reader *reader, const Element *element)
{
    bool holds_points = viz_word_is(element->name, "vertex");
    if ((double)element->length * (double)(element->end - element->first) > (double)viz_bytes_left(reader->file))
        return viz_fail(reader->world, "the data is too short for the %" PRId64 " rows of %s", element->length,
                        viz_show_word(element->name).text);
    if (viz_word_is(element->name, "tristrips"))
        return plan_corners(reader, element);
    if (!holds_points && !viz_word_is(element->name, "face"))
        return true;
    bool ok = holds_points ? plan_coords(reader, element) : plan_corners(reader, element);
    for (const VizPlyGroup *group = viz_ply_groups; ok && group->field; group++)
        ok = plan_group(reader, element, group);
    for (size_t i = element->first; ok && i < element->end; i++) {
        Property *property = &properties(reader)[i];
        ok = property->is_list || property->is_taken || plan_field(reader, element, property);
    }
    return ok;
}

/* The rows. */

static inline bool read_numbers(Reader *reader, void *to, VizSampleType type, int64_t count)
{
    VizScanner *file = reader->file;
    if (reader->is_text)
        return viz_scan_numbers(file, to, type, count);
    const char *from = file->next;
    if (!viz_skip_bytes(file, (uint64_t)count * viz_sample_bytes(type)))
        return false;
    viz_copy_in_order(to, from, type, (size_t)count, reader->is_big_endian);
    return true;
}

static inline bool read_as(Reader *reader, VizSampleType stored, void *to, VizSampleType type)
{
    if (stored == type)
        return read_numbers(reader, to, type, 1);
    VizScalar number;
    if (!read_numbers(reader, &number, stored, 1))
        return false;
    double value = viz_sample_as_double(&number, stored, 0);
    if (type == VIZ_DOUBLE)
        *(double *)to = value;
    else
        *(int32_t *)to = value >= INT32_MIN && value <= INT32_MAX ? (int32_t)value : -1;
    return true;
}

/* A -1 comes between one strip and the next. */
static bool read_strips(Reader *reader, const Property *property, int32_t count)
{
    for (int32_t i = 0, size = 0; i < count; i++) {
        int32_t id, *room;
        if (!read_as(reader, property->type, &id, VIZ_INT32))
            return false;
        if (id != -1) {
            if (!(room = viz_add_ids(&reader->cells, 1)))
                return false;
            *room = id;
            size++;
        }
        if (size > 0 && (id == -1 || i == count - 1)) {
            if (!viz_end_cell(&reader->cells, VIZ_STRIPS))
                return false;
            size = 0;
        }
    }
    return true;
}

static bool read_list(Reader *reader, const Property *property)
{
    int32_t count;
    if (!read_as(reader, property->count_type, &count, VIZ_INT32))
        return false;
    if (count < 0 || (size_t)count > viz_bytes_left(reader->file))
        return viz_fail(reader->world, "the data is too short for a list of %d numbers", count);
    if (property->holds_strips)
        return read_strips(reader, property, count);
    int32_t unused, *ids = property->holds_corners ? viz_add_ids(&reader->cells, count) : &unused;
    bool ok = ids, is_direct = property->holds_corners && (property->type == VIZ_INT32 || property->type == VIZ_UINT32);
    if (ok && is_direct)
        ok = read_numbers(reader, ids, property->type, count);
    for (int32_t i = 0; ok && !is_direct && i < count; i++)
        ok = read_as(reader, property->type, property->holds_corners ? ids + i : ids, VIZ_INT32);
    return ok && (!property->holds_corners || viz_end_cell(&reader->cells, VIZ_POLYGONS));
}

/* Numbers that the header does not declare would pass for those of the next row. */
static bool end_row(Reader *reader)
{
    VizScanner *file = reader->file;
    return !reader->is_text || !viz_skip_blanks_in_line(file) ||
           viz_fail_word(file, viz_scan_word(file), "the line to end after the properties that the header lists");
}

static inline bool read_row(Reader *reader, const Element *element, int64_t row)
{
    for (size_t i = element->first; i < element->end; i++) {
        const Property *property = &properties(reader)[i];
        const VizArray *values = property->values;
        VizScalar unused;
        VizSampleType type = values ? values->type : property->type;
        void *to = values ? (char *)values->data + (row * values->width + property->component) * viz_sample_bytes(type)
                          : (char *)&unused;
        if (!(property->is_list ? read_list(reader, property) : read_as(reader, property->type, to, type)))
            return false;
    }
    return end_row(reader);
}

static bool read_rows(Reader *reader, const Element *element)
{
    for (int64_t row = 0; row < element->length && element->first < element->end; row++)
        if (!read_row(reader, element, row))
            return viz_fail_within(reader->world, "%s %" PRId64, viz_show_word(element->name).text, row);
    return true;
}

static bool add_fields(const Reader *reader, const Element *element, VizMesh *mesh)
{
    VizAssociation association = viz_word_is(element->name, "vertex") ? VIZ_ON_POINTS : VIZ_ON_CELLS;
    bool ok = true;
    for (size_t i = element->first; ok && i < element->end; i++) {
        const Property *property = &properties(reader)[i];
        if (!property->field.text)
            continue;
        char *name = viz_unescape_word(reader->world, property->field);
        ok = name && viz_add_listed_field(mesh, &reader->cells, association, name, viz_array_retain(property->values));
        free(name);
    }
    return ok;
}

static VizMesh *read_body(Reader *reader)
{
    bool ok = viz_start_cells(reader->world, &reader->cells);
    for (size_t i = 0; ok && i < element_count(reader); i++)
        ok = plan_element(reader, &elements(reader)[i]) && read_rows(reader, &elements(reader)[i]);
    ok = ok && (reader->coords || viz_fail(reader->world, "it has no element of vertices"));
    VizMesh *mesh = ok ? viz_mesh_of_cells(reader->world, reader->coords, &reader->cells) : NULL;
    if (!mesh)
        return NULL;
    mesh->orientation.frame = reader->frame;
    for (size_t i = 0; ok && i < element_count(reader); i++)
        ok = add_fields(reader, &elements(reader)[i], mesh);
    return viz_mesh_if(mesh, ok);
}

static VizMesh *read_ply(VizScanner *file)
{
    Reader reader = {.file = file, .world = file->world};
    VizMesh *mesh = read_header(&reader) ? read_body(&reader) : NULL;
    for (size_t i = 0; i < property_count(&reader); i++)
        viz_array_release(properties(&reader)[i].values);
    viz_text_free(&reader.element_list);
    viz_text_free(&reader.property_list);
    viz_array_release(reader.coords);
    viz_release_cells(&reader.cells);
    return mesh;
}

static bool recognises(const VizFileStart *start)
{
    VizScanner text = viz_first_text(start);
    return start->wants_mesh && viz_accept_word(&text, "ply");
}

const VizFormat viz_ply_format = {
    .extension = ".ply",
    .recognises = recognises,
    .read_mesh = read_ply,
    .write_mesh = viz_write_ply,
};
