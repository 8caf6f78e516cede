#include "ir/reach.h"
#include "ir/advice.h"
#include "ir/counters.h"
#include "ir/footprints.h"
#include "ir/node_map.h"
#include <string.h>

enum { MOST_STEPS = 400, MOST_READS = 64, DEEPEST = 64 };

typedef struct {
    const Module *module;
    const Node *launch;
    Reach reach;
    NodeMap steps; /* from a node to its step */
    int depth;

    const Node *input;
    int input_number;
    bool is_whole;
} Tracer;

static int add_step(Tracer *t, const char *kind, int bits, int a, int b)
{
    for (int i = 0; i < t->reach.steps.count; i++) {
        const Step *step = &t->reach.steps.items[i];
        if (step->bits == bits && step->a == a && step->b == b && strcmp(step->kind, kind) == 0)
            return i;
    }
    if (t->reach.steps.count == MOST_STEPS)
        return ANY_STEP;
    PUSH(t->reach.steps, (Step){.kind = kind, .bits = bits, .a = a, .b = b});
    return t->reach.steps.count - 1;
}

static int combine(Tracer *t, const char *kind, const Type *type, int a, int b)
{
    bool limits = strcmp(kind, "MIN") == 0 || strcmp(kind, "MAX") == 0;
    if (limits ? a == ANY_STEP && b == ANY_STEP : a == ANY_STEP || b == ANY_STEP)
        return ANY_STEP;
    int number = add_step(t, kind, type == type_real ? 0 : integer_bits(t->module, type), a, b);
    Step *steps = t->reach.steps.items;
    if (number != ANY_STEP) {
        steps[number].follows_element = steps[a].follows_element || steps[b].follows_element;
        steps[number].is_declared |= steps[a].is_declared || steps[b].is_declared;
    }
    return number;
}

static int value_step(Tracer *t, const Node *node, const Node *other)
{
    int number = 0;
    while (number < t->reach.values.count &&
           (t->reach.values.items[number].node != node || t->reach.values.items[number].other != other))
        number++;
    if (number == t->reach.values.count)
        PUSH(t->reach.values, (StepValue){node, other});
    return add_step(t, "VALUE", 0, number, 0);
}

static int step_of(Tracer *t, const Node *node);

static int parameter_step(Tracer *t, const Node *node)
{
    const Node *owner = node->parent->owner;
    if (owner == t->launch) {
        int number = add_step(t, "ELEMENT", 0, (int)node->attributes.integer, 0);
        t->reach.steps.items[number].follows_element = number != ANY_STEP;
        return number;
    }
    Counter counter = owner->op == OP_LOOP ? find_counter(owner) : (Counter){0};
    return node == counter.index ? combine(t, "EITHER", node->type, step_of(t, counter.first), step_of(t, counter.last))
                                 : ANY_STEP;
}

static int result_step(Tracer *t, const Node *node)
{
    const Node *construct = operand(node, 0);
    int all = -1;
    FOR_NODES (exit, construct->op == OP_IF || construct->op == OP_BLOCK ? construct->exits : NO_VALUES) {
        int given = step_of(t, operand(exit, (int)node->attributes.integer));
        all = all < 0 ? given : combine(t, "EITHER", node->type, all, given);
    }
    return all < 0 ? ANY_STEP : all;
}

static int unary_step(Tracer *t, const char *kind, const Node *node)
{
    int x = step_of(t, operand(node, 0));
    return combine(t, kind, node->type, x, x);
}

static int binary_step(Tracer *t, const char *kind, const Node *node, int first)
{
    int x = step_of(t, operand(node, first));
    return combine(t, kind, node->type, x, step_of(t, operand(node, first + 1)));
}

static int inner_step(Tracer *t, const Node *node)
{
    static const char *const binaries[OP_COUNT] = {
        [OP_ADD] = "ADD",       [OP_SUBTRACT] = "SUBTRACT", [OP_MULTIPLY] = "MULTIPLY",
        [OP_DIVIDE] = "DIVIDE", [OP_MIN] = "MIN",           [OP_MAX] = "MAX"};
    int first;
    switch (node->op) {
    case OP_PARAMETER:
        return parameter_step(t, node);
    case OP_RESULT:
        return result_step(t, node);
    case OP_CHECK_INDEX:
    case OP_CHECK_DIVISOR:
        return step_of(t, operand(node, 0));
    case OP_SELECT:
        return binary_step(t, "EITHER", node, 1);
    case OP_FMA:
        first = binary_step(t, "MULTIPLY", node, 0);
        return combine(t, "ADD", node->type, first, step_of(t, operand(node, 2)));
    case OP_NEGATE:
        first = value_step(t, constant(type_int, NO_ATTRIBUTES), NULL);
        return combine(t, "SUBTRACT", node->type, first, step_of(t, operand(node, 0)));
    case OP_ABS:
        return unary_step(t, "ABS", node);
    case OP_CONVERT:
        return unary_step(t, operand(node, 0)->type == type_real ? "ROUND" : "CONVERT", node);
    case OP_FLOOR:
    case OP_CEIL:
    case OP_ROUND:
    case OP_TRUNC:
        return unary_step(t, "ROUND", node);
    default:
        return binaries[node->op] ? binary_step(t, binaries[node->op], node, 0) : ANY_STEP;
    }
}

