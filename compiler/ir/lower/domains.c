/* What iterators run over, and the loops that do so in order. */
#include "ir/lower/lowering.h"

static Axis axis_below(Lowering *l, Node *length)
{
    return (Axis){integer(l, 0), binary(l->builder, OP_SUBTRACT, length, integer(l, 1))};
}

Domain stored_domain(Lowering *l, Node *sequence)
{
    if (is_mesh_domain(sequence->type))
        return mesh_domain(l, sequence);
    Domain domain = {.kind = sequence->type->kind == TYPE_FIXED ? DOMAIN_FIXED : DOMAIN_STORED,
                     .element = sequence->type->element,
                     .source = sequence};
    PUSH(domain.axes, axis_below(l, length_of(l, sequence)));
    return domain;
}

Domain slot_domain(Lowering *l)
{
    Domain domain = {.kind = DOMAIN_SLOTS, .element = type_strand(l->program->strand->name)};
    PUSH(domain.axes, axis_below(l, build(l->builder, OP_STRAND_FACT, type_int, NO_VALUES, INTEGER(FACT_SLOTS))));
    return domain;
}

bool is_domain(const Expr *expr)
{
    static const Builtin domains[] = {BUILTIN_RANGE, BUILTIN_VOXELS, BUILTIN_SAMPLES,
                                      BUILTIN_TASKS, BUILTIN_LANES,  BUILTIN_SHARE};
    for (int i = 0; i < COUNT_OF(domains); i++)
        if (is_builtin(expr, domains[i]))
            return true;
    return false;
}

const Expr *without_widening(const Expr *sequence)
{
    bool is_plain =
        sequence->kind == EXPR_CONVERT && sequence->operands.items[0]->type->element == sequence->type->element;
    return is_plain ? sequence->operands.items[0] : sequence;
}

/* Cuts along the slowest axis. */
static Domain share_of(Lowering *l, Domain domain, Node *part, Node *parts)
{
    Builder *b = l->builder;
    domain.axes.items = arena_copy(domain.axes.items, sizeof(Axis) * (size_t)domain.axes.count);
    Axis *axis = &domain.axes.items[domain.axes.count - 1];
    Node *ends[2];
    for (int i = 0; i < 2; i++) {
        Node *before =
            binary(b, OP_MULTIPLY, axis_extent(l, *axis), cast(b, type_long, binary(b, OP_ADD, part, integer(l, i))));
        ends[i] =
            binary(b, OP_ADD, axis->first, cast(b, type_int, binary(b, OP_DIVIDE, before, cast(b, type_long, parts))));
    }
    *axis = (Axis){ends[0], binary(b, OP_SUBTRACT, ends[1], integer(l, 1))};
    return domain;
}

Domain lower_domain(Lowering *l, const Expr *sequence)
{
    sequence = without_widening(sequence);
    if (!is_domain(sequence))
        return domain_of_value(l, lower_expression(l, sequence));
    Expr *const *operands = sequence->operands.items;
    Builtin builtin = sequence->builtin;
    if (builtin == BUILTIN_LANES || builtin == BUILTIN_SHARE) {
        Domain whole = lower_domain(l, operands[0]);
        return builtin == BUILTIN_LANES
                   ? whole
                   : share_of(l, whole, lower_expression(l, operands[1]), lower_expression(l, operands[2]));
    }

    /* A filter that makes the image must see all of its own input. */
    InputBlock *block = l->block;
    l->block = builtin == BUILTIN_RANGE ? block : NULL;
    Node *first = lower_expression(l, operands[0]);
    l->block = block;
    int d = builtin == BUILTIN_RANGE || builtin == BUILTIN_TASKS ? 0 : first->type->dimension, count = d ? d : 1;
    Domain domain = {
        .kind = DOMAIN_RANGE, .element = sequence->type->element, .axes = {NEW_ARRAY(Axis, count), count, count}};
    if (!d) {
        domain.axes.items[0] =
            builtin == BUILTIN_TASKS ? axis_below(l, first) : (Axis){first, lower_expression(l, operands[1])};
        return domain;
    }
    domain.kind = builtin == BUILTIN_VOXELS ? DOMAIN_VOXELS : DOMAIN_SAMPLES;
    domain.source = first;
    for (int a = 0; a < d; a++)
        domain.axes.items[a] = visible_axis(l, first, a, axis_below(l, element_of_fixed(l, image_size(l, first), a)));
    return domain;
}

Node *domain_length(Lowering *l, const Domain *domain)
{
    if (domain->kind == DOMAIN_MESH)
        return mesh_domain_length(l, domain->source);
    Axis axis = domain->axes.items[0];
    bool is_whole = domain->kind == DOMAIN_STORED && is_number(axis.first, 0) && axis.last->op == OP_SUBTRACT;
    return is_whole ? operand(axis.last, 0) : convert_value(l, type_int, axes_extent(l, domain->axes));
}

