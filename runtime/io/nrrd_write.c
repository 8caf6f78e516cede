/* Writing a NRRD file, with its data attached. */
#include "io/deflate.h"
#include "io/nrrd.h"
#include <inttypes.h>

const char *viz_nrrd_component_kind(const VizRaster *raster)
{
    static const char *const vectors[] = {[2] = "2-vector", [3] = "3-vector", [4] = "4-vector"};
    static const char *const matrices[] = {[2] = "2D-matrix", [3] = "3D-matrix"};
    if (raster->rank == 1 && raster->width <= 4)
        return vectors[raster->width];
    if (raster->rank == 2 && raster->shape[0] == raster->shape[1] && raster->shape[0] <= 3)
        return matrices[raster->shape[0]];
    return "list";
}

/* Each of these returns how many bytes it wrote. */

static int write_vector(FILE *stream, const double numbers[3], int count)
{
    int length = 0;
    for (int i = 0; i < count && i < 3; i++)
        length += fprintf(stream, "%s%.17g", i ? "," : " (", numbers[i]);
    return length + fprintf(stream, ")");
}

static int write_orientation(FILE *stream, const VizRaster *raster)
{
    const VizOrientation *orientation = raster->orientation;
    int dimension = raster->axis_count;
    int length = viz_nrrd_space(raster) != nrrdSpaceUnknown
                     ? fprintf(stream, "space: %s\n", airEnumStr(nrrdSpace, viz_nrrd_space(raster)))
                     : fprintf(stream, "space dimension: %d\n", dimension);
    length += fprintf(stream, "space directions:%s", raster->width > 1 ? " none" : "");
    for (int axis = 0; axis < dimension; axis++) {
        const double(*m)[3] = orientation->to_world;
        length += write_vector(stream, (double[]){m[0][axis], m[1][axis], m[2][axis]}, dimension);
    }
    length += fprintf(stream, "\nspace origin:");
    length += write_vector(stream, orientation->origin, dimension);
    return length + fprintf(stream, "\n");
}

static int write_axes(FILE *stream, const VizRaster *raster)
{
    bool has_components = raster->width > 1;
    int length = fprintf(stream, "dimension: %d\nsizes:", raster->axis_count + has_components);
    if (has_components)
        length += fprintf(stream, " %d", raster->width);
    for (int axis = 0; axis < raster->axis_count; axis++)
        length += fprintf(stream, " %" PRId64, raster->sizes[axis]);
    length += fprintf(stream, "\nkinds:");
    if (has_components)
        length += fprintf(stream, " %s", viz_nrrd_component_kind(raster));
    for (int axis = 0; axis < raster->axis_count; axis++)
        length += fprintf(stream, raster->is_grid ? " space" : " list");
    return length + fprintf(stream, "\n");
}

bool viz_nrrd_write(VizWorld *world, FILE *stream, const VizRaster *raster)
{
    int length = fprintf(stream, "NRRD0004\ntype: %s\n", airEnumStr(nrrdType, viz_nrrd_type(raster->type)));
    length += write_axes(stream, raster);
    if (raster->orientation)
        length += write_orientation(stream, raster);
    bool compresses = world->encoding == VIZ_ZLIB;
    length += fprintf(stream, "endian: %s\nencoding: %s\n#", airEnumStr(airEndian, airMyEndian()),
                      compresses ? "gzip" : "raw");
    /* A comment of blanks aligns the data, so that the file can be mapped. */
    fprintf(stream, "%*s\n\n", (int)(-(unsigned)(length + 2) % VIZ_BUFFER_MARGIN), "");
    if (compresses)
        return viz_write_and_release(stream, viz_deflate(world, VIZ_AS_GZIP, raster->data, viz_raster_bytes(raster)));
    viz_write_samples(stream, raster);
    return true;
}
