/* The host functions of a program. */
#include "ir/lower/lower.h"
#include "ir/lower/lowering.h"

static void lower_defaults(Lowering *l)
{
    Variables globals = l->program->globals;
    for (int i = 0; i < globals.count; i++)
        if (globals.items[i]->kind == VARIABLE_INPUT && has_default_value(globals.items[i]))
            bind_variable(l, globals.items[i], lower_expression(l, globals.items[i]->initial));
}

static void lower_setup(Lowering *l)
{
    for (int i = 0; i < l->program->globals.count; i++)
        declare_global(l, l->program->globals.items[i]);
    lower_body(l, l->program->initialize);
    if (l->program->strand) {
        plan_strands(l);
        lower_creation(l);
    }
}

static void lower_function(Lowering *l, FunctionRole role, const Stmt *body)
{
    Builder builder = {.module = l->module};
    l->builder = &builder;
    Node *function = open_construct(&builder, OP_FUNCTION, type_void, NO_VALUES, NO_ATTRIBUTES);
    enter_region(&builder, function, (Types){0});
    l->phase.value = integer(l, 0);
    load_globals(l);
    Values loaded = {0};
    for (int i = 0; i < l->globals.count; i++)
        PUSH(loaded, l->globals.items[i].cell->value);

    if (role == MAIN && l->strand)
        gather_outputs(l);
    if (role == DEFAULTS)
        lower_defaults(l);
    else if (role == SETUP)
        lower_setup(l);
    else if (role == ADVANCE)
        lower_advance(l);
    else
        lower_body(l, body);
    if (role != ADVANCE)
        refresh_tabled_outputs(l);

    for (int i = 0; i < l->globals.count; i++) {
        const Global *global = &l->globals.items[i];
        if (i >= loaded.count || global->cell->value != loaded.items[i])
            build(&builder, OP_STORE_SLOT, type_void, VALUES(global->cell->value), INTEGER(global->slot));
    }
    build_exit(&builder, function, NO_VALUES);
    close_construct(&builder, function);
    l->module->functions[role] = function;
    l->builder = NULL;
}

void lower_program(Module *module, const Program *program)
{
    Lowering l = {.program = program, .module = module};
    l.cells = new_cells(&l);
    module->source = program->source;
    for (int i = 0; i < program->globals.count; i++)
        if (program->globals.items[i]->kind == VARIABLE_INPUT)
            declare_input(&l, program->globals.items[i]);
    const Stmt *bodies[FIRST_SUBROUTINE] = {
        [START] = program->start, [UPDATE] = program->update, [MAIN] = program->main};
    for (FunctionRole role = 0; role < FIRST_SUBROUTINE; role++)
        if (bodies[role] || role == DEFAULTS || role == SETUP || (role == ADVANCE && program->strand))
            lower_function(&l, role, bodies[role]);
}
