/* Opening the files that are read. A function that returns false or NULL has left a message. */
#pragma once
#include "data/world.h"
#include <limits.h>
#include <stdio.h>

/* Is told of each file that a header names, before it is read. It may be zeroed. */
typedef struct {
    void (*note)(void *data, const char *path);
    void *data;
} VizFileWatcher;

/* A file that is being read. It is a regular file, so it can be measured, mapped and read twice. */
typedef struct {
    const char *path;
    FILE *stream;
    int64_t length;
    VizFileWatcher watcher;
} VizInputFile;

/* "-" is standard input. The caller closes the stream. */
bool viz_open_input(VizWorld *world, const char *path, VizInputFile *file);
/* The same for a file that a header names, which must be a regular one. The name is relative to the header's folder,
 * and may be as Windows would take it. */
bool viz_open_beside(VizWorld *world, const VizInputFile *header, const char *name, char path[PATH_MAX],
                     VizInputFile *file);

/* Any thread may call it. False, with no message, unless it reads them all. */
bool viz_read_at(const VizInputFile *file, int64_t offset, void *to, size_t count);
/* A terminated copy of at most so many of the first bytes, which the caller frees. */
char *viz_read_start(VizWorld *world, const VizInputFile *file, size_t most, size_t *count);

/* Turns the backslashes of a path that was written on Windows. */
void viz_use_slashes(char *path);
