/* Reductions: launches on the host, and loops in a lane. */
#include "ir/lower/lowering.h"
#include <math.h>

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
    sequence = without_widening(sequence);
    if (sequence->kind == EXPR_COMPREHENSION)
        return sequence;
    Expr *element = spare_variable(l, 0, sequence->type->element), *comprehension = NEW(Expr);
    *comprehension = (Expr){.kind = EXPR_COMPREHENSION, .type = type_sequence(element->type)};
    PUSH(comprehension->operands, element);
    PUSH(comprehension->iterators, (Iterator){(Variable *)element->variable, (Expr *)sequence, false});
    return comprehension;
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
    if (scalar_type(type) == type_real)
        return filled(l, type, combine == COMBINE_MIN ? INFINITY : -INFINITY);
    int64_t greatest = integer_bits(l->module, scalar_type(type)) == 64 ? INT64_MAX : INT32_MAX;
    Values leaves = {0};
    for (int i = 0; i < leaf_count(type); i++)
        PUSH(leaves,
             constant_integer(l->builder, scalar_type(type), combine == COMBINE_MIN ? greatest : -greatest - 1));
    return aggregate(l, type, leaves);
}

static void total_in_parallel(Lowering *l, const Expr *sequence, const Expr *comprehension, int parallel,
                              const Consumer *consumer)
{
    Builder *b = l->builder;
    Totals *totals = consumer->context;
    StrandSet set;
    /* Strands are read where they lie, unless text would show that order. */
    bool over_slots =
        parallel == 1 && is_strand_set(comprehension->iterators.items[0].domain, &set) && !prints(comprehension);
    Domain slots = over_slots ? slot_domain(l) : (Domain){0};
    Domains domains = over_slots ? (Domains){&slots, 1, 1} : iterator_domains(l, comprehension, parallel);

    Launch launch = begin_launch(l, axes_of(domains), (Attributes){.over_strands = over_slots});
    advise(l, sequence, &launch, axes_of(domains));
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
        total_in_parallel(l, sequence, comprehension, parallel, &consumer);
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
