#include "frontend/limits.h"
#include "frontend/parser.tab.h"
#include "support/diagnostics.h"
#include "support/unicode.h"
#include <string.h>

const Token *next_token(Parser *parser)
{
    if (parser->next < parser->scan->tokens.count)
        parser->next++;
    return &parser->scan->tokens.items[parser->next - 1];
}

void report_too_deep(Parser *parser, Span span)
{
    if (!parser->is_too_deep)
        report_error(span, "this is nested too deeply: the limit is %d levels, and each operator of a chain is one",
                     MAX_NESTING);
    parser->is_too_deep = true;
}

static int deeper(int depth, const Syntax *child)
{
    return child && child->depth >= depth ? child->depth + 1 : depth;
}

Syntax *new_syntax(Parser *parser, Syntax syntax)
{
    const Syntax *children[] = {syntax.type, syntax.value, syntax.condition, syntax.body, syntax.otherwise};
    for (int i = 0; i < COUNT_OF(children); i++)
        syntax.depth = deeper(syntax.depth, children[i]);
    for (int i = 0; i < syntax.items.count; i++)
        syntax.depth = deeper(syntax.depth, syntax.items.items[i]);
    if (syntax.depth > MAX_NESTING)
        report_too_deep(parser, syntax.span);
    return arena_copy(&syntax, sizeof syntax);
}

Syntax *attach_suffix(Parser *parser, const Syntax *value, const Syntax *suffix)
{
    Syntax whole = *suffix;
    whole.value = value;
    whole.span.start = value->span.start;
    return new_syntax(parser, whole);
}

SyntaxList list_append(SyntaxList list, const Syntax *item)
{
    PUSH(list, item);
    return list;
}

/* A malformed token would only lead the parser astray, so then it does not run. */
static const Syntax *parse(const Source *source, Dialect *dialect, int opening)
{
    int errors = error_count();
    Parser parser = {.scan = scan_source(source, *dialect), .opening = opening};
    *dialect = parser.scan->dialect;
    if (error_count() == errors)
        viz_parser_parse(&parser);
    return error_count() == errors ? parser.tree : NULL;
}

const Syntax *parse_file(const Source *source, Dialect *dialect)
{
    return parse(source, dialect, 0);
}

const Syntax *parse_expression(const Source *source)
{
    Dialect dialect = DIALECT_VIZ;
    return parse(source, &dialect, TOKEN_LONE_EXPRESSION);
}

bool is_name(const Syntax *syntax, const char *name)
{
    return syntax->kind == SYNTAX_NAME && strcmp(syntax->token->text, name) == 0;
}

const char *source_text(Span span)
{
    enum { LONGEST_QUOTED = 60 };
    const char *text = span.source->text + span.start;
    int length = 0;
    for (int bytes = 0; length < span.end - span.start; length += bytes)
        if (length >= LONGEST_QUOTED || decode_character(text + length, &bytes) < ' ')
            return arena_format("%.*s...", length, text);
    return arena_format("%.*s", length, text);
}
