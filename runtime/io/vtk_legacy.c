/* Legacy VTK files: keywords in text, each before an array in text or in big-endian bytes. */
#include "data/mesh_parts.h"
#include "io/frames.h"
#include "io/vtk.h"
#include <inttypes.h>
#include <stdlib.h>
#include <strings.h>

static const char signature[] = "# vtk DataFile";

typedef struct {
    VizScanner *file;
    VizWorld *world;
    bool is_binary;

    VizMeshKind kind;
    VizExtent extent;
    VizImageFrame frame;
    VizArray *coords, *axes[3];
    VizCells cells, families[VIZ_FAMILY_COUNT];

    VizMesh *mesh; /* made before its fields are read */
    VizAssociation association;
    int64_t field_length;
} Reader;

/* Arrays. */

static bool read_type(Reader *reader, VizWord name, VizSampleType *type)
{
    static const struct {
        const char *name;
        VizSampleType type;
    } types[] = {
        {"float", VIZ_FLOAT},
        {"double", VIZ_DOUBLE},
        {"int", VIZ_INT32},
        {"unsigned_int", VIZ_UINT32},
        {"char", VIZ_INT8},
        {"signed_char", VIZ_INT8},
        {"unsigned_char", VIZ_UINT8},
        {"bit", VIZ_UINT8},
        {"short", VIZ_INT16},
        {"unsigned_short", VIZ_UINT16},
        {"long", VIZ_INT64},
        {"unsigned_long", VIZ_UINT64},
        {"vtkIdType", VIZ_INT32},
        {"vtktypeint8", VIZ_INT8},
        {"vtktypeuint8", VIZ_UINT8},
        {"vtktypeint16", VIZ_INT16},
        {"vtktypeuint16", VIZ_UINT16},
        {"vtktypeint32", VIZ_INT32},
        {"vtktypeuint32", VIZ_UINT32},
        {"vtktypeint64", VIZ_INT64},
        {"vtktypeuint64", VIZ_UINT64},
        {"vtktypefloat32", VIZ_FLOAT},
        {"vtktypefloat64", VIZ_DOUBLE},
    };
    for (size_t i = 0; i < sizeof types / sizeof *types; i++)
        if (viz_word_is(name, types[i].name)) {
            *type = types[i].type;
            return true;
        }
    return viz_fail_word(reader->file, name, "a type of number");
}

/* Passes a line that has only this word. */
static bool accept_line(VizScanner *file, const char *word)
{
    VizScanner ahead = *file;
    if (!viz_accept_word(&ahead, word) || viz_skip_blanks_in_line(&ahead))
        return false;
    viz_scan_line(&ahead);
    *file = ahead;
    return true;
}

/* A blank line ends it, but not one among the names of the components. */
static void skip_metadata(VizScanner *file, int64_t width)
{
    if (!accept_line(file, "METADATA"))
        return;
    for (VizWord word; (word = viz_scan_word_in_line(file)).length > 0;) {
        int64_t lines = viz_word_is(word, "COMPONENT_NAMES") ? 1 + width : 1;
        while (lines-- > 0 && viz_bytes_left(file) > 0)
            viz_scan_line(file);
    }
}

static VizArray *read_numbers(Reader *reader, VizLayout layout)
{
    if (!reader->is_binary)
        return viz_scan_text_array(reader->file, layout);
    viz_scan_line(reader->file);
    return viz_scan_binary_array(reader->file, layout, true);
}

/* VTK writes a negative char in text as its unsigned byte, and other writers with a sign. */
static VizArray *read_text_chars(Reader *reader, VizLayout layout)
{
    VizArray *wide = read_numbers(reader, (VizLayout){VIZ_INT16, layout.width, layout.length});
    VizArray *chars = wide ? viz_array_new(reader->world, VIZ_INT8, wide->width, wide->length) : NULL;
    for (int64_t i = 0; chars && i < layout.width * layout.length; i++) {
        int16_t number = ((const int16_t *)wide->data)[i];
        ((uint8_t *)chars->data)[i] = (uint8_t)number;
        if (number < INT8_MIN || number > UINT8_MAX) {
            viz_fail(reader->world, "%d does not fit in a char", number);
            viz_array_release(chars);
            chars = NULL;
        }
    }
    viz_array_release(wide);
    return chars;
}

