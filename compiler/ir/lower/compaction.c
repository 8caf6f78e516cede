/* A parallel comprehension in which an element gives any number of results, by `where` or by dependent iterators. One
 * launch counts them, a scan places them, and a second launch writes them. */
#include "ir/lower/lowering.h"

typedef struct {
    Node *sequence, *end;
    Cell next;
} Cursor;

static void write_next(Lowering *l, Node *element, void *context)
{
    Cursor *cursor = context;
    build(l->builder, OP_POKE, type_void, VALUES(cursor->sequence, cursor->next.value, element), NO_ATTRIBUTES);
    count_element(l, element, &cursor->next);
}

/* Twins should agree. If they ever did not, this would stop the run before a wrong write or a gap. */
static void require_agreement(Lowering *l, Op comparison, const Cursor *cursor)
{
    require_that(l, binary(l->builder, comparison, cursor->next.value, cursor->end),
                 "a test or a bound of this comprehension gave two answers", integer(l, 0), integer(l, 0));
}

static void write_one_of_many(Lowering *l, Node *element, void *cursor)
{
    require_agreement(l, OP_LESS, cursor);
    write_next(l, element, cursor);
}

/* Then the second launch evaluates the tests and bounds again, and would write out of place if they rounded otherwise.
 */
static bool has_dependent_iterators(const Expr *comprehension, Domains domains)
{
    return domains.count < comprehension->iterators.count;
}

/* Gives the counts, and their total as a long. */
static Values count_results(Lowering *l, const Expr *comprehension, Domains domains, Axes axes)
{
    Builder *b = l->builder;
    bool gives_many = has_dependent_iterators(comprehension, domains);
    Launch launch = begin_launch(l, axes, (Attributes){.is_twin = gives_many});
    advise(l, comprehension, &launch, axes);
    bind_iterators(l, comprehension, domain_elements(l, domains, launch.indices));
    Cell count = {.value = constant_integer(b, gives_many ? type_long : type_int, 0)}, *carried = &count;
    iterate_clauses(l, comprehension, domains.count, &(Consumer){count_element, &count, {&carried, 1, 1}});
    Node *each = build(b, OP_COLLECT, type_sequence(type_int), VALUES(cast(b, type_int, count.value)), NO_ATTRIBUTES);
    Node *total = build(b, OP_REDUCE, type_long, VALUES(cast(b, type_long, count.value)), INTEGER(COMBINE_SUM));
    return end_launch(l, &launch, VALUES(each, total));
}

Node *compact_in_parallel(Lowering *l, const Expr *comprehension, Domains domains, Axes axes)
{
    Builder *b = l->builder;
    Values counts = count_results(l, comprehension, domains, axes);
    Cursor cursor = {.sequence = build(b, OP_BLANK, comprehension->type, VALUES(counts.items[1]), NO_ATTRIBUTES)};
    Node *starts = build(b, OP_PREFIX_SUMS, type_sequence(type_int), VALUES(counts.items[0]), INTEGER(PREFIX_EXTENDED));

    bool gives_many = has_dependent_iterators(comprehension, domains);
    Launch launch = begin_launch(l, axes, (Attributes){.component = 1, .is_twin = gives_many});
    advise(l, comprehension, &launch, axes);
    Node *after = binary(b, OP_ADD, launch.element, integer(l, 1));
    cursor.next.value = build(b, OP_ELEMENT, type_int, VALUES(starts, launch.element), NO_ATTRIBUTES);
    cursor.end = build(b, OP_ELEMENT, type_int, VALUES(starts, after), NO_ATTRIBUTES);
    Cell *carried = &cursor.next;
    Consumer consumer = {write_one_of_many, &cursor, {&carried, 1, 1}};
    Scope has_results = begin_if(l, binary(b, OP_LESS, cursor.next.value, cursor.end), consumer.carried);
    bind_iterators(l, comprehension, domain_elements(l, domains, launch.indices));
    if (gives_many)
        iterate_clauses(l, comprehension, domains.count, &consumer);
    else
        write_next(l, lower_expression(l, comprehension->operands.items[0]), &cursor); /* the test has passed */
    end_if(l, &has_results);
    if (gives_many)
        require_agreement(l, OP_EQUAL, &cursor);
    end_launch(l, &launch, NO_VALUES);
    return cursor.sequence;
}
