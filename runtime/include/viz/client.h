/* The types that a host program and a Viz library share. Every library's header holds a copy. */
#ifndef VIZ_CLIENT_H
#define VIZ_CLIENT_H
#include <stdbool.h>
#include <stdint.h>

/* How a number is stored. A bool is a VIZ_UINT8 of 0 or 1. */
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
    VIZ_DOUBLE
} VizSampleType;

enum { VIZ_MAX_AXES = 15 };

/* An array of elements, each of `components` numbers. Axes are listed x first, so the C array `float a[nz][ny][nx][3]`
 * has 3 components and the sizes nx, ny, nz. Start from a zeroed struct: 0 gives a member its usual value. An output is
 * dense, and has every member filled in. */
typedef struct {
    const void *data; /* the first number of the first element */
    VizSampleType type;
    int components; /* 0 is 1 */
    int axis_count; /* an image's dimension, 1 for a sequence or a collection, or a grid's count of iterators */
    int64_t sizes[VIZ_MAX_AXES];

    /* In bytes, and of either sign. A stride of 0 steps over one number, or over the whole of the axis before. */
    int64_t component_stride;
    int64_t strides[VIZ_MAX_AXES];

    /* An image's sample (x, y, z) lies at origin + x * directions[0] + y * directions[1] + z * directions[2]. If all
     * the directions are 0, they are the unit vectors. */
    double origin[3];
    double directions[3][3];

    void *owner; /* what keeps an output's memory alive */

    bool is_on_device; /* `data` points into the memory of the GPU that runs a program built with --target=cuda */
    int device;        /* that GPU's number. In an input, 0 leaves it to the library to find out. */

    /* Among MPI ranks, the array is this rank's block of the whole, and `start` the index there of its first element.
     * The blocks of an input sequence need none, and follow each other in the order of the ranks. */
    bool is_block;
    int64_t start[VIZ_MAX_AXES];
} VizData;

typedef enum { VIZ_UNIFORM, VIZ_RECTILINEAR, VIZ_CURVILINEAR, VIZ_UNSTRUCTURED } VizMeshKind;

/* A cell's shape. The numbers and the order of points are VTK's. */
typedef enum {
    VIZ_MIXED_SHAPES = 0,
    VIZ_VERTEX = 1,
    VIZ_LINE = 3,
    VIZ_POLYLINE = 4,
    VIZ_TRIANGLE = 5,
    VIZ_POLYGON = 7,
    VIZ_QUAD = 9,
    VIZ_TETRA = 10,
    VIZ_HEXAHEDRON = 12,
    VIZ_WEDGE = 13,
    VIZ_PYRAMID = 14
} VizShape;

typedef struct {
    const char *name;
    VizData values; /* an element for each point or cell */
} VizFieldData;

/* A mesh. Start from a zeroed struct, and fill in the members of its kind. A part may have any type, and 1 to 3 axes,
 * which only say where its elements lie. In an output each has 1, and those that the mesh lacks are zeroed. */
typedef struct {
    VizMeshKind kind;
    int64_t sizes[3];                   /* uniform, curvilinear: the points along each axis, 1 for an unused one */
    double origin[3], directions[3][3]; /* uniform: as of an image */
    VizData axes[3];                    /* rectilinear: the points' x, y and z */
    VizData coords;                     /* curvilinear, unstructured: 3 components for each point */

    /* Unstructured. The numbers in `ids` are the points of each cell in turn. Either all cells have the one `shape`,
     * or that is VIZ_MIXED_SHAPES, and cell i is a shapes[i] with the ids from offsets[i] up to offsets[i + 1]. */
    VizShape shape;
    VizData ids, shapes, offsets;

    int point_field_count, cell_field_count;
    const VizFieldData *point_fields, *cell_fields;

    /* Of a borrowed mesh, a promise that only its fields change between runs. Its cells are then checked once, and what
     * the program builds to search them is kept. */
    bool is_fixed;

    void *owner; /* what keeps an output's lists of fields alive */
} VizMeshData;

typedef struct {
    int64_t steps;       /* the super-steps that have finished */
    int64_t done, total; /* elements of the running parallel loop; both are 0 at the end of a super-step */
} VizProgress;

/* Called often, on the thread that runs the world. */
typedef void VizProgressCallback(void *data, const VizProgress *progress);

#endif
