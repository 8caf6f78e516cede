/* The life of a world, which is one run of one program. In order: make it, set its inputs, set it up, run its strands,
 * finish it, read or save its outputs, and free it.
 *
 * A function that returns false has left a message for viz_world_error. Worlds share nothing, never exit, and print
 * only through their printer. One thread at a time may use a world. Inputs and outputs are numbered as in the
 * program's table. */
#pragma once
#include "viz/program.h"

/* Takes text that the program printed, which is not terminated. False if it could not. */
typedef bool VizPrinter(void *data, const char *text, size_t length);

typedef struct {
    int64_t steps;       /* the super-steps that have finished */
    int64_t done, total; /* elements of the running launch */
} VizProgress;
/* Called often, on the thread that runs the world. */
typedef void VizProgressCallback(void *data, const VizProgress *progress);

/* A world whose inputs have their defaults, or NULL if memory ran out. */
VizWorld *viz_world_new(const VizProgram *program);
void viz_world_free(VizWorld *world);
/* Why the latest failure happened, with no final newline. */
const char *viz_world_error(const VizWorld *world);

/* 0, the default, is every core. */
void viz_world_set_threads(VizWorld *world, int count);
/* Runs each launch as this many separate blocks, which never changes a result. */
void viz_world_set_blocks(VizWorld *world, int count);
/* Without a printer, text is dropped. */
void viz_world_set_printer(VizWorld *world, VizPrinter *printer, void *data);
void viz_world_set_progress(VizWorld *world, VizProgressCallback *callback, void *data);
