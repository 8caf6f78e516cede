/* A table in CSV. A column's type is the first that the reader would take all its cells as. */
#include "info/info.h"
#include "io/csv.h"
#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>

/* A cell that suits one type of number suits the later ones. */
typedef enum { INT, LONG, REAL, BOOL, STRING, UNREADABLE } Type;
static const char *const type_names[] = {"int", "long", "real", "bool", "string", "text that is not UTF-8"};

typedef struct {
    const char *name;
    Type number; /* beyond REAL once a cell is none */
    bool has_non_bool, has_bad_text;
    VizCsvDecimals decimals;
    VizArray *values; /* as doubles */
} Column;

typedef struct {
    VizWorld *world;
    VizCsvRows rows;
    VizText header;
    VizCsvNames names;   /* in `header` */
    VizCsvContent first; /* what the first row holds */
    Column *columns;
    int64_t width, length;
} Table;

static bool take_cell(Table *table, Column *column, const char *cell)
{
    static const VizSampleType stored[] = {[INT] = VIZ_INT32, [LONG] = VIZ_INT64, [REAL] = VIZ_DOUBLE};
    VizScalar value;
    while (column->number <= REAL &&
           !viz_csv_read_number(table->world, &table->rows, &column->decimals, cell, &value, stored[column->number], 0))
        column->number++;
    column->has_non_bool = column->has_non_bool || !viz_parse_bool(cell, &(VizScalar){0});
    if (column->number > REAL) {
        column->has_bad_text = column->has_bad_text || !viz_is_utf8(cell);
        return true;
    }
    if (!viz_array_resize(column->values, table->length + 1))
        return false;
    ((double *)column->values->data)[table->length] = viz_sample_as_double(&value, stored[column->number], 0);
    return true;
}

static bool read_columns(Table *table)
{
    VizCsvRows *rows = &table->rows;
    char *name = table->header.bytes;
    for (int64_t i = 0; i < table->width; i++, name = viz_csv_next_cell(name)) {
        table->columns[i] = (Column){name, .values = viz_array_empty(table->world, VIZ_DOUBLE, 1)};
        if (!table->columns[i].values)
            return false;
    }
    while (rows->next < rows->end) {
        if (!viz_csv_next_row(table->world, rows))
            return false;
        if (rows->is_blank && !rows->has_quotes)
            continue;
        if (!viz_csv_check_count(table->world, rows, table->width))
            return false;
        char *cell = rows->cells.bytes;
        for (int64_t i = 0; i < table->width; i++, cell = viz_csv_next_cell(cell))
            if (!take_cell(table, &table->columns[i], cell))
                return false;
        table->length++;
    }
    return true;
}

/* The columns that are read together must agree on a decimal mark, which one of them makes certain. */
static void settle_marks(Table *table)
{
    char mark = '\0';
    for (Column *column = table->columns; !mark && column < table->columns + table->width; column++)
        if (column->number <= REAL && column->decimals.is_certain)
            mark = column->decimals.mark;
    for (Column *column = table->columns; column < table->columns + table->width; column++)
        if (column->decimals.mark && column->decimals.mark != mark)
            column->number = STRING;
}

static Type type_of(const Column *column)
{
    return column->number <= REAL  ? column->number
           : !column->has_non_bool ? BOOL
           : column->has_bad_text  ? UNREADABLE
                                   : STRING;
}

static bool is_identifier(const char *name)
{
    for (const char *at = name; *at; at++)
        if (!isalnum((unsigned char)*at) && *at != '_')
            return false;
    return isalpha((unsigned char)*name);
}

static bool is_keyword(const char *name)
{
    static const char keywords[] =
        " auto bool break const continue create_array create_collection die else false field foreach function identity"
        " if image import in inf initialize initially input int kernel load_image load_sequence long main mat2 mat3"
        " mat4 mesh nan new output print real return stabilize strand string struct tensor true update vec2 vec3 vec4"
        " where while zeros ";
    char word[32];
    return snprintf(word, sizeof word, " %s ", name) < (int)sizeof word && strstr(keywords, word);
}

