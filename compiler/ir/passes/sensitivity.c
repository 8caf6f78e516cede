/* Follows a loop's turn to its end, with estimates in place of values. A lane needs a probe unless each branch that it
 * then comes to, each effect that it has, and all that it takes out of the turn is settled. It needs a whole turn
 * unless it also has no effect, and stays in the loop.
 *
 * A test runs ahead of the code that it follows, so it has no effects and cannot fault. It has both sides of a branch,
 * and a bool for whether the lane takes each. */
#include "ir/passes/sensitivity.h"

enum { DEAR = 100, DEAR_IN_A_LOOP = 30 };

typedef struct {
    Node *is_taken;
    bool is_vague;  /* a branch on the way could not be computed ahead, so that only says that it may be */
    bool is_tested; /* a branch on the way depends on a probe */
} Path;

/* A path, and what it brings to the end of a construct, or to a loop's next turn. */
typedef struct {
    Path path;
    Estimate *values;
} Arrival;

typedef LIST(Arrival) Arrivals;

typedef struct {
    Rewriter *rewriter;
    Builder *builder;
    const Node *loop;
    NodeMap estimates;
    NodeMap arrivals; /* by construct, and for an inner loop's next turn by its REPEAT */
    NodeMap exits;    /* those that it has come to */
    Node *is_needed;
    bool leaps;     /* the turn may not run at all */
    bool can_spare; /* some path ends with values that may be settled */
} Walk;

static Estimate unknown(const Walk *w)
{
    return exact_estimate(w->builder, NULL);
}

/* What the walk has not come by lies before its start. */
static Estimate estimate_of(const Walk *w, Node *value)
{
    const Estimate *known = map_get(&w->estimates, value);
    if (known)
        return *known;
    return is_constant(value) || value->is_live ? exact_estimate(w->builder, image_of(w->rewriter, value)) : unknown(w);
}

static Estimate *estimates_of(const Walk *w, Values values)
{
    Estimate *estimates = NEW_ARRAY(Estimate, values.count + 1);
    for (int i = 0; i < values.count; i++)
        estimates[i] = estimate_of(w, values.items[i]);
    return estimates;
}

static void set_estimate(Walk *w, const Node *value, Estimate estimate)
{
    map_put(&w->estimates, value, arena_copy(&estimate, sizeof estimate));
}

static void set_estimates(Walk *w, Values values, const Estimate *estimates)
{
    for (int i = 0; i < values.count; i++)
        set_estimate(w, values.items[i], estimates[i]);
}

static Node *are_settled(const Walk *w, Values values)
{
    Node *all = constant_bool(true);
    FOR_NODES (value, values)
        all = both(w->builder, all, estimate_of(w, value).is_settled);
    return all;
}

static void need_on(Walk *w, Node *lanes)
{
    w->is_needed = either(w->builder, w->is_needed, lanes);
}

static void require_settled(Walk *w, Path path, Values values)
{
    need_on(w, both(w->builder, path.is_taken, opposite(w->builder, are_settled(w, values))));
}

static void arrive(Walk *w, const Node *place, Path path, Estimate *values)
{
    if (!map_get(&w->arrivals, place))
        map_put(&w->arrivals, place, NEW(Arrivals));
    Arrivals *arrivals = map_get(&w->arrivals, place);
    PUSH(*arrivals, (Arrival){path, values});
}

/* The paths that have come to a place, as one. `like` has the types of what they bring. */
static Arrival join(Walk *w, const Node *place, Values like)
{
    const Arrivals *arrivals = map_get(&w->arrivals, place);
    Arrival joined = {{.is_taken = constant_bool(false)}, NEW_ARRAY(Estimate, like.count + 1)};
    for (int i = 0; i < like.count; i++)
        joined.values[i] = unknown(w);
    for (int a = 0; arrivals && a < arrivals->count; a++) {
        Arrival next = arrivals->items[a];
        Estimate is_next = exact_estimate(w->builder, next.path.is_vague ? NULL : next.path.is_taken);
        for (int i = 0; i < like.count; i++)
            joined.values[i] =
                a ? estimate_select(w->builder, like.items[i]->type, is_next, next.values[i], joined.values[i])
                  : next.values[i];
        joined.path = (Path){either(w->builder, joined.path.is_taken, next.path.is_taken),
                             joined.path.is_vague || next.path.is_vague, joined.path.is_tested || next.path.is_tested};
    }
    return joined;
}

