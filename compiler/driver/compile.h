/* From a source file to C: the list of passes. */
#pragma once
#include "driver/system.h"
#include "frontend/frontend.h"
#include "ir/module.h"

typedef struct {
    FrontendOptions frontend;
    bool uses_mpi;
    Target target;
    bool is_sequential;      /* one thread is the default */
    int lanes;               /* 1, 4, 8 or 16; 0 for the CPU's own width */
    bool explain;            /* print what became of each line */
    bool debug;              /* put #line marks in the C */
    bool verify;             /* check the IR after every pass */
    const char *dump_ir;     /* print the IR on standard output after this pass, or after "all"; or NULL */
    unsigned skipped_passes; /* a bit for each, by its index */
    Words *sources;          /* gets the path of every file that is read; or NULL */
} CompileOptions;

/* The name of a pass, or NULL past the last. */
const char *pass_name(int index);
bool pass_is_optional(int index);

/* The program after its last pass, or NULL if an error was reported. */
Module *compile_module(const CompileOptions *options);
/* It as one C file. */
const char *module_to_c(Module *module, const CompileOptions *options, const char *more_host_code);
