/* A stepper is a parameter to which each idle turn adds the same. A LEAP tests one turn with the steppers anywhere on
 * their way through the next several, and if no lane can do anything there, the steppers alone take those turns. They
 * still add step by step, and so get the bits that they would have had.
 *
 * Every other parameter must stay as it is, unless each turn makes it afresh, as it does the previous sample of a ray.
 * A leap then stops short of its last turn, which runs and brings that up to date. */
#include "ir/passes/leaps.h"
#include "ir/passes/sensitivity.h"
#include <float.h>

enum { LARGEST_TEST = 1200, LARGEST_WHOLE_STEP = 1 << 16, DEEPEST_STEP = 3 };

/* A loop's parameters, by what its idle turns are taken to do with them. */
typedef struct {
    const Node *loop;
    Values steppers, steps, others;
    Estimate *estimates; /* of all */
} Plan;

static void measure(Node *node, void *size)
{
    *(int *)size += node->is_live;
}

static bool is_used_range(const Node *node, const void *unused)
{
    (void)unused;
    return node->op == OP_RANGE && node->results.items[1]->is_live;
}

Skipping judge_test(Node *test)
{
    int size = 0;
    mark_live(test);
    visit_nodes(test, measure, &size);
    bool has_range = find_node(test, is_used_range, NULL);
    return !has_range ? SKIP_ALWAYS_NEEDED : size > LARGEST_TEST ? SKIP_LARGE_TEST : SKIP_DONE;
}

static Node *next_of(const Node *loop, const Node *parameter)
{
    return operand(loop_repeat(loop), (int)parameter->attributes.integer);
}

/* What `next` adds to a parameter, or NULL. With `branches`, it need only do so on some way through those. */
static Node *step_in(const Node *loop, const Node *next, const Node *parameter, int branches)
{
    if (next->op == OP_RESULT && is_within(next, loop) && branches > 0)
        FOR_NODES (exit, operand(next, 0)->exits) {
            Node *step = step_in(loop, operand(exit, (int)next->attributes.integer), parameter, branches - 1);
            if (step)
                return step;
        }
    if (!parameter->is_live || next->op != OP_ADD || values_find(next->operands, parameter) < 0)
        return NULL;
    Node *step = operand(next, operand(next, 0) == parameter);
    if (step->type == type_real)
        return is_within(step, loop) ? NULL : step;
    int64_t whole = step->attributes.integer;
    return is_constant(step) && whole > -LARGEST_WHOLE_STEP && whole < LARGEST_WHOLE_STEP ? step : NULL;
}

/* All that a stepper is at the start of so many turns. */
static Estimate estimate_way(Builder *b, Node *start, Node *step, Node *turns)
{
    Node *steps = cast(b, start->type, binary(b, OP_SUBTRACT, turns, constant_integer(b, type_int, 1)));
    Node *end = binary(b, OP_ADD, start, binary(b, OP_MULTIPLY, steps, step));
    Estimate way = {.is_settled = constant_bool(false), .guess = start};
    if (start->type != type_real) {
        way.low = step->attributes.integer < 0 ? end : start;
        way.high = step->attributes.integer < 0 ? start : end;
        way.is_bounded = binary(b, OP_LESS_EQUAL, way.low, way.high);
        return way;
    }
    Node *rounding = constant_real(b, b->module->use_double ? DBL_EPSILON : FLT_EPSILON);
    Node *size = binary(b, OP_ADD, unary(b, OP_ABS, start), unary(b, OP_ABS, end));
    Node *drift = binary(b, OP_MULTIPLY, size, binary(b, OP_MULTIPLY, cast(b, type_real, turns), rounding));
    way.low = binary(b, OP_SUBTRACT, binary(b, OP_MIN, start, end), drift);
    way.high = binary(b, OP_ADD, binary(b, OP_MAX, start, end), drift);
    way.is_bounded = is_finite(b, binary(b, OP_SUBTRACT, way.high, way.low));
    return way;
}

