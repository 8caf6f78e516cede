#include "io/foreign.h"
#include <string.h>

bool viz_check_not_foreign(VizWorld *world, const VizInputFile *file)
{
    static const struct {
        int64_t offset;
        char mark[8];
        const char *problem;
    } kinds[] = {
        {0, "\x1F\x8B", "compressed by gzip, and only NIfTI is read so; unpack it"},
        {0, "PK\x03\x04", "a ZIP archive, as .npz and .xlsx files are; unpack it, or save it as .npy or CSV"},
        {0, "\x89HDF", "HDF5 or NetCDF, and neither is read; save an array of it as .npy"},
        {0, "\xFF\xD8\xFF", "a JPEG picture, which is not read; convert it to PNG"},
        {128, "DICM", "DICOM, which is not read; convert its series to NIfTI or NRRD"},
    };
    for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++) {
        char found[sizeof kinds->mark] = "";
        if (viz_read_at(file, kinds[i].offset, found, strlen(kinds[i].mark)) && strcmp(found, kinds[i].mark) == 0)
            return viz_fail(world, "it is %s", kinds[i].problem);
    }
    return true;
}
