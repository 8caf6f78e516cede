/* A table in CSV. Its header is found from its shape, and a column's type is the first that the reader takes it as. */
#include "info/info.h"
#include "io/csv.h"
#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>

enum { SURVEYED_BYTES = 1 << 20, SURVEYED_ROWS = 200 };

typedef struct {
    const char *name;
    VizScalarKind scalar;
    VizSampleType stored;
} ColumnType;

static const ColumnType column_types[] = {
    {"int", VIZ_INTEGER, VIZ_INT32}, {"long", VIZ_INTEGER, VIZ_INT64},  {"real", VIZ_REAL, VIZ_DOUBLE},
    {"bool", VIZ_BOOL, VIZ_UINT8},   {"string", VIZ_STRING, VIZ_INT32},
};

static bool is_numeric(const ColumnType *type)
{
    return type->scalar == VIZ_INTEGER || type->scalar == VIZ_REAL;
}

typedef struct {
    const char *start;
    char separator;
    int64_t cells, rows;
} Run;

static int64_t filled_cells(const VizCsvRows *rows)
{
    int64_t count = 0;
    char *cell = rows->cells.bytes;
    for (int64_t i = 0; i < rows->count; i++, cell = viz_csv_next_cell(cell))
        count += *cell != '\0';
    return count;
}

/* The longest run of rows with as many cells as each other, from the first that is over half filled. A title has few.
 */
static Run longest_run(VizWorld *world, VizCsvRows *rows, const char *text, char separator)
{
    Run best = {text, separator, 0, 0}, run = best;
    rows->next = text;
    rows->separator = separator;
    for (int seen = 0; seen < SURVEYED_ROWS; seen++) {
        const char *start = rows->next;
        if (!viz_csv_next_row(world, rows) || !rows->count)
            break;
        if (rows->is_blank)
            continue;
        if (rows->count == run.cells)
            run.rows++;
        else if (2 * filled_cells(rows) > rows->count)
            run = (Run){start, separator, rows->count, 1};
        if (run.rows > best.rows || (run.rows == best.rows && run.cells > best.cells))
            best = run;
    }
    return best;
}

/* Leaves it in `rows`. A separator that gives several columns wins, and then the one that most rows agree on. */
static bool find_header(VizWorld *world, VizCsvRows *rows, const char *text)
{
    Run best = {text, ',', 0, 0};
    for (const char *separator = viz_csv_separators; *separator; separator++) {
        Run run = longest_run(world, rows, text, *separator);
        if ((run.cells > 1) != (best.cells > 1) ? run.cells > 1 : run.rows > best.rows)
            best = run;
    }
    rows->next = best.start;
    rows->separator = best.separator;
    return viz_csv_next_row(world, rows) && (rows->count > 0 || viz_fail(world, "it is empty"));
}

static VizArray *read_as(VizWorld *world, const VizInputFile *file, const VizPort *port)
{
    VizScalar array;
    return viz_csv_read(world, file, port, &array) ? array.array : NULL;
}

/* The type, or NULL after a message. */
static const ColumnType *report_column(VizWorld *world, const VizInputFile *file, const char *name, int64_t *length)
{
    for (const ColumnType *type = column_types; type < column_types + sizeof column_types / sizeof *type; type++) {
        VizPort table = {.kind = VIZ_TABLE,
                         .width = 1,
                         .member_count = 1,
                         .members = &(VizPort){.scalar = type->scalar, .stored = type->stored, .width = 1},
                         .columns = &(VizTableColumn){.name = name}};
        VizArray *values = read_as(world, file, &table);
        if (!values)
            continue;
        report_label("column");
        report_name(name);
        printf(": %s%s", type->name, is_numeric(type) ? ", " : "\n");
        if (is_numeric(type))
            report_range(values);
        *length = values->length;
        viz_array_release(values);
        return type;
    }
    return NULL;
}

static bool is_identifier(const char *name)
{
    for (const char *at = name; *at; at++)
        if (!isalnum((unsigned char)*at) && *at != '_')
            return false;
    return isalpha((unsigned char)*name);
}

static bool describe_columns(VizWorld *world, const VizInputFile *file, const VizCsvRows *header, FILE *members)
{
    int64_t length = 0, unnamed = 0, numeric = 0;
    char *name = header->cells.bytes;
    for (int64_t i = 0; i < header->count; i++, name = viz_csv_next_cell(name)) {
        if (!*name)
            continue;
        const ColumnType *type = report_column(world, file, name, &length);
        if (!type)
            return false;
        if (is_identifier(name))
            fprintf(members, " %s %s;", type->name, name);
        else
            unnamed++;
        numeric += is_numeric(type);
    }
    report_line("rows", "%" PRId64, length);
    if (unnamed > 0 && numeric == header->count)
        report_sequence_input(VIZ_DOUBLE, header->count);
    else if (unnamed > 0)
        report_line("note", "a struct can hold only the columns whose names are identifiers; rename the others");
    return true;
}

static bool describe_named(VizWorld *world, const VizInputFile *file, const VizCsvRows *header)
{
    char *members = NULL;
    size_t length = 0;
    FILE *text = open_memstream(&members, &length);
    if (!text)
        return viz_fail_memory(world);
    bool ok = describe_columns(world, file, header, text);
    ok = (fclose(text) == 0 || viz_fail_memory(world)) && ok;
    if (ok && length > 0)
        report_line("read with", "struct Row {%s } input Row[] rows;", members);
    free(members);
    return ok;
}

static bool describe_plain(VizWorld *world, const VizInputFile *file, const VizPort *port)
{
    VizArray *values = read_as(world, file, port);
    if (!values)
        return false;
    report_line("columns", "%d, with no names", port->width);
    report_line("rows", "%" PRId64, values->length);
    report_label("range");
    report_range(values);
    report_sequence_input(VIZ_DOUBLE, port->width);
    viz_array_release(values);
    return true;
}

bool describe_table(VizWorld *world, const VizInputFile *file)
{
    VizCsvRows header;
    char *bytes = viz_csv_open_rows(world, file, SURVEYED_BYTES, &header);
    if (!bytes)
        return false;
    bool ok = find_header(world, &header, header.next);
    VizPort plain = {.kind = VIZ_SEQUENCE, .scalar = VIZ_REAL, .stored = VIZ_DOUBLE, .width = (int)header.count};
    ok = ok && (viz_csv_holds_data(&header, &plain) ? describe_plain(world, file, &plain)
                                                    : describe_named(world, file, &header));
    viz_text_free(&header.cells);
    free(bytes);
    return ok;
}
