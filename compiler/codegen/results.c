/* A kernel's results: the arrays that it fills, and its reductions. */
#include "codegen/emitter.h"

/* Reals are summed and multiplied in double. */
static bool is_widened(const Node *reduce)
{
    return reduce->type == type_real && reduce->attributes.integer <= COMBINE_PRODUCT;
}

static const char *identity(const Emitter *e, const Node *reduce)
{
    bool is_min = reduce->attributes.integer == COMBINE_MIN;
    if (reduce->attributes.integer <= COMBINE_PRODUCT)
        return reduce->attributes.integer == COMBINE_SUM ? "0" : "1";
    if (reduce->type == type_real)
        return is_min ? "VIZ_INFINITY" : "-VIZ_INFINITY";
    return arena_format("INT%d_%s", integer_bits(e->unit->module, reduce->type), is_min ? "MAX" : "MIN");
}

static const char *combined(const Emitter *e, const Node *reduce, const char *prefix, const char *a, const char *b)
{
    Combine combine = (Combine)reduce->attributes.integer;
    if (combine <= COMBINE_PRODUCT)
        return wrapping(e, reduce->type, a, combine == COMBINE_SUM ? "+" : "*", b);
    return arena_format("%s%s_%s(%s, %s)", prefix, family(e, reduce->type), combine == COMBINE_MIN ? "min" : "max", a,
                        b);
}

void emit_accumulation(Emitter *e, const Node *reduce)
{
    const char *type = c_type(e, reduce->type, true);
    const char *total = arena_format("result%d", values_find(exit_operands(e->launch), reduce));
    const char *term = arena_format("%s_select(%s, %s, %s_splat(%s))", type, e->mask, across(e, operand(reduce, 0)),
                                    type, identity(e, reduce));
    line(e, "%s = %s;", total,
         combined(e, reduce, "v", total, is_widened(reduce) ? arena_format("VIZ_CONVERT(%s, vdouble)", term) : term));
}

void open_results(Emitter *e)
{
    Values results = exit_operands(e->launch);
    for (int i = 0; i < results.count; i++) {
        const Node *result = results.items[i];
        if (result->op == OP_COLLECT) {
            line(e, "void *result%d = arguments->results[%d];", i, i);
        } else {
            const char *type = is_widened(result) ? "vdouble" : c_type(e, result->type, true);
            line(e, "%s result%d = %s_splat(%s);", type, i, type, identity(e, result));
        }
    }
}

void close_results(Emitter *e)
{
    Values results = exit_operands(e->launch);
    for (int i = 0; i < results.count; i++) {
        const Node *result = results.items[i];
        if (result->op == OP_REDUCE)
            line(e, "VIZ_JOIN_LANES(partials[%d].%s, result%d, %s, %s);", i, scalar_member(result->type), i,
                 is_widened(result) ? "double" : c_type(e, result->type, false), combined(e, result, "", "a", "b"));
    }
}
