#include "frontend/checker.h"
#include <string.h>

const Type *element_type(const Expr *domain)
{
    if (is_sequence(domain->type))
        return domain->type->element;
    if (!has_failed(domain))
        report_error(domain->span, "only a sequence can be iterated over, but this is %s%s", type_name(domain->type),
                     with_advice(domain->type->kind == TYPE_IMAGE ? "use voxels(u) or samples(u)"
                                 : domain->type == type_mesh      ? "use cells(m) or points(m)"
                                                                  : NULL));
    return type_error;
}

static int count_uses(const Checker *checker, Iterators iterators)
{
    int uses = 0;
    for (int i = 0; i < iterators.count && i < MAX_ITERATORS; i++)
        uses += facts_of(checker, iterators.items[i].variable)->uses;
    return uses;
}

Iterators check_iterators(Context *context, SyntaxList syntax)
{
    if (syntax.count > MAX_ITERATORS)
        report_error(syntax.items[MAX_ITERATORS]->span, "too many iterators: the limit is %d", MAX_ITERATORS);
    Iterators iterators = {0};
    for (int i = 0; i < syntax.count; i++) {
        int uses = count_uses(context->checker, iterators);
        Iterator iterator = {.domain = check_expr(context, syntax.items[i]->value, NULL)};
        iterator.is_dependent = count_uses(context->checker, iterators) > uses;
        iterator.variable =
            declare_variable(context, VARIABLE_LOCAL, syntax.items[i]->token, element_type(iterator.domain));
        PUSH(iterators, iterator);
        context->is_in_worker = true;
    }
    return iterators;
}

/* All but the type. NULL after an error. */
static Expr *check_parts(const Context *context, const Syntax *syntax)
{
    Context inner = nested_context(context);
    Iterators iterators = check_iterators(&inner, syntax->items);
    Exprs operands = EXPRS(check_expr(&inner, syntax->value, NULL));
    if (syntax->condition)
        PUSH(operands, check_as(&inner, syntax->condition, type_bool, "a condition"));
    for (int i = 0; i < iterators.count; i++)
        if (iterators.items[i].variable->type == type_error)
            return NULL;
    Expr *comprehension = new_expr(EXPR_COMPREHENSION, type_error, syntax->span, operands);
    comprehension->iterators = iterators;
    return any_failed(operands) ? NULL : comprehension;
}

Expr *check_comprehension(Context *context, const Syntax *syntax)
{
    Expr *comprehension = check_parts(context, syntax);
    if (!comprehension)
        return failed_expr(syntax->span);
    comprehension->type = checked_sequence(comprehension->operands.items[0]->type, syntax->value->span);
    return comprehension;
}

static bool is_voxel(const Type *type)
{
    return is_index(type) && type->length <= MAX_DIMENSION;
}

/* 0 after reporting that the iterators do not span an image. Whether a sequence with the type of a range or of voxels
 * is one shows only in the lowering. */
static int image_dimension(Iterators iterators)
{
    for (int i = 0; i < iterators.count; i++) {
        const Iterator *iterator = &iterators.items[i];
        bool is_dynamic = iterator->domain->type->kind == TYPE_SEQUENCE;
        if (iterators.count == 1 && is_dynamic && is_voxel(iterator->variable->type))
            return iterator->variable->type->length;
        const char *fault = NULL;
        if (!is_dynamic || iterator->variable->type != type_int)
            fault = "an image is made over voxels(u) alone, or over ranges a..b";
        else if (iterator->is_dependent)
            fault = "an image's ranges cannot depend on each other";
        else if (i == MAX_DIMENSION)
            fault = "an image has at most three axes";
        if (fault) {
            report_error(iterator->domain->span, "%s; braces make a sequence", fault);
            return 0;
        }
    }
    return iterators.count;
}

const Type *sample_type_of(const Type *element, Span span)
{
    if (element == type_int || element == type_bool)
        return type_real;
    if (element->kind != TYPE_TENSOR)
        return refuse_type(span, "an image's samples are tensors, ints or bools, but this is %s", type_name(element));
    return element;
}

