/* Writing VTK's XML formats, as one piece. */
#include "device/device.h"
#include "io/base64.h"
#include "io/explicit.h"
#include "io/frames.h"
#include "io/vtk_xml.h"
#include "io/words.h"
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

enum { MOST_PARTS_BUT_FIELDS = 8, WIDEST_NUMBER = 8, BATCH_BLOCKS = 16 };

/* An array of the file. */
typedef struct {
    VizXmlSection section;
    const char *name;
    VizArray *held;
    VizArray numbers;   /* a view of some of those */
    VizText compressed; /* with its header */
    uint64_t offset;
} Part;

typedef struct {
    VizSink *sink;
    VizWorld *world;
    const VizMesh *mesh;
    VizXmlDataset dataset;
    const VizCompressor *compressor;
    int64_t counts[VIZ_XML_POINTS + 1];
    VizArray *cell_order; /* or NULL, if it is the mesh's */
    Part *parts;
    int part_count;
} Writer;

/* The arrays. */

/* Consumes the array, which may be NULL after a message. */
static bool add_part(Writer *writer, VizXmlSection section, const char *name, VizArray *array)
{
    if (array)
        writer->parts[writer->part_count++] = (Part){section, name, array, .numbers = *array};
    return array;
}

static bool add_cells(Writer *writer, VizXmlSection section, unsigned dimensions)
{
    VizCells cells = {0};
    bool ok = viz_explicit_cells(writer->world, writer->mesh, dimensions, &cells);
    if (ok) {
        writer->counts[section] = cells.types->length;
        add_part(writer, section, "connectivity", viz_array_retain(cells.ids));
        add_part(writer, section, "offsets", viz_array_retain(cells.offsets));
        VizArray *ends = &writer->parts[writer->part_count - 1].numbers;
        ends->data = viz_int32s(ends) + 1;
        ends->length--;
    }
    if (ok && section == VIZ_XML_CELLS)
        ok =
            add_part(writer, section, "types", viz_array_cast(writer->world, viz_array_retain(cells.types), VIZ_UINT8));
    if (ok && cells.sources && cells.sources->length > 0) {
        writer->cell_order = writer->cell_order ? viz_array_concat(writer->world, writer->cell_order, cells.sources)
                                                : viz_array_retain(cells.sources);
        ok = writer->cell_order;
    }
    viz_release_cells(&cells);
    return ok;
}

static VizArray *axis_of(VizWorld *world, const VizMesh *mesh, int axis)
{
    if (mesh->axes[axis])
        return viz_array_retain(mesh->axes[axis]);
    const VizOrientation *orientation = &mesh->orientation;
    VizArray *values = viz_declared_array(world, (VizLayout){VIZ_DOUBLE, 1, mesh->sizes[axis]}, INFINITY);
    for (int32_t i = 0; values && i < mesh->sizes[axis]; i++)
        ((double *)values->data)[i] = orientation->origin[axis] + i * orientation->to_world[axis][axis];
    return values;
}

static bool add_geometry(Writer *writer)
{
    static const char *const axis_names[] = {"x", "y", "z"};
    const VizMesh *mesh = writer->mesh;
    bool ok = true;
    for (int axis = 0; ok && writer->dataset == VIZ_XML_RECTILINEAR && axis < 3; axis++)
        ok = add_part(writer, VIZ_XML_COORDINATES, axis_names[axis], axis_of(writer->world, mesh, axis));
    if (writer->dataset >= VIZ_XML_STRUCTURED)
        ok = add_part(writer, VIZ_XML_POINTS, "Points", viz_explicit_coords(writer->world, mesh));
    if (ok && writer->dataset == VIZ_XML_UNSTRUCTURED)
        ok = add_cells(writer, VIZ_XML_CELLS, VIZ_ANY_DIMENSION);
    for (int dimension = 0; ok && writer->dataset == VIZ_XML_POLY && dimension < 3; dimension++)
        ok = add_cells(writer, (VizXmlSection)(VIZ_XML_VERTS + dimension), 1U << dimension);
    return ok;
}

static bool add_fields(Writer *writer)
{
    bool ok = true;
    for (int i = 0; ok && i < writer->mesh->field_count; i++) {
        const VizMeshField *field = &writer->mesh->fields[i];
        bool on_cells = field->association == VIZ_ON_CELLS;
        for (const char *byte = field->name; *byte; byte++)
            if ((unsigned char)*byte < ' ' && !strchr("\t\n\r", *byte))
                return viz_fail(writer->world, "XML cannot hold the control character in the field's name \"%s\"",
                                viz_show_text(field->name).text);
        ok = add_part(writer, on_cells ? VIZ_XML_CELL_DATA : VIZ_XML_POINT_DATA, field->name,
                      on_cells && writer->cell_order
                          ? viz_pick_elements(writer->world, field->values, writer->cell_order)
                          : viz_array_retain(field->values));
    }
    return ok;
}

