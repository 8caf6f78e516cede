/* The loop of super-steps. */
#include "strands/state.h"

static bool call(VizHostFunction *function, VizWorld *world)
{
    return !function || function(world);
}

int64_t viz_strands_fact(VizWorld *world, VizStrandFact fact)
{
    const VizStrands *strands = world->strands;
    switch (fact) {
    case VIZ_STRAND_SLOTS:
        return strands->slot_count;
    case VIZ_STRAND_BUDGET:
        return strands->budget;
    case VIZ_STRAND_RESUMES:
        return strands->is_stored;
    default:
        return strands->saves;
    }
}

void viz_strands_advanced(VizWorld *world, int64_t steps)
{
    world->strands->advanced = steps;
}

static bool can_resume(const VizStrands *strands)
{
    for (int i = 0; i < strands->type->column_count; i++)
        if (strands->type->columns[i].is_temporary && !strands->saves)
            return false;
    return true;
}

/* Sets `advanced` to the steps that it took. */
static bool advance(VizStrands *strands, int64_t budget)
{
    VizWorld *world = strands->world;
    bool is_lockstep = strands->type->schedule == VIZ_LOCKSTEP;
    strands->budget = is_lockstep ? 1 : budget;
    strands->advanced = is_lockstep;
    if (!call(world->program->advance, world))
        return false;
    strands->is_stored = true;
    viz_device_end_step(strands->device);
    /* Strands of the other schedules keep their slots, since a kernel may make their parameters from those. */
    if (!(is_lockstep ? viz_strands_settle(strands) : viz_strands_recount(world)))
        return false;
    if (strands->device->accelerator && strands->active_count > 0)
        viz_collect_sequences(strands->device, strands->type, strands->columns);
    if (strands->active_count > 0 && !can_resume(strands))
        return viz_fail(world, "a strand of %s is still active after %d steps", strands->type->name, INT32_MAX);
    return true;
}

bool viz_strands_store(VizStrands *strands)
{
    if (strands->is_stored || strands->slot_count == 0)
        return true;
    return viz_strands_use_temporaries(strands) && advance(strands, 0);
}

/* An output that the host program still views keeps the values that it had. */
static bool unshare_columns(const VizStrands *strands)
{
    for (int i = 0; strands->active_count > 0 && i < strands->type->column_count; i++)
        if (!viz_array_unshare(strands->columns[i]))
            return false;
    return true;
}

/* Before each run of steps. The global start block runs before the first. */
static bool begin_steps(VizWorld *world)
{
    VizStrands *strands = world->strands;
    if (!strands)
        return true;
    if (!viz_may_go_on(world) || !viz_strands_fit_threads(strands) || !unshare_columns(strands))
        return false;
    if (strands->has_started)
        return true;
    strands->has_started = true;
    return call(world->program->start, world);
}

bool viz_strands_run(VizWorld *world, int64_t limit, int64_t *steps_taken)
{
    *steps_taken = 0;
    if (!begin_steps(world))
        return false;
    VizStrands *strands = world->strands;
    if (!strands || strands->active_count == 0)
        return true;
    if (limit > 0 && !viz_strands_use_temporaries(strands))
        return false;
    while (strands->active_count > 0 && (limit <= 0 || *steps_taken < limit)) {
        int64_t left = limit > 0 ? limit - *steps_taken : INT32_MAX;
        if (!advance(strands, left < INT32_MAX ? left : INT32_MAX))
            return false;
        *steps_taken += strands->advanced;
        strands->device->steps += strands->advanced;
        if (!call(world->program->update, world))
            return false;
        viz_device_report(strands->device, 0, 0);
    }
    return true;
}
