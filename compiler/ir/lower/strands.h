/* What strands.c, state.c, gather.c, parameters.c and queries.c share. */
#pragma once
#include "ir/lower/lowering.h"

/* A state variable or a parameter, and the columns that hold it between launches. */
typedef struct {
    const Variable *variable;
    int first, count;
    bool is_dynamic;
    bool lasts;     /* something reads it after its strand has ended */
    Node *gathered; /* in `main`, all strands' values, if it reads them */
} Storage;

/* Where neighbours read a column as it was when the step began. */
typedef struct {
    Node *array;
    int component;
} Record;

/* A global that may change, and the cell that carries the value that it had. */
typedef struct {
    Cell *global, *former;
} Snapshot;

struct StrandLowering {
    const Strand *strand;
    Strands *layout;
    LIST(Storage) storage;

    /* From `setup`, for the kernel that creates the strands: the domains, and the cells that carry their values. */
    Domains domains;
    Cells domain_cells;
    bool is_tabulated;        /* there is one domain, whose elements hold every iterator's value */
    bool tabulates_arguments; /* or the arguments that read them, since no sequence can hold cells or groups */
    LIST(Snapshot) globals_at_creation;
    Cells grid_shape; /* for `main`, as image_shape() gives it */

    /* While a kernel is lowered. */
    Node *slot;
    Cell status;
    Scope *on_stop;  /* NULL outside `start` and `update` */
    Record *records; /* by column, or NULL */
};

enum { STATUS_COLUMN = 0 };
enum { PHASE_CREATE, PHASE_START, PHASE_UPDATE };

typedef enum {
    STORE_ALL,
    STORE_CHANGED, /* what a method may assign */
    STORE_LASTING, /* what is not temporary */
    STORE_TEMPORARY,
    STORE_SEQUENCES,
    STORE_STATUS,
} Stored;

/* state.c */
Node *column_of(Lowering *l, int column);
Node *load_column(Lowering *l, Node *array, int column, Node *slot);
Node *load_status(Lowering *l, Node *slot);
void load_state(Lowering *l);
void store_state(Lowering *l, Stored which);
const Storage *storage_of(const Lowering *l, const Variable *variable);
Port output_port(const Storage *storage);

/* gather.c */
/* In `setup`, once the domains are known. */
void remember_grid(Lowering *l);

/* parameters.c */
bool is_remade_parameter(const Variable *parameter);
bool is_needed_to_remake(const Strand *strand, const Variable *iterator);
/* In `setup`: evaluates what is the same for all strands. */
void prepare_parameters(Lowering *l);
/* In a kernel, once the strand's state has its values. */
void remake_parameters(Lowering *l);
/* Refuses a `new` that gives such a parameter another value than the parent has. */
void require_inherited(Lowering *l, Exprs arguments);

/* queries.c */
/* Indexes the strands and copies what neighbours read, if any of these methods makes a query. */
void prepare_queries(Lowering *l, const Stmt *const *methods, int count);
