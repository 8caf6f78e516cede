/* A strand's life, as kernels: creation, its methods, and its end. */
#include "ir/lower/strands.h"

/* Creation. */

static void create_strand(Lowering *l, Values arguments)
{
    const Strand *strand = l->strand->strand;
    bind_all(l, strand->parameters, arguments);
    for (int i = 0; i < strand->state.count; i++) {
        const Variable *variable = strand->state.items[i];
        bind_variable(l, variable, first_value(l, variable));
    }
    lower_body(l, strand->initialize);
}

static void create_initial_strand(Lowering *l, Values indices)
{
    StrandLowering *s = l->strand;
    Iterators iterators = s->strand->create_iterators;
    Values elements = domain_elements(l, s->domains, indices), values = {0};
    for (int i = 0; i < iterators.count && !s->tabulates_arguments; i++)
        bind_variable(l, iterators.items[i].variable,
                      s->is_tabulated ? member_of(l, elements.items[0], i) : elements.items[i]);
    for (int i = 0; i < s->strand->create_arguments.count; i++) {
        const Expr *argument = s->strand->create_arguments.items[i];
        bool is_in_table = s->tabulates_arguments && reads_creation_iterators(l, argument);
        PUSH(values, is_in_table ? member_of(l, elements.items[0], i) : lower_expression(l, argument));
    }
    create_strand(l, values);
    s->status.value = integer(l, STATUS_NEWBORN);
}

/* A zero stands for each argument that reads no iterator, and another keeps the row from being empty. */
static Exprs row_of_arguments(Lowering *l)
{
    const Strand *strand = l->strand->strand;
    Expr *zero = NEW(Expr);
    *zero = (Expr){.kind = EXPR_LITERAL, .type = type_int};
    Exprs row = {0};
    for (int i = 0; i < strand->create_arguments.count; i++) {
        Expr *argument = strand->create_arguments.items[i];
        bool varies = reads_creation_iterators(l, argument);
        bool fits = !has_handles(argument->type) && !is_remade_parameter(strand->parameters.items[i]);
        if (varies && !fits)
            cannot_lower(l, type_int,
                         "with dependent iterators over cells, points, groups or sequences, an argument that reads "
                         "them cannot be a dynamic sequence, an image, a mesh or a field; pass an index");
        PUSH(row, varies && fits ? argument : zero);
    }
    PUSH(row, zero);
    return row;
}

/* Iterators that depend on each other become one sequence of all their values. */
static Domain tabulate(Lowering *l, Iterators iterators)
{
    Expr *row = NEW(Expr), *table = NEW(Expr);
    for (int i = 0; i < iterators.count; i++) {
        const Variable *variable = iterators.items[i].variable;
        l->strand->tabulates_arguments |= has_handles(variable->type);
        Expr *use = NEW(Expr);
        *use = (Expr){.kind = EXPR_VARIABLE, .type = variable->type, .variable = variable};
        PUSH(row->operands, use);
    }
    if (l->strand->tabulates_arguments)
        row->operands = row_of_arguments(l);
    Member *members = NEW_ARRAY(Member, row->operands.count);
    for (int i = 0; i < row->operands.count; i++)
        members[i] = (Member){arena_format("column%d", i), row->operands.items[i]->type};
    row->kind = EXPR_AGGREGATE;
    row->type = type_struct("iterators", members, row->operands.count);
    *table = (Expr){.kind = EXPR_COMPREHENSION, .type = type_sequence(row->type), .iterators = iterators};
    PUSH(table->operands, row);
    return lower_domain(l, table);
}

/* A view could not be made again in a later function. */
static Domain lasting_domain(Lowering *l, const Expr *sequence)
{
    Iterable iterable = lower_iterable(l, sequence);
    Domain domain = iterable.value ? domain_of_value(l, iterable.value) : iterable.domain;
    return domain.kind == DOMAIN_MAPPED ? stored_domain(l, iterable.value) : domain;
}

static void carry_value(Lowering *l, Node **value, int *next)
{
    Cells *cells = &l->strand->domain_cells;
    if (*next == cells->count)
        PUSH(*cells, carry_from_setup(l, *value));
    *value = cells->items[(*next)++]->value;
}

