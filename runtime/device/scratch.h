/* An arena that one thread uses, and clears often. */
#pragma once
#include "device/budget.h"

/* It starts zeroed, but for its budget. */
typedef struct {
    VizBudget *budget;
    struct VizScratchBlock *newest; /* also the largest */
    char *next;
    size_t room; /* the bytes from `next` on */
} VizScratch;

enum { VIZ_SCRATCH_ALIGNMENT = 16 };

bool viz_scratch_grow(VizScratch *scratch, size_t bytes);

/* Room for so many bytes, which viz_scratch_commit then takes, in whole or in part; or NULL if memory ran out. A vector
 * may be read from any of them. */
static inline void *viz_scratch_reserve(VizScratch *scratch, size_t bytes)
{
    return bytes < scratch->room || viz_scratch_grow(scratch, bytes) ? scratch->next : NULL;
}

static inline void viz_scratch_commit(VizScratch *scratch, size_t bytes)
{
    bytes = (bytes + VIZ_SCRATCH_ALIGNMENT - 1) / VIZ_SCRATCH_ALIGNMENT * VIZ_SCRATCH_ALIGNMENT;
    scratch->next += bytes;
    scratch->room -= bytes;
}

static inline void *viz_scratch_allocate(VizScratch *scratch, size_t bytes)
{
    void *memory = viz_scratch_reserve(scratch, bytes);
    if (memory)
        viz_scratch_commit(scratch, bytes);
    return memory;
}

/* Keeps the largest block, so that a steady load stops allocating. */
void viz_scratch_clear(VizScratch *scratch);
/* Clears it, and keeps that block only if it is small. */
void viz_scratch_trim(VizScratch *scratch);
void viz_scratch_free(VizScratch *scratch);
