/* Putting a launch off until its result is needed, and keeping chains of such launches within the budget. Unless the
 * ranks are apart, all make each call. */
#pragma once
#include "blocks/work.h"
#include <sys/types.h>

/* Whether the kernel's one result is an image's samples, which it would make the same at any later time. */
bool viz_can_defer(const VizWork *work);
bool viz_defer(VizWork *work);

/* Stores a launch's deferred inputs, if their windows would not fit beside its own. */
bool viz_shorten_chain(VizWork *work);
/* Before streaming into a launch or from an array, of which one is NULL. It also stores what would cost too much to
 * make again. With `is_strict` it refuses a budget that is too small. */
bool viz_prepare_chain(VizWork *work, VizArray *array, bool is_strict);
/* Makes this rank's share of a deferred array for good, in memory or else in a temporary file. */
bool viz_store(VizArray *array, bool in_memory);

/* Writes this rank's share of any array, to where it belongs in a file that has element 0 at `offset`. The caller has
 * prepared the chain. */
bool viz_write_share(VizArray *array, int file, off_t offset, const char *name);