/* In `setup` this saves the domains' values, and in a later function it restores them. */
static void carry_domains(Lowering *l)
{
    int next = 0;
    for (int i = 0; i < l->strand->domains.count; i++) {
        Domain *domain = &l->strand->domains.items[i];
        if (domain->source)
            carry_value(l, &domain->source, &next);
        if (domain->kind == DOMAIN_MESH)
            *domain = mesh_domain(l, domain->source);
        for (int a = 0; a < domain->axes.count && domain->kind != DOMAIN_MESH; a++) {
            carry_value(l, &domain->axes.items[a].first, &next);
            carry_value(l, &domain->axes.items[a].last, &next);
        }
    }
}

static Launch begin_strands(Lowering *l, Axes axes)
{
    Launch launch = begin_launch(l, axes, (Attributes){.over_strands = true});
    l->strand->slot = launch.element;
    l->strand_launch = launch.construct;
    return launch;
}

static void load_ahead(const Expr *expr, void *lowering)
{
    Lowering *l = lowering;
    if (expr->kind == EXPR_LOAD)
        evaluate_once(l, expr, &l->loaded_ahead);
}

/* A file that strands load is read once, and not in every step. */
static void load_files_ahead(Lowering *l)
{
    const Strand *strand = l->strand->strand;
    Survey survey = {.expression = load_ahead, .context = l, .enters_calls = true};
    for (int i = 0; i < strand->state.count; i++)
        survey_expression(&survey, strand->state.items[i]->initial);
    const Stmt *methods[] = {strand->initialize, strand->start, strand->update, strand->stabilize};
    for (int i = 0; i < COUNT_OF(methods); i++)
        survey_statement(&survey, methods[i]);
}

void lower_creation(Lowering *l)
{
    StrandLowering *s = l->strand;
    Iterators iterators = s->strand->create_iterators;
    enter_span(l, s->strand->create_span);
    prepare_parameters(l);
    load_files_ahead(l);
    for (int i = 0; i < iterators.count; i++)
        s->is_tabulated |= iterators.items[i].is_dependent;
    Values lengths = {0};
    for (int i = 0; i < (s->is_tabulated ? 1 : iterators.count); i++) {
        PUSH(s->domains, s->is_tabulated ? tabulate(l, iterators) : lasting_domain(l, iterators.items[i].domain));
        PUSH(lengths, axes_extent(l, s->domains.items[i].axes));
    }
    build(l->builder, OP_CREATE_STRANDS, type_void, lengths, NO_ATTRIBUTES);
    remember_grid(l);
    if (s->layout->schedule == INDEPENDENT) {
        carry_domains(l);
        return;
    }
    Launch launch = begin_strands(l, axes_of(s->domains));
    create_initial_strand(l, launch.indices);
    store_state(l, STORE_ALL);
    end_launch(l, &launch, NO_VALUES);
}

void lower_birth(Lowering *l, Exprs arguments)
{
    StrandLowering *s = l->strand;
    require_inherited(l, arguments);
    LIST(Cell) parent = {0};
    Values operands = {0}, values = lower_expressions(l, arguments);
    for (int i = 0; i < values.count; i++)
        if (is_remade_parameter(s->strand->parameters.items[i]))
            values.items[i] = variable_value(l, s->strand->parameters.items[i]);
    for (int i = 0; i < s->storage.count; i++)
        PUSH(parent, *cell_of(l, s->storage.items[i].variable));
    create_strand(l, values);
    for (int i = 0; i < s->storage.count; i++) {
        Cell *cell = cell_of(l, s->storage.items[i].variable);
        PUSH(operands, cell->value);
        *cell = parent.items[i];
    }
    build(l->builder, OP_BIRTH, type_void, operands, NO_ATTRIBUTES);
}

/* Methods. */

static Cells state_cells(Lowering *l)
{
    Cells cells = {0};
    add_cell(&cells, &l->strand->status);
    add_cell(&cells, &l->phase);
    for (int i = 0; i < l->strand->storage.count; i++)
        add_cell(&cells, cell_of(l, l->strand->storage.items[i].variable));
    return cells;
}

static Node *has_status(Lowering *l, Op comparison, Status status)
{
    return binary(l->builder, comparison, l->strand->status.value, integer(l, status));
}

