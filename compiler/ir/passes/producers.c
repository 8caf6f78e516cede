/* Computes the elements of a sequence or an image where they are read, in place of storing them. That pays when they
 * are cheap, as counting, constant and permuted sequences are, or when one launch reads each just once. */
#include "ir/passes/passes.h"
#include "ir/rewriter.h"

enum { CHEAP = 16 };

typedef struct {
    int uses, aligned_reads; /* of its results, or of the images made of them */
    const Node *consumer;    /* the launch of the aligned reads */
    bool is_decided, fuses;
    int64_t cost;
    Values place;  /* where it was last inlined */
    Region *scope; /* and in which region */
} Producer;

typedef struct {
    NodeMap producers;
    int depth; /* of inlining */
} Fusion;

static bool is_computed_image(const Node *node)
{
    return (node->op == OP_IMAGE_LIKE || node->op == OP_IMAGE_SHAPED) && !node->attributes.integer;
}

/* The COLLECT that makes a sequence or an image, or NULL. */
static Node *collect_of(const Node *value)
{
    const Node *array = is_computed_image(value) ? operand(value, 0) : value;
    if (array->op != OP_RESULT || operand(array, 0)->op != OP_LAUNCH)
        return NULL;
    Node *given = operand(operand(array, 0)->exits.items[0], (int)array->attributes.integer);
    return given->op == OP_COLLECT ? given : NULL;
}

static Node *source_of(const Node *read)
{
    Node *collect = read->op == OP_ELEMENT || read->op == OP_SAMPLE ? collect_of(operand(read, 0)) : NULL;
    return collect && collect->parent->owner->attributes.integer == read->operands.count - 1 ? collect->parent->owner
                                                                                             : NULL;
}

static Producer *producer_of(Fusion *fusion, const Node *launch)
{
    if (!map_get(&fusion->producers, launch))
        map_put(&fusion->producers, launch, NEW(Producer));
    return map_get(&fusion->producers, launch);
}

/* Whether each element of the reader's launch reads the element at its own place. */
static bool is_at_own_place(const Node *read, const Node *source)
{
    const Node *reader = enclosing(read->parent, OP_LAUNCH);
    for (int axis = 0; reader && axis < read->operands.count - 1; axis++) {
        const Node *index = operand(read, 1 + axis);
        if ((index->op == OP_CHECK_INDEX ? operand(index, 0) : index) != reader->regions[0]->parameters.items[axis] ||
            (read->op == OP_SAMPLE && plain_extent(operand(reader, axis)) != plain_extent(operand(source, axis))))
            return false;
    }
    return reader && reader->attributes.integer == source->attributes.integer;
}

static void note_uses(Node *node, void *context)
{
    FOR_NODES (value, node->operands)
        if (collect_of(value) && !(is_computed_image(node) && value == operand(node, 0)))
            producer_of(context, collect_of(value)->parent->owner)->uses++;
    Node *source = source_of(node);
    if (!source || !is_at_own_place(node, source) ||
        enclosing(node->parent, OP_LOOP) != enclosing(source->parent, OP_LOOP))
        return;
    Producer *producer = producer_of(context, source);
    const Node *reader = enclosing(node->parent, OP_LAUNCH);
    producer->aligned_reads += !producer->consumer || producer->consumer == reader;
    producer->consumer = reader;
}

static bool fuses(Fusion *fusion, const Node *read);

typedef struct {
    Fusion *fusion;
    int64_t cost;
    bool sees_effects;
    const Node *last_source;
} Estimate;

static void estimate(Node *node, void *context)
{
    Estimate *sum = context;
    sum->sees_effects |= op_has(node->op, READS);
    if (!fuses(sum->fusion, node)) {
        sum->cost += node->op == OP_LOOP ? CHEAP : node->op == OP_COLLECT ? 0 : op_info[node->op].cost;
    } else if (source_of(node) != sum->last_source) {
        sum->last_source = source_of(node);
        sum->cost += producer_of(sum->fusion, sum->last_source)->cost;
    }
}

/* On the host such a fault would not name its element, and would follow the text of the elements before it. */
static bool would_fault_amid_text(const Node *read, const Node *source)
{
    const Node *loop = enclosing(read->parent, OP_LOOP);
    return loop && !enclosing(read->parent, OP_LAUNCH) && contains_op(loop, OP_PRINT) &&
           (contains_op(source, OP_CHECK_INDEX) || contains_op(source, OP_CHECK_DIVISOR));
}

/* A halo that is declared for one launch says nothing of what another reads. */
static bool is_advised(const Node *read)
{
    const Node *reader = enclosing(read->parent, OP_LAUNCH);
    return reader && contains_op(reader, OP_ADVICE);
}

static bool fuses(Fusion *fusion, const Node *read)
{
    Node *source = source_of(read);
    if (!source || (read->op == OP_SAMPLE && !is_at_own_place(read, source)) || would_fault_amid_text(read, source) ||
        is_advised(read))
        return false;
    Producer *producer = producer_of(fusion, source);
    if (!producer->is_decided) {
        Estimate sum = {.fusion = fusion};
        visit_nodes(source, estimate, &sum);
        /* Reading a stored image at fixed offsets is worth more than not storing it. */
        bool is_cheap = sum.cost <= CHEAP && read->op == OP_ELEMENT;
        producer->is_decided = true;
        producer->cost = sum.cost;
        producer->fuses =
            !has_effect(source) && !sum.sees_effects && (is_cheap || producer->uses == producer->aligned_reads);
    }
    return producer->fuses;
}

static bool inline_producer(Rewriter *r, Node *node)
{
    Fusion *fusion = r->context;
    if (fusion->depth && (node->op == OP_COLLECT || node->op == OP_REDUCE))
        return true;
    if (!fuses(fusion, node))
        return false;
    Builder *b = r->builder;
    Node *source = source_of(node);
    Producer *producer = producer_of(fusion, source);
    Values place = images_of_all(r, values_slice(node->operands, 1, node->operands.count - 1));
    if (!producer->scope || !producer->scope->is_open || !values_equal(place, producer->place)) {
        for (int axis = 0; axis < MAX_DIMENSION; axis++)
            set_image(r, source->regions[0]->parameters.items[axis],
                      axis < place.count ? place.items[axis] : constant_integer(b, type_int, 0));
        fusion->depth++;
        rewrite_all_but_last(r, source->regions[0]);
        fusion->depth--;
        producer->place = place;
        producer->scope = b->region;
    }
    if (b->is_reachable)
        set_image(r, node,
                  cast(b, node->type, image_of(r, operand(collect_of(operand(node, 0)), node->attributes.component))));
    return true;
}

void fuse_producers(Module *module)
{
    Fusion fusion = {0};
    visit_module(module, note_uses, &fusion);
    rewrite_module(module, (Rewriter){.rule = inline_producer, .context = &fusion}, false);
    simplify(module);
}
