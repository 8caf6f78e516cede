#include "ir/builder.h"
#include "ir/meshes.h"
#include "support/diagnostics.h"
#include "support/text.h"
#include <stdlib.h>
#include <string.h>

typedef struct Numbered {
    Node *node;
    unsigned hash;
    int epoch;
    struct Numbered *next;
} Numbered;

static uint64_t mix(uint64_t hash, uint64_t value)
{
    hash = (hash ^ value) * 0x9e3779b97f4a7c15U;
    return hash ^ hash >> 32;
}

static unsigned hash_of(Op op, Values operands, const Attributes *attributes)
{
    uint64_t bits;
    memcpy(&bits, &attributes->real, sizeof bits);
    uint64_t hash = mix(mix(mix(op, bits), (uint64_t)attributes->integer), (uint64_t)attributes->component);
    FOR_NODES (value, operands)
        hash = mix(hash, (uint64_t)value->id);
    return (unsigned)hash;
}

static Node *look_up(Builder *builder, Op op, const Type *type, Values operands, const Attributes *attributes)
{
    if (op_has(op, UNIQUE) || !builder->bucket_count)
        return NULL;
    unsigned hash = hash_of(op, operands, attributes);
    Numbered **link = &builder->buckets[hash % (unsigned)builder->bucket_count];
    while (*link) {
        Node *node = (*link)->node;
        if ((node->parent && !node->parent->is_open) || (op_has(node->op, READS) && (*link)->epoch != builder->epoch))
            *link = (*link)->next; /* out of scope for good */
        else if ((*link)->hash == hash && node->op == op && node->type == type &&
                 values_equal(node->operands, operands) && attributes_equal(&node->attributes, attributes))
            return node;
        else
            link = &(*link)->next;
    }
    return NULL;
}

static void link_entry(Builder *builder, Numbered *entry)
{
    Numbered **bucket = &builder->buckets[entry->hash % (unsigned)builder->bucket_count];
    entry->next = *bucket;
    *bucket = entry;
}

static void remember(Builder *builder, Node *node)
{
    if (op_has(node->op, UNIQUE))
        return;
    if (builder->numbered_count++ >= builder->bucket_count) {
        Numbered **old = builder->buckets;
        int old_count = builder->bucket_count;
        builder->bucket_count = old_count ? 4 * old_count : 64;
        builder->buckets = NEW_ARRAY(Numbered *, builder->bucket_count);
        for (int i = 0; i < old_count; i++)
            for (Numbered *entry = old[i], *next; entry; entry = next) {
                next = entry->next;
                link_entry(builder, entry);
            }
    }
    Numbered *entry = NEW(Numbered);
    *entry = (Numbered){node, hash_of(node->op, node->operands, &node->attributes), builder->epoch, NULL};
    link_entry(builder, entry);
}

Node *constant(const Type *type, Attributes attributes)
{
    /* Constants belong to no region, and outlive the passes. */
    static Builder pool PER_COMPILATION;
    Node *node = look_up(&pool, OP_CONSTANT, type, NO_VALUES, &attributes);
    if (!node)
        LASTING
            remember(&pool, node = node_new(OP_CONSTANT, type, NO_VALUES, attributes));
    return node;
}

Node *constant_bool(bool value)
{
    return constant(type_bool, INTEGER(value));
}

Node *constant_integer(const Builder *builder, const Type *type, int64_t value)
{
    return constant(type, INTEGER(integer_bits(builder->module, type) == 64 ? value : (int32_t)value));
}

Node *constant_real(const Builder *builder, double value)
{
    return constant(type_real, (Attributes){.real = builder->module->use_double ? value : (float)value});
}

Node *constant_number(const Builder *builder, const Type *type, double value)
{
    return type == type_real ? constant_real(builder, value) : constant_integer(builder, type, (int64_t)value);
}

Node *constant_string(const Builder *builder, const char *text)
{
    Module *module = builder->module;
    void **known;
    LASTING {
        known = table_slot(&module->string_constants, text, strlen(text));
        if (!*known) {
            *known = constant(type_string, INTEGER(module->strings.count));
            PUSH(module->strings, intern_string(text));
        }
    }
    return *known;
}

