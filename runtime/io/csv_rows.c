/* Cutting text into rows and cells, by RFC 4180, with any line ending. */
#include "io/csv.h"
#include <inttypes.h>
#include <string.h>

char *viz_csv_next_cell(char *cell)
{
    return cell + strlen(cell) + 1;
}

/* The length of the blank that starts at `at`, or 0. Text from the web has no-break spaces. */
static int blank_bytes(const VizCsvRows *rows, const char *at)
{
    if (rows->end - at >= 2 && memcmp(at, "\xC2\xA0", 2) == 0)
        return 2;
    return at < rows->end && *at != rows->separator && (*at == ' ' || *at == '\t');
}

static void skip_blanks(VizCsvRows *rows)
{
    for (int bytes; (bytes = blank_bytes(rows, rows->next));)
        rows->next += bytes;
}

static bool is_at_cell_end(const VizCsvRows *rows)
{
    return rows->next == rows->end || *rows->next == rows->separator || *rows->next == '\n' || *rows->next == '\r';
}

/* Passes one byte, and counts the line that it ends. */
static char take(VizCsvRows *rows)
{
    char byte = *rows->next++;
    rows->next_line += byte == '\n' || (byte == '\r' && (rows->next == rows->end || *rows->next != '\n'));
    return byte;
}

static bool read_bare_cell(VizWorld *world, VizCsvRows *rows)
{
    const char *first = rows->next, *last = first + strcspn(first, rows->cell_ends);
    rows->next = last;
    while (last > first && (blank_bytes(rows, last - 1) == 1 || (last - first > 1 && blank_bytes(rows, last - 2) == 2)))
        last -= blank_bytes(rows, last - 1) == 1 ? 1 : 2;
    /* The byte after the cell makes room for its terminator. */
    if (!viz_text_append(&rows->cells, first, (size_t)(last - first) + 1))
        return viz_fail_memory(world);
    rows->cells.bytes[rows->cells.length - 1] = '\0';
    return true;
}

static bool read_quoted_cell(VizWorld *world, VizCsvRows *rows)
{
    int64_t line = rows->next_line;
    rows->has_quotes = true;
    for (rows->next++; rows->next < rows->end;) {
        char byte = take(rows);
        if (byte == '"' && (rows->next == rows->end || *rows->next != '"')) {
            skip_blanks(rows);
            return is_at_cell_end(rows) ||
                   viz_fail(world,
                            "line %" PRId64 ": a quoted cell goes on after its closing quote; a quote within one is "
                            "written twice",
                            line);
        }
        rows->next += byte == '"';
        if (!viz_text_append(&rows->cells, &byte, 1))
            return viz_fail_memory(world);
    }
    return viz_fail(world, "line %" PRId64 ": a quote is never closed", line);
}

bool viz_csv_next_row(VizWorld *world, VizCsvRows *rows)
{
    rows->line = rows->next_line;
    rows->cells.length = 0;
    rows->count = 0;
    rows->has_quotes = false;
    memcpy(rows->cell_ends, (char[]){rows->separator, '\n', '\r', '\0'}, sizeof rows->cell_ends);
    for (bool has_more = rows->next < rows->end; has_more; rows->count++) {
        skip_blanks(rows);
        bool is_quoted = rows->next < rows->end && *rows->next == '"';
        if (!(is_quoted ? read_quoted_cell(world, rows) : read_bare_cell(world, rows)))
            return false;
        if (is_quoted && !viz_text_append(&rows->cells, "", 1))
            return viz_fail_memory(world);
        char ending = rows->next < rows->end ? take(rows) : '\n';
        if (ending == '\r' && rows->next < rows->end && *rows->next == '\n')
            take(rows);
        has_more = ending == rows->separator;
    }
    rows->is_blank = rows->cells.length == (size_t)rows->count;
    return true;
}

bool viz_csv_check_count(VizWorld *world, const VizCsvRows *rows, int64_t count)
{
    /* Each empty cell at the end is one more terminator. */
    bool fits = rows->count >= count;
    for (int64_t extra = 1; fits && extra <= rows->count - count; extra++)
        fits = count > 0 && !rows->cells.bytes[rows->cells.length - 1 - (size_t)extra];
    return fits || viz_fail(world, "line %" PRId64 " has %" PRId64 " cells, but the table has %" PRId64 " columns",
                            rows->line, rows->count, count);
}
