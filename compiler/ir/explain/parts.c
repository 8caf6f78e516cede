#include "ir/explain/parts.h"
#include "ir/advice.h"
#include "ir/reach.h"
#include <string.h>

static const char *describe_stencil(Footprint footprint, int dimension)
{
    Text box = {0};
    for (int axis = 0; axis < dimension; axis++) {
        const char *range =
            arena_format("%s..%s", describe_bounds(footprint.lo[axis], -1), describe_bounds(footprint.hi[axis], 1));
        text_append(&box, "%s%c %s", axis ? ", " : "", "xyz"[axis],
                    strchr(range, '?') ? "as the host computes" : range);
    }
    return text_string(&box);
}

/* NULL if it has no bound. */
static const char *describe_reach(const Reach *reach, int input, int dimension)
{
    bool is_bounded = false, follows = false, is_declared = false;
    FOR_ITEMS (Read, read, reach->reads) {
        is_bounded |= read->input == input;
        for (int axis = 0; read->input == input && axis < dimension; axis++) {
            follows |= reach->steps.items[read->steps[axis]].follows_element;
            is_declared |= reach->steps.items[read->steps[axis]].is_declared;
        }
    }
    return is_declared  ? "the block and its halo"
           : follows    ? "a box that follows the element"
           : is_bounded ? "the same box for every element"
                        : NULL;
}

static const char *describe_division(const Module *module, const Node *launch)
{
    if (why_whole(launch))
        return arena_format("is not distributed, since it %s: every rank runs all of it", why_whole(launch));
    if (launch->attributes.over_strands)
        return module->strands->schedule == LOCKSTEP
                   ? "is dealt out among the ranks, which then share the strands' state"
                   : "is dealt out among the ranks in small tiles";
    if (contains_op(launch, OP_POKE) && !launch->attributes.component)
        return "writes anywhere, so the ranks share its work, and each holds all that it writes";
    return "is divided among the ranks, unless it is small";
}

void explain_parts(Report *report, const Module *module, const Node *launch, int kernel)
{
    Values inputs = launch_inputs(launch);
    Reach reach = find_reach(module, launch, inputs);
    for (int i = 0; i < inputs.count; i++) {
        const Node *input = inputs.items[i];
        bool is_image = input->type->kind == TYPE_IMAGE;
        Footprint stencil = is_image ? find_footprint(launch, input) : (Footprint){0};
        const char *part = stencil.is_bounded ? describe_stencil(stencil, input->type->dimension)
                                              : describe_reach(&reach, i, is_image ? input->type->dimension : 1);
        /* Only ranks divide a sequence. */
        if (is_image || (module->uses_mpi && !launch->attributes.over_strands))
            note(report, launch->span, "kernel %d: footprint in %s: %s", kernel, describe_handle(input),
                 part       ? part
                 : is_image ? "the whole image"
                            : "the whole sequence");
    }
    if (module->target != TARGET_CPU && !runs_on_device(module, launch))
        note(report, launch->span, "kernel %d: runs on the CPU", kernel);
    if (module->uses_mpi)
        note(report, launch->span, "kernel %d: %s", kernel, describe_division(module, launch));
}
