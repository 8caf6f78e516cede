#include "support/source.h"
#include "support/arena.h"
#include <errno.h>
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

Source *source_read(const char *path)
{
    FILE *file = fopen(path, "rb");
    if (!file)
        return NULL;
    Source *source = NEW(Source);
    source->path = arena_format("%s", path);
    int failure = read_all(file, source);
    fclose(file);
    if (failure) {
        errno = failure;
        return NULL;
    }
    static const char byte_order_mark[] = "\xEF\xBB\xBF";
    if (strncmp(source->text, byte_order_mark, strlen(byte_order_mark)) == 0) {
        source->text += strlen(byte_order_mark);
        source->length -= strlen(byte_order_mark);
    }
    return source;
}

int span_line(Span span)
{
    int line = 1;
    for (int i = 0; i < span.start; i++)
        line += span.source->text[i] == '\n';
    return line;
}

int span_column(Span span)
{
    int column = 1;
    for (int i = span.start - 1; i >= 0 && span.source->text[i] != '\n'; i--)
        column += (span.source->text[i] & 0xC0) != 0x80;
    return column;
}
