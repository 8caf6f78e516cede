/* Running a chain a step at a time. Each stage makes its elements once and in order, just ahead of its readers, and
 * gives back those that they have passed, so memory holds a few layers of each. Unless the ranks are apart, all make
 * each call, with stretches of their own. */
#pragma once
#include "blocks/work.h"

bool viz_stream_work(VizWork *work, VizSpan elements);

/* Takes elements of an array that are here for the moment. False after a message. */
typedef bool VizTaker(void *context, const VizArray *array, VizSpan elements);
/* Passes them to a taker in order. With none, they stay. */
bool viz_stream_array(VizArray *array, VizSpan elements, VizTaker *take, void *context);
