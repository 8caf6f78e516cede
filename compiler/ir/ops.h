/* Every operation of the IR, declared once: OP(NAME, "text", operands or ANY, flags, cost).
 * Comments give the operands, and then the attributes that matter. The cost is a guess, in additions. */
#pragma once

enum {
    ANY = -1,
    /* With none of the next five, an op is pure: equal ones merge, and it moves or vanishes freely. */
    PINNED = 1 << 0,   /* it may fault, or needs the test that guards it, so it stays in its region */
    ANCHORED = 1 << 1, /* it moves only out of a launch */
    READS = 1 << 2,    /* it sees effects, so it merges only where none lies between */
    UNIQUE = 1 << 3,   /* it never merges */
    EFFECT = 1 << 4,   /* it runs even when nothing uses it */

    HOST = 1 << 5,       /* only host code can run it */
    AGGREGATES = 1 << 6, /* `scalarize` removes it */
    FIELDS = 1 << 7,     /* `fields` removes it */
    PER_LEAF = 1 << 8,   /* `scalarize` makes one for each leaf of its type, numbered by `component` */
    PAIRWISE = 1 << 9,   /* on aggregates it works leaf by leaf, and a scalar operand goes with every leaf */
    COMMUTES = 1 << 10,
    WRITES = 1 << 12,                      /* an effect on its first operand alone, which goes if nothing needs that */
    LIBRARY = 1 << 14,                     /* a costly call of the math library */
    CONSTRUCT = 1 << 11 | PINNED | UNIQUE, /* it has regions */
    CLOSURE = 1 << 13 | CONSTRUCT,         /* it is itself a value, and its region runs where that is used */
    FIXED_EFFECT = PINNED | UNIQUE | EFFECT,
};

