/* The files that a detached NRRD header names. Teem counts them one by one, which for some ranges never ends. */
#include "io/nrrd.h"
#include <inttypes.h>
#include <string.h>

static bool starts_with_word(const char *value, const char *word)
{
    return strcspn(value, " \t") == strlen(word) && strncmp(value, word, strlen(word)) == 0;
}

bool viz_nrrd_lists_files(const char *value)
{
    return starts_with_word(value, "LIST") || starts_with_word(value, "SKIPLIST");
}

/* `rest` may say how many axes each file has. With all of them, the files share out the last. */
static bool check_count(VizScanner *rest, const Nrrd *nrrd, int64_t count)
{
    int32_t axes_in_file = (int32_t)nrrd->dim - 1;
    if (viz_skip_blanks(rest) &&
        (!viz_scan_numbers(rest, &axes_in_file, VIZ_INT32, 1) || axes_in_file < 1 || axes_in_file > (int32_t)nrrd->dim))
        return viz_fail(rest->world, "the dimension of its data files must be from 1 to %u", nrrd->dim);
    size_t needed = 1, slices = nrrd->axis[nrrd->dim - 1].size;
    if (axes_in_file == (int32_t)nrrd->dim)
        return (count > 0 && slices % (size_t)count == 0) ||
               viz_fail(rest->world, "it names %" PRId64 " data files, which cannot share %zu slices evenly", count,
                        slices);
    for (unsigned axis = (unsigned)axes_in_file; axis < nrrd->dim; axis++)
        needed *= nrrd->axis[axis].size;
    return needed == (size_t)count ||
           viz_fail(rest->world, "it names %" PRId64 " data files, and needs %zu", count, needed);
}

static bool plan_list(VizWorld *world, const char *value, VizNrrdHeader *header)
{
    VizSeries *files = &header->files;
    VizScanner words = viz_text_scanner(world, value, strlen(value));
    files->storage = VIZ_LISTED;
    files->lists_skips = viz_word_is(viz_scan_word(&words), "SKIPLIST");
    files->list = viz_text_scanner(world, header->list, strlen(header->list));
    files->count = 0;
    for (VizScanner lines = files->list; viz_skip_blanks(&lines); viz_scan_line(&lines))
        files->count++;
    return check_count(&words, header->nrrd, files->count);
}

static bool plan_numbered(VizWorld *world, const char *range, VizNrrdHeader *header)
{
    VizScanner words = viz_text_scanner(world, range, strlen(range));
    int32_t numbers[3];
    if (!viz_scan_numbers(&words, numbers, VIZ_INT32, 3))
        return viz_fail(world, "a pattern of data files is followed by the first number, the last, and the step");
    int32_t first = numbers[0], step = numbers[2];
    int64_t span = (int64_t)numbers[1] - first;
    if (!viz_number_series(world, &header->files, first, step))
        return false;
    header->files.count = span * step < 0 ? 0 : span / step + 1;
    return check_count(&words, header->nrrd, header->files.count);
}

bool viz_nrrd_plan_files(VizWorld *world, const char *value, VizNrrdHeader *header)
{
    if (viz_nrrd_lists_files(value))
        return plan_list(world, value, header);
    if (!*value)
        return viz_fail(world, "the data file has no name");
    viz_name_series(&header->files, (VizWord){value, strlen(value)});
    /* With nothing after it, a name such as 50%dose.raw is no pattern. */
    const char *range = viz_after_pattern(&header->files);
    return !range || !*range || plan_numbered(world, value + (range - header->files.name), header);
}
