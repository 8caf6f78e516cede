/* The grammar of every dialect. A type has the shape of a name with suffixes, like the target of an assignment, so
 * `Hit[3] h` and `h[3] = e` begin alike; the checker reads the type. */
%require "3.6"
%define api.pure full
%define api.prefix {viz_parser_}
%define api.token.prefix {TOKEN_}
%define api.value.type union
%define api.location.type {Span}
%define parse.error custom
%define parse.lac full
%locations
%param {Parser *parser}
%expect 0

%code requires {
#include "frontend/parsing.h"
}

%code {
#define YYLLOC_DEFAULT(span, parts, count) \
    ((span) = (Span){parser->scan->source, (count) ? YYRHSLOC(parts, 1).start : YYRHSLOC(parts, 0).end, \
                     YYRHSLOC(parts, count).end})

#define NODE(node_kind, ...) new_syntax(parser, (Syntax){.kind = SYNTAX_##node_kind, .span = __VA_ARGS__})
#define NONE ((SyntaxList){0})
#define ONE(item) list_append(NONE, item)
#define TWO(first, second) list_append(ONE(first), second)
#define OPERATOR(span, symbol, operands) NODE(OPERATOR, span, .token = (symbol), .items = (operands))

#define RECOVER(start, is_in_braces) \
    do { \
        if (parser->is_too_deep || !skip_broken(parser, start, is_in_braces)) \
            YYABORT; \
        yyclearin; \
        yyerrok; \
    } while (0)

static int yylex(YYSTYPE *value, Span *span, Parser *parser);
static void yyerror(const Span *span, Parser *parser, const char *message);
}

%initial-action { (void)yynerrs; }

%token END 0 "the end of the file"
%token LONE_EXPRESSION
%token <const Token *>
    NAME "a name"  INTEGER "an integer"  REAL "a real"  STRING "a string"  SPATIAL "image or field"
    TRUE "true"  FALSE "false"  START "start"  GLOBAL "global"  STRAND "strand"
    INITIALIZE "initialize"  UPDATE "update"  STABILIZE "stabilize"  MAIN "main"
    OR "||"  AND "&&"  COMPARE "=="  SHIFT "<<"  ADD "+"  MULTIPLY "*"  COMPOSE "∘"  NABLA "∇"  RANGE ".."
    UPDATE_ASSIGN "+="  '-' ':' '!' '^' '|'
%token
    BREAK "break"  CONST "const"  CONTINUE "continue"  CREATE_ARRAY "create_array"
    CREATE_COLLECTION "create_collection"  DIE "die"  ELSE "else"  FOREACH "foreach"  FUNCTION "function"  IF "if"
    IMPORT "import"  IN "in"  INITIALLY "initially"  INPUT "input"  NEW "new"  OUTPUT "output"  PRINT "print"
    RETURN "return"  STRUCT "struct"  WHERE "where"  WHILE "while"

%nterm <const Token *> name soft_name description method_name block_name
%nterm <SyntaxList> items members parts parameters parameter_list statements arguments expressions indices iterators
%nterm <Syntax *> item variable initialiser parameter part procedure function_body block statement
%nterm <Syntax *> type type_word spatial result place soft_place sizes suffix
%nterm <Syntax *> expression range binary postfix derivative atom index
%nterm <Syntax *> comprehension image_comprehension iterator filter

%left "||"
%left "&&"
%left "=="
%left "<<"
%left "+" '-'
%left "*" ':'
%left "∘"
%precedence '!'
%right '^'
%precedence WITHOUT_ELSE
%precedence "else"

%%

text
    : items                         { parser->tree = NODE(BLOCK, @$, .items = $1); }
    | LONE_EXPRESSION expression    { parser->tree = $2; }
    ;

/* Declarations */

items
    : %empty        { $$ = NONE; }
    | items item    { $$ = list_append($1, $2); }
    | items ';'
    | items error   { $$ = $1; RECOVER(@2, false); }
    ;