static VizArray *read_array(Reader *reader, VizWord type, int64_t width, int64_t length)
{
    VizLayout layout = {.width = width, .length = length};
    if (!read_type(reader, type, &layout.type))
        return NULL;
    VizLayout packed = {VIZ_UINT8, 1, (width * length + 7) / 8};
    VizArray *array = reader->is_binary && viz_word_is(type, "bit")
                          ? viz_unpack_bits(reader->world, read_numbers(reader, packed), layout)
                      : !reader->is_binary && layout.type == VIZ_INT8 ? read_text_chars(reader, layout)
                                                                      : read_numbers(reader, layout);
    skip_metadata(reader->file, width);
    /* VTK writes its ids with 32 bits, and reads them back with 64. */
    return array && viz_word_is(type, "vtkIdType") ? viz_array_cast(reader->world, array, VIZ_INT64) : array;
}

/* The top two bits of the first byte say whether the length takes 8, 4, 2 or 1. */
static bool skip_binary_string(VizScanner *file)
{
    const unsigned char *header = (const unsigned char *)file->next;
    size_t header_bytes = 8U >> (header[0] >> 6);
    if (!viz_skip_bytes(file, header_bytes))
        return false;
    uint64_t length = header[0] & 0x3F;
    for (size_t i = 1; i < header_bytes; i++)
        length = length << 8 | header[i];
    return viz_skip_bytes(file, length);
}

static bool holds_text(VizWord type)
{
    return viz_word_is(type, "string") || viz_word_is(type, "utf8_string") || viz_word_is(type, "variant");
}

static bool skip_texts(Reader *reader, VizWord type, int64_t width, int64_t length)
{
    VizScanner *file = reader->file;
    viz_scan_line(file);
    for (int64_t i = 0; i < width * length; i++) {
        if (reader->is_binary && !viz_word_is(type, "variant")) {
            if (!skip_binary_string(file))
                return false;
        } else if (viz_scan_line(file).text == file->end) {
            return viz_fail_word(file, viz_scan_word(file), "a string");
        }
    }
    skip_metadata(file, width);
    return true;
}

/* Fields. */

static bool discard(VizArray *array)
{
    bool ok = array;
    viz_array_release(array);
    return ok;
}

/* Consumes `values`. Those that come before the mesh is whole are of the dataset, and are not kept. */
static bool add_field(Reader *reader, VizWord name, VizArray *values)
{
    char *text = reader->mesh ? viz_unescape_word(reader->world, name) : NULL;
    bool ok = text ? viz_add_listed_field(reader->mesh, &reader->cells, reader->association, text, values)
                   : discard(values) && !reader->mesh;
    free(text);
    return ok;
}

static bool read_field(Reader *reader, VizWord name, VizWord type, int64_t width, int64_t length)
{
    return holds_text(type) ? skip_texts(reader, type, width, length)
                            : add_field(reader, name, read_array(reader, type, width, length));
}

static bool read_field_list(Reader *reader)
{
    VizScanner *file = reader->file;
    int64_t count, width, length;
    viz_scan_word(file);
    bool ok = viz_scan_count(file, &count);
    while (ok && count-- > 0) {
        if (accept_line(file, "NULL_ARRAY"))
            continue;
        VizWord name = viz_scan_word(file);
        ok = viz_scan_count(file, &width) && viz_scan_count(file, &length) &&
             read_field(reader, name, viz_scan_word(file), width, length);
    }
    return ok;
}

static bool read_scalars(Reader *reader, VizWord name)
{
    VizScanner *file = reader->file;
    VizWord type = viz_scan_word(file);
    int64_t width = 1;
    if (viz_skip_blanks_in_line(file) && !viz_scan_count(file, &width))
        return false;
    if (viz_accept_word(file, "LOOKUP_TABLE"))
        viz_scan_word_in_line(file);
    return read_field(reader, name, type, width, reader->field_length);
}

/* Text has them from 0 to 1. */
static VizArray *read_colours(Reader *reader, int64_t width, int64_t length)
{
    VizArray *stored = read_numbers(reader, (VizLayout){reader->is_binary ? VIZ_UINT8 : VIZ_FLOAT, width, length});
    skip_metadata(reader->file, width);
    if (!stored || reader->is_binary)
        return stored;
    VizArray *bytes = viz_array_new(reader->world, VIZ_UINT8, stored->width, length);
    if (bytes)
        viz_samples_round(bytes->data, VIZ_UINT8, stored->data, VIZ_FLOAT, width * length, UINT8_MAX);
    viz_array_release(stored);
    return bytes;
}

