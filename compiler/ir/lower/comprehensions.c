/* Comprehensions and reductions: launches on the host, and loops in a lane. */
#include "ir/lower/lowering.h"
#include <math.h>

enum { SHORTEST_LAUNCH = 17 };

static Expr *spare_variable(const Lowering *l, int which, const Type *type)
{
    Variable *variable = NEW(Variable);
    *variable = (Variable){.kind = VARIABLE_LOCAL, .index = l->program->variable_count + which, .type = type};
    Expr *use = NEW(Expr);
    *use = (Expr){.kind = EXPR_VARIABLE, .type = type, .variable = variable};
    return use;
}

/* Any other sequence s is { x | x in s }. */
static const Expr *as_comprehension(const Lowering *l, const Expr *sequence)
{
    if (sequence->kind == EXPR_CONVERT && sequence->operands.items[0]->type->element == sequence->type->element)
        sequence = sequence->operands.items[0];
    if (sequence->kind == EXPR_COMPREHENSION)
        return sequence;
    Expr *element = spare_variable(l, 0, sequence->type->element), *comprehension = NEW(Expr);
    *comprehension = (Expr){.kind = EXPR_COMPREHENSION, .type = type_sequence(element->type)};
    PUSH(comprehension->operands, element);
    PUSH(comprehension->iterators, (Iterator){(Variable *)element->variable, (Expr *)sequence, false});
    return comprehension;
}

/* How many of the first iterators a launch can run over. */
static int parallel_iterators(const Lowering *l, const Expr *comprehension)
{
    Iterators iterators = comprehension->iterators;
    const Type *first = iterators.items[0].domain->type;
    if (l->in_lane || (iterators.count == 1 && first->kind == TYPE_FIXED && first->length < SHORTEST_LAUNCH))
        return 0;
    int count = 1;
    while (count < iterators.count && !iterators.items[count].is_dependent)
        count++;
    return count;
}

static void bind_iterators(Lowering *l, const Expr *comprehension, Values elements)
{
    for (int i = 0; i < elements.count; i++)
        bind_variable(l, comprehension->iterators.items[i].variable, elements.items[i]);
}

static Node *shape_image(Lowering *l, const Type *type, Node *samples, Domains domains)
{
    if (domains.items[0].kind == DOMAIN_VOXELS)
        return build(l->builder, OP_IMAGE_LIKE, type, VALUES(samples, domains.items[0].source), NO_ATTRIBUTES);
    Axes axes = axes_of(domains);
    Values operands = VALUES(samples);
    for (int a = 0; a < axes.count; a++)
        PUSH(operands, axis_extent(l, axes.items[a]));
    for (int a = 0; a < axes.count; a++)
        PUSH(operands, axes.items[a].first);
    return build(l->builder, OP_IMAGE_SHAPED, type, operands, NO_ATTRIBUTES);
}

/* Only an image may have 2^31 elements. A longer sequence gets an axis that no launch accepts. */
static void limit_length(Lowering *l, Axes axes)
{
    Builder *b = l->builder;
    Node *fits = binary(b, OP_LESS_EQUAL, axes_extent(l, axes), constant_integer(b, type_long, INT32_MAX));
    Axis *slowest = &axes.items[axes.count - 1];
    *slowest =
        (Axis){choose(b, fits, slowest->first, integer(l, -1)), choose(b, fits, slowest->last, integer(l, INT32_MAX))};
}

static Node *collect_in_parallel(Lowering *l, const Expr *comprehension)
{
    int count = comprehension->iterators.count;
    Domains domains = {NEW_ARRAY(Domain, count), count, count};
    for (int i = 0; i < count; i++)
        domains.items[i] = lower_domain(l, comprehension->iterators.items[i].domain);
    bool is_image = comprehension->type->kind == TYPE_IMAGE;
    Axes axes = axes_of(domains);
    if (!is_image && axes.count > 1)
        limit_length(l, axes);

    Launch launch = begin_launch(l, axes, false);
    bind_iterators(l, comprehension, domain_elements(l, domains, launch.indices));
    Node *element = lower_expression(l, comprehension->operands.items[0]);
    Node *collect = build(l->builder, OP_COLLECT, type_sequence(element->type), VALUES(element), NO_ATTRIBUTES);
    Node *sequence = end_launch(l, &launch, VALUES(collect)).items[0];
    return is_image ? shape_image(l, comprehension->type, sequence, domains) : sequence;
}

static void append_element(Lowering *l, Node *element, void *context)
{
    Cell *sequence = context;
    sequence->value = append_to(l, sequence->value, element);
}

Node *lower_comprehension(Lowering *l, const Expr *expr)
{
    const Expr *comprehension = as_comprehension(l, expr);
    if (parallel_iterators(l, comprehension) == comprehension->iterators.count && comprehension->operands.count == 1)
        return collect_in_parallel(l, comprehension);
    if (expr->type->kind == TYPE_IMAGE)
        return cannot_lower(l, expr->type,
                            "a strand, worker or field cannot make an image; make it in a global or in main");
    Cell sequence = {.value = filled(l, expr->type, 0)};
    Consumer consumer = {append_element, &sequence, {0}};
    add_cell(&consumer.carried, &sequence);
    iterate_clauses(l, comprehension, 0, &consumer);
    return sequence.value;
}

/* A running total, and the count of its terms. Bools count as ints. */
typedef struct {
    Combine combine;
    Node *centre; /* if not NULL, the terms are squared distances from it */
    Cell total, count;
} Totals;

