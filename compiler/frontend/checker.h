/* The checker turns syntax into the typed tree of program.h, in one pass in the order of the source. frontend.c drives
 * it. A generic function's body is checked at each call with new types, and flow.c looks at the finished tree. */
#pragma once
#include "frontend/frontend.h"
#include "frontend/limits.h"
#include "frontend/misspellings.h"
#include "frontend/syntax.h"
#include "frontend/tree.h"
#include "support/diagnostics.h"
#include "support/table.h"
#include "support/text.h"

typedef struct Module Module;
typedef struct Signature Signature;

/* A function as it is written. */
typedef struct {
    const Syntax *syntax;
    Module *module;
    int horizon;        /* the body sees the symbols of its module whose order is lower */
    Types parameters;   /* each a type or a placeholder */
    const Type *result; /* likewise */
    Table instances;    /* by the types of the parameters */
} Definition;

typedef enum { SYMBOL_VARIABLE, SYMBOL_STRUCT, SYMBOL_VALUE, SYMBOL_FUNCTION, SYMBOL_BUILTIN } SymbolKind;

typedef struct Symbol {
    SymbolKind kind;
    const char *name; /* interned */
    Span span;
    int order;            /* of its declaration, among all symbols */
    const Module *module; /* NULL for a built-in */
    struct Symbol *older; /* the overload declared before it in its scope */
    union {
        Variable *variable;
        const Type *type;
        const Expr *value; /* a kernel, or `pi` */
        Definition *definition;
        const Signature *signature;
    };
} Symbol;

typedef LIST(const Symbol *) Symbols;

typedef struct Scope {
    const struct Scope *outer;
    Table newest; /* by name */
    Symbols symbols;
} Scope;

typedef struct {
    const Module *module;
    int order;
} Import;

struct Module {
    const Source *source;
    const char *identity; /* the real path */
    Dialect dialect;
    Scope scope;
    LIST(Import) imports;
    bool is_finished, has_failed;
    bool has_items, has_program_items; /* the second are those that an imported file may not have */
};

typedef enum {
    EFFECT_PRINT,
    EFFECT_WORKER_PRINT, /* a print in a comprehension, which is an error if that runs in parallel */
    EFFECT_LOAD,         /* of a file whose name only the run can tell */
    EFFECT_SAVE,
    EFFECT_COUNT,
    EFFECT_KINDS
} Effect;

/* A function for one list of parameter types. */
typedef struct {
    Function function;
    Span effects[EFFECT_KINDS]; /* where it first has each, itself or through a call; or nowhere */
    Variables reads;            /* other strands' state, and globals with no initialiser, likewise */
    Table is_read;              /* the same, by variable */
    int depth;                  /* of its body, through calls */
    Stmts returns;
} Instance;

/* What the checker knows of a variable, beyond program.h. */
typedef struct {
    Variable *variable;
    bool is_parameter;
    bool is_unassigned; /* at the point that flow.c has reached */
    int uses;
    Expr *value; /* of a constant, if it folds */
} VariableFacts;

typedef struct {
    const FrontendOptions *options;
    Program *program;
    Strand *strand;
    Span birth_or_death; /* the first `new` or `die` */
    Scope builtins;
    Module *prelude;
    LIST(Module *) modules;
    LIST(VariableFacts) variables;            /* by index */
    Table unknown_names;                      /* each is reported once */
    Table function_types, function_overloads; /* from overloads to their type as a value, and back */
    int symbol_count, specialisations;
    int deepest; /* the greatest Context.depth in the function being checked */
} Checker;

/* Each is a bit, so that they form sets. */
typedef enum {
    PLACE_GLOBAL = 1 << 0, /* a global's initialiser */
    PLACE_INITIALIZE = 1 << 1,
    PLACE_GLOBAL_STEP = 1 << 2, /* the global start and update blocks */
    PLACE_MAIN = 1 << 3,
    PLACE_CREATE = 1 << 4,
    PLACE_STATE = 1 << 5,  /* a state variable's initialiser, and the strand's initialize block */
    PLACE_METHOD = 1 << 6, /* start and update */
    PLACE_STABILIZE = 1 << 7,
    PLACE_FUNCTION = 1 << 8,
    PLACE_FIELD_FUNCTION = 1 << 9,
} Place;

/* Where the checker is. A construct that changes any of it works on a copy. */
typedef struct {
    Checker *checker;
    Module *module;
    Scope *scope;
    int horizon; /* as in Definition */
    Place place;
    Instance *instance; /* in a function */
    bool is_in_loop;
    bool is_in_worker; /* evaluated once for each element of a comprehension */
    int depth;         /* of expressions and statements, through calls */
    int call_depth;    /* of the specialisations under way */
} Context;

/* frontend.c */

void check_item(Context *context, const Syntax *item);

/* modules.c */

void load_prelude(Checker *checker);
/* The program itself is at depth 0. NULL after reporting that the file cannot be read. */
Module *load_module(Checker *checker, const char *path, Span wanted_at, int depth);

/* scopes.c */

Context nested_context(const Context *context);
/* Refuses a keyword. */
bool is_declarable(const Token *name);
void add_symbol(Checker *checker, Scope *scope, Symbol symbol);
/* Refuses a second declaration in the scope, unless both are functions. */
void declare(Context *context, const Token *name, Symbol symbol);
Variable *declare_variable(Context *context, VariableKind kind, const Token *name, const Type *type);
Variable *declare_parameter(Context *context, VariableKind kind, const Token *name, const Type *type);
VariableFacts *facts_of(const Checker *checker, const Variable *variable);
/* Nothing, one symbol, or the overloads of a function, nearest first. */
Symbols look_up(const Context *context, const char *name);
/* The same among the prelude and the built-ins, which is where an operator is found. */
Symbols look_up_operator(const Checker *checker, const char *name);
/* The same as look_up(), but reports a name that means nothing, or two things. */
Symbols resolve_name(const Context *context, const Token *name);
void offer_visible_names(const Context *context, Spelling *spelling);
bool is_callable(const Symbol *symbol);

