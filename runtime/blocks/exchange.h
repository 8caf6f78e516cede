/* Moving a divided array's elements between ranks. Unless they are apart, every rank makes each call. */
#pragma once
#include "blocks/parts.h"

/* Starts to bring these elements here. They have come after viz_await_transfers. */
bool viz_borrow(VizArray *array, VizSpans wanted);
/* The stretch that is here even before then. */
VizSpan viz_made_here(const VizArray *array);
/* Starts the transfers that the latest meeting asked for. */
void viz_serve_notes(VizWorld *world);
