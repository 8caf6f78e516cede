/* Comprehensions: launches on the host, and loops in a lane. */
#include "ir/lower/lowering.h"

enum { SHORTEST_LAUNCH = 17 };

static void note_fault(const Expr *expr, void *found)
{
    bool divides = (is_builtin(expr, BUILTIN_DIVIDE) || is_builtin(expr, BUILTIN_REMAINDER)) && is_integer(expr->type);
    *(bool *)found |= (divides && expr->operands.items[1]->kind != EXPR_LITERAL) ||
                      (expr->kind == EXPR_ELEMENT && expr->operands.items[0]->type->kind == TYPE_SEQUENCE);
}

/* A few elements are not worth a launch, unless a fault may have to name one of them. */
static bool is_too_short(const Expr *comprehension)
{
    Iterators iterators = comprehension->iterators;
    const Type *first = iterators.items[0].domain->type;
    if (iterators.count > 1 || first->kind != TYPE_FIXED || first->length >= SHORTEST_LAUNCH)
        return false;
    bool may_fault = false;
    Survey survey = {.expression = note_fault, .context = &may_fault, .enters_calls = true};
    for (int i = 0; i < comprehension->operands.count; i++)
        survey_expression(&survey, comprehension->operands.items[i]);
    return !may_fault || prints(comprehension);
}

/* Lanes are better filled with cells or points than with the few things that each of them has. */
static bool stays_in_lane(Iterators iterators, int index)
{
    const Expr *domain = iterators.items[index].domain;
    const Expr *last = is_builtin(domain, BUILTIN_RANGE) ? domain->operands.items[1] : NULL;
    bool is_short =
        domain->type->kind == TYPE_FIXED || (last && last->kind == EXPR_LITERAL && last->integer < SHORTEST_LAUNCH);
    return is_short && is_mesh_domain(iterators.items[index - 1].domain->type);
}

int parallel_iterators(const Lowering *l, const Expr *comprehension)
{
    Iterators iterators = comprehension->iterators;
    if (l->in_lane || is_too_short(comprehension))
        return 0;
    if (comprehension->type->kind != TYPE_IMAGE && elements_make_strings(comprehension))
        return 0;
    int count = 1;
    while (count < iterators.count && !iterators.items[count].is_dependent && !stays_in_lane(iterators, count))
        count++;
    return count;
}

Values image_shape(Lowering *l, Axes axes)
{
    Values shape = {0};
    for (int a = 0; a < axes.count; a++)
        PUSH(shape, axis_extent(l, axes.items[a]));
    for (int a = 0; a < axes.count; a++)
        PUSH(shape, axes.items[a].first);
    return shape;
}

static Node *shape_image(Lowering *l, const Type *type, Node *samples, Domains domains)
{
    if (domains.items[0].kind == DOMAIN_VOXELS)
        return build(l->builder, OP_IMAGE_LIKE, type, VALUES(samples, domains.items[0].source), NO_ATTRIBUTES);
    Values operands = values_join(VALUES(samples), image_shape(l, axes_of(domains)));
    return build(l->builder, OP_IMAGE_SHAPED, type, operands, NO_ATTRIBUTES);
}

/* Whether it names a global whose initialiser would give the same again, unseen. */
static bool is_repeatable_global(const Expr *expr)
{
    const Variable *global = expr->kind == EXPR_VARIABLE ? expr->variable : NULL;
    return global && (global->kind == VARIABLE_GLOBAL || global->kind == VARIABLE_CONSTANT) && !global->is_assigned &&
           global->initial && is_repeatable(global->initial);
}

/* A global holds only the elements of a range or of voxels, so their shape comes from its initialiser. */
static Domains image_domains(Lowering *l, Iterators iterators)
{
    Domains domains = {NEW_ARRAY(Domain, iterators.count), 0, iterators.count};
    for (int i = 0; i < iterators.count; i++) {
        const Expr *domain = iterators.items[i].domain;
        PUSH(domains, lower_domain(l, is_repeatable_global(domain) ? domain->variable->initial : domain));
    }
    return domains;
}

