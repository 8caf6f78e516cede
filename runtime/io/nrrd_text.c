/* The text of a NRRD's header. Teem parses a tidy copy of the fields that matter here. It would refuse what editors
 * add, and it leaks or crashes on some mistakes. */
#include "io/nrrd.h"
#include "io/words.h"
#include <stdlib.h>
#include <string.h>

/* Teem quotes a bad line in a buffer of 1025 bytes, and aborts the process if it does not fit. */
enum { LONGEST_FIELD = 768, MOST_LIST_BYTES = 16 << 20 };

typedef char Line[LONGEST_FIELD + 1];

enum {
    REQUIRED = 1,
    NUMBERS = 2, /* one for each axis, which Teem reads into an array of NRRD_DIM_MAX */
    OURS = 4,    /* Teem does not see it */
};

/* In an order that Teem takes. A kind of "none" makes it forget the centring, so that comes after. */
static const struct {
    int field, traits;
} used_fields[] = {
    {nrrdField_type, REQUIRED},      {nrrdField_block_size, 0},
    {nrrdField_dimension, REQUIRED}, {nrrdField_sizes, REQUIRED | NUMBERS},
    {nrrdField_spacings, NUMBERS},   {nrrdField_axis_mins, NUMBERS},
    {nrrdField_axis_maxs, NUMBERS},  {nrrdField_kinds, 0},
    {nrrdField_centers, 0},          {nrrdField_space, 0},
    {nrrdField_space_dimension, 0},  {nrrdField_space_directions, 0},
    {nrrdField_space_origin, 0},     {nrrdField_measurement_frame, 0},
    {nrrdField_endian, 0},           {nrrdField_encoding, REQUIRED},
    {nrrdField_line_skip, OURS},     {nrrdField_byte_skip, OURS},
    {nrrdField_data_file, OURS},
};
enum { USED_FIELD_COUNT = sizeof used_fields / sizeof *used_fields };

typedef struct {
    VizWorld *world;
    Line magic, values[NRRD_FIELD_MAX + 1];
    bool has[NRRD_FIELD_MAX + 1];
    FILE *list; /* takes the lines that follow `data file: LIST` */
} Fields;

/* Reads up to any kind of line end, and keeps the start of the line. Returns its whole length. */
static size_t read_line(FILE *stream, Line start)
{
    size_t length = 0;
    int character;
    for (; (character = getc_unlocked(stream)) != EOF && character != '\n' && character != '\r'; length++)
        if (length < LONGEST_FIELD)
            start[length] = (char)character;
    start[length < LONGEST_FIELD ? length : LONGEST_FIELD] = '\0';
    if (character == '\r' && (character = getc_unlocked(stream)) != '\n')
        ungetc(character, stream);
    return length;
}

bool viz_nrrd_skip_lines(FILE *stream, int64_t count)
{
    Line line;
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

static bool is_used(int field)
{
    for (int i = 0; i < USED_FIELD_COUNT; i++)
        if (used_fields[i].field == field)
            return true;
    return false;
}

static bool fail_as_data(const Fields *fields, const char *problem)
{
    return viz_fail(fields->world, "%s; is the blank line before the data missing?", problem);
}

static bool take_field(Fields *fields, char *line, bool is_whole)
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
        return viz_fail(fields->world, "'%s' is not a field of the NRRD format",
                        viz_show_word((VizWord){name, strlen(name)}).text);
    if (!is_used(field))
        return true;
    if (!is_whole)
        return fail_as_data(fields, "it is too long");
    if (fields->has[field] && strcmp(fields->values[field], value) != 0)
        return viz_fail(fields->world, "'%s' already has another value", name);
    fields->has[field] = true;
    snprintf(fields->values[field], sizeof(Line), "%s", value);
    return true;
}

