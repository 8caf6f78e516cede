/* Making what a divided launch has written in place known to every rank. */
#pragma once
#include "blocks/work.h"

/* Before it runs. `before` has an entry for each array, which this may set to a copy for the caller to release. */
bool viz_watch_writes(const VizWork *work, VizArray **before);
bool viz_share_writes(const VizWork *work, VizDivision division, VizArray *const *before);
/* Two of its cases: an array of which each rank has written its own stretches, and a column of strands' sequences. */
bool viz_share_own(VizArray *array, VizDivision division);
bool viz_share_kept(const VizWork *work, VizArray *column, VizDivision slots);

/* Whether it is all zeros, as one that was made to be filled is. Watching that takes no copy. */
bool viz_is_all_zero(const VizArray *array);
