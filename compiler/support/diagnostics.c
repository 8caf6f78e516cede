#include "support/diagnostics.h"
#include "support/table.h"
#include "support/text.h"
#include "support/unicode.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { TAB_COLUMNS = 8, EXCERPT_REACH = 120 };

typedef struct {
    const char *label, *colour;
} Severity;

static const char BOLD[] = "\033[1m", GREEN[] = "\033[1;32m", PLAIN[] = "\033[0m";
static const Severity ERROR = {"error", "\033[1;31m"}, NOTE = {"note", "\033[1;36m"};

static int errors PER_COMPILATION, shown_errors PER_COMPILATION;
static bool last_was_hidden PER_COMPILATION; /* a note shares the fate of its message */
static LibraryCall blamed PER_COMPILATION;
static Span last_place PER_COMPILATION;

static const char *styled(const char *style, const char *text)
{
    const char *terminal = getenv("TERM");
    bool has_colour = isatty(STDERR_FILENO) && !getenv("NO_COLOR") && !(terminal && strcmp(terminal, "dumb") == 0);
    return has_colour ? arena_format("%s%s%s", style, text, PLAIN) : text;
}

/* Appends the character at `text` as a terminal can show it. Returns its width. */
static int quote_character(Text *line, const char *text, int column, int *bytes)
{
    int code = decode_character(text, bytes);
    if (code == '\t') {
        int width = TAB_COLUMNS - column % TAB_COLUMNS;
        text_append(line, "%*s", width, "");
        return width;
    }
    if (code < ' ' || (code >= 0x7F && code < 0xA0)) {
        text_append(line, "?");
        return 1;
    }
    text_append(line, "%.*s", *bytes, text);
    return character_width(code);
}

static bool ends_line(const Source *source, int at)
{
    const char *text = source->text + at;
    return (size_t)at >= source->length || text[0] == '\n' || (text[0] == '\r' && text[1] == '\n');
}

/* The span's first line, or the nearby part of a long one, and marks under the span. */
static void show_excerpt(Span span)
{
    const char *text = span.source->text;
    int at = span.start;
    while (at > 0 && text[at - 1] != '\n' && (span.start - at < EXCERPT_REACH || (text[at] & 0xC0) == 0x80))
        at--;

    Text line = {0}, marks = {0};
    int indent = 0;
    for (int column = 0, bytes = 0; !ends_line(span.source, at) && at < span.start + EXCERPT_REACH; at += bytes) {
        int width = quote_character(&line, text + at, column, &bytes);
        column += width;
        if (at < span.start)
            indent = column;
        else if (at < span.end)
            text_append(&marks, "%.*s", width, "~~~~~~~~");
    }
    const char *underline = arena_format("^%s", marks.length > 0 ? marks.data + 1 : "");
    fprintf(stderr, "%5d | %s\n      | %*s%s\n", span_line(span), text_string(&line), indent, "",
            styled(GREEN, underline));
}

static void show(const Severity *severity, Span span, const char *message)
{
    const char *place =
        span.source ? arena_format("%s:%d:%d:", span.source->path, span_line(span), span_column(span)) : "vizc:";
    fprintf(stderr, "%s %s %s\n", styled(BOLD, place), styled(severity->colour, arena_format("%s:", severity->label)),
            message);
    if (span.source)
        show_excerpt(span);
    last_place = span;
}

/* Each specialisation of a function would otherwise repeat the errors that they share. */
static bool is_repeat(Span span, const char *message)
{
    static Table seen PER_COMPILATION;
    char *key = arena_format("%p %d %s", (const void *)span.source, span.start, message);
    void **slot;
    LASTING
        slot = table_slot(&seen, key, strlen(key));
    bool was_seen = *slot != NULL;
    *slot = key;
    return was_seen;
}

static bool should_show(const Severity *severity, Span span, const char *message)
{
    if (severity == &NOTE)
        return !last_was_hidden;
    if (is_repeat(span, message))
        return false;
    if (severity == &ERROR && ++shown_errors == MAX_SHOWN_ERRORS + 1)
        show(&NOTE, (Span){0}, "too many errors; the rest are not shown");
    return shown_errors <= MAX_SHOWN_ERRORS;
}

PRINTF_LIKE(3, 0) static void report(const Severity *severity, Span span, const char *format, va_list arguments)
{
    if (shown_errors > MAX_SHOWN_ERRORS)
        return;
    Text message = {0};
    if (blamed.span.source && span.source && span.source->is_library) {
        if (severity == &NOTE)
            return;
        span = blamed.span;
        text_append(&message, "%s: ", blamed.description);
    }
    text_append_list(&message, format, arguments);
    last_was_hidden = !should_show(severity, span, message.data);
    if (!last_was_hidden)
        show(severity, span, message.data);
}

void report_error_list(Span span, const char *format, va_list arguments)
{
    errors++;
    report(&ERROR, span, format, arguments);
}

void report_error(Span span, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    report_error_list(span, format, arguments);
    va_end(arguments);
}

void report_note(Span span, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    report(&NOTE, span, format, arguments);
    va_end(arguments);
}

LibraryCall blame_library_call(LibraryCall call)
{
    LibraryCall before = blamed;
    blamed = call;
    return before;
}

bool was_last_shown_at(Span span)
{
    return span.source == last_place.source && span.start == last_place.start && span.end == last_place.end;
}

int error_count(void)
{
    return errors;
}

const char *with_advice(const char *advice)
{
    return advice ? arena_format("; %s", advice) : "";
}