static Expr *as_image(Expr *comprehension)
{
    int dimension = image_dimension(comprehension->iterators);
    const Expr *element = comprehension->operands.items[0];
    const Type *sample = dimension ? sample_type_of(element->type, element->span) : type_error;
    comprehension->type = sample == type_error ? type_error : type_image(dimension, sample);
    return comprehension;
}

Expr *check_image_comprehension(Context *context, const Syntax *syntax)
{
    Expr *comprehension = check_parts(context, syntax);
    if (comprehension && syntax->condition)
        return refuse(syntax->condition->span,
                      "an image has every sample, so `where` needs `.into(u)` after it; or use `a if c else b`");
    return comprehension ? as_image(comprehension) : failed_expr(syntax->span);
}

/* Reading it again for each element costs nothing. */
static bool is_named(const Expr *expr)
{
    return expr->kind == EXPR_MEMBER ? is_named(expr->operands.items[0]) : expr->kind == EXPR_VARIABLE;
}

static bool counts_up(const Expr *domain)
{
    return is_builtin(domain, BUILTIN_RANGE) ||
           (domain->kind == EXPR_CALL && domain->function->span.source->is_library &&
            strcmp(domain->function->name, "indices") == 0);
}

/* It becomes a comprehension with no `where`, of `e if c else old[i]`. */
static Expr *mask(Context *context, const Syntax *call, Expr *masked, Expr *old)
{
    const Syntax *syntax = call->value->value;
    bool is_image = syntax->kind == SYNTAX_IMAGE_COMPREHENSION;
    Iterator *iterator = &masked->iterators.items[0];
    if (masked->iterators.count != 1 ||
        !(is_image ? is_builtin(iterator->domain, BUILTIN_VOXELS) : counts_up(iterator->domain)))
        return refuse(syntax->items.items[0]->value->span, "before `.into`, the one iterator runs over %s",
                      is_image ? "voxels(u)" : "indices(s)");
    Expr **model = is_image ? &iterator->domain->operands.items[0] : &iterator->domain;
    if (is_image ? old->type->kind != TYPE_IMAGE || old->type->dimension != (*model)->type->dimension
                 : !is_sequence(old->type))
        return refuse(old->span, "`.into` takes %s", is_image ? "an image with the same axes" : "a sequence");

    Expr *paired = call_prelude(context, is_image ? "_image_into" : "_indices_into", call->span, EXPRS(*model, old));
    *model = paired;
    Expr *element = masked->operands.items[0];
    const Type *type = old->type->element;
    element = is_image && element->type == type_bool ? convert(element, type_real)
                                                     : coerce(element, type, "like the old ones, an element");
    if (has_failed(paired) || has_failed(element))
        return failed_expr(call->span);
    if (syntax->condition) {
        Exprs place = EXPRS(old, use_variable(context, iterator->variable, old->span));
        Expr *kept = is_image ? new_builtin(BUILTIN_SAMPLE, type, old->span, place)
                              : new_expr(EXPR_ELEMENT, type, old->span, place);
        element = new_expr(EXPR_CONDITIONAL, type, element->span, EXPRS(masked->operands.items[1], element, kept));
    }
    masked->operands = EXPRS(element);
    masked->type = checked_sequence(type, call->span);
    return is_image ? as_image(masked) : masked;
}

Expr *check_masked(Context *context, const Syntax *call)
{
    const Syntax *syntax = call->value->value;
    if ((syntax->kind != SYNTAX_IMAGE_COMPREHENSION && syntax->kind != SYNTAX_COMPREHENSION) || call->items.count != 1)
        return refuse(call->span, "`.into` follows a comprehension, and takes the old sequence or image");
    Expr *masked = check_parts(context, syntax), *old = check_expr(context, call->items.items[0], NULL);
    if (!masked || has_failed(old))
        return failed_expr(call->span);
    if (is_named(old))
        return mask(context, call, masked, old);
    Context inner = nested_context(context);
    const Variable *name = declare_variable(&inner, VARIABLE_LOCAL, call->value->token, old->type);
    masked = mask(context, call, masked, use_variable(context, name, old->span));
    if (has_failed(masked))
        return masked;
    Expr *let = new_expr(EXPR_LET, masked->type, call->span, EXPRS(old, masked));
    let->variable = name;
    return let;
}
