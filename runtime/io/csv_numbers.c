/* Numbers as spreadsheets write them. */
#include "io/csv.h"
#include <inttypes.h>
#include <string.h>
#include <strings.h>

static const char digits[] = "0123456789";

static bool could_be_thousands(const char *word, const char *mark)
{
    const char *whole = word + (*word == '-' || *word == '+');
    return *whole != '0' && mark > whole && mark - whole <= 3 && strspn(mark + 1, digits) == 3 && !mark[4];
}

/* Changes a number's mark to a point. */
static bool settle_mark(VizWorld *world, const VizCsvRows *rows, VizCsvDecimals *decimals, char *word, char *mark)
{
    if (!decimals->mark) {
        *decimals = (VizCsvDecimals){*mark, *mark == (rows->separator == ';' ? ',' : '.'), rows->line, ""};
        snprintf(decimals->example, sizeof decimals->example, "%s", word);
    }
    if (*mark != decimals->mark)
        return viz_fail(world,
                        "'%s' and '%s' on line %" PRId64 " have different decimal marks; write numbers "
                        "with no thousands separator",
                        word, decimals->example, decimals->line);
    decimals->is_certain |= !could_be_thousands(word, mark);
    *mark = '.';
    return true;
}

bool viz_csv_is_missing(const char *cell)
{
    return !*cell || strcasecmp(cell, "NA") == 0 || strcasecmp(cell, "N/A") == 0 || strcasecmp(cell, "#N/A") == 0;
}

/* Copies a cell with an ASCII minus, or leaves a word that is no number. Gives its one decimal mark, or NULL. */
static inline char *take_word(const char *cell, char word[VIZ_WORD_BYTES])
{
    static const char minus_sign[] = "\xE2\x88\x92";
    bool has_minus = strncmp(cell, minus_sign, strlen(minus_sign)) == 0;
    word[0] = '-';
    if (!memccpy(word + has_minus, has_minus ? cell + strlen(minus_sign) : cell, '\0', VIZ_WORD_BYTES - 2))
        word[0] = '\0';
    char *mark = word + strspn(word, "+-0123456789");
    return (*mark == '.' || *mark == ',') && !strpbrk(mark + 1, ".,") ? mark : NULL;
}

bool viz_csv_is_number(const char *cell)
{
    char word[VIZ_WORD_BYTES], *mark = take_word(cell, word);
    if (mark)
        *mark = '.';
    return viz_parse_number(word, &(double){0}, VIZ_DOUBLE, 0);
}

bool viz_csv_read_number(VizWorld *world, const VizCsvRows *rows, VizCsvDecimals *decimals, const char *cell,
                         void *data, VizSampleType type, int64_t index)
{
    bool is_real = viz_sample_is_real(type);
    char word[VIZ_WORD_BYTES], *mark = take_word(cell, word);
    if (mark) {
        bool is_whole = !mark[1 + strspn(mark + 1, "0")];
        if (!settle_mark(world, rows, decimals, word, mark))
            return false;
        if (is_whole && !is_real)
            *mark = '\0';
    }
    if (viz_parse_number(is_real && viz_csv_is_missing(cell) ? "nan" : word, data, type, index))
        return true;
    if (is_real)
        return viz_fail(world, "'%.60s' is not a plain number", cell);
    return viz_fail(world, "'%.60s' is not an integer of %zu bits", cell, 8 * viz_sample_bytes(type));
}
