/* All that the runtime asks of an accelerator. A call that returns text gives NULL on success, and else says why not.
 * Work is queued, and done in order. */
#pragma once
#include "viz/accelerated.h"

typedef struct VizSession VizSession; /* one world's queue of work */

typedef enum { VIZ_UPLOAD, VIZ_DOWNLOAD, VIZ_WITHIN } VizDirection;

/* A stable, ascending radix sort. With `values`, the keys are VIZ_UINT32 or VIZ_UINT64, and only their low `bits`
 * count. Without, they are a program's numbers; -0 equals 0, and NaNs go to either end. */
typedef struct {
    VizSampleType type;
    int64_t count;
    int bits;
    const void *keys;
    void *sorted_keys;
    const int32_t *values;
    int32_t *sorted_values;
} VizRadixSort;

/* Inclusive sums of a program's numbers, which may be in place. Integers wrap. Reals accumulate in double, in an order
 * that depends on the count alone. */
typedef struct {
    VizSampleType type;
    int64_t count;
    const void *values;
    void *sums;
} VizSums;

/* Memory for a primitive. A call without any only sets `bytes`. */
typedef struct {
    void *start;
    size_t bytes;
} VizWorkspace;

typedef struct VizAdapter {
    const char *name; /* as a message calls it */
    int64_t first_arena_bytes;
    int task_threads; /* how many serial tasks the standard library should cut its work into */

    /* If not NULL, makes a device the current one, so that the ranks on a machine take its devices in turn. */
    void (*choose)(int place);
    /* Waiting ends early once `is_cancelled` is set, as far as kernels heed the flag that `stop` gets. */
    const char *(*open)(VizSession **session, const volatile bool *is_cancelled, const volatile bool **stop,
                        int *device);
    void (*close)(VizSession *session);

    size_t (*capacity)(VizSession *session);              /* the bytes that are free */
    void *(*allocate)(VizSession *session, size_t bytes); /* NULL if there is no room */
    void (*free)(void *memory);                           /* on any thread, once queued work is done with it */
    void (*forget)(void *memory, size_t bytes); /* if not NULL, told of memory whose contents no longer count */
    /* Checks that a host program's pointer is to this device's memory, and waits for the work that may write it. */
    const char *(*admit)(VizSession *session, const void *memory);
    /* Downloads memory that a host program holds, after all the work that may write it. Its world may be gone. */
    const char *(*retrieve)(int device, void *to, const void *from, size_t bytes);

    /* The host's memory is free again when it returns, and a download is complete. */
    const char *(*copy)(VizSession *session, void *to, const void *from, size_t bytes, VizDirection direction);
    const char *(*fill)(VizSession *session, void *to, int byte, size_t bytes);
    const char *(*wait)(VizSession *session);

    const char *(*launch)(VizSession *session, const void *entry, const VizLaunchHeader *record);
    /* Runs one of passes/list.h on the indices below `count`, with at most that many threads. */
    const char *(*pass)(VizSession *session, int pass, const void *arguments, int64_t count, int64_t threads,
                        int64_t *tally);
    const char *(*sort)(VizSession *session, const VizRadixSort *sort, VizWorkspace *work);
    const char *(*sum)(VizSession *session, const VizSums *sums, VizWorkspace *work);
} VizAdapter;
