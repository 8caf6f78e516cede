/* Sequences that need not be stored. Each is lowered in full all the same, and its value is given a view: how to make
 * its elements again. A use that can takes them from the view, and if all do, the stored copy is dead code. */
#include "ir/lower/lowering.h"

enum { CHEAP_VIEW = 60, COST_OF_A_FIELD = 200 };

struct View {
    const Expr *comprehension; /* NULL for a range, voxels or samples */
    Domain domain;             /* of one of those */
    Cell *cells;               /* the variables, as they were */
    const Node *loop;          /* the innermost around it */
    Span span;
    bool is_cheap, was_used;
};

void add_domain_view(Lowering *l, const Node *value, Domain domain)
{
    View *view = NEW(View);
    *view = (View){.domain = domain, .is_cheap = true};
    map_put(&l->views, value, view);
}

static void add_cost(Node *node, void *cost)
{
    *(int64_t *)cost += node->op == OP_APPLY ? COST_OF_A_FIELD : node->op == OP_APPEND ? 0 : op_info[node->op].cost;
}

typedef struct {
    Lowering *lowering;
    bool found;
} Search;

static void note_written(const Expr *expr, void *context)
{
    Search *search = context;
    if (expr->kind == EXPR_VARIABLE)
        search->found |= values_find(search->lowering->written, cell_of(search->lowering, expr->variable)->value) >= 0;
}

void add_comprehension_view(Lowering *l, const Node *value, const Expr *comprehension, int first_node)
{
    /* Making elements again must not be seen, by its text or by what has been written since. */
    Search search = {l, prints(comprehension)};
    survey_expression(&(Survey){.expression = note_written, .context = &search, .enters_calls = true}, comprehension);
    if (search.found)
        return;
    int64_t cost = 0;
    Values nodes = l->builder->region->nodes;
    FOR_NODES (node, values_slice(nodes, first_node, nodes.count - first_node)) {
        add_cost(node, &cost);
        visit_nodes(node, add_cost, &cost);
    }
    View *view = NEW(View);
    *view = (View){.comprehension = comprehension,
                   .cells = copy_cells(l),
                   .loop = enclosing(l->builder->region, OP_LOOP),
                   .span = l->builder->span,
                   .is_cheap = cost <= CHEAP_VIEW};
    map_put(&l->views, value, view);
}

Node *lower_view(Lowering *l, const Expr *comprehension)
{
    bool was_in_lane = l->in_lane;
    l->in_lane = true;
    Node *value = lower_expression(l, comprehension);
    l->in_lane = was_in_lane;
    View *view = map_get(&l->views, value);
    if (view)
        view->is_cheap = true;
    return value;
}

/* Costly elements are made again for only one use, and not for one that repeats. */
static bool take_turn(const Lowering *l, View *view)
{
    bool is_first = !view->was_used && view->loop == enclosing(l->builder->region, OP_LOOP);
    view->was_used = true;
    return view->is_cheap || is_first;
}

/* Exchanges the lowering's variables and place for the view's. Doing it again undoes it. */
typedef struct {
    Cell *cells;
    Span span;
} Setting;

static void exchange(Lowering *l, Setting *other)
{
    Setting own = {l->cells, l->builder->span};
    l->cells = other->cells;
    l->builder->span = other->span;
    *other = own;
}

static bool can_be_indexed(const Expr *comprehension)
{
    for (int i = 0; i < comprehension->iterators.count; i++)
        if (comprehension->iterators.items[i].is_dependent)
            return false;
    return comprehension->operands.count == 1;
}

static Domain mapped_domain(Lowering *l, View *view)
{
    Setting setting = {view->cells, view->span};
    exchange(l, &setting);
    Domains *inner = NEW(Domains);
    *inner = iterator_domains(l, view->comprehension, view->comprehension->iterators.count);
    exchange(l, &setting);
    return (Domain){.kind = DOMAIN_MAPPED,
                    .element = view->comprehension->type->element,
                    .axes = axes_of(*inner),
                    .view = view,
                    .inner = inner};
}

Node *mapped_element(Lowering *l, const Domain *domain, Values indices)
{
    const View *view = domain->view;
    Values elements = domain_elements(l, *domain->inner, indices);
    Setting setting = {view->cells, view->span};
    exchange(l, &setting);
    bind_iterators(l, view->comprehension, elements);
    Node *element = lower_expression(l, view->comprehension->operands.items[0]);
    exchange(l, &setting);
    return element;
}

Domain domain_of_value(Lowering *l, Node *sequence)
{
    View *view = map_get(&l->views, sequence);
    if (view && !view->comprehension)
        return view->domain;
    return view && can_be_indexed(view->comprehension) && take_turn(l, view) ? mapped_domain(l, view)
                                                                             : stored_domain(l, sequence);
}

typedef struct {
    const Consumer *consumer;
    Setting setting;
} Relay;

static void relay_element(Lowering *l, Node *element, void *context)
{
    Relay *relay = context;
    exchange(l, &relay->setting);
    relay->consumer->take(l, element, relay->consumer->context);
    exchange(l, &relay->setting);
}

void iterate_value(Lowering *l, Node *sequence, const Consumer *consumer)
{
    View *view = map_get(&l->views, sequence);
    if (view && view->comprehension && !can_be_indexed(view->comprehension) && take_turn(l, view)) {
        Relay relay = {consumer, {view->cells, view->span}};
        exchange(l, &relay.setting);
        iterate_clauses(l, view->comprehension, 0, &(Consumer){relay_element, &relay, consumer->carried});
        exchange(l, &relay.setting);
    } else {
        Domain domain = domain_of_value(l, sequence);
        iterate_domain(l, &domain, consumer);
    }
}

void count_element(Lowering *l, Node *element, void *count)
{
    (void)element;
    Cell *cell = count;
    cell->value = binary(l->builder, OP_ADD, cell->value, constant_integer(l->builder, cell->value->type, 1));
}

void require_countable(Lowering *l, const Node *sequence)
{
    const View *view = map_get(&l->views, sequence);
    if (!view || view->comprehension || l->module->long_int)
        return;
    Builder *b = l->builder;
    Node *fits = binary(b, OP_LESS_EQUAL, axes_extent(l, view->domain.axes), constant_integer(b, type_long, INT32_MAX));
    require_that(l, fits, "the length is over #, which is the largest int", integer(l, INT32_MAX), integer(l, 0));
}

Node *length_of_value(Lowering *l, Node *sequence)
{
    View *view = map_get(&l->views, sequence);
    if (!view)
        return length_of(l, sequence);
    if (!view->comprehension || can_be_indexed(view->comprehension)) {
        Domain domain = view->comprehension ? mapped_domain(l, view) : view->domain;
        return domain_length(l, &domain);
    }
    if (!view->is_cheap && view->was_used)
        return length_of(l, sequence);
    Cell count = {.value = integer(l, 0)};
    iterate_carrying(l, sequence, count_element, &count, &count);
    return count.value;
}
