/* Inputs and outputs of which each rank's caller has one block. Every rank makes each call. */
#pragma once
#include "data/image.h"

/* One divided image or sequence, from each rank's checked block of it. It is null after a message. */
VizScalar viz_join_blocks(VizWorld *world, int input, const VizData *block);

/* A copy of this rank's share of the steps along the slowest axis. It sets `first` to the first of them, and `steps`
 * from how many there are to how many it has. NULL after a message. */
VizArray *viz_own_block(VizArray *array, int64_t *steps, int64_t *first);
