#include "blocks/memory.h"
#include "blocks/exchange.h"
#include "blocks/ranks.h"
#include "device/machine.h"
#include <math.h>

static const double MACHINE_SHARE = 0.85, HELD_SHARE = 0.75, FILE_SHARE = 0.25;

static bool is_memory(const VizBuffer *buffer)
{
    return buffer->kind == VIZ_BUFFER_HEAP || buffer->kind == VIZ_BUFFER_PAGES || buffer->kind == VIZ_BUFFER_SPARSE;
}

static double held_bytes(const VizWorld *world)
{
    double bytes = 0;
    for (const VizHandle *handle = world->handles; handle; handle = handle->next)
        bytes += is_memory(&handle->buffer) ? (double)handle->buffer.readable : 0;
    for (const VizParts *parts = world->parts; parts; parts = parts->next) {
        const VizArray *array = parts->array;
        bytes -= (double)array->handle.buffer.readable;
        if (parts->made && viz_span_is_empty(parts->on_disk))
            bytes += (double)viz_span_bytes(array, viz_made_here(array));
    }
    return bytes;
}

int64_t viz_memory_budget(VizWorld *world)
{
    if (world->memory > 0)
        return world->memory;
    if (world->machine_budget == 0) {
        int sharers = world->ranks ? world->ranks->self.on_machine : 1;
        world->machine_budget = (int64_t)(MACHINE_SHARE * ((double)viz_machine_memory() / sharers + held_bytes(world)));
    }
    return viz_most(world->machine_budget, 4 * (int64_t)VIZ_UNCHECKED_BYTES);
}

bool viz_may_exceed_share(const VizWorld *world, double bytes, double fraction)
{
    return bytes > (world->memory > 0 ? fraction * (double)world->memory : VIZ_UNCHECKED_BYTES);
}

bool viz_exceeds_share(VizWorld *world, double bytes, double fraction)
{
    return viz_may_exceed_share(world, bytes, fraction) && bytes > fraction * (double)viz_memory_budget(world);
}

bool viz_may_hold(VizWorld *world, double bytes)
{
    return !viz_exceeds_share(world, held_bytes(world) + bytes, HELD_SHARE);
}

bool viz_may_copy(VizWorld *world, double bytes)
{
    enum { ROOM_OVER_COPY = 4 };
    return viz_may_hold(world, ROOM_OVER_COPY * bytes);
}

double viz_streaming_room(VizWorld *world)
{
    double budget = (double)viz_memory_budget(world);
    return fmax(budget - held_bytes(world), (1 - HELD_SHARE) * budget);
}

bool viz_is_large_file(const VizArray *array)
{
    size_t bytes = viz_span_bytes(array, viz_mapped_span(array));
    return bytes > 0 &&
           (array->parts || array->is_spilled || viz_exceeds_share(array->handle.world, (double)bytes, FILE_SHARE));
}

bool viz_wants_whole_file(VizWorld *world, double bytes)
{
    return (!world->ranks || world->ranks->self.count == 1) && !viz_exceeds_share(world, bytes, FILE_SHARE);
}
