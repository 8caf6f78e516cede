#include "io/series.h"
#include "io/payload.h"
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { WIDEST_NUMBER = 20 };

typedef struct {
    VizWorld *world;
    const VizInputFile *header;
    const VizSeries *series;
    VizReadPart *read;
    void *context;
} Reader;

static void copy_name(char name[PATH_MAX], VizWord word)
{
    snprintf(name, PATH_MAX, "%.*s", (int)word.length, word.text);
    viz_use_slashes(name);
}

void viz_name_series(VizSeries *series, VizWord name)
{
    series->storage = VIZ_ONE_FILE;
    series->count = 1;
    copy_name(series->name, name);
}

/* A pattern goes to printf, with one int. */
static bool is_safe_pattern(const char *mark)
{
    return !strchr(mark + 1, '%') && strtol(mark + 1, NULL, 10) <= WIDEST_NUMBER;
}

const char *viz_after_pattern(const VizSeries *series)
{
    const char *mark = strchr(series->name, '%');
    if (!mark || mark[1 + strspn(mark + 1, "0123456789")] != 'd')
        return NULL;
    const char *end = mark + strcspn(mark, " \t");
    return *end || is_safe_pattern(mark) ? end : NULL;
}

bool viz_number_series(VizWorld *world, VizSeries *series, int32_t first, int32_t step)
{
    series->name[viz_after_pattern(series) - series->name] = '\0';
    series->storage = VIZ_NUMBERED;
    series->first = first;
    series->step = step;
    if (!is_safe_pattern(strchr(series->name, '%')))
        return viz_fail(world, "a pattern of data files takes a single, short %%d");
    return step != 0 || viz_fail(world, "its data files are numbered with a step of 0");
}

/* `list` holds the lines that are yet to come. */
static bool name_part(const Reader *reader, int64_t index, VizScanner *list, char name[PATH_MAX], int64_t *skip)
{
    const VizSeries *series = reader->series;
    if (series->storage == VIZ_NUMBERED)
        snprintf(name, PATH_MAX, series->name, (int)(series->first + index * series->step));
    else if (series->storage == VIZ_ONE_FILE)
        memcpy(name, series->name, PATH_MAX);
    else if (!viz_skip_blanks(list))
        return viz_fail(reader->world, "it lists %" PRId64 " data files, and needs %" PRId64, index, series->count);
    else if (series->lists_skips && !viz_scan_numbers(list, skip, VIZ_INT64, 1))
        return viz_fail_within(reader->world, "the skip of data file %" PRId64, index + 1);
    else
        copy_name(name, viz_trimmed(viz_scan_line(list)));
    return true;
}

/* Consumes `part`. The first one makes `*whole`. */
static bool join_part(VizArray **whole, VizArray *part, int64_t index, int64_t part_count)
{
    if (part_count == 1) {
        *whole = part;
        return true;
    }
    if (index == 0)
        *whole = viz_new_numbers(part->handle.world, part->type, part->length * part_count);
    size_t bytes = (size_t)part->length * viz_sample_bytes(part->type);
    if (*whole)
        memcpy((char *)(*whole)->data + (size_t)index * bytes, part->data, bytes);
    viz_array_release(part);
    return *whole;
}

static bool visit_parts(const Reader *reader, VizArray **whole)
{
    const VizSeries *series = reader->series;
    if (series->storage == VIZ_ATTACHED)
        return reader->read(reader->context, reader->header, 0, whole);
    VizScanner list = series->list;
    for (int64_t index = 0; index < series->count; index++) {
        char name[PATH_MAX], path[PATH_MAX];
        int64_t skip = 0;
        VizInputFile file;
        VizArray *part = NULL;
        if (!name_part(reader, index, &list, name, &skip))
            return false;
        bool ok = viz_open_beside(reader->world, reader->header, name, path, &file);
        if (ok) {
            ok = reader->read(reader->context, &file, skip, whole ? &part : NULL);
            fclose(file.stream);
        }
        if (!ok || (whole && !join_part(whole, part, index, series->count)))
            return viz_fail_within(reader->world, "data file %s", path);
    }
    return true;
}

VizArray *viz_read_series(VizWorld *world, const VizInputFile *header, const VizSeries *series, VizReadPart *read,
                          void *context)
{
    Reader reader = {world, header, series, read, context};
    VizArray *whole = NULL;
    if (visit_parts(&reader, NULL) && visit_parts(&reader, &whole))
        return whole;
    viz_array_release(whole);
    return NULL;
}
