/* A world's strings. Equal texts have one number, so comparing two is comparing integers. A long join only points to
 * its two parts, so a loop that lengthens a string takes linear time and memory. viz/world.h has more functions. */
#pragma once
#include "data/world.h"

typedef struct VizStrings VizStrings;

/* Each gives a number, or -1 after a message. The bytes hold no null character. */
int viz_intern_bytes(VizWorld *world, const char *bytes, size_t length);
int viz_join_strings(VizWorld *world, int left, int right);

/* Any thread may call these two. The copy is not terminated. */
size_t viz_string_length(const VizWorld *world, int64_t number);
void viz_string_copy(const VizWorld *world, int64_t number, char *to);

/* Dropping all added strings but some: mark each number that is to stay, sweep, and then ask for its new number. Only
 * those that were interned can stay. None of it needs memory. */
void viz_strings_mark(VizWorld *world, int64_t number);
void viz_strings_sweep(VizWorld *world);
int viz_strings_renumbered(const VizWorld *world, int64_t number);

void viz_strings_free(VizWorld *world);
