/* Reads the final IR for what decides a program's speed. Library code has its caller's place. */
#include "ir/explain/explain.h"
#include "ir/advice.h"
#include "ir/explain/parts.h"
#include "ir/explain/report.h"
#include "ir/leaves.h"
#include "ir/passes/passes.h"
#include <string.h>

/* Cheaper work is not worth a note when it leaves a kernel. */
enum { NOTABLE_COST = 6 };

typedef struct {
    const Module *module;
    Report report;
    Values nodes;    /* all of the final program's, in order */
    Values launches; /* kernel 1 is the first; the generated C numbers equal ones only once */
    Table stored;    /* the spans that still make a sequence or an image */
} Explainer;

static int kernel_number(const Explainer *explainer, const Node *launch)
{
    return 1 + values_find(explainer->launches, launch);
}

static bool span_holds(Span outer, Span inner)
{
    return outer.source == inner.source && outer.start <= inner.start && inner.end <= outer.end;
}

static const char *describe_domain(const Node *launch)
{
    if (launch->attributes.over_strands)
        return "the strands";
    const Node *image = NULL;
    bool is_image = true;
    Text extents = {0};
    for (int axis = 0; axis < launch->attributes.integer; axis++) {
        const Node *extent = plain_integer(operand(launch, axis));
        text_append(&extents, "%s%s", axis ? " x " : "", describe_integer(extent));
        image = extent->op == OP_SIZE && axis == 0 ? operand(extent, 0) : image;
        is_image &= extent->op == OP_SIZE && operand(extent, 0) == image && extent->attributes.component == axis;
    }
    if (is_image && image && image->type->dimension == launch->attributes.integer)
        return arena_format("the voxels of %s", describe_handle(image));
    if (launch->attributes.is_scalar)
        return "chunks of its data";
    return strchr(text_string(&extents), '?') ? arena_format("a %d-D range", (int)launch->attributes.integer)
                                              : arena_format("%s elements", text_string(&extents));
}

static void explain_launch(Explainer *explainer, const Node *launch)
{
    const char *packing = launch->attributes.is_scalar ? "one to a thread"
                          : launch->packs_squares      ? "with lanes in squares"
                                                       : "with lanes in rows";
    note(&explainer->report, launch->span, "kernel %d: runs over %s, %s", kernel_number(explainer, launch),
         describe_domain(launch), packing);
    if (sorts_seeds(launch))
        note(&explainer->report, launch->span,
             "kernel %d: runs in the order of the positions in %s, so that lanes stay together",
             kernel_number(explainer, launch), describe_handle(find_seeds(launch)));
    explain_parts(&explainer->report, explainer->module, launch, kernel_number(explainer, launch));
}

static const char *describe_probes(const Node *probes)
{
    const Bundle *bundle = probes->attributes.data;
    unsigned orders = 0;
    for (int i = 0; i < bundle->count; i++) {
        const int *by_axis = bundle->items[i].orders;
        int order = by_axis[0] + by_axis[1] + by_axis[2];
        orders |= 1U << (order < 3 ? order : 3);
    }
    static const char *const names[] = {"value", "first derivatives", "second derivatives", "higher derivatives"};
    Text list = {0};
    for (int order = 0; order < COUNT_OF(names); order++)
        if (orders >> order & 1)
            text_append(&list, "%s%s", !list.length ? "" : orders >> (order + 1) ? ", " : " and ", names[order]);
    return arena_format("one %s probe of %s gives its %s", ((const Kernel *)bundle->items[0].data)->name,
                        describe_handle(operand(probes, 0)), text_string(&list));
}

static const char *describe_skipping(const Node *probes)
{
    static const char *const reasons[] = {
        [SKIP_ON_DEVICE] = "an accelerator skips none",
        [SKIP_NOT_SCALAR] = "its samples are not scalars",
        [SKIP_SHORT_LOOP] = "their loop is short",
        [SKIP_ALWAYS_NEEDED] = "each value is used, and not just tested or clamped",
        [SKIP_LARGE_TEST] = "testing whether they matter would cost too much",
    };
    const char *image = describe_handle(operand(probes, 0));
    if (probes->attributes.integer == SKIP_DONE || probes->attributes.integer == SKIP_BY_LEAPS)
        return arena_format("probes of %s are skipped where its samples show that they cannot matter, %s", image,
                            probes->attributes.integer == SKIP_DONE ? "one at a time" : "and the loop leaps");
    return arena_format("no probes of %s are skipped, since %s", image, reasons[probes->attributes.integer]);
}

static bool gathers(const Module *module, const Node *load, const Node *launch)
{
    bool is_strided = load->op != OP_SAMPLE && load->op != OP_LOAD_STATE && element_width(operand(load, 0)->type) > 1;
    return load->variance == VARYING && (!reads_a_row(load) || is_strided) &&
           !reads_nearby(module, load, runs_on_device(module, launch));
}

/* The test that ends a loop is part of that loop. */
static bool ends_loop(const Node *branch)
{
    const Node *last = last_node(branch->regions[0]);
    return last->op == OP_EXIT && last->target->op == OP_LOOP;
}

static bool is_stored(const Node *node)
{
    return node->op == OP_COLLECT || node->op == OP_APPEND || node->op == OP_BLANK;
}

