/* Messages on standard error: `file:line:column: error: ...`, then the source line with the span marked. */
#pragma once
#include "support/arena.h"
#include "support/source.h"
#include <stdarg.h>

enum { MAX_SHOWN_ERRORS = 20 };

void report_error(Span span, const char *format, ...) PRINTF_LIKE(2, 3);
void report_error_list(Span span, const char *format, va_list arguments) PRINTF_LIKE(2, 0);
/* Adds a place or a suggestion to the message before it. */
void report_note(Span span, const char *format, ...) PRINTF_LIKE(2, 3);

/* A program's call of a library function. */
typedef struct {
    Span span;
    const char *description;
} LibraryCall;

/* From now on, a message about the library's own text is shown at this call. Returns the one that it replaces. */
LibraryCall blame_library_call(LibraryCall call);

bool was_last_shown_at(Span span);
int error_count(void);

/* The end of a message: "; " and the advice, or nothing if that is NULL. */
const char *with_advice(const char *advice);
