/* What to say about a syntax error, and where to go on from. */
#include "frontend/parser.tab.h"
#include "support/diagnostics.h"
#include "support/text.h"
#include <string.h>

typedef struct {
    const char *const *names;
    int count;
} Expected;

static bool expects(Expected expected, const char *name)
{
    for (int i = 0; i < expected.count; i++)
        if (strcmp(expected.names[i], name) == 0)
            return true;
    return false;
}

/* Bison quotes a token that is one character, and the grammar names a class of tokens in words. */
static const char *quoted_token(const char *name)
{
    if (name[0] == '\'')
        return arena_format("`%c`", name[1]);
    return strchr(name, ' ') ? name : arena_format("`%s`", name);
}

static const char *describe(Expected expected)
{
    static const struct {
        const char *sign, *phrase;
    } phrases[] = {
        {"function", "a declaration"}, {"foreach", "a statement"},   {"output", "a state variable or a method"},
        {"a real", "an expression"},   {"image or field", "a type"},
    };
    for (int i = 0; i < COUNT_OF(phrases); i++)
        if (expects(expected, phrases[i].sign))
            return phrases[i].phrase;

    /* Operators and suffixes are left out: they may follow nearly anything, and are seldom what is missing. */
    static const char *const worth_naming[] = {
        "a name", "a string", "an integer",          "'='", "','", "';'", "')'", "']'", "'}'", "'|'",
        "else",   "in",       "the end of the file",
    };
    static const char *const openers[] = {"'('", "'['", "'{'"};
    Text text = {0};
    for (int i = 0; i < COUNT_OF(worth_naming); i++)
        if (expects(expected, worth_naming[i]))
            text_append(&text, "%s%s", text.length ? " or " : "", quoted_token(worth_naming[i]));
    for (int i = 0; i < COUNT_OF(openers) && !expects(expected, "'.'"); i++)
        if (expects(expected, openers[i]))
            text_append(&text, "%s%s", text.length ? " or " : "", quoted_token(openers[i]));
    return text.length ? text.data : "something else";
}

static bool starts_line(const Token *token)
{
    int gap = token[-1].span.end;
    return memchr(token->span.source->text + gap, '\n', (size_t)(token->span.start - gap)) != NULL;
}

static const char *advice_for(const Token *found, Expected expected)
{
    if (found->is_reserved && expects(expected, "a name") && !expects(expected, "image or field"))
        return arena_format("`%s` is a keyword", found->text);
    if (found->kind == '=' && expects(expected, "=="))
        return "write == to compare";
    if (found->kind == TOKEN_OR && expects(expected, "a real"))
        return "put a space between the bars of two norms";
    return foreign_word_advice(found);
}

void report_syntax_error(const Parser *parser, const char *const *expected_names, int count)
{
    Expected expected = {expected_names, count};
    const Token *found = &parser->scan->tokens.items[parser->next - 1];
    bool is_complete = expects(expected, "foreach") || expects(expected, "output");
    if (found->kind == TOKEN_END) {
        report_error(found->span, "expected %s before the end of the file", is_complete ? "`}`" : describe(expected));
    } else if (!is_complete && expects(expected, "';'") && starts_line(found)) {
        Span gap = found[-1].span;
        gap.start = gap.end;
        report_error(gap, "expected `;` at the end of this line");
        report_note(found->span, "or else this continues it");
    } else {
        report_error(found->span, "expected %s, but found `%s`%s", describe(expected), source_text(found->span),
                     with_advice(advice_for(found, expected)));
    }
}

bool skip_broken(Parser *parser, Span start, bool is_in_braces)
{
    const Token *tokens = parser->scan->tokens.items, *culprit = &tokens[parser->next - 1], *token = culprit;
    while (token > tokens && token[-1].span.start >= start.start)
        token--;
    if (token != culprit && foreign_word_advice(token))
        report_note(token->span, "%s", foreign_word_advice(token));

    /* It ends with a semicolon or with a line's closing brace, outside any braces of its own. */
    for (int braces = 0, parentheses = 0; token->kind != TOKEN_END; token++) {
        braces += (token->kind == '{') - (token->kind == '}');
        parentheses += (token->kind == '(') - (token->kind == ')');
        if (token < culprit || braces > 0)
            continue;
        if (braces < 0) {
            parser->next = (int)(token - tokens) + !is_in_braces;
            return true;
        }
        bool ends_line = starts_line(token + 1);
        bool is_end = token->kind == ';' ? ends_line || parentheses <= 0 : token->kind == '}' && ends_line;
        if (is_end && token[1].kind != TOKEN_ELSE) {
            parser->next = (int)(token - tokens) + 1;
            return true;
        }
    }
    return false;
}
