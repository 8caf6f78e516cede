/* Lines, names and literals. */
#include "codegen/emitter.h"
#include <math.h>
#include <stdlib.h>
#include <string.h>

static void write_line(Emitter *e, const char *ending, const char *format, va_list arguments) PRINTF_LIKE(3, 0);

static void write_line(Emitter *e, const char *ending, const char *format, va_list arguments)
{
    if (e->line)
        text_append(&e->text, "#line %d\n", e->line);
    text_append(&e->text, "%*s", 4 * e->indent, "");
    text_append_list(&e->text, format, arguments);
    text_append(&e->text, "%s\n", ending);
}

void line(Emitter *e, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    write_line(e, "", format, arguments);
    va_end(arguments);
}

void open_brace(Emitter *e, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    write_line(e, "{", format, arguments);
    va_end(arguments);
    e->indent++;
}

void close_brace(Emitter *e)
{
    e->indent--;
    line(e, "}");
}

/* nvcc copies the path into its assembly code with no escapes. */
static const char *marked_path(const Module *module, const Source *source)
{
    char *path = arena_format("%s", source->path);
    for (char *c = path; module->target == TARGET_CUDA && *c; c++)
        if (strchr("\"\\\n", *c))
            *c = '_';
    return quoted(path);
}

void mark_line(Emitter *e, Span span)
{
    if (e->unit->marks_lines && span.source) {
        e->line = span_line(span);
        text_append(&e->text, "#line %d %s\n", e->line, marked_path(e->unit->module, span.source));
    }
}

/* The number keeps a user's name apart from every other, and from all that C and C++ reserve. A name in capitals could
 * still become a macro, such as M_PI_2. */
const char *fresh_name(Emitter *e, const char *stem)
{
    Text name = {0};
    for (const char *c = stem; *c; c++)
        if ((*c >= 'a' && *c <= 'z') || (*c >= 'A' && *c <= 'Z') ||
            (name.length && (*c == '_' || (*c >= '0' && *c <= '9'))))
            text_append(&name, "%c", *c);
    bool is_reserved = name.length != 1 && !strpbrk(text_string(&name), "abcdefghijklmnopqrstuvwxyz");
    return arena_format("%s%s_%d", is_reserved ? "v" : "", text_string(&name), ++e->name_count);
}

const char *quoted(const char *text)
{
    if (!text)
        return "NULL";
    Text literal = {0};
    for (const unsigned char *c = (const unsigned char *)text; *c; c++)
        if (*c < ' ' || *c > '~' || strchr("\"\\?", *c))
            text_append(&literal, "\\%03o", *c);
        else
            text_append(&literal, "%c", *c);
    return arena_format("\"%s\"", text_string(&literal));
}

void add_item(Text *list, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    text_append(list, "%s", list->length ? ", " : "");
    text_append_list(list, format, arguments);
    va_end(arguments);
}

/* The fewest digits that read back as the same real. */
const char *real_literal(const Module *module, double value)
{
    if (!isfinite(value))
        return isnan(value) ? "VIZ_NAN" : value > 0 ? "VIZ_INFINITY" : "-VIZ_INFINITY";
    const char *digits = NULL;
    for (int count = 6; count <= 17; count++) {
        digits = arena_format("%.*g", count, value);
        if (module->use_double ? strtod(digits, NULL) == value : strtof(digits, NULL) == (float)value)
            break;
    }
    return arena_format("%s%s%s", digits, strpbrk(digits, ".e") ? "" : ".0", module->use_double ? "" : "f");
}

void add_to_a_share(Unit *unit, Text *code, const char *function, LineWeight of_line)
{
    int weight = 0;
    for (const char *next = function; *next; next++)
        weight += (*next == '\n') * (int)of_line;
    text_append(code, "#if VIZ_IS_IN_SHARE(%d)\n%s#endif\n\n", unit->weight + weight / 2, function);
    unit->weight += weight;
}
