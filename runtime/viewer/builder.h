/* Compiles the program whenever one of its sources changes. */
#pragma once
#include <limits.h>
#include <stdbool.h>

typedef struct {
    int revision; /* counts every change to the rest */
    int version;  /* counts the libraries; 0 until one is built */
    bool is_compiling;
    char library[PATH_MAX]; /* the last that was built */
    char *errors;           /* of the last compilation, or NULL; the caller frees them */
} Build;

/* `command` prints the library's path, and then the sources, one to a line. */
void builder_open(char **command, const char *source);
/* Compiles if need be. Only one thread calls it. */
void builder_update(void);

/* Any thread may call it. It waits a while if the revision is still `known`. */
Build builder_state(int known);
