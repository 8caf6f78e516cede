/* The host's side of a launch: the record of its kernel, arguments, domain and footprints. */
#include "codegen/emitter.h"
#include "ir/advice.h"
#include "ir/counters.h"
#include "ir/footprints.h"
#include "ir/passes/passes.h"
#include <inttypes.h>

enum { TURNS_OF_A_LOOP = 100, HIGHEST_COST = 100000000 };

static int64_t cost_of(const Node *node)
{
    int64_t inside = 0;
    for (int r = 0; r < region_count(node); r++)
        FOR_NODES (inner, node->regions[r]->nodes)
            inside += cost_of(inner);
    int64_t cost = op_info[node->op].cost + inside * (node->op == OP_LOOP ? TURNS_OF_A_LOOP : 1);
    return cost < HIGHEST_COST ? cost : HIGHEST_COST;
}

typedef struct {
    const Node *phase;
    bool are_several;
} Phases;

static void note_phase(Node *node, void *context)
{
    Phases *phases = context;
    if (node->op == OP_PRINT) {
        phases->are_several |= !is_constant(operand(node, 0)) || (phases->phase && phases->phase != operand(node, 0));
        phases->phase = operand(node, 0);
    }
}

static const char *result_list(const Emitter *e, const Node *launch)
{
    static const char *const combines[] = {"VIZ_SUM", "VIZ_PRODUCT", "VIZ_MIN", "VIZ_MAX"};
    Text list = {0};
    Values results = exit_operands(launch);
    FOR_NODES (result, results)
        add_item(&list, "{%s, %s, %d}", result->op == OP_COLLECT ? "VIZ_COLLECT" : combines[result->attributes.integer],
                 result->attributes.data ? (const char *)result->attributes.data
                                         : sample_type(e->unit->module, scalar_type(result->type)),
                 element_width(result->type));
    return text_string(&list);
}

static bool may_not_end(const Node *node, const void *unused)
{
    (void)unused;
    return node->op == OP_LOOP && !find_counter(node).index;
}

static bool is_quiet(const Node *launch)
{
    return !can_fault(launch) && !contains_op(launch, OP_PRINT) && !find_node(launch, may_not_end, NULL);
}

/* What the runtime must know to run a kernel elsewhere. */
static const char *device_members(Emitter *e, const Node *launch, const char *name)
{
    line(e, "extern const void *const viz_%s_entry;", name);
    return arena_format(".entry = &viz_%s_entry, .allocates = %d, .gives_birth = %d", name, allocates(launch),
                        contains_op(launch, OP_BIRTH));
}

static void emit_kernel_info(Emitter *e, const Node *launch, const Captures *captures, const Reach *reach,
                             const char *name)
{
    Phases phases = {0};
    visit_nodes(launch, note_phase, &phases);
    if (launch->results.count)
        line(e, "static const VizResult kinds[] = {%s};", result_list(e, launch));
    const char *code =
        runs_on_device(e->unit->module, launch) ? device_members(e, launch, name) : arena_format(".run = %s", name);
    const char *for_parts = members_for_parts(e, launch, captures, reach);
    const char *supports = bounded_supports(e, launch, captures->images);
    open_brace(e, "static const VizKernelInfo kernel = ");
    line(e, "%s, .is_quiet = %d,", code, is_quiet(launch));
    line(e, "%s,", for_parts);
    line(e, ".lanes = %s, .packing = %s, .cost = %" PRId64 ",", launch->attributes.is_scalar ? "1" : "VIZ_LANES",
         launch->packs_squares ? "VIZ_SQUARES" : "VIZ_ROWS",
         launch->attributes.is_scalar ? HIGHEST_COST : cost_of(launch));
    line(e, ".over_strands = %d, .over_tasks = %d, .prints_phases = %d, .scalar_bytes = %s,",
         launch->attributes.over_strands, launch->attributes.is_scalar, phases.are_several,
         captures->scalars.count ? arena_format("sizeof(%s_scalars)", name) : "0");
    line(e, ".prints = %d, .probes = %d, .has_plain_loop = %d,", contains_op(launch, OP_PRINT),
         contains_op(launch, OP_PROBES),
         !runs_on_device(e->unit->module, launch) && stencil_images(launch, captures->images).count > 0);
    line(e, ".bounded_supports = %s, .seed_array = %d,", supports,
         sorts_seeds(launch) ? 1 + values_find(captures->arrays, find_seeds(launch)) : 0);
    line(e, ".image_count = %d, .array_count = %d, .result_count = %d, .results = %s,", captures->images.count,
         captures->arrays.count, launch->results.count, launch->results.count ? "kinds" : "NULL");
    e->indent--;
    line(e, "};");
}

static const char *outermost(Emitter *e, Bounds bounds, const char *extreme)
{
    const char *result = NULL;
    bool is_fixed = bounds.count <= 1;
    for (int i = 0; i < bounds.count; i++) {
        Text sum = {0};
        text_append(&sum, "%" PRId64, bounds.items[i].constant);
        FOR_NODES (added, bounds.items[i].added)
            text_append(&sum, " + (int64_t)%s", term(e, added));
        FOR_NODES (subtracted, bounds.items[i].subtracted)
            text_append(&sum, " - (int64_t)%s", term(e, subtracted));
        is_fixed &= !bounds.items[i].added.count && !bounds.items[i].subtracted.count;
        result = result ? arena_format("long_%s(%s, %s)", extreme, result, text_string(&sum)) : text_string(&sum);
    }
    return !result ? "0" : is_fixed ? result : arena_format("viz_offset(%s)", result);
}

