/* Source files, and places in them. */
#pragma once
#include <stdbool.h>
#include <stddef.h>

enum { MAX_SOURCE_BYTES = 1 << 22 };

typedef struct {
    const char *path; /* as messages show it */
    const char *text; /* ends with a NUL */
    size_t length;
    const int *line_starts;
    int line_count;
    bool is_library; /* part of stdlib/, so messages name its caller */
} Source;

/* Bytes `start` up to `end`. A span with no source is nowhere. */
typedef struct {
    const Source *source;
    int start, end;
} Span;

/* It keeps the text. A byte order mark is dropped. */
Source *source_of_text(const char *path, const char *text, size_t length);
/* NULL, with errno set, if the file cannot be read or reaches MAX_SOURCE_BYTES. */
Source *source_read(const char *path);

/* Both count from 1. A column counts code points. */
int span_line(Span span);
int span_column(Span span);

/* The last part of a path. */
const char *file_name_of(const char *path);
/* The path without its extension. */
const char *stem_of(const char *path);
