#include "support/source.h"
#include "support/arena.h"
#include "support/text.h"
#include <errno.h>
#include <libgen.h>
#include <stdio.h>
#include <string.h>

enum { FIRST_READ_BYTES = 1 << 14 };

/* Reads to the end, since a pipe cannot tell its size. Returns an errno value. */
static int read_all(FILE *file, Source *source)
{
    source->text = "";
    for (size_t capacity = FIRST_READ_BYTES; capacity <= MAX_SOURCE_BYTES; capacity *= 2) {
        char *text = memcpy(arena_alloc(capacity + 1), source->text, source->length);
        source->text = text;
        source->length += fread(text + source->length, 1, capacity - source->length, file);
        if (source->length < capacity)
            return ferror(file) ? errno : 0;
    }
    return EFBIG;
}

Source *source_of_text(const char *path, const char *text, size_t length)
{
    static const char byte_order_mark[] = "\xEF\xBB\xBF";
    size_t skipped = strncmp(text, byte_order_mark, strlen(byte_order_mark)) == 0 ? strlen(byte_order_mark) : 0;
    Source *source = NEW(Source);
    *source = (Source){.path = arena_format("%s", path), .text = text + skipped, .length = length - skipped};
    LIST(int) starts = {0};
    for (int at = 0; at <= (int)source->length; at++)
        if (at == 0 || source->text[at - 1] == '\n')
            PUSH(starts, at);
    source->line_starts = starts.items;
    source->line_count = starts.count;
    return source;
}

Source *source_read(const char *path)
{
    FILE *file = fopen(path, "rb");
    if (!file)
        return NULL;
    Source contents = {0};
    int failure = read_all(file, &contents);
    fclose(file);
    errno = failure;
    return failure ? NULL : source_of_text(path, contents.text, contents.length);
}

int span_line(Span span)
{
    int low = 1, high = span.source ? span.source->line_count : 1;
    while (low < high) {
        int middle = (low + high) / 2;
        if (span.source->line_starts[middle] <= span.start)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

int span_column(Span span)
{
    int column = 1;
    for (int i = span.start - 1; i >= 0 && span.source->text[i] != '\n'; i--)
        column += (span.source->text[i] & 0xC0) != 0x80;
    return column;
}

const char *file_name_of(const char *path)
{
    return basename(arena_format("%s", path));
}

const char *stem_of(const char *path)
{
    const char *slash = strrchr(path, '/'), *dot = strrchr(path, '.');
    return dot && dot > (slash ? slash + 1 : path) ? arena_format("%.*s", (int)(dot - path), path) : path;
}
