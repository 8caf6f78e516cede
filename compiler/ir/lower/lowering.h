/* What the files of the lowering share. */
#pragma once
#include "frontend/program.h"
#include "ir/advice.h"
#include "ir/builder.h"
#include "ir/leaves.h"
#include "ir/node_map.h"
#include "support/table.h"
#include "support/text.h"

/* Holds the present value of a variable, the user's or one of the lowering's own. NULL while it is out of scope. */
typedef struct {
    Node *value;
    const char *name;
    bool is_global;
    int version; /* of a global field: the globals' version that it was made from */
    Node *taken; /* the sequence that a loop last took for this cell alone to write */
} Cell;

typedef LIST(Cell *) Cells;

/* An open construct. Its results are the new values of the cells that change inside, and then any others. */
typedef struct {
    Node *construct;
    Cells carried;
    Values entry;
} Scope;

typedef struct {
    Node *first, *last; /* both included */
} Axis;

typedef LIST(Axis) Axes; /* the fastest first */

typedef struct Domain Domain;
typedef LIST(Domain) Domains;
typedef struct View View;

/* A sequence that can be indexed without being stored. */
struct Domain {
    enum {
        DOMAIN_RANGE,
        DOMAIN_VOXELS,
        DOMAIN_SAMPLES,
        DOMAIN_STORED,
        DOMAIN_FIXED,
        DOMAIN_SLOTS,
        DOMAIN_MAPPED,
        DOMAIN_MESH
    } kind;
    const Type *element;
    Node *source;
    Axes axes;
    const View *view; /* of DOMAIN_MAPPED: a comprehension, and the domains of its iterators */
    const Domains *inner;
    Node *layout; /* of DOMAIN_MESH: how the mesh holds its cells */
};

typedef struct {
    Node *construct;
    Values indices; /* one for each axis */
    Node *element;  /* its number in the whole domain */
} Launch;

typedef struct StrandLowering StrandLowering;
typedef struct Advised Advised;
typedef struct InputBlock InputBlock;

/* A value that `setup` leaves in slots for the other host functions. */
typedef struct {
    Cell *cell;
    const Type *type;
    int slot;
} Global;

/* A top-level output of structs that is no dynamic sequence, and the table that is written for it. */
typedef struct {
    Cell *variable, *table;
} TabledOutput;

typedef struct {
    const Program *program;
    Module *module;
    Builder *builder;
    Cell *cells; /* by variable, with SPARE_VARIABLES more */
    LIST(Global) globals;
    LIST(TabledOutput) tabled_outputs;
    int globals_version;
    bool in_split;             /* in the body or the merge of an input split, even where `block` is set aside */
    bool is_repeating;         /* within lower_again() */
    bool in_shared_function;   /* one that is inlined at several places */
    Table evaluated_once;      /* from expressions to their cells */
    Table loaded_ahead;        /* likewise, but only within the strand's own kernels */
    const Node *strand_launch; /* the latest of those */
    NodeMap views;
    Table procedures, subroutines;
    LIST(const Function *) cache_builders; /* by the number of the cache */
    Table caches;                          /* from a builder and a mesh to the last value */
    Values written;                        /* the sequences that the loops around write in place */

    bool in_lane; /* in a kernel or a field, where comprehensions are loops */
    Scope *on_break, *on_return, *on_continue;
    Node *field;  /* the one being defined, or NULL */
    Cell *inside; /* whether its probes so far are inside their images */
    Cell phase;   /* of printed text */
    StrandLowering *strand;
    const Advised *advised; /* or NULL, as may the next be */
    InputBlock *block;
} Lowering;

enum { SPARE_VARIABLES = 2 };

/* scopes.c */
/* A cell for each variable: empty, or with the values that they have now. */
Cell *new_cells(const Lowering *l);
Cell *copy_cells(const Lowering *l);
Cell *cell_of(Lowering *l, const Variable *variable);
void set_cell(Lowering *l, Cell *cell, Node *value);
void bind_variable(Lowering *l, const Variable *variable, Node *value);
void add_cell(Cells *cells, Cell *cell);
Scope begin_block(Lowering *l, Cells carried);
Scope begin_if(Lowering *l, Node *condition, Cells carried);
void begin_else(Lowering *l, Scope *scope, Values then_results);
/* `counters` are further parameters, which this replaces by their values in the body. */
Scope begin_loop(Lowering *l, Cells carried, Values *counters);
void leave(Lowering *l, const Scope *scope, Values results);
void leave_if(Lowering *l, Node *condition, const Scope *scope);
Values end_scope(Lowering *l, Scope *scope, Values results);
/* Ends an `if` that has no other branch. */
void end_if(Lowering *l, Scope *scope);
void end_loop(Lowering *l, Scope *scope, Values next_counters);

