/* Ranks trade once for a whole chain: each borrows a halo as deep as all its launches reach together. */
#include "fusion/slab.h"
#include "blocks/exchange.h"
#include "blocks/ranks.h"
#include "device/device.h"
#include "fusion/sweep.h"
#include <stdlib.h>

static VizSpan elements_of(const VizLaunch *launch, VizSpan planes, int64_t halo)
{
    int64_t plane = launch->extent[0] * launch->extent[1];
    return (VizSpan){plane * viz_most(planes.begin - halo, 0), plane * viz_least(planes.end + halo, launch->extent[2])};
}

static VizSpan planes_of(const VizWaiting *waiting, int rank)
{
    int64_t planes = waiting->work->launch.extent[2];
    return (VizSpan){planes * rank / waiting->rank_count, planes * (rank + 1) / waiting->rank_count};
}

static bool give_memory(const VizWaiting *last, VizSpan planes)
{
    VizWorld *world = last->work->world;
    VizArray *array = last->result;
    VizBuffer *buffer = &array->handle.buffer;
    VizSpan own = elements_of(&last->work->launch, planes, 0);
    size_t each = viz_array_element_bytes(array), bytes = (size_t)(array->length + VIZ_MAX_LANES) * each;
    if (!viz_world_has_room(world, (double)bytes / last->rank_count) ||
        !(last->rank_count == 1
              ? viz_buffer_allocate(&world->pool, bytes, buffer)
              : viz_buffer_reserve(&world->pool, bytes, (size_t)own.begin * each, (size_t)own.end * each, buffer)))
        return viz_fail_at_site(world, last->work->launch.site, 0, 0, NULL);
    array->data = buffer->start;
    return true;
}

static bool divide_result(const VizWaiting *last)
{
    VizDivision division;
    if (!viz_new_division(last->work->world, last->rank_count, &division))
        return false;
    for (int rank = 0; rank < last->rank_count; rank++)
        division.cuts[rank + 1] = elements_of(&last->work->launch, planes_of(last, rank), 0).end;
    bool ok = viz_make_partial(last->result) && viz_set_division(last->result, division);
    free(division.cuts);
    return ok;
}

/* Starts the transfers. `inner` becomes empty unless those planes need nothing from another rank. */
static bool borrow_halos(const VizWaiting *launches, int count, VizSpan planes, VizSpan *inner)
{
    int64_t halo = 0;
    for (int number = count - 1; number >= 0; halo += launches[number--].radius[2]) {
        const VizLaunch *launch = &launches[number].work->launch;
        for (int input = 0; input < viz_input_count(launch); input++) {
            VizArray *array = viz_input_array(launch, input);
            if (!viz_is_divided(array))
                continue;
            /* Two receives must not share memory. */
            viz_await_transfers(array->handle.world);
            if (!viz_borrow(array, viz_footprint(launch, input, elements_of(launch, planes, halo))))
                return false;
            if (!viz_span_is_empty(*inner) &&
                !viz_span_holds(viz_made_here(array),
                                viz_spans_hull(viz_footprint(launch, input, elements_of(launch, *inner, halo)))))
                *inner = (VizSpan){0};
        }
    }
    return true;
}

bool viz_run_slab_of_chain(VizQueue *queue, const VizWaiting *launches, int count)
{
    const VizWaiting *last = &launches[count - 1];
    VizWorld *world = last->work->world;
    VizSpan own = planes_of(last, last->rank_count == 1 ? 0 : viz_rank(world));
    if (!give_memory(last, own))
        return false;
    if (last->rank_count == 1)
        return viz_sweep(queue, launches, count, own);
    /* Cutting the slab of a longer chain repeats more work than hiding its one trade would save. */
    VizSpan inner = count == 1 ? (VizSpan){own.begin + last->radius[2], own.end - last->radius[2]} : (VizSpan){0};
    if (!divide_result(last) || !borrow_halos(launches, count, own, &inner))
        return false;
    if (viz_span_is_empty(inner))
        inner = (VizSpan){own.end, own.end};
    bool ok = viz_sweep(queue, launches, count, inner);
    viz_await_transfers(world);
    return ok && viz_sweep(queue, launches, count, (VizSpan){own.begin, inner.begin}) &&
           viz_sweep(queue, launches, count, (VizSpan){inner.end, own.end});
}