/* Where strands take many steps in one launch, scratch memory is cleared after each, so sequences must leave it. */
static void keep_sequences(Lowering *l)
{
    if (l->strand->layout->schedule != LOCKSTEP)
        store_state(l, STORE_SEQUENCES);
}

static void run_method(Lowering *l, const Stmt *method, Scope *on_stop)
{
    l->strand->on_stop = on_stop;
    lower_body(l, method);
    l->strand->on_stop = NULL;
}

/* What they hold may lie in scratch memory, which each step clears. */
static void renew_parameters(Lowering *l)
{
    if (l->strand->layout->schedule != LOCKSTEP)
        remake_parameters(l);
}

static void run_start(Lowering *l, Cells cells)
{
    Scope first_time = begin_if(l, has_status(l, OP_EQUAL, STATUS_NEWBORN), cells);
    l->phase.value = integer(l, PHASE_START);
    l->strand->status.value = integer(l, STATUS_ACTIVE);
    run_method(l, l->strand->strand->start, &first_time);
    end_if(l, &first_time);
}

static Node *strand_fact(Lowering *l, const Type *type, StrandFact fact)
{
    return build(l->builder, OP_STRAND_FACT, type, NO_VALUES, INTEGER(fact));
}

/* One step in lockstep, and otherwise as many as the budget allows. */
static void run_updates(Lowering *l, Cells cells, Cell *steps)
{
    Builder *b = l->builder;
    Schedule schedule = l->strand->layout->schedule;
    l->phase.value = integer(l, PHASE_UPDATE);
    l->strand->status.value = integer(l, STATUS_ACTIVE);
    Scope loop = begin_loop(l, cells, &NO_VALUES);
    renew_parameters(l);
    run_method(l, l->strand->strand->update, &loop);
    if (schedule == LOCKSTEP)
        leave(l, &loop, NO_VALUES);
    if (b->is_reachable) {
        keep_sequences(l);
        build(b, OP_CLEAR_SCRATCH, type_void, NO_VALUES, NO_ATTRIBUTES);
        Node *can_resume = schedule == STORED ? constant_bool(true) : strand_fact(l, type_bool, FACT_SAVES);
        Node *is_spent = binary(b, OP_EQUAL, steps->value, strand_fact(l, type_int, FACT_BUDGET));
        leave_if(l, binary(b, OP_AND, can_resume, is_spent), &loop);
        steps->value = binary(b, OP_ADD, steps->value, integer(l, 1));
    }
    end_loop(l, &loop, NO_VALUES);
}

/* Gives the number of steps that the strand took. */
static Node *run_strand(Lowering *l)
{
    Builder *b = l->builder;
    const Strand *strand = l->strand->strand;
    Cell steps = {.value = integer(l, 0), .name = "steps"};
    Cells cells = state_cells(l);
    add_cell(&cells, &steps);
    Node *runs = has_status(l, OP_LESS_EQUAL, STATUS_ACTIVE);
    if (l->strand->layout->schedule != LOCKSTEP)
        runs = binary(b, OP_AND, runs, binary(b, OP_LESS, integer(l, 0), strand_fact(l, type_int, FACT_BUDGET)));

    Scope running = begin_if(l, runs, cells);
    steps.value = integer(l, 1);
    if (strand->start)
        run_start(l, cells);
    Scope active = begin_if(l, strand->start ? has_status(l, OP_EQUAL, STATUS_ACTIVE) : constant_bool(true), cells);
    run_updates(l, cells, &steps);
    end_if(l, &active);
    Scope stable = begin_if(l, has_status(l, OP_EQUAL, STATUS_STABLE), cells);
    renew_parameters(l);
    lower_body(l, strand->stabilize);
    end_if(l, &stable);
    end_if(l, &running);
    return steps.value;
}

static void load_or_create(Lowering *l, Values indices)
{
    StrandLowering *s = l->strand;
    s->status.value = integer(l, STATUS_NEWBORN);
    for (int i = 0; i < s->storage.count; i++)
        bind_variable(l, s->storage.items[i].variable, filled(l, s->storage.items[i].variable->type, 0));
    Scope resumes = begin_if(l, strand_fact(l, type_bool, FACT_RESUMES), state_cells(l));
    load_state(l);
    begin_else(l, &resumes, NO_VALUES);
    create_initial_strand(l, indices);
    end_scope(l, &resumes, NO_VALUES);
}

