/* The parts of VTK's XML formats. False or NULL follows a message. */
#pragma once
#include "data/text.h"
#include "io/compression.h"
#include "io/vtk.h"

/* The first four are also the kinds of mesh. */
typedef enum {
    VIZ_XML_IMAGE,
    VIZ_XML_RECTILINEAR,
    VIZ_XML_STRUCTURED,
    VIZ_XML_UNSTRUCTURED,
    VIZ_XML_POLY
} VizXmlDataset;

/* The elements that hold arrays. The first four are also the families of cells. */
typedef enum {
    VIZ_XML_VERTS,
    VIZ_XML_LINES,
    VIZ_XML_POLYS,
    VIZ_XML_STRIPS,
    VIZ_XML_CELLS,
    VIZ_XML_POINTS,
    VIZ_XML_COORDINATES,
    VIZ_XML_POINT_DATA,
    VIZ_XML_CELL_DATA,
    VIZ_XML_FIELD_DATA,
} VizXmlSection;

/* vtk_xml.c: how a file spells each of those, and each VizSampleType. A NULL ends each list. */
extern const char *const viz_xml_datasets[], *const viz_xml_sections[], *const viz_xml_types[];

typedef struct {
    VizXmlSection section;
    char *name; /* or NULL */
    VizSampleType type;
    bool holds_bits, holds_strings; /* in VIZ_UINT8 */
    int64_t width;
    enum { VIZ_XML_ASCII, VIZ_XML_BASE64, VIZ_XML_APPENDED } format;
    int64_t offset; /* in the appended data */
    VizText text;   /* of the other formats; it is terminated */
} VizXmlArray;

typedef struct {
    int64_t counts[VIZ_XML_POINTS + 1]; /* by section */
    VizExtent extent;
    size_t first_array, end_array;
    char *source; /* the file that holds it, if this one is an index */
} VizXmlPiece;

typedef struct {
    VizScanner *file;
    VizXmlDataset dataset;
    bool is_index; /* of a parallel dataset, such as a .pvtu file */
    VizImageFrame frame;
    bool is_big_endian;
    VizSampleType header_type;
    const VizCompressor *compressor; /* or NULL */
    const char *appended;            /* or NULL */
    bool appends_base64;

    VizXmlArray *arrays;
    VizXmlPiece *pieces;
    size_t array_count, piece_count;
} VizXmlFile;

/* vtk_xml_parse.c. The file is to be freed even after a failure. */
bool viz_parse_vtk_xml(VizScanner *file, VizXmlFile *xml);
void viz_free_vtk_xml(VizXmlFile *xml);

/* vtk_xml_data.c. The array must have just that many elements. */
VizArray *viz_decode_xml_array(const VizXmlFile *xml, const VizXmlArray *array, int64_t length);

/* vtk_xml_pieces.c. Only the fields that all the pieces have are kept. */
typedef VizMesh *VizPieceReader(const VizXmlFile *xml, const VizXmlPiece *piece, const void *context);
VizMesh *viz_read_xml_pieces(const VizXmlFile *xml, VizPieceReader *read, const void *context);

/* vtk_xml.c */
bool viz_is_xml(const VizFileStart *start);

/* vtk_xml_write.c */
bool viz_write_vtk_xml(VizSink *sink, const VizMesh *mesh, VizXmlDataset dataset);
