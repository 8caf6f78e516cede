/* What a program's host code calls. It holds handles, never pointers to data.
 *
 * A function that returns NULL or false has left a message in the world, and host code then returns false at once. The
 * world frees the handles that this leaves behind. A returned handle is the caller's to release. Arguments are
 * borrowed, unless a comment says that they are consumed. */
#pragma once
#include "viz/columns.h"
#include "viz/kernel.h"
#include "viz/mesh.h"
#include "viz/reach.h"
#include "viz/results.h"

/* The program's inputs and globals, one number or handle in each. A slot owns its handle, and starts as zero. */
VizScalar *viz_slots(VizWorld *world);

/* False, after a message, if the world has been cancelled. */
bool viz_may_go_on(VizWorld *world);
/* Stops the run at one of the program's sites. Returns false. */
bool viz_host_fault(VizWorld *world, int site, int64_t value, int64_t bound);
/* Writes text at once, with a format as for viz_print. */
bool viz_host_print(VizWorld *world, const char *format, const VizScalar *values);
/* The number of such a text, and of two strings end to end; or -1 after a message. */
int viz_host_format(VizWorld *world, int site, const char *format, const VizScalar *values);
int viz_host_join(VizWorld *world, int site, int left, int right);

/* `file` is one of the program's `files`, `path` is a string, and `slots` hold a value as a global's do. */
bool viz_host_load(VizWorld *world, int site, int file, int path, VizScalar *slots);
bool viz_host_save(VizWorld *world, int site, int file, int path, const VizScalar *slots);
/* A strand's output, in creation order. */
VizArray *viz_host_gather(VizWorld *world, int file);

/* Sequences. Retaining returns its argument; releasing NULL does nothing. */
VizArray *viz_array_retain(VizArray *array);
void viz_array_release(VizArray *array);
VizArray *viz_array_empty(VizWorld *world, VizSampleType type, int width);
int64_t viz_array_length(const VizArray *array);
/* One number of an element that exists: in `real` if the array holds floats or doubles, and otherwise in `integer`. */
VizScalar viz_array_get(VizArray *array, int64_t index, int component);
/* Where the array keeps the address of its elements, which is NULL unless they are all on the host. */
void *const *viz_array_data_place(const VizArray *array);
/* Both consume `array`, and grow it in place, in amortised constant time, if nothing else holds it. */
VizArray *viz_array_append(VizWorld *world, VizArray *array, const void *elements, int64_t count);
VizArray *viz_array_concat(VizWorld *world, VizArray *array, VizArray *tail);
/* A copy of elements that exist. */
VizArray *viz_array_slice(VizWorld *world, VizArray *array, int64_t first, int64_t count);
/* Arrays that may be written: a new one, which is a fault at `site` if it is too long; and the same elements as
 * `array`, which is consumed, and copied only if something else holds it. */
VizArray *viz_array_blank(VizWorld *world, VizSampleType type, int width, int64_t length, int site);
VizArray *viz_array_own(VizWorld *world, VizArray *array);
void viz_array_set(VizArray *array, int64_t index, int component, VizScalar value);

/* Images. */
VizImage *viz_image_retain(VizImage *image);
void viz_image_release(VizImage *image);
/* An image of these samples, with the sizes and orientation of another, and the default border. */
VizImage *viz_image_like(VizWorld *world, VizArray *samples, const VizImage *model);
/* The same, with unit spacing. It is an error if a size is below 1. */
VizImage *viz_image_shaped(VizWorld *world, VizArray *samples, int dimension, const int64_t *sizes,
                           const int64_t *origin);
VizImage *viz_image_placed(VizWorld *world, VizImage *image, const double *origin, const double *spacing);
/* The image, with sample i where `model` has the index origin + step * i. */
VizImage *viz_image_regridded(VizWorld *world, VizImage *image, const VizImage *model, const double *origin,
                              const double *step);
VizImage *viz_image_bordered(VizWorld *world, VizImage *image, VizBorder border, const double *pad);
/* Rounds to nearest, with ties to even and NaN to 0, and saturates. */
VizImage *viz_image_stored_as(VizWorld *world, VizImage *image, VizSampleType type);
int32_t viz_image_size(const VizImage *image, int axis);
/* Sample i lies at origin + to_world • i, and to_index is the inverse of to_world. */
double viz_image_origin(const VizImage *image, int axis);
double viz_image_to_world(const VizImage *image, int row, int column);
double viz_image_to_index(const VizImage *image, int row, int column);
VizBorder viz_image_border(const VizImage *image);
/* 0 if it has no anatomical frame, and then RAS, LAS and LPS. */
int32_t viz_image_frame(const VizImage *image);
/* Runs any launch that is still to make its samples. Host code calls this before all but a launch gets to see them.
 * False after a message. */
bool viz_image_settle(VizImage *image);
/* The whole image, for a read or a probe by host code. It lasts as long as the handle. NULL after a message. */
const VizWindow *viz_image_window(VizImage *image);
/* The same for a read of one sample, at this index on the last axis. The window need hold no other. */
const VizWindow *viz_image_window_at(VizImage *image, int64_t index);
/* Whether they are the same samples in the same place, whatever their borders. */
bool viz_images_alike(const VizImage *a, const VizImage *b);

/* An input split into nx by ny by nz blocks, of which the one at (x, y, z) comes first. Each turn runs the blocks that
 * `next` gives until it gives -1, with a `keep` after each, and then a `take`. A block leaves its result in slots, and
 * `take` puts the turn's there. `kinds` has a letter for each slot: a for an array, i for an image, and n for a number.
 * `begin` gives the number of turns, and `take` that of this one. All give -2 after a message. */
