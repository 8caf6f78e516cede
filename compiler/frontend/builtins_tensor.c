/* Products and functions of tensors, whose results depend on their shapes. */
#include "frontend/signatures.h"
#include <string.h>

/* Joins the shapes, less the last `summed` indices of the left and as many first ones of the right. */
static Expr *contract(const Application *use, int summed)
{
    const Type *left = operand_type(use, 0), *right = operand_type(use, 1);
    int left_kept = left->rank - summed, right_kept = right->rank - summed;
    const char *fault = NULL;
    if (left_kept < 0 || right_kept < 0)
        fault = summed == 1 ? "use * to multiply by a scalar" : "each needs at least two indices";
    else if (memcmp(left->shape + left_kept, right->shape, (size_t)summed * sizeof(int)) != 0)
        fault = summed == 1 ? "the last dimension of the first must equal the first of the second"
                            : "the last two dimensions of the first must equal the first two of the second";
    if (fault)
        return refuse(use->span, "the shapes of %s and %s do not fit `%s`: %s", type_name(left), type_name(right),
                      use->signature->name, fault);
    int shape[2 * MAX_RANK];
    memcpy(shape, left->shape, (size_t)left_kept * sizeof(int));
    memcpy(shape + left_kept, right->shape + summed, (size_t)right_kept * sizeof(int));
    return applied(use, checked_tensor(left_kept + right_kept, shape, use->span));
}

static Expr *outer_product(const Application *use)
{
    return contract(use, 0);
}

static Expr *dot_product(const Application *use)
{
    return contract(use, 1);
}

static Expr *double_dot_product(const Application *use)
{
    return contract(use, 2);
}

static Expr *refuse_shape(const Application *use, const char *wanted)
{
    return refuse(use->span, "`%s` takes %s, but this is %s", use->signature->name, wanted,
                  type_name(operand_type(use, 0)));
}

static bool ends_square(const Type *tensor)
{
    return tensor->rank >= 2 && tensor->shape[tensor->rank - 1] == tensor->shape[tensor->rank - 2];
}

static Expr *trace(const Application *use)
{
    const Type *tensor = operand_type(use, 0);
    if (!ends_square(tensor))
        return refuse_shape(use, "a square matrix");
    return applied(use, type_tensor(tensor->rank - 2, tensor->shape));
}

static Expr *transpose(const Application *use)
{
    const Type *matrix = operand_type(use, 0);
    if (matrix->rank != 2)
        return refuse_shape(use, "a matrix");
    return applied(use, type_tensor(2, (int[]){matrix->shape[1], matrix->shape[0]}));
}

static Expr *eigensystem(const Application *use)
{
    const Type *matrix = operand_type(use, 0);
    int size = matrix->shape[0];
    if (matrix->rank != 2 || !ends_square(matrix) || size > 3)
        return refuse_shape(use, "a mat2 or a mat3");
    return applied(use, type_fixed(use->signature->operation == BUILTIN_EVALS ? type_real : type_vector(size), size));
}

const Signature tensor_signatures[] = {
    {"•", BUILTIN_DOT, BY_RULE, {A_TENSOR, A_TENSOR}, dot_product},
    {"dot", BUILTIN_DOT, BY_RULE, {A_TENSOR, A_TENSOR}, dot_product},
    {":", BUILTIN_DOUBLE_DOT, BY_RULE, {A_TENSOR, A_TENSOR}, double_dot_product},
    {"⊗", BUILTIN_OUTER, BY_RULE, {A_TENSOR, A_TENSOR}, outer_product},
    {"outer", BUILTIN_OUTER, BY_RULE, {A_TENSOR, A_TENSOR}, outer_product},
    {"modulate", BUILTIN_MODULATE, TENSOR, {TENSOR, TENSOR}, NULL},
    {"trace", BUILTIN_TRACE, BY_RULE, {A_TENSOR}, trace},
    {"transpose", BUILTIN_TRANSPOSE, BY_RULE, {A_TENSOR}, transpose},
    {"evals", BUILTIN_EVALS, BY_RULE, {A_TENSOR}, eigensystem},
    {"evecs", BUILTIN_EVECS, BY_RULE, {A_TENSOR}, eigensystem},
    {0},
};
