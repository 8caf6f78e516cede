/* Tests of whether a probe, or whole turns of a loop, can change anything. Each is built at the rewriter's place, and
 * is true in the lanes where they may. */
#pragma once
#include "ir/passes/estimates.h"
#include "ir/rewriter.h"

/* Whether it probes an image whose ranges the runtime can find. */
bool has_ranges(const Node *probes);

/* Just before `probes`: whether it matters to the rest of the turn which values they give. `stand_ins` gets some that
 * will do where it does not. */
Node *test_probes(Rewriter *rewriter, const Node *probes, Values *stand_ins);

typedef struct {
    Node *acts;     /* whether it may have an effect, fault, leave the loop, or branch in more than one way */
    Estimate *next; /* the loop's parameters after it, if it does not */
    NodeMap exits;  /* those that it may then take */
} Turn;

/* At the top of a loop, for parameters with these estimates. */
Turn estimate_turn(Rewriter *rewriter, const Node *loop, const Estimate *parameters);