item
    : "import" STRING ';'           { $$ = NODE(IMPORT, @$, .token = $2); }
    | "struct" NAME '{' members '}' { $$ = NODE(STRUCT, @$, .token = $2, .items = $4); }
    | variable
    | "const" variable              { $$ = $2; $$->kind = SYNTAX_CONSTANT; }
    | "output" variable             { $$ = $2; $$->kind = SYNTAX_OUTPUT; }
    | "input" type name description initialiser ';'
        { $$ = NODE(INPUT, @$, .type = $2, .token = $3, .detail = $4, .value = $5); }
    | type name '(' name ')' '=' expression ';'
        { $$ = NODE(FIELD_FUNCTION, @$, .type = $1, .token = $2, .detail = $4, .value = $7); }
    | "function" result name '(' parameters ')' function_body
        { $$ = NODE(FUNCTION, @$, .type = $2, .token = $3, .items = $5, .body = $7); }
    | "function" NAME procedure      { $$ = $3; $$->token = $2; }
    | "function" soft_name procedure { $$ = $3; $$->token = $2; }
    | "strand" name '(' parameters ')' '{' parts '}'
        { $$ = NODE(STRAND, @$, .token = $2, .items = $4, .body = NODE(BLOCK, @7, .items = $7)); }
    | block_name block                  { $$ = NODE(NAMED_BLOCK, @$, .token = $1, .body = $2); }
    | "initially" image_comprehension   { $$ = NODE(GRID, @$, .value = $2); }
    | "create_array" comprehension      { $$ = NODE(GRID, @$, .value = $2); }
    | "initially" comprehension         { $$ = NODE(COLLECTION, @$, .value = $2); }
    | "create_collection" comprehension { $$ = NODE(COLLECTION, @$, .value = $2); }
    ;

block_name : "initialize" | "start" | "update" | "global" | "main" ;
method_name : "initialize" | "start" | "update" | "stabilize" ;

variable
    : type name initialiser ';' { $$ = NODE(VARIABLE, @$, .type = $1, .token = $2, .value = $3); }
    ;

initialiser
    : %empty         { $$ = NULL; }
    | '=' expression { $$ = $2; }
    ;

description
    : %empty         { $$ = NULL; }
    | '(' STRING ')' { $$ = $2; }
    ;

procedure
    : '(' parameters ')' block { $$ = NODE(FUNCTION, @$, .items = $2, .body = $4); }
    ;

function_body
    : block
    | '=' expression ';' { $$ = NODE(RETURN, @2, .value = $2); }
    ;

members
    : %empty                { $$ = NONE; }
    | members parameter ';' { $$ = list_append($1, $2); }
    ;

parameters
    : %empty { $$ = NONE; }
    | parameter_list
    ;

parameter_list
    : parameter                    { $$ = ONE($1); }
    | parameter_list ',' parameter { $$ = list_append($1, $3); }
    ;

parameter
    : place name { $$ = NODE(VARIABLE, @$, .type = $1, .token = $2); }
    ;

parts
    : %empty      { $$ = NONE; }
    | parts part  { $$ = list_append($1, $2); }
    | parts ';'
    | parts error { $$ = $1; RECOVER(@2, true); }
    ;

part
    : variable
    | "output" variable { $$ = $2; $$->kind = SYNTAX_OUTPUT; }
    | method_name block { $$ = NODE(NAMED_BLOCK, @$, .token = $1, .body = $2); }
    ;

/* Statements */

block
    : '{' statements '}' { $$ = NODE(BLOCK, @$, .items = $2); }
    ;

statements
    : %empty               { $$ = NONE; }
    | statements statement { $$ = list_append($1, $2); }
    | statements ';'
    | statements error     { $$ = $1; RECOVER(@2, true); }
    ;

