/* A strand's parameters that are fields, kernels, images or meshes. No column can hold one, so each kernel makes it
 * again from the create form's argument, with the iterators that the strand has kept and the globals as they were then.
 */
#include "ir/lower/strands.h"

bool is_remade_parameter(const Variable *parameter)
{
    const Type *type = parameter->type;
    return is_static(type) || type->kind == TYPE_IMAGE || type == type_mesh;
}

bool is_needed_to_remake(const Strand *strand, const Variable *iterator)
{
    for (int i = 0; i < strand->parameters.count; i++)
        if (is_remade_parameter(strand->parameters.items[i]) &&
            expression_reads(strand->create_arguments.items[i], iterator))
            return true;
    return false;
}

void prepare_parameters(Lowering *l)
{
    StrandLowering *s = l->strand;
    bool may_see_changes = false;
    for (int i = 0; i < s->strand->parameters.count; i++) {
        if (is_remade_parameter(s->strand->parameters.items[i])) {
            evaluate_fixed_operands(l, s->strand->create_arguments.items[i], reads_creation_iterators);
            may_see_changes = l->program->start || l->program->update;
        }
    }
    for (int i = 0; may_see_changes && i < l->program->globals.count; i++) {
        Cell *global = cell_of(l, l->program->globals.items[i]);
        if (l->program->globals.items[i]->is_assigned)
            PUSH(s->globals_at_creation, (Snapshot){global, carry_from_setup(l, global->value)});
    }
}

void remake_parameters(Lowering *l)
{
    StrandLowering *s = l->strand;
    const Cell *present = s->globals_at_creation.count ? copy_cells(l) : NULL;
    int version = l->globals_version;
    for (int i = 0; i < s->globals_at_creation.count; i++)
        set_cell(l, s->globals_at_creation.items[i].global, s->globals_at_creation.items[i].former->value);
    for (int i = 0; i < s->strand->parameters.count; i++)
        if (is_remade_parameter(s->strand->parameters.items[i]))
            bind_variable(l, s->strand->parameters.items[i], lower_again(l, s->strand->create_arguments.items[i]));
    /* The global fields are put back too, since a kernel may be unable to make them again. */
    l->globals_version += present != NULL;
    for (int i = 0; present && i < l->program->globals.count; i++) {
        const Variable *global = l->program->globals.items[i];
        Cell *cell = cell_of(l, global);
        *cell = present[global->index];
        cell->version = cell->version == version ? l->globals_version : cell->version;
    }
}

static const Expr *unconverted(const Expr *expr)
{
    return expr->kind == EXPR_CONVERT ? unconverted(expr->operands.items[0]) : expr;
}

static bool is_inherited(const Lowering *l, const Expr *argument, int index)
{
    const Strand *strand = l->strand->strand;
    const Expr *original = unconverted(strand->create_arguments.items[index]);
    if (argument->kind == EXPR_KERNEL)
        return argument->kernel == original->kernel;
    return argument->kind == EXPR_VARIABLE &&
           (argument->variable == strand->parameters.items[index] ||
            (original->kind == EXPR_VARIABLE && argument->variable == original->variable && !may_change(l, argument)));
}

void require_inherited(Lowering *l, Exprs arguments)
{
    for (int i = 0; i < arguments.count; i++) {
        if (is_remade_parameter(l->strand->strand->parameters.items[i]) &&
            !is_inherited(l, unconverted(arguments.items[i]), i)) {
            enter_span(l, arguments.items[i]->span);
            cannot_lower(l, type_int,
                         "a new strand has its parent's fields, kernels and images; pass the parameter on");
        }
    }
}
