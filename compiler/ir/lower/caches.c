/* `_cached(f(m))`: what a function builds from a mesh is kept with that mesh. Wherever it is asked for, in a lane or a
 * field too, the host builds it first, unless the mesh already has it. */
#include "ir/lower/lowering.h"

enum { MOST_CACHES = 8, MOST_ARRAYS = 32 }; /* as in the runtime's VizMesh */

/* The host's region that holds the present launch or field, or else the present region. */
static Region *host_region(Region *region)
{
    Region *host = region;
    for (; region; region = region->owner->parent)
        if (region->owner->op == OP_LAUNCH || region->owner->op == OP_FIELD)
            host = region->owner->parent;
    return host;
}

static Node *on_host(Lowering *l, Node *value);

/* Looks through aggregates, whose other parts, such as a point's id, may well depend on the lane. */
static Node *part_on_host(Lowering *l, const Type *type, Node *whole, int leaf)
{
    if (whole->op == OP_PART)
        return part_on_host(l, type, operand(whole, 0), leaf + (int)whole->attributes.integer);
    for (int i = 0, first = 0; whole->op == OP_AGGREGATE && i < whole->operands.count; i++) {
        int end = first + leaf_count(operand(whole, i)->type);
        if (first <= leaf && leaf + leaf_count(type) <= end)
            return part_on_host(l, type, operand(whole, i), leaf - first);
        first = end;
    }
    whole = on_host(l, whole);
    return whole ? part(l, type, whole, leaf) : NULL;
}

/* The same value, made in the builder's region if it is not visible there. NULL if it depends on the lane. */
static Node *on_host(Lowering *l, Node *value)
{
    if (!value->parent || value->parent->is_open)
        return value;
    if (value->op == OP_PART)
        return part_on_host(l, value->type, value, 0);
    if (op_has(value->op, PINNED))
        return NULL;
    Values operands = {0};
    FOR_NODES (input, value->operands) {
        PUSH(operands, on_host(l, input));
        if (!operands.items[operands.count - 1])
            return NULL;
    }
    return build(l->builder, value->op, value->type, operands, value->attributes);
}

static int cache_number(Lowering *l, const Function *builder)
{
    int number = 0;
    while (number < l->cache_builders.count && l->cache_builders.items[number] != builder)
        number++;
    if (number == l->cache_builders.count)
        PUSH(l->cache_builders, builder);
    return number;
}

/* A number is kept as an array of one. */
static const Type *kept_type(const Type *leaf)
{
    return is_handle(leaf) ? leaf : type_sequence(leaf);
}

static Node *build_and_keep(Lowering *l, const Function *builder, Node *mesh, Node *cache)
{
    Values leaves = leaves_of(l, lower_call(l, builder, VALUES(mesh)));
    for (int i = 0; i < leaves.count; i++) {
        Node *leaf = leaves.items[i];
        Node *array = is_handle(leaf->type) ? leaf : append_to(l, filled(l, kept_type(leaf->type), 0), leaf);
        mesh = call_mesh(l, "mesh_caching", type_mesh, VALUES(mesh, cache, integer(l, i), array));
    }
    return mesh;
}

static Node *cached_value(Lowering *l, const Function *builder, Node *mesh)
{
    Builder *b = l->builder;
    Types types = leaf_types(builder->result);
    Node *cache = integer(l, cache_number(l, builder));
    if (l->cache_builders.count > MOST_CACHES || types.count > MOST_ARRAYS)
        return cannot_lower(l, builder->result, "the library keeps too much with a mesh");

    Node *is_there = build(b, OP_MESH_STATE, type_bool, VALUES(mesh, cache, integer(l, types.count - 1)),
                           (Attributes){.data = "mesh_has_cache"});
    Scope test = begin_if(l, is_there, (Cells){0});
    begin_else(l, &test, VALUES(mesh));
    Node *holder = end_scope(l, &test, VALUES(build_and_keep(l, builder, mesh, cache))).items[0];
    Values leaves = {0};
    for (int i = 0; i < types.count; i++) {
        const Type *type = types.items[i];
        Node *array = call_mesh(l, "mesh_cached", kept_type(type), VALUES(holder, cache, integer(l, i)));
        PUSH(leaves, is_handle(type) ? array : build(b, OP_ELEMENT, type, VALUES(array, integer(l, 0)), NO_ATTRIBUTES));
    }
    return aggregate(l, builder->result, leaves);
}

/* The builder may call functions that are being inlined here, so it has variables of its own. It must not make the
 * global fields again, as a launch otherwise does, since one of them may be what asks. */
static Node *as_host_code(Lowering *l, const Function *builder, Node *mesh)
{
    const Lowering lane = *l;
    l->cells = copy_cells(l);
    l->written = NO_VALUES;
    l->in_lane = false;
    l->is_repeating = true;
    l->field = NULL;
    l->inside = NULL;
    Node *value = cached_value(l, builder, mesh);
    l->cells = lane.cells;
    l->written = lane.written;
    l->in_lane = lane.in_lane;
    l->is_repeating = lane.is_repeating;
    l->field = lane.field;
    l->inside = lane.inside;
    return value;
}

static Node *known_or_built(Lowering *l, const Function *builder, Node *mesh)
{
    const void *key[] = {builder, mesh};
    Node *value = table_find(&l->caches, key, sizeof key);
    if (!value || (value->parent && !value->parent->is_open)) {
        value = as_host_code(l, builder, mesh);
        *table_slot(&l->caches, key, sizeof key) = value;
    }
    return value;
}

Node *lower_cached(Lowering *l, const Expr *call)
{
    Builder *b = l->builder;
    Node *mesh = lower_expression(l, call->operands.items[0]);
    Region *asker = b->region, *host = host_region(asker);
    set_open(asker, host, false);
    b->region = host;
    mesh = on_host(l, mesh);
    Node *value =
        mesh ? known_or_built(l, call->function, mesh)
             : cannot_lower(
                   l, call->type,
                   "a mesh must be the same for every strand or element, and this one may not be; choose it outside");
    set_open(asker, host, true);
    b->region = asker;
    return value;
}
