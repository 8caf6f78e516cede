/* The intrinsics on which stdlib/ builds the primitives. Their names start with `_`, which no program can spell. */
#include "frontend/signatures.h"
#include <string.h>

static Expr *first_as_dynamic(const Application *use)
{
    use->operands.items[0] = as_dynamic(use->operands.items[0]);
    return applied(use, operand_type(use, 0));
}

static Expr *indices_of(const Application *use)
{
    return applied(use, type_sequence(type_int));
}

/* _element(s, x) is x as an element of s. */
static Expr *element(const Application *use)
{
    return coerce(use->operands.items[1], operand_type(use, 0)->element, "this value, like the sequence's elements,");
}

/* _blank(x, n) is n arbitrary elements like x. */
static Expr *blank(const Application *use)
{
    return new_builtin(BUILTIN_BLANK, checked_sequence(operand_type(use, 0), use->span), use->span,
                       EXPRS(use->operands.items[1]));
}

static bool is_key(const Application *use, const Type *type)
{
    bool is_key = is_number_type(type->kind == TYPE_FIXED ? type->element : type);
    if (!is_key)
        report_error(use->span, "a key is an int, a long, a real or a fixed sequence of them, but this is %s",
                     type_name(type));
    return is_key;
}

static Expr *of_keys(const Application *use)
{
    if (!is_key(use, operand_type(use, 0)->element))
        return failed_expr(use->span);
    Expr *result = first_as_dynamic(use);
    if (result->builtin == BUILTIN_ORDER)
        result->type = type_sequence(type_int);
    return result;
}

static Expr *compare(const Application *use)
{
    use->operands.items[1] = coerce(use->operands.items[1], operand_type(use, 0), "this key");
    if (any_failed(use->operands) ||
        (use->signature->operation == BUILTIN_BEFORE && !is_key(use, operand_type(use, 0))))
        return failed_expr(use->span);
    return applied(use, type_bool);
}

static Expr *has_numbers(const Application *use)
{
    return new_integer(type_bool, use->span, is_number_type(operand_type(use, 0)->element));
}

static Expr *is_add(const Application *use)
{
    Symbols overloads = overloads_in(use->context->checker, operand_type(use, 0));
    const Symbol *first = overloads.count == 1 ? overloads.items[0] : NULL;
    return new_integer(type_bool, use->span,
                       first && first->module == use->context->checker->prelude && strcmp(first->name, "add") == 0);
}

/* A reduction of each component by itself. The operation is the Reduction. */
static Expr *extreme(const Application *use)
{
    const Type *type = operand_type(use, 0)->element, *number = type->kind == TYPE_FIXED ? type->element : type;
    if (!is_integer(number) && number->kind != TYPE_TENSOR)
        return refuse(use->span, "only numbers and tensors have a range, but these are of type %s", type_name(type));
    Expr *reduction = new_expr(EXPR_REDUCE, type, use->span, use->operands);
    reduction->reduction = (Reduction)use->signature->operation;
    return reduction;
}

/* Structs that the library makes for any member types. Equal ones are one type. */
static const Type *pair_type(const char *name, Member first, Member second)
{
    static Table made PER_COMPILATION;
    Member members[] = {{intern_string(first.name), first.type}, {intern_string(second.name), second.type}};
    void **type = table_slot(&made, members, sizeof members);
    if (!*type)
        *type = (void *)type_struct(name, arena_copy(members, sizeof members), COUNT_OF(members));
    return *type;
}

/* _pair("Name", "first", x, "second", y) */
static Expr *pair(const Application *use)
{
    Expr *const *items = use->operands.items;
    const Type *type = pair_type(items[0]->string, (Member){items[1]->string, items[2]->type},
                                 (Member){items[3]->string, items[4]->type});
    return new_expr(EXPR_AGGREGATE, type, use->span, EXPRS(items[2], items[4]));
}

static Expr *grouped(const Application *use)
{
    Member key = {"key", operand_type(use, 0)->element}, members = {"members", type_sequence(type_int)};
    return new_expr(EXPR_AGGREGATE, type_sequence(pair_type("Group", key, members)), use->span, use->operands);
}

static Expr *with_samples(const Application *use)
{
    const Type *sample = sample_type_of(operand_type(use, 1)->element, use->span);
    use->operands.items[1] = as_dynamic(use->operands.items[1]);
    return sample == type_error ? failed_expr(use->span)
                                : applied(use, type_image(operand_type(use, 0)->dimension, sample));
}

static Expr *to_world(const Application *use)
{
    int d = operand_type(use, 0)->dimension;
    return applied(use, d == 1 ? type_real : type_tensor(2, (int[]){d, d}));
}

static Expr *same_type(const Application *use)
{
    return applied(use, operand_type(use, 0));
}

static Expr *share(const Application *use)
{
    return applied(use, type_sequence(operand_type(use, 0)->element));
}

