/* Runs this rank's slab of a chain of stencils, which with one rank is all of it. */
#pragma once
#include "fusion/queue.h"

/* Gives the last one's result its memory and its samples. If the chain is divided, every rank makes the call. False
 * after a message. */
bool viz_run_slab_of_chain(VizQueue *queue, const VizWaiting *launches, int count);
