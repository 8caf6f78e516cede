/* What the runtime tells the threads of a launch on an accelerator, and what they tell it. All pointers are to the
 * accelerator's memory. */
#pragma once
#include "viz/cells.h"
#include "viz/columns.h"
#include "viz/window_view.h"

/* Memory that threads take pieces of. It cannot grow while they run, so a launch that overflows it runs again. */
typedef enum { VIZ_ARENA_SCRATCH, VIZ_ARENA_KEPT, VIZ_ARENA_TEXT, VIZ_ARENA_BIRTHS, VIZ_ARENA_COUNT } VizArenaKind;

typedef struct {
    char *start;
    int64_t bytes;
} VizArena;

typedef struct {
    int64_t taken[VIZ_ARENA_COUNT]; /* in bytes, with what was refused */
    int64_t first_fault;            /* the lowest rank of any, which spares most threads the lock */
    VizFault fault;
    int32_t lock;
    int64_t least_reach, most_reach; /* that queries asked for: the bits of a double, and those negated */
} VizLaunchReport;

/* One call of viz_print. Its values follow, and then its format, with a terminator. */
typedef struct {
    int64_t rank;
    int32_t phase, value_count;
    int64_t bytes; /* of all that, in whole VizScalars */
} VizPrinted;

/* What kernels need to know of the strands. */
typedef struct {
    const VizColumn *columns;
    int column_count;
    int64_t birth_bytes;
    int32_t *birth_counts;
    VizCells cells; /* of the query grid */
    const int32_t *starts;
    VizPositions positions;
} VizStrandsOnDevice;

/* A block of threads covers a tile. Along x its threads interleave, and along y and z each has a stretch. */
typedef struct {
    int32_t grid[3];    /* in blocks */
    int32_t block[3];   /* in threads */
    int32_t repeats[3]; /* the elements of each thread */
} VizGridShape;

enum { VIZ_LARGEST_BLOCK = 256 };

/* A launch's record starts with this. Then come its windows, views, slices and results, with room for at least one of
 * each, and its scalars. */
typedef struct {
    VizGridShape shape;
    int32_t extent[3];
    VizBox box;          /* the part of the domain that the grid covers */
    VizScalar *partials; /* by result, and then by thread; NULL if there is no reduction */
    VizLaunchReport *report;
    const volatile bool *is_cancelled;
    const int32_t *ranks; /* by element, or NULL if each is its own rank */
    VizArena arenas[VIZ_ARENA_COUNT];
    const char *newly_kept; /* where this launch's part of that arena starts */
    VizStrandsOnDevice strands;
} VizLaunchHeader;

/* Which thread of the grid is running. */
typedef struct {
    uint32_t block[3], thread[3];
} VizThreadPlace;

/* An entry, for the mock device. */
typedef void VizThreadEntry(const void *record, VizThreadPlace place);
