/* vizc's command line. */
#pragma once
#include "driver/compile.h"

typedef enum {
    ACTION_LIBRARY,
    ACTION_PYTHON,
    ACTION_EXEC,
    ACTION_OBJECT,
    ACTION_RUN,
    ACTION_VIEW,
    ACTION_CHECK,
    ACTION_EMIT_C,
    ACTION_HELP,
    ACTION_PREFIX,
    ACTION_VERSION
} Action;

typedef struct {
    Action action;
    CompileOptions compile;
    const char *output;  /* or NULL */
    const char *depfile; /* or NULL */
    const char *soname;  /* or NULL */
    const char *cpu;     /* as the C compiler names it */
    const char *gpu;     /* as nvcc names it, or NULL */
    const char *prefix;  /* of a library's names */
    const char *command; /* the whole command line */
    bool is_static, is_cached;
    bool verbose;
    char **program_arguments; /* for run and view: the source's own entry in argv, and all that follow it */
    Words compiler_words;     /* for view: the arguments up to the source, but for the viewer's own */
    int port;                 /* the viewer's; 0 is any that is free */
} Options;

/* False after a message. */
bool parse_options(int argc, char **argv, Options *options);
void print_help(void);
