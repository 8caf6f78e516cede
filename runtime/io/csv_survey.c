/* Finding a file's separator, and where its table starts. */
#include "io/csv.h"
#include <ctype.h>
#include <inttypes.h>
#include <string.h>

/* Instruments write a title and their settings above the header. */
enum { MOST_ROWS_ABOVE = 100, SURVEYED_ROWS = 200 };
/* Fewer rows or columns than this may have a pattern by chance. */
enum { LEAST_TELLING = 3 };

/* The first is for a single column, whose cells may then hold a decimal comma. */
static const char separators[] = "\t,;|";

/* Such as #DIV/0! and #NAME?, which stand where a number should. */
static bool is_excel_error(const char *cell)
{
    return cell[0] == '#' && isupper((unsigned char)cell[1]) && !strchr(cell, ' ') &&
           strchr("!?", cell[strlen(cell) - 1]);
}

static bool is_comment(const char *cell)
{
    return cell[0] == '#' && cell[1] && !viz_csv_is_missing(cell) && !is_excel_error(cell);
}

/* Even with thousands separators, which the reader then names. */
static bool looks_like_number(const char *cell, char separator)
{
    bool is_grouped =
        separator != '\t' && strpbrk(cell, "0123456789") && strchr(cell, ',') && !cell[strspn(cell, "+-0123456789.,")];
    return is_grouped || viz_csv_is_number(cell) || is_excel_error(cell);
}

VizCsvContent viz_csv_content(const VizCsvRows *rows, const VizPort *port)
{
    bool has_words = false, has_values = false,
         takes_bools = port && port->kind != VIZ_TABLE && port->scalar == VIZ_BOOL;
    char *cell = rows->cells.bytes;
    if (is_comment(cell))
        return VIZ_CSV_WORDS;
    for (int64_t i = 0; i < rows->count && !(has_words && has_values); i++, cell = viz_csv_next_cell(cell))
        if (looks_like_number(cell, rows->separator) || (takes_bools && viz_parse_bool(cell, &(VizScalar){0})))
            has_values = true;
        else /* Na is sodium. */
            has_words |= !viz_csv_is_missing(cell) || strcmp(cell, "Na") == 0;
    return !has_words ? VIZ_CSV_DATA : has_values ? VIZ_CSV_MIXED : VIZ_CSV_WORDS;
}

/* NumPy writes "# " before the names of the columns. */
static void drop_comment_mark(VizCsvRows *rows)
{
    char *cell = rows->cells.bytes;
    size_t length = is_comment(cell) ? strspn(cell, "# ") : 0;
    rows->cells.length -= length;
    memmove(cell, cell + length, rows->cells.length);
}

/* Rows with as many cells as each other, which may be the table. */
typedef struct {
    const char *start;
    int64_t line, cells, rows;
    char separator;
    VizCsvContent first;
    bool is_comment;   /* the first row is */
    int found;         /* how many of the port's columns that row names */
    bool fits;         /* a row is an element of the port */
    int64_t data_rows; /* that hold nothing else */
} Run;

static int64_t pure_rows(const Run *run)
{
    return run->data_rows == run->rows - (run->first != VIZ_CSV_DATA) ? run->data_rows : 0;
}

static bool is_better(const Run *a, const Run *b)
{
    if (a->found != b->found)
        return a->found > b->found;
    if (a->found > 0)
        return a->line != b->line ? a->line < b->line : a->cells > b->cells;
    if (a->fits != b->fits)
        return a->fits;
    if (pure_rows(a) != pure_rows(b))
        return pure_rows(a) > pure_rows(b);
    if ((a->cells > 1) != (b->cells > 1))
        return a->cells > 1;
    return a->rows != b->rows ? a->rows > b->rows : a->cells > b->cells;
}

static void go_to(VizCsvRows *rows, const Run *run)
{
    rows->next = run->start;
    rows->next_line = run->line;
    rows->separator = run->separator;
}

/* The run that would start with the present row. */
static Run run_from(const VizCsvRows *rows, const char *start, const VizPort *port)
{
    const char *cell = rows->cells.bytes;
    Run run = {start,
               rows->line,
               rows->count,
               1,
               rows->separator,
               viz_csv_content(rows, port),
               .is_comment = is_comment(cell)};
    run.data_rows = run.first == VIZ_CSV_DATA;
    /* A header that another separator would cut is not that of one column. */
    run.fits = port && port->kind != VIZ_TABLE && run.cells == port->width &&
               (run.cells > 1 || run.data_rows || !strpbrk(cell, separators));
    return run;
}

/* A spreadsheet fills a title's row with empty cells. */
static bool is_padded(const VizCsvRows *rows)
{
    int64_t filled = 0;
    bool ends_empty = false;
    char *cell = rows->cells.bytes;
    for (int64_t i = 0; i < rows->count; i++, cell = viz_csv_next_cell(cell)) {
        ends_empty = !*cell;
        filled += !ends_empty;
    }
    return 2 * filled <= rows->count && ends_empty;
}

/* Numbers between other separators than the table's. */
static bool is_cut_otherwise(const char *cell)
{
    return strpbrk(cell, " \t;|") && !cell[strspn(cell, "+-.,eE0123456789 \t;|")];
}

/* Data must never be lost as a title. So no run starts after a row of it, and only a header starts one after a row that
 * may have been meant as data. */
typedef struct {
    Run run, best;
    bool has_met_data, needs_header;
} Survey;

