/* Leaping over the turns of a loop that do nothing but step along. */
#pragma once
#include "ir/rewriter.h"

/* At the top of a loop's copy, builds its leaps, and gives its parameters the images that they have after those. False
 * if no turn could be left out. */
bool build_leaps(Rewriter *rewriter, const Node *loop);

/* Whether a SCOUT or a LEAP reads the range of an image, and is small enough to be worth having. */
Skipping judge_test(Node *test);
