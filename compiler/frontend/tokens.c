#include "frontend/tokens.h"
#include "frontend/parser.tab.h"
#include "support/diagnostics.h"
#include "support/text.h"
#include "support/unicode.h"
#include <ctype.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

enum {
    ALWAYS = DIALECT_1 | DIALECT_2 | DIALECT_VIZ,
    NOT_IN_1 = DIALECT_2 | DIALECT_VIZ,
    NOT_IN_2 = DIALECT_1 | DIALECT_VIZ,
};

/* A keyword whose kind is TOKEN_NAME parses like any name, and the checker knows what it means. */
typedef struct {
    const char *word;
    int kind;
    unsigned dialects;
    bool is_free_in_viz; /* it may still be declared there */
} Keyword;

static const Keyword keywords[] = {
    {"bool", TOKEN_NAME, ALWAYS, false},
    {"continue", TOKEN_CONTINUE, ALWAYS, false},
    {"die", TOKEN_DIE, ALWAYS, false},
    {"else", TOKEN_ELSE, ALWAYS, false},
    {"false", TOKEN_FALSE, ALWAYS, false},
    {"field", TOKEN_SPATIAL, ALWAYS, false},
    {"foreach", TOKEN_FOREACH, ALWAYS, false},
    {"function", TOKEN_FUNCTION, ALWAYS, false},
    {"identity", TOKEN_NAME, ALWAYS, false},
    {"if", TOKEN_IF, ALWAYS, false},
    {"image", TOKEN_SPATIAL, ALWAYS, false},
    {"in", TOKEN_IN, ALWAYS, false},
    {"input", TOKEN_INPUT, ALWAYS, false},
    {"int", TOKEN_NAME, ALWAYS, false},
    {"kernel", TOKEN_NAME, ALWAYS, false},
    {"nan", TOKEN_NAME, ALWAYS, false},
    {"new", TOKEN_NEW, ALWAYS, false},
    {"output", TOKEN_OUTPUT, ALWAYS, false},
    {"print", TOKEN_PRINT, ALWAYS, false},
    {"real", TOKEN_NAME, ALWAYS, false},
    {"return", TOKEN_RETURN, ALWAYS, false},
    {"stabilize", TOKEN_STABILIZE, ALWAYS, false},
    {"strand", TOKEN_STRAND, ALWAYS, false},
    {"string", TOKEN_NAME, ALWAYS, false},
    {"tensor", TOKEN_NAME, ALWAYS, false},
    {"true", TOKEN_TRUE, ALWAYS, false},
    {"update", TOKEN_UPDATE, ALWAYS, false},
    {"vec2", TOKEN_NAME, ALWAYS, false},
    {"vec3", TOKEN_NAME, ALWAYS, false},
    {"vec4", TOKEN_NAME, ALWAYS, false},
    {"zeros", TOKEN_NAME, ALWAYS, false},

    {"global", TOKEN_GLOBAL, NOT_IN_2, true},
    {"initially", TOKEN_INITIALLY, NOT_IN_2, false},
    {"load", TOKEN_NAME, NOT_IN_2, true},

    {"const", TOKEN_CONST, NOT_IN_1, false},
    {"create_array", TOKEN_CREATE_ARRAY, NOT_IN_1, false},
    {"create_collection", TOKEN_CREATE_COLLECTION, NOT_IN_1, false},
    {"initialize", TOKEN_INITIALIZE, NOT_IN_1, false},
    {"load_image", TOKEN_NAME, NOT_IN_1, false},
    {"load_sequence", TOKEN_NAME, NOT_IN_1, false},
    {"mat2", TOKEN_NAME, NOT_IN_1, false},
    {"mat3", TOKEN_NAME, NOT_IN_1, false},
    {"mat4", TOKEN_NAME, NOT_IN_1, false},
    {"start", TOKEN_START, NOT_IN_1, true},

    {"auto", TOKEN_NAME, DIALECT_VIZ, false},
    {"break", TOKEN_BREAK, DIALECT_VIZ, false},
    {"import", TOKEN_IMPORT, DIALECT_VIZ, false},
    {"long", TOKEN_NAME, DIALECT_VIZ, false},
    {"main", TOKEN_MAIN, DIALECT_VIZ, false},
    {"mesh", TOKEN_NAME, DIALECT_VIZ, false},
    {"struct", TOKEN_STRUCT, DIALECT_VIZ, false},
    {"where", TOKEN_WHERE, DIALECT_VIZ, false},
    {"while", TOKEN_WHILE, DIALECT_VIZ, false},
};