static void survey_shape(Survey *survey, const VizCsvRows *rows, const Run *row)
{
    Run *run = &survey->run;
    bool is_header = row->first == VIZ_CSV_WORDS;
    bool follows_title =
        is_header && !survey->has_met_data && (run->is_comment ? run->rows == 1 : run->first == VIZ_CSV_MIXED);
    if (row->cells == run->cells && !follows_title) {
        run->rows++;
        run->data_rows += row->data_rows;
    } else if (!survey->has_met_data && (row->data_rows ? !survey->needs_header : !is_padded(rows))) {
        survey->best = survey->best.start == run->start && follows_title ? *row : survey->best;
        *run = *row;
    }
    survey->has_met_data |= row->data_rows > 0;
    survey->needs_header |= row->first == VIZ_CSV_MIXED || is_cut_otherwise(rows->cells.bytes);
    /* Nor may a title with the right number of cells stand in for the table. */
    if (run->data_rows > 0 || is_better(run, &survey->best))
        survey->best = *run;
}

/* Passes a line that is not CSV, such as a title with a stray quote. */
static void pass_line(VizCsvRows *rows, const char *start)
{
    VizScanner text = viz_text_scanner(NULL, start, (size_t)(rows->end - start));
    viz_scan_line(&text);
    rows->next = text.next;
    rows->next_line = rows->line + 1;
}

/* The first row that names most of a table's columns, or all of a sequence's; or else the likeliest run. */
static Run survey_rows(VizWorld *world, VizCsvRows *rows, const Run *top, const VizPort *port)
{
    Survey survey = {*top, *top, false, false};
    Run named = *top;
    go_to(rows, top);
    for (int seen = 0; seen < SURVEYED_ROWS && rows->next < rows->end && !(port && named.found == port->width);) {
        const char *start = rows->next;
        if (!viz_csv_next_row(world, rows)) {
            pass_line(rows, start);
            survey.needs_header |= start[0] != '"' || !isalpha((unsigned char)start[1]);
            seen++;
        } else if (strspn(start, "\t,;|\" \r\n") < (size_t)(rows->next - start) && !rows->is_blank) {
            Run row = run_from(rows, start, port);
            survey_shape(&survey, rows, &row);
            drop_comment_mark(rows);
            row.found = seen++ <= MOST_ROWS_ABOVE && port ? viz_csv_match_columns(world, rows, port, NULL) : 0;
            if (port && row.found > named.found && (port->kind == VIZ_TABLE || row.found == port->width))
                named = row;
        }
    }
    return named.found > 0 ? named : survey.best;
}

static bool counts_columns(const VizCsvRows *rows)
{
    char *cell = rows->cells.bytes;
    for (int64_t i = 0, number; i < rows->count; i++, cell = viz_csv_next_cell(cell))
        if (!viz_parse_number(cell, &number, VIZ_INT64, 0) || number != i)
            return false;
    return rows->count >= LEAST_TELLING;
}

static bool holds_only_fractions(const VizCsvRows *rows)
{
    char *cell = rows->cells.bytes;
    for (int64_t i = 0; i < rows->count; i++, cell = viz_csv_next_cell(cell))
        if (!strpbrk(cell, ".,e"))
            return false;
    return rows->count > 0;
}

/* pandas heads columns that have no names with 0,1,2, and spells every real with a point or an exponent. */
static bool check_not_numbered(VizWorld *world, const VizCsvRows *rows)
{
    VizCsvRows ahead = *rows;
    ahead.cells = (VizText){0};
    bool is_like_pandas = counts_columns(rows);
    for (int i = 0; is_like_pandas && i < LEAST_TELLING; i++)
        is_like_pandas = viz_csv_next_row(world, &ahead) && holds_only_fractions(&ahead);
    viz_text_free(&ahead.cells);
    return !is_like_pandas || viz_fail(world,
                                       "line %" PRId64 " may be data, or pandas' numbers for the columns; save with "
                                       "header=False, or if it is data, write its 0 as 0.0",
                                       rows->line);
}

bool viz_csv_find_table(VizWorld *world, VizCsvRows *rows, const VizPort *port)
{
    /* Excel takes its separator from such a line. */
    char stated = strncmp(rows->next, "sep=", 4) == 0 && rows->next[4] && strchr(separators, rows->next[4])
                      ? rows->next[4]
                      : '\0';
    rows->line = rows->next_line;
    if (stated)
        pass_line(rows, rows->next);
    /* If no separator gives a run, the table is at the top, where the cause shows. */
    Run top = {.start = rows->next, .line = rows->next_line, .separator = ','}, best = top;
    for (const char *separator = separators; *separator; separator++) {
        top.separator = *separator;
        Run run = !stated || stated == *separator ? survey_rows(world, rows, &top, port) : top;
        best = is_better(&run, &best) ? run : best;
    }
    go_to(rows, &best);
    do
        if (!viz_csv_next_row(world, rows))
            return false;
    while (rows->count > 0 && rows->is_blank);
    if (rows->count == 0)
        return true;
    if (!best.found && !check_not_numbered(world, rows))
        return false;
    /* A number in a sequence's first row is likelier to be data beside a bad cell than a name. */
    VizCsvContent content = viz_csv_content(rows, port);
    if (!best.found && (content == VIZ_CSV_DATA || (port && content == VIZ_CSV_MIXED)))
        go_to(rows, &best);
    else
        drop_comment_mark(rows);
    return true;
}
