#include "data/remote.h"
#include <stdlib.h>
#include <string.h>

/* Spares may pass the memory in use by this much before they go back, for other libraries in the process. */
static const size_t SPARE_ALLOWANCE = (size_t)256 << 20;

bool viz_remote_check(VizWorld *world, const char *problem)
{
    if (problem)
        viz_break(world, "%s: %s", world->program->adapter->name, problem);
    return !viz_is_broken(world);
}

VizRemote *viz_remote(VizWorld *world)
{
    if (!world->remote && !viz_is_broken(world)) {
        VizRemote *remote = calloc(1, sizeof *remote);
        const VizAdapter *adapter = world->program->adapter;
        const volatile bool *is_cancelled = (const volatile bool *)&world->is_cancelled;
        if (!viz_remote_check(world, remote
                                         ? adapter->open(&remote->session, is_cancelled, &remote->stop, &remote->device)
                                         : "out of memory") ||
            !remote) {
            free(remote);
            return NULL;
        }
        remote->adapter = adapter;
        remote->capacity = adapter->capacity(remote->session);
        world->remote = remote;
    }
    return viz_is_broken(world) ? NULL : world->remote;
}

static VizBuffer take_spare(VizRemote *remote, int number)
{
    VizBuffer spare = remote->spares[number];
    memmove(&remote->spares[number], &remote->spares[number + 1],
            sizeof spare * (size_t)(--remote->spare_count - number));
    remote->spare_bytes -= spare.readable;
    return spare;
}

static void keep_spares_within(VizRemote *remote, size_t bytes, int count)
{
    while (remote->spare_bytes > bytes || remote->spare_count > count)
        remote->adapter->free(take_spare(remote, 0).start);
}

void viz_remote_close(VizWorld *world)
{
    VizRemote *remote = world->remote;
    if (!remote)
        return;
    keep_spares_within(remote, 0, 0);
    remote->adapter->close(remote->session);
    free(remote);
    world->remote = NULL;
}

/* Eight sizes to each power of two, so that arrays whose lengths drift still find spares. */
static size_t size_class(size_t bytes)
{
    size_t step = 512;
    while (step * 16 <= bytes)
        step *= 2;
    return (bytes + step - 1) / step * step;
}

/* A spare needs no wait, since the work that last used it is earlier in the queue. */
static void *find_memory(VizRemote *remote, size_t bytes)
{
    for (int i = remote->spare_count - 1; i >= 0; i--)
        if (remote->spares[i].readable == bytes)
            return take_spare(remote, i).start;
    keep_spares_within(remote, remote->used_bytes + SPARE_ALLOWANCE, VIZ_REMOTE_SPARES);
    void *memory = remote->adapter->allocate(remote->session, bytes);
    if (memory || remote->spare_count == 0)
        return memory;
    keep_spares_within(remote, 0, 0);
    return remote->adapter->allocate(remote->session, bytes);
}

bool viz_remote_try_allocate(VizWorld *world, size_t bytes, VizBuffer *buffer)
{
    VizRemote *remote = viz_remote(world);
    if (!remote || bytes > PTRDIFF_MAX / 2)
        return false;
    size_t readable = size_class(bytes + VIZ_BUFFER_MARGIN);
    char *start = find_memory(remote, readable);
    if (!start)
        return false;
    remote->used_bytes += readable;
    *buffer = (VizBuffer){start, readable, .kind = VIZ_BUFFER_REMOTE, .free = remote->adapter->free};
    return true;
}

bool viz_remote_allocate(VizWorld *world, size_t bytes, VizBuffer *buffer)
{
    return viz_remote_try_allocate(world, bytes, buffer) ||
           viz_break(world, "%s: out of memory for %zu bytes", world->program->adapter->name, bytes);
}

void viz_remote_release(VizWorld *world, VizBuffer *buffer)
{
    VizRemote *remote = world->remote;
    if (buffer->kind == VIZ_BUFFER_REMOTE)
        remote->used_bytes -= buffer->readable;
    /* A host program may have queued work of its own on memory that it was lent. */
    if (buffer->kind != VIZ_BUFFER_REMOTE || buffer->share) {
        viz_buffer_release(NULL, buffer);
        return;
    }
    if (remote->adapter->forget)
        remote->adapter->forget(buffer->start, buffer->readable);
    keep_spares_within(remote, SIZE_MAX, VIZ_REMOTE_SPARES - 1);
    remote->spares[remote->spare_count++] = *buffer;
    remote->spare_bytes += buffer->readable;
    *buffer = (VizBuffer){0};
}

bool viz_remote_copy(VizWorld *world, void *to, const void *from, size_t bytes, VizDirection direction)
{
    const VizRemote *remote = viz_remote(world);
    return remote &&
           (bytes == 0 || viz_remote_check(world, remote->adapter->copy(remote->session, to, from, bytes, direction)));
}

bool viz_remote_fill(VizWorld *world, void *to, int byte, size_t bytes)
{
    const VizRemote *remote = viz_remote(world);
    return remote && (bytes == 0 || viz_remote_check(world, remote->adapter->fill(remote->session, to, byte, bytes)));
}

bool viz_remote_wait(VizWorld *world)
{
    return viz_remote_check(world, world->remote ? world->remote->adapter->wait(world->remote->session) : NULL);
}
