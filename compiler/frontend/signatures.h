/* The built-in operators and functions are rows of tables, one table to each builtins_*.c. */
#pragma once
#include "frontend/checker.h"

/* What a parameter takes, or a result is. */
typedef enum {
    NOTHING, /* ends the parameters */
    BOOL,
    INT,
    LONG,
    REAL,
    STRING,
    MESH,
    /* Each of these is one type throughout a signature. */
    INTEGER, /* int or long */
    INTS,    /* int[n] */
    TENSOR,
    IMAGE,
    /* These follow from the image, or the first field. */
    POSITION,
    INDEX,
    SAMPLE,
    /* These take any type of their kind, and a rule looks closer. */
    A_TENSOR,
    A_SEQUENCE,
    A_KERNEL,
    A_FIELD,
    ANYTHING,
    MORE,    /* any number more of the parameter before */
    BY_RULE, /* a result that the rule computes */
} Pattern;

/* A use of a built-in, whose operands are converted to what its patterns ask for. */
typedef struct {
    Context *context;
    const Signature *signature;
    Span span;
    Exprs operands;
    const Type *expected; /* or NULL */
} Application;

enum { MAX_PATTERNS = 6, NO_OPERATION = -1 };

struct Signature {
    const char *name; /* NULL ends a table */
    int operation;    /* a Builtin, unless the rule reads it otherwise */
    Pattern result, parameters[MAX_PATTERNS];
    Expr *(*rule)(const Application *use); /* NULL if the patterns say it all */
};

extern const Signature number_signatures[], tensor_signatures[], sequence_signatures[], field_signatures[],
    strand_signatures[], file_signatures[], library_signatures[], mesh_signatures[];

/* How one overload takes some arguments. */
typedef struct {
    const Symbol *symbol;
    int cost; /* or NO_MATCH */
    Types parameters;
    const Type *result; /* of a built-in; NULL if its rule computes that */
} Match;

void declare_builtins(Checker *checker);
Match match_overload(const Symbol *symbol, Exprs arguments);
/* What the overload leads the checker to expect of an argument, when `expected` is wanted of it; or NULL. */
const Type *expected_argument(const Symbol *symbol, int index, const Type *expected);
/* As in "(real, tensor)". */
const char *describe_parameters(const Symbol *symbol);

/* For rules: the signature's Builtin on the operands, and an operand's type. */
Expr *applied(const Application *use, const Type *type);
const Type *operand_type(const Application *use, int index);
Expr *as_dynamic(Expr *sequence);

/* Built-ins with a syntax of their own. */
Expr *check_join(Context *context, const Syntax *syntax, const Type *expected);
Expr *check_modifier(Context *context, const Syntax *call);
/* `c.points`, `p.pos` and the like, which are functions of the prelude. */
Expr *check_mesh_member(Context *context, const Syntax *member, Expr *element);
/* NULL if the syntax is not `S.all`, `S.output` or the like. */
Expr *check_strand_member(Context *context, const Syntax *member);
