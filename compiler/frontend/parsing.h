/* What the actions of parser.y call. */
#pragma once
#include "frontend/syntax.h"

typedef struct {
    const Scan *scan;
    int opening;        /* a token to hand over before the first, or 0 */
    int next;           /* the index of the next token */
    bool is_too_deep;   /* and this is already reported */
    const Syntax *tree; /* the result */
} Parser;

const Token *next_token(Parser *parser);

Syntax *new_syntax(Parser *parser, Syntax syntax);
/* Completes a call, an index or a member with the expression before it. */
Syntax *attach_suffix(Parser *parser, const Syntax *value, const Syntax *suffix);
SyntaxList list_append(SyntaxList list, const Syntax *item);
void report_too_deep(Parser *parser, Span span);

/* The last token read is none of those `expected`, which are named as in parser.y. */
void report_syntax_error(const Parser *parser, const char *const *expected, int count);
/* Moves past the broken statement or item that starts at `start`. False at the end of the file. */
bool skip_broken(Parser *parser, Span start, bool is_in_braces);