/* It has the form that find_counter knows. */
static Values advance(Builder *b, Values starts, Values steps, Node *turns)
{
    Node *one = constant_integer(b, type_int, 1);
    Values first = values_join(VALUES(binary(b, OP_LESS, turns, one), one), starts);
    Node *loop = open_construct(b, OP_LOOP, type_void, first, NO_ATTRIBUTES);
    Values now = enter_region(b, loop, value_types(first)), steppers = values_slice(now, 2, starts.count);
    exit_if(b, now.items[0], loop, steppers);
    Values next = VALUES(binary(b, OP_EQUAL, now.items[1], turns), binary(b, OP_ADD, now.items[1], one));
    for (int i = 0; i < steppers.count; i++)
        PUSH(next, binary(b, OP_ADD, steppers.items[i], steps.items[i]));
    build_repeat(b, next);
    return close_construct(b, loop);
}

/* Parameters that are made afresh. */

static bool follows_from(const Node *loop, Node *value, Values parameters, NodeMap *seen)
{
    if (!is_within(value, loop) || map_get(seen, value))
        return false;
    map_put(seen, value, value);
    Values inputs = value->operands;
    if (value->op == OP_RESULT && operand(value, 0)->op != OP_LOOP && operand(value, 0)->exits.count) {
        inputs = NO_VALUES;
        FOR_NODES (exit, operand(value, 0)->exits)
            PUSH(inputs, operand(exit, (int)value->attributes.integer));
    } else if (op_has(value->op, CONSTRUCT)) {
        inputs = values_join(inputs, captured_values(value));
    }
    FOR_NODES (input, inputs)
        if (follows_from(loop, input, parameters, seen))
            return true;
    return values_find(parameters, value) >= 0;
}

/* Whether each way of an idle turn gives the parameter itself, or what owes nothing to any of `others`. */
static bool is_fresh(const Node *loop, const Turn *turn, Node *value, const Node *parameter, Values others,
                     NodeMap *fresh)
{
    if (value == parameter || map_get(fresh, value))
        return true;
    const Node *construct = value->op == OP_RESULT && is_within(value, loop) ? operand(value, 0) : NULL;
    if (!construct || (construct->op != OP_IF && construct->op != OP_BLOCK))
        return !follows_from(loop, value, others, &(NodeMap){0});
    FOR_NODES (exit, construct->exits)
        if (map_get(&turn->exits, exit) &&
            !is_fresh(loop, turn, operand(exit, (int)value->attributes.integer), parameter, others, fresh))
            return false;
    map_put(fresh, value, value);
    return true;
}

/* Those of `candidates` that are made afresh from none of `sources`, or if there are none, not from themselves. */
static Values fresh_among(const Node *loop, const Turn *turn, Values candidates, Values sources)
{
    Values fresh = {0};
    FOR_NODES (parameter, candidates) {
        Node *next = next_of(loop, parameter);
        if (parameter->type == type_real &&
            is_fresh(loop, turn, next, parameter, sources.count ? sources : VALUES(parameter), &(NodeMap){0}))
            PUSH(fresh, parameter);
    }
    return fresh;
}

/* Reciprocals tell the zeros apart. */
static Node *is_kept(Builder *b, Estimate next, Node *present)
{
    if (next.guess == present)
        return next.is_settled;
    if (!next.guess || is_handle(present->type))
        return constant_bool(false);
    Node *is_same = both(b, next.is_settled, binary(b, OP_EQUAL, next.guess, present));
    if (present->type != type_real)
        return is_same;
    Node *one = constant_real(b, 1);
    return both(b, is_same,
                binary(b, OP_EQUAL, binary(b, OP_DIVIDE, one, next.guess), binary(b, OP_DIVIDE, one, present)));
}

static Estimate *entry(Estimate *estimates, const Node *parameter)
{
    return &estimates[parameter->attributes.integer];
}