/* NULL if there is nothing to say, here and in describe_on_host(). */
static const char *describe_in_lanes(const Module *module, const Node *node, const Node *launch)
{
    switch (node->op) {
    case OP_PROBES:
        return describe_probes(node);
    case OP_SAMPLE:
    case OP_NTH_SAMPLE:
    case OP_ELEMENT:
    case OP_ELEMENTS:
    case OP_PEEK:
        return gathers(module, node, launch)
                   ? arena_format("%s gathers, since the lanes' places are not consecutive", excerpt(node->span))
                   : NULL;
    case OP_LOAD_STATE:
        return gathers(module, node, launch) ? "the strands' state is gathered" : NULL;
    case OP_IF:
        return operand(node, 0)->variance != UNIFORM && !ends_loop(node)
                   ? arena_format("a branch diverges in %s, so each side runs under a mask", excerpt(node->span))
                   : NULL;
    case OP_LOOP:
        return node->is_masked ? arena_format("a loop diverges in %s, so lanes wait for the last", excerpt(node->span))
                               : NULL;
    case OP_REDUCE:
        return span_holds(launch->span, node->span)
                   ? NULL
                   : arena_format("%s shares its pass over the data", excerpt(node->span));
    case OP_APPEND:
    case OP_BLANK:
        return arena_format("%s stores a sequence in each lane", excerpt(node->span));
    default:
        return NULL;
    }
}

static const char *describe_on_host(const Explainer *explainer, const Node *node)
{
    switch (node->op) {
    case OP_LOOP:
        return contains_op(node, OP_LAUNCH) ? "a loop starts kernels, one turn after another"
                                            : "a loop runs on one thread";
    case OP_SORTED:
    case OP_ORDER:
        return explainer->module->uses_mpi ? "the runtime sorts, across the ranks" : "the runtime sorts, in parallel";
    case OP_PREFIX_SUMS:
        return "the runtime makes running sums, in parallel";
    case OP_LOAD_FILE:
        return "a file is read";
    case OP_SAVE_FILE:
        return "a file is written";
    case OP_SPLIT:
        return !explainer->module->uses_mpi || !node->operands.count ? NULL
               : node->attributes.integer
                   ? "each block of the input runs on one rank"
                   : "the blocks are not dealt out, since they print, load, or use strings or meshes";
    case OP_MESH_CALL:
        return explainer->module->uses_mpi ? "meshes are not distributed, so every rank holds all of this one" : NULL;
    case OP_INDEX_STRANDS:
        return "the runtime sorts the strands by position, for their queries";
    case OP_PROBES:
        return describe_probes(node);
    default:
        FOR_NODES (launch,
                   is_pure(node->op) && op_info[node->op].cost >= NOTABLE_COST ? explainer->launches : NO_VALUES)
            if (span_holds(launch->span, node->span) && !span_holds(node->span, launch->span))
                return arena_format("%s is the same in all lanes, so it is computed beforehand", excerpt(node->span));
        return NULL;
    }
}

static void explain_node(Explainer *explainer, const Node *node)
{
    const Node *launch = node->parent ? enclosing(node->parent, OP_LAUNCH) : NULL;
    const char *text = launch ? describe_in_lanes(explainer->module, node, launch) : describe_on_host(explainer, node);
    if (node->op == OP_LAUNCH)
        explain_launch(explainer, node);
    else if (text && launch)
        note(&explainer->report, node->span, "kernel %d: %s", kernel_number(explainer, launch), text);
    else if (text)
        note(&explainer->report, node->span, "host: %s", text);
    if (launch && node->op == OP_PROBES && node->attributes.integer != SKIP_NOT_ASKED)
        note(&explainer->report, node->span, "kernel %d: %s", kernel_number(explainer, launch),
             describe_skipping(node));
}

static void collect_node(Node *node, void *context)
{
    Explainer *explainer = context;
    if (enclosing(node->parent, OP_SCOUT) || enclosing(node->parent, OP_LEAP))
        return;
    PUSH(explainer->nodes, node);
    if (node->op == OP_LAUNCH)
        PUSH(explainer->launches, node);
    if (is_stored(node))
        *table_slot(&explainer->stored, &node->span, sizeof node->span) = node;
}

/* What is left of a value that is no longer stored shows where its elements are made. */
static void explain_removal(Node *old, void *context)
{
    Explainer *explainer = context;
    bool is_made_by_loop = old->op == OP_COLLECT || (old->op == OP_APPEND && enclosing(old->parent, OP_LOOP));
    if (!is_made_by_loop || table_find(&explainer->stored, &old->span, sizeof old->span))
        return;
    const Node *reader = NULL;
    FOR_NODES (node, explainer->nodes) {
        const Node *launch =
            node->parent && span_holds(old->span, node->span) ? enclosing(node->parent, OP_LAUNCH) : NULL;
        /* Its span is then that of a library call, with kernels of its own. */
        if (launch && span_holds(old->span, launch->span))
            return;
        reader = reader ? reader : launch;
    }
    if (reader)
        note(&explainer->report, old->span, "kernel %d: %s is fused in, and never stored",
             kernel_number(explainer, reader), excerpt(old->span));
    else
        note(&explainer->report, old->span, "%s is never stored", excerpt(old->span));
}

void explain_module(FILE *out, const Module *lowered, const Module *module)
{
    Explainer explainer = {.module = module};
    visit_module(module, collect_node, &explainer);
    FOR_NODES (node, explainer.nodes)
        explain_node(&explainer, node);
    visit_module(lowered, explain_removal, &explainer);
    print_report(out, &explainer.report);
}
