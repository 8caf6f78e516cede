/* Skips empty space, where a loop probes a scalar image. The loop first leaps over turns that can do nothing. Then a
 * SCOUT before each probe tests whether any value in the range of the samples there would have the same effect. A lane
 * for which that holds takes one such value in place of the probe, and the rest of the turn stays as it was.
 *
 * This comes after `contract`, so that the tests see the roundings that the program has, and add none to it. */
#include "ir/counters.h"
#include "ir/passes/leaps.h"
#include "ir/passes/passes.h"
#include "ir/passes/sensitivity.h"

enum { FEWEST_TURNS = 16 };

/* What is known of a loop that has been entered. */
typedef struct {
    bool leaps;
    Values probes; /* those so far */
} Loop;

static const Node *loop_in_lanes(const Node *probes)
{
    const Node *loop = enclosing(probes->parent, OP_LOOP), *procedure = enclosing(probes->parent, OP_PROCEDURE);
    const Node *body = procedure ? procedure : enclosing(probes->parent, OP_LAUNCH);
    return loop && body && is_within(loop, body) ? loop : NULL;
}

static bool is_short(const Node *loop)
{
    Counter counter = find_counter(loop);
    return counter.index && is_constant(counter.first) && is_constant(counter.last) &&
           (uint64_t)counter.last->attributes.integer - (uint64_t)counter.first->attributes.integer < FEWEST_TURNS;
}

/* SKIP_DONE if nothing speaks against trying. */
static Skipping first_objection(const Module *module, const Node *probes)
{

    const Node *loop = loop_in_lanes(probes);
    if (!loop || operand(probes, 0)->type->dimension == 1)
        return SKIP_NOT_ASKED;
    if (module->target != TARGET_CPU)
        return SKIP_ON_DEVICE;
    if (!has_ranges(probes))
        return SKIP_NOT_SCALAR;
    return is_short(loop) ? SKIP_SHORT_LOOP : SKIP_DONE;
}

/* Gives whether the lane needs the probes, and their stand-ins. A scout that is not used goes with the dead code. */
static Values build_scout(Rewriter *r, const Node *probes, int support, Skipping *verdict)
{
    Builder *b = r->builder;
    Node *scout = open_construct(b, OP_SCOUT, type_void, NO_VALUES, INTEGER(support));
    enter_region(b, scout, (Types){0});
    Values stand_ins = {0};
    Node *is_needed = test_probes(r, probes, &stand_ins);
    build_exit(b, scout, values_join(VALUES(is_needed), stand_ins));
    Values results = close_construct(b, scout);
    *verdict = judge_test(scout);
    return results;
}

static Values copy_probes(Rewriter *r, const Node *probes, Skipping verdict)
{
    Attributes attributes = probes->attributes;
    attributes.integer = verdict;
    return build_many(r->builder, OP_PROBES, value_types(probes->results), images_of_all(r, probes->operands),
                      attributes);
}

/* As a gradient does that is taken where the value has passed a test. */
static bool repeats_earlier(const Loop *loop, const Node *probes)
{
    FOR_NODES (earlier, loop->probes)
        if (values_equal(earlier->operands, probes->operands))
            return true;
    return false;
}

static Values guard_probes(Rewriter *r, Node *probes)
{
    Builder *b = r->builder;
    Skipping verdict = first_objection(b->module, probes);
    if (verdict != SKIP_DONE)
        return copy_probes(r, probes, verdict);
    Loop *loop = map_get(r->context, loop_in_lanes(probes));
    if (repeats_earlier(loop, probes))
        return copy_probes(r, probes, SKIP_NOT_ASKED);
    PUSH(loop->probes, probes);

    /* A linear probe costs little more than a scout. */
    int support = ((const Kernel *)((const Bundle *)probes->attributes.data)->items[0].data)->support;
    Values scouted = loop->leaps && support == 1 ? NO_VALUES : build_scout(r, probes, support, &verdict);
    if (!scouted.count || verdict != SKIP_DONE)
        return copy_probes(r, probes, loop->leaps ? SKIP_BY_LEAPS : verdict);
    Node *guard = open_construct(b, OP_IF, type_void, VALUES(scouted.items[0]), NO_ATTRIBUTES);
    enter_region(b, guard, (Types){0});
    build_exit(b, guard, copy_probes(r, probes, loop->leaps ? SKIP_BY_LEAPS : SKIP_DONE));
    enter_region(b, guard, (Types){0});
    build_exit(b, guard, values_slice(scouted, 1, probes->results.count));
    return close_construct(b, guard);
}

typedef struct {
    const Module *module;
    const Node *loop;
} Search;

static bool is_skippable_probe(const Node *node, const void *context)
{
    const Search *search = context;
    return node->op == OP_PROBES && loop_in_lanes(node) == search->loop &&
           first_objection(search->module, node) == SKIP_DONE;
}

static void enter_loop(Rewriter *r, const Node *old)
{
    Loop *loop = NEW(Loop);
    map_put(r->context, old, loop);
    loop->leaps = find_node(old, is_skippable_probe, &(Search){r->builder->module, old}) && build_leaps(r, old);
}

static bool skip_in(Rewriter *r, Node *node)
{
    const Node *owner = node->parent->owner;
    if (owner->op == OP_LOOP && !map_get(r->context, owner))
        enter_loop(r, owner);
    if (node->op == OP_PROBES)
        deal_images(r, node->results, guard_probes(r, node));
    return node->op == OP_PROBES;
}

static void note_candidate(Node *node, void *has_any)
{
    *(bool *)has_any |= node->op == OP_PROBES && loop_in_lanes(node);
}

void skip_probes(Module *module)
{
    bool has_any = false;
    visit_module(module, note_candidate, &has_any);
    if (!has_any)
        return;
    rewrite_module(module, (Rewriter){.rule = skip_in, .context = &(NodeMap){0}}, false);
    hoist(module);
}
