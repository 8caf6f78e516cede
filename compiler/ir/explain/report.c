#include "ir/explain/report.h"
#include "ir/builder.h"
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_EXCERPT = 40, LONGEST_LINE = 100, DEEPEST_EXPRESSION = 6 };

void note(Report *report, Span span, const char *format, ...)
{
    if (!span.source)
        return;
    Text text = {0};
    va_list arguments;
    va_start(arguments, format);
    text_append_list(&text, format, arguments);
    va_end(arguments);
    Note added = {span, text_string(&text), span_line(span), report->notes.count};
    const char *key = arena_format("%s:%d:%s", span.source->path, added.line, added.text);
    void **is_known = table_slot(&report->known, key, strlen(key));
    if (!*is_known)
        PUSH(report->notes, added);
    *is_known = report;
}

static int compare_notes(const void *first, const void *second)
{
    const Note *a = first, *b = second;
    int by_file = strcmp(a->span.source->path, b->span.source->path);
    return by_file ? by_file : a->line != b->line ? a->line - b->line : a->order - b->order;
}

/* Up to `length` bytes of one line, cut between characters. */
static const char *shortened(const char *text, size_t length, size_t longest)
{
    size_t kept = strcspn(text, "\r\n");
    kept = kept < length ? kept : length;
    kept = kept < longest ? kept : longest;
    while (kept && (text[kept] & 0xC0) == 0x80)
        kept--;
    return arena_format("%.*s%s", (int)kept, text, kept < length ? "..." : "");
}

static const char *line_around(Span span)
{
    const char *start = span.source->text + span.start;
    while (start > span.source->text && start[-1] != '\n')
        start--;
    start += strspn(start, " \t");
    return shortened(start, strcspn(start, "\r\n"), LONGEST_LINE);
}

void print_report(FILE *out, Report *report)
{
    Note *notes = report->notes.items;
    if (!report->notes.count) {
        fputs("The program has no kernel and no loop: the host runs it once, on one thread.\n", out);
        return;
    }
    qsort(notes, (size_t)report->notes.count, sizeof *notes, compare_notes);
    for (int i = 0; i < report->notes.count; i++) {
        if (i == 0 || notes[i].line != notes[i - 1].line || notes[i].span.source != notes[i - 1].span.source)
            fprintf(out, "%s:%d: %s\n", notes[i].span.source->path, notes[i].line, line_around(notes[i].span));
        fprintf(out, "    %s\n", notes[i].text);
    }
}

const char *excerpt(Span span)
{
    if (!span.source)
        return "a value";
    return arena_format("`%s`",
                        shortened(span.source->text + span.start, (size_t)(span.end - span.start), LONGEST_EXCERPT));
}

const char *describe_handle(const Node *value)
{
    if (value->name)
        return arena_format("`%s`", value->name);
    const char *noun = value->type->kind == TYPE_IMAGE ? "image" : "sequence";
    return value->span.source ? arena_format("the %s from line %d", noun, span_line(value->span))
                              : arena_format("an unnamed %s", noun);
}

static const char *name_of(const Node *value)
{
    return value->name ? value->name : "?";
}

const Node *plain_integer(const Node *value)
{
    while (!value->name && only_adapts_extent(value))
        value = operand(value, 0);
    return value;
}

typedef struct {
    Text terms;
    uint64_t constant; /* it wraps, as the program's integers do */
} Sum;

static const char *spelled(const Sum *sum)
{
    int64_t constant = (int64_t)sum->constant;
    if (!sum->terms.length)
        return arena_format("%" PRId64, constant);
    return constant ? arena_format("%s%+" PRId64, text_string(&sum->terms), constant) : text_string(&sum->terms);
}

static void add_term(Sum *sum, const Node *value, bool is_added, int depth);

static const char *factor(const Node *value, int depth)
{
    Sum sum = {0};
    add_term(&sum, value, true, depth);
    return strpbrk(spelled(&sum), "+-") ? arena_format("(%s)", spelled(&sum)) : spelled(&sum);
}

static const char *term(const Node *value, int depth)
{
    if (value->op == OP_SIZE)
        return arena_format("size(%s)[%d]", name_of(operand(value, 0)), value->attributes.component);
    if (value->op == OP_LENGTH && !value->name)
        return arena_format("length(%s)", name_of(operand(value, 0)));
    if (value->op == OP_MULTIPLY && !value->name && depth > 0)
        return arena_format("%s*%s", factor(operand(value, 0), depth - 1), factor(operand(value, 1), depth - 1));
    return name_of(value);
}

static void add_term(Sum *sum, const Node *value, bool is_added, int depth)
{
    value = plain_integer(value);
    bool opens = !value->name && depth > 0;
    if (is_constant(value)) {
        sum->constant += is_added ? (uint64_t)value->attributes.integer : -(uint64_t)value->attributes.integer;
    } else if (opens && (value->op == OP_ADD || value->op == OP_SUBTRACT)) {
        add_term(sum, operand(value, 0), is_added, depth - 1);
        add_term(sum, operand(value, 1), is_added == (value->op == OP_ADD), depth - 1);
    } else if (opens && value->op == OP_NEGATE) {
        add_term(sum, operand(value, 0), !is_added, depth - 1);
    } else {
        text_append(&sum->terms, "%s%s", !is_added ? "-" : sum->terms.length ? "+" : "", term(value, depth));
    }
}

const char *describe_integer(const Node *value)
{
    return factor(value, DEEPEST_EXPRESSION);
}

static const char *describe_bound(Bound bound)
{
    Sum sum = {.constant = (uint64_t)bound.constant};
    FOR_NODES (added, bound.added)
        add_term(&sum, added, true, DEEPEST_EXPRESSION);
    FOR_NODES (subtracted, bound.subtracted)
        add_term(&sum, subtracted, false, DEEPEST_EXPRESSION);
    return spelled(&sum);
}

const char *describe_bounds(Bounds bounds, int side)
{
    const char *text = "0";
    for (int i = 0; i < bounds.count; i++)
        text = i ? arena_format("%s(%s, %s)", side < 0 ? "min" : "max", text, describe_bound(bounds.items[i]))
                 : describe_bound(bounds.items[i]);
    return text;
}