static uint64_t bytes_of(const Part *part)
{
    return (uint64_t)part->numbers.length * viz_array_element_bytes(&part->numbers);
}

/* Some blocks of a part, which threads compress at once. */
typedef struct {
    const VizCompressor *compressor;
    const Part *part;
    int64_t first;
    char *rooms;
    uint64_t sizes[BATCH_BLOCKS];
} Batch;

static void compress_block(void *context, int64_t index, int thread)
{
    (void)thread;
    Batch *batch = context;
    uint64_t first = (uint64_t)(batch->first + index) * VIZ_BLOCK_BYTES, left = bytes_of(batch->part) - first;
    batch->sizes[index] = batch->compressor->compress((const char *)batch->part->numbers.data + first,
                                                      left < VIZ_BLOCK_BYTES ? left : VIZ_BLOCK_BYTES,
                                                      batch->rooms + index * VIZ_COMPRESSED_BYTES);
}

static bool compress_part(VizDevice *device, Batch *batch, Part *part)
{
    int64_t count = (int64_t)((bytes_of(part) + VIZ_BLOCK_BYTES - 1) / VIZ_BLOCK_BYTES);
    uint64_t header[] = {(uint64_t)count, VIZ_BLOCK_BYTES, bytes_of(part) % VIZ_BLOCK_BYTES};
    VizText *text = &part->compressed;
    bool ok = viz_text_append(text, (const char *)header, sizeof header);
    for (int64_t i = 0; ok && i < count; i++)
        ok = viz_text_append(text, (const char *)&(uint64_t){0}, sizeof(uint64_t));
    batch->part = part;
    for (batch->first = 0; ok && batch->first < count; batch->first += BATCH_BLOCKS) {
        int64_t taken = count - batch->first < BATCH_BLOCKS ? count - batch->first : BATCH_BLOCKS;
        viz_parallel_for(device, VIZ_IN_ORDER, 0, taken, compress_block, batch);
        memcpy(text->bytes + sizeof header + batch->first * sizeof(uint64_t), batch->sizes, taken * sizeof(uint64_t));
        for (int64_t i = 0; ok && i < taken; i++)
            ok = batch->sizes[i] && viz_text_append(text, batch->rooms + i * VIZ_COMPRESSED_BYTES, batch->sizes[i]);
    }
    return ok;
}

static bool compress_parts(Writer *writer)
{
    VizDevice *device = viz_device(writer->world);
    if (!device)
        return false;
    Batch batch = {writer->compressor, .rooms = malloc((size_t)BATCH_BLOCKS * VIZ_COMPRESSED_BYTES)};
    bool ok = batch.rooms;
    for (int i = 0; ok && i < writer->part_count; i++)
        ok = compress_part(device, &batch, &writer->parts[i]);
    free(batch.rooms);
    return ok || viz_fail_memory(writer->world);
}

/* Wider numbers are appended first, so that all are aligned with no gaps, and a reader can map them. */
static void visit_in_appended_order(Writer *writer, void visit(Writer *, Part *, uint64_t offset))
{
    uint64_t offset = 0;
    for (size_t size = WIDEST_NUMBER; size > 0; size /= 2)
        for (Part *part = writer->parts; part < writer->parts + writer->part_count; part++)
            if (viz_sample_bytes(part->numbers.type) == size) {
                visit(writer, part, offset);
                offset += writer->compressor ? part->compressed.length : sizeof(uint64_t) + bytes_of(part);
            }
}

static void place_part(Writer *writer, Part *part, uint64_t offset)
{
    (void)writer;
    part->offset = offset;
}

static void append_part(Writer *writer, Part *part, uint64_t offset)
{
    (void)offset;
    uint64_t bytes = bytes_of(part);
    if (writer->compressor) {
        viz_put_bytes(writer->sink, part->compressed.bytes, part->compressed.length);
        return;
    }
    viz_put_bytes(writer->sink, &bytes, sizeof bytes);
    viz_put_bytes(writer->sink, part->numbers.data, bytes);
}

/* The XML. */

static bool is_inline(const Writer *writer)
{
    return writer->world->encoding == VIZ_TEXT || writer->world->encoding == VIZ_BASE64;
}

/* A text that is not UTF-8, or has the two non-characters that XML bans, is taken for Latin-1. VTK finds an element's
 * end by looking for '>'. */
