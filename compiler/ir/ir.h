/* The IR: static single assignment, in nested regions.
 *
 * A region is a list of nodes that ends by leaving some construct around it. A node may use any value that comes before
 * it in its own region or an enclosing one, across the edge of a launch or a field too. Values start as tensors,
 * structs and fields; the passes bring them down to scalars and handles. */
#pragma once
#include "ir/ops.h"
#include "support/kernels.h"
#include "support/source.h"
#include "support/types.h"
#include <stdint.h>

typedef struct Node Node;
typedef struct Region Region;
typedef LIST(Node *) Values;
typedef LIST(const Type *) Types;

/* What an op has beside its operands. ops.h says which members each uses; the others are zero. */
typedef struct {
    int64_t integer;
    double real;
    const void *data; /* copies share it, so a rule that makes one makes it LASTING */
    int component;
    int orders[MAX_DIMENSION];
    bool over_strands; /* a launch whose elements are the strands' slots */
    bool is_scalar;    /* a launch whose elements are long, serial tasks, and so get a thread and not a lane */
    bool is_twin;      /* a launch that must round exactly as another does, though each keeps other parts of the code */
} Attributes;

typedef LIST(Attributes) Bundle; /* one for each result */

/* How a value in a kernel differs between the lanes that compute it. */
typedef enum { UNIFORM, CONSECUTIVE, VARYING } Variance;

struct Node {
    Op op;
    int id;
    const Type *type; /* void for a node with `results`, or with no value */
    Values operands;
    Attributes attributes;
    Values results;
    Region *parent;     /* NULL for a constant or a function */
    Region *regions[2]; /* of a construct */
    Node *target;       /* of an EXIT or a REPEAT */
    Values exits;       /* of a construct: the EXITs that leave it */
    const char *name;   /* the user's, if it was ever a variable's value */
    Span span;          /* in the user's own source, even for library code */

    /* Analyses leave their findings here. */
    bool is_live;
    int uses;
    Variance variance;
    bool is_masked;     /* a construct that lanes may leave at different times or places */
    bool packs_squares; /* a launch whose packets are squarish, not rows */
    Values retained;    /* handles that need another count before this node consumes them */
    Values released;    /* handles whose life ends after this node */
};

struct Region {
    Node *owner;
    Values parameters, nodes;
    Values released; /* handles whose life ends on entry */
    int depth;
    bool is_open; /* still being built */
};

#define FOR_NODES(node, values) \
    for (Node **node##_at = (values).items, **node##_end = node##_at ? node##_at + (values).count : NULL, *node; \
         node##_at != node##_end && (node = *node##_at, 1); node##_at++)
#define FOR_NODES_BACKWARDS(node, values) \
    for (Node **node##_end = (values).items, **node##_at = node##_end ? node##_end + (values).count : NULL, *node; \
         node##_at != node##_end && (node = node##_at[-1], 1); node##_at--)

Values values_of(int count, Node *const *items);
#define VALUES(...) values_of(COUNT_OF(((Node *[]){__VA_ARGS__})), (Node *[]){__VA_ARGS__})
#define NO_VALUES ((Values){0})
Values values_slice(Values values, int first, int count);
Values values_join(Values a, Values b);
bool values_equal(Values a, Values b);
int values_find(Values values, const Node *node); /* -1 if it is not there */

/* The nodes from here on are a new copy of the program, with a generation of memory of their own. */
void begin_copy(void);
int copy_size(void); /* how many nodes, but for constants, have been made since */
Node *node_new(Op op, const Type *type, Values operands, Attributes attributes);
bool attributes_equal(const Attributes *a, const Attributes *b);

static inline Node *operand(const Node *node, int index)
{
    return node->operands.items[index];
}

static inline bool op_has(Op op, int flags)
{
    return (op_info[op].flags & flags) == flags;
}

static inline bool is_pure(Op op)
{
    return !(op_info[op].flags & (PINNED | ANCHORED | READS | UNIQUE | EFFECT));
}

/* Whether the region may run many times for each time that the one around it does, in the same lanes. */
static inline bool repeats(const Node *construct)
{
    return construct->op == OP_LOOP || construct->op == OP_PROCEDURE;
}

static inline bool is_constant(const Node *node)
{
    return node->op == OP_CONSTANT;
}

/* A dynamic sequence, an image or a mesh. */
bool is_handle(const Type *type);

static inline int region_count(const Node *node)
{
    return !node->regions[0] ? 0 : node->regions[1] ? 2 : 1;
}

/* Whether it is its first operand as an extent: converted, or kept from being negative. */
bool only_adapts_extent(const Node *node);
/* An extent that has been an image's size on the way is the same extent. */
const Node *plain_extent(const Node *extent);

Node *last_node(const Region *region);        /* NULL if it is empty */
Node *loop_repeat(const Node *loop);          /* NULL if it never repeats */
Values exit_operands(const Node *construct);  /* of one that is left at its end or never */
Node *enclosing(const Region *region, Op op); /* the innermost such construct around it, or NULL */
bool is_within(const Node *node, const Node *construct);
/* A pass whose rounding depends on what else is computed must leave such a node alone. */
bool is_in_twin_launch(const Node *node);

/* Calls `visit` on every node in a construct, at any depth, in order and before the nodes inside it. */
typedef void Visitor(Node *node, void *context);
void visit_nodes(const Node *construct, Visitor *visit, void *context);
/* The first of those that passes a test, or NULL. */
typedef bool NodeTest(const Node *node, const void *context);
const Node *find_node(const Node *construct, NodeTest *test, const void *context);
bool contains_op(const Node *construct, Op op);
int count_nodes(const Node *construct);
int count_op(const Node *construct, Op op);
bool has_effect(const Node *node);
/* Whether an exit inside goes on to a construct around it. */
bool has_escape(const Node *construct);
/* The values from outside that the nodes inside use, but for constants, in the order of first use. */
Values captured_values(const Node *construct);
/* Sets `uses` on every value of a function. */
void count_uses(Node *function);
/* Sets `is_live` on what a function's effects or a field's results need. */
void mark_live(Node *root);