static bool read_attribute(Reader *reader, VizWord keyword)
{
    static const struct {
        const char *keyword;
        int width;
    } fixed_widths[] = {{"VECTORS", 3},    {"NORMALS", 3},      {"TENSORS", 9},   {"TENSORS6", 6},
                        {"GLOBAL_IDS", 1}, {"PEDIGREE_IDS", 1}, {"EDGE_FLAGS", 1}};
    VizScanner *file = reader->file, after_keyword = *file;
    VizWord name = viz_scan_word(file);
    int64_t length = reader->field_length, count;
    for (size_t i = 0; i < sizeof fixed_widths / sizeof *fixed_widths; i++)
        if (viz_word_is(keyword, fixed_widths[i].keyword))
            return read_field(reader, name, viz_scan_word(file), fixed_widths[i].width, length);
    if (viz_word_is(keyword, "SCALARS"))
        return read_scalars(reader, name);
    if (viz_word_is(keyword, "TEXTURE_COORDINATES"))
        return viz_scan_count(file, &count) && read_field(reader, name, viz_scan_word(file), count, length);
    if (viz_word_is(keyword, "COLOR_SCALARS"))
        return viz_scan_count(file, &count) && add_field(reader, name, read_colours(reader, count, length));
    if (viz_word_is(keyword, "LOOKUP_TABLE"))
        return viz_scan_count(file, &count) && discard(read_colours(reader, 4, count));
    viz_fail_word(&after_keyword, keyword, "a keyword such as SCALARS or FIELD");
    int last = reader->mesh->field_count - 1;
    return last >= 0 && viz_fail_within(reader->world, "after the field \"%s\"", reader->mesh->fields[last].name);
}

static bool start_section(Reader *reader, VizAssociation association)
{
    const VizArray *listed = reader->cells.types;
    int64_t count = association == VIZ_ON_POINTS ? reader->mesh->point_count
                    : listed                     ? listed->length
                                                 : reader->mesh->cell_count;
    reader->association = association;
    if (!viz_scan_count(reader->file, &reader->field_length))
        return false;
    return reader->field_length == count ||
           viz_fail(reader->world, "%s_DATA declares %" PRId64 " values, but there are %" PRId64 " %s",
                    association == VIZ_ON_POINTS ? "POINT" : "CELL", reader->field_length, count,
                    association == VIZ_ON_POINTS ? "points" : "cells");
}

/* Points and cells. */

/* Up to version 4, each cell is its size and then its ids. */
static bool read_sized_cells(Reader *reader, VizCells *cells, int64_t count, int64_t total)
{
    VizArray *sized = read_numbers(reader, (VizLayout){VIZ_INT32, 1, total});
    if (!sized)
        return false;
    cells->offsets = viz_declared_array(reader->world, (VizLayout){VIZ_INT32, 1, count + 1}, (double)total + 1);
    cells->ids = cells->offsets ? viz_array_new(reader->world, VIZ_INT32, 1, total - count) : NULL;
    int64_t cell = 0, end = 0;
    for (const int32_t *from = viz_int32s(sized); cells->ids && cell < count; cell++) {
        int32_t size = *from++;
        if (size < 0 || size > total - count - end)
            break;
        viz_int32s(cells->offsets)[cell] = (int32_t)end;
        for (int32_t i = 0; i < size; i++)
            viz_int32s(cells->ids)[end++] = *from++;
    }
    viz_array_release(sized);
    if (!cells->ids)
        return false;
    viz_int32s(cells->offsets)[count] = (int32_t)end;
    return (cell == count && end == total - count) ||
           viz_fail(reader->world, "the sizes of the %" PRId64 " cells do not fit the %" PRId64 " numbers declared",
                    count, total);
}

static VizArray *read_indices(Reader *reader, int64_t length)
{
    return viz_as_int32s(reader->world, read_array(reader, viz_scan_word(reader->file), 1, length));
}

static bool read_cells(Reader *reader, VizCells *cells)
{
    int64_t count, total;
    if (!viz_scan_count(reader->file, &count) || !viz_scan_count(reader->file, &total))
        return false;
    if (!viz_accept_word(reader->file, "OFFSETS"))
        return read_sized_cells(reader, cells, count, total);
    cells->offsets = read_indices(reader, count);
    cells->ids = cells->offsets && viz_expect_word(reader->file, "CONNECTIVITY") ? read_indices(reader, total) : NULL;
    if (!cells->ids || count > 0)
        return cells->ids;
    viz_array_release(cells->offsets);
    cells->offsets = viz_array_new(reader->world, VIZ_INT32, 1, 1);
    if (cells->offsets)
        viz_int32s(cells->offsets)[0] = 0;
    return cells->offsets;
}

