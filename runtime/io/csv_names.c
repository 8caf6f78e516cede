/* Finding a name among a row's cells, of which a table of genes or of spectra has tens of thousands. */
#include "io/csv.h"
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* Names that differ only in case lie together, so one order serves both kinds of search. */
static int compare_exactly(const char *a, const char *b)
{
    int order = strcasecmp(a, b);
    return order ? order : strcmp(a, b);
}

static int compare_names(const void *a, const void *b)
{
    return compare_exactly(((const VizCsvName *)a)->text, ((const VizCsvName *)b)->text);
}

bool viz_csv_sort_names(VizWorld *world, const VizCsvRows *rows, VizCsvNames *names)
{
    *names = (VizCsvNames){calloc((size_t)rows->count, sizeof(VizCsvName)), rows->count};
    if (!names->sorted)
        return viz_fail_memory(world);
    char *cell = rows->cells.bytes;
    for (int64_t i = 0; i < rows->count; i++, cell = viz_csv_next_cell(cell))
        names->sorted[i] = (VizCsvName){cell, i, false};
    qsort(names->sorted, (size_t)names->count, sizeof(VizCsvName), compare_names);
    return true;
}

VizCsvName *viz_csv_find_name(const VizCsvNames *names, const char *text, bool in_any_case, bool *is_repeated)
{
    int (*compare)(const char *, const char *) = in_any_case ? strcasecmp : compare_exactly;
    int64_t first = 0;
    for (int64_t end = names->count; first < end;) {
        int64_t middle = first + (end - first) / 2;
        if (compare(names->sorted[middle].text, text) < 0)
            first = middle + 1;
        else
            end = middle;
    }
    *is_repeated = first + 1 < names->count && compare(names->sorted[first + 1].text, text) == 0;
    return first < names->count && compare(names->sorted[first].text, text) == 0 ? &names->sorted[first] : NULL;
}
