/* The memory that a launch's threads allocate from. */
#include "accelerator/accelerator.h"
#include "passes/run.h"

enum { GROWTH = 4 };

/* As much as is wanted or, if there is no room for that, less. Returns how much, or 0. */
static int64_t allocate_between(VizWorld *world, int64_t least, int64_t wanted, VizBuffer *buffer)
{
    for (int64_t bytes = wanted > least ? wanted : least; !viz_is_broken(world);
         bytes = bytes / 2 > least ? bytes / 2 : least) {
        if (viz_remote_try_allocate(world, (size_t)bytes, buffer))
            return bytes;
        if (bytes == least)
            break;
    }
    return 0;
}

static int64_t first_bytes(const VizAccelerator *accelerator)
{
    return accelerator->world->program->adapter->first_arena_bytes;
}

static void open_arena(VizAccelerator *accelerator, VizArenaKind kind)
{
    int64_t *size = &accelerator->sizes[kind];
    if (*size > 0)
        *size = allocate_between(accelerator->world, 1, *size, &accelerator->arenas[kind]);
    accelerator->taken[kind] = 0;
}

void viz_open_arenas(VizAccelerator *accelerator, bool allocates, bool prints)
{
    if (allocates)
        open_arena(accelerator, VIZ_ARENA_SCRATCH);
    if (prints)
        open_arena(accelerator, VIZ_ARENA_TEXT);
}

void viz_close_arenas(VizAccelerator *accelerator)
{
    viz_remote_release(accelerator->world, &accelerator->arenas[VIZ_ARENA_SCRATCH]);
    viz_remote_release(accelerator->world, &accelerator->arenas[VIZ_ARENA_TEXT]);
    accelerator->taken[VIZ_ARENA_SCRATCH] = accelerator->taken[VIZ_ARENA_TEXT] = 0;
}

bool viz_grow_arena(VizAccelerator *accelerator, VizArenaKind kind, int64_t needed)
{
    VizWorld *world = accelerator->world;
    VizBuffer old = accelerator->arenas[kind], larger = {0};
    int64_t *size = &accelerator->sizes[kind], *taken = &accelerator->taken[kind];
    if (kind == VIZ_ARENA_KEPT && accelerator->full_chunk_count == VIZ_MOST_KEPT_CHUNKS)
        return false;
    /* Threads that were refused stopped asking, so the true need is larger. A small step would only be repeated. */
    int64_t least = needed > *size + *size / 4 ? needed : *size + *size / 4;
    int64_t wanted = GROWTH * least > first_bytes(accelerator) ? GROWTH * least : first_bytes(accelerator);
    if (*taken == 0) {
        viz_remote_release(world, &old);
        accelerator->arenas[kind] = old;
    }
    int64_t bytes = allocate_between(world, least, wanted, &larger);
    if (bytes == 0) {
        if (*taken == 0)
            open_arena(accelerator, kind);
        return false;
    }
    if (kind == VIZ_ARENA_KEPT && *taken > 0) {
        accelerator->full_chunks[accelerator->full_chunk_count++] = old;
        accelerator->full_bytes += *taken;
        *taken = 0;
    } else {
        viz_remote_copy(world, larger.start, old.start, (size_t)*taken, VIZ_WITHIN);
        viz_remote_release(world, &old);
    }
    accelerator->arenas[kind] = larger;
    *size = bytes;
    return true;
}

static void free_kept(VizAccelerator *accelerator)
{
    while (accelerator->full_chunk_count > 0)
        viz_remote_release(accelerator->world, &accelerator->full_chunks[--accelerator->full_chunk_count]);
    viz_remote_release(accelerator->world, &accelerator->arenas[VIZ_ARENA_KEPT]);
    accelerator->full_bytes = 0;
}

/* Returns the bytes that the sequences take. With no arena it only measures them. */
static int64_t move_kept(VizDevice *device, const VizStrandType *type, VizArray *const *columns, char *arena)
{
    int64_t tally[1] = {0};
    for (int i = 0; i < type->column_count; i++)
        if (type->columns[i].is_dynamic)
            VIZ_RUN_TALLY(device, move_kept, columns[i]->length, tally, viz_to_write(columns[i]),
                          viz_column_value_bytes(&type->columns[i]), arena);
    return tally[0];
}

void viz_collect_sequences(VizDevice *device, const VizStrandType *type, VizArray *const *columns)
{
    VizAccelerator *accelerator = device->accelerator;
    int64_t slack = first_bytes(accelerator) / 2;
    if (accelerator->full_bytes + accelerator->taken[VIZ_ARENA_KEPT] <= 2 * accelerator->collected_bytes + slack)
        return;
    VizBuffer fresh = {0};
    int64_t live = accelerator->collected_bytes = move_kept(device, type, columns, NULL);
    int64_t bytes = allocate_between(device->world, live + 1, GROWTH * live + 2 * slack, &fresh);
    if (bytes == 0)
        return;
    move_kept(device, type, columns, fresh.start);
    free_kept(accelerator);
    accelerator->arenas[VIZ_ARENA_KEPT] = fresh;
    accelerator->sizes[VIZ_ARENA_KEPT] = bytes;
    accelerator->taken[VIZ_ARENA_KEPT] = live;
}

void viz_free_arenas(VizAccelerator *accelerator)
{
    viz_close_arenas(accelerator);
    free_kept(accelerator);
    viz_remote_release(accelerator->world, &accelerator->arenas[VIZ_ARENA_BIRTHS]);
}