static Expr *unchecked(const Application *use)
{
    return applied(use, operand_type(use, 0)->element);
}

static Expr *zero_of(const Application *use)
{
    return new_builtin(BUILTIN_ZEROS, operand_type(use, 0)->element, use->span, (Exprs){0});
}

static Expr *subrange(const Application *use)
{
    if (is_mesh_domain(operand_type(use, 0)))
        return refuse(use->span, "cells and points cannot be cut by a range; iterate over the range, and index them");
    return first_as_dynamic(use);
}

static Expr *statement(const Application *use)
{
    return applied(use, type_void);
}

const Signature library_signatures[] = {
    {"_in_worker", BUILTIN_IN_WORKER, BOOL, {NOTHING}, NULL},
    {"_on_device", BUILTIN_ON_DEVICE, BOOL, {NOTHING}, NULL},
    {"_threads", BUILTIN_THREADS, INT, {NOTHING}, NULL},
    {"_tasks", BUILTIN_TASKS, BY_RULE, {INT}, indices_of},
    {"_lanes", BUILTIN_LANES, BY_RULE, {A_SEQUENCE}, same_type},
    {"_share", BUILTIN_SHARE, BY_RULE, {A_SEQUENCE, INT, INT}, share},
    {"_require", BUILTIN_REQUIRE, BY_RULE, {BOOL, STRING, INT, INT}, statement},
    {"_at", BUILTIN_UNCHECKED, BY_RULE, {A_SEQUENCE, INT}, unchecked},
    {"_popcount", BUILTIN_POPCOUNT, LONG, {LONG}, NULL},
    {"_prefetch", BUILTIN_PREFETCH, BY_RULE, {A_SEQUENCE, INT}, statement},
    {"_view", BUILTIN_VIEW, BY_RULE, {A_SEQUENCE}, same_type},
    {"_variant", BUILTIN_VARIANT, INT, {INT, INT, MORE}, NULL},

    {"_element", NO_OPERATION, BY_RULE, {A_SEQUENCE, ANYTHING}, element},
    {"_zero_of", NO_OPERATION, BY_RULE, {A_SEQUENCE}, zero_of},
    {"_has_numbers", NO_OPERATION, BY_RULE, {A_SEQUENCE}, has_numbers},
    {"_is_add", NO_OPERATION, BY_RULE, {ANYTHING}, is_add},
    {"_pair", NO_OPERATION, BY_RULE, {STRING, ANYTHING, MORE}, pair},
    {"_grouped", NO_OPERATION, BY_RULE, {A_SEQUENCE, A_SEQUENCE, A_SEQUENCE}, grouped},

    {"_blank", BUILTIN_BLANK, BY_RULE, {ANYTHING, LONG}, blank},
    {"_part", BUILTIN_SUBRANGE, BY_RULE, {A_SEQUENCE, INT, INT}, subrange},
    {"_same", BUILTIN_SAME, BY_RULE, {ANYTHING, ANYTHING}, compare},
    {"_before", BUILTIN_BEFORE, BY_RULE, {ANYTHING, ANYTHING}, compare},
    {"_sorted", BUILTIN_SORTED, BY_RULE, {A_SEQUENCE}, of_keys},
    {"_order", BUILTIN_ORDER, BY_RULE, {A_SEQUENCE}, of_keys},
    {"_inclusive_sums", BUILTIN_INCLUSIVE_SUMS, BY_RULE, {A_SEQUENCE}, first_as_dynamic},
    {"_exclusive_sums", BUILTIN_EXCLUSIVE_SUMS, BY_RULE, {A_SEQUENCE}, first_as_dynamic},
    {"_extended_sums", BUILTIN_EXTENDED_SUMS, BY_RULE, {A_SEQUENCE}, first_as_dynamic},
    {"_least", REDUCE_MIN, BY_RULE, {A_SEQUENCE}, extreme},
    {"_greatest", REDUCE_MAX, BY_RULE, {A_SEQUENCE}, extreme},

    {"_border", BUILTIN_BORDER_OF, INT, {IMAGE}, NULL},
    {"_frame", BUILTIN_FRAME_OF, INT, {IMAGE}, NULL},
    {"_to_world", BUILTIN_TO_WORLD, BY_RULE, {IMAGE}, to_world},
    {"_with_samples", BUILTIN_WITH_SAMPLES, BY_RULE, {IMAGE, A_SEQUENCE}, with_samples},
    {"_in_block", BUILTIN_IN_BLOCK, BOOL, {NOTHING}, NULL},
    {"_seams", BUILTIN_SEAMS, POSITION, {IMAGE, BOOL}, NULL},
    {"_claimed", BUILTIN_CLAIMED, POSITION, {IMAGE, POSITION}, NULL},
    {"_regridded", BUILTIN_REGRIDDED, BY_RULE, {ANYTHING, IMAGE, POSITION, POSITION}, same_type},
    {0},
};
