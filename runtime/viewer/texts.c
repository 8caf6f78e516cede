#include "viewer/texts.h"
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

void *allocated(void *memory)
{
    if (!memory) {
        fputs("vizc: error: out of memory\n", stderr);
        _exit(EXIT_FAILURE);
    }
    return memory;
}

void *extend(VizText *text, size_t length)
{
    if (!text->bytes || text->length + length > text->capacity) {
        text->capacity = 2 * text->length + length + 1;
        text->bytes = allocated(realloc(text->bytes, text->capacity));
    }
    text->length += length;
    return text->bytes + text->length - length;
}

void append(VizText *text, const void *bytes, size_t length)
{
    if (length > 0)
        memcpy(extend(text, length), bytes, length);
}

char *terminated(VizText *text)
{
    append(text, "", 1);
    text->length--;
    return text->bytes;
}

VizText formatted(const char *format, ...)
{
    char *text;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    return (VizText){allocated(length < 0 ? NULL : text), (size_t)length, (size_t)length + 1};
}
