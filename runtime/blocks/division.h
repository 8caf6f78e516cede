/* Which rank runs which elements of a launch. All ranks work out the same. */
#pragma once
#include "blocks/work.h"

/* Whether dividing the launch is possible, and pays. */
bool viz_is_worth_dividing(const VizWork *work);
/* Whether its elements differ so much in cost that they are best dealt out in many small stretches. */
bool viz_is_worth_dealing(const VizWork *work);

/* Where the slab of one of `count` ranks starts. */
int64_t viz_slab_cut(const VizWork *work, int rank, int count);
/* Its cuts are the caller's to free, even if it fails. */
bool viz_divide_work(const VizWork *work, bool deals, VizDivision *division);
/* Whether slabs of whole layers are even enough, however many are left over. */
bool viz_has_ample_layers(int64_t layers, int rank_count);
