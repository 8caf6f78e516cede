/* What ImageJ, tifffile, OME or MetaMorph says of a TIFF file's pages: their spacing, channels, slices and frames. */
#include "io/tiff.h"
#include <ctype.h>
#include <math.h>
#include <stdlib.h>

enum { MOST_SHAPE_AXES = 32, METAMORPH_PLANES_TAG = 33629 };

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

/* tifffile's JSON has the array's shape, with the slowest axis first, and perhaps a letter for each axis. */
typedef struct {
    int count;
    int64_t sizes[MOST_SHAPE_AXES];
    char letters[MOST_SHAPE_AXES + 1]; /* Q where there is none */
} Shape;

static Shape shape_in(const char *description)
{
    Shape shape = {0};
    const char *letters = value_after(description, "\"axes\": \"");
    for (const char *next = strchr(description, '['); (*next == '[' || *next == ',') && shape.count < MOST_SHAPE_AXES;
         next += strcspn(next, ",]")) {
        shape.sizes[shape.count] = viz_tiff_count_in(++next);
        bool is_named = letters && isalpha((unsigned char)*letters);
        shape.letters[shape.count++] = is_named ? (char)toupper(*letters++) : 'Q';
    }
    return shape;
}

/* An axis with another letter takes the first of these that is free. 0 if none is. */
static char stack_letter(const Shape *shape, int axis)
{
    if (strchr(viz_stack_letters, shape->letters[axis]))
        return shape->letters[axis];
    const char *letter = "ZCT";
    while (*letter && memchr(shape->letters, *letter, (size_t)shape->count))
        letter++;
    return *letter;
}

/* The shape has only the axes that run through the pages. */
static void order_axes(Shape *shape, VizTiffMetadata *metadata)
{
    int placed = 0;
    for (int i = shape->count - 1; i >= 0; i--) {
        if (shape->sizes[i] == 1 || !(shape->letters[i] = stack_letter(shape, i)))
            continue;
        VizStackAxis axis = (VizStackAxis)(strchr(viz_stack_letters, shape->letters[i]) - viz_stack_letters);
        if (metadata->sizes[axis] == 1) {
            metadata->sizes[axis] = shape->sizes[i];
            metadata->order[placed++] = axis;
        }
    }
    for (VizStackAxis axis = 0; axis < VIZ_STACK_AXES; axis++)
        if (metadata->sizes[axis] == 1)
            metadata->order[placed++] = axis;
}

static bool read_tifffile(const VizTiffFile *tiff, const char *description, VizTiffMetadata *metadata)
{
    uint32_t width = 1, height = 1;
    uint16_t samples = 1;
    tiff->library->get(tiff->tiff, TIFFTAG_IMAGEWIDTH, &width);
    tiff->library->get(tiff->tiff, TIFFTAG_IMAGELENGTH, &height);
    tiff->library->get(tiff->tiff, TIFFTAG_SAMPLESPERPIXEL, &samples);
    Shape shape = shape_in(description);
    double page_numbers = (double)width * height * samples, numbers = 1;
    while (shape.count > 0 && numbers < page_numbers)
        numbers *= (double)shape.sizes[--shape.count];
    const char *last = shape.count > 0 && shape.sizes[shape.count - 1] > 1 ? &shape.letters[shape.count - 1] : "";
    if (strcmp(last, "YXC") == 0 || strcmp(last, "YXS") == 0)
        return viz_fail(
            tiff->world,
            "tifffile made a page of each row, with the channels as its columns; save it with planarconfig='contig'");
    for (int i = 0; i < shape.count; i++)
        numbers *= (double)shape.sizes[i];
    order_axes(&shape, metadata);
    metadata->kind = VIZ_COUNTED_TIFF;
    bool has_one_directory = strstr(description, "\"truncated\": true");
    metadata->plane_count = has_one_directory ? viz_truncated(numbers / page_numbers, VIZ_INT32) : 1;
    return true;
}

/* A MetaMorph stack has one directory, in which a tag has an entry for each plane. */
static void read_metamorph(const VizTiffFile *tiff, VizTiffMetadata *metadata)
{
    uint32_t count = 0;
    const void *entries;
    if (tiff->library->get(tiff->tiff, METAMORPH_PLANES_TAG, &count, &entries)) {
        metadata->kind = VIZ_COUNTED_TIFF;
        metadata->plane_count = count;
    }
}

bool viz_tiff_read_metadata(const VizTiffFile *tiff, VizTiffMetadata *metadata)
{
    *metadata =
        (VizTiffMetadata){.spacing = {1, 1, 1}, .sizes = {1, 1, 1}, .order = {VIZ_CHANNEL, VIZ_SLICE, VIZ_FRAME}};
    const char *description = NULL;
    tiff->library->get(tiff->tiff, TIFFTAG_IMAGEDESCRIPTION, &description);
    if (description && strncmp(description, "ImageJ=", strlen("ImageJ=")) == 0)
        read_imagej(tiff, description, metadata);
    else if (description && strncmp(description, "{\"shape\": [", strlen("{\"shape\": [")) == 0)
        return read_tifffile(tiff, description, metadata);
    else if (description && strstr(description, "openmicroscopy.org") &&
             (strstr(description, "<OME") || strstr(description, ":OME")))
        return viz_read_ome(tiff, description, metadata);
    else
        read_metamorph(tiff, metadata);
    return true;
}
