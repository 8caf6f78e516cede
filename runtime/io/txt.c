/* Text files of numbers, with a line for each slice of the last axis. */
#include "data/text.h"
#include "io/format.h"
#include "io/words.h"
#include <ctype.h>
#include <inttypes.h>
#include <string.h>

static bool recognises(const VizFileStart *start)
{
    for (size_t i = 0; i < start->count; i++)
        if ((unsigned char)start->bytes[i] < ' ' && !isspace(start->bytes[i]))
            return false;
    return !start->wants_mesh;
}

/* Numbers are kept as integers, which a double might round, until one is not. */
static bool append_number(VizWorld *world, VizArray **numbers, const VizWords *words)
{
    int64_t index = (*numbers)->length;
    if (!viz_array_resize(*numbers, index + 1))
        return false;
    if (viz_parse_number(words->word, (*numbers)->data, (*numbers)->type, index))
        return true;
    *numbers = viz_array_cast(world, *numbers, VIZ_DOUBLE);
    return *numbers && (viz_parse_number(words->word, (*numbers)->data, VIZ_DOUBLE, index) ||
                        viz_fail(world, "line %" PRId64 ": '%.40s' is not a number", words->line + 1, words->word));
}

/* What lies between a file's numbers. */
typedef struct {
    bool is_tsv, has_points;
    bool has_bare_comma, lacks_comma; /* in the present line */
    int64_t mixed_line;               /* the first that has both, from 1; or 0 */
} Gaps;

/* To pass an empty cell would move the later numbers of its line to the wrong columns. */
static bool check_gap(VizWorld *world, Gaps *gaps, const VizWords *words, bool is_first)
{
    gaps->has_points = gaps->has_points || strchr(words->word, '.');
    gaps->has_bare_comma = !is_first && (gaps->has_bare_comma || (!words->tabs && !words->spaces));
    gaps->lacks_comma = !is_first && (gaps->lacks_comma || !words->commas);
    if (gaps->has_bare_comma && gaps->lacks_comma && !gaps->mixed_line)
        gaps->mixed_line = words->line + 1;
    return (gaps->is_tsv && words->tabs ? words->tabs : words->commas) <= !is_first ||
           viz_fail(world, "line %" PRId64 " has an empty cell; write nan for a missing number", words->line + 1);
}

static bool read_txt(VizWorld *world, const VizInputFile *file, const VizWanted *wanted, VizContents *contents)
{
    contents->numbers = viz_array_empty(world, VIZ_INT64, 1);
    if (!contents->numbers)
        return false;
    char start[4] = "";
    VizScanner text = viz_text_scanner(world, start, fread(start, 1, sizeof start - 1, file->stream));
    viz_skip_byte_order_mark(&text);
    fseeko(file->stream, text.next - start, SEEK_SET);
    VizWords words = {.stream = file->stream};
    Gaps gaps = {.is_tsv = viz_format_of_name(file->path) == &viz_tsv_format};
    int64_t rows = 0, columns = wanted->components;
    for (bool more = viz_next_word(&words); more; rows++) {
        int64_t line = words.line, count = 0;
        for (; more && words.line == line; more = viz_next_word(&words), count++)
            if (!append_number(world, &contents->numbers, &words) || !check_gap(world, &gaps, &words, count == 0))
                return false;
        if (rows > 0 && count != columns)
            return viz_fail(world, "line %" PRId64 " has %" PRId64 " numbers, but the lines before it have %" PRId64,
                            line + 1, count, columns);
        columns = count;
    }
    if (gaps.mixed_line && !gaps.has_points)
        return viz_fail(
            world, "line %" PRId64 " seems to have decimal commas; write points, or for a sequence, name the file .csv",
            gaps.mixed_line);
    if (rows == 0 && !wanted->is_sequence)
        return viz_fail(world, "it is empty");
    contents->axis_count = 2;
    contents->sizes[0] = columns;
    contents->sizes[1] = rows;
    return viz_match_axes(world, contents, wanted);
}

static bool append_sample(VizText *line, const VizRaster *raster, int64_t index)
{
    VizScalar value = viz_sample_load(raster->data, raster->type, index);
    if (viz_sample_is_real(raster->type))
        return viz_text_real(line, value.real, raster->type);
    char digits[VIZ_WORD_BYTES];
    snprintf(digits, sizeof digits, raster->type == VIZ_UINT64 ? "%" PRIu64 : "%" PRId64, value.integer);
    return viz_text_append(line, digits, strlen(digits));
}

static bool write_txt(VizWorld *world, FILE *stream, const VizRaster *raster)
{
    int64_t count = viz_raster_count(raster) * raster->width;
    int64_t columns = count ? count / raster->sizes[raster->axis_count - 1] : 0;
    VizText line = {0};
    bool ok = true;
    for (int64_t first = 0; ok && first < count && !ferror(stream); first += columns) {
        line.length = 0;
        for (int64_t i = 0; ok && i < columns; i++)
            ok = append_sample(&line, raster, first + i) && viz_text_append(&line, i + 1 < columns ? " " : "\n", 1);
        if (ok)
            fwrite(line.bytes, 1, line.length, stream);
    }
    viz_text_free(&line);
    return ok || viz_fail_memory(world);
}

const VizFormat viz_txt_format = {
    .extension = ".txt",
    .recognises = recognises,
    .read = read_txt,
    .holds_empty = true,
    .has_plain_axes = true,
    .write = write_txt,
};
