/* Tables and sequences as CSV: a line of names, and then a line for each element. */
#include "io/csv.h"
#include "io/words.h"
#include <inttypes.h>
#include <string.h>

const char *viz_csv_plain_name(int column, int width, char name[VIZ_PLAIN_NAME_BYTES])
{
    snprintf(name, VIZ_PLAIN_NAME_BYTES, "value_%d", column);
    return width == 1 ? "value" : name;
}

bool viz_csv_needs_apostrophe(const char *text)
{
    char first = text[strspn(text, "'")];
    return first && strchr("=+-@\t\r", first);
}

static bool accepts(VizWorld *world, const VizRaster *raster)
{
    return !raster->is_grid ||
           viz_fail(world, "a CSV file holds a sequence, and this is an image or a grid; .txt holds those");
}

/* Quotes guard against any separator that a reader may try, and keep blanks and an empty text. */
static void write_string(FILE *stream, const char *text)
{
    bool is_quoted = !*text || strpbrk(text, "\",;|\t\r\n ") || strstr(text, "\xC2\xA0");
    fputs(is_quoted ? "\"" : "", stream);
    fputs(viz_csv_needs_apostrophe(text) ? "'" : "", stream);
    for (; *text; text++) {
        if (*text == '"')
            putc(*text, stream);
        putc(*text, stream);
    }
    fputs(is_quoted ? "\"" : "", stream);
}

static void write_number(FILE *stream, VizScalar value, VizSampleType type)
{
    if (viz_sample_is_real(type))
        viz_write_real(stream, value.real, type);
    else
        fprintf(stream, "%" PRId64, value.integer);
}

static bool write_cell(VizWorld *world, FILE *stream, const VizRaster *raster, int64_t row, int column)
{
    if (!raster->table) {
        write_number(stream, viz_sample_load(raster->data, raster->type, row * raster->width + column), raster->type);
        return true;
    }
    VizTableColumn place = raster->table->columns[column];
    const VizPort *member = &raster->table->members[place.member];
    VizScalar value = viz_array_get(raster->members[place.member].array, row, place.component);
    if (member->scalar == VIZ_STRING) {
        const char *text = viz_string(world, value.integer);
        if (!text)
            return false;
        write_string(stream, text);
    } else if (member->scalar == VIZ_BOOL) {
        fputs(value.integer ? "true" : "false", stream);
    } else {
        write_number(stream, value, member->stored);
    }
    return true;
}

static bool write_separated(VizWorld *world, FILE *stream, const VizRaster *raster, char separator)
{
    for (int64_t row = -1; row < raster->sizes[0] && !ferror(stream); row++)
        for (int column = 0; column < raster->width; column++) {
            char plain[VIZ_PLAIN_NAME_BYTES];
            if (row < 0)
                fputs(raster->table ? raster->table->columns[column].name
                                    : viz_csv_plain_name(column, raster->width, plain),
                      stream);
            else if (!write_cell(world, stream, raster, row, column))
                return false;
            putc(column + 1 < raster->width ? separator : '\n', stream);
        }
    return true;
}

static bool write_csv(VizWorld *world, FILE *stream, const VizRaster *raster)
{
    return write_separated(world, stream, raster, ',');
}

static bool write_tsv(VizWorld *world, FILE *stream, const VizRaster *raster)
{
    return write_separated(world, stream, raster, '\t');
}

const VizFormat viz_csv_format = {
    .extension = ".csv", .accepts = accepts, .holds_empty = true, .holds_tables = true, .write = write_csv};
const VizFormat viz_tsv_format = {
    .extension = ".tsv", .accepts = accepts, .holds_empty = true, .holds_tables = true, .write = write_tsv};