int32_t viz_split_begin(VizWorld *world, const char *kinds, int first_slot, bool may_deal, int32_t nx, int32_t ny,
                        int32_t nz, int32_t x, int32_t y, int32_t z);
int32_t viz_split_next(VizWorld *world);
int32_t viz_split_keep(VizWorld *world);
int32_t viz_split_take(VizWorld *world);

/* Launches. */
typedef enum {
    VIZ_ROWS,   /* a packet is consecutive in x */
    VIZ_SQUARES /* a packet is as square as the domain allows */
} VizPacking;

/* What a kernel does with an array. */
typedef enum {
    VIZ_READS,
    VIZ_WRITES_OWN, /* each strand its own entry */
    VIZ_KEEPS,      /* likewise, in a dynamic column */
    VIZ_APPENDS,    /* each element the places from its own start up to the next one's */
    VIZ_SCATTERS
} VizAccess;

/* What is the same in every launch of a kernel. */
typedef struct {
    VizKernel *run;           /* on the CPU */
    const void *const *entry; /* or else on an accelerator, as VIZ_ENTRY makes it */
    int lanes;
    VizPacking packing;
    int cost;           /* a guess at the operations for one element; loops count a hundred times */
    bool over_strands;  /* the elements are the strands' slots, so text and faults go by creation order */
    bool prints_phases; /* it may print in more than one phase */
    bool over_tasks;    /* the elements are chunks of other work, which a fault's message does not name */
    bool prints, probes, gives_birth;
    bool has_plain_loop; /* as in viz/stencils.h */
    bool allocates;      /* scratch memory, strands' sequences or births */
    bool is_quiet;       /* it ends, and cannot fault, print or allocate, so nothing need wait for it */
    bool stays_whole;    /* it prints, gives birth or makes queries, so it cannot run in parts */
    bool is_repeatable;  /* it writes only its results, and reads nothing that may change */
    size_t scalar_bytes;
    int image_count, array_count, result_count;
    const VizResult *results;
    const VizAccess *accesses;       /* by array */
    int starts;                      /* which array has the elements' starts, if it appends */
    const VizReach *reach;           /* or NULL */
    const uint8_t *bounded_supports; /* by image: of the widest kernel whose probes it can skip, or 0; or NULL */
    int seed_array;                  /* from 1: the array of vec2s or vec3s from which each element starts; or 0 */
} VizKernelInfo;

/* The site of a launch that the runtime makes for itself. */
enum { VIZ_NO_SITE = -2 };

typedef struct {
    const VizKernelInfo *kernel;
    int64_t extent[3]; /* any that is below 1 makes the domain empty */
    int site;          /* where the source asks for it */
    int index_site;    /* what the kernel means by VIZ_INDEX_SITE */
    const void *scalars;
    VizImage *const *images;
    const VizFootprint *footprints;
    VizArray *const *arrays;
    const double *reach_values;
    /* From its modifiers, or 0: how many blocks, how many of those along the slowest axis, and the extra layers. */
    int64_t blocks, layer_blocks, output_halo;
    bool makes_image; /* its one result becomes an image's samples and nothing else, so it may wait */
} VizLaunch;

/* How many threads a launch may use. */
int viz_threads(VizWorld *world);

/* Runs a kernel over its domain, and sets one of `results` for each that it has. */
bool viz_launch(VizWorld *world, const VizLaunch *launch, VizScalar *results);

/* Strands. Each lives in a slot, which is its index in every column. */
typedef enum { VIZ_SET_ALL, VIZ_SET_ACTIVE, VIZ_SET_STABLE } VizStrandSet;

typedef enum {
    VIZ_STRAND_SLOTS,   /* how many slots there are, those of dead strands included */
    VIZ_STRAND_BUDGET,  /* the most steps that `advance` may take, which may be 0; at most INT32_MAX */
    VIZ_STRAND_RESUMES, /* 1 if the columns hold the strands, and 0 if `advance` is to create them */
    VIZ_STRAND_SAVES,   /* 1 if `advance` is to store the columns that are only for resuming */
} VizStrandFact;

/* Declares the strands. `sizes` has the length of each iterator, in source order. */
bool viz_strands_create(VizWorld *world, int iterator_count, const int64_t *sizes);
int64_t viz_strands_fact(VizWorld *world, VizStrandFact fact);
int64_t viz_strands_count(VizWorld *world, VizStrandSet set);
/* Kernels store into it. A column that is not in use is an empty array. A dynamic column's elements are VizSlices. */
VizArray *viz_strands_column(VizWorld *world, int column);
/* A copy of a dynamic column, whose slices are not growable, and stay readable until the step ends. */
VizArray *viz_strands_frozen_column(VizWorld *world, int column);
/* A copy of one strand's sequence in a dynamic column. */
VizArray *viz_strands_sequence(VizWorld *world, int column, int64_t slot);
/* The slots of a set, as int32_t, in creation order. */
VizArray *viz_strands_members(VizWorld *world, VizStrandSet set);
/* Prepares for viz_query, and may move strands to other slots. `reach` is the largest radius or half width that the
 * step will ask for, or NaN if only the kernel can tell. */
bool viz_strands_index(VizWorld *world, double reach);
/* Which strand each slot holds, and putting them back so after viz_strands_index. */
VizArray *viz_strands_arrangement(VizWorld *world);
bool viz_strands_rearrange(VizWorld *world, VizArray *arrangement);
/* Says how many steps `advance` took, which is the most that any strand did. */
void viz_strands_advanced(VizWorld *world, int64_t steps);
/* Follows a kernel that set statuses outside `advance`. It moves no strand. */
bool viz_strands_recount(VizWorld *world);