static void accumulate(Lowering *l, Node *term, void *context)
{
    static const Op ops[] = {
        [COMBINE_SUM] = OP_ADD, [COMBINE_PRODUCT] = OP_MULTIPLY, [COMBINE_MIN] = OP_MIN, [COMBINE_MAX] = OP_MAX};
    Builder *b = l->builder;
    Totals *totals = context;
    if (totals->centre) {
        Node *distance = binary(b, OP_SUBTRACT, term, totals->centre);
        term = binary(b, OP_MULTIPLY, distance, distance);
    }
    Node *total = totals->total.value;
    totals->total.value = binary(b, ops[totals->combine], total, cast(b, total->type, term));
    totals->count.value = binary(b, OP_ADD, totals->count.value, constant_integer(b, type_long, 1));
}

static Node *identity_of(Lowering *l, Combine combine, const Type *type, double zero)
{
    if (combine == COMBINE_SUM || combine == COMBINE_PRODUCT)
        return filled(l, type, combine == COMBINE_SUM ? zero : 1);
    if (type == type_real)
        return constant_real(l->builder, combine == COMBINE_MIN ? INFINITY : -INFINITY);
    int64_t greatest = integer_bits(l->module, type) == 64 ? INT64_MAX : INT32_MAX;
    return constant_integer(l->builder, type, combine == COMBINE_MIN ? greatest : -greatest - 1);
}

static void total_in_parallel(Lowering *l, const Expr *comprehension, int parallel, const Consumer *consumer)
{
    Builder *b = l->builder;
    Totals *totals = consumer->context;
    Domains domains = {0};
    StrandSet set;
    /* Strands are read where they lie, unless text would show that order. */
    bool over_slots =
        parallel == 1 && is_strand_set(comprehension->iterators.items[0].domain, &set) && !prints(comprehension);
    for (int i = 0; i < parallel; i++)
        PUSH(domains, over_slots ? slot_domain(l, set) : lower_domain(l, comprehension->iterators.items[i].domain));

    Launch launch = begin_launch(l, axes_of(domains), over_slots);
    Values elements = domain_elements(l, domains, launch.indices);
    bind_iterators(l, comprehension, elements);
    Scope test =
        begin_if(l, over_slots ? is_member(l, elements.items[0], set) : constant_bool(true), consumer->carried);
    iterate_clauses(l, comprehension, parallel, consumer);
    end_if(l, &test);
    Node *total = build(b, OP_REDUCE, totals->total.value->type, VALUES(totals->total.value), INTEGER(totals->combine));
    Node *count = build(b, OP_REDUCE, type_long, VALUES(totals->count.value), INTEGER(COMBINE_SUM));
    Values results = end_launch(l, &launch, VALUES(total, count));
    totals->total.value = results.items[0];
    totals->count.value = results.items[1];
}

static Totals total_of(Lowering *l, const Expr *sequence, Combine combine, Node *centre)
{
    const Expr *comprehension = as_comprehension(l, sequence);
    const Type *type = sequence->type->element == type_bool ? type_int : sequence->type->element;
    int parallel = parallel_iterators(l, comprehension);
    /* Adding to -0 folds away, and a launch's own sum starts from 0. */
    Totals totals = {combine,
                     centre,
                     {.value = identity_of(l, combine, type, parallel ? -0.0 : 0.0)},
                     {.value = constant_integer(l->builder, type_long, 0)}};
    Consumer consumer = {accumulate, &totals, {0}};
    add_cell(&consumer.carried, &totals.total);
    add_cell(&consumer.carried, &totals.count);
    if (parallel)
        total_in_parallel(l, comprehension, parallel, &consumer);
    else
        iterate_clauses(l, comprehension, 0, &consumer);
    return totals;
}

static Node *mean_of(Lowering *l, const Expr *sequence, Node *centre)
{
    Totals totals = total_of(l, sequence, COMBINE_SUM, centre);
    return binary(l->builder, OP_DIVIDE, totals.total.value, cast(l->builder, type_real, totals.count.value));
}

/* Two passes keep a small spread about a large mean. Elements that print are stored, to be made only once. */
static Node *variance_of(Lowering *l, const Expr *sequence)
{
    if (prints(sequence)) {
        Expr *stored = spare_variable(l, 1, sequence->type);
        bind_variable(l, stored->variable, lower_expression(l, sequence));
        sequence = stored;
    }
    return mean_of(l, sequence, mean_of(l, sequence, NULL));
}

Node *lower_reduction(Lowering *l, const Expr *expr)
{
    static const Combine combines[] = {
        [REDUCE_ALL] = COMBINE_MIN,         [REDUCE_EXISTS] = COMBINE_MAX, [REDUCE_SUM] = COMBINE_SUM,
        [REDUCE_PRODUCT] = COMBINE_PRODUCT, [REDUCE_MIN] = COMBINE_MIN,    [REDUCE_MAX] = COMBINE_MAX,
    };
    const Expr *sequence = expr->operands.items[0];
    if (expr->reduction == REDUCE_MEAN)
        return mean_of(l, sequence, NULL);
    if (expr->reduction == REDUCE_VARIANCE)
        return variance_of(l, sequence);
    Node *total = total_of(l, sequence, combines[expr->reduction], NULL).total.value;
    return expr->type == type_bool ? binary(l->builder, OP_LESS, integer(l, 0), total) : total;
}