static bool take_line(Fields *fields, char *line, bool is_whole)
{
    if (viz_nrrd_lists_files(fields->values[nrrdField_data_file]))
        return is_whole && ftello(fields->list) < MOST_LIST_BYTES
                   ? fprintf(fields->list, "%s\n", line) > 0 || viz_fail_memory(fields->world)
                   : viz_fail(fields->world, "the list of data files, or a name in it, is too long");
    if (*fields->magic)
        return is_free_text(line) || take_field(fields, line, is_whole);
    snprintf(fields->magic, sizeof(Line), "%s", line);
    return true;
}

/* Leaves the stream at the header's end. */
static bool take_lines(Fields *fields, FILE *stream)
{
    Line line;
    for (int64_t number = 1;; number++) {
        size_t length = read_line(stream, line);
        VizScanner start = viz_text_scanner(NULL, line, strlen(line));
        viz_skip_byte_order_mark(&start);
        char *text = trim(line + (start.next - line));
        if (!*text && (*fields->magic || feof(stream) || ferror(stream)))
            return true;
        if (*text && !take_line(fields, text, length <= LONGEST_FIELD))
            return viz_fail_within(fields->world, "line %lld of the header", (long long)number);
    }
}

static bool write_for_teem(const Fields *fields, FILE *copy)
{
    fprintf(copy, "%s\n", fields->magic);
    for (int i = 0; i < USED_FIELD_COUNT; i++) {
        int field = used_fields[i].field, traits = used_fields[i].traits;
        const char *name = airEnumStr(nrrdField, field), *value = fields->values[field];
        if ((traits & REQUIRED) && !fields->has[field])
            return viz_fail(fields->world, "its header has no '%s'", name);
        if ((traits & NUMBERS) && airStrntok(value, " \t") > NRRD_DIM_MAX)
            return viz_fail(fields->world, "'%s' has more than %d numbers", name, NRRD_DIM_MAX);
        bool is_implied = field == nrrdField_space_dimension && fields->has[nrrdField_space];
        if (fields->has[field] && !(traits & OURS) && !is_implied)
            fprintf(copy, "%s: %s\n", name, value);
    }
    fputc('\n', copy);
    return true;
}

static bool parse_by_teem(const Fields *fields, VizNrrdHeader *header)
{
    FILE *copy = fmemopen(NULL, sizeof fields->values, "w+");
    if (!copy)
        return viz_fail_memory(fields->world);
    header->io->skipData = AIR_TRUE;
    bool ok = write_for_teem(fields, copy);
    rewind(copy);
    ok = ok && (nrrdRead(header->nrrd, copy, header->io) == 0 || viz_fail_in_teem(fields->world, "bad NRRD header"));
    fclose(copy);
    return ok;
}

static bool parse_skip(const Fields *fields, int field, int64_t *skip)
{
    return !fields->has[field] ||
           (viz_parse_number(fields->values[field], skip, VIZ_INT64, 0) &&
            (*skip >= 0 || field == nrrdField_byte_skip)) ||
           viz_fail(fields->world, "the %s is not a count", airEnumStr(nrrdField, field));
}

bool viz_nrrd_parse_header(VizWorld *world, const VizInputFile *file, VizNrrdHeader *header)
{
    size_t list_length;
    Fields fields = {.world = world, .list = open_memstream(&header->list, &list_length)};
    if (!fields.list)
        return viz_fail_memory(world);
    bool ok = take_lines(&fields, file->stream);
    header->data_offset = ftello(file->stream);
    ok = (fclose(fields.list) == 0 || viz_fail_memory(world)) && ok && parse_by_teem(&fields, header) &&
         parse_skip(&fields, nrrdField_line_skip, &header->line_skip) &&
         parse_skip(&fields, nrrdField_byte_skip, &header->byte_skip);
    if (ok && fields.has[nrrdField_data_file])
        return viz_nrrd_plan_files(world, fields.values[nrrdField_data_file], header);
    return ok && (header->data_offset < file->length || viz_fail(world, "it has no data, and names no data file"));
}
