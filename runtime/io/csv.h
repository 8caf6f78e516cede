/* The parts of the CSV format. A plain sequence is a table whose columns are `value`, or `value_0`, `value_1`, ... */
#pragma once
#include "data/text.h"
#include "io/format.h"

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

/* csv_text.c. The bytes are terminated. */
bool viz_is_utf16(const char *bytes);
/* Starts `rows` on the text of the file's first bytes, which the caller frees. NULL after a message. */
char *viz_csv_open_rows(VizWorld *world, const VizInputFile *file, size_t most_bytes, VizCsvRows *rows);

/* csv_header.c */
typedef struct {
    int64_t count;   /* of the cells in a row */
    int64_t *places; /* the cell of each of the port's columns */
} VizCsvHeader;

extern const char viz_csv_separators[];
/* Whether any cell starts as a number does, or is a bool that the port could take. */
bool viz_csv_holds_data(const VizCsvRows *rows, const VizPort *port);
/* Leaves `rows` before the first row of data, with their separator. False after a message. */
bool viz_csv_read_header(VizWorld *world, VizCsvRows *rows, const VizPort *port, VizCsvHeader *header);

/* csv_read.c: an array for each member of a table, or one for a sequence. False after a message, with none made. */
bool viz_csv_read(VizWorld *world, const VizInputFile *file, const VizPort *port, VizScalar *arrays);

/* csv_write.c */
enum { VIZ_PLAIN_NAME_BYTES = 32 };
const char *viz_csv_plain_name(int column, int width, char name[VIZ_PLAIN_NAME_BYTES]);
/* Whether a spreadsheet would take a text for a formula, but for any apostrophes before it. One more is then written.
 */
bool viz_csv_needs_apostrophe(const char *text);
