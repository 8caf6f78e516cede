/* What a kernel is given, and what it may ask of the runtime. Calls that serve a packet take a bit for each lane that
 * takes part, and arrays with an entry for each lane. They leave the other entries alone. */
#pragma once
#include "viz/base.h"

/* On an accelerator, viz/thread.h defines the runtime's calls in the program itself. */
#ifdef VIZ_ON_DEVICE
#define VIZ_SERVICE static inline VIZ_DEVICE
#else
#define VIZ_SERVICE
#endif

/* The indices from `lo` up to, but not including, `hi`. An axis that is not there runs from 0 to 1. */
typedef struct {
    int32_t lo[3], hi[3];
} VizBox;

/* A window may also reach this far beyond the image, on every side, and hold there what the border rule gives. */
enum { VIZ_MARGIN = 8 };

/* A part of an image. Indices are always those of the whole image. Components are adjacent, and so are the samples of a
 * row. One slice of the last axis spans fewer than 2^31 numbers. */
typedef struct {
    const char *origin; /* where sample (0, 0, 0) is, or would be if the window held it */
    int64_t stride[3];  /* in numbers */
    int64_t readable;   /* the numbers from `origin` up to this offset may be loaded, even past the window's last */
    int32_t size[3];
    VizBox box;
    int32_t dimension, components;
    VizSampleType type;
    VizBorder border;
    const double *pad;              /* the components of the sample that VIZ_PAD gives */
    const struct VizBounds *bounds; /* for skipping probes; or NULL */
} VizWindow;

/* What a kernel reads of an image: if bounded, element p reads only from p + lo to p + hi, both included, before the
 * border rule. Otherwise it may read anything. */
typedef struct {
    bool is_bounded;
    int32_t lo[3], hi[3];
} VizFootprint;

/* A footprint's bounds stop here, so that adding an index cannot overflow. One that reaches it says nothing. */
enum { VIZ_ANY_OFFSET = 1 << 29 };

/* The arguments of a launch, for one device and one block. */
typedef struct {
    const void *scalars; /* a struct of the kernel's own */
    const VizWindow *windows;
    const struct VizView *views; /* of those, on an accelerator */
    const VizSlice *slices;
    void *const *results;              /* by result: where the array's element 0 is; NULL for a reduction */
    int32_t extent[3];                 /* element (x, y, z) has the number x + extent[0] * (y + extent[1] * z) */
    int32_t packet_width;              /* a power of two: a packet covers this many x, and lanes / packet_width y */
    const int32_t *order;              /* the element to run in each place, for a kernel that has seeds; or NULL */
    bool streams;                      /* the results are too large for the caches */
    const volatile bool *is_cancelled; /* once it is, the kernel may return with its work half done */
} VizArguments;

/* Text and faults go by an element's rank: its number or, for a strand, its place in creation order. */
#define VIZ_NO_RANK INT64_MAX

typedef struct {
    int64_t rank; /* VIZ_NO_RANK if there is no fault */
    int64_t site, value, bound;
} VizFault;

/* One thread's part in a launch: its scratch memory, text, births and fault. */
typedef struct VizWorker VizWorker;

/* Runs the elements of a box that is not empty. `partials` has an entry for each result, which the kernel sets to the
 * box's own reduction. */
typedef void VizKernel(const VizArguments *arguments, const VizBox *box, VizWorker *worker, VizScalar *partials);

/* Reads samples that may lie outside the image, by its border rule, and converts them as C does. This copies the
 * taps^dimension samples from index `first` on, densely, components fastest and then x. There are at most 6 taps. Any
 * `first` within 2^30 of 0 is safe. */
VIZ_SERVICE void viz_fetch_float(const VizWindow *window, const int32_t first[3], int taps, float *out);
VIZ_SERVICE void viz_fetch_double(const VizWindow *window, const int32_t first[3], int taps, double *out);
/* One component of the `count` samples from (x, y, z) along x. Any index is safe. */
VIZ_SERVICE void viz_fetch_row_float(const VizWindow *window, int32_t x, int32_t y, int32_t z, int component, int count,
                                     float *out);
