/* Finding a file's separator, its header, and the columns that a program wants. */
#include "io/csv.h"
#include "io/words.h"
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* Instruments write a title and their settings above the header. */
enum { MOST_ROWS_ABOVE = 100, ABSENT = -1, REPEATED = -2 };

/* The first is for a single column, whose cells may then hold a decimal comma. */
const char viz_csv_separators[] = "\t,;|";

static const char *column_name(const VizPort *port, int column, char plain[VIZ_PLAIN_NAME_BYTES])
{
    return port->kind == VIZ_TABLE ? port->columns[column].name : viz_csv_plain_name(column, port->width, plain);
}

static int64_t find_cell(const VizCsvRows *rows, const char *name, int (*compare)(const char *, const char *))
{
    int64_t place = ABSENT;
    char *cell = rows->cells.bytes;
    for (int64_t i = 0; i < rows->count; i++, cell = viz_csv_next_cell(cell))
        if (compare(cell, name) == 0)
            place = place == ABSENT ? i : REPEATED;
    return place;
}

static bool is_column(const VizPort *port, const char *name)
{
    for (int column = 0; port->kind == VIZ_TABLE && column < port->width; column++)
        if (strcmp(port->columns[column].name, name) == 0)
            return true;
    return false;
}

static char *cell_at(const VizCsvRows *rows, int64_t place)
{
    char *cell = rows->cells.bytes;
    for (int64_t i = 0; i < place; i++)
        cell = viz_csv_next_cell(cell);
    return cell;
}

/* Takes the present row as the header, and gives the number of columns found. A name in another case will do, unless it
 * is another column's. */
static int match_columns(const VizCsvRows *rows, const VizPort *port, int64_t *places)
{
    int found = 0;
    for (int column = 0; column < port->width; column++) {
        char plain[VIZ_PLAIN_NAME_BYTES];
        const char *name = column_name(port, column, plain);
        int64_t place = find_cell(rows, name, strcmp);
        if (place == ABSENT) {
            place = find_cell(rows, name, strcasecmp);
            place = place >= 0 && is_column(port, cell_at(rows, place)) ? ABSENT : place;
        }
        places[column] = place;
        found += place != ABSENT;
    }
    return found;
}

typedef struct {
    const char *start;
    int64_t line, cells;
    char separator;
    int found;
} Candidate;

static bool is_better(Candidate a, Candidate b)
{
    if (a.found != b.found)
        return a.found > b.found;
    return a.line != b.line ? a.line < b.line : a.cells > b.cells;
}

static void go_to(VizCsvRows *rows, Candidate candidate)
{
    rows->next = candidate.start;
    rows->next_line = candidate.line;
    rows->separator = candidate.separator;
}

/* The first row that names most of the columns. If no separator gives a row, it is the start, where the cause shows. */
static Candidate find_header(VizWorld *world, VizCsvRows *rows, const VizPort *port, int64_t *places)
{
    Candidate top = {rows->next, rows->next_line, 0, ',', -1}, best = top;
    for (const char *separator = viz_csv_separators; *separator; separator++) {
        Candidate row = top;
        row.separator = *separator;
        go_to(rows, row);
        for (int seen = 0; seen <= MOST_ROWS_ABOVE && viz_csv_next_row(world, rows) && rows->count;) {
            row.cells = rows->count;
            row.found = match_columns(rows, port, places);
            bool has_text = strspn(row.start, "\t,;|\" \r\n") < (size_t)(rows->next - row.start);
            if (has_text && is_better(row, best))
                best = row;
            if (row.found == port->width)
                break;
            seen += has_text;
            row.start = rows->next;
            row.line = rows->next_line;
        }
    }
    return best;
}

static bool refuse_absent(VizWorld *world, const VizCsvRows *rows, const char *name)
{
    viz_fail(world, "there is no column '%s'; line %" PRId64 " has ", name, rows->line);
    char *cell = rows->cells.bytes;
    for (int64_t i = 0; i < rows->count && i < VIZ_ERROR_BYTES; i++, cell = viz_csv_next_cell(cell))
        viz_fail(world, "%s%s'%s'", world->error, i ? ", " : "", cell);
    return false;
}

static bool check_places(VizWorld *world, const VizCsvRows *rows, const VizPort *port, const int64_t *places)
{
    for (int column = 0; column < port->width; column++) {
        char plain[VIZ_PLAIN_NAME_BYTES];
        const char *name = column_name(port, column, plain);
        if (places[column] == ABSENT)
            return refuse_absent(world, rows, name);
        if (places[column] == REPEATED)
            return viz_fail(world, "line %" PRId64 " names the column '%s' twice", rows->line, name);
    }
    return true;
}

bool viz_csv_holds_data(const VizCsvRows *rows, const VizPort *port)
{
    char *cell = rows->cells.bytes, *end;
    for (int64_t i = 0; i < rows->count; i++, cell = viz_csv_next_cell(cell)) {
        (void)strtod(cell, &end);
        bool is_number = end != cell && (!*end || *end == ',');
        if (is_number || (port->scalar == VIZ_BOOL && viz_parse_bool(cell, &(VizScalar){0})))
            return true;
    }
    return false;
}

/* A plain sequence also takes a file with just as many columns, under any names or none. */
static bool take_all_columns(VizWorld *world, VizCsvRows *rows, const VizPort *port, Candidate first, int64_t *places)
{
    if (rows->count != port->width)
        return viz_fail(world,
                        "line %" PRId64 " has %" PRId64 " cells, but an element has %d; to pick columns by name, "
                        "declare a struct",
                        rows->line, rows->count, port->width);
    for (int column = 0; column < port->width; column++)
        places[column] = column;
    if (viz_csv_holds_data(rows, port))
        go_to(rows, first);
    return true;
}

bool viz_csv_read_header(VizWorld *world, VizCsvRows *rows, const VizPort *port, VizCsvHeader *header)
{
    Candidate best = find_header(world, rows, port, header->places);
    go_to(rows, best);
    if (!viz_csv_next_row(world, rows))
        return false;
    header->count = rows->count;
    if (best.found < 0)
        return port->kind != VIZ_TABLE || viz_fail(world, "it is empty, but a table needs a line of column names");
    if (match_columns(rows, port, header->places) < port->width && port->kind != VIZ_TABLE)
        return take_all_columns(world, rows, port, best, header->places);
    return check_places(world, rows, port, header->places);
}
