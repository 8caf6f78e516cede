/* From the XML of a VTK file to its lists of pieces and arrays. */
#include "io/vtk_xml.h"
#include <expat.h>
#include <stdlib.h>

/* Expat copies what it is given, so a piece should stay in the cache. */
enum { FED_BYTES = 1 << 16, MOST_FED_BYTES = 1 << 28, NONE = -1 };

typedef struct {
    VizWorld *world;
    VizXmlFile *xml;
    XML_Parser expat;
    const char *first; /* of the bytes that expat sees */
    VizText arrays, pieces;
    bool has_failed, has_advanced, is_in_piece;
    int depth, section_depth, array_depth; /* 0 outside such an element */
    VizXmlSection section;
} Parser;

static int place_in(const char *const *names, const char *name)
{
    for (int i = 0; names[i]; i++)
        if (strcmp(names[i], name) == 0)
            return i;
    return NONE;
}

static const char *attribute_or(const char **attributes, const char *name, const char *otherwise)
{
    for (; *attributes; attributes += 2)
        if (strcmp(attributes[0], name) == 0)
            return attributes[1];
    return otherwise;
}

static bool refuse_value(Parser *parser, const char *name, const char *value)
{
    if (!value)
        return viz_fail(parser->world, "the attribute %s is missing", name);
    return viz_fail(parser->world, "%s=\"%s\" is not supported", name, viz_show_text(value).text);
}

/* The place of an attribute's value among the choices; or NONE after a message. */
static int read_choice(Parser *parser, const char **attributes, const char *name, const char *otherwise,
                       const char *const *choices)
{
    const char *value = attribute_or(attributes, name, otherwise);
    int place = value ? place_in(choices, value) : NONE;
    if (place == NONE)
        refuse_value(parser, name, value);
    return place;
}

/* These two leave the numbers as they are if the attribute is missing. */
static bool read_numbers(Parser *parser, const char **attributes, const char *name, void *to, VizSampleType type,
                         int count)
{
    const char *value = attribute_or(attributes, name, "");
    VizScanner text = viz_text_scanner(parser->world, value, strlen(value));
    return !viz_skip_blanks(&text) || viz_scan_numbers(&text, to, type, count) ||
           viz_fail_within(parser->world, "%s", name);
}

static bool read_count(Parser *parser, const char **attributes, const char *name, int64_t *count)
{
    const char *value = attribute_or(attributes, name, "");
    VizScanner text = viz_text_scanner(parser->world, value, strlen(value));
    return !viz_skip_blanks(&text) || viz_scan_count(&text, count) || viz_fail_within(parser->world, "%s", name);
}

/* An index spells its dataset with a P in front. */
static int indexed_dataset(const char *name)
{
    return name[0] == 'P' ? place_in(viz_xml_datasets, name + 1) : NONE;
}

static bool start_file(Parser *parser, const char *element, const char **attributes)
{
    static const char *const orders[] = {"LittleEndian", "BigEndian", NULL}, *const headers[] = {"UInt32", "UInt64",
                                                                                                 NULL};
    VizXmlFile *xml = parser->xml;
    if (strcmp(element, "VTKFile") != 0)
        return viz_fail(parser->world, "it is XML, but not a VTKFile");
    int dataset = indexed_dataset(attribute_or(attributes, "type", ""));
    xml->is_index = dataset != NONE;
    if (!xml->is_index)
        dataset = read_choice(parser, attributes, "type", NULL, viz_xml_datasets);
    int order = read_choice(parser, attributes, "byte_order", orders[0], orders);
    int header = read_choice(parser, attributes, "header_type", headers[0], headers);
    const char *compressor = attribute_or(attributes, "compressor", "");
    xml->dataset = (VizXmlDataset)dataset;
    xml->is_big_endian = order == 1;
    xml->header_type = header == 1 ? VIZ_UINT64 : VIZ_UINT32;
    xml->compressor = viz_compressor_named(compressor);
    return dataset != NONE && order != NONE && header != NONE &&
           (xml->compressor || !*compressor || refuse_value(parser, "compressor", compressor));
}

static bool start_image(Parser *parser, const char **attributes)
{
    VizImageFrame *frame = &parser->xml->frame;
    return read_numbers(parser, attributes, "Origin", frame->origin, VIZ_DOUBLE, 3) &&
           read_numbers(parser, attributes, "Spacing", frame->spacing, VIZ_DOUBLE, 3) &&
           read_numbers(parser, attributes, "Direction", frame->direction, VIZ_DOUBLE, 9);
}

