/* A table's bytes as UTF-8. Excel's "Unicode Text" and the redirections of PowerShell are UTF-16. */
#include "io/csv.h"
#include "io/foreign.h"
#include <stdlib.h>

enum { HIGH_SURROGATE = 0xD800, LOW_SURROGATE = 0xDC00, SURROGATES = 0x400 };

bool viz_is_utf16(const VizInputFile *file)
{
    char mark[2];
    return viz_read_at(file, 0, mark, 2) && (memcmp(mark, "\xFF\xFE", 2) == 0 || memcmp(mark, "\xFE\xFF", 2) == 0);
}

bool viz_is_csv(const VizInputFile *file)
{
    const VizFormat *named = viz_format_of_name(file->path);
    return (named && named->holds_tables) || viz_is_utf16(file);
}

static uint32_t unit_at(const uint8_t *bytes, size_t at)
{
    bool is_big_endian = bytes[0] == 0xFE;
    return (uint32_t)bytes[at + !is_big_endian] << 8 | bytes[at + is_big_endian];
}

static char *put_utf8(char *to, uint32_t code)
{
    int more = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    *to++ = (char)((more ? 0xFF80 >> more : 0) | code >> 6 * more);
    while (more-- > 0)
        *to++ = (char)(0x80 | (code >> 6 * more & 0x3F));
    return to;
}

/* iconv would need its modules, which a program that is copied to another machine may not find. */
static char *from_utf16(const uint8_t *bytes, size_t *count)
{
    char *text = malloc(*count / 2 * 3 + 1), *end = text;
    if (!text)
        return NULL;
    for (size_t at = 2; at + 1 < *count; at += 2) {
        uint32_t code = unit_at(bytes, at), next = at + 3 < *count ? unit_at(bytes, at + 2) : 0;
        if (code - HIGH_SURROGATE < SURROGATES && next - LOW_SURROGATE < SURROGATES) {
            code = 0x10000 + (code - HIGH_SURROGATE) * SURROGATES + (next - LOW_SURROGATE);
            at += 2;
        }
        end = put_utf8(end, code);
    }
    *end = '\0';
    *count = (size_t)(end - text);
    return text;
}

char *viz_csv_open_rows(VizWorld *world, const VizInputFile *file, VizCsvRows *rows)
{
    size_t count;
    char *text = viz_read_start(world, file, SIZE_MAX, &count);
    if (text && viz_is_utf16(file)) {
        char *bytes = text;
        text = from_utf16((const uint8_t *)bytes, &count);
        free(bytes);
        if (!text)
            viz_fail_memory(world);
    }
    if (text && strlen(text) < count) {
        if (viz_check_not_foreign(world, file))
            viz_fail(world, "it is binary, or UTF-16 with no byte order mark; save it as \"CSV UTF-8\"");
        free(text);
        return NULL;
    }
    if (text) {
        VizScanner scanner = viz_text_scanner(NULL, text, count);
        viz_skip_byte_order_mark(&scanner);
        *rows = (VizCsvRows){.next = scanner.next, .end = text + count, .next_line = 1};
    }
    return text;
}
