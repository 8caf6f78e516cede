/* From a CSV file's cells to arrays. */
#include "data/strings.h"
#include "io/csv.h"
#include "io/decimal.h"
#include "io/words.h"
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    VizWorld *world;
    const VizPort *port;
    VizScalar *arrays;
    VizCsvRows rows;
    VizCsvHeader header;
    VizCsvDecimals decimals;
} Reader;

static bool read_cell(Reader *reader, char *cell, VizScalarKind kind, VizArray *array, int64_t index)
{
    VizScalar value;
    if (kind == VIZ_BOOL) {
        if (!viz_parse_bool(cell, &value))
            return viz_fail(reader->world, "'%.60s' is not true or false", cell);
    } else if (kind == VIZ_STRING) {
        if (!viz_is_utf8(cell))
            return viz_fail(reader->world, "the text is not UTF-8; save the file as \"CSV UTF-8\"");
        value.integer = viz_intern(reader->world, cell + (*cell == '\'' && viz_csv_needs_apostrophe(cell)));
    } else {
        return viz_csv_read_number(reader->world, &reader->rows, &reader->decimals, cell, array->data, array->type,
                                   index);
    }
    viz_sample_store(array->data, array->type, index, value);
    return value.integer >= 0;
}

static int array_count(const VizPort *port)
{
    return port->kind == VIZ_TABLE ? port->member_count : 1;
}

static const VizPort *member_of(const VizPort *port, int member)
{
    return port->kind == VIZ_TABLE ? &port->members[member] : port;
}

static VizTableColumn column_of(const VizPort *port, int column)
{
    return port->kind == VIZ_TABLE ? port->columns[column] : (VizTableColumn){.component = column};
}

static bool set_length(Reader *reader, int64_t length)
{
    for (int i = 0; i < array_count(reader->port); i++)
        if (!viz_array_resize(reader->arrays[i].array, length))
            return false;
    return true;
}

/* `cells` has room for as many as the header has. */
static bool read_row(Reader *reader, char **cells)
{
    const VizCsvRows *rows = &reader->rows;
    const VizPort *port = reader->port;
    int64_t row = reader->arrays[0].array->length;
    if (!viz_csv_check_count(reader->world, rows, reader->header.count))
        return false;
    for (int64_t i = 0; i < reader->header.count; i++)
        cells[i] = i ? viz_csv_next_cell(cells[i - 1]) : rows->cells.bytes;
    if (row == INT32_MAX)
        return viz_fail(reader->world, "a sequence must have fewer than 2^31 elements");
    if (!set_length(reader, row + 1))
        return false;
    for (int i = 0; i < port->width; i++) {
        VizTableColumn column = column_of(port, i);
        VizArray *array = reader->arrays[column.member].array;
        if (read_cell(reader, cells[reader->header.places[i]], member_of(port, column.member)->scalar, array,
                      row * array->width + column.component))
            continue;
        if (column.name)
            return viz_fail_within(reader->world, "line %" PRId64 ", column '%s'", rows->line, column.name);
        return viz_fail_within(reader->world, "line %" PRId64, rows->line);
    }
    return true;
}

/* Whether the cells are just the port's columns, in order, and all of numbers. */
static bool has_only_numbers(const Reader *reader)
{
    const VizPort *port = reader->port;
    bool is_so = reader->header.count == port->width;
    for (int i = 0; is_so && i < port->width; i++) {
        VizScalarKind kind = member_of(port, column_of(port, i).member)->scalar;
        is_so = reader->header.places[i] == i && (kind == VIZ_REAL || kind == VIZ_INTEGER);
    }
    return is_so;
}

/* Reads a row of bare numbers straight from the text, once the decimal mark is known to be a point. Any other row is
 * left for read_row, which also tells what is wrong with it. */
static bool take_bare_row(Reader *reader)
{
    VizCsvRows *rows = &reader->rows;
    const VizPort *port = reader->port;
    int64_t row = reader->arrays[0].array->length;
    bool ok = reader->decimals.mark == '.' && reader->decimals.is_certain && row < INT32_MAX;
    const char *next = rows->next;
    ok = ok && set_length(reader, row + 1);
    for (int i = 0; ok && i < port->width; i++) {
        VizTableColumn column = column_of(port, i);
        const VizArray *array = reader->arrays[column.member].array;
        ok = (*next == '-' || (*next >= '0' && *next <= '9')) &&
             (next = viz_scan_decimal(next, array->data, array->type, row * array->width + column.component));
        if (ok && i + 1 == port->width)
            next += *next == '\r';
        ok = ok && *next++ == (i + 1 < port->width ? rows->separator : '\n');
    }
    if (!ok) {
        set_length(reader, row);
        return false;
    }
    rows->next = next;
    rows->next_line++;
    return true;
}

static bool read_rows(Reader *reader)
{
    VizCsvRows *rows = &reader->rows;
    /* Quotes are how a writer tells a row of empty cells from a blank line. */
    bool takes_empty_cells = true;
    for (int i = 0; i < array_count(reader->port); i++) {
        VizScalarKind kind = member_of(reader->port, i)->scalar;
        takes_empty_cells &= kind == VIZ_STRING || kind == VIZ_REAL;
    }
    char **cells = calloc((size_t)reader->header.count + 1, sizeof *cells);
    if (!cells)
        return viz_fail_memory(reader->world);
    bool ok = true, is_numeric = has_only_numbers(reader);
    while (ok && rows->next < rows->end)
        if (!is_numeric || !take_bare_row(reader))
            ok = viz_csv_next_row(reader->world, rows) &&
                 ((rows->is_blank && !(rows->has_quotes && takes_empty_cells)) || read_row(reader, cells));
    free(cells);
    const VizCsvDecimals *decimals = &reader->decimals;
    return ok && (!decimals->mark || decimals->is_certain ||
                  viz_fail(reader->world,
                           "line %" PRId64 ": '%s' could be a fraction or thousands, and no other number "
                           "says which; save the file with commas between cells and decimal points",
                           decimals->line, decimals->example));
}

static bool read_table(Reader *reader)
{
    for (int i = 0; i < array_count(reader->port); i++) {
        const VizPort *member = member_of(reader->port, i);
        reader->arrays[i].array = viz_array_empty(reader->world, member->stored, member->width);
        if (!reader->arrays[i].array)
            return false;
    }
    return viz_csv_read_header(reader->world, &reader->rows, reader->port, &reader->header) && read_rows(reader);
}

bool viz_csv_read(VizWorld *world, const VizInputFile *file, const VizPort *port, VizScalar *arrays)
{
    Reader reader = {.world = world, .port = port, .arrays = arrays};
    memset(arrays, 0, sizeof *arrays * (size_t)array_count(port));
    char *text = viz_csv_open_rows(world, file, &reader.rows);
    reader.header.places = calloc((size_t)port->width, sizeof *reader.header.places);
    bool ok = text && (reader.header.places ? read_table(&reader) : viz_fail_memory(world));
    for (int i = 0; !ok && i < array_count(port); i++)
        viz_array_release(arrays[i].array);
    free(reader.header.places);
    viz_text_free(&reader.rows.cells);
    free(text);
    return ok;
}
