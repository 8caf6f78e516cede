/* What the files of this folder share. */
#pragma once
#include "accelerator/accelerator.h"
#include "passes/run.h"
#include "strands/asking.h"
#include "strands/strands.h"

/* What one thread gathers during a step. */
typedef struct {
    alignas(VIZ_CACHE_LINE) char *births;
    int64_t birth_count, birth_capacity;
    size_t claimed_bytes;           /* for those births */
    double least_reach, most_reach; /* of the positive, finite radii and half widths that queries asked for */
    VizAsking asking;
} VizThreadLog;

typedef struct VizStrands {
    VizWorld *world;
    VizDevice *device;
    const VizStrandType *type;
    int axis_count;
    int64_t *sizes; /* as an output has them */

    int64_t slot_count, active_count, stable_count;
    VizArray **columns; /* one that is not in use is empty */
    VizArray *ranks;    /* by slot, its place in creation order; NULL for as long as the two agree */
    VizArray **spares;  /* what each column, and then the ranks, is reordered into */
    VizArray *order;    /* any pass may list slots here */
    VizArray *flags;    /* or count them here */

    bool has_started;
    bool is_stored; /* the columns hold the strands */
    bool saves;     /* the temporary columns are in use */
    int64_t budget, advanced;

    int log_count;
    VizThreadLog *logs;     /* by thread */
    VizArray *birth_counts; /* by rank, in this step; NULL if there can be no births */
    VizArray *column_table; /* the type's VizColumns, for an accelerator */
    atomic_bool has_births;
    _Atomic int64_t promised; /* the births that the logs have room for */
    struct VizGrid *grid;
} VizStrands;

/* The set of statuses, with a bit for each. */
enum {
    VIZ_ACTIVE_STATUSES = 1 << VIZ_NEWBORN | 1 << VIZ_ACTIVE,
    VIZ_STABLE_STATUSES = 1 << VIZ_STABLE,
    VIZ_LIVING_STATUSES = VIZ_ACTIVE_STATUSES | VIZ_STABLE_STATUSES
};

static inline uint8_t *viz_statuses(const VizStrands *strands)
{
    return viz_to_write(strands->columns[0]);
}

/* Each of these returns false after a message. */

/* columns.c */
/* Gives each of the world's present threads a log. */
bool viz_strands_fit_threads(VizStrands *strands);
bool viz_strands_use_temporaries(VizStrands *strands);
/* Gives a work array, which may be NULL, a length and arbitrary contents. */
bool viz_strands_reserve(VizStrands *strands, VizArray **array, VizSampleType type, int width, int64_t length);
/* Moves the strand in slot `order[i]` to slot i, for each i below `count`, and forgets the others. */
bool viz_strands_reorder(VizStrands *strands, const int32_t *order, int64_t count);
/* From now on, slots may leave creation order. */
bool viz_strands_track_ranks(VizStrands *strands);
/* Adds slots, last in creation order, whose entries are all still to be set. */
bool viz_strands_extend(VizStrands *strands, int64_t count);

/* census.c */
bool viz_strands_drop_dead(VizStrands *strands);

/* births.c */
/* Zeroes the birth counts. */
bool viz_births_prepare(VizStrands *strands);
/* Drops the dead, adds the step's births and counts. */
bool viz_strands_settle(VizStrands *strands);
void viz_births_free(VizStrands *strands);

/* steps.c */
/* Makes the columns hold the strands, without taking a step. */
bool viz_strands_store(VizStrands *strands);