const char *footprint_of(Emitter *e, const Node *launch, const Node *image)
{
    Footprint footprint = find_footprint(launch, image);
    Text lo = {0}, hi = {0};
    for (int axis = 0; axis < MAX_DIMENSION; axis++) {
        add_item(&lo, "%s", outermost(e, footprint.lo[axis], "min"));
        add_item(&hi, "%s", outermost(e, footprint.hi[axis], "max"));
    }
    return arena_format("{%d, {%s}, {%s}}", footprint.is_bounded, text_string(&lo), text_string(&hi));
}

static const char *footprint_list(Emitter *e, const Node *launch, Values images)
{
    Text list = {0};
    FOR_NODES (image, images)
        add_item(&list, "%s", footprint_of(e, launch, image));
    return text_string(&list);
}

/* Whether the launch's one result only becomes an image, which lets the runtime put it off and fuse it with the next.
 */
static bool may_wait(const Emitter *e, const Node *launch)
{
    if (e->unit->module->target != TARGET_CPU || launch->results.count != 1 || launch->results.items[0]->uses != 1 ||
        !is_quiet(launch))
        return false;
    FOR_NODES (node, launch->parent->nodes)
        if ((node->op == OP_IMAGE_LIKE || node->op == OP_IMAGE_SHAPED) && operand(node, 0) == launch->results.items[0])
            return true;
    return false;
}

static bool may_see_samples(Op op)
{
    static const Op blind[] = {OP_SIZE,   OP_ORIGIN,    OP_TO_WORLD, OP_TO_INDEX, OP_BORDER, OP_FRAME,  OP_IMAGE_LIKE,
                               OP_PLACED, OP_REGRIDDED, OP_BORDERED, OP_SELECT,   OP_LOOP,   OP_REPEAT, OP_EXIT};
    for (int i = 0; i < COUNT_OF(blind); i++)
        if (op == blind[i])
            return false;
    return true;
}

void emit_settling(Emitter *e, const Node *node)
{
    if (e->launch || e->unit->module->target != TARGET_CPU || !may_see_samples(node->op))
        return;
    FOR_NODES (image, node->operands)
        if (image->type->kind == TYPE_IMAGE && image->op != OP_LOAD_SLOT && !is_constant(image)) {
            line(e, "if (!viz_image_settle(%s))", value(e, image));
            line(e, "    return false;");
        }
}

static void emit_record(Emitter *e, const Node *launch, const Captures *captures, const Reach *reach, const char *name)
{
    open_brace(e, "const VizLaunch launch = ");
    line(e, ".kernel = &kernel, .extent = {%s}, .site = %d,", value_list(e, launch->operands, 0),
         site_number(e->unit, "VIZ_FAULT_LAUNCH", launch->span));
    if (contains_op(launch, OP_CHECK_INDEX))
        line(e, ".index_site = %d,", site_number(e->unit, "VIZ_FAULT_INDEX", launch->span));
    if (captures->scalars.count)
        line(e, ".scalars = &(%s_scalars){%s},", name, value_list(e, captures->scalars, 0));
    if (captures->images.count) {
        line(e, ".images = (VizImage *[]){%s},", value_list(e, captures->images, 0));
        line(e, ".footprints = (VizFootprint[]){%s},", footprint_list(e, launch, captures->images));
    }
    if (captures->arrays.count)
        line(e, ".arrays = (VizArray *[]){%s},", value_list(e, captures->arrays, 0));
    emit_record_for_parts(e, launch, reach);
    if (may_wait(e, launch))
        line(e, ".makes_image = true,");
    e->indent--;
    line(e, "};");
}

void emit_launch(Emitter *e, const Node *launch)
{
    Captures captures = {0};
    Values captured = captured_values(launch), inputs = launch_inputs(launch);
    FOR_NODES (node, captured)
        if (!is_handle(node->type))
            PUSH(captures.scalars, node);
    FOR_NODES (input, inputs) {
        Values *list = input->type->kind == TYPE_IMAGE ? &captures.images : &captures.arrays;
        PUSH(*list, input);
    }
    const Reach reach = find_reach(e->unit->module, launch, inputs);
    const char *name = emit_kernel(e->unit, launch, &captures), *results = fresh_name(e, "results");

    line(e, "VizScalar %s[%d];", results, launch->results.count ? launch->results.count : 1);
    open_brace(e, "%s", "");
    emit_kernel_info(e, launch, &captures, &reach, name);
    emit_record(e, launch, &captures, &reach, name);
    line(e, "if (!viz_launch(world, &launch, %s))", results);
    line(e, "    return false;");
    close_brace(e);
    for (int i = 0; i < launch->results.count; i++) {
        const Node *result = launch->results.items[i];
        define_formatted(e, result, "%s[%d].%s", results, i, scalar_member(result->type));
    }
}
