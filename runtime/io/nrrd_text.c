/* The lines of a NRRD's header, as editors save them. */
#include "io/nrrd.h"
#include "io/words.h"
#include <fnmatch.h>
#include <string.h>

enum { MOST_LIST_BYTES = 16 << 20 };

/* Reads up to any kind of line end, and keeps the start of the line. Returns its whole length. */
static size_t read_line(FILE *stream, VizNrrdLine start)
{
    size_t length = 0;
    int character;
    for (; (character = getc_unlocked(stream)) != EOF && character != '\n' && character != '\r'; length++)
        if (length < VIZ_LONGEST_NRRD_FIELD)
            start[length] = (char)character;
    start[length < VIZ_LONGEST_NRRD_FIELD ? length : VIZ_LONGEST_NRRD_FIELD] = '\0';
    if (character == '\r' && (character = getc_unlocked(stream)) != '\n')
        ungetc(character, stream);
    return length;
}

bool viz_nrrd_skip_lines(FILE *stream, int64_t count)
{
    VizNrrdLine line;
    for (; count > 0 && !feof(stream) && !ferror(stream); count--)
        read_line(stream, line);
    return count == 0;
}

static bool is_free_text(const char *line)
{
    const char *key_end = strstr(line, ":="), *field_end = strstr(line, ": ");
    return line[0] == '#' || (key_end && (!field_end || key_end < field_end));
}

static char *trim(char *text)
{
    VizWord word = viz_trimmed((VizWord){text, strlen(text)});
    text += word.text - text;
    text[word.length] = '\0';
    return text;
}

static bool fail_as_data(const VizNrrdFields *fields, const char *problem)
{
    return viz_fail(fields->world, "%s; is the blank line before the data missing?", problem);
}

static bool take_field(VizNrrdFields *fields, char *line, bool is_whole)
{
    char *value = strchr(line, ':');
    if (!value)
        return fail_as_data(fields, "it has no colon");
    *value = '\0';
    value = trim(value + 1);
    const char *name = trim(line);
    int field = airEnumVal(nrrdField, name);
    if (field == nrrdField_unknown && !(is_whole && viz_is_utf8(name)))
        return fail_as_data(fields, "it is not text");
    if (field == nrrdField_unknown)
        return viz_fail(fields->world, "'%s' is not a field of the NRRD format", viz_show_text(name).text);
    if (!viz_nrrd_uses_field(field))
        return true;
    if (!is_whole)
        return fail_as_data(fields, "it is too long");
    if (fields->has[field] && strcmp(fields->values[field], value) != 0)
        return viz_fail(fields->world, "'%s' already has another value", name);
    fields->has[field] = true;
    snprintf(fields->values[field], sizeof(VizNrrdLine), "%s", value);
    return true;
}

static bool take_line(VizNrrdFields *fields, char *line, bool is_whole)
{
    if (viz_nrrd_lists_files(fields->values[nrrdField_data_file]))
        return is_whole && ftello(fields->list) < MOST_LIST_BYTES
                   ? fprintf(fields->list, "%s\n", line) > 0 || viz_fail_memory(fields->world)
                   : viz_fail(fields->world, "the list of data files, or a name in it, is too long");
    if (fields->has_started)
        return is_free_text(line) || take_field(fields, line, is_whole);
    fields->has_started = true;
    bool is_known = strcmp(line, "NRRD00.01") == 0 || fnmatch("NRRD000[1-6]", line, 0) == 0;
    return is_known || viz_fail(fields->world, "'%s' is not a known version of NRRD", viz_show_text(line).text);
}

bool viz_nrrd_take_lines(VizNrrdFields *fields, FILE *stream)
{
    VizNrrdLine line;
    for (int64_t number = 1;; number++) {
        size_t length = read_line(stream, line);
        VizScanner start = viz_text_scanner(NULL, line, strlen(line));
        viz_skip_byte_order_mark(&start);
        char *text = trim(line + (start.next - line));
        if (!*text && (fields->has_started || feof(stream) || ferror(stream)))
            return true;
        if (*text && !take_line(fields, text, length <= VIZ_LONGEST_NRRD_FIELD))
            return viz_fail_within(fields->world, "line %lld of the header", (long long)number);
    }
}
