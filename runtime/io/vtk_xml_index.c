/* VTK's parallel formats, such as .pvtu: an index that names a file for each piece. */
#include "data/mesh_parts.h"
#include "io/images_as_meshes.h"
#include "io/load.h"
#include "io/vtk_xml.h"
#include <stdlib.h>

enum { MOST_INDEX_BYTES = 16 << 20 };

static bool check_piece(VizWorld *world, const VizXmlFile *xml, const VizXmlPiece *piece, const VizMesh *mesh)
{
    bool is_structured = xml->dataset < VIZ_XML_UNSTRUCTURED;
    if (mesh->kind != (is_structured ? (VizMeshKind)xml->dataset : VIZ_UNSTRUCTURED))
        return viz_fail(world, "it is no %s", viz_xml_datasets[xml->dataset]);
    for (int axis = 0; is_structured && mesh->point_count > 0 && axis < 3; axis++)
        if (mesh->sizes[axis] != viz_extent_size(&piece->extent, axis))
            return viz_fail(world, "its extent is not the one in the index");
    return true;
}

static VizMesh *read_piece(const VizXmlFile *xml, const VizXmlPiece *piece, const void *index)
{
    VizWorld *world = xml->file->world;
    if (!piece->source) {
        viz_fail(world, "it names no Source");
        return NULL;
    }
    char path[PATH_MAX];
    VizInputFile file;
    VizContents contents = {0};
    viz_use_slashes(piece->source);
    bool ok = viz_open_beside(world, index, piece->source, path, &file);
    if (ok) {
        ok = (viz_format_of_file(&file, true) == &viz_vtu_format || viz_fail(world, "it is no VTK XML dataset")) &&
             viz_read_contents(world, &file, &(VizWanted){.is_mesh = true}, &contents) &&
             check_piece(world, xml, piece, contents.mesh);
        fclose(file.stream);
    }
    return viz_mesh_if(contents.mesh, ok || viz_fail_within(world, "%s", path));
}

static bool read_index(VizWorld *world, const VizInputFile *file, const VizWanted *wanted, VizContents *contents)
{
    size_t count;
    char *bytes = viz_read_start(world, file, MOST_INDEX_BYTES, &count);
    if (!bytes)
        return false;
    VizScanner text = viz_text_scanner(world, bytes, count);
    VizXmlFile xml;
    VizMesh *mesh = viz_parse_vtk_xml(&text, &xml) ? viz_read_xml_pieces(&xml, read_piece, file) : NULL;
    viz_free_vtk_xml(&xml);
    free(bytes);
    if (!wanted->is_mesh)
        return viz_contents_of_mesh(mesh, wanted, contents);
    contents->mesh = mesh;
    return mesh;
}

/* Of the datasets, only PolyData starts with a P too. */
static bool recognises(const VizFileStart *start)
{
    const char *element = viz_is_xml(start) ? strstr(start->bytes, "<VTKFile") : NULL;
    for (const char *at = element; at && *at && *at != '>'; at++)
        if (viz_is_blank(*at) && strncmp(at + 1, "type=", strlen("type=")) == 0) {
            const char *quote = at + strlen(" type=");
            return quote[0] && quote[1] == 'P' && quote[2] != 'o';
        }
    return false;
}

static bool accepts(VizWorld *world, const VizRaster *raster)
{
    (void)raster;
    return viz_fail(world, "an output is one file, and never an index of pieces; use .vtu or .vti");
}

const VizFormat viz_vtk_index_format = {.extension = ".pvtu",
                                        .other_extensions = {".pvtp", ".pvts", ".pvtr", ".pvti"},
                                        .recognises = recognises,
                                        .read = read_index,
                                        .accepts = accepts};