statement
    : block
    | place name initialiser ';' { $$ = NODE(VARIABLE, @$, .type = $1, .token = $2, .value = $3); }
    | place '=' expression ';'   { $$ = NODE(ASSIGN, @$, .items = TWO($1, $3)); }
    | place "+=" expression ';'  { $$ = NODE(ASSIGN, @$, .items = TWO($1, OPERATOR(@$, $2, TWO($1, $3)))); }
    | place ';'                  { $$ = NODE(EVALUATE, @$, .value = $1); }
    | "if" '(' expression ')' statement %prec WITHOUT_ELSE
        { $$ = NODE(IF, @$, .condition = $3, .body = $5); }
    | "if" '(' expression ')' statement "else" statement
        { $$ = NODE(IF, @$, .condition = $3, .body = $5, .otherwise = $7); }
    | "foreach" '(' name "in" expression ')' statement
        { $$ = NODE(FOREACH, @$, .token = $3, .value = $5, .body = $7); }
    | "foreach" '(' place name "in" expression ')' statement
        { $$ = NODE(FOREACH, @$, .type = $3, .token = $4, .value = $6, .body = $8); }
    | "while" '(' expression ')' statement { $$ = NODE(WHILE, @$, .condition = $3, .body = $5); }
    | "print" '(' arguments ')' ';'        { $$ = NODE(PRINT, @$, .items = $3); }
    | "new" name '(' arguments ')' ';'     { $$ = NODE(NEW, @$, .token = $2, .items = $4); }
    | "return" expression ';'              { $$ = NODE(RETURN, @$, .value = $2); }
    | "return" ';'                         { $$ = NODE(RETURN, @$); }
    | "break" ';'                          { $$ = NODE(BREAK, @$); }
    | "continue" ';'                       { $$ = NODE(CONTINUE, @$); }
    | "stabilize" ';'                      { $$ = NODE(STABILIZE, @$); }
    | "die" ';'                            { $$ = NODE(DIE, @$); }
    ;

/* Types and targets */

name : NAME | soft_name ;
soft_name : "start" | "global" ;

type_word
    : NAME             { $$ = NODE(NAME, @$, .token = $1); }
    | NAME '#' INTEGER { $$ = NODE(CONTINUITY, @$, .token = $1, .detail = $3); }
    ;

spatial
    : SPATIAL             { $$ = NODE(NAME, @$, .token = $1); }
    | SPATIAL '#' INTEGER { $$ = NODE(CONTINUITY, @$, .token = $1, .detail = $3); }
    ;

type
    : type_word
    | spatial
    | type suffix { $$ = attach_suffix(parser, $1, $2); }
    ;

/* Only image and field take parentheses here, so `function report(` begins a function with no result. */
result
    : type_word
    | "strand"                   { $$ = NODE(NAME, @$, .token = $1); }
    | spatial '(' expression ')' { $$ = NODE(CALL, @$, .value = $1, .items = ONE($3)); }
    | result sizes               { $$ = attach_suffix(parser, $1, $2); }
    ;

/* Where no method or top-level item can start, the words that open one may begin a type or a target. */
place : type | soft_place ;

soft_place
    : soft_name         { $$ = NODE(NAME, @$, .token = $1); }
    | "strand"          { $$ = NODE(NAME, @$, .token = $1); }
    | soft_place suffix { $$ = attach_suffix(parser, $1, $2); }
    ;

sizes
    : '[' ']'            { $$ = NODE(INDEX, @$); }
    | '[' indices ']'    { $$ = NODE(INDEX, @$, .items = $2); }
    | '{' '}'            { $$ = NODE(INDEX, @$); }
    | '{' expression '}' { $$ = NODE(INDEX, @$, .items = ONE($2)); }
    ;

suffix
    : sizes
    | '(' arguments ')' { $$ = NODE(CALL, @$, .items = $2); }
    | comprehension     { $$ = NODE(CALL, @$, .items = ONE($1)); }
    | '.' name          { $$ = NODE(MEMBER, @$, .token = $2); }
    ;

/* Expressions */

expression
    : range
    | range "if" expression "else" expression
        { $$ = NODE(CONDITIONAL, @$, .value = $1, .condition = $3, .otherwise = $5); }
    ;

range
    : binary
    | binary ".." binary { $$ = OPERATOR(@$, $2, TWO($1, $3)); }
    ;