static Path leave_construct(Walk *w, const Node *construct, Path entry)
{
    Arrival joined = join(w, construct, construct->results);
    set_estimates(w, construct->results, joined.values);
    return has_escape(construct) || is_number(joined.path.is_taken, 0) ? joined.path : entry;
}

static void follow(Walk *w, const Region *region, int first, Path path);

static Path follow_branches(Walk *w, const Node *node, Path path)
{
    Builder *b = w->builder;
    Estimate condition = estimate_of(w, operand(node, 0));
    require_settled(w, path, node->operands);
    for (int side = 0; side < 2; side++) {
        Node *enters = !condition.guess ? constant_bool(true) : side ? opposite(b, condition.guess) : condition.guess;
        follow(w, node->regions[side], 0,
               (Path){both(b, path.is_taken, enters), path.is_vague || !condition.guess,
                      path.is_tested || condition.is_probed});
    }
    return leave_construct(w, node, path);
}

/* Inner loops. */

static Values packed(Walk *w, Values like, const Estimate *estimates)
{
    Values all = VALUES(w->is_needed);
    for (int i = 0; i < like.count; i++) {
        Estimate e = with_guess(w->builder, estimates[i], like.items[i]->type);
        all = values_join(all, VALUES(e.is_settled, e.guess, e.low, e.high, e.is_bounded));
    }
    return all;
}

static void unpack(Walk *w, Values old, Values all, bool is_probed)
{
    Node *const *next = all.items;
    w->is_needed = *next++;
    FOR_NODES (value, old) {
        set_estimate(
            w, value,
            (Estimate){next[0], next[1], next[2], next[3], next[4], .can_vanish = true, .is_probed = is_probed});
        next += 5;
    }
}

static bool is_dear(const Node *node, const void *unused)
{
    (void)unused;
    return op_info[node->op].cost >= DEAR_IN_A_LOOP || is_handle(node->type);
}

static bool is_worth_running(const Walk *w, const Node *loop)
{
    bool is_unfit = has_escape(loop) || !loop_repeat(loop) || !loop->exits.count || find_node(loop, is_dear, NULL);
    FOR_NODES (value, values_join(loop->operands, loop->results))
        is_unfit |= is_handle(value->type);
    return !is_unfit && (w->leaps || !is_number(are_settled(w, values_join(loop->operands, captured_values(loop))), 1));
}

/* The test has a loop of its own, as for a search of a transfer function's knots. It takes the program's turns until
 * something is unsettled, so it ends if the program does. */
static void run_loop(Walk *w, const Node *old, Path path)
{
    Builder *b = w->builder;
    bool is_probed = false;
    FOR_NODES (input, values_join(old->operands, captured_values(old)))
        is_probed |= estimate_of(w, input).is_probed;
    Values parameters = old->regions[0]->parameters, first = packed(w, parameters, estimates_of(w, old->operands));
    Node *loop = open_construct(b, OP_LOOP, type_void, first, NO_ATTRIBUTES);
    unpack(w, parameters, enter_region(b, loop, value_types(first)), false);
    follow(w, old->regions[0], 0, (Path){.is_taken = path.is_taken});
    Arrival again = join(w, loop_repeat(old), parameters), ended = join(w, old, old->results);
    if (again.path.is_vague || ended.path.is_vague)
        need_on(w, path.is_taken);

    Node *is_over = either(b, w->is_needed, opposite(b, again.path.is_taken));
    Values results = packed(w, old->results, ended.values), next = packed(w, parameters, again.values);
    exit_if(b, is_over, loop, results);
    build_repeat(b, next);
    unpack(w, old->results, close_construct(b, loop), is_probed);
}

typedef struct {
    Walk *walk;
    const Node *construct;
    Path path;
} Escapes;

static void note_escape(Node *node, void *context)
{
    const Escapes *escapes = context;
    const Node *target = node->target;
    if (!target || target == escapes->construct || is_within(target, escapes->construct))
        return;
    Estimate *values = NEW_ARRAY(Estimate, node->operands.count + 1);
    for (int i = 0; i < node->operands.count; i++)
        values[i] = unknown(escapes->walk);
    arrive(escapes->walk, target, escapes->path, values);
}

