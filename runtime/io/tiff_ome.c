/* The XML in which OME describes the pages of a TIFF file. */
#include "io/payload.h"
#include "io/tiff.h"
#include "io/words.h"
#include <expat.h>
#include <math.h>
#include <stdlib.h>

typedef struct {
    VizWorld *world;
    VizTiffMetadata *metadata;
    XML_Parser expat;
    uint16_t samples;   /* of a pixel, which OME counts among the channels */
    int64_t all_planes; /* in this file and any others */
    char uuid[64];      /* this file's */
    char named[64];     /* the one that the open TiffData names */
    VizPlaneRun run;    /* of that element */
    bool is_in_uuid, has_runs, is_done, has_failed;
} Ome;

/* Its name is the three parts joined. NULL if it is missing. */
static const char *attribute(const char **attributes, const char *stem, char letter, const char *ending)
{
    char name[32];
    snprintf(name, sizeof name, "%s%.1s%s", stem, (char[]){letter, '\0'}, ending);
    for (; *attributes; attributes += 2)
        if (strcmp(attributes[0], name) == 0)
            return attributes[1];
    return NULL;
}

static int64_t index_in(const char *text)
{
    return text ? viz_truncated(fmax(0, strtod(text, NULL)), VIZ_INT32) : 0;
}

static const char *unit_of(const char **attributes, int axis)
{
    const char *unit = attribute(attributes, "PhysicalSize", "XYZ"[axis], "Unit");
    return unit ? unit : "um";
}

static bool read_pixels(Ome *ome, const char **attributes)
{
    VizTiffMetadata *metadata = ome->metadata;
    metadata->kind = VIZ_OME_TIFF;
    for (int axis = 0; axis < 3; axis++) {
        const char *size = attribute(attributes, "PhysicalSize", "XYZ"[axis], "");
        metadata->spacing[axis] =
            size ? viz_tiff_size_in(size) * viz_tiff_unit_ratio(unit_of(attributes, axis), unit_of(attributes, 0)) : 1;
    }
    const char *order = attribute(attributes, "DimensionOrder", '\0', "");
    for (VizStackAxis axis = 0; axis < VIZ_STACK_AXES; axis++) {
        const char *place =
            order && strlen(order) == strlen("XYCZT") ? strchr(order + 2, viz_stack_letters[axis]) : NULL;
        if (!place)
            return viz_fail(ome->world, "its OME metadata has no valid DimensionOrder");
        metadata->order[place - order - 2] = axis;
        metadata->sizes[axis] = viz_tiff_count_in(attribute(attributes, "Size", viz_stack_letters[axis], ""));
    }
    if (ome->samples > 1)
        metadata->sizes[VIZ_CHANNEL] = (metadata->sizes[VIZ_CHANNEL] + ome->samples - 1) / ome->samples;
    return viz_count_numbers(ome->world, metadata->sizes, VIZ_STACK_AXES, &ome->all_planes);
}

static bool begin_run(Ome *ome, const char **attributes)
{
    const VizTiffMetadata *metadata = ome->metadata;
    int64_t plane = 0;
    for (int i = VIZ_STACK_AXES - 1; i >= 0; i--) {
        VizStackAxis axis = metadata->order[i];
        int64_t index = index_in(attribute(attributes, "First", viz_stack_letters[axis], ""));
        if (index >= metadata->sizes[axis])
            return viz_fail(ome->world, "its OME metadata has a First%c beyond Size%c", viz_stack_letters[axis],
                            viz_stack_letters[axis]);
        plane = plane * metadata->sizes[axis] + index;
    }
    const char *directory = attribute(attributes, "IFD", '\0', ""),
               *stated = attribute(attributes, "PlaneCount", '\0', "");
    int64_t left = ome->all_planes - plane, count = stated ? index_in(stated) : directory ? 1 : left;
    ome->run = (VizPlaneRun){index_in(directory), plane, count < left ? count : left};
    ome->named[0] = '\0';
    ome->has_runs = true;
    return true;
}

/* The planes of other files are left out. */
static bool end_run(Ome *ome)
{
    if (ome->run.count == 0 || (ome->named[0] && ome->uuid[0] && strcmp(ome->named, ome->uuid) != 0))
        return true;
    if (ome->run.count > ome->all_planes - ome->metadata->plane_count)
        return viz_fail(ome->world, "its OME metadata lists more planes than its sizes allow");
    ome->metadata->plane_count += ome->run.count;
    return viz_text_append(&ome->metadata->runs, (const char *)&ome->run, sizeof ome->run) ||
           viz_fail_memory(ome->world);
}

