/* Notes on places in the source, and the user's words for values. */
#pragma once
#include "ir/footprints.h"
#include "ir/module.h"
#include "support/table.h"
#include "support/text.h"

typedef struct {
    Span span;
    const char *text;
    int line, order;
} Note;

typedef struct {
    LIST(Note) notes;
    Table known;
} Report;

/* A note that its line already has is dropped. */
void note(Report *report, Span span, const char *format, ...) PRINTF_LIKE(3, 4);
/* By file and line, each line's notes under its text. */
void print_report(FILE *out, Report *report);

/* The start of a piece of source, in backquotes. */
const char *excerpt(Span span);
/* An image or a sequence: by its name, or else by where it was made. */
const char *describe_handle(const Node *value);
/* An extent without its widening and its guard against being negative, which say nothing to a user. */
const Node *plain_integer(const Node *value);
/* An integer of the host's, as a short expression; "?" stands for a part that has none. */
const char *describe_integer(const Node *value);
/* The least (side -1) or greatest (side 1) of several offsets. */
const char *describe_bounds(Bounds bounds, int side);