/* Gives how many of the turns can be leapt over. The plan has the steppers' ways, and the others as they are. */
static Node *test_turns(Rewriter *r, const Plan *plan, Node *turns)
{
    Builder *b = r->builder;
    Turn turn = estimate_turn(r, plan->loop, plan->estimates);
    Values fresh = fresh_among(plan->loop, &turn, plan->others, NO_VALUES);
    fresh = fresh_among(plan->loop, &turn, fresh, fresh);
    bool changes = false;
    FOR_NODES (parameter, fresh) {
        Estimate *present = entry(plan->estimates, parameter), next = *entry(turn.next, parameter);
        Node *stays = is_kept(b, next, present->guess);
        /* It is what it is now, or what some turn has made it. */
        *present = estimate_select(b, type_real, estimate_from_guess(b, stays, constant_bool(true)), *present, next);
        present->is_probed = false;
        changes |= !is_number(stays, 1);
    }
    if (changes)
        turn = estimate_turn(r, plan->loop, plan->estimates);

    Node *is_blocked = turn.acts, *none = constant_integer(b, type_int, 0);
    FOR_NODES (parameter, plan->others)
        if (values_find(fresh, parameter) < 0)
            is_blocked =
                either(b, is_blocked, opposite(b, is_kept(b, *entry(turn.next, parameter), image_of(r, parameter))));
    /* A stepper must step on every path that the test lets through. */
    for (int i = 0; i < plan->steppers.count; i++) {
        const Node *stepper = plan->steppers.items[i];
        Estimate next = *entry(turn.next, stepper);
        if (next.is_invented ||
            next.guess != binary(b, OP_ADD, entry(plan->estimates, stepper)->guess, plan->steps.items[i]))
            return none;
    }
    return choose(b, build(b, OP_IN_ANY_LANE, type_bool, VALUES(is_blocked), NO_ATTRIBUTES), none,
                  binary(b, OP_SUBTRACT, turns, constant_integer(b, type_int, changes)));
}

static Plan make_plan(Rewriter *r, const Node *loop, int branches)
{
    Plan plan = {loop, .estimates = NEW_ARRAY(Estimate, loop->operands.count + 1)};
    FOR_NODES (parameter, loop_repeat(loop) ? loop->regions[0]->parameters : NO_VALUES) {
        *entry(plan.estimates, parameter) =
            exact_estimate(r->builder, parameter->is_live ? image_of(r, parameter) : NULL);
        Node *step = step_in(loop, next_of(loop, parameter), parameter, branches);
        if (step) {
            PUSH(plan.steppers, parameter);
            PUSH(plan.steps, image_of(r, step));
        } else if (parameter->is_live) {
            PUSH(plan.others, parameter);
        }
    }
    return plan;
}

static bool try_plan(Rewriter *r, const Plan *plan)
{
    Builder *b = r->builder;
    Values first = images_of_all(r, plan->steppers), zero = VALUES(constant_integer(b, type_int, 0));
    Node *leaps = open_construct(b, OP_LOOP, type_void, first, NO_ATTRIBUTES);
    Values now = enter_region(b, leaps, value_types(first));
    Node *leap = open_construct(b, OP_LEAP, type_void, NO_VALUES, NO_ATTRIBUTES);
    Node *tried = enter_region(b, leap, value_types(zero)).items[0];
    for (int i = 0; i < now.count; i++)
        *entry(plan->estimates, plan->steppers.items[i]) = estimate_way(b, now.items[i], plan->steps.items[i], tried);
    build_exit(b, leap, VALUES(test_turns(r, plan, tried)));
    Node *turns = close_construct(b, leap).items[0];
    exit_if(b, binary(b, OP_EQUAL, turns, zero.items[0]), leaps, now);
    build_repeat(b, advance(b, now, plan->steps, turns));
    Values after = close_construct(b, leaps);

    /* If nothing uses the leaps, they go with the dead code. */
    if (judge_test(leap) != SKIP_DONE)
        return false;
    deal_images(r, plan->steppers, after);
    return true;
}

/* What steps in only some branches may be the ray itself, or a count of what it hits. */
bool build_leaps(Rewriter *rewriter, const Node *loop)
{
    Plan bold = make_plan(rewriter, loop, DEEPEST_STEP), plain = make_plan(rewriter, loop, 0);
    return (bold.steppers.count > plain.steppers.count && try_plan(rewriter, &bold)) ||
           (plain.steppers.count && try_plan(rewriter, &plain));
}
