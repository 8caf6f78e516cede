/* The life of a world, which runs one program. In order: make it, set its inputs, set it up, run its strands, finish
 * it, read or save its outputs, and either free it or reset it for another run.
 *
 * A function that returns false has left a message for viz_world_error. Worlds share nothing, never exit, and print
 * only through their printer. One thread at a time may use a world. Inputs and outputs are numbered as in the
 * program's table. */
#pragma once
#include "viz/program.h"

/* Takes text that the program printed, which is not terminated. False if it could not. */
typedef bool VizPrinter(void *data, const char *text, size_t length);

/* A world whose inputs have their defaults, or NULL if memory ran out. */
VizWorld *viz_world_new(const VizProgram *program);
void viz_world_free(VizWorld *world);
/* Why the latest failure happened, with no final newline. */
const char *viz_world_error(const VizWorld *world);

/* Takes hold of the accelerator that is current on this thread, if the program uses one. Otherwise the first call that
 * needs it does. */
bool viz_world_connect(VizWorld *world);

/* 0 is every core. */
void viz_world_set_threads(VizWorld *world, int count);
/* Runs each launch as this many separate blocks, which never changes a result. */
void viz_world_set_blocks(VizWorld *world, int count);
/* The bytes that its data may take, beyond which images stream; 0 is a share of the machine's. */
void viz_world_set_memory(VizWorld *world, int64_t bytes);
/* Makes the world one rank of the MPI_Comm that this points at. All its ranks make this call, and each later one. */
bool viz_world_set_communicator(VizWorld *world, const void *communicator);
/* Without a printer, text is dropped. */
void viz_world_set_printer(VizWorld *world, VizPrinter *printer, void *data);
void viz_world_set_progress(VizWorld *world, VizProgressCallback *callback, void *data);

/* A string's value is its number. One that the program joined is spelled out now, which gives NULL after a message if
 * memory runs out. */
const char *viz_string(VizWorld *world, int64_t number);
/* The number of a text, which is added if it is new; or -1 after a message. */
int viz_intern(VizWorld *world, const char *text);

/* An input's slots, as they stand. */
const VizScalar *viz_world_input(const VizWorld *world, int input);
/* Sets an input of the kind VIZ_VALUE, from as many values as it is wide. */
bool viz_world_set_value(VizWorld *world, int input, const VizScalar *values);
/* Reads an image, a sequence or a mesh now. The path "-" is standard input. */
bool viz_world_set_file(VizWorld *world, int input, const char *path);
/* Copies an image or a sequence from the caller's memory now. */
bool viz_world_copy(VizWorld *world, int input, const VizData *data);
/* Has each run read that memory, from setting up until its last output has been read: in place where kernels can, and
 * otherwise through a copy made in setting up. It is never written. */
bool viz_world_borrow(VizWorld *world, int input, const VizData *data);
/* The same two for a mesh. A copy is checked now, and a borrowed one's numbers in setting up. */
bool viz_world_copy_mesh(VizWorld *world, int input, const VizMeshData *data);
bool viz_world_borrow_mesh(VizWorld *world, int input, const VizMeshData *data);

/* Reads the default files of unset inputs, initialises the globals and creates the strands. */
bool viz_world_set_up(VizWorld *world);
/* Takes super-steps until no strand is active or, if `limit` is not 0, until it has taken that many. It may be called
 * again. A program without strands takes none. */
bool viz_world_run(VizWorld *world, int64_t limit, int64_t *steps_taken);
/* Runs `main`, if there is one. */
bool viz_world_finish(VizWorld *world);
/* Discards the run, at any stage and even if it failed. The inputs are as they were set, and may be set again. */
bool viz_world_reset(VizWorld *world);
/* Makes the run fail soon, whether or not it has begun, and until a reset. Any thread or signal handler may call it. */
void viz_world_cancel(VizWorld *world);

typedef struct {
    int64_t active, stable;
} VizStrandCensus;
/* All are 0 until the strands have been created. */
VizStrandCensus viz_world_census(VizWorld *world);

/* A view of an output. A top-level value is a sequence of one element. */
typedef struct {
    const void *data; /* `count` elements of `width` numbers */
    VizSampleType type;
    int width;
    int64_t count;
    /* The axes of the strands, image or sequence, the fastest first. Any size may be 0. */
    int axis_count;
    int64_t sizes[VIZ_MAX_AXES];
    const int32_t *spans;     /* of a strand's dynamic sequence, each strand's offset and length in `data`; or NULL */
    const VizImage *image;    /* of an image, for its orientation; or NULL */
    const VizScalar *members; /* of a table, which has no `data`, the arrays; or NULL */
    const VizMesh *mesh;      /* of a mesh, which has nothing else; or NULL */
    VizArray *held[2];        /* private */
} VizOutput;

/* A strand's output may be viewed at any time after setting up: a result holds a grid's strands or a collection's
 * stable ones, and a snapshot all living strands. Other outputs need a finished world. Release the view before the
 * world runs again or is reset. */
bool viz_world_output(VizWorld *world, int output, bool snapshot, VizOutput *view);
void viz_output_release(VizOutput *view);