/* The reader takes a name in another case, so a capital makes a member of a keyword. */
static bool is_member(const Table *table, const Column *column)
{
    if (!is_identifier(column->name) || type_of(column) == UNREADABLE)
        return false;
    bool is_repeated;
    viz_csv_find_name(&table->names, column->name, is_keyword(column->name), &is_repeated);
    return !is_repeated;
}

static void report_sequence(const Table *table, const VizInputFile *file)
{
    if (viz_is_csv(file))
        report_sequence_input(VIZ_DOUBLE, table->width);
    else
        report_line("note", "to read it as a sequence, give it the extension .csv");
}

static void report_struct(const Table *table)
{
    report_label("read with");
    printf("struct Row {");
    int members = 0;
    for (const Column *column = table->columns; column < table->columns + table->width; column++)
        if (is_member(table, column) && members++ < MOST_MEMBERS)
            printf(" %s %c%s;", type_names[type_of(column)],
                   is_keyword(column->name) ? toupper(*column->name) : *column->name, column->name + 1);
    printf(" } input Row[] rows;\n");
}

static void report_named(const Table *table, const VizInputFile *file)
{
    int64_t named = 0, members = 0, numeric = 0;
    for (const Column *column = table->columns; column < table->columns + table->width; column++) {
        Type type = type_of(column);
        numeric += type <= REAL;
        if (!*column->name)
            continue;
        named++;
        members += is_member(table, column);
        report_label("column");
        report_name(column->name);
        printf(": %s%s", type_names[type], type <= REAL ? ", " : "\n");
        if (type <= REAL)
            report_range(column->values);
    }
    report_line("rows", "%" PRId64, table->length);
    if (members < named && numeric == table->width && table->length > 0 && table->first == VIZ_CSV_WORDS)
        report_sequence(table, file);
    else if (members < named)
        report_line("note", "a struct can hold only columns in UTF-8 whose names are distinct identifiers");
    if (members > MOST_MEMBERS)
        report_line("note", "a struct has at most %d members, so declare the columns that you need", MOST_MEMBERS);
    if (members > 0)
        report_struct(table);
}

static bool describe_named(Table *table, const VizInputFile *file)
{
    table->columns = calloc((size_t)table->width, sizeof *table->columns);
    if (!table->columns)
        return viz_fail_memory(table->world);
    bool ok = viz_csv_sort_names(table->world, &table->rows, &table->names);
    table->header = table->rows.cells;
    table->rows.cells = (VizText){0};
    ok = ok && read_columns(table);
    if (ok) {
        settle_marks(table);
        report_named(table, file);
    }
    for (int64_t i = 0; i < table->width; i++)
        viz_array_release(table->columns[i].values);
    free(table->columns);
    free(table->names.sorted);
    viz_text_free(&table->header);
    return ok;
}

static bool describe_plain(const Table *table, const VizInputFile *file)
{
    VizPort port = {.kind = VIZ_SEQUENCE, .scalar = VIZ_REAL, .stored = VIZ_DOUBLE, .width = (int)table->width};
    VizScalar values;
    if (!viz_csv_read(table->world, file, &port, &values))
        return false;
    report_line("columns", "%d, with no names", port.width);
    report_line("rows", "%" PRId64, values.array->length);
    report_label("range");
    report_range(values.array);
    report_sequence(table, file);
    viz_array_release(values.array);
    return true;
}

bool describe_table(VizWorld *world, const VizInputFile *file)
{
    Table table = {.world = world};
    char *text = viz_csv_open_rows(world, file, &table.rows);
    bool ok = text && viz_csv_find_table(world, &table.rows, NULL) &&
              (table.rows.count > 0 || viz_fail(world, "it is empty"));
    if (ok) {
        table.width = table.rows.count;
        table.first = viz_csv_content(&table.rows, NULL);
        ok = table.first == VIZ_CSV_DATA ? describe_plain(&table, file) : describe_named(&table, file);
    }
    viz_text_free(&table.rows.cells);
    free(text);
    return ok;
}
