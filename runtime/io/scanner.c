#include "io/scanner.h"
#include "io/decimal.h"
#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { LEAST_MAPPED_BYTES = 1 << 16 };

bool viz_word_is(VizWord word, const char *text)
{
    return word.length == strlen(text) && strncasecmp(word.text, text, word.length) == 0;
}

VizWord viz_trimmed(VizWord word)
{
    for (; word.length > 0 && viz_is_blank(word.text[0]); word.length--)
        word.text++;
    while (word.length > 0 && viz_is_blank(word.text[word.length - 1]))
        word.length--;
    return word;
}

VizShown viz_show_word(VizWord word)
{
    VizShown shown = {""};
    for (size_t i = 0; i < word.length && i + 1 < sizeof shown.text; i++)
        shown.text[i] = word.text[i] >= ' ' && word.text[i] <= '~' ? word.text[i] : '?';
    return shown;
}

VizShown viz_show_text(const char *text)
{
    return viz_show_word((VizWord){text, strlen(text)});
}

char *viz_unescape_word(VizWorld *world, VizWord word)
{
    char *name = strndup(word.text, word.length), *to = name;
    if (!name) {
        viz_fail_memory(world);
        return NULL;
    }
    for (const char *from = name; *from; to++) {
        bool is_escape = *from == '%' && isxdigit((unsigned char)from[1]) && isxdigit((unsigned char)from[2]);
        *to = is_escape ? (char)strtol((char[]){from[1], from[2], '\0'}, NULL, 16) : *from;
        from += is_escape ? 3 : 1;
    }
    *to = '\0';
    return name;
}

bool viz_blame_line(const VizScanner *scanner)
{
    int64_t line = 1;
    for (const char *byte = scanner->start; byte < scanner->next; byte++)
        line += *byte == '\n' || (*byte == '\r' && byte[1] != '\n');
    return scanner->descriptor >= 0 && viz_fail_within(scanner->world, "line %" PRId64, line);
}

bool viz_fail_word(const VizScanner *scanner, VizWord word, const char *expected)
{
    if (word.length > 0)
        viz_fail(scanner->world, "expected %s, and not '%s'", expected, viz_show_word(word).text);
    else
        viz_fail(scanner->world, "%s where %s should be",
                 scanner->next < scanner->end ? "the line ends" : "the data is cut short", expected);
    return viz_blame_line(scanner);
}

void viz_skip_byte_order_mark(VizScanner *scanner)
{
    if (strncmp(scanner->next, "\xEF\xBB\xBF", 3) == 0)
        scanner->next += 3;
}

static bool ends_line(char character)
{
    return character == '\n' || character == '\r';
}

bool viz_skip_blanks(VizScanner *scanner)
{
    const char *next = scanner->next;
    while (next < scanner->end && viz_is_blank(*next))
        next++;
    scanner->next = next;
    return next < scanner->end;
}

bool viz_skip_blanks_in_line(VizScanner *scanner)
{
    const char *next = scanner->next;
    while (next < scanner->end && viz_is_blank(*next) && !ends_line(*next))
        next++;
    scanner->next = next;
    return next < scanner->end && !ends_line(*next);
}

VizWord viz_scan_line(VizScanner *scanner)
{
    const char *first = scanner->next, *next = first;
    while (next < scanner->end && !ends_line(*next))
        next++;
    scanner->next = next + (next < scanner->end) + (next + 1 < scanner->end && next[0] == '\r' && next[1] == '\n');
    return (VizWord){first, (size_t)(next - first)};
}

VizWord viz_scan_word_in_line(VizScanner *scanner)
{
    viz_skip_blanks_in_line(scanner);
    const char *first = scanner->next, *next = first;
    while (next < scanner->end && !viz_is_blank(*next))
        next++;
    scanner->next = next;
    return (VizWord){first, (size_t)(next - first)};
}

VizWord viz_scan_word(VizScanner *scanner)
{
    viz_skip_blanks(scanner);
    return viz_scan_word_in_line(scanner);
}

bool viz_accept_word(VizScanner *scanner, const char *text)
{
    VizScanner ahead = *scanner;
    viz_skip_blanks(&ahead);
    size_t length = strlen(text);
    if (strncasecmp(ahead.next, text, length) != 0 || viz_scan_word_in_line(&ahead).length != length)
        return false;
    scanner->next = ahead.next;
    return true;
}

bool viz_expect_word(VizScanner *scanner, const char *text)
{
    return viz_accept_word(scanner, text) || viz_fail_word(scanner, viz_scan_word(scanner), text);
}

bool viz_scan_numbers(VizScanner *scanner, void *to, VizSampleType type, int64_t count)
{
    for (int64_t i = 0; i < count; i++) {
        const char *end = viz_skip_blanks(scanner) ? viz_scan_decimal(scanner->next, to, type, i) : NULL;
        if (!end || (end < scanner->end && !viz_is_blank(*end)))
            return viz_fail_word(scanner, viz_scan_word(scanner),
                                 viz_sample_is_real(type) ? "a number" : "an integer that fits its type");
        scanner->next = end;
    }
    return true;
}

bool viz_scan_count(VizScanner *scanner, int64_t *count)
{
    VizWord word = viz_scan_word(scanner);
    bool is_number = viz_scan_decimal(word.text, count, VIZ_INT64, 0) == word.text + word.length;
    return (is_number && *count >= 0 && *count <= INT32_MAX) || viz_fail_word(scanner, word, "a count under 2^31");
}

VizArray *viz_scan_text_array(VizScanner *scanner, VizLayout layout)
{
    VizArray *array = viz_declared_array(scanner->world, layout, (double)(viz_bytes_left(scanner) + 1) / 2);
    if (array && viz_scan_numbers(scanner, array->data, array->type, array->length * array->width))
        return array;
    viz_array_release(array);
    return NULL;
}

VizArray *viz_scan_binary_array(VizScanner *scanner, VizLayout layout, bool is_big_endian)
{
    size_t size = viz_sample_bytes(layout.type), offset = (size_t)(scanner->next - scanner->start);
    double most_numbers = (double)viz_bytes_left(scanner) / (double)size;
    if (!viz_check_layout(scanner->world, layout, most_numbers))
        return NULL;
    size_t count = (size_t)(layout.width * layout.length), bytes = count * size;
    scanner->next += bytes;
    VizBuffer buffer;
    if (scanner->descriptor >= 0 && bytes >= LEAST_MAPPED_BYTES && offset % size == 0 &&
        (size == 1 || is_big_endian == VIZ_IS_BIG_ENDIAN) &&
        viz_buffer_map(scanner->descriptor, offset, bytes, &buffer))
        return viz_array_adopt(scanner->world, layout.type, (int)layout.width, layout.length, buffer.start, buffer);
    VizArray *array = viz_declared_array(scanner->world, layout, most_numbers);
    if (array)
        viz_copy_in_order(array->data, scanner->start + offset, layout.type, count, is_big_endian);
    return array;
}

bool viz_skip_bytes(VizScanner *scanner, uint64_t count)
{
    if (count > viz_bytes_left(scanner))
        return viz_fail(scanner->world, "the data is cut short");
    scanner->next += count;
    return true;
}
