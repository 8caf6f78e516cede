/* The text of a NRRD's header. Teem parses a tidy copy, without what editors add and it refuses, or what would crash
 * it.
 */
#include "io/nrrd.h"
#include "io/words.h"
#include <libgen.h>
#include <string.h>
#include <strings.h>

/* Teem quotes a bad line in a buffer of 1025 bytes, and aborts the process if it does not fit. */
enum { LONGEST_FIELD = 768, MOST_HEADER_BYTES = 16 << 20 };

typedef struct {
    VizWorld *world;
    FILE *copy;
    bool is_detached; /* the data file's field is the last, and any lines after it are names */
    bool is_listing;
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
        tidier->is_detached = true;
        tidier->is_listing = strncmp(value, "LIST", 4) == 0 || strncmp(value, "SKIPLIST", 8) == 0;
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
    if (!tidier->is_detached && !feof(stream))
        fputc('\n', tidier->copy);
    return true;
}

static bool parse_copy(VizWorld *world, const char *header_path, char *text, size_t length, VizNrrdHeader *header)
{
    /* Teem looks for data files in this folder, and frees the name. */
    char *path = strdup(header_path);
    header->io->path = path ? strdup(dirname(path)) : NULL;
    free(path);
    FILE *stream = header->io->path ? fmemopen(text, length, "r") : NULL;
    if (!stream)
        return viz_fail_memory(world);
    header->io->skipData = AIR_TRUE;
    bool ok = nrrdRead(header->nrrd, stream, header->io) == 0 || viz_fail_in_teem(world, "bad NRRD header");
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
    ok = (fclose(tidier.copy) == 0 || viz_fail_memory(world)) && ok &&
         parse_copy(world, file->path, text, length, header);
    header->io->lineSkip = tidier.line_skip;
    header->io->byteSkip = tidier.byte_skip;
    free(text);
    return ok;
}