bool is_number(const Node *node, double value)
{
    return is_constant(node) &&
           (node->type == type_real ? node->attributes.real == value : node->attributes.integer == (int64_t)value);
}

bool may_refuse(Op op, const Attributes *attributes)
{
    return op == OP_PLACED || op == OP_REGRIDDED || op == OP_LOAD_FILE ||
           (op == OP_IMAGE_LIKE && attributes->integer) || (op == OP_MESH_CALL && !gives_stored_part(attributes->data));
}

/* The region just outside the outermost loop or launch that the op may leave and does not depend on. */
static Region *placement(const Builder *builder, Op op, Values operands)
{
    Region *best = builder->region;
    if (!builder->hoists || op_has(op, PINNED))
        return best;
    int deepest = 0;
    FOR_NODES (value, operands)
        if (value->parent && value->parent->depth > deepest)
            deepest = value->parent->depth;
    /* A leap's test is mostly left out, so its work would run more often just outside the loop that tries it. */
    const Node *leaps = NULL;
    for (Region *region = builder->region; region->depth > deepest; region = region->owner->parent)
        if (region->owner->op == OP_LEAP)
            leaps = region->owner->parent->owner;
        else if (region->owner->op == OP_LAUNCH || (repeats(region->owner) && is_pure(op) && region->owner != leaps))
            best = region->owner->parent;
    return best;
}

static void refuse_above(const Builder *builder, int nodes, int limit, const char *what)
{
    if (nodes <= limit)
        return;
    if (!error_count())
        report_error(builder->span,
                     "%s is too large once its calls, tensors and derivatives are written out: the limit is %d "
                     "operations",
                     what, limit);
    exit(EXIT_FAILURE);
}

/* Calls, derivatives and tensors can make a program grow without bound. It is refused before memory runs short. */
static void count_for_line(Builder *builder, int nodes)
{
    enum { MOST_NODES_OF_A_LINE = 100000, MOST_NODES = 160000 };
    const intptr_t key[] = {(intptr_t)builder->span.source, span_line(builder->span)};
    int **count = (int **)table_slot(&builder->line_sizes, key, sizeof key);
    *count = *count ? *count : NEW(int);
    **count += nodes;
    refuse_above(builder, **count, MOST_NODES_OF_A_LINE, "this line");
    refuse_above(builder, copy_size(), MOST_NODES, "the program");
}

static Node *append(Builder *builder, Op op, const Type *type, Values operands, Attributes attributes)
{
    count_for_line(builder, 1);
    Node *node = node_new(op, type, operands, attributes);
    node->span = builder->span;
    node->parent = may_refuse(op, &attributes) ? builder->region : placement(builder, op, operands);
    PUSH(node->parent->nodes, node);
    builder->epoch += has_effect(node);
    remember(builder, node);
    return node;
}

Node *build(Builder *builder, Op op, const Type *type, Values operands, Attributes attributes)
{
    if (op_has(op, COMMUTES)) {
        Node *a = operands.items[0], *b = operands.items[1];
        if (is_constant(a) != is_constant(b) ? is_constant(a) : a->id > b->id)
            operands = VALUES(b, a);
    }
    Node *node = fold_op(builder, op, type, operands, &attributes);
    if (!node)
        node = look_up(builder, op, type, operands, &attributes);
    return node ? node : append(builder, op, type, operands, attributes);
}

static void add_results(Node *node, Types types)
{
    for (int i = 0; i < types.count; i++) {
        Node *result = node_new(OP_RESULT, types.items[i], VALUES(node), INTEGER(i));
        result->parent = node->parent;
        result->span = node->span;
        PUSH(node->results, result);
    }
}

Values build_many(Builder *builder, Op op, Types types, Values operands, Attributes attributes)
{
    Node *node = build(builder, op, type_void, operands, attributes);
    if (!node->results.count) {
        count_for_line(builder, types.count);
        add_results(node, types);
    }
    return node->results;
}

