/* The parts of the CSV format. A plain sequence is a table whose columns are `value`, or `value_0`, `value_1`, ... */
#pragma once
#include "data/text.h"
#include "io/format.h"
#include "io/words.h"

/* csv_rows.c: a position in a file's text, whose only zero is at its end, and the row that ended there. */
typedef struct {
    const char *next, *end;
    char separator, cell_ends[4];
    int64_t next_line; /* counted from 1 */

    int64_t line;  /* where the row began */
    VizText cells; /* each is terminated, and has lost its quotes, or else the blanks around it */
    int64_t count; /* of the cells; 0 at the end of the text */
    bool is_blank, has_quotes;
} VizCsvRows;

/* False after a message. */
bool viz_csv_next_row(VizWorld *world, VizCsvRows *rows);
char *viz_csv_next_cell(char *cell);
/* Whether the row has so many cells, and then only empty ones. False after a message. */
bool viz_csv_check_count(VizWorld *world, const VizCsvRows *rows, int64_t count);

/* csv_text.c */
bool viz_is_utf16(const VizInputFile *file);
/* Whether a plain sequence is read from the file as CSV. */
bool viz_is_csv(const VizInputFile *file);
/* Starts `rows` on the file's text, which the caller frees. NULL after a message. */
char *viz_csv_open_rows(VizWorld *world, const VizInputFile *file, VizCsvRows *rows);

/* csv_names.c */
typedef struct {
    const char *text;
    int64_t place;
    bool is_taken; /* for the caller to mark */
} VizCsvName;

typedef struct {
    VizCsvName *sorted;
    int64_t count;
} VizCsvNames;

/* Of the present row, which has cells. The caller frees `sorted`, which points into them. False after a message. */
bool viz_csv_sort_names(VizWorld *world, const VizCsvRows *rows, VizCsvNames *names);
/* NULL if it is absent. */
VizCsvName *viz_csv_find_name(const VizCsvNames *names, const char *text, bool in_any_case, bool *is_repeated);

/* csv_survey.c. What a row's cells hold, apart from missing values. */
typedef enum { VIZ_CSV_WORDS, VIZ_CSV_MIXED, VIZ_CSV_DATA } VizCsvContent;

/* Of the present row. Bools are data if the port, which may be NULL, takes them. */
VizCsvContent viz_csv_content(const VizCsvRows *rows, const VizPort *port);
/* Makes the table's first row the present one, with its separator, or leaves no cells if there is none. If that row is
 * data, it will also be the next. With no port, only the rows' shape tells. False after a message. */
bool viz_csv_find_table(VizWorld *world, VizCsvRows *rows, const VizPort *port);

/* csv_header.c */
typedef struct {
    int64_t count;   /* of the cells in a row */
    int64_t *places; /* the cell of each of the port's columns */
} VizCsvHeader;

/* Takes the present row as the header, and gives the number of columns found, or -1 after a message. `places` may be
 * NULL. */
int viz_csv_match_columns(VizWorld *world, const VizCsvRows *rows, const VizPort *port, int64_t *places);
/* Leaves `rows` before the first row of data, with their separator. False after a message. */
bool viz_csv_read_header(VizWorld *world, VizCsvRows *rows, const VizPort *port, VizCsvHeader *header);

/* csv_numbers.c. 1,234 and 1.234 are each a fraction to some and a thousand to others. A file's numbers must agree on
 * one mark. */
typedef struct {
    char mark; /* 0 until a number has one */
    bool is_certain;
    int64_t line; /* of the first such number */
    char example[VIZ_WORD_BYTES];
} VizCsvDecimals;

bool viz_csv_is_missing(const char *cell);
/* With either mark. */
bool viz_csv_is_number(const char *cell);
/* Stores a cell of the present row. False after a message. */
bool viz_csv_read_number(VizWorld *world, const VizCsvRows *rows, VizCsvDecimals *decimals, const char *cell,
                         void *data, VizSampleType type, int64_t index);

/* csv_read.c: an array for each member of a table, or one for a sequence. False after a message, with none made. */
bool viz_csv_read(VizWorld *world, const VizInputFile *file, const VizPort *port, VizScalar *arrays);

/* csv_write.c */
enum { VIZ_PLAIN_NAME_BYTES = 32 };
const char *viz_csv_plain_name(int column, int width, char name[VIZ_PLAIN_NAME_BYTES]);
/* Whether a spreadsheet would take a text for a formula, but for any apostrophes before it. One more is then written.
 */
bool viz_csv_needs_apostrophe(const char *text);
