/* The strands' outputs, as `main` reads them. */
#include "ir/lower/strands.h"

static bool has_gathered_output(const Strand *strand)
{
    bool found = false;
    for (int i = 0; i < strand->state.count; i++)
        found |= strand->state.items[i]->is_gathered;
    return found;
}

void remember_grid(Lowering *l)
{
    StrandLowering *s = l->strand;
    if (!s->strand->is_grid || !has_gathered_output(s->strand))
        return;
    Values shape = image_shape(l, axes_of(s->domains));
    FOR_NODES (number, shape)
        PUSH(s->grid_shape, carry_from_setup(l, number));
}

void gather_outputs(Lowering *l)
{
    for (int i = 0; i < l->strand->storage.count; i++) {
        Storage *storage = &l->strand->storage.items[i];
        if (!storage->variable->is_gathered)
            continue;
        const Type *type = type_sequence(storage->variable->type);
        Node *array =
            build(l->builder, OP_GATHER, leaf_types(type).items[0], NO_VALUES, INTEGER(l->module->files.count));
        storage->gathered = aggregate(l, type, VALUES(array));
        PUSH(l->module->files, output_port(storage));
    }
}

Node *lower_gather(Lowering *l, const Expr *expr)
{
    Values operands = VALUES(storage_of(l, expr->variable)->gathered);
    if (expr->type->kind != TYPE_IMAGE)
        return operands.items[0];
    for (int i = 0; i < l->strand->grid_shape.count; i++)
        PUSH(operands, l->strand->grid_shape.items[i]->value);
    return build(l->builder, OP_IMAGE_SHAPED, expr->type, operands, NO_ATTRIBUTES);
}
