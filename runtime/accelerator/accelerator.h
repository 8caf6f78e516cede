/* An accelerator as a device: what lasts from one launch to the next, and its side of each primitive. Nothing in this
 * folder but an adapter knows which accelerator it is. */
#pragma once
#include "blocks/spans.h"
#include "data/array.h"
#include "data/remote.h"
#include "device/counting_sort.h"

/* Each is at least twice the one before, unless memory is running out. */
enum { VIZ_MOST_KEPT_CHUNKS = 48 };

typedef struct VizAccelerator {
    VizWorld *world;
    VizBuffer report; /* room for a VizLaunchReport, or for a pass's tally */

    /* Scratch memory and text have their arenas only during a launch. The births' holds those of this step. */
    VizBuffer arenas[VIZ_ARENA_COUNT];
    int64_t sizes[VIZ_ARENA_COUNT], taken[VIZ_ARENA_COUNT];

    /* Strands' sequences stay in arenas that have filled up until they are collected. */
    VizBuffer full_chunks[VIZ_MOST_KEPT_CHUNKS];
    int full_chunk_count;
    int64_t full_bytes, collected_bytes;

    /* The strands set these. */
    VizStrandsOnDevice strands;
    VizArray *birth_counts;

    double least_reach, most_reach; /* as in a VizThreadLog */
} VizAccelerator;

/* accelerator.c. NULL or false is after a message. */
VizAccelerator *viz_accelerator_new(VizWorld *world);
void viz_accelerator_free(VizAccelerator *accelerator);
void viz_accelerated_pass(VizAccelerator *accelerator, int pass, int64_t count, const void *arguments, int64_t *tally,
                          size_t tally_bytes);

/* launch.c: runs a job that has begun, which is then to be ended as any other. */
struct VizJob;
bool viz_accelerated_job(struct VizJob *job);

/* staging.c */
struct VizWork;
bool viz_accelerator_has_room(VizWorld *world, double bytes);
bool viz_fits_accelerator(VizWorld *world, const VizLaunch *launch, double result_bytes);
bool viz_run_staged(struct VizWork *work, VizSpan elements);

/* arenas.c */
/* Gives a launch that needs them its arenas, as large as the last one's if it can, and takes them back. */
void viz_open_arenas(VizAccelerator *accelerator, bool allocates, bool prints);
void viz_close_arenas(VizAccelerator *accelerator);
/* For an arena that a launch would have taken more of than it has. False, with no message, if there is no more room. */
bool viz_grow_arena(VizAccelerator *accelerator, VizArenaKind kind, int64_t needed);
/* Frees what the dynamic columns no longer hold, if that may be much. No birth or frozen column may be pending. */
void viz_collect_sequences(struct VizDevice *device, const VizStrandType *type, VizArray *const *columns);
void viz_free_arenas(VizAccelerator *accelerator);

/* primitives.c */
void viz_accelerated_sums(VizWorld *world, VizSums sums);
void viz_accelerated_counting_sort(struct VizDevice *device, VizCountingSort sort);
VizArray *viz_accelerated_sorted(struct VizDevice *device, VizArray *keys);
VizArray *viz_accelerated_order(struct VizDevice *device, VizArray *keys, VizSampleType index_type);