static void put_attribute(VizSink *sink, const char *name, const char *text)
{
    bool is_utf8 = viz_is_utf8(text) && !strstr(text, "\xEF\xBF\xBE") && !strstr(text, "\xEF\xBF\xBF");
    viz_put_format(sink, " %s=\"", name);
    for (const unsigned char *byte = (const unsigned char *)text; *byte; byte++)
        if (*byte < ' ' || strchr("<>&\"", *byte) || (*byte > '~' && !is_utf8))
            viz_put_format(sink, "&#%d;", *byte);
        else
            viz_put_byte(sink, (char)*byte);
    viz_put_byte(sink, '"');
}

static void put_numbers(VizSink *sink, const char *name, const void *numbers, VizSampleType type, int count)
{
    viz_put_format(sink, " %s=\"", name);
    viz_put_decimals(sink, numbers, type, count);
    viz_put_byte(sink, '"');
}

/* The size and the numbers are one run of base64, so the first byte of these fills the size's last group. */
static void put_base64(VizSink *sink, const Part *part)
{
    uint64_t bytes = bytes_of(part);
    size_t borrowed = bytes > 0;
    char start[sizeof bytes + 1];
    memcpy(mempcpy(start, &bytes, sizeof bytes), part->numbers.data, borrowed);
    viz_put_base64(sink, start, sizeof bytes + borrowed);
    viz_put_base64(sink, (const char *)part->numbers.data + borrowed, bytes - borrowed);
    viz_put_byte(sink, '\n');
}

static void put_array(const Writer *writer, const Part *part)
{
    VizSink *sink = writer->sink;
    viz_put_format(sink, "        <DataArray type=\"%s\"", viz_xml_types[part->numbers.type]);
    put_attribute(sink, "Name", part->name);
    if (part->numbers.width > 1)
        viz_put_format(sink, " NumberOfComponents=\"%d\"", part->numbers.width);
    if (!is_inline(writer)) {
        viz_put_format(sink, " format=\"appended\" offset=\"%" PRIu64 "\"/>\n", part->offset);
        return;
    }
    viz_put_format(sink, " format=\"%s\">\n", viz_writes_text(sink) ? "ascii" : "binary");
    if (viz_writes_text(sink))
        viz_put_text_array(sink, &part->numbers);
    else
        put_base64(sink, part);
    viz_put(sink, "        </DataArray>\n");
}

/* Viewers colour by the scalars and shade by the normals, and a reader of images takes the scalars. */
static void put_roles(const Writer *writer, const Part *first)
{
    const VizMeshField *normals = first->section == VIZ_XML_POINT_DATA ? viz_normals_of(writer->mesh) : NULL;
    if (normals)
        put_attribute(writer->sink, "Normals", normals->name);
    if (first->numbers.width == 1 || writer->dataset == VIZ_XML_IMAGE)
        put_attribute(writer->sink, "Scalars", first->name);
}

static void put_section(const Writer *writer, VizXmlSection section)
{
    bool is_open = false;
    for (const Part *part = writer->parts; part < writer->parts + writer->part_count; part++) {
        if (part->section != section)
            continue;
        if (!is_open) {
            viz_put_format(writer->sink, "      <%s", viz_xml_sections[section]);
            if (section >= VIZ_XML_POINT_DATA)
                put_roles(writer, part);
            viz_put(writer->sink, ">\n");
        }
        is_open = true;
        put_array(writer, part);
    }
    if (is_open)
        viz_put_format(writer->sink, "      </%s>\n", viz_xml_sections[section]);
}

static void put_frame(VizSink *sink, VizFrame frame)
{
    if (frame == VIZ_FRAME_UNKNOWN)
        return;
    viz_put(sink,
            "    <FieldData>\n      <Array type=\"String\" Name=\"SPACE\" NumberOfTuples=\"1\" format=\"ascii\">");
    viz_put_decimals(sink, viz_frame_name(frame), VIZ_UINT8, sizeof "RAS");
    viz_put(sink, "</Array>\n    </FieldData>\n");
}