static bool is_first(Reader *reader, const VizArray *earlier)
{
    return !earlier || viz_fail(reader->world, "it comes twice");
}

static bool read_positions(Reader *reader, VizArray **array, int width)
{
    int64_t count;
    if (!is_first(reader, *array) || !viz_scan_count(reader->file, &count))
        return false;
    *array = read_array(reader, viz_scan_word(reader->file), width, count);
    return *array;
}

static bool read_cell_types(Reader *reader)
{
    int64_t count;
    if (!is_first(reader, reader->cells.types) || !viz_scan_count(reader->file, &count))
        return false;
    reader->cells.types = read_numbers(reader, (VizLayout){VIZ_INT32, 1, count});
    return reader->cells.types;
}

static bool read_dimensions(Reader *reader)
{
    for (int axis = 0; axis < 3; axis++) {
        int64_t size;
        if (!viz_scan_count(reader->file, &size))
            return false;
        reader->extent.ends[2 * axis] = 0;
        reader->extent.ends[2 * axis + 1] = (int32_t)(size - 1);
    }
    return true;
}

static bool read_structure(Reader *reader, VizWord keyword)
{
    static const char *const families[] = {"VERTICES", "LINES", "POLYGONS", "TRIANGLE_STRIPS"};
    static const char *const axes[] = {"X_COORDINATES", "Y_COORDINATES", "Z_COORDINATES"};
    VizScanner *file = reader->file;
    bool lists_cells = reader->kind == VIZ_UNSTRUCTURED;
    for (VizCellFamily family = 0; lists_cells && family < VIZ_FAMILY_COUNT; family++) {
        VizCells *cells = &reader->families[family];
        if (viz_word_is(keyword, families[family]))
            return is_first(reader, cells->ids) && read_cells(reader, cells) &&
                   viz_set_family(reader->world, cells, family);
    }
    for (int axis = 0; axis < 3; axis++)
        if (viz_word_is(keyword, axes[axis]))
            return read_positions(reader, &reader->axes[axis], 1);
    if (viz_word_is(keyword, "POINTS"))
        return read_positions(reader, &reader->coords, 3);
    if (lists_cells && viz_word_is(keyword, "CELLS"))
        return is_first(reader, reader->cells.ids) && read_cells(reader, &reader->cells);
    if (lists_cells && viz_word_is(keyword, "CELL_TYPES"))
        return read_cell_types(reader);
    if (viz_word_is(keyword, "DIMENSIONS"))
        return read_dimensions(reader);
    if (viz_word_is(keyword, "EXTENT"))
        return viz_scan_numbers(file, reader->extent.ends, VIZ_INT32, 6);
    if (viz_word_is(keyword, "ORIGIN"))
        return viz_scan_numbers(file, reader->frame.origin, VIZ_DOUBLE, 3);
    if (viz_word_is(keyword, "SPACING") || viz_word_is(keyword, "ASPECT_RATIO"))
        return viz_scan_numbers(file, reader->frame.spacing, VIZ_DOUBLE, 3);
    if (viz_word_is(keyword, "DIRECTION"))
        return viz_scan_numbers(file, reader->frame.direction, VIZ_DOUBLE, 9);
    if (viz_word_is(keyword, "FIELD"))
        return read_field_list(reader);
    viz_fail(reader->world, "it is not a keyword of this kind of dataset");
    return viz_blame_line(file);
}

static VizMesh *make_unstructured(Reader *reader)
{
    VizCells *cells = &reader->cells;
    int64_t count = cells->offsets ? cells->offsets->length - 1 : 0, types = cells->types ? cells->types->length : 0;
    bool ok =
        count == types || viz_fail(reader->world, "it has %" PRId64 " CELLS, but %" PRId64 " CELL_TYPES", count, types);
    if (count == 0)
        viz_release_cells(cells);
    for (int family = 0; ok && family < VIZ_FAMILY_COUNT; family++)
        ok = viz_append_cells(cells, &reader->families[family]);
    return ok ? viz_mesh_of_cells(reader->world, reader->coords, cells) : NULL;
}