/* The next packet can then use their memory. */
static void drop_spent_sequences(Lowering *l)
{
    for (int i = 0; i < l->strand->storage.count; i++) {
        const Storage *storage = &l->strand->storage.items[i];
        Cell *cell = cell_of(l, storage->variable);
        if (storage->variable->type->kind == TYPE_SEQUENCE && !storage->lasts)
            cell->value = choose(l->builder, has_status(l, OP_LESS_EQUAL, STATUS_ACTIVE), cell->value,
                                 filled(l, storage->variable->type, 0));
    }
}

void lower_advance(Lowering *l)
{
    Builder *b = l->builder;
    StrandLowering *s = l->strand;
    Schedule schedule = s->layout->schedule;
    const Stmt *methods[] = {s->strand->start, s->strand->update, s->strand->stabilize};
    enter_span(l, s->strand->span);
    prepare_queries(l, methods, COUNT_OF(methods));
    if (schedule == INDEPENDENT)
        carry_domains(l);

    Launch launch = begin_strands(l, schedule == INDEPENDENT ? axes_of(s->domains) : slot_domain(l).axes);
    if (schedule == INDEPENDENT)
        load_or_create(l, launch.indices);
    else
        load_state(l);
    remake_parameters(l);
    Node *steps = run_strand(l);
    if (schedule == INDEPENDENT)
        drop_spent_sequences(l);
    store_state(l, schedule == INDEPENDENT ? STORE_LASTING : STORE_CHANGED);
    if (schedule == INDEPENDENT) {
        Scope saves = begin_if(l, strand_fact(l, type_bool, FACT_SAVES), (Cells){0});
        store_state(l, STORE_TEMPORARY);
        end_if(l, &saves);
    }
    Node *most = build(b, OP_REDUCE, type_int, VALUES(steps), INTEGER(COMBINE_MAX));
    most = end_launch(l, &launch, VALUES(most)).items[0];
    if (schedule != LOCKSTEP)
        build(b, OP_ADVANCED, type_void, VALUES(binary(b, OP_MAX, most, integer(l, 0))), NO_ATTRIBUTES);
    s->records = NULL;
}

/* Ends. */

/* A global block's `stabilize` or `die`. */
static void stop_all(Lowering *l, Status status)
{
    StrandLowering *s = l->strand;
    const Stmt *method = status == STATUS_STABLE ? s->strand->stabilize : NULL;
    Node *arrangement = build(l->builder, OP_ARRANGEMENT, type_sequence(type_string), NO_VALUES, NO_ATTRIBUTES);
    prepare_queries(l, &method, 1);
    Launch launch = begin_strands(l, slot_domain(l).axes);
    load_state(l);
    remake_parameters(l);
    Scope active = begin_if(l, has_status(l, OP_LESS_EQUAL, STATUS_ACTIVE), state_cells(l));
    s->status.value = integer(l, status);
    lower_body(l, method);
    end_if(l, &active);
    store_state(l, method ? STORE_CHANGED : STORE_STATUS);
    end_launch(l, &launch, NO_VALUES);
    /* Indexing moves the strands, and the block may hold handles, which are slots. */
    if (s->records)
        build(l->builder, OP_REARRANGE, type_void, VALUES(arrangement), NO_ATTRIBUTES);
    build(l->builder, OP_RECOUNT, type_void, NO_VALUES, NO_ATTRIBUTES);
    l->globals_version++; /* a field function may count the strands */
    s->records = NULL;
}

void lower_stop(Lowering *l, Status status)
{
    StrandLowering *s = l->strand;
    if (!s->on_stop) {
        stop_all(l, status);
        return;
    }
    /* The scopes that this leaves carry only what the source assigns, so it puts back what it changes itself. */
    Cells cells = s->on_stop->carried;
    Values before = {0};
    for (int i = 0; i < cells.count; i++)
        PUSH(before, cells.items[i]->value);
    s->status.value = integer(l, status);
    keep_sequences(l);
    leave(l, s->on_stop, NO_VALUES);
    for (int i = 0; i < before.count; i++)
        cells.items[i]->value = before.items[i];
}