static int step_of(Tracer *t, const Node *node)
{
    if (!is_number_type(node->type) || t->depth == DEEPEST)
        return ANY_STEP;
    if (is_constant(node) || !is_within(node, t->launch))
        return value_step(t, node, NULL);
    int *known = map_get(&t->steps, node);
    if (!known) {
        known = NEW(int);
        t->depth++;
        *known = inner_step(t, node);
        t->depth--;
        map_put(&t->steps, node, known);
    }
    return *known;
}

static int halo_step(Tracer *t, const Node *halo, int axis)
{
    int least = step_of(t, halo_limit(halo, axis, 0));
    int number = combine(t, "EITHER", type_long, least, step_of(t, halo_limit(halo, axis, 1)));
    if (!is_surely_of(halo, t->input))
        number = combine(t, "PROVIDED", type_long, number, value_step(t, t->input, halo_input(halo)));
    t->reach.steps.items[number].is_declared = number != ANY_STEP;
    return number;
}

static bool is_bounded(const Tracer *t, const Read *read, int dimension)
{
    const char *kind = t->reach.steps.items[read->steps[dimension - 1]].kind;
    return read->steps[dimension - 1] != ANY_STEP && strcmp(kind, "MIN") != 0 && strcmp(kind, "MAX") != 0;
}

/* A halo's limits are of samples, and a probe's taps may pass them by one. */
static Read read_of(Tracer *t, const Node *node)
{
    int dimension = node->operands.count - 1;
    Read read = {t->input_number, 0, {0}};
    const Bundle *probes = node->op == OP_PROBES ? node->attributes.data : NULL;
    for (int i = 0; probes && i < probes->count; i++) {
        int support = ((const Kernel *)probes->items[i].data)->support;
        read.support = support > read.support ? support : read.support;
    }
    for (int axis = 0; axis < dimension; axis++)
        read.steps[axis] = step_of(t, operand(node, 1 + axis));
    Values halos = halos_at(node);
    if (!halos.count || is_bounded(t, &read, dimension))
        return read;
    const Node *halo = halos.items[0];
    FOR_NODES (other, halos)
        halo = is_surely_of(other, t->input) && !is_surely_of(halo, t->input) ? other : halo;
    for (int axis = 0; axis < dimension; axis++)
        read.steps[axis] = halo_step(t, halo, axis);
    read.support = !probes ? 0 : halo->attributes.integer == ADVICE_NEAR ? read.support + 1 : 2;
    return read;
}

/* Whether it takes an input and reads none of its elements. */
static bool reads_nothing(const Node *node)
{
    return node->op == OP_ADVICE || node->op == OP_LENGTH || node->op == OP_PREFETCH || node->op == OP_RANGE;
}

static void note_read(Node *node, void *context)
{
    Tracer *t = context;
    if (t->is_whole || values_find(node->operands, t->input) < 0 || reads_nothing(node))
        return;
    t->is_whole = node->op != OP_SAMPLE && node->op != OP_PROBES && node->op != OP_ELEMENT && node->op != OP_ELEMENTS;
    if (t->is_whole)
        return;
    Read read = read_of(t, node);
    t->is_whole = read.steps[node->operands.count - 2] == ANY_STEP || t->reach.reads.count == MOST_READS;
    for (int i = 0; i < t->reach.reads.count; i++)
        if (memcmp(&t->reach.reads.items[i], &read, sizeof read) == 0)
            return;
    PUSH(t->reach.reads, read);
}

Reach find_reach(const Module *module, const Node *launch, Values inputs)
{
    Tracer t = {.module = module, .launch = launch};
    add_step(&t, "ANY", 0, 0, 0);
    for (int i = 0; i < inputs.count; i++) {
        if (inputs.items[i]->type->kind == TYPE_IMAGE && find_footprint(launch, inputs.items[i]).is_bounded)
            continue;
        Reach before = t.reach;
        t = (Tracer){module, launch, t.reach, .input = inputs.items[i], .input_number = i};
        visit_nodes(launch, note_read, &t);
        if (t.is_whole) {
            t.reach.steps.count = before.steps.count;
            t.reach.values.count = before.values.count;
            t.reach.reads.count = before.reads.count;
        }
    }
    return t.reach;
}

static void note_inputs(Node *node, void *used)
{
    FOR_NODES (value, node->op == OP_ADVICE ? NO_VALUES : node->operands)
        if (is_handle(value->type))
            map_put(used, value, value);
}

Values launch_inputs(const Node *launch)
{
    NodeMap used = {0};
    visit_nodes(launch, note_inputs, &used);
    Values captured = captured_values(launch), images = {0}, sequences = {0};
    FOR_NODES (value, captured) {
        Values *list = value->type->kind == TYPE_IMAGE ? &images : &sequences;
        if (map_get(&used, value))
            PUSH(*list, value);
    }
    return values_join(images, sequences);
}

const char *why_whole(const Node *launch)
{
    return contains_op(launch, OP_PRINT)   ? "prints"
           : contains_op(launch, OP_QUERY) ? "makes queries"
           : contains_op(launch, OP_BIRTH) ? "gives birth"
                                           : NULL;
}