VIZ_SERVICE void viz_fetch_row_double(const VizWindow *window, int32_t x, int32_t y, int32_t z, int component,
                                      int count, double *out);

/* For each set of eight bits, the places of those that are set, a byte for each. */
extern const uint64_t viz_places_of_bits[256];

/* The site of an index that is out of range on the line of the launch itself. */
enum { VIZ_INDEX_SITE = -1 };

/* Faults. A kernel that can print, give birth or allocate starts each packet with viz_begin_packet. When lanes fault,
 * it reports each, abandons the packet, and runs it again for the lanes that viz_retry_lanes returns: those that come
 * before the worker's first fault. That call discards the text that they made in this packet. */
VIZ_SERVICE void viz_begin_packet(VizWorker *worker);
VIZ_SERVICE void viz_fault(VizWorker *worker, int site, int64_t element, int64_t value, int64_t bound);
VIZ_SERVICE unsigned viz_retry_lanes(VizWorker *worker, unsigned lanes, const int64_t *elements);

/* Buffers text, which comes out by phase and then by element. The format is the compiler's, never a user's: %b, %i, %r
 * and %s each take a value, as a bool, an integer, a real and a string. %p takes an integer and its least number of
 * digits. */
VIZ_SERVICE void viz_print(VizWorker *worker, int phase, int64_t element, const char *format, const VizScalar *values);

/* Adds `count` elements to a sequence, in place when it is the longest that shares its memory and there is room, and
 * otherwise in scratch memory, in amortised constant time for each. False if memory ran out or the sequence would reach
 * 2^31 elements. Scratch memory lasts until viz_begin_packet or viz_clear_scratch. */
VIZ_SERVICE bool viz_slice_append(VizWorker *worker, VizSlice *slice, const void *elements, int32_t count,
                                  size_t element_bytes);
/* Replaces a sequence by one in scratch memory of its length, which may be written, and has its elements if it has
 * data. */
VIZ_SERVICE bool viz_slice_own(VizWorker *worker, VizSlice *slice, size_t element_bytes);
VIZ_SERVICE void viz_clear_scratch(VizWorker *worker);
/* Stores a sequence in `home`, its strand's entry in a dynamic column, which owns its memory. One that was loaded from
 * there and has grown in place is not copied. What `home` held stays readable until scratch memory is cleared or, if
 * strands make queries, until the step ends. False if memory ran out. */
VIZ_SERVICE bool viz_slice_keep(VizWorker *worker, VizSlice *home, VizSlice value, size_t element_bytes);

/* What a thread has learnt in this launch about one of the tests of viz/scouts.h, from one box to the next. */
typedef struct {
    int32_t futile; /* the boxes since it last saved anything */
    int32_t rest;   /* those that it will still sit out */
} VizScoutRecord;

VizScoutRecord *viz_scout_record(VizWorker *worker, int number);

/* Buffers a new strand. `state` has a value for each column but the status. False if memory ran out. */
VIZ_SERVICE bool viz_birth(VizWorker *worker, int64_t parent, const VizScalar *state);

typedef enum {
    VIZ_QUERY_SPHERE,   /* its measure is the radius */
    VIZ_QUERY_BOX,      /* a half width for each axis */
    VIZ_QUERY_ELLIPSOID /* a matrix, row by row */
} VizQueryShape;

/* Finds, for each lane, the slots of the strands strictly within a shape, but for its own slot `first_slot + lane`.
 * `shapes` holds rows of `lane_count` reals, of the program's precision: one for each axis of the centre, and then one
 * for each number of the measure. `found` gets sequences of int32_t in scratch memory, which on the CPU a 0 follows;
 * the other lanes get empty ones. False if memory ran out. */
VIZ_SERVICE bool viz_query(VizWorker *worker, VizQueryShape shape, unsigned lanes, int lane_count, int32_t first_slot,
                           const void *shapes, VizSlice *found);
