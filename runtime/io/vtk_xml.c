/* VTK's five XML formats, which have one reader: from a file's pieces and arrays to a mesh. */
#include "io/vtk_xml.h"
#include "data/mesh_parts.h"
#include "io/frames.h"

const char *const viz_xml_datasets[] = {"ImageData",        "RectilinearGrid", "StructuredGrid",
                                        "UnstructuredGrid", "PolyData",        NULL};
const char *const viz_xml_sections[] = {"Verts",       "Lines",     "Polys",    "Strips",    "Cells", "Points",
                                        "Coordinates", "PointData", "CellData", "FieldData", NULL};
const char *const viz_xml_types[] = {
    [VIZ_INT8] = "Int8",
    [VIZ_UINT8] = "UInt8",
    [VIZ_INT16] = "Int16",
    [VIZ_UINT16] = "UInt16",
    [VIZ_INT32] = "Int32",
    [VIZ_UINT32] = "UInt32",
    [VIZ_INT64] = "Int64",
    [VIZ_UINT64] = "UInt64",
    [VIZ_FLOAT] = "Float32",
    [VIZ_DOUBLE] = "Float64",
    NULL,
};

typedef struct {
    VizWorld *world;
    const VizXmlFile *xml;
    const VizXmlPiece *piece;
} Reader;

/* The array of a section that has that name, or if there is no name, that place. */
static const VizXmlArray *find_array(const Reader *reader, VizXmlSection section, const char *name, int place)
{
    for (size_t i = reader->piece->first_array; i < reader->piece->end_array; i++) {
        const VizXmlArray *array = &reader->xml->arrays[i];
        if (array->section == section && (name ? array->name && strcmp(array->name, name) == 0 : place-- == 0))
            return array;
    }
    return NULL;
}

static VizArray *read_part(const Reader *reader, VizXmlSection section, const char *name, int place, int64_t length)
{
    int width = section == VIZ_XML_POINTS ? 3 : 1;
    if (length == 0)
        return viz_array_empty(reader->world, VIZ_INT32, width);
    const VizXmlArray *array = find_array(reader, section, name, place);
    VizArray *values = NULL;
    if (!array)
        viz_fail(reader->world, "the array is missing");
    else if (array->width != width)
        viz_fail(reader->world, "NumberOfComponents must be %d", width);
    else
        values = viz_decode_xml_array(reader->xml, array, length);
    if (!values)
        viz_fail_within(reader->world, "%s%s%s", viz_xml_sections[section], name ? " " : "", name ? name : "");
    return values;
}

static VizArray *read_indices(const Reader *reader, VizXmlSection section, const char *name, int64_t length)
{
    return viz_as_int32s(reader->world, read_part(reader, section, name, 0, length));
}

/* The file has each cell's end, and so no first 0. */
static VizArray *read_offsets(const Reader *reader, VizXmlSection section)
{
    VizArray *ends = read_part(reader, section, "offsets", 0, reader->piece->counts[section]);
    VizArray *offsets = ends ? viz_array_new(reader->world, VIZ_INT32, 1, ends->length + 1) : NULL;
    if (offsets) {
        viz_int32s(offsets)[0] = 0;
        viz_copy_as_int32s(viz_int32s(offsets) + 1, ends);
    }
    viz_array_release(ends);
    return offsets;
}

static bool read_cells(const Reader *reader, VizXmlSection section, VizCells *cells)
{
    int64_t count = reader->piece->counts[section];
    cells->offsets = read_offsets(reader, section);
    if (!cells->offsets)
        return false;
    int32_t id_count = viz_int32s(cells->offsets)[count];
    cells->ids = read_indices(reader, section, "connectivity", id_count > 0 ? id_count : 0);
    if (cells->ids && section != VIZ_XML_CELLS)
        return viz_set_family(reader->world, cells, (VizCellFamily)section);
    cells->types = cells->ids ? read_indices(reader, section, "types", count) : NULL;
    return cells->types;
}

static bool read_families(const Reader *reader, VizCells *cells)
{
    bool ok = true;
    for (VizXmlSection section = VIZ_XML_VERTS; ok && section <= VIZ_XML_STRIPS; section++) {
        VizCells family = {0};
        ok = read_cells(reader, section, &family) && viz_append_cells(cells, &family);
        viz_release_cells(&family);
    }
    return ok;
}

static VizMesh *read_unstructured(const Reader *reader, VizCells *cells)
{
    VizArray *coords = read_part(reader, VIZ_XML_POINTS, NULL, 0, reader->piece->counts[VIZ_XML_POINTS]);
    bool ok = coords && (reader->xml->dataset == VIZ_XML_POLY ? read_families(reader, cells)
                                                              : read_cells(reader, VIZ_XML_CELLS, cells));
    VizMesh *mesh = ok ? viz_mesh_of_cells(reader->world, coords, cells) : NULL;
    viz_array_release(coords);
    return mesh;
}

