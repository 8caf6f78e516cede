/* UTF-8 is matched as bytes. The whole file is scanned before the parser starts. */
%option reentrant 8bit nodefault noyywrap noinput nounput never-interactive
%option prefix="viz_lexer_" extra-type="Scan *"

%{
#include "frontend/limits.h"
#include "frontend/parser.tab.h"
#include "frontend/tokens.h"
#include "support/diagnostics.h"
#include <math.h>

static bool is_hopeless(const Scan *scan)
{
    return scan->tokens.count > MAX_TOKENS || error_count() > MAX_SHOWN_ERRORS;
}

#define YY_USER_ACTION \
    if (is_hopeless(yyextra)) \
        yyterminate(); \
    yyextra->matched.start = yyextra->matched.end; \
    yyextra->matched.end += yyleng;
%}

TAIL      [\x80-\xBF]
NON_ASCII [\xC2-\xDF]{TAIL}|[\xE0-\xEF]{TAIL}{2}|[\xF0-\xF4]{TAIL}{3}
GREEK     \xCE[\x86\x88-\xBF]|\xCF[\x80-\xB5\xB7-\xBF]
LETTER    [A-Za-z]|{GREEK}
/* With Unicode's other spaces, which come with text pasted from a document: no-break, thin, wide and zero-width. */
BLANK     [ \t]|\xC2\xA0|\xE2\x80[\x80-\x8B\xAF]|\xE2\x81[\x9F\xA0]|\xE3\x80\x80|\xEF\xBB\xBF
DIGITS    [0-9]+
EXPONENT  [eE][-+]?{DIGITS}
DOT       "•"|"⋅"
IN_STRING [^"\\\n]|\\.
IN_COMMENT [^*]|"*"+[^*/]

%%

([\r\n\f\v]|{BLANK})+           ;
"//"[^\r\n]*                    ;
"/*"{IN_COMMENT}*"*"+"/"        ;
"/*"{IN_COMMENT}*"*"*           report_error(yyextra->matched, "this comment has no closing */");
"#version"{BLANK}*[0-9.]*       set_version(yyextra);

"π"                             add_real(yyextra, M_PI);
"∞"|"inf"                       add_real(yyextra, INFINITY);
"_"?{LETTER}({LETTER}|[0-9_'])*   add_word(yyextra);
{DIGITS}                        add_integer(yyextra);
{DIGITS}"."{DIGITS}{EXPONENT}?  |
{DIGITS}{EXPONENT}              add_real(yyextra, strtod(yytext, NULL));
{DIGITS}"."/[^.0-9]             report_error(yyextra->matched, "a point needs digits on both sides: write %s0", yytext);
"."{DIGITS}                     report_error(yyextra->matched, "a point needs digits on both sides: write 0%s", yytext);
\"{IN_STRING}*\"                add_string(yyextra);
\"{IN_STRING}*\\?               report_error(yyextra->matched, "this string has no closing quote on its line");

"||"                            add_token(yyextra, TOKEN_OR);
"&&"                            add_token(yyextra, TOKEN_AND);
[<>]|[<>=!]"="                  add_token(yyextra, TOKEN_COMPARE);
"<<"|">>"                       add_token(yyextra, TOKEN_SHIFT);
[+@]                            add_token(yyextra, TOKEN_ADD);
[*/%]|"⊛"|"×"|"⊗"               add_token(yyextra, TOKEN_MULTIPLY);
{DOT}                           add_operator(yyextra, TOKEN_MULTIPLY, "•");
"∘"                             add_token(yyextra, TOKEN_COMPOSE);
"∇"("⊗"|"×")?                   add_token(yyextra, TOKEN_NABLA);
"∇"{DOT}                        add_operator(yyextra, TOKEN_NABLA, "∇•");
".."                            add_token(yyextra, TOKEN_RANGE);
[-+*/%]"="                      add_operator(yyextra, TOKEN_UPDATE_ASSIGN, arena_format("%c", yytext[0]));
[-:!^|=#.,;(){}\[\]]            add_token(yyextra, yytext[0]);

"**"|"++"|{NON_ASCII}|.         refuse_symbol(yyextra);

%%

Scan *scan_source(const Source *source, Dialect dialect)
{
    Scan *scan = NEW(Scan);
    *scan = (Scan){.source = source, .dialect = dialect, .matched = {.source = source}};
    yyscan_t lexer;
    if (strlen(source->text) != source->length) {
        report_error((Span){0}, "%s holds a zero byte, as UTF-16 text does; save it as UTF-8", source->path);
    } else if (yylex_init_extra(scan, &lexer) != 0) {
        report_error((Span){0}, "out of memory");
    } else {
        yy_scan_string(source->text, lexer);
        yylex(lexer);
        yylex_destroy(lexer);
        if (scan->tokens.count > MAX_TOKENS)
            report_error(scan->matched, "this file is too long: the limit is %d words, numbers and symbols; keep data in "
                         "files of their own", MAX_TOKENS);
    }
    /* The end of the file is shown just after the last token. */
    int end = scan->tokens.count > 0 ? scan->tokens.items[scan->tokens.count - 1].span.end : 0;
    scan->matched = (Span){source, end, end};
    add_token(scan, TOKEN_END);
    return scan;
}
