/* From a source file to a checked program. */
#pragma once
#include "frontend/program.h"

typedef struct {
    const char *path;
    const char *library_folder;   /* stdlib/, which holds prelude.viz */
    LIST(const char *) constants; /* NAME=VALUE, one for each --C flag */
    bool long_int;                /* an int has 64 bits */
    bool use_double;              /* a real has 64 bits */
    bool may_be_module;           /* it is only checked, so it needs nothing to run */
} FrontendOptions;

/* NULL if it reported an error. */
const Program *frontend_check(const FrontendOptions *options);
