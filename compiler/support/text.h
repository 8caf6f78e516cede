/* Interned names, and text that grows. */
#pragma once
#include "support/arena.h"
#include <stdarg.h>
#include <stdbool.h>

/* Equal texts give the same pointer. */
const char *intern(const char *text, size_t length);
const char *intern_string(const char *text);

bool ends_with(const char *text, const char *ending);

/* Empty when zeroed. */
typedef struct {
    char *data;
    size_t length, capacity;
} Text;

void text_append(Text *text, const char *format, ...) PRINTF_LIKE(2, 3);
void text_append_list(Text *text, const char *format, va_list arguments) PRINTF_LIKE(2, 0);
const char *text_string(const Text *text);
