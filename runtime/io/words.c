#include "io/words.h"
#include <errno.h>
#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <strings.h>

static bool is_separator(int character)
{
    return character == ' ' || character == ',' || (character >= '\t' && character <= '\r');
}

bool viz_next_word(VizWords *words)
{
    int character;
    bool in_comment = false;
    while ((character = getc_unlocked(words->stream)) != EOF) {
        in_comment = character == '#' || (in_comment && character != '\n');
        words->line += character == '\n';
        if (!in_comment && !is_separator(character))
            break;
    }
    int length = 0;
    for (; character != EOF && character != '#' && !is_separator(character); character = getc_unlocked(words->stream)) {
        if (length == VIZ_WORD_BYTES - 1)
            words->word[length - 1] = '?';
        else
            words->word[length++] = character > ' ' && character <= '~' ? (char)character : '?';
    }
    ungetc(character, words->stream);
    words->word[length] = '\0';
    return length > 0;
}

bool viz_parse_number(const char *word, void *data, VizSampleType type, int64_t index)
{
    char *end;
    VizScalar value;
    if (viz_sample_is_real(type)) {
        value.real = type == VIZ_FLOAT ? strtof(word, &end) : strtod(word, &end);
        viz_sample_store(data, type, index, value);
        return end != word && !*end;
    }
    errno = 0;
    value.integer = type == VIZ_UINT64 && *word != '-' ? (int64_t)strtoull(word, &end, 10) : strtoll(word, &end, 10);
    viz_sample_store(data, type, index, value);
    bool fits = type == VIZ_UINT64 ? *word != '-' : viz_sample_load(data, type, index).integer == value.integer;
    return end != word && !*end && errno == 0 && fits;
}

bool viz_parse_bool(const char *word, VizScalar *value)
{
    static const char *const spellings[][2] = {{"false", "true"}, {"f", "t"},    {"no", "yes"},
                                               {"n", "y"},        {"off", "on"}, {"0", "1"}};
    for (size_t i = 0; i < sizeof spellings / sizeof *spellings; i++)
        for (value->integer = 0; value->integer < 2; value->integer++)
            if (strcasecmp(word, spellings[i][value->integer]) == 0)
                return true;
    return false;
}

void viz_write_real(FILE *stream, double value, VizSampleType type)
{
    char word[VIZ_WORD_BYTES] = "nan";
    value = type == VIZ_FLOAT ? (float)value : value;
    for (int digits = type == VIZ_FLOAT ? FLT_DIG : DBL_DIG; !isnan(value); digits++) {
        snprintf(word, sizeof word, "%.*g", digits, value);
        if ((type == VIZ_FLOAT ? strtof(word, NULL) : strtod(word, NULL)) == value)
            break;
    }
    fputs(word, stream);
}
