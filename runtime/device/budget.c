#include "device/budget.h"

#include "device/machine.h"

#include <stdlib.h>

bool viz_budget_claim(VizBudget *budget, size_t bytes)
{
    int64_t amount = (int64_t)bytes;
    int64_t held = atomic_fetch_add(&budget->held, amount) + amount;
    if (atomic_fetch_add(&budget->unchecked, amount) + amount <= VIZ_UNCHECKED_BYTES)
        return true;
    int64_t spare = viz_machine_memory() - held;
    if (spare < VIZ_UNCHECKED_BYTES) {
        viz_budget_return(budget, bytes);
        return false;
    }
    atomic_store(&budget->unchecked, VIZ_UNCHECKED_BYTES - spare / 8);
    return true;
}

void viz_budget_return(VizBudget *budget, size_t bytes)
{
    atomic_fetch_sub(&budget->held, (int64_t)bytes);
}

void *viz_budget_allocate(VizBudget *budget, size_t bytes)
{
    if (!viz_budget_claim(budget, bytes))
        return NULL;
    void *memory = malloc(bytes);
    if (!memory)
        viz_budget_return(budget, bytes);
    return memory;
}

void viz_budget_free(VizBudget *budget, void *memory, size_t bytes)
{
    free(memory);
    viz_budget_return(budget, bytes);
}

bool viz_memory_fits(double bytes)
{
    return bytes <= VIZ_UNCHECKED_BYTES || bytes < (double)viz_machine_memory();
}

bool viz_world_has_room(VizWorld *world, double bytes)
{
    if (viz_memory_fits(bytes))
        return true;
    viz_pool_drain(&world->pool);
    return viz_memory_fits(bytes);
}

bool viz_world_allocate(VizWorld *world, size_t bytes, VizBuffer *buffer)
{
    return viz_world_has_room(world, (double)bytes) && viz_buffer_allocate(&world->pool, bytes, buffer);
}
