#include "support/text.h"
#include "support/table.h"
#include <stdio.h>
#include <string.h>

const char *intern(const char *text, size_t length)
{
    static Table names PER_COMPILATION;
    void **slot;
    LASTING {
        slot = table_slot(&names, text, length);
        if (!*slot)
            *slot = memcpy(arena_alloc(length + 1), text, length);
    }
    return *slot;
}

const char *intern_string(const char *text)
{
    return intern(text, strlen(text));
}

bool ends_with(const char *text, const char *ending)
{
    return strlen(text) >= strlen(ending) && strcmp(text + strlen(text) - strlen(ending), ending) == 0;
}

void text_append(Text *text, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    text_append_list(text, format, arguments);
    va_end(arguments);
}

void text_append_list(Text *text, const char *format, va_list arguments)
{
    va_list measured;
    va_copy(measured, arguments);
    int printed = vsnprintf(NULL, 0, format, measured);
    va_end(measured);

    size_t added = printed < 0 ? 0 : (size_t)printed;
    size_t needed = text->length + added + 1;
    if (needed > text->capacity) {
        text->capacity = needed > 2 * text->capacity ? needed : 2 * text->capacity;
        text->data = memcpy(arena_alloc(text->capacity), text_string(text), text->length);
    }
    vsnprintf(text->data + text->length, added + 1, format, arguments);
    text->length += added;
}

const char *text_string(const Text *text)
{
    return text->data ? text->data : "";
}