#define FOR_EACH_OP(OP) \
    OP(CONSTANT, "constant", 0, 0, 0)                 /* integer or real; a kernel's data; no handle at all */ \
    OP(PARAMETER, "parameter", 0, PINNED | UNIQUE, 0) /* integer: which of its region's */ \
    OP(RESULT, "result", 1, PINNED | UNIQUE, 0)       /* integer: which of its operand's */ \
    /* Control. A construct's results are the operands of the EXIT that leaves it. */ \
    OP(FUNCTION, "function", 0, CONSTRUCT | EFFECT, 0) \
    OP(BLOCK, "block", 0, CONSTRUCT, 0) \
    OP(IF, "if", 1, CONSTRUCT, 2) \
    OP(LOOP, "loop", ANY, CONSTRUCT, 2)           /* the parameters' first values */ \
    OP(EXIT, "exit", ANY, PINNED | UNIQUE, 0)     /* leaves `target`, through any regions between */ \
    OP(REPEAT, "repeat", ANY, PINNED | UNIQUE, 0) /* the next values; only as the last node of a loop */ \
    /* A kernel. Its three parameters run over three long extents, x first. integer: how many are in use. \
     * component: 1 if it is the one that writes a compaction. */ \
    OP(LAUNCH, "launch", 3, CONSTRUCT | HOST, 0) \
    OP(COLLECT, "collect", ANY, PINNED | UNIQUE, \
       1) /* as a launch's result, every element's value. data: any other sample type */ \
    OP(REDUCE, "reduce", 1, PINNED | UNIQUE | PAIRWISE, 1) /* as a launch's result. integer: a Combine */ \
    /* A field maps a position to a value, and to whether the position is inside. */ \
    OP(FIELD, "field", 0, CLOSURE | FIELDS, 0) \
    OP(APPLY, "apply", ANY, PINNED | FIELDS, 0) /* field, position. orders: the derivative along each axis */ \
    OP(PROCEDURE, "procedure", 0, CLOSURE, 0)   /* a function that a kernel calls from several places */ \
    OP(CALL, "call", ANY, PINNED, 200)          /* procedure, arguments */ \
    /* Tensors, fixed sequences and structs, which are all lists of leaves. */ \
    OP(AGGREGATE, "aggregate", ANY, AGGREGATES, 0) /* the operands' leaves, in order */ \
    OP(PART, "part", 1, AGGREGATES, 0)             /* integer: the first leaf */ \
    OP(REPLACE, "replace", 3, AGGREGATES, 0)       /* whole, index, its new part */ \
    OP(CONTRACT, "contract", 2, AGGREGATES, 0)     /* integer: how many products each leaf sums */ \
    OP(PICK, "pick", ANY, 0, 8) /* an index, then the parts to choose from, or an aggregate of them */ \
    OP(SELECT, "select", 3, PAIRWISE, 1) \
    OP(VARIANT, "variant", ANY, PINNED | UNIQUE, 0) /* an int, and the constants that it may equal; see `variants` */ \
    OP(CONVERT, "convert", 1, PAIRWISE, 1) \
    /* Arithmetic. Integers wrap, and dividing one by zero gives some value. */ \
    OP(ADD, "add", 2, PAIRWISE | COMMUTES, 1) \
    OP(SUBTRACT, "subtract", 2, PAIRWISE, 1) \
    OP(MULTIPLY, "multiply", 2, PAIRWISE | COMMUTES, 1) \
    OP(DIVIDE, "divide", 2, PAIRWISE, 6) \
    OP(FMA, "fma", 3, PAIRWISE, 1) \
    OP(NEGATE, "negate", 1, PAIRWISE, 1) \
    OP(ABS, "abs", 1, PAIRWISE, 1) \
    OP(MIN, "min", 2, PAIRWISE, 1) \
    OP(MAX, "max", 2, PAIRWISE, 1) \
    OP(LESS, "less", 2, PAIRWISE, 1) \
    OP(LESS_EQUAL, "less_equal", 2, PAIRWISE, 1) \
    OP(EQUAL, "equal", 2, PAIRWISE | COMMUTES, 1) \
    OP(NOT, "not", 1, PAIRWISE, 1) \
    OP(AND, "and", 2, PAIRWISE | COMMUTES, 1) /* of bools or bits, as are the next two */ \
    OP(OR, "or", 2, PAIRWISE | COMMUTES, 1) \
    OP(XOR, "xor", 2, PAIRWISE | COMMUTES, 1) \
    OP(SHIFT_LEFT, "shift_left", 2, PAIRWISE, 1) \
    OP(SHIFT_RIGHT, "shift_right", 2, PAIRWISE, 1) \
    OP(POPCOUNT, "popcount", 1, PAIRWISE, 2) /* of a long, as a long */ \
    OP(SQRT, "sqrt", 1, PAIRWISE, 8) \
    OP(FLOOR, "floor", 1, PAIRWISE, 1) \
    OP(CEIL, "ceil", 1, PAIRWISE, 1) \
    OP(ROUND, "round", 1, PAIRWISE, 3) \
    OP(TRUNC, "trunc", 1, PAIRWISE, 1) \
    OP(EXP, "exp", 1, PAIRWISE | LIBRARY, 30) \
    OP(LOG, "log", 1, PAIRWISE | LIBRARY, 30) \
    OP(LOG2, "log2", 1, PAIRWISE | LIBRARY, 30) \
    OP(LOG10, "log10", 1, PAIRWISE | LIBRARY, 30) \
    OP(SIN, "sin", 1, PAIRWISE | LIBRARY, 30) \
    OP(COS, "cos", 1, PAIRWISE | LIBRARY, 30) \
    OP(TAN, "tan", 1, PAIRWISE | LIBRARY, 40) \
    OP(ASIN, "asin", 1, PAIRWISE | LIBRARY, 40) \
    OP(ACOS, "acos", 1, PAIRWISE | LIBRARY, 40) \
    OP(ATAN, "atan", 1, PAIRWISE | LIBRARY, 40) \
    OP(ERF, "erf", 1, PAIRWISE | LIBRARY, 40) \
    OP(ERFC, "erfc", 1, PAIRWISE | LIBRARY, 40) \
    OP(ATAN2, "atan2", 2, PAIRWISE | LIBRARY, 60) \
    OP(POW, "pow", 2, PAIRWISE | LIBRARY, 60) \
    OP(POWI, "powi", 2, PAIRWISE | LIBRARY, 40) \
    OP(FMOD, "fmod", 2, PAIRWISE | LIBRARY, 20) \
    OP(EIGEN, "eigen", ANY, 0, \
       250) /* a symmetric matrix, or its upper triangle; gives the values, then the vectors */ \
    /* Checks give their first operand, so that what needs them stays behind them. */ \
    OP(CHECK_INDEX, "check_index", 2, PINNED, 3) /* index, length */ \
    OP(CHECK_DIVISOR, "check_divisor", 1, PINNED, 3) \
    OP(REQUIRE, "require", 3, FIXED_EFFECT, 3) /* a bool, and two ints for the message. data: that message */ \
    /* Dynamic sequences. */ \
    OP(EMPTY, "empty", 0, ANCHORED, 0) \
    OP(APPEND, "append", ANY, ANCHORED | UNIQUE, 200) /* sequence, elements */ \
    OP(CONCAT, "concat", 2, ANCHORED | UNIQUE, 200) \
    OP(LENGTH, "length", 1, 0, 1) \
    OP(ELEMENT, "element", 2, PINNED, 10)       /* sequence, an index that is in range. component */ \
    OP(SLICE, "slice", 3, ANCHORED | UNIQUE, 4) /* sequence, first, count, which are in range */ \
    OP(SORTED, "sorted", 1, ANCHORED | UNIQUE, 2000) \
    OP(ORDER, "order", 1, ANCHORED | UNIQUE, 2000) \
    OP(PREFIX_SUMS, "prefix_sums", 1, ANCHORED | UNIQUE | HOST, 0) /* integer: a Prefix */ \
    OP(PREFETCH, "prefetch", 2, FIXED_EFFECT, 1)                   /* sequence, any index */ \
    /* Only what BLANK or OWN gives can be written, and only until something else can see it. */ \
    OP(BLANK, "blank", 1, PINNED | UNIQUE, 200)         /* a long length; its elements are arbitrary */ \
    OP(OWN, "own", 1, PINNED | UNIQUE, 200)             /* the sequence if nothing else holds it, or else a copy */ \
    OP(PEEK, "peek", 2, PINNED | READS, 10)             /* an ELEMENT that sees writes */ \
    OP(POKE, "poke", ANY, PINNED | UNIQUE | WRITES, 10) /* sequence, an index that is in range, the element */ \
    /* Files, whose types are among the module's `files`. integer: which */ \
    OP(LOAD_FILE, "load_file", 1, ANCHORED | READS | HOST, 0) /* path; gives the leaves of a sequence or an image */ \
    OP(SAVE_FILE, "save_file", ANY, FIXED_EFFECT | HOST, 0)   /* path, value */ \
    /* New strings. strings.h checks that they are on the host. */ \
    OP(FORMAT, "format", ANY, ANCHORED, 500) /* values. data: a format, as for PRINT */ \
    OP(JOIN, "join", 2, ANCHORED, 500) \
    /* Images. */ \
    OP(SIZE, "size", 1, HOST | PER_LEAF, 0) \
    OP(ORIGIN, "origin", 1, HOST | PER_LEAF, 0) \
    OP(TO_WORLD, "to_world", 1, HOST | PER_LEAF, 0) \
    OP(TO_INDEX, "to_index", 1, HOST | PER_LEAF, 0) \
    OP(BORDER, "border", 1, HOST, 0) /* gives a Border */ \
    OP(FRAME, "frame", 1, HOST, 0)   /* gives a VizFrame */ \
    OP(IMAGE_LIKE, "image_like", 2, ANCHORED | HOST, \
       0) /* samples, model. integer: 1 unless a launch over the model made them */ \
    OP(IMAGE_SHAPED, "image_shaped", ANY, ANCHORED | HOST, 0) /* samples, sizes, origin */ \
    OP(PLACED, "placed", ANY, ANCHORED | HOST, 0)             /* image, origin, spacing */ \
    OP(REGRIDDED, "regridded", ANY, ANCHORED | HOST, 0) /* image, model, and in its index space an origin and steps */ \
    OP(BORDERED, "bordered", ANY, ANCHORED | HOST, 0)   /* image, any padding. integer: a Border */ \
    OP(STORED_AS, "stored_as", 1, ANCHORED | HOST, 0)   /* data: the sample type's name */ \
    OP(SAMPLE, "sample", ANY, PER_LEAF, 4)              /* image, index */ \
    OP(NTH_SAMPLE, "nth_sample", 2, PER_LEAF, 4)        /* image, a number that counts its samples with x fastest */ \
    OP(PROBE, "probe", ANY, PER_LEAF, 200)              /* image, position in index space. data: the Kernel. orders */ \
    /* `fuse` makes these from PROBEs and ELEMENTs that have the same operands. data: a Bundle */ \
    OP(PROBES, "probes", ANY, 0, 330) /* integer: a Skipping */ \
    OP(ELEMENTS, "elements", 2, PINNED, 20) \
    /* `skip` makes these. A SCOUT's region gives whether a lane needs a probe, and what will do if not; it may be \
     * left out, and then all lanes need it. A LEAP's maps some turns to how many of them do nothing: all or 0. */ \
    OP(SCOUT, "scout", 0, CONSTRUCT, 0) /* integer: the support of the probe's kernel */ \
    OP(LEAP, "leap", 0, CONSTRUCT, 0) \
    OP(RANGE, "range", ANY, PINNED, \
       0) /* image, two corners; gives the least and greatest tap. integer: the support */ \
    OP(TABLE_FACT, "table_fact", 1, HOST, 0) /* a 1-D image. integer: a TableFact. component */ \
    OP(IN_ANY_LANE, "in_any_lane", 1, PINNED | UNIQUE, 0) \
    /* Meshes. data: the function of viz/mesh.h, which takes the operands */ \
    OP(MESH_FACT, "mesh_fact", ANY, HOST, 0)                     /* gives a number */ \
    OP(MESH_CALL, "mesh_call", ANY, ANCHORED | HOST, 0)          /* gives a handle */ \
    OP(MESH_STATE, "mesh_state", ANY, PINNED | UNIQUE | HOST, 0) /* gives a number that may change */ \
    /* Blocks. */ \
    OP(ADVICE, "advice", ANY, FIXED_EFFECT, 0) /* on the launch that it stands in. integer: an Advice */ \
    OP(SPLIT, "split", ANY, FIXED_EFFECT | HOST, \
       0) /* gives an int. data: a call in viz/host.h, up to these operands */ \
    /* The world. */ \
    OP(LOAD_SLOT, "load_slot", 0, PINNED | READS | HOST | PER_LEAF, 0) /* integer + component is the slot */ \
    OP(STORE_SLOT, "store_slot", 1, FIXED_EFFECT | HOST, 0)            /* integer: the first slot */ \
    /* integer: a subroutine's FunctionRole. component: 1 if it is the library's, whose faults name the call */ \
    OP(RUN, "run", 0, FIXED_EFFECT | HOST, 0) \
    OP(THREADS, "threads", 0, HOST, 0) \
    OP(PRINT, "print", ANY, FIXED_EFFECT, 500) /* phase, values. data: the format */ \
    /* Strands. */ \
    OP(CREATE_STRANDS, "create_strands", ANY, FIXED_EFFECT | HOST, 0) /* the iterators' lengths */ \
    OP(STRAND_FACT, "strand_fact", 0, ANCHORED | READS | HOST, 0)     /* integer: a StrandFact */ \
    OP(STRAND_COUNT, "strand_count", 0, ANCHORED | READS | HOST, 0)   /* integer: a StrandSet */ \
    OP(MEMBERS, "members", 0, ANCHORED | READS | HOST, 0)             /* integer: a StrandSet */ \
    OP(COLUMN, "column", 0, ANCHORED | READS | HOST, 0)               /* integer */ \
    OP(FROZEN_COLUMN, "frozen_column", 0, ANCHORED | READS | HOST, 0) /* integer */ \
    OP(LOAD_STATE, "load_state", 2, PINNED | READS, 1)   /* column, slot. integer: the column. component */ \
    OP(STORE_STATE, "store_state", ANY, FIXED_EFFECT, 1) /* column, slot, an entry's numbers. integer: the column */ \
    OP(KEEP, "keep", 3, FIXED_EFFECT, 200)               /* column, slot, sequence; gives the column's own copy */ \
    OP(CLEAR_SCRATCH, "clear_scratch", 0, FIXED_EFFECT, 0) \
    OP(BIRTH, "birth", ANY, FIXED_EFFECT, 200)                    /* the columns' values */ \
    OP(INDEX_STRANDS, "index_strands", 1, FIXED_EFFECT | HOST, 0) /* the queries' reach */ \
    OP(QUERY, "query", ANY, PINNED, 2000)                         /* centre, measure. integer: a QueryShape */ \
    OP(ADVANCED, "advanced", 1, FIXED_EFFECT | HOST, 0)           /* the steps taken */ \
    OP(ARRANGEMENT, "arrangement", 0, PINNED | READS | HOST, 0)   /* which strand each slot holds */ \
    OP(REARRANGE, "rearrange", 1, FIXED_EFFECT | HOST, 0)         /* puts them back so */ \
    OP(GATHER, "gather", 0, ANCHORED | HOST, 0) /* an output of finished strands. integer: which of `files` */ \
    OP(RECOUNT, "recount", 0, FIXED_EFFECT | HOST, 0)

