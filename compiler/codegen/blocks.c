/* What the runtime must know to run a launch in parts, and the calls of an input split. */
#include "codegen/emitter.h"
#include "ir/advice.h"

typedef struct {
    const Module *module;
    const Node *launch;
    NodeMap accesses; /* from an array that it writes to the name of a VizAccess */
    bool sees_changes;
    bool peeks_in_lane, holds_array; /* together, it may peek at an array through a slice or a choice */
} Accesses;

static bool holds_outer_array(const Node *node, const Node *launch)
{
    if (node->op == OP_ELEMENT || node->op == OP_ELEMENTS || node->op == OP_LENGTH)
        return false;
    FOR_NODES (value, node->operands)
        if (value->type->kind == TYPE_SEQUENCE && !is_within(value, launch))
            return true;
    return false;
}

static void note_access(Node *node, void *context)
{
    Accesses *found = context;
    found->peeks_in_lane |= node->op == OP_PEEK;
    found->holds_array |= holds_outer_array(node, found->launch);
    found->sees_changes |= found->peeks_in_lane && found->holds_array;
    const Node *array = node->operands.count ? operand(node, 0) : NULL;
    if (!array || is_within(array, found->launch))
        return;
    const char *access = NULL;
    if (node->op == OP_POKE)
        access = found->launch->attributes.component ? "VIZ_APPENDS" : "VIZ_SCATTERS";
    else if (node->op == OP_KEEP)
        access = "VIZ_KEEPS";
    else if (node->op == OP_STORE_STATE)
        access = is_handle(found->module->strands->columns.items[node->attributes.integer].type) ? "VIZ_KEEPS"
                                                                                                 : "VIZ_WRITES_OWN";
    if (access)
        map_put(&found->accesses, array, (void *)access);
    found->sees_changes |= access || op_has(node->op, READS);
}

/* A compaction's starts are the last sums that were made before it. */
static int starts_among(Values arrays)
{
    int starts = 0;
    for (int i = 0; i < arrays.count; i++)
        if (arrays.items[i]->op == OP_PREFIX_SUMS &&
            (arrays.items[starts]->op != OP_PREFIX_SUMS || arrays.items[i]->id > arrays.items[starts]->id))
            starts = i;
    return starts;
}

static void emit_reach(Emitter *e, const Reach *reach)
{
    Text steps = {0}, reads = {0};
    FOR_ITEMS (Step, step, reach->steps)
        add_item(&steps, "{VIZ_STEP_%s, %d, %d, %d}", step->kind, step->bits, step->a, step->b);
    FOR_ITEMS (Read, read, reach->reads)
        add_item(&reads, "{%d, %d, {%d, %d, %d}}", read->input, read->support, read->steps[0], read->steps[1],
                 read->steps[2]);
    line(e, "static const VizStep steps[] = {%s};", text_string(&steps));
    line(e, "static const VizRead reads[] = {%s};", text_string(&reads));
    line(e, "static const VizReach reach = {%d, %d, %d, steps, reads};", reach->steps.count, reach->reads.count,
         reach->values.count);
}

const char *members_for_parts(Emitter *e, const Node *launch, const Captures *captures, const Reach *reach)
{
    Accesses found = {e->unit->module, launch, .sees_changes = launch->attributes.over_strands};
    visit_nodes(launch, note_access, &found);
    Text accesses = {0}, members = {0};
    FOR_NODES (array, captures->arrays) {
        const char *access = map_get(&found.accesses, array);
        add_item(&accesses, "%s", access ? access : "VIZ_READS");
    }
    add_item(&members, ".stays_whole = %d, .is_repeatable = %d", why_whole(launch) != NULL, !found.sees_changes);
    if (captures->arrays.count) {
        line(e, "static const VizAccess accesses[] = {%s};", text_string(&accesses));
        add_item(&members, ".accesses = accesses");
    }
    if (launch->attributes.component)
        add_item(&members, ".starts = %d", starts_among(captures->arrays));
    if (reach->reads.count) {
        emit_reach(e, reach);
        add_item(&members, ".reach = &reach");
    }
    return text_string(&members);
}

void emit_record_for_parts(Emitter *e, const Node *launch, const Reach *reach)
{
    Text values = {0};
    FOR_ITEMS (StepValue, at, reach->values)
        add_item(&values, "%s",
                 at->other ? arena_format("viz_images_alike(%s, %s)", value(e, at->node), value(e, at->other))
                           : value(e, at->node));
    if (reach->values.count)
        line(e, ".reach_values = (const double[]){%s},", text_string(&values));
    const Node *split = find_advice(launch, ADVICE_SPLIT), *halo = find_advice(launch, ADVICE_OUTPUT_HALO);
    if (split)
        line(e, ".blocks = %s, .layer_blocks = %s,", value(e, operand(split, 0)), value(e, operand(split, 1)));
    if (halo)
        line(e, ".output_halo = %s,", value(e, operand(halo, 0)));
}

bool emit_block_op(Emitter *e, const Node *node)
{
    if (node->op == OP_SPLIT) {
        const char *name = name_value(e, node);
        line(e, "const %s %s = %s%s%s);", c_type(e, node->type, false), name, (const char *)node->attributes.data,
             node->operands.count ? ", " : "", value_list(e, node->operands, 0));
        line(e, "if (%s < -1)", name);
        line(e, "    return false;");
    }
    return node->op == OP_SPLIT || node->op == OP_ADVICE;
}