Node *unary(Builder *builder, Op op, Node *a)
{
    return build(builder, op, a->type, VALUES(a), NO_ATTRIBUTES);
}

Node *binary(Builder *builder, Op op, Node *a, Node *b)
{
    const Type *type = a->type;
    if (op == OP_LESS || op == OP_LESS_EQUAL || op == OP_EQUAL)
        type = type_bool;
    else if (b->type->kind == TYPE_FIXED || b->type->rank > 0)
        type = b->type;
    return build(builder, op, type, VALUES(a, b), NO_ATTRIBUTES);
}

Node *choose(Builder *builder, Node *condition, Node *a, Node *b)
{
    return build(builder, OP_SELECT, a->type, VALUES(condition, a, b), NO_ATTRIBUTES);
}

Node *cast(Builder *builder, const Type *type, Node *a)
{
    return build(builder, OP_CONVERT, type, VALUES(a), NO_ATTRIBUTES);
}

Node *open_construct(Builder *builder, Op op, const Type *type, Values operands, Attributes attributes)
{
    Node *construct = node_new(op, type, operands, attributes);
    construct->span = builder->span;
    construct->parent = builder->region;
    builder->epoch += op == OP_LOOP; /* the body also follows its own effects */
    return construct;
}

Values enter_region(Builder *builder, Node *construct, Types parameters)
{
    Region *region = NEW(Region);
    region->owner = construct;
    region->depth = construct->parent ? construct->parent->depth + 1 : 0;
    region->is_open = true;
    for (int i = 0; i < parameters.count; i++) {
        Node *parameter = node_new(OP_PARAMETER, parameters.items[i], NO_VALUES, INTEGER(i));
        parameter->parent = region;
        PUSH(region->parameters, parameter);
    }
    if (construct->regions[0])
        construct->regions[0]->is_open = false;
    construct->regions[region_count(construct)] = region;
    builder->region = region;
    builder->is_reachable = true;
    return region->parameters;
}

void build_exit(Builder *builder, Node *target, Values operands)
{
    Node *exit = append(builder, OP_EXIT, type_void, operands, NO_ATTRIBUTES);
    exit->target = target;
    PUSH(target->exits, exit);
    builder->is_reachable = false;
}

void exit_if(Builder *builder, Node *condition, Node *target, Values operands)
{
    Node *test = open_construct(builder, OP_IF, type_void, VALUES(condition), NO_ATTRIBUTES);
    enter_region(builder, test, (Types){0});
    build_exit(builder, target, operands);
    enter_region(builder, test, (Types){0});
    build_exit(builder, test, NO_VALUES);
    close_construct(builder, test);
}

void build_repeat(Builder *builder, Values operands)
{
    append(builder, OP_REPEAT, type_void, operands, NO_ATTRIBUTES)->target = builder->region->owner;
    builder->is_reachable = false;
}

/* The value from outside that every exit gives for a result, or NULL. */
static Node *common_result(const Node *construct, int index)
{
    Node *value = operand(construct->exits.items[0], index);
    FOR_NODES (exit, construct->exits)
        if (operand(exit, index) != value)
            return NULL;
    return is_within(value, construct) ? NULL : value;
}

Values close_construct(Builder *builder, Node *construct)
{
    builder->region->is_open = false;
    builder->region = construct->parent;
    builder->is_reachable = construct->exits.count > 0 || op_has(construct->op, CLOSURE);
    if (construct->parent)
        PUSH(construct->parent->nodes, construct);
    if (op_has(construct->op, CLOSURE))
        return VALUES(construct);

    Values results = {0};
    if (construct->exits.count)
        add_results(construct, value_types(construct->exits.items[0]->operands));
    for (int i = 0; i < construct->results.count; i++) {
        Node *common = common_result(construct, i);
        PUSH(results, common ? common : construct->results.items[i]);
    }
    return results;
}

Types value_types(Values values)
{
    Types types = {0};
    FOR_NODES (value, values)
        PUSH(types, value->type);
    return types;
}
