/* What ImageJ, tifffile or OME says of a TIFF file's pages: their spacing, channels, slices and frames. */
#include "io/tiff.h"
#include <math.h>
#include <stdlib.h>

const char viz_stack_letters[VIZ_STACK_AXES + 1] = "CZT";

double viz_tiff_size_in(const char *text)
{
    double value = text ? fabs(strtod(text, NULL)) : 1;
    return isnormal(value) ? value : 1;
}

int64_t viz_tiff_count_in(const char *text)
{
    return viz_truncated(fmax(1, viz_tiff_size_in(text)), VIZ_INT32);
}

/* 0 for what is no length. ImageJ escapes all but ASCII. */
static double micrometres_in(const char *unit)
{
    static const struct {
        const char *name;
        double micrometres;
    } units[] = {{"m", 1e6},     {"meter", 1e6},     {"cm", 1e4},       {"mm", 1e3},  {"um", 1},       {"micron", 1},
                 {"microns", 1}, {"\xC2\xB5m", 1},   {"\xCE\xBCm", 1},  {"\xB5m", 1}, {"\\u00B5m", 1}, {"\\u03BCm", 1},
                 {"nm", 1e-3},   {"\xC3\x85", 1e-4}, {"\\u00C5", 1e-4}, {"pm", 1e-6}, {"in", 25400},   {"inch", 25400}};
    for (size_t i = 0; i < sizeof units / sizeof *units; i++)
        if (viz_word_is((VizWord){unit, strcspn(unit, "\r\n")}, units[i].name))
            return units[i].micrometres;
    return 0;
}

double viz_tiff_unit_ratio(const char *unit, const char *x_unit)
{
    double own = unit ? micrometres_in(unit) : 0, wanted = x_unit ? micrometres_in(x_unit) : 0;
    return own > 0 && wanted > 0 ? own / wanted : 1;
}

/* `key` is all that comes before the value. */
static const char *value_after(const char *description, const char *key)
{
    const char *found = strstr(description, key);
    return found ? found + strlen(key) : NULL;
}

/* Other programs' resolutions are dots per inch of paper. */
static double imagej_pixel_size(const VizTiffFile *tiff, uint32_t resolution_tag)
{
    float resolution = 1;
    tiff->library->get(tiff->tiff, resolution_tag, &resolution);
    return isnormal(resolution) ? 1 / (double)resolution : 1;
}

static void read_imagej(const VizTiffFile *tiff, const char *description, VizTiffMetadata *metadata)
{
    metadata->kind = VIZ_COUNTED_TIFF;
    metadata->plane_count = viz_tiff_count_in(value_after(description, "\nimages="));
    metadata->sizes[VIZ_CHANNEL] = viz_tiff_count_in(value_after(description, "\nchannels="));
    metadata->sizes[VIZ_SLICE] = viz_tiff_count_in(value_after(description, "\nslices="));
    metadata->sizes[VIZ_FRAME] = viz_tiff_count_in(value_after(description, "\nframes="));
    metadata->spacing[0] = imagej_pixel_size(tiff, TIFFTAG_XRESOLUTION);
    metadata->spacing[1] = imagej_pixel_size(tiff, TIFFTAG_YRESOLUTION);
    metadata->spacing[2] = viz_tiff_size_in(value_after(description, "\nspacing="));
    const char *x_unit = value_after(description, "\nunit=");
    metadata->spacing[1] *= viz_tiff_unit_ratio(value_after(description, "\nyunit="), x_unit);
    metadata->spacing[2] *= viz_tiff_unit_ratio(value_after(description, "\nzunit="), x_unit);
}

/* Its JSON has the array's shape, with the slowest axis first, and perhaps a letter for each axis. */
static void read_tifffile(const VizTiffFile *tiff, const char *description, VizTiffMetadata *metadata)
{
    const char *next = value_after(description, "["), *letters = value_after(description, "\"axes\": \"");
    uint32_t width = 1, height = 1;
    uint16_t samples = 1;
    tiff->library->get(tiff->tiff, TIFFTAG_IMAGEWIDTH, &width);
    tiff->library->get(tiff->tiff, TIFFTAG_IMAGELENGTH, &height);
    tiff->library->get(tiff->tiff, TIFFTAG_SAMPLESPERPIXEL, &samples);
    double numbers = 1;
    int named = 0;
    for (char *end; *next; next = end + 1) {
        numbers *= strtod(next, &end);
        const char *letter = letters && *letters && *letters != '"' ? strchr(viz_stack_letters, *letters++) : NULL;
        VizStackAxis axis = letter ? (VizStackAxis)(letter - viz_stack_letters) : VIZ_STACK_AXES;
        if (letter && !metadata->sizes[axis]) {
            metadata->sizes[axis] = viz_tiff_count_in(next);
            memmove(metadata->order + 1, metadata->order, (size_t)named++ * sizeof *metadata->order);
            metadata->order[0] = axis;
        }
        if (*end != ',')
            break;
    }
    for (VizStackAxis axis = 0; axis < VIZ_STACK_AXES; axis++)
        if (!metadata->sizes[axis]) {
            metadata->sizes[axis] = 1;
            metadata->order[named++] = axis;
        }
    metadata->kind = VIZ_COUNTED_TIFF;
    bool has_one_directory = strstr(description, "\"truncated\": true");
    metadata->plane_count = has_one_directory ? viz_truncated(numbers / width / height / samples, VIZ_INT32) : 1;
}

bool viz_tiff_read_metadata(const VizTiffFile *tiff, VizTiffMetadata *metadata)
{
    *metadata = (VizTiffMetadata){.spacing = {1, 1, 1}, .order = {VIZ_CHANNEL, VIZ_SLICE, VIZ_FRAME}};
    const char *description = NULL;
    tiff->library->get(tiff->tiff, TIFFTAG_IMAGEDESCRIPTION, &description);
    if (description && strncmp(description, "ImageJ=", strlen("ImageJ=")) == 0)
        read_imagej(tiff, description, metadata);
    else if (description && strncmp(description, "{\"shape\": [", strlen("{\"shape\": [")) == 0)
        read_tifffile(tiff, description, metadata);
    else if (description && strstr(description, "openmicroscopy.org") &&
             (strstr(description, "<OME") || strstr(description, ":OME")))
        return viz_read_ome(tiff, description, metadata);
    return true;
}
