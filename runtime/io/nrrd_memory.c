/* A host program's own Nrrds. Nothing here calls a part of Teem that reports errors, so it needs no lock. */
#include "io/nrrd.h"
#include <stdlib.h>
#include <string.h>

bool viz_nrrd_copy_contents(VizWorld *world, const Nrrd *nrrd, const VizWanted *wanted, VizContents *contents)
{
    VizSampleType type;
    if (!nrrd->data || nrrd->dim < 1 || nrrd->dim > NRRD_DIM_MAX || !viz_type_of_nrrd(nrrd->type, &type))
        return viz_fail(world, "the Nrrd holds no numbers");
    if (!viz_nrrd_describe(world, nrrd, wanted, contents))
        return false;
    size_t count = nrrdElementNumber(nrrd);
    contents->numbers = viz_array_new(world, type, 1, (int64_t)count);
    if (contents->numbers)
        memcpy(contents->numbers->data, nrrd->data, count * viz_sample_bytes(type));
    return contents->numbers;
}

static void describe_raster(Nrrd *nrrd, const VizRaster *raster)
{
    nrrd->type = viz_nrrd_type(raster->type);
    if (raster->width > 1) {
        nrrd->axis[0].size = (size_t)raster->width;
        nrrd->axis[nrrd->dim++].kind = airEnumVal(nrrdKind, viz_nrrd_component_kind(raster));
    }
    const VizOrientation *orientation = raster->orientation;
    for (int a = 0; a < raster->axis_count; a++) {
        NrrdAxisInfo *axis = &nrrd->axis[nrrd->dim++];
        axis->size = (size_t)raster->sizes[a];
        axis->kind = raster->is_grid ? nrrdKindSpace : nrrdKindList;
        for (int row = 0; orientation && row < raster->axis_count; row++) {
            axis->spaceDirection[row] = orientation->to_world[row][a];
            nrrd->spaceOrigin[row] = orientation->origin[row];
        }
    }
    if (orientation) {
        nrrd->spaceDim = (unsigned)raster->axis_count;
        nrrd->space = viz_nrrd_space(raster);
    }
}

bool viz_nrrd_fill(VizWorld *world, Nrrd *nrrd, const VizRaster *raster)
{
    size_t bytes = viz_raster_bytes(raster);
    /* As in Teem, data of the right size is used again, and so may be memory that the caller has wrapped. */
    bool fits = nrrd->data && bytes == nrrdElementNumber(nrrd) * nrrdElementSize(nrrd);
    void *data = bytes == 0 ? NULL : fits ? nrrd->data : malloc(bytes);
    if (bytes > 0 && !data)
        return viz_fail_memory(world);
    if (data == nrrd->data)
        nrrd->data = NULL;
    nrrdInit(nrrd); /* which frees any other data */
    nrrd->data = data;
    if (data) {
        memcpy(data, raster->data, bytes);
        describe_raster(nrrd, raster);
    }
    return true;
}
