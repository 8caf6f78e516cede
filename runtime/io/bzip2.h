/* bzip2 data. Teem's own reader stops once it has enough, before the checksum. */
#pragma once
#include "data/world.h"
#include <stdio.h>

/* Fills `to` with what follows `skip`, which may count from the end, and checks the stream to its end. False after a
 * message. */
bool viz_read_bzip2(VizWorld *world, FILE *stream, int64_t skip, void *to, int64_t count);
