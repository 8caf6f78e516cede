/* The syntax tree, which is private to the front end. A type is parsed as the expression that it looks like. */
#pragma once
#include "frontend/tokens.h"

typedef struct Syntax Syntax;
typedef LIST(const Syntax *) SyntaxList;

typedef enum {
    SYNTAX_NAME,    /* `token` */
    SYNTAX_BOOLEAN, /* `token`, as for the next three */
    SYNTAX_INTEGER,
    SYNTAX_REAL,
    SYNTAX_STRING,
    SYNTAX_CONTINUITY,          /* `token` # `detail` */
    SYNTAX_OPERATOR,            /* `token` on one or two `items`; a norm's token is its first bar */
    SYNTAX_CONDITIONAL,         /* `value` if `condition` else `otherwise` */
    SYNTAX_CALL,                /* `value` ( `items` ) */
    SYNTAX_INDEX,               /* `value` [ `items` ], or with braces */
    SYNTAX_COLON,               /* as an index */
    SYNTAX_MEMBER,              /* `value` . `token` */
    SYNTAX_TENSOR,              /* [ `items` ] */
    SYNTAX_SEQUENCE,            /* { `items` } */
    SYNTAX_COMPREHENSION,       /* { `value` | `items` where `condition` } */
    SYNTAX_IMAGE_COMPREHENSION, /* the same in square brackets */
    SYNTAX_ITERATOR,            /* `token` in `value` */

    SYNTAX_BLOCK,    /* { `items` } */
    SYNTAX_VARIABLE, /* `type` `token` = `value`, which may be NULL; also a parameter or a member */
    SYNTAX_ASSIGN,   /* `items`: the target and the value */
    SYNTAX_EVALUATE, /* `value` */
    SYNTAX_IF,       /* `condition`, `body`, `otherwise` or NULL */
    SYNTAX_FOREACH,  /* `type` or NULL, `token` in `value`, `body` */
    SYNTAX_WHILE,    /* `condition`, `body` */
    SYNTAX_PRINT,    /* `items` */
    SYNTAX_NEW,      /* `token` ( `items` ) */
    SYNTAX_RETURN,   /* `value` or NULL */
    SYNTAX_BREAK,
    SYNTAX_CONTINUE,
    SYNTAX_STABILIZE,
    SYNTAX_DIE,

    SYNTAX_IMPORT,   /* `token` */
    SYNTAX_STRUCT,   /* `token` { `items` } */
    SYNTAX_CONSTANT, /* like a variable, as are the next two */
    SYNTAX_OUTPUT,
    SYNTAX_INPUT,          /* with a description in `detail`, or NULL */
    SYNTAX_FIELD_FUNCTION, /* `type` `token` ( `detail` ) = `value` */
    SYNTAX_FUNCTION,       /* `type` or NULL, `token` ( `items` ) `body` */
    SYNTAX_STRAND,         /* `token` ( `items` ), and a block of its parts in `body` */
    SYNTAX_NAMED_BLOCK,    /* a method or a top-level block: the keyword `token`, `body` */
    SYNTAX_GRID,           /* the comprehension `value`, as for the next */
    SYNTAX_COLLECTION,
} SyntaxKind;

struct Syntax {
    SyntaxKind kind;
    int depth; /* of the tree below it */
    Span span;
    const Token *token, *detail;
    const Syntax *type, *value, *condition, *body, *otherwise;
    SyntaxList items;
};

/* The file's items as a block, or NULL after a syntax error. A #version line changes `dialect`. */
const Syntax *parse_file(const Source *source, Dialect *dialect);
/* The same for text that is one expression. */
const Syntax *parse_expression(const Source *source);

/* Whether this is just that name. */
bool is_name(const Syntax *syntax, const char *name);
/* For a message: the text as it stands in the source, cut short if it is long. */
const char *source_text(Span span);
