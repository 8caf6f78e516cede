/* The text of a NRRD's header. Teem parses a tidy copy, without what editors add and it refuses, or what would crash
 * it.
 */
#include "io/nrrd.h"
#include "io/words.h"
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* Teem quotes a bad line in a buffer of 1025 bytes, and aborts the process if it does not fit. */
enum { LONGEST_FIELD = 768, MOST_HEADER_BYTES = 16 << 20 };

typedef struct {
    VizWorld *world;
    FILE *copy;
    char data_file[LONGEST_FIELD + 1]; /* that field's value, which is kept out of the copy; or empty */
    bool is_listing;                   /* the remaining lines are names, which follow a blank line in the copy */
    /* Teem would skip them in the copy. */
    uint32_t line_skip;
    int64_t byte_skip;
} Tidier;

/* Reads up to any kind of line end, and keeps the start of the line. Returns its whole length. */
static size_t read_line(FILE *stream, char start[LONGEST_FIELD + 1])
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

static bool is_free_text(const char *line)
{
    const char *key_end = strstr(line, ":="), *field_end = strstr(line, ": ");
    return line[0] == '#' || strncasecmp(line, "content:", 8) == 0 || (key_end && (!field_end || key_end < field_end));
}

static char *trim(char *text)
{
    VizWord word = viz_trimmed((VizWord){text, strlen(text)});
    text += word.text - text;
    text[word.length] = '\0';
    return text;
}

/* Teem hands a pattern of file names to sprintf, with one int. */
static bool is_unsafe_pattern(const char *name)
{
    bool counts = false;
    for (const char *at = strchr(name, '%'); at; at = strchr(at + 1, '%'))
        counts |= at[1 + strspn(at + 1, "0123456789")] == 'd';
    return counts && !viz_is_name_pattern(name);
}

static bool copy_field(Tidier *tidier, const char *name, char *value)
{
    int field = airEnumVal(nrrdField, name);
    if (field == nrrdField_line_skip)
        return viz_parse_number(value, &tidier->line_skip, VIZ_UINT32, 0) ||
               viz_fail(tidier->world, "the line skip is not a count");
    if (field == nrrdField_byte_skip)
        return viz_parse_number(value, &tidier->byte_skip, VIZ_INT64, 0) ||
               viz_fail(tidier->world, "the byte skip is not an integer");
    if (field == nrrdField_data_file) {
        if (is_unsafe_pattern(value))
            return viz_fail(tidier->world, "a pattern of data files takes a single, short %%d");
        viz_use_slashes(value);
        snprintf(tidier->data_file, sizeof tidier->data_file, "%s", value);
        tidier->is_listing = strncmp(value, "LIST", 4) == 0 || strncmp(value, "SKIPLIST", 8) == 0;
        if (tidier->is_listing)
            fputc('\n', tidier->copy);
        return *value || viz_fail(tidier->world, "the data file has no name");
    }
    fprintf(tidier->copy, "%s: %s\n", name, value);
    return true;
}

static bool copy_line(Tidier *tidier, char *line, size_t length)
{
    if (!tidier->is_listing && is_free_text(line))
        return true;
    if (length > LONGEST_FIELD || ftello(tidier->copy) > MOST_HEADER_BYTES)
        return viz_fail(tidier->world, "it is too long; is the blank line before the data missing?");
    char *colon = strchr(line, ':');
    if (colon && !tidier->is_listing) {
        *colon = '\0';
        return copy_field(tidier, trim(line), trim(colon + 1));
    }
    viz_use_slashes(line);
    fprintf(tidier->copy, "%s\n", line);
    return true;
}

/* Leaves the stream at the header's end. */
static bool copy_header(Tidier *tidier, FILE *stream)
{
    char line[LONGEST_FIELD + 1];
    for (int64_t number = 1;; number++) {
        size_t length = read_line(stream, line);
        VizScanner start = viz_text_scanner(NULL, line, strlen(line));
        viz_skip_byte_order_mark(&start);
        char *text = trim(line + (start.next - line));
        if (!*text && (ftello(tidier->copy) > 0 || feof(stream) || ferror(stream)))
            break;
        if (*text && !copy_line(tidier, text, length))
            return viz_fail_within(tidier->world, "line %lld of the header", (long long)number);
    }
    if (!tidier->is_listing && (*tidier->data_file || !feof(stream)))
        fputc('\n', tidier->copy);
    return true;
}

/* Within the header, Teem would open the files, and only by their exact names. */
static bool parse_data_file(const Tidier *tidier, FILE *names, VizNrrdHeader *header)
{
    NrrdIoState *io = header->io;
    char *line = realloc(io->line, sizeof tidier->data_file);
    if (!line)
        return viz_fail_memory(tidier->world);
    io->line = memcpy(line, tidier->data_file, sizeof tidier->data_file);
    io->lineLen = sizeof tidier->data_file;
    io->pos = 0;
    return nrrdFieldInfoParse[nrrdField_data_file](names, header->nrrd, io, AIR_TRUE) == 0 ||
           viz_fail_in_teem(tidier->world, "bad NRRD header");
}

static bool parse_copy(const Tidier *tidier, char *text, size_t length, VizNrrdHeader *header)
{
    FILE *stream = fmemopen(text, length, "r");
    if (!stream)
        return viz_fail_memory(tidier->world);
    header->io->skipData = AIR_TRUE;
    bool ok = (nrrdRead(header->nrrd, stream, header->io) == 0 || viz_fail_in_teem(tidier->world, "bad NRRD header")) &&
              (!*tidier->data_file || parse_data_file(tidier, stream, header));
    fclose(stream);
    return ok;
}

bool viz_nrrd_parse_header(VizWorld *world, const VizInputFile *file, VizNrrdHeader *header)
{
    char *text = NULL;
    size_t length = 0;
    Tidier tidier = {.world = world, .copy = open_memstream(&text, &length)};
    if (!tidier.copy)
        return viz_fail_memory(world);
    bool ok = copy_header(&tidier, file->stream);
    header->data_offset = ftello(file->stream);
    ok = (fclose(tidier.copy) == 0 || viz_fail_memory(world)) && ok && parse_copy(&tidier, text, length, header);
    header->io->lineSkip = tidier.line_skip;
    header->io->byteSkip = tidier.byte_skip;
    free(text);
    return ok;
}
