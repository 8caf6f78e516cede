/* How code sees other strands: queries, sets, counts and `q.name`. */
#include "ir/lower/strands.h"
#include <math.h>

enum { SHORTEST_VECTOR_LOAD = 4 };

typedef struct {
    Exprs queries;
    bool is_local;
} Findings;

static void note_query(const Expr *expr, void *context)
{
    if (expr->kind == EXPR_BUILTIN && expr->builtin >= BUILTIN_SPHERE && expr->builtin <= BUILTIN_ELLIPSOID)
        PUSH(((Findings *)context)->queries, (Expr *)expr);
}

/* Finds what the host cannot evaluate ahead of the kernel, or what could fault if it did. */
static void note_local(const Expr *expr, void *context)
{
    bool is_global = expr->kind == EXPR_VARIABLE && expr->variable->kind <= VARIABLE_GLOBAL;
    bool is_arithmetic = expr->kind == EXPR_BUILTIN && expr->builtin <= BUILTIN_FMOD && expr->type->kind == TYPE_TENSOR;
    bool is_plain = expr->kind == EXPR_LITERAL || expr->kind == EXPR_CONVERT || expr->kind == EXPR_AGGREGATE;
    ((Findings *)context)->is_local |= !is_global && !is_arithmetic && !is_plain;
}

/* The largest radius or half width, or NaN if only the kernel can tell. */
static Node *reach_of(Lowering *l, Exprs queries)
{
    Node *reach = constant_real(l->builder, 0);
    for (int i = 0; i < queries.count; i++) {
        const Expr *query = queries.items[i], *measure = query->operands.items[query->operands.count - 1];
        Findings findings = {.is_local = query->builtin == BUILTIN_ELLIPSOID};
        survey_expression(&(Survey){.expression = note_local, .context = &findings}, measure);
        if (findings.is_local)
            return constant_real(l->builder, NAN);
        Values numbers = leaves_of(l, lower_expression(l, measure));
        FOR_NODES (number, numbers)
            reach = binary(l->builder, OP_MAX, reach, number);
    }
    return reach;
}

static Node *collect(Lowering *l, Node *element)
{
    return build(l->builder, OP_COLLECT, type_sequence(element->type), VALUES(element), NO_ATTRIBUTES);
}

/* A neighbour's reals are one record, which a few wide loads fetch. Each other value has an array to itself. */
static void copy_records(Lowering *l)
{
    StrandLowering *s = l->strand;
    const Column *columns = s->layout->columns.items;
    LIST(int) shared = {0};
    for (int i = 0; i < s->storage.count; i++)
        for (int c = 0; s->storage.items[i].variable->is_shared && c < s->storage.items[i].count; c++)
            PUSH(shared, s->storage.items[i].first + c);

    s->records = NEW_ARRAY(Record, s->layout->columns.count);
    Launch launch = begin_launch(l, slot_domain(l).axes, (Attributes){.over_strands = true});
    Values reals = {0}, results = {0};
    for (int i = 0; i < shared.count; i++) {
        int c = shared.items[i];
        Node *value = load_column(l, column_of(l, c), c, launch.element);
        if (value->type == type_real) {
            s->records[c].component = reals.count;
            PUSH(reals, value);
        } else if (value->type->kind != TYPE_SEQUENCE) {
            PUSH(results, collect(l, value));
        }
    }
    while (reals.count > 1 && reals.count < SHORTEST_VECTOR_LOAD)
        PUSH(reals, constant_real(l->builder, 0));
    if (reals.count)
        PUSH(results, collect(l, aggregate(l, type_fixed(type_real, reals.count), reals)));
    results = end_launch(l, &launch, results);

    for (int i = 0, next = 0; i < shared.count; i++) {
        int c = shared.items[i];
        if (columns[c].type->kind == TYPE_SEQUENCE)
            s->records[c].array = build(l->builder, OP_FROZEN_COLUMN, type_sequence(type_int), NO_VALUES, INTEGER(c));
        else
            s->records[c].array = results.items[columns[c].type == type_real ? results.count - 1 : next++];
    }
}

void prepare_queries(Lowering *l, const Stmt *const *methods, int count)
{
    Findings findings = {0};
    for (int i = 0; i < count; i++)
        survey_statement(&(Survey){.expression = note_query, .context = &findings}, methods[i]);
    if (findings.queries.count) {
        build(l->builder, OP_INDEX_STRANDS, type_void, VALUES(reach_of(l, findings.queries)), NO_ATTRIBUTES);
        copy_records(l);
    }
}

Node *lower_state_read(Lowering *l, const Variable *variable, Node *strand)
{
    const Storage *storage = storage_of(l, variable);
    Node *slot = cast(l->builder, type_int, strand);
    Values values = {0};
    for (int c = storage->first; c < storage->first + storage->count; c++) {
        const Type *type = l->strand->layout->columns.items[c].type;
        const Record *record = l->strand->records ? &l->strand->records[c] : NULL;
        if (!record || type->kind == TYPE_SEQUENCE) {
            Node *value = load_column(l, record ? record->array : column_of(l, c), c, slot);
            /* Only a strand itself may append to its sequence in place. */
            if (!record && type->kind == TYPE_SEQUENCE)
                value =
                    build(l->builder, OP_SLICE, type, VALUES(value, integer(l, 0), length_of(l, value)), NO_ATTRIBUTES);
            PUSH(values, value);
        } else {
            Domain domain = stored_domain(l, record->array);
            PUSH(values, part(l, type, domain_element(l, &domain, VALUES(slot)), record->component));
        }
    }
    return aggregate(l, variable->type, values);
}

bool is_strand_set(const Expr *expr, StrandSet *set)
{
    *set = (StrandSet)(expr->builtin - BUILTIN_SET_ALL);
    return expr->kind == EXPR_BUILTIN && expr->builtin >= BUILTIN_SET_ALL && expr->builtin <= BUILTIN_SET_STABLE;
}

Node *is_member(Lowering *l, Node *strand, StrandSet set)
{
    Node *status = load_status(l, cast(l->builder, type_int, strand));
    return binary(l->builder, set == SET_STABLE ? OP_EQUAL : OP_LESS_EQUAL, status,
                  integer(l, set == SET_ACTIVE ? STATUS_ACTIVE : STATUS_STABLE));
}

Node *lower_strand_builtin(Lowering *l, const Expr *expr, Values operands)
{
    StrandSet set;
    if (is_strand_set(expr, &set))
        return build(l->builder, OP_MEMBERS, expr->type, NO_VALUES, INTEGER(set));
    if (expr->builtin >= BUILTIN_COUNT_ALL)
        return build(l->builder, OP_STRAND_COUNT, type_int, NO_VALUES, INTEGER(expr->builtin - BUILTIN_COUNT_ALL));
    if (operands.count == 1)
        operands = VALUES(variable_value(l, l->strand->strand->position), operands.items[0]);
    return build(l->builder, OP_QUERY, expr->type, operands, INTEGER(expr->builtin - BUILTIN_SPHERE));
}