static bool spans_image(Domains domains)
{
    for (int i = 0; i < domains.count; i++)
        if (domains.items[i].kind != DOMAIN_RANGE && domains.items[i].kind != DOMAIN_VOXELS)
            return false;
    return true;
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

static Axes sequence_axes(Lowering *l, Domains domains)
{
    Axes axes = axes_of(domains);
    if (axes.count > 1)
        limit_length(l, axes);
    return axes;
}

static Node *end_collecting(Lowering *l, const Launch *launch, Node *element, const char *stored_type)
{
    Node *collect =
        build(l->builder, OP_COLLECT, type_sequence(element->type), VALUES(element), (Attributes){.data = stored_type});
    return end_launch(l, launch, VALUES(collect)).items[0];
}

/* Rounds to nearest, with ties to even and NaN to 0, and saturates. */
static Node *narrowed(Lowering *l, Node *sample, StoredType stored)
{
    Builder *b = l->builder;
    Node *least = constant_real(b, stored == STORED_INT16 ? INT16_MIN : 0);
    Node *greatest = constant_real(b, stored == STORED_INT16    ? INT16_MAX
                                      : stored == STORED_UINT16 ? UINT16_MAX
                                                                : UINT8_MAX);
    Node *whole = constant_real(b, l->module->use_double ? 0x1.8p52 : 0x1.8p23); /* beside which no fraction survives */
    Values numbers = leaves_of(l, sample);
    for (int i = 0; i < numbers.count; i++) {
        Node *held = binary(b, OP_MIN, binary(b, OP_MAX, cast(b, type_real, numbers.items[i]), least), greatest);
        numbers.items[i] = cast(b, type_int, binary(b, OP_SUBTRACT, binary(b, OP_ADD, held, whole), whole));
    }
    return aggregate(l, type_fixed(type_int, numbers.count), numbers);
}

static Node *collect_in_parallel(Lowering *l, const Expr *comprehension, const Expr *store_as)
{
    Iterators iterators = comprehension->iterators;
    bool is_image = comprehension->type->kind == TYPE_IMAGE;
    Domains domains = is_image ? image_domains(l, iterators) : iterator_domains(l, comprehension, iterators.count);
    if (is_image && !spans_image(domains))
        return cannot_lower(l, comprehension->type,
                            "an image is made over voxels(u) or ranges a..b, and this may be another sequence");
    if (is_image && domains.items[0].kind == DOMAIN_VOXELS)
        require_unsplit(l, domains.items[0].source);
    Axes axes = is_image ? axes_of(domains) : sequence_axes(l, domains);
    Launch launch = begin_launch(l, axes, NO_ATTRIBUTES);
    advise(l, comprehension, &launch, axes);
    bind_iterators(l, comprehension, domain_elements(l, domains, launch.indices));
    Node *element = lower_expression(l, comprehension->operands.items[0]);
    StoredType stored = store_as ? (StoredType)store_as->integer : STORED_FLOAT;
    Node *sequence = store_as ? end_collecting(l, &launch, narrowed(l, element, stored), stored_type_name(stored))
                              : end_collecting(l, &launch, element, NULL);
    return is_image ? shape_image(l, comprehension->type, sequence, domains) : sequence;
}

Node *lower_stored_comprehension(Lowering *l, const Expr *store_as)
{
    const Expr *image = store_as->operands.items[0];
    bool is_narrow = store_as->integer <= STORED_UINT16;
    return image->kind == EXPR_COMPREHENSION && is_narrow && !l->in_lane ? collect_in_parallel(l, image, store_as)
                                                                         : NULL;
}

static void append_element(Lowering *l, Node *element, void *context)
{
    Cell *sequence = context;
    sequence->value = append_to(l, sequence->value, element);
}

Node *lower_comprehension(Lowering *l, const Expr *expr)
{
    int parallel = parallel_iterators(l, expr);
    if (parallel == expr->iterators.count && expr->operands.count == 1)
        return collect_in_parallel(l, expr, NULL);
    if (expr->type->kind == TYPE_IMAGE)
        return cannot_lower(l, expr->type,
                            "a strand, worker or field cannot make an image; make it in a global or in main");
    if (parallel && !prints(expr)) {
        Domains domains = iterator_domains(l, expr, parallel);
        return compact_in_parallel(l, expr, domains, sequence_axes(l, domains));
    }
    int first_node = l->builder->region->nodes.count;
    Cell sequence = {.value = filled(l, expr->type, 0)}, *carried = &sequence;
    iterate_clauses(l, expr, 0, &(Consumer){append_element, &sequence, {&carried, 1, 1}});
    if (l->in_lane)
        add_comprehension_view(l, sequence.value, expr, first_node);
    return sequence.value;
}

Node *lower_domain_as_value(Lowering *l, const Expr *expr)
{
    Domain domain = lower_domain(l, expr);
    Cell sequence = {.value = filled(l, type_sequence(domain.element), 0)}, *carried = &sequence;
    if (l->in_lane) {
        iterate_domain(l, &domain, &(Consumer){append_element, &sequence, {&carried, 1, 1}});
    } else {
        Launch launch = begin_launch(l, sequence_axes(l, (Domains){&domain, 1, 1}), NO_ATTRIBUTES);
        sequence.value = end_collecting(l, &launch, domain_element(l, &domain, launch.indices), NULL);
    }
    add_domain_view(l, sequence.value, domain);
    return sequence.value;
}
