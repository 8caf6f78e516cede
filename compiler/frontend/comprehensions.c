#include "frontend/checker.h"

const Type *element_type(const Expr *domain)
{
    if (is_sequence(domain->type))
        return domain->type->element;
    if (!has_failed(domain))
        report_error(domain->span, "only a sequence can be iterated over, but this is %s%s", type_name(domain->type),
                     with_advice(domain->type->kind == TYPE_IMAGE ? "use voxels(u) or samples(u)" : NULL));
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

/* 0 after reporting that the iterators do not span an image. */
static int image_dimension(Iterators iterators)
{
    for (int i = 0; i < iterators.count; i++) {
        const Iterator *iterator = &iterators.items[i];
        if (iterators.count == 1 && is_builtin(iterator->domain, BUILTIN_VOXELS))
            return iterator->variable->type->length;
        const char *fault = NULL;
        if (!is_builtin(iterator->domain, BUILTIN_RANGE))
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

Expr *check_image_comprehension(Context *context, const Syntax *syntax)
{
    Expr *comprehension = check_parts(context, syntax);
    int dimension = comprehension ? image_dimension(comprehension->iterators) : 0;
    if (dimension == 0)
        return failed_expr(syntax->span);
    if (syntax->condition)
        return refuse(syntax->condition->span,
                      "an image has every sample, so it takes no `where`; use `a if c else b`");
    const Type *sample = comprehension->operands.items[0]->type;
    if (sample == type_int || sample == type_bool)
        sample = type_real;
    if (sample->kind != TYPE_TENSOR)
        return refuse(syntax->value->span, "an image's samples are tensors, ints or bools, but this is %s",
                      type_name(sample));
    comprehension->type = type_image(dimension, sample);
    return comprehension;
}