/* launches.c */

Launch begin_launch(Lowering *l, Axes axes, Attributes attributes);
Values end_launch(Lowering *l, const Launch *launch, Values results);
Node *axis_extent(Lowering *l, Axis axis);
Node *axes_extent(Lowering *l, Axes axes);
/* Of the element with a number, counted with the first axis fastest. */
Values indices_at(Lowering *l, Axes axes, Node *number);

/* survey.c: questions about the tree, asked before lowering it. */
typedef struct {
    void (*expression)(const Expr *expr, void *context); /* either may be NULL */
    void (*statement)(const Stmt *stmt, void *context);
    void *context;
    bool enters_calls;
    bool enters_fields; /* the initialisers of the global fields that it names */
    Table entered;
} Survey;

void survey_expression(Survey *survey, const Expr *expr);
void survey_statement(Survey *survey, const Stmt *stmt);
/* Adds the cells that are in scope now and that a statement assigns. */
void add_assigned_cells(Lowering *l, const Stmt *stmt, Cells *cells);
bool expression_reads(const Expr *expr, const Variable *variable);
bool statement_reads(const Stmt *stmt, const Variable *variable);
bool prints(const Expr *expr);
/* Itself, or through a global field. */
bool names_assigned_global(const Expr *expr);
/* Whether it would give the same again at any later time, and print nothing. */
bool is_repeatable(const Expr *expr);
/* Only the host makes strings, so such a loop is no launch. */
bool elements_make_strings(const Expr *comprehension);
bool statement_makes_strings(const Stmt *stmt);

/* values.c */
Node *integer(Lowering *l, int64_t value);
Node *aggregate(Lowering *l, const Type *type, Values parts);
Node *part(Lowering *l, const Type *type, Node *whole, int first_leaf);
Node *element_of_fixed(Lowering *l, Node *fixed, int index);
Node *member_of(Lowering *l, Node *whole, int member);
Values leaves_of(Lowering *l, Node *value);
/* Every number is `value`, and every sequence empty. */
Node *filled(Lowering *l, const Type *type, double value);
Node *append_to(Lowering *l, Node *sequence, Node *elements);
Node *length_of(Lowering *l, Node *sequence);
Node *checked_index(Lowering *l, Node *index, Node *length);
/* Faults unless `holds`. The two ints stand for the first and the second # of the message. */
void require_that(Lowering *l, Node *holds, const char *message, Node *first, Node *second);
Node *convert_value(Lowering *l, const Type *type, Node *value);
/* Reports what cannot be compiled, and gives a value of the type so that the lowering can go on. */
Node *cannot_lower(Lowering *l, const Type *type, const char *message);

/* expressions.c */
/* Makes a span the one that new nodes get, unless it is in the library. Returns the one before. */
Span enter_span(Lowering *l, Span span);
Node *lower_expression(Lowering *l, const Expr *expr);
Values lower_expressions(Lowering *l, Exprs exprs);
/* Its initialiser; or with none, a value that nothing reads. */
Node *first_value(Lowering *l, const Variable *variable);
/* A BUILTIN, CALL, AGGREGATE or SLICE of values, with this type. */
Node *lower_operation(Lowering *l, const Expr *expr, const Type *type, Values operands);
void lower_assignment(Lowering *l, const Expr *target, Node *value);

/* calls.c */
void bind_all(Lowering *l, Variables variables, Values values);
/* Opens or closes the regions from `inner` out to `outer`, which is left alone. */
void set_open(Region *inner, const Region *outer, bool is_open);
/* These give NULL if the function has no result. `is_shared` says that other places get a copy of the body too. */
Node *inline_body(Lowering *l, const Function *function, Values arguments, bool is_shared);
Node *lower_call(Lowering *l, const Function *function, Values arguments);

/* subroutines.c: false if the function is better inlined. */
bool call_subroutine(Lowering *l, const Function *function, Values arguments, Node **result);
/* Both move `slot` past the value. Taking empties the slots, which would keep it alive. */
void put_in_slots(Lowering *l, Node *value, int *slot);
Node *take_from_slots(Lowering *l, const Type *type, int *slot);