static void put_dataset(const Writer *writer)
{
    static const VizXmlSection sections[] = {VIZ_XML_POINT_DATA, VIZ_XML_CELL_DATA, VIZ_XML_POINTS, VIZ_XML_COORDINATES,
                                             VIZ_XML_CELLS,      VIZ_XML_VERTS,     VIZ_XML_LINES,  VIZ_XML_POLYS};
    VizSink *sink = writer->sink;
    const VizMesh *mesh = writer->mesh;
    bool is_structured = writer->dataset < VIZ_XML_UNSTRUCTURED;
    int32_t extent[] = {0, mesh->sizes[0] - 1, 0, mesh->sizes[1] - 1, 0, mesh->sizes[2] - 1};
    viz_put_format(sink, "  <%s", viz_xml_datasets[writer->dataset]);
    if (is_structured)
        put_numbers(sink, "WholeExtent", extent, VIZ_INT32, 6);
    if (writer->dataset == VIZ_XML_IMAGE) {
        VizImageFrame frame = viz_image_frame_of(&mesh->orientation);
        put_numbers(sink, "Origin", frame.origin, VIZ_DOUBLE, 3);
        put_numbers(sink, "Spacing", frame.spacing, VIZ_DOUBLE, 3);
        put_numbers(sink, "Direction", frame.direction, VIZ_DOUBLE, 9);
    }
    viz_put(sink, ">\n");
    put_frame(sink, viz_mesh_frame(mesh));
    viz_put(sink, "    <Piece");
    if (is_structured)
        put_numbers(sink, "Extent", extent, VIZ_INT32, 6);
    for (int section = VIZ_XML_POINTS; !is_structured && section >= 0; section--)
        if (section == VIZ_XML_POINTS || (section == VIZ_XML_CELLS) == (writer->dataset == VIZ_XML_UNSTRUCTURED))
            viz_put_format(sink, " NumberOf%s=\"%" PRId64 "\"", viz_xml_sections[section], writer->counts[section]);
    viz_put(sink, ">\n");
    for (size_t i = 0; i < sizeof sections / sizeof *sections; i++)
        put_section(writer, sections[i]);
    viz_put_format(sink, "    </Piece>\n  </%s>\n", viz_xml_datasets[writer->dataset]);
}

static void put_file(Writer *writer)
{
    VizSink *sink = writer->sink;
    visit_in_appended_order(writer, place_part);
    viz_put_format(sink,
                   "<?xml version=\"1.0\"?>\n<VTKFile type=\"%s\" version=\"1.0\" byte_order=\"%sEndian\" "
                   "header_type=\"UInt64\"",
                   viz_xml_datasets[writer->dataset], VIZ_IS_BIG_ENDIAN ? "Big" : "Little");
    if (writer->compressor)
        put_attribute(sink, "compressor", writer->compressor->vtk_name);
    viz_put(sink, ">\n");
    put_dataset(writer);
    if (!is_inline(writer)) {
        viz_put(sink, "  <AppendedData encoding=\"raw\">\n");
        viz_put_format(sink, "%*s_", (int)(-(sink->flushed + sink->length + 1) % WIDEST_NUMBER), "");
        visit_in_appended_order(writer, append_part);
        viz_put(sink, "\n  </AppendedData>\n");
    }
    viz_put(sink, "</VTKFile>\n");
}

static bool check_kind(VizWorld *world, const VizMesh *mesh, VizXmlDataset dataset)
{
    static const char *const kinds[] = {"uniform", "rectilinear", "curvilinear", "unstructured"};
    static const char *const extensions[] = {".vti", ".vtr", ".vts", ".vtu", ".vtp"};
    if (dataset == VIZ_XML_POLY)
        return viz_check_dimensions(world, mesh, 1U << 0 | 1U << 1 | 1U << 2, extensions[dataset]);
    if ((int)mesh->kind > (int)dataset)
        return viz_fail(world, "a %s file cannot hold this %s mesh; %s can", extensions[dataset], kinds[mesh->kind],
                        extensions[mesh->kind]);
    return dataset != VIZ_XML_RECTILINEAR || mesh->kind != VIZ_UNIFORM || viz_is_axis_aligned(&mesh->orientation) ||
           viz_fail(world, "a .vtr file cannot hold this mesh, whose axes are turned; .vti can");
}

bool viz_write_vtk_xml(VizSink *sink, const VizMesh *mesh, VizXmlDataset dataset)
{
    VizWorld *world = sink->world;
    Writer writer = {sink,
                     world,
                     mesh,
                     dataset,
                     viz_compressor_for(world->encoding),
                     .counts[VIZ_XML_POINTS] = mesh->point_count,
                     .parts = calloc((size_t)mesh->field_count + MOST_PARTS_BUT_FIELDS, sizeof(Part))};
    if (!writer.parts)
        return viz_fail_memory(world);
    bool ok = check_kind(world, mesh, dataset) && add_geometry(&writer) && add_fields(&writer) &&
              (!writer.compressor || compress_parts(&writer));
    if (ok)
        put_file(&writer);
    for (int i = 0; i < writer.part_count; i++) {
        viz_array_release(writer.parts[i].held);
        viz_text_free(&writer.parts[i].compressed);
    }
    viz_array_release(writer.cell_order);
    free(writer.parts);
    return ok;
}
