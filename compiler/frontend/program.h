/* A checked program, which is all that the lowering sees of the front end. Names and overloads are resolved, every
 * conversion is explicit, and generic functions are specialised. The lowering refuses what shows only in values. */
#pragma once
#include "frontend/builtins.h"
#include "support/kernels.h"
#include "support/source.h"
#include "support/types.h"
#include <stdint.h>

typedef struct Expr Expr;
typedef struct Stmt Stmt;
typedef struct Function Function;

typedef enum {
    VARIABLE_CONSTANT,
    VARIABLE_INPUT,
    VARIABLE_GLOBAL,
    VARIABLE_STATE,
    VARIABLE_STRAND_PARAMETER,
    VARIABLE_LOCAL, /* also a function's parameter and an iterator's variable */
} VariableKind;

typedef struct {
    VariableKind kind;
    int index; /* unique in the program, and below Program.variable_count */
    const char *name;
    const Type *type;
    Span span;
    Expr *initial;           /* or NULL. For a constant it is the command line's value, if that gives one. */
    const char *description; /* of an input, or NULL */
    bool is_output;
    bool is_assigned; /* by some statement, as opposed to its initialiser */
    bool is_gathered; /* a strand's output that `main` reads as `S.name` */
    bool is_shared;   /* a state variable read as `q.name` in a method, or in a function that a method calls */
} Variable;

typedef LIST(Variable *) Variables;
typedef LIST(Expr *) Exprs;
typedef LIST(Stmt *) Stmts;

typedef struct {
    Variable *variable; /* has the element type of the domain */
    Expr *domain;       /* a fixed or dynamic sequence */
    bool is_dependent;  /* the domain names an earlier iterator of the same list */
} Iterator;

typedef LIST(Iterator) Iterators;

typedef enum {
    EXPR_LITERAL,  /* bool, int and long in `integer`; `real`; `string` */
    EXPR_KERNEL,   /* `kernel` */
    EXPR_VARIABLE, /* `variable` */
    /* operands[0] as this expression's type: among bool, int, long and real; int[d] to a vector; a fixed or dynamic
     * sequence to another, element by element; a field or kernel to another continuity. */
    EXPR_CONVERT,
    EXPR_BUILTIN,     /* `builtin` of the operands */
    EXPR_CALL,        /* `function` of the operands */
    EXPR_CONDITIONAL, /* operands[1] if operands[0] else operands[2]; also && and || */
    EXPR_AGGREGATE,   /* a tensor, fixed sequence or struct of the operands; or a dynamic sequence of its arrays, if any
                       */
    EXPR_ELEMENT,     /* element operands[1] of the fixed or dynamic sequence operands[0] */
    EXPR_SLICE,       /* the tensor operands[0] at one int operand for each dimension, or NULL for `:` */
    EXPR_MEMBER,      /* member number `integer` of the struct operands[0] */
    EXPR_STATE,       /* the state `variable` of the strand operands[0] */
    EXPR_GATHER,      /* the output `variable` of all strands: a sequence, or a grid's image */
    /* operands[0] over the `iterators`, where operands[1] holds, if there is one. The type is a dynamic sequence, or an
     * image when the iterators are one over int[d] or up to three independent ones over ints. An image's elements
     * are tensors, ints or bools. */
    EXPR_COMPREHENSION,
    EXPR_REDUCE,         /* `reduction` of the sequence operands[0], whose elements have this expression's type */
    EXPR_LOAD,           /* an image, mesh or dynamic sequence from the file operands[0], a literal if constant */
    EXPR_FIELD_FUNCTION, /* the field that maps the position `variable` to operands[0] */
    EXPR_LET,            /* operands[1], in which the local `variable` stands for operands[0] */
} ExprKind;

struct Expr {
    ExprKind kind;
    const Type *type;
    Span span;
    Exprs operands;
    /* On a BUILTIN, CALL, AGGREGATE or SLICE whose type is a field: the operation is on tensors, and applies point by
     * point. Each field operand stands for its value there. */
    bool is_lifted;
    Builtin builtin;
    Reduction reduction;
    const Function *function;
    const Variable *variable;
    const Kernel *kernel;
    Iterators iterators;
    int64_t integer;
    double real;
    const char *string; /* interned, with its escapes resolved */
};

static inline bool is_builtin(const Expr *expr, Builtin builtin)
{
    return expr->kind == EXPR_BUILTIN && expr->builtin == builtin;
}

typedef enum {
    STMT_BLOCK,   /* `statements` */
    STMT_DECLARE, /* `variable`, with its own initialiser if it has one */
    /* operands[0] = operands[1]. The target is a VARIABLE under any ELEMENTs, MEMBERs, and SLICEs with no `:`.
     * `x += e` arrives as `x = x + e`. */
    STMT_ASSIGN,
    STMT_IF,       /* operands[0], `body`, and `otherwise` or NULL */
    STMT_FOREACH,  /* `variable` in operands[0], `body` */
    STMT_WHILE,    /* operands[0], `body` */
    STMT_EVALUATE, /* operands[0], a call with no result */
    STMT_PRINT,    /* the operands, of value types */
    STMT_NEW,      /* the operands are the strand's arguments */
    STMT_RETURN,   /* operands[0], or none */
    STMT_BREAK,
    STMT_CONTINUE,
    STMT_STABILIZE,
    STMT_DIE,
} StmtKind;

struct Stmt {
    StmtKind kind;
    Span span;
    Exprs operands;
    const Variable *variable;
    Stmts statements;
    Stmt *body, *otherwise;
};

/* One specialisation of a function. `= e;` is a body that is one STMT_RETURN. */
struct Function {
    const char *name;
    Span span;
    Variables parameters;
    const Type *result; /* type_void if it has none */
    Stmt *body;
    bool prints;    /* or saves, itself or through a call */
    int call_count; /* in the source */
};

typedef struct {
    const char *name;
    Span span;
    Variables parameters, state;
    Stmt *initialize, *start, *update, *stabilize; /* all but `update` may be NULL */
    const Variable *position;                      /* `pos`, if some method makes a query */
    bool has_births;                               /* some method has a `new` */

    bool is_grid;
    Span create_span;
    Exprs create_arguments;
    Iterators create_iterators; /* none is dependent in a grid */
} Strand;

typedef struct {
    const Source *source;
    LIST(const char *) paths; /* of every file that was read */
    int variable_count;
    /* Constants, inputs, globals and top-level outputs, with those of modules, in the order of their declaration. An
     * input's initialiser names only constants, or is an EXPR_LOAD of a literal. */
    Variables globals;
    Stmt *initialize, *start, *update, *main; /* each may be NULL */
    const Strand *strand;                     /* or NULL */
    bool strands_read_counts;                 /* they may call numActive() or the like, at any depth */
} Program;