/* builtins.c, images.c, intrinsics.c */
Node *lower_intrinsic(Lowering *l, const Expr *expr, const Type *type, Values operands);
const char *stored_type_name(StoredType type);
Node *lower_builtin(Lowering *l, const Expr *expr, const Type *type, Values operands);
Node *lower_image_builtin(Lowering *l, const Expr *expr, const Type *type, Values operands);
Node *image_size(Lowering *l, Node *image);
Node *index_position(Lowering *l, Node *image, Node *position);

/* meshes.c, caches.c */
/* `function` is the name in viz/mesh.h, less its `viz_`. */
Node *call_mesh(Lowering *l, const char *function, const Type *type, Values operands);
/* These three take `cells(m)` or `points(m)`. */
Domain mesh_domain(Lowering *l, Node *elements);
Node *mesh_domain_length(Lowering *l, Node *elements);
Node *numbered_mesh_element(Lowering *l, Node *elements, Node *id);
Node *mesh_element(Lowering *l, const Domain *domain, Values indices);
Node *lower_cached(Lowering *l, const Expr *call);

/* fields.c */
Node *lower_field_of(Lowering *l, const Expr *expr);
Node *lower_field_builtin(Lowering *l, const Expr *expr, Values operands);
Node *lower_lifted(Lowering *l, const Expr *expr, Values operands);
Node *lower_field_function(Lowering *l, const Expr *expr);

/* domains.c */
typedef void Take(Lowering *l, Node *element, void *context);

typedef struct {
    Take *take;
    void *context;
    Cells carried;
} Consumer;

/* Whether it is a built-in that lower_domain() takes without making a value. */
bool is_domain(const Expr *expr);
/* A fixed sequence need not become a dynamic one to be run over. */
const Expr *without_widening(const Expr *sequence);
Domain lower_domain(Lowering *l, const Expr *sequence);
Domain stored_domain(Lowering *l, Node *sequence);
Domain slot_domain(Lowering *l);
Node *domain_length(Lowering *l, const Domain *domain);
Node *domain_element(Lowering *l, const Domain *domain, Values indices);
/* The element with a number; and the same, after checking that. */
Node *numbered_element(Lowering *l, const Domain *domain, Node *number);
Node *checked_element(Lowering *l, const Domain *domain, Node *number);
Axes axes_of(Domains domains);
/* Each domain's element, given the indices of all their axes. */
Values domain_elements(Lowering *l, Domains domains, Values indices);
/* Those of a comprehension's first iterators, and setting those iterators. */
Domains iterator_domains(Lowering *l, const Expr *comprehension, int count);
void bind_iterators(Lowering *l, const Expr *comprehension, Values elements);

/* A sequence that has been evaluated, to be iterated over. */
typedef struct {
    Node *value;
    Domain domain; /* if there is no value */
} Iterable;

Iterable lower_iterable(Lowering *l, const Expr *sequence);
/* Each runs over the elements in order, in one lane or on the host. */
void iterate(Lowering *l, const Iterable *iterable, const Consumer *consumer);
void iterate_domain(Lowering *l, const Domain *domain, const Consumer *consumer);
void iterate_carrying(Lowering *l, Node *sequence, Take *take, void *context, Cell *carried);
/* A comprehension's iterators before `first` already have their values. */
void iterate_clauses(Lowering *l, const Expr *comprehension, int first, const Consumer *consumer);

/* views.c */
void add_domain_view(Lowering *l, const Node *value, Domain domain);
/* The nodes that store the value are those of the present region from `first_node` on. */
void add_comprehension_view(Lowering *l, const Node *value, const Expr *comprehension, int first_node);
/* A comprehension that is never stored for the sake of its cost, not even on the host. */
Node *lower_view(Lowering *l, const Expr *comprehension);
/* These use a sequence's view where that pays, and else what is stored. */
Domain domain_of_value(Lowering *l, Node *sequence);
void iterate_value(Lowering *l, Node *sequence, const Consumer *consumer);
/* The length of a range, of voxels or of samples saturates. This makes that a fault. */
void require_countable(Lowering *l, const Node *sequence);
Node *length_of_value(Lowering *l, Node *sequence);
Node *mapped_element(Lowering *l, const Domain *domain, Values indices);
/* A Take whose context is a cell to add 1 to. */
void count_element(Lowering *l, Node *element, void *count);

/* writes.c */
/* Before a loop: takes the sequences that its body may write in place, and gives the other cells that it assigns. They
 * stay in `written` until the caller restores that. A trusted body never shares them. */
Cells begin_writing(Lowering *l, const Stmt *body, Cells assigned, bool is_trusted);
/* Gives the sequence as it is afterwards. `holder` is NULL if it is only a part of a variable. */
Node *write_element(Lowering *l, const Cell *holder, Node *sequence, Node *index, Node *element);
/* A copy, if the sequence might be written later. */
Node *unchanging(Lowering *l, Node *sequence);

