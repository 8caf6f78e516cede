/* Linux promises memory that it does not have, and kills the process that comes to use it. So growth that a program
 * controls is checked against what the machine really has left. */
#pragma once
#include "data/array.h"

#include <stdatomic.h>

/* It starts zeroed, and any thread may use it. */
typedef struct {
    _Atomic int64_t held;      /* claimed and not returned; any of it may still be untouched */
    _Atomic int64_t unchecked; /* claimed since the machine was last asked, less the credit that its answer gave */
} VizBudget;

/* False if the machine has no room for these bytes beside those held. */
bool viz_budget_claim(VizBudget *budget, size_t bytes);
void viz_budget_return(VizBudget *budget, size_t bytes);
/* A claim and a malloc, and their reverse. */
void *viz_budget_allocate(VizBudget *budget, size_t bytes);
void viz_budget_free(VizBudget *budget, void *memory, size_t bytes);

/* Whether the machine has room for bytes that are about to be filled. Small amounts are not checked. */
bool viz_memory_fits(double bytes);
/* The same, on the world's thread, which can give up its spare buffers. */
bool viz_world_has_room(VizWorld *world, double bytes);
/* From the world's pool. False, with no message, if the machine has no room to fill it. */
bool viz_world_allocate(VizWorld *world, size_t bytes, VizBuffer *buffer);