typedef struct {
    const char *mistake, *advice;
} Advice;

static const Advice foreign_words[] = {
    {"for", "a loop is written `foreach (i in a..b)`"},
    {"float", "write `real`"},
    {"double", "write `real`, and compile with --double"},
    {"void", "a function with no result has no result type"},
    {"abs", "write |x|"},
    {"fabs", "write |x|"},
    {"norm", "write |x|"},
};

static const Advice look_alikes[] = {
    {"·", "write • (U+2022) or dot(a, b)"},
    {"∙", "write • (U+2022) or dot(a, b)"},
    {"●", "write • (U+2022) or dot(a, b)"},
    {"∗", "write * to multiply, or ⊛ (U+229B) to convolve"},
    {"⊙", "write ⊛ (U+229B) to convolve, or modulate(a, b)"},
    {"⨂", "write ⊗ (U+2297) or outer(a, b)"},
    {"⨯", "write × (U+00D7) or cross(a, b)"},
    {"✕", "write × (U+00D7) or cross(a, b)"},
    {"◦", "write ∘ (U+2218) or compose(F, G)"},
    {"○", "write ∘ (U+2218) or compose(F, G)"},
    {"°", "write ∘ (U+2218) or compose(F, G)"},
    {"▽", "write ∇ (U+2207) or grad(F)"},
    {"𝛁", "write ∇ (U+2207) or grad(F)"},
    {"∆", "write the Greek letter Δ (U+0394)"},
    {"µ", "write the Greek letter μ (U+03BC)"},
    {"−", "write -"},
    {"–", "write -"},
    {"—", "write -"},
    {"‐", "write -"},
    {"‑", "write -"},
    {"÷", "write /"},
    {"⁄", "write /"},
    {"∕", "write /"},
    {"∶", "write :"},
    {"¬", "write !"},
    {"∧", "write &&, or × (U+00D7) for a cross product"},
    {"∨", "write ||"},
    {"\u2126", "write the Greek letter Ω (U+03A9)"},
    {"\u037E", "write ;"},
    {"𝜋", "write π (U+03C0) or pi"},
    {"≤", "write <="},
    {"≥", "write >="},
    {"≠", "write !="},
    {"∣", "write |"},
    {"‖", "write |x| for a norm"},
    {"∈", "write `in`"},
    {"…", "write a..b for a range"},
    {"√", "write sqrt(x)"},
    {"²", "write ^2"},
    {"³", "write ^3"},
    {"“", "write \""},
    {"”", "write \""},
    {"„", "write \""},
    {"«", "write \""},
    {"»", "write \""},
    {"’", "write '"},
    {"′", "write '"},
    {"‘", "a string is written in double quotes"},
    {"'", "a string is written in double quotes"},
    {"**", "write ^ for a power"},
    {"++", "write += 1"},
    {"&", "write && or bitand(a, b)"},
    {"?", "write `a if condition else b`"},
    {"_", "a name starts with a letter"},
};

static const char *find_advice(const Advice *table, int count, const char *mistake)
{
    for (int i = 0; i < count; i++)
        if (strcmp(table[i].mistake, mistake) == 0)
            return table[i].advice;
    return NULL;
}

static const Keyword *find_keyword(const char *word)
{
    for (int i = 0; i < COUNT_OF(keywords); i++)
        if (strcmp(keywords[i].word, word) == 0)
            return &keywords[i];
    return NULL;
}

const char *foreign_word_advice(const Token *word)
{
    if (word->kind != TOKEN_NAME || word->is_reserved)
        return NULL;
    const Keyword *keyword = find_keyword(word->text);
    if (!keyword)
        return find_advice(foreign_words, COUNT_OF(foreign_words), word->text);
    const char *version = "";
    if (keyword->dialects != DIALECT_VIZ)
        version = keyword->dialects & DIALECT_1 ? "under #version 1.0, or " : "under #version 2.0, or ";
    return arena_format("`%s` is a keyword only %sin a .viz file with no #version line", word->text, version);
}

static const char *matched_text(const Scan *scan)
{
    return intern(scan->source->text + scan->matched.start, (size_t)(scan->matched.end - scan->matched.start));
}

Token *add_token(Scan *scan, int kind)
{
    PUSH(scan->tokens, (Token){.kind = kind, .span = scan->matched, .text = matched_text(scan)});
    return &scan->tokens.items[scan->tokens.count - 1];
}

void add_operator(Scan *scan, int kind, const char *spelling)
{
    add_token(scan, kind)->text = intern_string(spelling);
}