/* comprehensions.c, compaction.c, reductions.c */
/* How many of the first iterators a launch can run over. */
int parallel_iterators(const Lowering *l, const Expr *comprehension);
/* The sizes of an image over these axes, and then its origin. */
Values image_shape(Lowering *l, Axes axes);
Node *lower_comprehension(Lowering *l, const Expr *expr);
Node *lower_domain_as_value(Lowering *l, const Expr *expr);
/* An image comprehension under `.as`, stored so at once. NULL if it is not one that can be. */
Node *lower_stored_comprehension(Lowering *l, const Expr *store_as);
Node *compact_in_parallel(Lowering *l, const Expr *comprehension, Domains domains, Axes axes);
Node *lower_reduction(Lowering *l, const Expr *expr);

/* modifiers.c */
Node *lower_modified(Lowering *l, const Expr *expr);
/* At the top of a launch that runs over a comprehension, or over the sequence of a reduction. */
void advise(Lowering *l, const Expr *source, const Launch *launch, Axes axes);

/* splits.c, visibility.c. Outside an input split, all of every image is visible. */
Node *lower_input_split(Lowering *l, const Expr *expr);
/* For a new image over this one's voxels. An error, or a fault if only the run can tell. */
void require_unsplit(Lowering *l, Node *image);
Axis visible_axis(Lowering *l, Node *image, int axis, Axis whole);
Node *visible_seams(Lowering *l, const Type *type, Node *image, bool is_upper);
Node *is_visible_position(Lowering *l, const Node *field, Node *position);
Node *claim_position(Lowering *l, Node *image, Node *position);
void note_block_probe(Lowering *l, const Node *field, const Node *position);

/* statements.c, print.c */
void lower_statement(Lowering *l, const Stmt *stmt);
/* A method or a top-level block, which `continue` leaves. It may be NULL. */
void lower_body(Lowering *l, const Stmt *body);
void lower_print(Lowering *l, Values values);
/* The string that `print` would show. */
Node *lower_text(Lowering *l, Node *value);

/* files.c */
bool has_default_value(const Variable *input);
void declare_input(Lowering *l, const Variable *input);
/* Its cell has its first value, and its slots. */
void declare_output(Lowering *l, const Variable *output, int slot);
/* At the end of a host function. */
void refresh_tabled_outputs(Lowering *l);
Node *lower_load(Lowering *l, const Type *type, Node *path);
Node *lower_save(Lowering *l, Node *value, Node *path);

/* gather.c */
/* At the start of `main`, so that no loop does it again. */
void gather_outputs(Lowering *l);
Node *lower_gather(Lowering *l, const Expr *expr);

/* globals.c */
/* Gives a cell slots, so that later host functions see the value that `setup` leaves in it. Returns the first. */
int add_global(Lowering *l, Cell *cell, const Type *type, const char *name);
Cell *carry_from_setup(Lowering *l, Node *value);
/* In `setup`: from now on the expression stands for the value that it has here. */
void evaluate_once(Lowering *l, const Expr *expr, Table *cells);
/* Whether it names an assigned global, itself or through a global field, or an iterator of the create form. */
bool may_change(const Lowering *l, const Expr *expr);
/* Evaluates, once and for all, the operands of a field that do not vary. They may load files or filter whole images,
 * which making the field again must not repeat. */
void evaluate_fixed_operands(Lowering *l, const Expr *expr, bool (*varies)(const Lowering *, const Expr *));
bool reads_creation_iterators(const Lowering *l, const Expr *expr);
/* For an expression that the program evaluates only once, and whose text is therefore already printed. */
Node *lower_again(Lowering *l, const Expr *expr);
void declare_global(Lowering *l, const Variable *variable);
Node *variable_value(Lowering *l, const Variable *variable);
void refresh_fields(Lowering *l);
void load_globals(Lowering *l);

/* strands.c, state.c, queries.c */
void plan_strands(Lowering *l);
void lower_creation(Lowering *l);
void lower_advance(Lowering *l);
void lower_birth(Lowering *l, Exprs arguments);
void lower_stop(Lowering *l, Status status);
Node *lower_strand_builtin(Lowering *l, const Expr *expr, Values operands);
Node *lower_state_read(Lowering *l, const Variable *variable, Node *strand);
Node *is_member(Lowering *l, Node *strand, StrandSet set);
/* False if the expression is no strand set. */
bool is_strand_set(const Expr *expr, StrandSet *set);