/* What gets settled values does the same for all, whatever that is. */
static Path pass_over(Walk *w, const Node *node, Path path)
{
    require_settled(w, path, values_join(node->operands, captured_values(node)));
    if (w->leaps && node->op != OP_CLEAR_SCRATCH)
        need_on(w, path.is_taken);
    FOR_NODES (value, values_join(VALUES((Node *)node), node->results))
        set_estimate(w, value, unknown(w));
    path.is_vague |= has_escape(node);
    visit_nodes(node, note_escape, &(Escapes){w, node, path});
    return path;
}

/* Single ops. */

static Node *is_index(Builder *b, Node *index, Node *length)
{
    return both(b, binary(b, OP_LESS_EQUAL, constant_number(b, index->type, 0), index),
                binary(b, OP_LESS, index, cast(b, index->type, length)));
}

/* An index that the program has not yet checked gives 0. */
static Node *guess_element(Walk *w, const Node *load, const Type *type, int component)
{
    Builder *b = w->builder;
    Node *index = estimate_of(w, operand(load, 1)).guess;
    if (!index || is_within(operand(load, 0), w->loop) || is_handle(type))
        return NULL;
    Node *sequence = image_of(w->rewriter, operand(load, 0));
    Node *length = build(b, OP_LENGTH, index->type, VALUES(sequence), NO_ATTRIBUTES);
    Node *guard = open_construct(b, OP_IF, type_void, VALUES(is_index(b, index, length)), NO_ATTRIBUTES);
    enter_region(b, guard, (Types){0});
    build_exit(b, guard,
               VALUES(build(b, OP_ELEMENT, type, VALUES(sequence, index), (Attributes){.component = component})));
    enter_region(b, guard, (Types){0});
    build_exit(b, guard, VALUES(constant_number(b, type, 0)));
    return close_construct(b, guard).items[0];
}

/* A check that fails stops a leap, so that the turn runs and reports it. */
static void follow_check(Walk *w, const Node *check, Path path)
{
    Builder *b = w->builder;
    Estimate checked = estimate_of(w, operand(check, 0));
    Node *x = checked.guess, *limit = estimate_of(w, operand(check, check->operands.count - 1)).guess;
    require_settled(w, path, check->operands);
    set_estimate(w, check, checked);
    if (!w->leaps)
        return;
    Node *passes = !x || !limit                  ? constant_bool(false)
                   : check->op == OP_REQUIRE     ? x
                   : check->op == OP_CHECK_INDEX ? is_index(b, x, limit)
                                                 : opposite(b, binary(b, OP_EQUAL, x, constant_number(b, x->type, 0)));
    need_on(w, both(b, path.is_taken, opposite(b, passes)));
}

bool has_ranges(const Node *probes)
{
    return operand(probes, 0)->type->dimension > 1 && operand(probes, 0)->type->element == type_real;
}

static void bound_probes(Walk *w, const Node *probes)
{
    Builder *b = w->builder;
    const Bundle *bundle = probes->attributes.data;
    int dimension = probes->operands.count - 1;
    Values lows = {0}, highs = {0};
    Node *is_placed = constant_bool(true);
    FOR_NODES (index, values_slice(probes->operands, 1, dimension)) {
        Estimate place = estimate_of(w, index);
        PUSH(lows, place.low);
        PUSH(highs, place.high);
        is_placed = is_uncertain(place) || !place.guess ? both(b, is_placed, place.is_bounded) : is_placed;
    }
    Values operands = values_join(VALUES(image_of(w->rewriter, operand(probes, 0))), values_join(lows, highs));
    Values range = build_many(b, OP_RANGE, value_types(VALUES(operands.items[1], operands.items[1])), operands,
                              INTEGER(((const Kernel *)bundle->items[0].data)->support));
    for (int i = 0; i < bundle->count; i++) {
        Estimate member = estimate_probe(b, &bundle->items[i], dimension, range.items[0], range.items[1]);
        member.is_bounded = both(b, member.is_bounded, is_placed);
        /* One look at a zero is hardly worth its cost, but a leap through zeros is. */
        member.can_vanish = w->leaps;
        set_estimate(w, probes->results.items[i], member);
    }
}

static void bound_lookups(Walk *w, const Node *probes)
{
    const Bundle *bundle = probes->attributes.data;
    Estimate index = estimate_of(w, operand(probes, 1));
    for (int i = 0; i < bundle->count; i++)
        set_estimate(w, probes->results.items[i],
                     estimate_lookup(w->builder, &bundle->items[i], image_of(w->rewriter, operand(probes, 0)), index));
}

