/* What iterators run over, and the loops that do so in order. */
#include "ir/lower/lowering.h"

static Axis axis_below(Lowering *l, Node *length)
{
    return (Axis){integer(l, 0), binary(l->builder, OP_SUBTRACT, length, integer(l, 1))};
}

Domain stored_domain(Lowering *l, Node *sequence)
{
    Domain domain = {.kind = sequence->type->kind == TYPE_FIXED ? DOMAIN_FIXED : DOMAIN_STORED,
                     .element = sequence->type->element,
                     .source = sequence};
    PUSH(domain.axes, axis_below(l, length_of(l, sequence)));
    return domain;
}

Domain slot_domain(Lowering *l, StrandSet set)
{
    Domain domain = {.kind = DOMAIN_SLOTS, .element = type_strand(l->program->strand->name), .set = set};
    PUSH(domain.axes, axis_below(l, build(l->builder, OP_STRAND_FACT, type_int, NO_VALUES, INTEGER(FACT_SLOTS))));
    return domain;
}

Domain lower_domain(Lowering *l, const Expr *sequence)
{
    Domain domain = {.element = sequence->type->element};
    if (sequence->kind == EXPR_CONVERT && sequence->operands.items[0]->type->element == domain.element)
        return lower_domain(l, sequence->operands.items[0]);
    if (sequence->kind == EXPR_CALL && returned_expression(sequence->function)) {
        Span outer = enter_span(l, sequence->span);
        bind_all(l, sequence->function->parameters, lower_expressions(l, sequence->operands));
        domain = lower_domain(l, returned_expression(sequence->function));
        l->builder->span = outer;
        return domain;
    }
    Builtin builtin = sequence->builtin;
    if (sequence->kind != EXPR_BUILTIN ||
        (builtin != BUILTIN_RANGE && builtin != BUILTIN_VOXELS && builtin != BUILTIN_SAMPLES))
        return stored_domain(l, lower_expression(l, sequence));

    Values operands = lower_expressions(l, sequence->operands);
    if (builtin == BUILTIN_RANGE) {
        domain.kind = DOMAIN_RANGE;
        PUSH(domain.axes, (Axis){operands.items[0], operands.items[1]});
        return domain;
    }
    domain.kind = builtin == BUILTIN_VOXELS ? DOMAIN_VOXELS : DOMAIN_SAMPLES;
    domain.source = operands.items[0];
    int d = domain.source->type->dimension;
    domain.axes = (Axes){NEW_ARRAY(Axis, d), d, d};
    for (int a = 0; a < d; a++)
        domain.axes.items[a] = axis_below(l, element_of_fixed(l, image_size(l, domain.source), a));
    return domain;
}

Node *domain_element(Lowering *l, const Domain *domain, Values indices)
{
    Builder *b = l->builder;
    switch (domain->kind) {
    case DOMAIN_VOXELS:
        return aggregate(l, domain->element, indices);
    case DOMAIN_SAMPLES:
        return build(b, OP_SAMPLE, domain->element, values_join(VALUES(domain->source), indices), NO_ATTRIBUTES);
    case DOMAIN_STORED:
        return build(b, OP_ELEMENT, domain->element, VALUES(domain->source, indices.items[0]), NO_ATTRIBUTES);
    case DOMAIN_FIXED:
        return build(b, OP_PICK, domain->element, VALUES(indices.items[0], domain->source), NO_ATTRIBUTES);
    default:
        return cast(b, domain->element, indices.items[0]);
    }
}

Axes axes_of(Domains domains)
{
    Axes axes = {0};
    for (int i = domains.count - 1; i >= 0; i--)
        for (int a = 0; a < domains.items[i].axes.count; a++)
            PUSH(axes, domains.items[i].axes.items[a]);
    return axes;
}

Values domain_elements(Lowering *l, Domains domains, Values indices)
{
    Values elements = {0};
    int first = indices.count;
    for (int i = 0; i < domains.count; i++) {
        int count = domains.items[i].axes.count;
        first -= count;
        PUSH(elements, domain_element(l, &domains.items[i], values_slice(indices, first, count)));
    }
    return elements;
}

/* Loops over the first `remaining` axes. `indices` has those of the others. */
static void iterate_axes(Lowering *l, const Domain *domain, int remaining, Values indices, const Consumer *consumer)
{
    /* The test is made before the step, which may wrap. */
    Builder *b = l->builder;
    Axis axis = domain->axes.items[remaining - 1];
    Values counters = VALUES(axis.first, binary(b, OP_LESS, axis.last, axis.first));
    Scope loop = begin_loop(l, consumer->carried, &counters);
    Node *index = counters.items[0];
    leave_if(l, counters.items[1], &loop);
    indices = values_join(VALUES(index), indices);
    if (remaining > 1)
        iterate_axes(l, domain, remaining - 1, indices, consumer);
    else
        consumer->take(l, domain_element(l, domain, indices), consumer->context);
    end_loop(l, &loop,
             b->is_reachable ? VALUES(binary(b, OP_ADD, index, integer(l, 1)), binary(b, OP_EQUAL, index, axis.last))
                             : NO_VALUES);
}

void iterate_stored(Lowering *l, Node *sequence, Take *take, void *context, Cell *carried)
{
    Domain domain = stored_domain(l, sequence);
    iterate_axes(l, &domain, 1, NO_VALUES, &(Consumer){take, context, {&carried, 1, 1}});
}

void iterate(Lowering *l, const Expr *sequence, const Consumer *consumer)
{
    /* Making elements one at a time must not be seen, by the order of text or by what the consumer assigns. */
    if (sequence->kind == EXPR_COMPREHENSION && l->in_lane && !prints(sequence) &&
        !reads_cells(l, sequence, consumer->carried)) {
        iterate_clauses(l, sequence, 0, consumer);
    } else {
        Domain domain = lower_domain(l, sequence);
        iterate_axes(l, &domain, domain.axes.count, NO_VALUES, consumer);
    }
}

typedef struct {
    const Expr *comprehension;
    int iterator;
    const Consumer *consumer;
} Clause;

static void take_clause(Lowering *l, Node *element, void *context)
{
    const Clause *clause = context;
    bind_variable(l, clause->comprehension->iterators.items[clause->iterator].variable, element);
    iterate_clauses(l, clause->comprehension, clause->iterator + 1, clause->consumer);
}

void iterate_clauses(Lowering *l, const Expr *comprehension, int first, const Consumer *consumer)
{
    Exprs operands = comprehension->operands;
    if (first < comprehension->iterators.count) {
        Clause clause = {comprehension, first, consumer};
        iterate(l, comprehension->iterators.items[first].domain, &(Consumer){take_clause, &clause, consumer->carried});
    } else if (operands.count > 1) {
        Scope test = begin_if(l, lower_expression(l, operands.items[1]), consumer->carried);
        consumer->take(l, lower_expression(l, operands.items[0]), consumer->context);
        end_if(l, &test);
    } else {
        consumer->take(l, lower_expression(l, operands.items[0]), consumer->context);
    }
}
