/* The operators and functions that the compiler itself implements. All others are written in Viz, in stdlib/.
 * The checker has converted the arguments to the types named here. T is one tensor type, `real` included; N is int or
 * long; I is the int[d] of an image's index. */
#pragma once

typedef enum {
    BUILTIN_ADD,       /* (T, T), (N, N), (int[n], int[n]) */
    BUILTIN_SUBTRACT,  /* likewise */
    BUILTIN_NEGATE,    /* (T), (N), (int[n]) */
    BUILTIN_MULTIPLY,  /* (real, T), (T, real), (N, N), (int, int[n]), (int[n], int) */
    BUILTIN_DIVIDE,    /* (T, real), (N, N), (int[n], int) */
    BUILTIN_REMAINDER, /* (N, N) */
    BUILTIN_POWER,     /* (real, int), (real, real); `pow` is the second */
    BUILTIN_LESS,      /* (real, real), (N, N), as are the next three */
    BUILTIN_LESS_EQUAL,
    BUILTIN_GREATER,
    BUILTIN_GREATER_EQUAL,
    BUILTIN_EQUAL, /* two of bool, N, real, string or int[n] */
    BUILTIN_NOT_EQUAL,
    BUILTIN_NOT,        /* (bool) */
    BUILTIN_SHIFT_LEFT, /* (N, N), as are the next four */
    BUILTIN_SHIFT_RIGHT,
    BUILTIN_BIT_AND,
    BUILTIN_BIT_OR,
    BUILTIN_BIT_XOR,
    BUILTIN_POPCOUNT, /* (long) */
    BUILTIN_MIN,      /* (real, real), (N, N) */
    BUILTIN_MAX,
    BUILTIN_CLAMP, /* (T, T, T), (real, real, T) */

    BUILTIN_NORM,       /* (T), (N) */
    BUILTIN_DOT,        /* ([σ,n], [n,τ]) */
    BUILTIN_DOUBLE_DOT, /* ([σ,m,n], [m,n,τ]) */
    BUILTIN_OUTER,      /* ([σ], [τ]) */
    BUILTIN_MODULATE,   /* (T, T) */
    BUILTIN_TRACE,      /* ([σ,n,n]) */
    BUILTIN_TRANSPOSE,  /* ([m,n]) */
    BUILTIN_EVALS,      /* (mat2), (mat3) */
    BUILTIN_EVECS,
    BUILTIN_IDENTITY, /* no arguments: the expression's type gives the shape, as for the next two */
    BUILTIN_ZEROS,
    BUILTIN_NAN,

    BUILTIN_SQRT, /* (real), as are all down to TRUNC */
    BUILTIN_EXP,
    BUILTIN_LOG,
    BUILTIN_LOG2,
    BUILTIN_LOG10,
    BUILTIN_SIN,
    BUILTIN_COS,
    BUILTIN_TAN,
    BUILTIN_ASIN,
    BUILTIN_ACOS,
    BUILTIN_ATAN,
    BUILTIN_ERF,
    BUILTIN_ERFC,
    BUILTIN_FLOOR,
    BUILTIN_CEIL,
    BUILTIN_ROUND,
    BUILTIN_TRUNC,
    BUILTIN_ATAN2, /* (real, real) */
    BUILTIN_FMOD,
    BUILTIN_RANDOM, /* one or more longs */

    BUILTIN_RANGE,   /* (int, int) gives int[] */
    BUILTIN_LENGTH,  /* (E[]), (E[n]) */
    BUILTIN_APPEND,  /* (E[], E) */
    BUILTIN_PREPEND, /* (E, E[]) */
    BUILTIN_CONCAT,  /* (E[], E[]) */

    BUILTIN_JOIN,   /* (string, string) */
    BUILTIN_STR,    /* (any value) */
    BUILTIN_PADDED, /* (long, int), which is `str` too */
    BUILTIN_SAVE,   /* (any output, string), as a statement */

    BUILTIN_SIZE,         /* (image) gives I */
    BUILTIN_VOXELS,       /* (image) gives I[] */
    BUILTIN_SAMPLES,      /* (image) gives T[] */
    BUILTIN_SAMPLE,       /* (image, I), or (image, int, ...) with an int for each axis */
    BUILTIN_WORLD,        /* (image, I), or (image, position) for a fractional index, gives a position */
    BUILTIN_PLACED,       /* (image, position, position) */
    BUILTIN_BORDER_CLAMP, /* (image), as are the next three */
    BUILTIN_BORDER_WRAP,
    BUILTIN_BORDER_MIRROR,
    BUILTIN_BORDER_REFLECT,
    BUILTIN_BORDER_PAD, /* (image, T) */
    BUILTIN_STORE_AS,   /* (image); `integer` is a StoredType */

    BUILTIN_CONVOLVE,   /* (kernel, image), or (image, kernel) */
    BUILTIN_PROBE,      /* (field, position) */
    BUILTIN_INSIDE,     /* (position, field) */
    BUILTIN_GRADIENT,   /* (field): ∇ and ∇⊗. In one dimension the shape stays as it is. */
    BUILTIN_DIVERGENCE, /* (field) */
    BUILTIN_CURL,       /* (field) */
    BUILTIN_COMPOSE,    /* (field, field) */

    /* Each query gives S[]. A first, optional argument is the centre, which is otherwise the caller's `pos`. */
    BUILTIN_SPHERE,    /* (real) */
    BUILTIN_BOX,       /* (position), the half widths */
    BUILTIN_ELLIPSOID, /* ([d,d]), or (real) in one dimension */
    BUILTIN_SET_ALL,   /* no arguments; gives S[], as do the next two */
    BUILTIN_SET_ACTIVE,
    BUILTIN_SET_STABLE,
    BUILTIN_COUNT_ALL, /* no arguments; gives an int, as do the next two */
    BUILTIN_COUNT_ACTIVE,
    BUILTIN_COUNT_STABLE,

    /* Intrinsics, which stdlib/primitives.viz describes. */
    BUILTIN_IN_WORKER, /* no arguments; gives a bool */
    BUILTIN_ON_DEVICE, /* likewise */
    BUILTIN_THREADS,   /* no arguments; gives an int */
    BUILTIN_TASKS,     /* (int) gives int[] */
    BUILTIN_LANES,     /* (E[]) */
    BUILTIN_SHARE,     /* (E[], int, int) */
    BUILTIN_REQUIRE,   /* (bool, a literal string, int, int), as a statement */
    BUILTIN_UNCHECKED, /* (E[], int), with an index that is known to be in range */
    BUILTIN_VIEW,      /* (a comprehension), whose elements are made at each use */
    BUILTIN_PREFETCH,  /* (sequence, int) */
    BUILTIN_VARIANT,   /* (int, the constants that it may equal) */
    BUILTIN_BLANK,     /* (long) gives E[] */
    BUILTIN_SUBRANGE,  /* (E[], int, int), with both ends included */
    BUILTIN_SAME,      /* (E, E), as keys are compared */
    BUILTIN_BEFORE,
    BUILTIN_SORTED, /* (E[]), as are the next four */
    BUILTIN_ORDER,
    BUILTIN_INCLUSIVE_SUMS,
    BUILTIN_EXCLUSIVE_SUMS,
    BUILTIN_EXTENDED_SUMS,
    BUILTIN_BORDER_OF,    /* (image) gives an int: 0 for clamp, then wrap, mirror, reflect and pad */
    BUILTIN_FRAME_OF,     /* (image) gives an int: 0 for none, then RAS, LAS and LPS */
    BUILTIN_TO_WORLD,     /* (image) gives the matrix whose columns are its axes; a real in one dimension */
    BUILTIN_WITH_SAMPLES, /* (image, E[]) */
    BUILTIN_REGRIDDED, /* (image, model, position, position): the first sample and the steps, in the model's indices */

    BUILTIN_IN_BLOCK, /* no arguments; whether this code runs for one block of an input split */
    BUILTIN_SEAMS,    /* (image, a literal bool): where that block starts or ends in the image's index space */
    BUILTIN_CLAIMED,  /* (image, position), which is known to lie in that block */
    BUILTIN_MODIFIED, /* (any, and the modifier's arguments); `integer` is a Modifier */
    /* (body, image, int[d], three variables for the image and two results, their merging, and perhaps the eye's index)
     */
    BUILTIN_SPLIT_INPUT,

    BUILTIN_MESH_CALL, /* the function of viz/mesh.h that `string` names */
    BUILTIN_CACHED,    /* (a call of a function of one mesh) */
    BUILTIN_FIELD_OF,  /* (a call whose last argument stands for the position) */
} Builtin;

/* Their arguments are (int[n]), (int, the input), (int) and none. */
typedef enum { MODIFIER_SPLIT, MODIFIER_HALO, MODIFIER_OUTPUT_HALO, MODIFIER_ON_CPU } Modifier;

typedef enum { STORED_UINT8, STORED_INT16, STORED_UINT16, STORED_INT32, STORED_FLOAT, STORED_DOUBLE } StoredType;

typedef enum {
    REDUCE_ALL,
    REDUCE_EXISTS,
    REDUCE_SUM,
    REDUCE_PRODUCT,
    REDUCE_MIN,
    REDUCE_MAX,
    REDUCE_MEAN,
    REDUCE_VARIANCE,
} Reduction;
