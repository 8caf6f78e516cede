/* Queries, sets, counts and outputs of strands. */
#include "frontend/signatures.h"
#include <string.h>

/* Of the strand's `pos`, or 0 after an error. */
static int query_dimension(const Application *use)
{
    Strand *strand = use->context->checker->strand;
    strand->position = find_state(strand, intern_string("pos"));
    for (int dimension = 1; strand->position && dimension <= MAX_DIMENSION; dimension++)
        if (strand->position->type == type_position(dimension))
            return dimension;
    if (!strand->position || strand->position->type != type_error)
        report_error(use->span, "`%s` needs the strand to have a state variable `pos` that is a real, a vec2 or a vec3",
                     use->signature->name);
    return 0;
}

static Expr *query(const Application *use)
{
    const char *name = use->signature->name;
    if (!require_place(use->context, PLACE_METHOD | PLACE_STABILIZE, use->span, arena_format("the query `%s`", name),
                       "a strand's methods"))
        return failed_expr(use->span);
    int dimension = query_dimension(use);
    if (dimension == 0)
        return failed_expr(use->span);

    const Type *position = type_position(dimension), *extent = type_real;
    if (use->signature->operation == BUILTIN_BOX)
        extent = position;
    else if (use->signature->operation == BUILTIN_ELLIPSOID && dimension > 1)
        extent = type_tensor(2, (int[]){dimension, dimension});
    for (int i = 0; i < use->operands.count; i++) {
        bool is_centre = i + 1 < use->operands.count;
        use->operands.items[i] = coerce(use->operands.items[i], is_centre ? position : extent,
                                        arena_format("the %s of this %s", is_centre ? "centre" : "extent", name));
    }
    if (any_failed(use->operands))
        return failed_expr(use->span);
    return applied(use, type_sequence(type_strand(use->context->checker->strand->name)));
}

static Expr *count(const Application *use)
{
    perform(use->context, EFFECT_COUNT, use->span, NULL);
    return applied(use, type_int);
}

/* The strand's name lives apart from variables, so `p.active` may also be a member of a variable `p`. */
static bool is_variable_member(const Context *context, const Token *name, const char *member)
{
    Symbols found = look_up(context, name->text);
    if (found.count == 0 || found.items[0]->kind != SYMBOL_VARIABLE)
        return false;
    const Type *type = found.items[0]->variable->type;
    for (int i = 0; i < type->member_count; i++)
        if (type->members[i].name == member)
            return true;
    return type->kind == TYPE_STRAND && find_state(context->checker->strand, member);
}

static const Type *grid_image_type(const Strand *strand, const Type *sample, Span span)
{
    Iterators iterators = strand->create_iterators;
    bool are_ranges = iterators.count <= MAX_DIMENSION;
    for (int i = 0; i < iterators.count; i++)
        are_ranges &= is_builtin(iterators.items[i].domain, BUILTIN_RANGE);
    if (!are_ranges)
        return refuse_type(span,
                           "a grid's output is an image, which needs a grid over 1 to %d ranges `a..b`; "
                           "with `create_collection` it is a sequence",
                           MAX_DIMENSION);
    sample = sample_type_of(sample, span);
    return sample == type_error ? type_error : type_image(iterators.count, sample);
}

static Expr *check_gather(const Context *context, Variable *state, Span span)
{
    const Strand *strand = context->checker->strand;
    if (!require_place(context, PLACE_MAIN, span, "reading all strands' output", "`main`") || state->type == type_error)
        return failed_expr(span);
    if (!state->is_output)
        return refuse(span, "`main` reads only the strand's outputs; mark `%s` as `output`", state->name);
    if (!strand->create_span.source)
        return refuse(span, "the strands are not created yet; put `main` below the form that creates them");
    Expr *gather = new_expr(
        EXPR_GATHER, strand->is_grid ? grid_image_type(strand, state->type, span) : checked_sequence(state->type, span),
        span, (Exprs){0});
    gather->variable = state;
    state->is_gathered = true;
    return gather;
}

Expr *check_strand_member(Context *context, const Syntax *member)
{
    static const struct {
        const char *name;
        Builtin builtin;
    } sets[] = {{"all", BUILTIN_SET_ALL}, {"active", BUILTIN_SET_ACTIVE}, {"stable", BUILTIN_SET_STABLE}};
    const Token *name = member->value->token;
    if (member->value->kind != SYNTAX_NAME || !names_strand(context, name) ||
        is_variable_member(context, name, member->token->text))
        return NULL;
    Variable *state = find_state(context->checker->strand, member->token->text);
    if (state && context->place == PLACE_MAIN)
        return check_gather(context, state, member->span);
    for (int i = 0; i < COUNT_OF(sets); i++) {
        if (strcmp(member->token->text, sets[i].name) != 0)
            continue;
        if (!require_place(context, PLACE_GLOBAL_STEP, member->span, "a set of strands",
                           "the global `start` and `update` blocks"))
            return failed_expr(member->span);
        return new_builtin(sets[i].builtin, type_sequence(type_strand(name->text)), member->span, (Exprs){0});
    }
    if (state)
        return check_gather(context, state, member->span);
    return refuse(member->span,
                  "`%s` has no member `%s`; it has its outputs, and the sets `all`, `active` and `stable`", name->text,
                  member->token->text);
}

const Signature strand_signatures[] = {
    {"sphere", BUILTIN_SPHERE, BY_RULE, {REAL}, query},
    {"sphere", BUILTIN_SPHERE, BY_RULE, {A_TENSOR, REAL}, query},
    {"box", BUILTIN_BOX, BY_RULE, {A_TENSOR}, query},
    {"box", BUILTIN_BOX, BY_RULE, {A_TENSOR, A_TENSOR}, query},
    {"ellipsoid", BUILTIN_ELLIPSOID, BY_RULE, {A_TENSOR}, query},
    {"ellipsoid", BUILTIN_ELLIPSOID, BY_RULE, {A_TENSOR, A_TENSOR}, query},
    {"numStrands", BUILTIN_COUNT_ALL, BY_RULE, {NOTHING}, count},
    {"numActive", BUILTIN_COUNT_ACTIVE, BY_RULE, {NOTHING}, count},
    {"numStable", BUILTIN_COUNT_STABLE, BY_RULE, {NOTHING}, count},
    {0},
};