static bool start_piece(Parser *parser, const char **attributes)
{
    VizXmlFile *xml = parser->xml;
    VizXmlPiece piece = {
        .extent = {{0, -1, 0, -1, 0, -1}}, .first_array = xml->array_count, .end_array = xml->array_count};
    const char *needed = xml->dataset < VIZ_XML_UNSTRUCTURED ? "Extent" : xml->is_index ? "Source" : "NumberOfPoints";
    bool ok = (attribute_or(attributes, needed, NULL) || refuse_value(parser, needed, NULL)) &&
              read_numbers(parser, attributes, "Extent", piece.extent.ends, VIZ_INT32, 6);
    for (int section = 0; ok && section <= VIZ_XML_POINTS; section++) {
        char name[32];
        snprintf(name, sizeof name, "NumberOf%s", viz_xml_sections[section]);
        ok = read_count(parser, attributes, name, &piece.counts[section]);
    }
    if (!ok ||
        !(viz_text_append(&parser->pieces, (const char *)&piece, sizeof piece) || viz_fail_memory(parser->world)))
        return false;
    xml->pieces = (VizXmlPiece *)parser->pieces.bytes;
    xml->piece_count++;
    parser->is_in_piece = true;
    const char *source = xml->is_index ? attribute_or(attributes, "Source", NULL) : NULL;
    return !source || (xml->pieces[xml->piece_count - 1].source = strdup(source)) || viz_fail_memory(parser->world);
}

static bool describe_array(Parser *parser, const char **attributes, VizXmlArray *array)
{
    static const char *const formats[] = {"ascii", "binary", "appended", NULL};
    const char *type_name = attribute_or(attributes, "type", "");
    array->holds_bits = strcmp(type_name, "Bit") == 0;
    array->holds_strings = strcmp(type_name, "String") == 0;
    int type = array->holds_bits || array->holds_strings ? VIZ_UINT8
                                                         : read_choice(parser, attributes, "type", NULL, viz_xml_types);
    int format = read_choice(parser, attributes, "format", formats[0], formats);
    array->type = (VizSampleType)type;
    array->format = format;
    return type != NONE && format != NONE && read_count(parser, attributes, "NumberOfComponents", &array->width) &&
           read_numbers(parser, attributes, "offset", &array->offset, VIZ_INT64, 1);
}

static bool start_array(Parser *parser, const char **attributes)
{
    VizXmlFile *xml = parser->xml;
    VizXmlArray array = {.section = parser->section, .width = 1, .offset = NONE};
    const char *name = attribute_or(attributes, "Name", NULL);
    if (parser->section == VIZ_XML_FIELD_DATA && !(name && strcmp(name, "SPACE") == 0))
        return true;
    /* Of an array that changes with time, the first step is read. */
    int64_t step = 0;
    if (!read_count(parser, attributes, "TimeStep", &step))
        return false;
    if (step > 0)
        return true;
    if (!describe_array(parser, attributes, &array))
        return false;
    array.name = name ? strdup(name) : NULL;
    if ((name && !array.name) || !viz_text_append(&parser->arrays, (const char *)&array, sizeof array)) {
        free(array.name);
        return viz_fail_memory(parser->world);
    }
    xml->arrays = (VizXmlArray *)parser->arrays.bytes;
    xml->array_count++;
    if (parser->is_in_piece)
        xml->pieces[xml->piece_count - 1].end_array = xml->array_count;
    parser->array_depth = parser->depth;
    return true;
}

/* What follows need not be XML, so parsing ends here. */
static bool start_appended_data(Parser *parser, const char **attributes)
{
    static const char *const encodings[] = {"raw", "base64", NULL};
    int encoding = read_choice(parser, attributes, "encoding", encodings[1], encodings);
    VizScanner rest = *parser->xml->file;
    rest.next = parser->first + XML_GetCurrentByteIndex(parser->expat) + XML_GetCurrentByteCount(parser->expat);
    if (encoding == NONE)
        return false;
    viz_skip_blanks(&rest);
    if (*rest.next != '_' && *rest.next != '<')
        return viz_fail(parser->world, "the appended data does not start with '_'");
    parser->xml->appended = rest.next + (*rest.next == '_');
    parser->xml->appends_base64 = encoding == 1;
    XML_StopParser(parser->expat, XML_FALSE);
    return true;
}

