/* A world's hold on an accelerator, and its memory there.
 *
 * Queued work fails later than it is asked for, and often in calls that cannot report it. So a failure breaks the
 * world: further work is skipped, nothing more is printed or saved, and the run ends with that first message. */
#pragma once
#include "data/adapter.h"
#include "data/world.h"

enum { VIZ_REMOTE_SPARES = 128 };

typedef struct VizRemote {
    const VizAdapter *adapter;
    VizSession *session;
    const volatile bool *stop;
    int device;
    VizBuffer spares[VIZ_REMOTE_SPARES]; /* the oldest first */
    int spare_count;
    size_t spare_bytes, used_bytes;
    size_t capacity; /* what was free when it was opened */
} VizRemote;

static inline bool viz_is_accelerated(const VizWorld *world)
{
    return world->program->adapter;
}

/* It opens the accelerator at the first call. NULL if the world is broken. */
VizRemote *viz_remote(VizWorld *world);
void viz_remote_close(VizWorld *world);
/* Breaks the world if an adapter's call gave a problem. False if it is broken. */
bool viz_remote_check(VizWorld *world, const char *problem);

/* False, with no message, if there is no room. Either may be given a zeroed buffer. */
bool viz_remote_try_allocate(VizWorld *world, size_t bytes, VizBuffer *buffer);
void viz_remote_release(VizWorld *world, VizBuffer *buffer);
/* Running out breaks the world. */
bool viz_remote_allocate(VizWorld *world, size_t bytes, VizBuffer *buffer);

bool viz_remote_copy(VizWorld *world, void *to, const void *from, size_t bytes, VizDirection direction);
bool viz_remote_fill(VizWorld *world, void *to, int byte, size_t bytes);
/* Waits for all queued work, if there can be any. */
bool viz_remote_wait(VizWorld *world);
