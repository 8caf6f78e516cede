#include "ir/rewriter.h"

Values images_of(const Rewriter *rewriter, Node *old)
{
    const Values *images = map_get(&rewriter->images, old);
    return images ? *images : VALUES(old);
}

Values images_of_all(const Rewriter *rewriter, Values old)
{
    Values all = {0};
    FOR_NODES (value, old) {
        Values images = images_of(rewriter, value);
        FOR_NODES (image, images)
            PUSH(all, image);
    }
    return all;
}

Node *image_of(const Rewriter *rewriter, Node *old)
{
    return images_of(rewriter, old).items[0];
}

void set_images(Rewriter *rewriter, Node *old, Values images)
{
    FOR_NODES (image, images)
        if (image && !image->name && !is_constant(image))
            image->name = old->name;
    images.capacity = images.count; /* so that no reader's PUSH writes into it */
    map_put(&rewriter->images, old, arena_copy(&images, sizeof images));
}

void set_image(Rewriter *rewriter, Node *old, Node *image)
{
    set_images(rewriter, old, VALUES(image));
}

void deal_images(Rewriter *rewriter, Values old, Values images)
{
    int next = 0;
    FOR_NODES (value, old) {
        int count = rewriter->split ? rewriter->split(value->type).count : 1;
        set_images(rewriter, value, values_slice(images, next, count));
        next += count;
    }
}

static Types split_types(const Rewriter *rewriter, Values old)
{
    if (!rewriter->split)
        return value_types(old);
    Types all = {0};
    FOR_NODES (value, old) {
        Types types = rewriter->split(value->type);
        for (int i = 0; i < types.count; i++)
            PUSH(all, types.items[i]);
    }
    return all;
}

/* The values whose counterparts in `by` are live. */
static Values where_live(Values values, Values by)
{
    Values kept = {0};
    for (int i = 0; i < by.count; i++)
        if (by.items[i]->is_live)
            PUSH(kept, values.items[i]);
    return kept;
}

Values live_values(Values old)
{
    return where_live(old, old);
}

Values live_exit_operands(const Node *exit)
{
    return op_has(exit->target->op, CLOSURE) ? exit->operands : where_live(exit->operands, exit->target->results);
}

static void rewrite_node(Rewriter *rewriter, Node *old)
{
    if (!old->is_live || !rewriter->builder->is_reachable)
        return;
    rewriter->builder->span = old->span;
    if (!rewriter->rule || !rewriter->rule(rewriter, old))
        copy_node(rewriter, old);
}

void rewrite_all_but_last(Rewriter *rewriter, const Region *old)
{
    for (int i = 0; i < old->nodes.count - 1; i++)
        rewrite_node(rewriter, old->nodes.items[i]);
}

static void rewrite_region(Rewriter *rewriter, const Region *old)
{
    FOR_NODES (node, old->nodes)
        rewrite_node(rewriter, node);
}

static Node *open_copy(Rewriter *rewriter, Node *old, Op op, Values operands)
{
    Node *copy =
        open_construct(rewriter->builder, op, old->op == op ? old->type : type_void, operands, old->attributes);
    map_put(&rewriter->targets, old, copy);
    return copy;
}

static int exits_from(const Region *region)
{
    int count = 0;
    FOR_NODES (exit, region->owner->exits) {
        const Region *outer = exit->parent;
        while (outer->owner != region->owner)
            outer = outer->owner->parent;
        count += outer == region;
    }
    return count;
}

Values rewrite_once(Rewriter *rewriter, const Region *old)
{
    Builder *builder = rewriter->builder;
    if (!rewriter->images.capacity)
        map_reserve(&rewriter->images, old->nodes.count);
    Node *last = last_node(old);
    bool leaves_at_end = last->op == OP_EXIT && last->target == old->owner;
    if (exits_from(old) > leaves_at_end) {
        Node *block = open_copy(rewriter, old->owner, OP_BLOCK, NO_VALUES);
        enter_region(builder, block, (Types){0});
        rewrite_region(rewriter, old);
        return close_construct(builder, block);
    }
    if (!leaves_at_end) {
        rewrite_region(rewriter, old);
        return NO_VALUES;
    }
    rewrite_all_but_last(rewriter, old);
    return builder->is_reachable ? images_of_all(rewriter, live_exit_operands(last)) : NO_VALUES;
}

