/* The messages of a program's faults, which name a place in its source. */
#include "data/world.h"
#include <inttypes.h>
#include <string.h>

bool viz_blame_site(VizWorld *world, int site)
{
    return site != VIZ_NO_SITE && viz_fail_within(world, "%s", world->program->sites[site].place);
}

static void fail_requirement(VizWorld *world, const char *text, int64_t value, int64_t bound)
{
    viz_fail(world, "%s", "");
    for (const char *mark; (mark = strchr(text, '#')); text = mark + 1, value = bound)
        viz_fail(world, "%s%.*s%" PRId64, world->error, (int)(mark - text), text, value);
    viz_fail(world, "%s%s", world->error, text);
}

bool viz_fail_at_site(VizWorld *world, int site, int64_t value, int64_t bound, const char *culprit)
{
    static const char *const problems[] = {
        [VIZ_FAULT_DIVISION] = "integer division by zero",
        [VIZ_FAULT_MEMORY] = "out of memory for a sequence",
        [VIZ_FAULT_BIRTHS] = "out of memory for new strands",
        [VIZ_FAULT_LAUNCH] = "too many elements for the memory or for one sequence",
    };
    if (site == VIZ_NO_SITE)
        return viz_fail(world, "%s", problems[VIZ_FAULT_LAUNCH]);
    const VizSite *where = &world->program->sites[site];
    if (where->kind == VIZ_FAULT_INDEX)
        viz_fail(world, "index %" PRId64 " is out of range for length %" PRId64, value, bound);
    else if (where->kind != VIZ_FAULT_REQUIREMENT)
        viz_fail(world, "%s", problems[where->kind]);
    else if (where->text) /* or else a call has just failed, and left its reason */
        fail_requirement(world, where->text, value, bound);
    if (culprit)
        viz_fail(world, "%s, in %s", world->error, culprit);
    return viz_blame_site(world, site);
}

bool viz_host_fault(VizWorld *world, int site, int64_t value, int64_t bound)
{
    return viz_fail_at_site(world, site, value, bound, NULL);
}
