#include "io/words.h"
#include "io/decimal.h"
#include "io/payload.h"
#include <errno.h>
#include <iconv.h>
#include <inttypes.h>
#include <string.h>
#include <strings.h>

static bool is_separator(int character)
{
    return character == ' ' || character == ',' || (character >= '\t' && character <= '\r');
}

/* The # of Microsoft's 1.#INF starts no comment. */
static bool is_within_number(const char *word, int length)
{
    return length >= 2 && length == 2 + (*word == '-' || *word == '+') && memcmp(word + length - 2, "1.", 2) == 0;
}

static void pass_separator(VizWords *words, int character)
{
    words->commas += character == ',';
    words->tabs += character == '\t';
    words->spaces += character == ' ';
    if (character == '\n') {
        words->line++;
        words->commas = words->tabs = words->spaces = 0;
    }
}

bool viz_next_word(VizWords *words)
{
    int character;
    bool in_comment = false;
    words->commas = words->tabs = words->spaces = 0;
    while ((character = getc_unlocked(words->stream)) != EOF) {
        if (character == '\r' && (character = getc_unlocked(words->stream)) != '\n') {
            ungetc(character, words->stream);
            character = '\n';
        }
        in_comment = character == '#' || (in_comment && character != '\n');
        pass_separator(words, character);
        if (!in_comment && !is_separator(character))
            break;
    }
    int length = 0;
    for (; character != EOF && !is_separator(character); character = getc_unlocked(words->stream)) {
        if (character == '#' && !is_within_number(words->word, length))
            break;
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
    const char *end = viz_scan_decimal(word, data, type, index);
    return end && !*end;
}

const char *viz_type_name(VizSampleType type)
{
    static const char *const names[] = {
        [VIZ_INT8] = "int8",   [VIZ_UINT8] = "uint8",   [VIZ_INT16] = "int16", [VIZ_UINT16] = "uint16",
        [VIZ_INT32] = "int32", [VIZ_UINT32] = "uint32", [VIZ_INT64] = "int64", [VIZ_UINT64] = "uint64",
        [VIZ_FLOAT] = "float", [VIZ_DOUBLE] = "double",
    };
    return names[type];
}

static bool fill_from_words(VizWorld *world, FILE *stream, VizArray *numbers)
{
    VizWords words = {.stream = stream};
    for (int64_t i = 0; i < numbers->length; i++) {
        if (!viz_next_word(&words))
            return viz_fail(world, "the data is truncated: it has %" PRId64 " numbers, and needs %" PRId64, i,
                            numbers->length);
        if (!viz_parse_number(words.word, numbers->data, numbers->type, i))
            return viz_fail(world, "'%.40s' in the data is not a number of type %s", words.word,
                            viz_type_name(numbers->type));
    }
    return true;
}

VizArray *viz_read_words(VizWorld *world, FILE *stream, VizSampleType type, int64_t count)
{
    VizArray *numbers = viz_new_numbers(world, type, count);
    if (numbers && fill_from_words(world, stream, numbers))
        return numbers;
    viz_array_release(numbers);
    return NULL;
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

bool viz_is_utf8(const char *text)
{
    size_t left = strlen(text);
    while (left && (unsigned char)*text <= '~') {
        text++;
        left--;
    }
    if (!left)
        return true;
    /* The C library lets numbers beyond Unicode's last pass. */
    for (size_t i = 0; i < left; i++)
        if (strcmp(text + i, "\xF4\x90") >= 0)
            return false;
    iconv_t converter = iconv_open("UTF-8", "UTF-8");
    bool is_valid = (intptr_t)converter != -1;
    while (is_valid && left) {
        char block[256], *to = block;
        is_valid =
            iconv(converter, (char **)&text, &left, &to, &(size_t){sizeof block}) != (size_t)-1 || errno == E2BIG;
    }
    if ((intptr_t)converter != -1)
        iconv_close(converter);
    return is_valid;
}

void viz_write_real(FILE *stream, double value, VizSampleType type)
{
    char word[VIZ_DECIMAL_BYTES];
    fwrite(word, 1, (size_t)(viz_spell_decimal(word, (VizScalar){.real = value}, type) - word), stream);
}
