/* e[i], and e.name. */
#include "frontend/signatures.h"

/* `bound` is 0 if only the run can tell it. */
static Expr *as_index(const Context *context, Expr *given, const Type *indexed, int bound)
{
    Expr *index = coerce(given, type_int, "an index");
    const Expr *constant = fold(context->checker, index);
    if (constant && bound > 0 && (constant->integer < 0 || constant->integer >= bound))
        return refuse(index->span, "the index %lld is out of range for %s: it runs from 0 to %d",
                      (long long)constant->integer, type_name(indexed), bound - 1);
    return index;
}

static Expr *refuse_index_count(const Syntax *syntax, const Type *type, int wanted, const char *advice)
{
    return refuse(syntax->span, "%s takes %d %s, not %d%s", type_name(type), wanted, wanted == 1 ? "index" : "indices",
                  syntax->items.count, with_advice(advice));
}

static Expr *check_element(Context *context, const Syntax *syntax, Expr *sequence)
{
    if (syntax->items.count != 1)
        return refuse_index_count(syntax, sequence->type, 1, NULL);
    Expr *index = check_expr(context, syntax->items.items[0], type_int);
    if (is_builtin(index, BUILTIN_RANGE))
        return call_prelude(context, "_part", syntax->span,
                            EXPRS(sequence, index->operands.items[0], index->operands.items[1]));
    index = as_index(context, index, sequence->type, sequence->type->length);
    if (has_failed(index))
        return index;
    return new_expr(EXPR_ELEMENT, sequence->type->element, syntax->span, EXPRS(sequence, index));
}

static Expr *check_slice(Context *context, const Syntax *syntax, Expr *sliced)
{
    Exprs operands = pointwise_operands(EXPRS(sliced));
    const Type *tensor = operands.items[0]->type;
    if (tensor->rank == 0)
        return refuse(syntax->span, "%s has no components to index", type_name(sliced->type));
    if (syntax->items.count != tensor->rank)
        return refuse_index_count(syntax, sliced->type, tensor->rank,
                                  syntax->items.count < tensor->rank ? "`:` keeps a dimension, as in m[i,:]" : NULL);
    int rank = 0, shape[MAX_RANK];
    for (int i = 0; i < tensor->rank; i++) {
        const Syntax *index = syntax->items.items[i];
        bool is_kept = index->kind == SYNTAX_COLON;
        if (is_kept)
            shape[rank++] = tensor->shape[i];
        PUSH(operands,
             is_kept ? NULL : as_index(context, check_expr(context, index, type_int), tensor, tensor->shape[i]));
    }
    if (any_failed(operands))
        return failed_expr(syntax->span);
    return lift(new_expr(EXPR_SLICE, type_tensor(rank, shape), syntax->span, operands), EXPRS(sliced));
}

static Expr *check_sample(Context *context, const Syntax *syntax, Expr *image)
{
    int dimension = image->type->dimension, count = syntax->items.count;
    if (count != 1 && count != dimension)
        return refuse_index_count(syntax, image->type, dimension, NULL);
    Exprs operands = EXPRS(image);
    for (int i = 0; i < count; i++) {
        Expr *index = check_expr(context, syntax->items.items[i], NULL);
        bool is_whole = count == 1 && (dimension > 1 || is_sequence(index->type));
        PUSH(operands, coerce(index, is_whole ? type_fixed(type_int, dimension) : type_int, "an image's index"));
    }
    if (any_failed(operands))
        return failed_expr(syntax->span);
    return new_builtin(BUILTIN_SAMPLE, image->type->element, syntax->span, operands);
}

static Expr *check_identity(Context *context, const Syntax *syntax)
{
    const Type *row = read_shape(context, syntax);
    if (row == type_error)
        return failed_expr(syntax->span);
    if (row->rank != 1)
        return refuse(syntax->span, "`identity` takes one size, as in identity[3]");
    const Type *matrix = checked_tensor(2, (int[]){row->shape[0], row->shape[0]}, syntax->span);
    return new_builtin(BUILTIN_IDENTITY, matrix, syntax->span, (Exprs){0});
}

Expr *check_index(Context *context, const Syntax *syntax)
{
    if (is_name(syntax->value, "identity"))
        return check_identity(context, syntax);
    if (is_name(syntax->value, "zeros") || is_name(syntax->value, "nan"))
        return new_builtin(is_name(syntax->value, "nan") ? BUILTIN_NAN : BUILTIN_ZEROS, read_shape(context, syntax),
                           syntax->span, (Exprs){0});

    Expr *indexed = check_expr(context, syntax->value, NULL);
    switch (indexed->type->kind) {
    case TYPE_ERROR:
        return indexed;
    case TYPE_FIXED:
    case TYPE_SEQUENCE:
        return check_element(context, syntax, indexed);
    case TYPE_TENSOR:
    case TYPE_FIELD:
        return check_slice(context, syntax, indexed);
    case TYPE_IMAGE:
        return check_sample(context, syntax, indexed);
    default:
        return refuse(syntax->span, "%s cannot be indexed", type_name(indexed->type));
    }
}

static Expr *check_state(Context *context, const Syntax *syntax, Expr *handle)
{
    const Strand *strand = context->checker->strand;
    const Variable *state = find_state(strand, syntax->token->text);
    if (!state) {
        Spelling spelling = {.misspelt = syntax->token->text};
        for (int i = 0; i < strand->state.count; i++)
            offer_spelling(&spelling, strand->state.items[i]->name);
        return refuse(syntax->token->span, "strand `%s` has no state variable `%s`%s", strand->name, spelling.misspelt,
                      with_advice(spelling_advice(&spelling)));
    }
    note_read(context, state);
    Expr *read = new_expr(EXPR_STATE, state->type, syntax->span, EXPRS(handle));
    read->variable = state;
    return read;
}

Expr *check_member(Context *context, const Syntax *syntax)
{
    Expr *set = check_strand_member(context, syntax);
    if (set)
        return set;
    Expr *whole = check_expr(context, syntax->value, NULL);
    const Type *type = whole->type;
    if (has_failed(whole))
        return whole;
    if (type->kind == TYPE_STRAND)
        return check_state(context, syntax, whole);
    if (is_mesh_element(type) && syntax->token->text[0] != '_')
        return check_mesh_member(context, syntax, whole);

    Spelling spelling = {.misspelt = syntax->token->text};
    for (int i = 0; i < type->member_count; i++) {
        if (type->members[i].name == syntax->token->text) {
            Expr *member = new_expr(EXPR_MEMBER, type->members[i].type, syntax->span, EXPRS(whole));
            member->integer = i;
            return member;
        }
        offer_spelling(&spelling, type->members[i].name);
    }
    return refuse(syntax->token->span, "%s has no member `%s`%s", type_name(type), spelling.misspelt,
                  with_advice(type->rank == 1 ? "a component is written v[0]" : spelling_advice(&spelling)));
}
