/* Running scattered seeds in the order of their positions. */
#pragma once
#include "device/job.h"

/* If the kernel starts each element from a seed, has it take the elements of these tasks along a Morton curve. The
 * lanes of a packet then probe the same samples, and end at about the same time. Results, text and faults keep their
 * places. */
void viz_order_seeds(VizJob *job, int64_t begin, int64_t end);