/* type_syntax.c */

/* Placeholders: `auto`, and in the library `tensor`, which is one tensor type throughout a signature. The library may
 * also write `image(d)`, an image of that tensor, and `auto[]`, any sequence. */
extern const Type *const type_auto, *const type_any_tensor;
bool is_placeholder(const Type *type);
const Type *read_type(Context *context, const Syntax *syntax);
const Type *read_type_or_placeholder(Context *context, const Syntax *syntax);
const Type *read_shape(Context *context, const Syntax *index);
/* The number after the #. */
int read_continuity(const Syntax *syntax);
bool names_strand(const Context *context, const Token *name);

/* constants.c */

/* The first part of an expression that is not constant, or NULL. */
const Expr *find_inconstant(const Expr *expr);
/* A literal or an aggregate of them, or NULL if the front end cannot compute the value. */
Expr *fold(const Checker *checker, Expr *expr);
/* False after reporting that `subject` is not a constant int. */
bool read_constant_int(Context *context, const Syntax *syntax, const char *subject, int64_t *value);

/* expressions.c */

/* `expected`, which may be NULL, gives a type to `{}` and to a load. The result need not have that type. */
Expr *check_expr(Context *context, const Syntax *syntax, const Type *expected);
Expr *check_as(Context *context, const Syntax *syntax, const Type *type, const char *subject);
/* Two operands, of which an empty sequence takes its type from the other. */
Exprs check_pair(Context *context, const Syntax *first, const Syntax *second, const Type *expected);
Expr *use_variable(Context *context, const Variable *variable, Span span);
void descend(Context *context);

/* indexing.c */

Expr *check_index(Context *context, const Syntax *syntax);
Expr *check_member(Context *context, const Syntax *syntax);

/* comprehensions.c */

/* Declares the variables in the context's scope, and leaves it in a worker. */
Iterators check_iterators(Context *context, SyntaxList syntax);
/* The type of an iterator over the domain. */
const Type *element_type(const Expr *domain);
Expr *check_comprehension(Context *context, const Syntax *syntax);
Expr *check_image_comprehension(Context *context, const Syntax *syntax);
/* `comprehension.into(old)` */
Expr *check_masked(Context *context, const Syntax *call);
/* The tensor as which an image's element is read, or type_error after a report. */
const Type *sample_type_of(const Type *element, Span span);

/* calls.c */

Expr *check_call(Context *context, const Syntax *syntax, const Type *expected);
/* Only here is a function's name a value. */
Expr *check_argument(Context *context, const Syntax *syntax, const Type *expected);
/* The call of the best overload. `syntax` has the arguments as its items. */
Expr *check_overloaded(Context *context, const char *name, Symbols overloads, const Syntax *syntax,
                       const Type *expected);
/* The call of a function in the prelude, whatever the file hides. */
Expr *call_prelude(Context *context, const char *name, Span span, Exprs arguments);
/* The arguments of a struct or a strand, as the parameters' types. On an error the list holds a failed expression. */
Exprs check_arguments(Context *context, const char *name, const Syntax *syntax, Types parameters);

/* functions.c */

void check_function(Context *context, const Syntax *syntax);
/* The arguments already have the types that the function takes. */
Expr *call_function(Context *context, Definition *definition, Span span, Exprs arguments);
const Instance *instance_of(const Function *function);

/* function_values.c */

Expr *function_value(Checker *checker, Symbols overloads, Span span);
/* None unless the type is a function's. */
Symbols overloads_in(const Checker *checker, const Type *type);

/* effects.c */

/* False after reporting that `what` cannot stand here. `where` describes the places. */
bool require_place(const Context *context, unsigned places, Span span, const char *what, const char *where);
/* `callee` names the function that has the effect, or is NULL if this is the effect itself. */
void perform(Context *context, Effect effect, Span span, const char *callee);
/* Notes a read of another strand's state, or of a global. */
void note_read(Context *context, const Variable *variable);
void inherit_effects(Context *context, const Instance *callee, Span call);

/* statements.c */

/* In a scope of its own. */
Stmt *check_body(const Context *context, const Syntax *syntax);
Variable *check_variable(Context *context, VariableKind kind, const Syntax *syntax);
/* Declares a variable with a checked initialiser, which may be NULL. `type` may be type_auto. */
Variable *define_variable(Context *context, VariableKind kind, const Token *name, const Type *type, Expr *initial);
/* Checks a method or a top-level block into its slot, and refuses a second one. */
void check_named_block(const Context *context, const Syntax *syntax, Place place, Stmt **slot);

/* globals.c */

void check_global(Context *context, const Syntax *syntax);
void check_struct(Context *context, const Syntax *syntax);
void mark_output(Variable *variable);
/* Refuses each --C flag that names no constant. */
void check_constant_flags(const Checker *checker);

/* strands.c */

void check_strand(Context *context, const Syntax *syntax);
void check_creation(Context *context, const Syntax *syntax);
/* The checks that need the whole program. */
void finish_strand(const Checker *checker);
/* The arguments of `new`, or of the create form. */
Exprs check_strand_arguments(Context *context, const Token *name, const Syntax *syntax);
/* NULL if the strand has no such state variable. */
Variable *find_state(const Strand *strand, const char *name);

/* flow.c: every read follows an assignment, and every path returns. Unreachable statements are dropped. */

void check_function_flow(Checker *checker, Function *function);
void check_program_flow(Checker *checker);