static VizMesh *read_structured(const Reader *reader)
{
    VizMesh *grid = viz_mesh_of_extent(reader->world, &reader->piece->extent, &reader->xml->frame), *mesh = NULL;
    if (!grid || reader->xml->dataset == VIZ_XML_IMAGE)
        return grid;
    VizArray *parts[3] = {0};
    if (reader->xml->dataset == VIZ_XML_STRUCTURED) {
        int64_t sizes[] = {grid->sizes[0], grid->sizes[1], grid->sizes[2]};
        parts[0] = read_part(reader, VIZ_XML_POINTS, NULL, 0, grid->point_count);
        mesh = parts[0] ? viz_mesh_curvilinear(reader->world, sizes, parts[0]) : NULL;
    } else {
        for (int axis = 0; axis < 3 && (axis == 0 || parts[axis - 1]); axis++)
            parts[axis] = read_part(reader, VIZ_XML_COORDINATES, NULL, axis, grid->sizes[axis]);
        mesh = parts[2] ? viz_mesh_rectilinear(reader->world, parts) : NULL;
    }
    for (int i = 0; i < 3; i++)
        viz_array_release(parts[i]);
    viz_mesh_release(grid);
    return mesh;
}

static bool read_field(const Reader *reader, const VizXmlArray *array, VizMesh *mesh, const VizCells *cells)
{
    bool on_points = array->section == VIZ_XML_POINT_DATA;
    if (array->holds_strings || (!on_points && array->section != VIZ_XML_CELL_DATA))
        return true;
    char unnamed[32];
    snprintf(unnamed, sizeof unnamed, "Array %d", mesh->field_count);
    int64_t length = on_points ? mesh->point_count : cells->types ? cells->types->length : mesh->cell_count;
    return viz_add_listed_field(mesh, cells, on_points ? VIZ_ON_POINTS : VIZ_ON_CELLS,
                                array->name ? array->name : unnamed, viz_decode_xml_array(reader->xml, array, length));
}

static VizMesh *read_piece(const VizXmlFile *xml, const VizXmlPiece *piece, const void *unused)
{
    (void)unused;
    Reader reader = {xml->file->world, xml, piece};
    VizCells cells = {0};
    VizMesh *mesh = xml->dataset < VIZ_XML_UNSTRUCTURED ? read_structured(&reader) : read_unstructured(&reader, &cells);
    bool ok = mesh;
    for (size_t i = piece->first_array; ok && i < piece->end_array; i++)
        ok = read_field(&reader, &xml->arrays[i], mesh, &cells);
    viz_release_cells(&cells);
    return viz_mesh_if(mesh, ok);
}

/* It is a string of three letters in the data of the whole file, the only such array that the parser keeps. */
static VizFrame read_frame(const VizXmlFile *xml)
{
    for (size_t i = 0; i < xml->array_count; i++) {
        const VizXmlArray *array = &xml->arrays[i];
        if (array->section != VIZ_XML_FIELD_DATA || !array->holds_strings)
            continue;
        VizArray *letters = viz_decode_xml_array(xml, array, sizeof "RAS");
        VizFrame frame = letters ? viz_frame_named((VizWord){letters->data, strlen("RAS")}) : VIZ_FRAME_UNKNOWN;
        viz_array_release(letters);
        return frame;
    }
    return VIZ_FRAME_UNKNOWN;
}

static VizMesh *read_xml(VizScanner *file)
{
    VizXmlFile xml;
    bool ok = viz_parse_vtk_xml(file, &xml) &&
              (!xml.is_index || viz_fail(file->world, "an index of pieces must give its type near its start"));
    VizMesh *mesh = ok ? viz_read_xml_pieces(&xml, read_piece, NULL) : NULL;
    if (mesh)
        mesh->orientation.frame = read_frame(&xml);
    viz_free_vtk_xml(&xml);
    return mesh;
}

bool viz_is_xml(const VizFileStart *start)
{
    const char *text = viz_first_text(start).next;
    return strncmp(text, "<?xml", 5) == 0 || strncmp(text, "<VTKFile", 8) == 0 || strncmp(text, "<!--", 4) == 0;
}

#define XML_FORMAT(name, dataset) \
    static bool write_##name(VizSink *sink, const VizMesh *mesh) \
    { \
        return viz_write_vtk_xml(sink, mesh, dataset); \
    } \
    const VizFormat viz_##name##_format = { \
        .extension = "." #name, .recognises = viz_is_xml, .read_mesh = read_xml, .write_mesh = write_##name}

XML_FORMAT(vtu, VIZ_XML_UNSTRUCTURED);
XML_FORMAT(vtp, VIZ_XML_POLY);
XML_FORMAT(vts, VIZ_XML_STRUCTURED);
XML_FORMAT(vtr, VIZ_XML_RECTILINEAR);
XML_FORMAT(vti, VIZ_XML_IMAGE);