void add_word(Scan *scan)
{
    Token *token = add_token(scan, TOKEN_NAME);
    if (token->text[0] == '_' && !scan->source->is_library)
        report_error(token->span, "a name starts with a letter");
    const Keyword *keyword = find_keyword(token->text);
    if (keyword && (keyword->dialects & scan->dialect)) {
        token->kind = keyword->kind;
        token->is_reserved = !(keyword->is_free_in_viz && scan->dialect == DIALECT_VIZ);
    }
}

/* One too large for 64 bits saturates, and the checker refuses it. */
void add_integer(Scan *scan)
{
    Token *token = add_token(scan, TOKEN_INTEGER);
    token->integer = strtoull(token->text, NULL, 10);
}

void add_real(Scan *scan, double value)
{
    add_token(scan, TOKEN_REAL)->real = value;
}

/* The character that the escape after a backslash stands for, or 0. */
static int read_escape(const char *escape, int *length)
{
    static const char letters[] = "abfnrtv\\\"", characters[] = "\a\b\f\n\r\t\v\\\"";
    const char *letter = strchr(letters, *escape);
    *length = 1;
    if (letter)
        return characters[letter - letters];
    int code = 0;
    for (int i = 0; i < 3; i++) {
        if (!isdigit((unsigned char)escape[i]))
            return 0;
        code = 10 * code + escape[i] - '0';
        *length = i + 1;
    }
    return code <= UCHAR_MAX ? code : 0;
}

void add_string(Scan *scan)
{
    const char *text = scan->source->text;
    Text characters = {0};
    for (int at = scan->matched.start + 1; at < scan->matched.end - 1; at++) {
        int character = (unsigned char)text[at];
        if (character == '\\') {
            int length = 0;
            character = read_escape(text + at + 1, &length);
            if (character == 0)
                report_error((Span){scan->source, at, at + 1 + length},
                             "unknown escape; there are \\a \\b \\f \\n \\r \\t \\v \\\\ \\\" and \\001 to \\255");
            at += length;
        }
        text_append(&characters, "%c", character);
    }
    add_token(scan, TOKEN_STRING)->text = intern(text_string(&characters), characters.length);
}

void set_version(Scan *scan)
{
    const char *number = matched_text(scan) + strlen("#version");
    number += strcspn(number, "0123456789.");
    if (scan->tokens.count > 0)
        report_error(scan->matched, "#version belongs on the first line");
    else if (strcmp(number, "1") == 0 || strcmp(number, "1.0") == 0)
        scan->dialect = DIALECT_1;
    else if (strcmp(number, "2") == 0 || strcmp(number, "2.0") == 0)
        scan->dialect = DIALECT_2;
    else
        report_error(scan->matched, "unknown version; there are #version 1.0 and #version 2.0");
}

static const char *symbol_advice(const char *symbol, int code)
{
    enum {
        WIDE_FIRST = 0xFF01,
        WIDE_LAST = 0xFF5E,
        LETTERS_FIRST = 0xC0,
        LETTERS_LAST = 0x1FFF,
        EAST_FIRST = 0x3040,
        EAST_LAST = 0xD7A3
    };
    const char *advice = find_advice(look_alikes, COUNT_OF(look_alikes), symbol);
    if (advice)
        return advice;
    if (code >= WIDE_FIRST && code <= WIDE_LAST)
        return arena_format("write %c", code - WIDE_FIRST + '!');
    bool is_letter = (code >= LETTERS_FIRST && code <= LETTERS_LAST) || (code >= EAST_FIRST && code <= EAST_LAST);
    return is_letter ? "a name has only the letters A to Z and the Greek ones" : NULL;
}

void refuse_symbol(const Scan *scan)
{
    const char *symbol = matched_text(scan);
    int bytes = 0, code = decode_character(symbol, &bytes);
    if (code == NOT_A_CHARACTER) {
        report_error(scan->matched, "the byte 0x%02X is not UTF-8; save the file as UTF-8", (unsigned char)symbol[0]);
        return;
    }
    enum { DELETE = 0x7F, FIRST_PRINTABLE_AFTER_DELETE = 0xA1 };
    const char *shown = arena_format("U+%04X", code);
    if (code > ' ' && code < DELETE)
        shown = arena_format("`%s`", symbol);
    else if (code >= FIRST_PRINTABLE_AFTER_DELETE)
        shown = arena_format("`%s` (%s)", symbol, shown);
    report_error(scan->matched, "%s is not part of the language%s", shown, with_advice(symbol_advice(symbol, code)));
}
