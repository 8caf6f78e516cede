/* Types that the runtime, host code and kernels all use. Kernels' headers keep to what C and C++ share. */
#pragma once
#include "viz/client.h"
#include <stddef.h>

/* VIZ_ON_DEVICE is defined in the part of a program that is compiled for an accelerator. */
#ifdef __CUDACC__
#include <math.h>
#include <string.h>
#define VIZ_ON_DEVICE 1
#define VIZ_DEVICE __device__
#define VIZ_INLINE static __device__ __forceinline__
#define VIZ_FUNCTION static __device__ __noinline__
#define VIZ_LIBC(name) name
#else
#define VIZ_DEVICE
#ifdef VIZ_SANITIZE /* instrumenting every copy would take minutes */
#define VIZ_INLINE static inline __attribute__((unused))
#else
#define VIZ_INLINE static inline __attribute__((always_inline, unused))
#endif
#define VIZ_FUNCTION static __attribute__((noinline, unused))
#define VIZ_LIBC(name) __builtin_##name /* saves parsing the C library's headers at every compile */
#endif
#define VIZ_COPY(to, from, bytes) VIZ_LIBC(memcpy)(to, from, bytes)
#define VIZ_LIKELY(condition) __builtin_expect(!!(condition), 1)
#define VIZ_UNLIKELY(condition) __builtin_expect(!!(condition), 0)

/* Before a loop with a constant count. */
#if defined __clang__ || defined __CUDACC__
#define VIZ_UNROLLED _Pragma("unroll")
#else
#define VIZ_UNROLLED _Pragma("GCC unroll 16")
#endif

enum { VIZ_MAX_LANES = 16 };

typedef enum { VIZ_CLAMP, VIZ_WRAP, VIZ_MIRROR, VIZ_REFLECT, VIZ_PAD } VizBorder;

typedef struct VizWorld VizWorld; /* one run of one program, and all that it owns */
typedef struct VizArray VizArray; /* a counted handle on a sequence, whose elements are `width` numbers each */
typedef struct VizImage VizImage; /* a counted handle on an array, with sizes, an orientation and a border rule */
typedef struct VizMesh VizMesh;   /* a counted handle on points, cells and their named fields */

/* A sequence as a lane sees it. Its elements never change, but more may be added after the last. */
typedef struct {
    void *data;
    int32_t length;
    int32_t growable; /* 1 if the data follows a header of the runtime's, which says whether there is room */
} VizSlice;

/* One value of any program. Bools, strings and both sizes of integer are in `integer`. A string is its number, which
 * memory holds as a VIZ_INT32. */
typedef union {
    int64_t integer;
    double real;
    VizArray *array;
    VizImage *image;
    VizMesh *mesh;
    const VizSlice *slice;
} VizScalar;
