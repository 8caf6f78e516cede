/* The built-ins that only stdlib/ can name. */
#include "ir/lower/lowering.h"

static Node *is_nan(Builder *b, Node *x)
{
    return x->type == type_real ? unary(b, OP_NOT, binary(b, OP_EQUAL, x, x)) : constant_bool(false);
}

static Node *same_leaf(Builder *b, Node *x, Node *y)
{
    return binary(b, OP_OR, binary(b, OP_EQUAL, x, y), binary(b, OP_AND, is_nan(b, x), is_nan(b, y)));
}

/* In the order of keys, where NaN is last and equals itself. */
static Node *compare_keys(Lowering *l, Node *first, Node *second, bool tests_order)
{
    Builder *b = l->builder;
    Values xs = leaves_of(l, first), ys = leaves_of(l, second);
    Node *rest = constant_bool(!tests_order);
    for (int i = xs.count - 1; i >= 0; i--) {
        Node *x = xs.items[i], *y = ys.items[i];
        rest = binary(b, OP_AND, same_leaf(b, x, y), rest);
        if (tests_order) {
            Node *is_last = binary(b, OP_AND, is_nan(b, y), unary(b, OP_NOT, is_nan(b, x)));
            rest = binary(b, OP_OR, binary(b, OP_OR, binary(b, OP_LESS, x, y), is_last), rest);
        }
    }
    return rest;
}

static Node *slice_of(Lowering *l, Node *sequence, Node *first, Node *count)
{
    Builder *b = l->builder;
    const Type *group = sequence->type->element;
    if (!has_handles(group))
        return build(b, OP_SLICE, sequence->type, VALUES(sequence, first, count), NO_ATTRIBUTES);
    /* Groups keep all their members, and one more start than they have keys. */
    Node *keys = slice_of(l, part(l, type_sequence(group->members[0].type), sequence, 0), first, count);
    Node *starts = part(l, group->members[1].type, sequence, 1);
    Node *start_count = binary(b, OP_MIN, binary(b, OP_ADD, count, integer(l, 1)), length_of(l, starts));
    return aggregate(l, sequence->type,
                     VALUES(keys, slice_of(l, starts, first, start_count), part(l, starts->type, sequence, 2)));
}

static Node *subrange(Lowering *l, Node *sequence, Node *first, Node *last)
{
    Builder *b = l->builder;
    Scope test = begin_if(l, binary(b, OP_LESS, last, first), (Cells){0});
    begin_else(l, &test, VALUES(integer(l, 0), integer(l, 0)));
    Node *from = checked_index(l, first, length_of(l, sequence)), *to = checked_index(l, last, length_of(l, sequence));
    Values cut = end_scope(l, &test, VALUES(from, binary(b, OP_ADD, binary(b, OP_SUBTRACT, to, from), integer(l, 1))));
    return slice_of(l, sequence, cut.items[0], cut.items[1]);
}

static Node *unchecked_element(Lowering *l, Node *sequence, Node *index)
{
    Domain domain = domain_of_value(l, sequence);
    if (domain.kind == DOMAIN_STORED && !has_handles(domain.element) && values_find(l->written, sequence) < 0)
        return build(l->builder, OP_ELEMENT, domain.element, VALUES(sequence, index), NO_ATTRIBUTES);
    return numbered_element(l, &domain, index);
}

Node *lower_intrinsic(Lowering *l, const Expr *expr, const Type *type, Values operands)
{
    Builder *b = l->builder;
    if (expr->builtin == BUILTIN_ON_DEVICE)
        return constant_bool(l->module->target != TARGET_CPU);
    if (expr->builtin == BUILTIN_IN_BLOCK)
        return constant_bool(l->block);
    if (!operands.count)
        return expr->builtin == BUILTIN_IN_WORKER ? constant_bool(l->in_lane)
                                                  : build(b, OP_THREADS, type, operands, NO_ATTRIBUTES);
    Node *const *x = operands.items;
    switch (expr->builtin) {
    case BUILTIN_REQUIRE:
        return build(b, OP_REQUIRE, type, VALUES(x[0], x[2], x[3]),
                     (Attributes){.data = expr->operands.items[1]->string});
    case BUILTIN_UNCHECKED:
        return unchecked_element(l, x[0], x[1]);
    case BUILTIN_PREFETCH:
        if (l->in_lane && l->module->target == TARGET_CPU && !map_get(&l->views, x[0]))
            build(b, OP_PREFETCH, type, operands, NO_ATTRIBUTES);
        return NULL;
    case BUILTIN_VARIANT:
        return build(b, OP_VARIANT, type, operands, NO_ATTRIBUTES);
    case BUILTIN_MESH_CALL:
        return call_mesh(l, expr->string, type, operands);
    case BUILTIN_BLANK:
        return build(b, OP_BLANK, type, operands, NO_ATTRIBUTES);
    case BUILTIN_SUBRANGE:
        return subrange(l, x[0], x[1], x[2]);
    case BUILTIN_SAME:
    case BUILTIN_BEFORE:
        return compare_keys(l, x[0], x[1], expr->builtin == BUILTIN_BEFORE);
    case BUILTIN_SORTED:
        return build(b, OP_SORTED, type, operands, NO_ATTRIBUTES);
    case BUILTIN_ORDER:
        return build(b, OP_ORDER, type, operands, NO_ATTRIBUTES);
    case BUILTIN_BORDER_OF:
        return build(b, OP_BORDER, type, operands, NO_ATTRIBUTES);
    case BUILTIN_FRAME_OF:
        return build(b, OP_FRAME, type, operands, NO_ATTRIBUTES);
    case BUILTIN_TO_WORLD:
        return build(b, OP_TO_WORLD, type, operands, NO_ATTRIBUTES);
    case BUILTIN_WITH_SAMPLES:
        return build(b, OP_IMAGE_LIKE, type, VALUES(unchanging(l, x[1]), x[0]), INTEGER(1));
    case BUILTIN_SEAMS:
        return visible_seams(l, type, x[0], is_number(x[1], 1));
    case BUILTIN_CLAIMED:
        return claim_position(l, x[0], x[1]);
    case BUILTIN_REGRIDDED:
        return build(b, OP_REGRIDDED, type, operands, NO_ATTRIBUTES);
    default:
        return build(b, OP_PREFIX_SUMS, type, operands, INTEGER(expr->builtin - BUILTIN_INCLUSIVE_SUMS));
    }
}
