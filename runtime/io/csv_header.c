/* Finding in a header the columns that a program wants. */
#include "io/csv.h"
#include <inttypes.h>
#include <stdlib.h>
#include <strings.h>

enum { ABSENT = -1, REPEATED = -2 };

static const char *column_name(const VizPort *port, int column, char plain[VIZ_PLAIN_NAME_BYTES])
{
    return port->kind == VIZ_TABLE ? port->columns[column].name : viz_csv_plain_name(column, port->width, plain);
}

/* A name in another case will do, unless it is another column's. */
static int64_t place_of(const VizCsvNames *names, const char *name)
{
    bool is_repeated;
    const VizCsvName *exact = viz_csv_find_name(names, name, false, &is_repeated);
    const VizCsvName *found = exact ? exact : viz_csv_find_name(names, name, true, &is_repeated);
    return is_repeated ? REPEATED : found && (exact || !found->is_taken) ? found->place : ABSENT;
}

int viz_csv_match_columns(VizWorld *world, const VizCsvRows *rows, const VizPort *port, int64_t *places)
{
    VizCsvNames names;
    if (!viz_csv_sort_names(world, rows, &names))
        return -1;
    for (int column = 0; port->kind == VIZ_TABLE && column < port->width; column++) {
        VizCsvName *exact = viz_csv_find_name(&names, port->columns[column].name, false, &(bool){false});
        if (exact)
            exact->is_taken = true;
    }
    int found = 0;
    for (int column = 0; column < port->width; column++) {
        char plain[VIZ_PLAIN_NAME_BYTES];
        int64_t place = place_of(&names, column_name(port, column, plain));
        if (places)
            places[column] = place;
        found += place != ABSENT;
    }
    free(names.sorted);
    return found;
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

/* Whether the row names just the coordinates of a point of that width, in any order and among any other columns. */
static bool find_coordinates(const VizCsvRows *rows, int width, int64_t *places)
{
    static const char *const names[] = {"x", "y", "z"};
    int counts[3] = {0};
    char *cell = rows->cells.bytes;
    for (int64_t i = 0; i < rows->count; i++, cell = viz_csv_next_cell(cell))
        for (int axis = 0; axis < 3; axis++)
            if (strcasecmp(cell, names[axis]) == 0 && counts[axis]++ == 0 && axis < width)
                places[axis] = i;
    return counts[0] == 1 && counts[1] == 1 && counts[2] == width - 2 && width <= 3;
}

/* A plain sequence also takes a file with just as many columns, under any names or none. */
static bool take_all_columns(VizWorld *world, const VizCsvRows *rows, const VizPort *port, VizCsvHeader *header)
{
    if (!viz_csv_check_count(world, rows, port->width))
        return viz_fail(world,
                        "line %" PRId64 " has %" PRId64 " cells, but an element has %d; to pick columns by name, "
                        "declare a struct",
                        rows->line, rows->count, port->width);
    header->count = port->width;
    for (int column = 0; column < port->width; column++)
        header->places[column] = column;
    return true;
}

bool viz_csv_read_header(VizWorld *world, VizCsvRows *rows, const VizPort *port, VizCsvHeader *header)
{
    if (!viz_csv_find_table(world, rows, port))
        return false;
    header->count = rows->count;
    if (rows->count == 0)
        return port->kind != VIZ_TABLE || viz_fail(world, "it is empty, but a table needs a line of column names");
    int found = viz_csv_match_columns(world, rows, port, header->places);
    if (found < 0)
        return false;
    if (found < port->width && port->kind != VIZ_TABLE)
        return find_coordinates(rows, port->width, header->places) || take_all_columns(world, rows, port, header);
    return check_places(world, rows, port, header->places);
}
