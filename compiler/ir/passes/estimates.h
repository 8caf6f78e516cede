/* Interval arithmetic that builds code. Some values, such as probes, are known only to lie in a range; an estimate
 * says, at run time and for each lane, what follows for a value that is computed from them. */
#pragma once
#include "ir/builder.h"

typedef struct {
    /* Whether the value has the same bits for all that they may be. Constant true if it does not use them. */
    Node *is_settled;
    /* The value if it is settled, and else any within the bounds. NULL if it cannot be computed ahead of its place. */
    Node *guess;
    /* Of a number: if `is_bounded`, it is no NaN, and lies from `low` to `high`. */
    Node *low, *high, *is_bounded;
    bool can_vanish;  /* it is worth asking whether it is 0, as a clamped value often is */
    bool is_probed;   /* it is computed from a probe, and so across the lanes */
    bool is_invented; /* its guess rests on a stand-in for one that is missing, so its form proves nothing */
} Estimate;

static inline bool is_uncertain(Estimate estimate)
{
    return !is_number(estimate.is_settled, 1);
}

/* `&&`, `||` and `!`. */
Node *both(Builder *builder, Node *a, Node *b);
Node *either(Builder *builder, Node *a, Node *b);
Node *opposite(Builder *builder, Node *a);
Node *is_finite(Builder *builder, Node *x);

/* A value that is `guess` wherever it is settled, and of which nothing is known elsewhere. */
Estimate estimate_from_guess(Builder *builder, Node *is_settled, Node *guess);
Estimate exact_estimate(Builder *builder, Node *value);
/* One with a guess, which is never settled if `estimate` has none. */
Estimate with_guess(Builder *builder, Estimate estimate, const Type *type);

/* A member of a PROBES whose samples lie from `least` to `greatest`. Its guess is in range. */
Estimate estimate_probe(Builder *builder, const Attributes *member, int dimension, Node *least, Node *greatest);
/* A member of a PROBES of a 1-D image. Only its zeros are told apart, which is where a table is transparent. */
Estimate estimate_lookup(Builder *builder, const Attributes *member, Node *table, Estimate index);
Estimate estimate_select(Builder *builder, const Type *type, Estimate condition, Estimate a, Estimate b);
/* Any pure op with one value. */
Estimate estimate_op(Builder *builder, const Node *node, const Estimate *operands);
