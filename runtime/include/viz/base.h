/* Types that the runtime, host code and kernels all use. Kernels' headers keep to what C and C++ share. */
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __CUDACC__
#define VIZ_DEVICE __device__
#else
#define VIZ_DEVICE
#endif

enum { VIZ_MAX_LANES = 16 };

/* How a number is stored. A bool is a VIZ_UINT8 of 0 or 1, and a string is the VIZ_INT32 of its number. */
typedef enum {
    VIZ_INT8,
    VIZ_UINT8,
    VIZ_INT16,
    VIZ_UINT16,
    VIZ_INT32,
    VIZ_UINT32,
    VIZ_INT64,
    VIZ_UINT64,
    VIZ_FLOAT,
    VIZ_DOUBLE,
} VizSampleType;

typedef enum { VIZ_CLAMP, VIZ_WRAP, VIZ_MIRROR, VIZ_REFLECT, VIZ_PAD } VizBorder;

typedef struct VizWorld VizWorld; /* one run of one program, and all that it owns */
typedef struct VizArray VizArray; /* a counted handle on a sequence, whose elements are `width` numbers each */
typedef struct VizImage VizImage; /* a counted handle on an array, with sizes, an orientation and a border rule */

/* A sequence as a lane sees it. Its elements never change, but more may be added after the last. */
typedef struct {
    void *data;
    int32_t length;
    int32_t growable; /* 1 if the data follows a header of the runtime's, which says whether there is room */
} VizSlice;

/* One value of any program. Bools, strings and both sizes of integer are in `integer`. */
typedef union {
    int64_t integer;
    double real;
    VizArray *array;
    VizImage *image;
    const VizSlice *slice;
} VizScalar;
