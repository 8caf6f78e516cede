/* The budget of memory, which decides what is held and what streams. */
#pragma once
#include "data/array.h"

/* What the world was given, or else a share of what the machine allows. */
int64_t viz_memory_budget(VizWorld *world);
/* Whether so many bytes are more than a fraction of the budget; and whether they may be, which all ranks answer alike.
 */
bool viz_may_exceed_share(const VizWorld *world, double bytes, double fraction);
bool viz_exceeds_share(VizWorld *world, double bytes, double fraction);
/* Whether so many more bytes may be held, and leave room for streaming. */
bool viz_may_hold(VizWorld *world, double bytes);
/* The same for a copy that is only for speed, and so must leave most of the memory free. */
bool viz_may_copy(VizWorld *world, double bytes);
/* What the windows of streams may take. */
double viz_streaming_room(VizWorld *world);
/* A file too large to stay in memory once it has been read. */
bool viz_is_large_file(const VizArray *array);
/* Whether all of a file of this size will be wanted in this process's memory. */
bool viz_wants_whole_file(VizWorld *world, double bytes);