static void follow_op(Walk *w, Node *node, Path path)
{
    Builder *b = w->builder;
    if (node->op == OP_CHECK_INDEX || node->op == OP_CHECK_DIVISOR || node->op == OP_REQUIRE) {
        follow_check(w, node, path);
    } else if (node->op == OP_PROBES && w->leaps && has_ranges(node) && !is_number(are_settled(w, node->operands), 1)) {
        bound_probes(w, node);
    } else if (node->op == OP_PROBES && node->operands.count == 2 && estimate_of(w, operand(node, 1)).is_probed) {
        bound_lookups(w, node);
    } else if (node->op == OP_ELEMENT) {
        Node *guess = guess_element(w, node, node->type, node->attributes.component);
        set_estimate(w, node, estimate_from_guess(b, are_settled(w, node->operands), guess));
    } else if (node->op == OP_ELEMENTS || (is_pure(node->op) && node->results.count)) {
        const Bundle *bundle = node->attributes.data;
        for (int i = 0; i < node->results.count; i++) {
            Node *guess =
                node->op == OP_ELEMENTS ? guess_element(w, node, type_real, bundle->items[i].component) : NULL;
            set_estimate(w, node->results.items[i], estimate_from_guess(b, are_settled(w, node->operands), guess));
        }
    } else if (is_pure(node->op)) {
        set_estimate(w, node, estimate_op(b, node, estimates_of(w, node->operands)));
    } else {
        pass_over(w, node, path);
    }
}

static void follow_exit(Walk *w, const Node *exit, Path path)
{
    bool stays = is_within(exit->target, w->loop);
    map_put(&w->exits, exit, w);
    w->can_spare |= !stays && !is_number(are_settled(w, exit->operands), 0);
    if (stays || (w->leaps && exit->op == OP_REPEAT))
        arrive(w, exit->op == OP_REPEAT ? exit : exit->target, path, estimates_of(w, exit->operands));
    else if (w->leaps)
        need_on(w, path.is_taken);
    else
        require_settled(w, path, exit->operands);
}

static void follow(Walk *w, const Region *region, int first, Path path)
{
    FOR_NODES (node, values_slice(region->nodes, first, region->nodes.count - first)) {
        if (!node->is_live || is_number(path.is_taken, 0))
            continue;
        /* Skipping one probe is not worth estimating what a test of it guards, if that is as dear. */
        if (path.is_tested && op_info[node->op].cost >= DEAR) {
            need_on(w, path.is_taken);
            return;
        }
        if (node->target) {
            follow_exit(w, node, path);
        } else if (node->op == OP_IF) {
            path = follow_branches(w, node, path);
        } else if (node->op == OP_BLOCK) {
            follow(w, node->regions[0], 0, path);
            path = leave_construct(w, node, path);
        } else if (node->op == OP_LOOP && is_worth_running(w, node)) {
            run_loop(w, node, path);
        } else if (op_has(node->op, CONSTRUCT)) {
            path = pass_over(w, node, path);
        } else {
            follow_op(w, node, path);
        }
    }
}

Node *test_probes(Rewriter *rewriter, const Node *probes, Values *stand_ins)
{
    Walk walk = {rewriter, rewriter->builder, enclosing(probes->parent, OP_LOOP), .is_needed = constant_bool(false)};
    bound_probes(&walk, probes);
    FOR_NODES (result, probes->results)
        PUSH(*stand_ins, estimate_of(&walk, result).guess);
    Path path = {.is_taken = constant_bool(true)};
    for (const Node *place = probes; place != walk.loop; place = place->parent->owner) {
        follow(&walk, place->parent, values_find(place->parent->nodes, place) + 1, path);
        if (place->parent->owner != walk.loop)
            path = leave_construct(&walk, place->parent->owner, path);
    }
    return walk.can_spare ? walk.is_needed : constant_bool(true);
}

Turn estimate_turn(Rewriter *rewriter, const Node *loop, const Estimate *parameters)
{
    Walk walk = {rewriter, rewriter->builder, loop, .is_needed = constant_bool(false), .leaps = true};
    set_estimates(&walk, loop->regions[0]->parameters, parameters);
    follow(&walk, loop->regions[0], 0, (Path){.is_taken = constant_bool(true)});
    return (Turn){walk.is_needed, join(&walk, loop_repeat(loop), loop->regions[0]->parameters).values, walk.exits};
}
