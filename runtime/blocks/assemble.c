/* Bringing a partial array's elements to host code, and to the parts of the runtime that need them all. */
#include "blocks/deferred.h"
#include "blocks/exchange.h"
#include "blocks/ranks.h"
#include "blocks/stream.h"
#include "device/budget.h"

/* Host code that comes back more often is in a loop. */
enum { FEW_TOUCHES = 8 };

bool viz_bring(VizArray *array, VizSpan elements)
{
    if (!viz_is_divided(array))
        return !viz_is_partial(array) || viz_stream_array(array, elements, NULL, NULL);
    bool ok = viz_borrow(array, (VizSpans){elements, {0}});
    viz_await_transfers(array->handle.world);
    return ok;
}

/* The other ranks may still ask for this one's part, so while they are apart it is whole only for the time being. */
bool viz_assemble(VizArray *array)
{
    VizWorld *world = array->handle.world;
    size_t bytes = viz_span_bytes(array, viz_whole_span(array));
    bool overflows = !viz_world_has_room(world, (double)bytes);
    if (viz_is_deferred(array) && !viz_ranks_are_apart(world)) {
        if (!viz_vote(world, &overflows) || !viz_store(array, !overflows))
            return false;
        if (!array->parts)
            return true;
    }
    if (overflows)
        return viz_fail(world, "out of memory for %zu bytes that are needed whole", bytes);
    if (!viz_bring(array, viz_whole_span(array)))
        return false;
    if (viz_ranks_are_apart(world))
        array->data = array->parts->base;
    else
        viz_make_whole(array);
    return true;
}

bool viz_array_touch(VizArray *array, int64_t begin, int64_t end)
{
    if (!viz_is_partial(array) || begin >= end)
        return true;
    if (viz_ranks_are_apart(array->handle.world) || array->parts->touches++ >= FEW_TOUCHES)
        return viz_assemble(array);
    return viz_bring(array, (VizSpan){begin, end});
}

VizScalar viz_array_get_partial(VizArray *array, int64_t index, int component)
{
    if (viz_array_touch(array, index, index + 1))
        return viz_sample_load(viz_array_base(array), array->type, index * array->width + component);
    viz_break(array->handle.world, "%s", viz_world_error(array->handle.world));
    return (VizScalar){0};
}