static bool start_element(Parser *parser, const char *element, const char **attributes)
{
    if (parser->depth == 1)
        return start_file(parser, element, attributes);
    if (parser->depth == 2 && strcmp(element, "AppendedData") == 0)
        return start_appended_data(parser, attributes);
    if (parser->depth == 2 &&
        (place_in(viz_xml_datasets, element) == VIZ_XML_IMAGE || indexed_dataset(element) == VIZ_XML_IMAGE))
        return start_image(parser, attributes);
    if (parser->section_depth) {
        bool is_array = strcmp(element, "DataArray") == 0 || strcmp(element, "Array") == 0;
        return !is_array || parser->depth > parser->section_depth + 1 || start_array(parser, attributes);
    }
    if (parser->depth == 3 && strcmp(element, "Piece") == 0)
        return start_piece(parser, attributes);
    int section = place_in(viz_xml_sections, element);
    if (section != NONE) {
        parser->section = (VizXmlSection)section;
        parser->section_depth = parser->depth;
    }
    return true;
}

static void stop_unless(Parser *parser, bool ok)
{
    if (ok)
        return;
    viz_fail_within(parser->world, "line %lu", XML_GetCurrentLineNumber(parser->expat));
    parser->has_failed = true;
    XML_StopParser(parser->expat, XML_FALSE);
}

static void on_start(void *data, const char *element, const char **attributes)
{
    Parser *parser = data;
    parser->depth++;
    parser->has_advanced = true;
    stop_unless(parser, start_element(parser, element, attributes));
}

static void on_text(void *data, const char *text, int length)
{
    Parser *parser = data;
    VizXmlFile *xml = parser->xml;
    parser->has_advanced = true;
    if (parser->depth == parser->array_depth)
        stop_unless(parser, viz_text_append(&xml->arrays[xml->array_count - 1].text, text, (size_t)length) ||
                                viz_fail_memory(parser->world));
}

static void on_end(void *data, const char *element)
{
    (void)element;
    Parser *parser = data;
    on_text(parser, "", 1);
    if (parser->depth == parser->array_depth)
        parser->array_depth = 0;
    if (parser->depth == parser->section_depth)
        parser->section_depth = 0;
    parser->is_in_piece &= --parser->depth >= 3;
}

/* An entity could make a small file fill the memory. */
static void on_doctype(void *data, const char *name, const char *system_id, const char *public_id, int has_subset)
{
    (void)name, (void)system_id, (void)public_id;
    Parser *parser = data;
    stop_unless(parser, !has_subset || viz_fail(parser->world, "a VTK file has no definitions in a DOCTYPE"));
}

static bool feed(Parser *parser, const char *end)
{
    const char *next = parser->first;
    for (int count = FED_BYTES;;) {
        bool is_last = end - next <= count;
        parser->has_advanced = false;
        if (XML_Parse(parser->expat, next, is_last ? (int)(end - next) : count, is_last) != XML_STATUS_OK)
            break;
        if (is_last)
            return true;
        next += count;
        /* Expat scans an unfinished tag or comment anew with each piece. */
        count = parser->has_advanced ? FED_BYTES : count < MOST_FED_BYTES ? 2 * count : count;
    }
    if (parser->has_failed || parser->xml->appended)
        return !parser->has_failed;
    enum XML_Error error = XML_GetErrorCode(parser->expat);
    bool is_short = error == XML_ERROR_NO_ELEMENTS || error == XML_ERROR_UNCLOSED_TOKEN;
    return viz_fail(parser->world, "line %lu: bad XML: %s", XML_GetCurrentLineNumber(parser->expat),
                    is_short ? "the file is cut short" : XML_ErrorString(error));
}

bool viz_parse_vtk_xml(VizScanner *file, VizXmlFile *xml)
{
    *xml = (VizXmlFile){.file = file, .frame = viz_unit_image_frame()};
    viz_skip_byte_order_mark(file);
    viz_skip_blanks(file);
    Parser parser = {.world = file->world, .xml = xml, .expat = XML_ParserCreate(NULL), .first = file->next};
    if (!parser.expat)
        return viz_fail_memory(file->world);
    XML_SetUserData(parser.expat, &parser);
    XML_SetElementHandler(parser.expat, on_start, on_end);
    XML_SetCharacterDataHandler(parser.expat, on_text);
    XML_SetStartDoctypeDeclHandler(parser.expat, on_doctype);
    bool ok = feed(&parser, file->end);
    XML_ParserFree(parser.expat);
    return ok;
}

void viz_free_vtk_xml(VizXmlFile *xml)
{
    for (size_t i = 0; i < xml->array_count; i++) {
        free(xml->arrays[i].name);
        viz_text_free(&xml->arrays[i].text);
    }
    for (size_t i = 0; i < xml->piece_count; i++)
        free(xml->pieces[i].source);
    free(xml->arrays);
    free(xml->pieces);
}