static bool is_invariant(const Node *loop, int index)
{
    const Node *repeat = loop_repeat(loop);
    return !repeat || operand(repeat, index) == loop->regions[0]->parameters.items[index] ||
           operand(repeat, index) == operand(loop, index);
}

static Values rewrite_loop(Rewriter *rewriter, Node *old)
{
    Builder *builder = rewriter->builder;
    Region *body = old->regions[0];
    Values parameters = {0}, first = {0}, next = {0};
    for (int i = 0; i < body->parameters.count; i++) {
        Node *parameter = body->parameters.items[i];
        if (parameter->is_live && is_invariant(old, i)) {
            set_images(rewriter, parameter, images_of(rewriter, operand(old, i)));
        } else if (parameter->is_live) {
            PUSH(parameters, parameter);
            PUSH(first, operand(old, i));
            PUSH(next, operand(loop_repeat(old), i));
        }
    }
    if (!loop_repeat(old))
        return rewrite_once(rewriter, body);

    Values operands = images_of_all(rewriter, first);
    Node *loop = open_copy(rewriter, old, OP_LOOP, operands);
    deal_images(rewriter, parameters, enter_region(builder, loop, value_types(operands)));
    rewrite_all_but_last(rewriter, body);
    if (builder->is_reachable)
        build_repeat(builder, images_of_all(rewriter, next));
    return close_construct(builder, loop);
}

static Values rewrite_construct(Rewriter *rewriter, Node *old)
{
    if (old->op == OP_LOOP)
        return rewrite_loop(rewriter, old);
    if (old->op == OP_BLOCK)
        return rewrite_once(rewriter, old->regions[0]);
    Values operands = NO_VALUES;
    FOR_NODES (value, old->operands)
        PUSH(operands, image_of(rewriter, value));
    if (old->op == OP_IF && is_constant(image_of(rewriter, operand(old, 0))))
        return rewrite_once(rewriter, old->regions[is_number(image_of(rewriter, operand(old, 0)), 0)]);

    Node *copy = open_copy(rewriter, old, old->op, operands);
    for (int r = 0; r < region_count(old); r++) {
        Values parameters = old->regions[r]->parameters;
        deal_images(rewriter, parameters, enter_region(rewriter->builder, copy, split_types(rewriter, parameters)));
        rewrite_region(rewriter, old->regions[r]);
    }
    return close_construct(rewriter->builder, copy);
}

void copy_node(Rewriter *rewriter, Node *old)
{
    Builder *builder = rewriter->builder;
    if (old->op == OP_EXIT) {
        build_exit(builder, map_get(&rewriter->targets, old->target), images_of_all(rewriter, live_exit_operands(old)));
    } else if (op_has(old->op, CLOSURE)) {
        set_images(rewriter, old, rewrite_construct(rewriter, old));
    } else if (op_has(old->op, CONSTRUCT)) {
        Values results = rewrite_construct(rewriter, old);
        if (builder->is_reachable)
            deal_images(rewriter, live_values(old->results), results);
    } else if (old->results.count) {
        Types types = split_types(rewriter, old->results);
        Values operands = images_of_all(rewriter, old->operands);
        deal_images(rewriter, old->results, build_many(builder, old->op, types, operands, old->attributes));
    } else {
        const Type *type = rewriter->split && old->type != type_void ? rewriter->split(old->type).items[0] : old->type;
        set_image(rewriter, old,
                  build(builder, old->op, type, images_of_all(rewriter, old->operands), old->attributes));
    }
}

Values rewrite_field_body(Rewriter *rewriter, Node *field)
{
    mark_live(field);
    return rewrite_once(rewriter, field->regions[0]);
}

void rewrite_module(Module *module, Rewriter settings, bool hoists)
{
    begin_copy();
    for (int i = 0; i < FUNCTION_COUNT; i++) {
        Node *old = module->functions[i];
        if (!old)
            continue;
        Builder builder = {.module = module, .hoists = hoists};
        Rewriter rewriter = settings;
        rewriter.builder = &builder;
        mark_live(old);
        rewrite_construct(&rewriter, old);
        module->functions[i] = map_get(&rewriter.targets, old);
    }
    arena_end_generation();
}