static VizMesh *make_rectilinear(Reader *reader, const int64_t sizes[3])
{
    for (int axis = 0; axis < 3; axis++)
        if (!reader->axes[axis] || reader->axes[axis]->length != sizes[axis]) {
            viz_fail(reader->world, "its DIMENSIONS need %" PRId64 " %c_COORDINATES", sizes[axis], 'X' + axis);
            return NULL;
        }
    return viz_mesh_rectilinear(reader->world, reader->axes);
}

static VizMesh *make_mesh(Reader *reader)
{
    int64_t sizes[3];
    for (int axis = 0; axis < 3; axis++)
        sizes[axis] = viz_extent_size(&reader->extent, axis);
    if (reader->kind == VIZ_UNIFORM)
        return viz_mesh_of_extent(reader->world, &reader->extent, &reader->frame);
    if (reader->kind == VIZ_RECTILINEAR)
        return make_rectilinear(reader, sizes);
    if (!reader->coords) {
        viz_fail(reader->world, "it has no POINTS");
        return NULL;
    }
    return reader->kind == VIZ_CURVILINEAR ? viz_mesh_curvilinear(reader->world, sizes, reader->coords)
                                           : make_unstructured(reader);
}

/* The file. */

static bool read_header(Reader *reader, VizFrame *frame)
{
    static const struct {
        const char *name;
        VizMeshKind kind;
    } datasets[] = {{"STRUCTURED_POINTS", VIZ_UNIFORM},
                    {"RECTILINEAR_GRID", VIZ_RECTILINEAR},
                    {"STRUCTURED_GRID", VIZ_CURVILINEAR},
                    {"UNSTRUCTURED_GRID", VIZ_UNSTRUCTURED},
                    {"POLYDATA", VIZ_UNSTRUCTURED}};
    VizScanner *file = reader->file;
    viz_skip_byte_order_mark(file);
    viz_scan_word(file);
    viz_scan_line(file);
    *frame = viz_frame_in_comment(viz_scan_line(file));
    reader->is_binary = viz_accept_word(file, "BINARY");
    if (!reader->is_binary && !viz_accept_word(file, "ASCII"))
        return viz_fail_word(file, viz_scan_word(file), "ASCII or BINARY");
    if (!viz_expect_word(file, "DATASET"))
        return false;
    VizWord name = viz_scan_word(file);
    for (size_t i = 0; i < sizeof datasets / sizeof *datasets; i++)
        if (viz_word_is(name, datasets[i].name)) {
            reader->kind = datasets[i].kind;
            return true;
        }
    return viz_fail_word(file, name, "a kind of mesh, such as UNSTRUCTURED_GRID");
}

static bool read_body(Reader *reader)
{
    VizWord word = viz_scan_word(reader->file);
    for (; word.length && !viz_word_is(word, "POINT_DATA") && !viz_word_is(word, "CELL_DATA");
         word = viz_scan_word(reader->file))
        if (!read_structure(reader, word))
            return viz_fail_within(reader->world, "%s", viz_show_word(word).text);
    reader->mesh = make_mesh(reader);
    bool ok = reader->mesh;
    for (; ok && word.length; word = viz_scan_word(reader->file))
        ok = viz_word_is(word, "POINT_DATA")  ? start_section(reader, VIZ_ON_POINTS)
             : viz_word_is(word, "CELL_DATA") ? start_section(reader, VIZ_ON_CELLS)
             : viz_word_is(word, "FIELD")     ? read_field_list(reader)
                                              : read_attribute(reader, word);
    return ok;
}

static VizMesh *read_legacy(VizScanner *file)
{
    Reader reader = {file, file->world, .extent = {{0, -1, 0, -1, 0, -1}}, .frame = viz_unit_image_frame()};
    VizFrame frame;
    bool ok = read_header(&reader, &frame) && read_body(&reader);
    if (reader.mesh)
        reader.mesh->orientation.frame = frame;
    viz_array_release(reader.coords);
    for (int axis = 0; axis < 3; axis++)
        viz_array_release(reader.axes[axis]);
    for (int family = 0; family < VIZ_FAMILY_COUNT; family++)
        viz_release_cells(&reader.families[family]);
    viz_release_cells(&reader.cells);
    return viz_mesh_if(reader.mesh, ok);
}

static bool recognises(const VizFileStart *start)
{
    return strncasecmp(viz_first_text(start).next, signature, strlen(signature)) == 0;
}

const VizFormat viz_vtk_format = {
    .extension = ".vtk",
    .recognises = recognises,
    .read_mesh = read_legacy,
    .write_mesh = viz_write_legacy_vtk,
};
