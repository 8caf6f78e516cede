/* What the lowering of modifiers and of input splits share. */
#pragma once
#include "ir/lower/lowering.h"

/* The modifiers of the comprehension or the reduced sequence `target`. */
struct Advised {
    const Expr *target;
    Values counts;
    Values halos; /* the layers and the input of each, in turn */
    Node *output_halo;
    bool is_on_cpu;
};

/* The block of an input split that the present code runs for. */
struct InputBlock {
    Node *image;
    Axes axes;       /* its samples, as longs */
    Values seams[2]; /* by side and axis, in index space: it owns from the first up to the second */
    Values claims;   /* positions that `march` has given, each followed by the image that it marched through */
    bool stays_near; /* every probe of the image so far is at such a position */
    Values near_advice;
};

Values block_counts(Lowering *l, const Expr *counts);
Node *lower_advised(Lowering *l, const Expr *body, const Advised *advice);
/* Of `count` blocks along an axis, all in longs: the indices that one has, and the one that has an index. */
Axis block_along(Lowering *l, Node *extent, Node *count, Node *block);
Node *block_holding(Lowering *l, Node *extent, Node *count, Node *index);