binary
    : postfix
    | binary "||" binary   { $$ = OPERATOR(@$, $2, TWO($1, $3)); }
    | binary "&&" binary   { $$ = OPERATOR(@$, $2, TWO($1, $3)); }
    | binary "==" binary   { $$ = OPERATOR(@$, $2, TWO($1, $3)); }
    | binary "<<" binary   { $$ = OPERATOR(@$, $2, TWO($1, $3)); }
    | binary "+" binary    { $$ = OPERATOR(@$, $2, TWO($1, $3)); }
    | binary '-' binary    { $$ = OPERATOR(@$, $2, TWO($1, $3)); }
    | binary "*" binary    { $$ = OPERATOR(@$, $2, TWO($1, $3)); }
    | binary ':' binary    { $$ = OPERATOR(@$, $2, TWO($1, $3)); }
    | binary "∘" binary    { $$ = OPERATOR(@$, $2, TWO($1, $3)); }
    | binary '^' binary    { $$ = OPERATOR(@$, $2, TWO($1, $3)); }
    | '-' binary %prec '!' { $$ = OPERATOR(@$, $1, ONE($2)); }
    | '!' binary           { $$ = OPERATOR(@$, $1, ONE($2)); }
    ;

postfix
    : derivative
    | postfix suffix { $$ = attach_suffix(parser, $1, $2); }
    ;

derivative
    : atom
    | "∇" derivative { $$ = OPERATOR(@$, $1, ONE($2)); }
    ;

atom
    : name                { $$ = NODE(NAME, @$, .token = $1); }
    | SPATIAL             { $$ = NODE(NAME, @$, .token = $1); }
    | name '#' INTEGER    { $$ = NODE(CONTINUITY, @$, .token = $1, .detail = $3); }
    | "true"              { $$ = NODE(BOOLEAN, @$, .token = $1); }
    | "false"             { $$ = NODE(BOOLEAN, @$, .token = $1); }
    | INTEGER             { $$ = NODE(INTEGER, @$, .token = $1); }
    | REAL                { $$ = NODE(REAL, @$, .token = $1); }
    | STRING              { $$ = NODE(STRING, @$, .token = $1); }
    | '(' expression ')'  { $$ = $2; }
    | '|' expression '|'  { $$ = OPERATOR(@$, $1, ONE($2)); }
    | '[' expressions ']' { $$ = NODE(TENSOR, @$, .items = $2); }
    | '{' arguments '}'   { $$ = NODE(SEQUENCE, @$, .items = $2); }
    | comprehension
    | image_comprehension
    ;

arguments
    : %empty { $$ = NONE; }
    | expressions
    ;

expressions
    : expression                 { $$ = ONE($1); }
    | expressions ',' expression { $$ = list_append($1, $3); }
    ;

indices
    : index             { $$ = ONE($1); }
    | indices ',' index { $$ = list_append($1, $3); }
    ;

index
    : expression
    | ':' { $$ = NODE(COLON, @$); }
    ;

comprehension
    : '{' expression '|' iterators filter '}'
        { $$ = NODE(COMPREHENSION, @$, .value = $2, .items = $4, .condition = $5); }
    ;

image_comprehension
    : '[' expression '|' iterators filter ']'
        { $$ = NODE(IMAGE_COMPREHENSION, @$, .value = $2, .items = $4, .condition = $5); }
    ;

iterators
    : iterator               { $$ = ONE($1); }
    | iterators ',' iterator { $$ = list_append($1, $3); }
    ;

iterator
    : name "in" expression { $$ = NODE(ITERATOR, @$, .token = $1, .value = $3); }
    ;

filter
    : %empty             { $$ = NULL; }
    | "where" expression { $$ = $2; }
    ;

%%

static int yylex(YYSTYPE *value, Span *span, Parser *parser)
{
    int opening = parser->opening;
    parser->opening = 0;
    if (opening) {
        *span = (Span){.source = parser->scan->source};
        return opening;
    }
    if (parser->is_too_deep)
        return TOKEN_END;
    const Token *token = next_token(parser);
    value->TOKEN_NAME = token; /* every token's value has this type */
    *span = token->span;
    return token->kind;
}

/* Syntax errors go elsewhere, so only a full stack comes here. */
static void yyerror(const Span *span, Parser *parser, const char *message)
{
    (void)message;
    report_too_deep(parser, *span);
}

static int yyreport_syntax_error(const yypcontext_t *context, Parser *parser)
{
    yysymbol_kind_t symbols[YYNTOKENS];
    const char *names[YYNTOKENS];
    int count = yypcontext_expected_tokens(context, symbols, YYNTOKENS);
    for (int i = 0; i < count; i++)
        names[i] = yysymbol_name(symbols[i]);
    if (!parser->is_too_deep)
        report_syntax_error(parser, names, count);
    return 0;
}
