#include "device/scratch.h"

#include <stdalign.h>

enum { FIRST_CAPACITY = 16 << 10, LARGEST_KEPT = 4 << 20 };

typedef struct VizScratchBlock {
    struct VizScratchBlock *older;
    size_t capacity;
    alignas(VIZ_SCRATCH_ALIGNMENT) char bytes[];
} Block;

static size_t block_bytes(size_t capacity)
{
    return sizeof(Block) + capacity + VIZ_BUFFER_MARGIN;
}

bool viz_scratch_grow(VizScratch *scratch, size_t bytes)
{
    size_t capacity = scratch->newest ? 2 * scratch->newest->capacity : FIRST_CAPACITY;
    while (capacity <= bytes)
        capacity *= 2;
    Block *block = viz_budget_allocate(scratch->budget, block_bytes(capacity));
    if (!block)
        return false;
    block->older = scratch->newest;
    block->capacity = capacity;
    scratch->newest = block;
    scratch->next = block->bytes;
    scratch->room = capacity;
    return true;
}

static void free_blocks(VizBudget *budget, Block *block)
{
    while (block) {
        Block *older = block->older;
        viz_budget_free(budget, block, block_bytes(block->capacity));
        block = older;
    }
}

void viz_scratch_clear(VizScratch *scratch)
{
    Block *block = scratch->newest;
    if (!block)
        return;
    free_blocks(scratch->budget, block->older);
    block->older = NULL;
    scratch->next = block->bytes;
    scratch->room = block->capacity;
}

void viz_scratch_trim(VizScratch *scratch)
{
    if (scratch->newest && scratch->newest->capacity > LARGEST_KEPT)
        viz_scratch_free(scratch);
    else
        viz_scratch_clear(scratch);
}

void viz_scratch_free(VizScratch *scratch)
{
    free_blocks(scratch->budget, scratch->newest);
    *scratch = (VizScratch){.budget = scratch->budget};
}
