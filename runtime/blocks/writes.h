/* Making what a divided launch has written in place known to every rank. */
#pragma once
#include "blocks/work.h"

/* Before it runs. `before` has an entry for each array, which this may set to a copy for the caller to release. */
bool viz_watch_writes(const VizWork *work, VizArray **before);
bool viz_share_writes(const VizWork *work, VizDivision division, VizArray *const *before);

/* Whether it is all zeros, as one that was made to be filled is. Watching that takes no copy. */
bool viz_is_all_zero(const VizArray *array);
