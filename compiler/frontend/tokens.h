/* Source text as tokens. lexer.l finds them, and tokens.c gives them their values. */
#pragma once
#include "support/arena.h"
#include "support/source.h"
#include <stdint.h>

/* Which words are keywords. Each is a bit, so that they form sets. */
typedef enum { DIALECT_1 = 1, DIALECT_2 = 2, DIALECT_VIZ = 4 } Dialect;

typedef struct {
    int kind;         /* from parser.y */
    bool is_reserved; /* a word that cannot be declared */
    Span span;
    const char *text; /* interned: a word, an operator's usual spelling, or a string's characters */
    uint64_t integer;
    double real;
} Token;

typedef struct {
    const Source *source;
    Dialect dialect;
    LIST(Token) tokens; /* the last is the end of the file */
    Span matched;       /* the text that the lexer has just read */
} Scan;

/* Reports every malformed token. A #version line overrides `dialect`. */
Scan *scan_source(const Source *source, Dialect dialect);

/* What to tell someone who uses a keyword of another dialect or language, or NULL if the word is no such thing. */
const char *foreign_word_advice(const Token *word);

/* The lexer's actions, on the matched text. */
Token *add_token(Scan *scan, int kind);
void add_operator(Scan *scan, int kind, const char *spelling);
void add_word(Scan *scan);
void add_integer(Scan *scan);
void add_real(Scan *scan, double value);
void add_string(Scan *scan);
void set_version(Scan *scan);
void refuse_symbol(const Scan *scan);
