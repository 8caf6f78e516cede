/* The table that describes a compiled program. The command line and a library's functions are layers over it. */
#pragma once
#include "viz/columns.h"
#include "viz/cpu.h"

typedef enum { VIZ_BOOL, VIZ_INTEGER, VIZ_REAL, VIZ_STRING } VizScalarKind;
typedef enum { VIZ_VALUE, VIZ_SEQUENCE, VIZ_IMAGE, VIZ_TABLE, VIZ_MESH } VizPortKind;

/* One number of a table's row, as a file has it. */
typedef struct {
    const char *name;
    int member, component;
} VizTableColumn;

/* An input, an output, or the type of a file. */
typedef struct VizPort {
    const char *name;
    const char *type_name;   /* as the source spells it */
    const char *description; /* or NULL */
    VizPortKind kind;
    /* The value, or one element or sample, is `width` numbers. If it is a tensor, `rank` and `shape` say which;
     * otherwise the rank is -1. */
    VizScalarKind scalar;
    VizSampleType stored;
    int width, rank;
    const int *shape;
    int dimension; /* of an image */

    /* A table is a sequence of structs, with `width` columns. Its members are sequences of one length, in consecutive
     * slots. They are ports too, and come after the counted ones in the table's own list. */
    int member_count;
    const struct VizPort *members;
    const VizTableColumn *columns;

    /* Where it is: a value takes `width` slots from `first`, and a sequence, image or mesh one. A strand's output is in
     * as many columns from `first` as make up its width; a dynamic one is in one. */
    int first;
    bool in_strands;

    bool has_default;         /* `defaults` sets it, unless there is a file */
    const char *default_file; /* opened only if the input is not set; or NULL */
} VizPort;

/* A strand's dynamic sequence comes in two parts: each strand's offset and length, and all the elements. */
static inline bool viz_port_has_spans(const VizPort *port)
{
    return port->in_strands && port->kind == VIZ_SEQUENCE;
}

typedef enum {
    VIZ_FAULT_INDEX,       /* `value` is out of range for the length `bound` */
    VIZ_FAULT_DIVISION,    /* by zero */
    VIZ_FAULT_MEMORY,      /* a sequence or a query outgrew it */
    VIZ_FAULT_BIRTHS,      /* the strands outgrew it */
    VIZ_FAULT_LAUNCH,      /* a domain or its result is too large */
    VIZ_FAULT_REQUIREMENT, /* of a library function, which the site words */
    VIZ_FAULT_FILE,        /* a load or a save, which words its own failure */
    VIZ_FAULT_STRING,      /* likewise, the making of a string */
} VizFaultKind;

typedef struct {
    VizFaultKind kind;
    const char *place; /* FILE:LINE */
    const char *text;  /* of a requirement. Its first # stands for `value`, and its second for `bound`. */
} VizSite;

typedef enum {
    /* `advance` creates the strands, unless it resumes, and runs each as far as the budget allows. If the status is
     * temporary and not saved, every strand ends stable. */
    VIZ_INDEPENDENT,
    VIZ_STORED,  /* `setup` fills the columns, and `advance` runs each strand as far as the budget allows */
    VIZ_LOCKSTEP /* `setup` fills the columns, and `advance` is one super-step. Every column has width 1, or is dynamic.
                  */
} VizSchedule;

typedef struct {
    const char *name;
    bool is_grid;
    VizSchedule schedule;
    int column_count;
    const VizColumn *columns;
    int position_dimension; /* 0 if there are no queries */
    int position_column;    /* the first of that many */
    int iterator_count;     /* of the form that creates them; a grid has an axis for each */
} VizStrandType;

/* False if it failed. */
typedef bool VizHostFunction(VizWorld *world);

typedef struct {
    const char *name;
    VizSampleType real_type;
    uint64_t cpu_needs;               /* VIZ_CPU_NEEDS */
    int default_threads;              /* 0 for every core */
    const struct VizAdapter *adapter; /* of the accelerator that runs its kernels; NULL for the CPU */
    const struct VizNetwork *network; /* NULL unless it is built for MPI */
    int slot_count, input_count, output_count, string_count, site_count;
    int input_member_count; /* of all the tables among the inputs */
    const VizPort *inputs, *outputs;
    const VizPort *files;       /* what host code loads, saves or gathers from the strands */
    const char *const *strings; /* string i of the world; it numbers later ones itself, and equal texts alike */
    const VizSite *sites;
    const VizStrandType *strand; /* or NULL */

    /* In the order of a run. Any may be NULL. */
    VizHostFunction *defaults; /* sets the inputs that have a default value */
    VizHostFunction *setup;    /* initialises the globals, and calls viz_strands_create */
    VizHostFunction *start;    /* the global start block */
    VizHostFunction *advance;
    VizHostFunction *update; /* the global update block */
    VizHostFunction *main;
} VizProgram;

extern const struct VizAdapter viz_cuda_adapter, viz_mock_adapter;
extern const struct VizNetwork viz_mpi_network;

/* Runs a program as its command line asks, and returns the exit status. */
int viz_main(const VizProgram *program, int argc, char **argv);