#define DECLARE_OP(name, text, operands, flags, cost) OP_##name,
typedef enum { FOR_EACH_OP(DECLARE_OP) OP_COUNT } Op;
#undef DECLARE_OP

typedef struct {
    const char *text;
    int operands, flags, cost;
} OpInfo;

extern const OpInfo op_info[OP_COUNT];

/* Values of the `integer` attribute. The code generator spells them with the runtime's names. */
typedef enum { COMBINE_SUM, COMBINE_PRODUCT, COMBINE_MIN, COMBINE_MAX } Combine;
typedef enum { PREFIX_INCLUSIVE, PREFIX_EXCLUSIVE, PREFIX_EXTENDED } Prefix;
typedef enum { BORDER_CLAMP, BORDER_WRAP, BORDER_MIRROR, BORDER_REFLECT, BORDER_PAD } Border;
typedef enum { FACT_SLOTS, FACT_BUDGET, FACT_RESUMES, FACT_SAVES } StrandFact;
typedef enum { SET_ALL, SET_ACTIVE, SET_STABLE } StrandSet;
typedef enum { QUERY_SPHERE, QUERY_BOX, QUERY_ELLIPSOID } QueryShape;
typedef enum { TABLE_FIRST, TABLE_LAST, TABLE_LARGEST } TableFact;

/* What `skip` made of a probe. */
typedef enum {
    SKIP_NOT_ASKED,
    SKIP_DONE,
    SKIP_BY_LEAPS,
    SKIP_ON_DEVICE,
    SKIP_NOT_SCALAR,
    SKIP_SHORT_LOOP,
    SKIP_ALWAYS_NEEDED,
    SKIP_LARGE_TEST
} Skipping;

typedef enum {
    ADVICE_NONE,
    ADVICE_SPLIT, /* how many blocks, and how many along the slowest axis */
    ADVICE_OUTPUT_HALO,
    ADVICE_ON_CPU,
    /* An offset up to which reads are safe, the least and the greatest index on each axis, and the input. component:
     * how many axes. The second is not checked, and says where the positions of probes lie. */
    ADVICE_HALO,
    ADVICE_NEAR
} Advice;

/* A strand's status as column 0 stores it; the runtime's VizStatus has the same numbers. */
typedef enum { STATUS_NEWBORN, STATUS_ACTIVE, STATUS_STABLE, STATUS_DEAD } Status;