static bool is_element(const char *name, const char *local_name)
{
    const char *colon = strrchr(name, ':');
    return strcmp(colon ? colon + 1 : name, local_name) == 0;
}

static void stop_unless(Ome *ome, bool ok)
{
    ome->has_failed |= !ok;
    if (!ok || ome->is_done)
        XML_StopParser(ome->expat, XML_FALSE);
}

static void on_start(void *data, const char *name, const char **attributes)
{
    Ome *ome = data;
    bool is_in_pixels = ome->metadata->kind == VIZ_OME_TIFF;
    const char *uuid = is_element(name, "OME") ? attribute(attributes, "UUID", '\0', "") : NULL;
    if (uuid)
        snprintf(ome->uuid, sizeof ome->uuid, "%s", uuid);
    ome->is_in_uuid = is_element(name, "UUID");
    if (!is_in_pixels && is_element(name, "Pixels"))
        stop_unless(ome, read_pixels(ome, attributes));
    else if (is_in_pixels && is_element(name, "TiffData"))
        stop_unless(ome, begin_run(ome, attributes));
}

static void on_text(void *data, const char *text, int length)
{
    Ome *ome = data;
    size_t used = strlen(ome->named);
    VizWord word = viz_trimmed((VizWord){text, (size_t)length});
    if (ome->is_in_uuid)
        snprintf(ome->named + used, sizeof ome->named - used, "%.*s", (int)word.length, word.text);
}

/* The first image that has planes in this file is the one that is read. */
static void on_end(void *data, const char *name)
{
    Ome *ome = data;
    ome->is_in_uuid = false;
    if (ome->metadata->kind != VIZ_OME_TIFF || ome->has_failed || ome->is_done)
        return;
    if (is_element(name, "TiffData")) {
        stop_unless(ome, end_run(ome));
    } else if (is_element(name, "Pixels")) {
        bool ok = ome->has_runs || (begin_run(ome, (const char *[]){NULL}) && end_run(ome));
        ome->is_done = ome->metadata->plane_count > 0;
        ome->metadata->kind = ome->is_done ? VIZ_OME_TIFF : VIZ_PLAIN_TIFF;
        ome->has_runs = false;
        stop_unless(ome, ok);
    }
}

static int compare_directories(const void *a, const void *b)
{
    int64_t difference = ((const VizPlaneRun *)a)->directory - ((const VizPlaneRun *)b)->directory;
    return (difference > 0) - (difference < 0);
}

bool viz_read_ome(const VizTiffFile *tiff, const char *description, VizTiffMetadata *metadata)
{
    /* An entity could make a small file fill the memory. */
    if (strstr(description, "<!ENTITY"))
        return viz_fail(tiff->world, "its OME metadata declares an entity");
    /* Some writers declare UTF-8, and use their system's code page. */
    XML_Parser expat = XML_ParserCreate(viz_is_utf8(description) ? "UTF-8" : "ISO-8859-1");
    Ome ome = {.world = tiff->world, .metadata = metadata, .expat = expat, .samples = 1};
    if (!ome.expat)
        return viz_fail_memory(tiff->world);
    tiff->library->get(tiff->tiff, TIFFTAG_SAMPLESPERPIXEL, &ome.samples);
    XML_SetUserData(ome.expat, &ome);
    XML_SetElementHandler(ome.expat, on_start, on_end);
    XML_SetCharacterDataHandler(ome.expat, on_text);
    const char *xml = description + strcspn(description, "<");
    if (XML_Parse(expat, xml, (int)strnlen(xml, INT32_MAX), true) != XML_STATUS_OK && !ome.is_done && !ome.has_failed)
        ome.has_failed =
            !viz_fail(tiff->world, "its OME metadata is not valid XML: %s", XML_ErrorString(XML_GetErrorCode(expat)));
    XML_ParserFree(ome.expat);
    if (!ome.is_done)
        metadata->kind = VIZ_PLAIN_TIFF;
    else if (metadata->runs.length)
        qsort(metadata->runs.bytes, metadata->runs.length / sizeof(VizPlaneRun), sizeof(VizPlaneRun),
              compare_directories);
    return !ome.has_failed;
}

static int compare_with_run(const void *directory, const void *member)
{
    const VizPlaneRun *run = member;
    int64_t within = *(const int64_t *)directory - run->directory;
    return within < 0 ? -1 : within >= run->count;
}

int64_t viz_ome_plane(const VizTiffMetadata *metadata, int64_t directory)
{
    const VizPlaneRun *run =
        bsearch(&directory, metadata->runs.bytes, metadata->runs.length / sizeof *run, sizeof *run, compare_with_run);
    return run ? run->plane + directory - run->directory : -1;
}
