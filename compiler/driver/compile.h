/* From a source file to C: the list of passes. */
#pragma once
#include "frontend/frontend.h"

typedef struct {
    FrontendOptions frontend;
    bool use_double;
    int lanes;           /* 1, 4, 8 or 16; 0 for the CPU's own width */
    bool debug;          /* put #line marks in the C */
    bool verify;         /* check the IR after every pass */
    const char *dump_ir; /* print the IR on standard output after this pass, or after "all"; or NULL */
} CompileOptions;

/* The name of a pass, or NULL past the last. */
const char *pass_name(int index);

/* The program as one C file, or NULL if an error was reported. */
const char *compile_to_c(const CompileOptions *options);
