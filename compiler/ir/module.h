/* A whole program in the IR: its host functions, and what the runtime must know of its data. */
#pragma once
#include "ir/ir.h"
#include "support/table.h"
#include <stdio.h>

/* In the order of a run, and then those that only other host functions call. */
typedef enum { DEFAULTS, SETUP, START, ADVANCE, UPDATE, MAIN, FIRST_SUBROUTINE, FUNCTION_COUNT = 64 } FunctionRole;
const char *function_name(FunctionRole role);

/* An input or an output. */
typedef struct {
    const char *name, *description, *default_file;
    const Type *type;
    bool has_default, in_strands;
    int first; /* slot, or column */
} Port;

typedef LIST(Port) Ports;

typedef struct {
    const Type *type; /* of one number, or a dynamic sequence */
    int width;        /* how many of those a strand has */
    bool is_temporary;
} Column;

typedef enum { INDEPENDENT, STORED, LOCKSTEP } Schedule;

typedef struct {
    const char *name;
    bool is_grid;
    Schedule schedule;
    LIST(Column) columns;
    int position_dimension, position_column;
    int iterator_count;
} Strands;

/* Which ops a module may still hold. */
typedef enum { STAGE_TENSORS, STAGE_FIELDS, STAGE_SCALARS } Stage;

/* What runs the kernels. The mock device is a test fixture, which takes an accelerator's path on the CPU. */
typedef enum { TARGET_CPU, TARGET_CUDA, TARGET_MOCK } Target;

typedef struct {
    const Source *source;
    bool use_double, long_int, is_sequential, uses_mpi;
    bool sets_borders; /* to other than the default; the library only hands borders on */
    Target target;
    Stage stage;
    Node *functions[FUNCTION_COUNT]; /* any may be NULL */
    Ports inputs, outputs;
    Ports files; /* what host code loads, saves or gathers from the strands */
    int slot_count;
    LIST(const char *) strings;
    Table string_constants; /* from each of those to its node */
    Strands *strands;       /* or NULL */
} Module;

/* 32 or 64. */
int integer_bits(const Module *module, const Type *type);
/* As it is stored in a sequence. The instructions that move reals between lanes then move it too. */
bool has_size_of_real(const Module *module, const Type *scalar);

/* visit_nodes on each of its functions. */
void visit_module(const Module *module, Visitor *visit, void *context);

void print_module(FILE *out, const Module *module);
/* Reports an error, which names the pass, for each broken rule. */
void verify_module(const Module *module, const char *pass);
