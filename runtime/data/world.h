/* What a world owns. Only the thread that runs the world may change it, or make and release handles. */
#pragma once
#include "data/buffer.h"
#include "viz/host.h"
#include "viz/world.h"
#include <stdatomic.h>

/* The first member of an array, an image and a mesh. The world lists them, to free what a failed run leaves behind. */
typedef struct VizHandle {
    struct VizHandle *previous, *next;
    VizWorld *world;
    int64_t references;
    VizBuffer buffer; /* the memory that goes with it, if any */
    VizBuffer remote; /* and that on an accelerator */
} VizHandle;

/* Which way x and y point in anatomical images: right or left, and anterior or posterior. */
typedef enum { VIZ_FRAME_UNKNOWN, VIZ_FRAME_RAS, VIZ_FRAME_LAS, VIZ_FRAME_LPS } VizFrame;

typedef enum { VIZ_WORLD_NEW, VIZ_WORLD_SET_UP, VIZ_WORLD_FINISHED, VIZ_WORLD_FAILED } VizWorldStage;

/* How a file is to hold its numbers. A format without such a form takes its usual one. */
typedef enum { VIZ_RAW, VIZ_TEXT, VIZ_BASE64, VIZ_ZLIB, VIZ_LZ4, VIZ_LZMA } VizEncoding;

/* Stands between a world and the files that it reads, as the viewer does to keep them loaded. `load` is as viz_load. */
typedef struct {
    bool (*load)(void *data, VizWorld *world, const char *path, const VizPort *port, VizScalar *handles);
    void *data;
} VizLoader;

enum { VIZ_ERROR_BYTES = 2048 };

struct VizWorld {
    const VizProgram *program;
    VizWorldStage stage;
    int64_t run; /* changes whenever the world is reset */
    VizScalar *slots;
    struct VizSetting *settings; /* by input */
    VizScalar *given;            /* by slot, the values and handles that the settings hold */
    struct VizStrings *strings;  /* NULL until one is added */
    char error[VIZ_ERROR_BYTES];
    char breakage[VIZ_ERROR_BYTES]; /* why the accelerator or the ranks can do no more in this run; or empty */
    atomic_bool is_cancelled;       /* any thread may set or read it */

    int thread_count;               /* 0 for every core */
    int block_count;                /* at least 1: each launch runs as this many separate blocks */
    int64_t memory, machine_budget; /* the budget that it was given, and the one that it found; or 0 */
    VizEncoding encoding;
    VizPrinter *printer;
    void *printer_data;
    VizProgressCallback *progress;
    void *progress_data;
    VizLoader loader;               /* zeroed if it reads files itself */
    struct VizTemporary *temporary; /* where a signal handler finds a file that is being saved; or NULL */

    VizHandle *handles;
    VizBufferPool pool;
    struct VizRemote *remote; /* NULL until an accelerator is needed */
    VizFrame frame;           /* that of the first image read that had one */

    struct VizRanks *ranks; /* NULL unless it is one of an MPI job's */
    struct VizParts *parts; /* of all the partial arrays */
    struct VizSplit *split; /* the latest input split, or NULL */

    struct VizQueue *queue; /* of stencils that wait, or NULL */

    /* Both start as NULL, and belong to the folders that they are named after. */
    struct VizDevice *device;
    struct VizStrands *strands;
};

/* Leaves a message, with no final newline, and returns false. An argument may be the world's last message. */
bool viz_fail(VizWorld *world, const char *format, ...) __attribute__((format(printf, 2, 3)));

static inline bool viz_fail_memory(VizWorld *world)
{
    viz_fail(world, "out of memory");
    return false;
}

/* Leaves a message that no later one replaces until a reset, and returns false. data/remote.h says why. */
bool viz_break(VizWorld *world, const char *format, ...) __attribute__((format(printf, 2, 3)));

static inline bool viz_is_broken(const VizWorld *world)
{
    return world->breakage[0];
}

static inline bool viz_is_cancelled(const VizWorld *world)
{
    return atomic_load_explicit(&world->is_cancelled, memory_order_relaxed);
}

/* Puts a context, such as the name of a file, and a colon before the last message. Returns false. */
bool viz_fail_within(VizWorld *world, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Puts a site's FILE:LINE before the last message, and returns false. */
bool viz_blame_site(VizWorld *world, int site);
/* Leaves the message for a fault at one of the program's sites, and returns false. `culprit` follows the word "in", as
 * "element 12" or "strand 3" would; or it is NULL. */
bool viz_fail_at_site(VizWorld *world, int site, int64_t value, int64_t bound, const char *culprit);

/* A zeroed struct of `bytes` that starts with a handle and has one reference, or NULL after viz_fail_memory. */
void *viz_handle_new(VizWorld *world, size_t bytes);
/* Frees the struct and its buffer. */
void viz_handle_free(VizHandle *handle);

/* Freeing a world calls these, strands first, while its handles still exist. Their pointer may still be NULL. */
void viz_strands_free(VizWorld *world);
void viz_device_free(VizWorld *world);
/* Keeps the device of a run that did not fail for the next, once its strands are gone. */
void viz_device_reset(VizWorld *world);