static Node *stored_element(Lowering *l, Node *sequence, Node *index)
{
    return build(l->builder, l->written.count ? OP_PEEK : OP_ELEMENT, sequence->type->element, VALUES(sequence, index),
                 NO_ATTRIBUTES);
}

/* Groups are held as their keys, where their members start, and all their members. */
static Node *group_at(Lowering *l, Node *groups, Node *index)
{
    Builder *b = l->builder;
    const Member *members = groups->type->element->members;
    Node *key = stored_element(l, part(l, type_sequence(members[0].type), groups, 0), index);
    Node *starts = part(l, members[1].type, groups, 1), *all = part(l, members[1].type, groups, 2);
    Node *start = stored_element(l, starts, index),
         *end = stored_element(l, starts, binary(b, OP_ADD, index, integer(l, 1)));
    Node *own = build(b, OP_SLICE, all->type, VALUES(all, start, binary(b, OP_SUBTRACT, end, start)), NO_ATTRIBUTES);
    return aggregate(l, groups->type->element, VALUES(key, own));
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
        return (has_handles(domain->element) ? group_at : stored_element)(l, domain->source, indices.items[0]);
    case DOMAIN_FIXED:
        return build(b, OP_PICK, domain->element, VALUES(indices.items[0], domain->source), NO_ATTRIBUTES);
    case DOMAIN_MESH:
        return mesh_element(l, domain, indices);
    case DOMAIN_MAPPED:
        return mapped_element(l, domain, indices);
    default:
        return cast(b, domain->element, indices.items[0]);
    }
}

Node *numbered_element(Lowering *l, const Domain *domain, Node *number)
{
    /* These spare the divisions by the sizes. */
    if (domain->kind == DOMAIN_MESH)
        return numbered_mesh_element(l, domain->source, number);
    if (domain->kind == DOMAIN_SAMPLES && is_number(domain->axes.items[domain->axes.count - 1].first, 0))
        return build(l->builder, OP_NTH_SAMPLE, domain->element, VALUES(domain->source, number), NO_ATTRIBUTES);
    return domain_element(l, domain, indices_at(l, domain->axes, number));
}

Node *checked_element(Lowering *l, const Domain *domain, Node *number)
{
    return numbered_element(l, domain, checked_index(l, number, domain_length(l, domain)));
}

Domains iterator_domains(Lowering *l, const Expr *comprehension, int count)
{
    Domains domains = {NEW_ARRAY(Domain, count), count, count};
    for (int i = 0; i < count; i++)
        domains.items[i] = lower_domain(l, comprehension->iterators.items[i].domain);
    return domains;
}

void bind_iterators(Lowering *l, const Expr *comprehension, Values elements)
{
    for (int i = 0; i < elements.count; i++)
        bind_variable(l, comprehension->iterators.items[i].variable, elements.items[i]);
}

Axes axes_of(Domains domains)
{
    Axes axes = {NEW_ARRAY(Axis, MAX_DIMENSION), 0, MAX_DIMENSION};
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

void iterate_domain(Lowering *l, const Domain *domain, const Consumer *consumer)
{
    iterate_axes(l, domain, domain->axes.count, NO_VALUES, consumer);
}

void iterate_carrying(Lowering *l, Node *sequence, Take *take, void *context, Cell *carried)
{
    iterate_value(l, sequence, &(Consumer){take, context, {&carried, 1, 1}});
}

Iterable lower_iterable(Lowering *l, const Expr *sequence)
{
    sequence = without_widening(sequence);
    return is_domain(sequence) ? (Iterable){.domain = lower_domain(l, sequence)}
                               : (Iterable){.value = lower_expression(l, sequence)};
}

void iterate(Lowering *l, const Iterable *iterable, const Consumer *consumer)
{
    if (iterable->domain.axes.items)
        iterate_domain(l, &iterable->domain, consumer);
    else
        iterate_value(l, iterable->value, consumer);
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
        Iterable iterable = lower_iterable(l, comprehension->iterators.items[first].domain);
        iterate(l, &iterable, &(Consumer){take_clause, &clause, consumer->carried});
    } else if (operands.count > 1) {
        Scope test = begin_if(l, lower_expression(l, operands.items[1]), consumer->carried);
        consumer->take(l, lower_expression(l, operands.items[0]), consumer->context);
        end_if(l, &test);
    } else {
        consumer->take(l, lower_expression(l, operands.items[0]), consumer->context);
    }
}
