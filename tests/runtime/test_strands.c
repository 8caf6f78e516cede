/* Schedules, births, deaths and outputs. */
#include "random.h"
#include "strands_fixture.h"

static int64_t run(VizWorld *world, int64_t limit)
{
    int64_t steps = 0;
    assert_true(viz_strands_run(world, limit, &steps));
    return steps;
}

/* Independent strands: the one in slot i adds i to its output i % 7 times, and then stabilises. */

enum { COUNTDOWN_STATUS, COUNTDOWN_LEFT, COUNTDOWN_SUM, COUNTDOWN_PERIOD = 7 };
static const VizColumn COUNTDOWN_COLUMNS[] = {
    {VIZ_UINT8, 1, .is_temporary = true}, {VIZ_INT32, 1, .is_temporary = true}, {.type = VIZ_INT32, .width = 1}};

static void count_down(const Step *step, VizWorker *worker, int32_t slot)
{
    (void)worker;
    int32_t left = step->resumes ? *integer_of(step, COUNTDOWN_LEFT, slot) : slot % COUNTDOWN_PERIOD + 1;
    int32_t sum = step->resumes ? *integer_of(step, COUNTDOWN_SUM, slot) : 0;
    for (int64_t taken = 0; taken < step->budget && left > 0; taken++)
        sum += --left > 0 ? slot : 0;
    *integer_of(step, COUNTDOWN_SUM, slot) = sum;
    if (step->saves) {
        *integer_of(step, COUNTDOWN_LEFT, slot) = left;
        *status_of(step, slot) = left > 0 ? VIZ_ACTIVE : VIZ_STABLE;
    }
}

/* Slot 0 of the world counts the steps. */
static bool advance_countdown(VizWorld *world)
{
    int64_t left = COUNTDOWN_PERIOD - viz_slots(world)[0].integer;
    int64_t budget = viz_strands_fact(world, VIZ_STRAND_BUDGET);
    viz_strands_advanced(world, left < budget ? left : budget);
    viz_slots(world)[0].integer += left < budget ? left : budget;
    return run_method(world, count_down, NULL);
}

static VizWorld *open_countdown(Fixture *fixture, bool is_grid, int64_t rows)
{
    static const VizStrandType types[] = {{"S", false, VIZ_INDEPENDENT, 3, .columns = COUNTDOWN_COLUMNS},
                                          {"S", true, VIZ_INDEPENDENT, 3, .columns = COUNTDOWN_COLUMNS}};
    VizProgram program = {.slot_count = 1, .strand = &types[is_grid], .advance = advance_countdown};
    VizWorld *world = open_world(fixture, program, 2, 1);
    assert_true(viz_strands_create(world, 2, (int64_t[]){rows, 14}));
    return world;
}

static void independent_strands_keep_only_their_outputs(void **state)
{
    (void)state;
    Fixture fixture;
    VizWorld *world = open_countdown(&fixture, true, 5);
    assert_int_equal(viz_strands_count(world, VIZ_SET_ACTIVE), 70);
    assert_int_equal(run(world, 0), COUNTDOWN_PERIOD);
    assert_int_equal(run(world, 0), 0);
    assert_int_equal(viz_strands_count(world, VIZ_SET_STABLE), 70);
    assert_int_equal(viz_array_length(viz_strands_column(world, COUNTDOWN_LEFT)), 0);
    VizStrandOutput output = gather_integers(world, VIZ_VALUE, COUNTDOWN_SUM, 1, false);
    assert_ptr_equal(output.values, viz_strands_column(world, COUNTDOWN_SUM));
    assert_true(output.axis_count == 2 && output.sizes[0] == 14 && output.sizes[1] == 5);
    for (int i = 0; i < 70; i++)
        assert_int_equal(viz_array_get(output.values, i, 0).integer, i * (i % COUNTDOWN_PERIOD));
    close_world(&fixture);
}

static void a_limited_run_resumes(void **state)
{
    (void)state;
    Fixture fixture;
    VizWorld *world = open_countdown(&fixture, false, 5);
    VizStrandOutput output = gather_integers(world, VIZ_VALUE, COUNTDOWN_SUM, 1, true);
    assert_true(output.strand_count == 70 && viz_array_get(output.values, 69, 0).integer == 0);
    assert_int_equal(gather_integers(world, VIZ_VALUE, COUNTDOWN_SUM, 1, false).strand_count, 0);
    assert_int_equal(run(world, 2), 2);
    output = gather_integers(world, VIZ_VALUE, COUNTDOWN_SUM, 1, false);
    assert_true(output.axis_count == 1 && output.sizes[0] == 20);
    for (int i = 0; i < 20; i++)
        assert_int_equal(viz_array_get(output.values, i, 0).integer, i % 2 * (i / 2 * COUNTDOWN_PERIOD + 1));
    assert_int_equal(run(world, 0), COUNTDOWN_PERIOD - 2);
    output = gather_integers(world, VIZ_VALUE, COUNTDOWN_SUM, 1, false);
    assert_int_equal(viz_array_get(output.values, 69, 0).integer, 69 * 6);
    close_world(&fixture);
}

static void a_backward_range_makes_no_strand(void **state)
{
    (void)state;
    Fixture fixture;
    VizWorld *world = open_countdown(&fixture, true, -5);
    assert_int_equal(run(world, 0), 0);
    assert_int_equal(gather_integers(world, VIZ_VALUE, COUNTDOWN_SUM, 1, true).strand_count, 0);
    close_world(&fixture);
}

/* A population in lockstep, whose genes decide who is born, dies and stabilises. Each strand has a trail, which its
 * children inherit, and a position, which scatters the slots if there are queries. */

enum { GENE = 1, AGE, TRAIL, POSITION, FOUNDERS = 9000, GENERATIONS = 5, MOST_STRANDS = 200000 };
static const VizColumn POPULATION_COLUMNS[] = {{.type = VIZ_UINT8, .width = 1},
                                               {.type = VIZ_INT32, .width = 1},
                                               {.type = VIZ_INT32, .width = 1},
                                               {VIZ_INT32, 1, .is_dynamic = true},
                                               {.type = VIZ_FLOAT, .width = 1}};

typedef struct {
    VizStatus status;
    int child_count;
    int32_t children[3];
} Fate;

static Fate fate_of(int32_t gene, int32_t age)
{
    static const VizStatus statuses[] = {VIZ_ACTIVE, VIZ_ACTIVE, VIZ_STABLE, VIZ_DEAD};
    uint64_t seed = (uint64_t)gene * GENERATIONS + (uint64_t)age;
    Fate fate = {.status = statuses[random_below(&seed, 4)]};
    fate.child_count = random_below(&seed, 2) ? 0 : random_below(&seed, 4);
    for (int child = 0; child < fate.child_count; child++)
        fate.children[child] = random_below(&seed, INT32_MAX);
    return fate;
}

static void found(const Step *step, VizWorker *worker, int32_t slot)
{
    (void)worker;
    *status_of(step, slot) = VIZ_NEWBORN;
    *integer_of(step, GENE, slot) = slot;
    *integer_of(step, AGE, slot) = 0;
    ((float *)step->columns[POSITION])[slot] = (float)(slot * 37 % 1000);
}

static void live(const Step *step, VizWorker *worker, int32_t slot)
{
    if (*status_of(step, slot) >= VIZ_STABLE)
        return;
    int32_t gene = *integer_of(step, GENE, slot);
    int32_t age = (*integer_of(step, AGE, slot))++;
    print_line(worker, 2, slot, gene, *status_of(step, slot));
    Fate fate = fate_of(gene, age);
    VizSlice *home = (VizSlice *)step->columns[TRAIL] + slot;
    VizSlice trail = *home;
    bool has_memory = viz_slice_append(worker, &trail, &gene, 1, sizeof gene);
    for (int child = 0; child < fate.child_count; child++) {
        int32_t its = fate.children[child];
        VizScalar values[] = {{.integer = its}, {.integer = 0}, {.slice = &trail}, {.real = its % 1000}};
        has_memory = has_memory && viz_birth(worker, slot, values);
    }
    if (!has_memory || !viz_slice_keep(worker, home, trail, sizeof gene))
        viz_fault(worker, BIRTHS_SITE, slot, 0, 0);
    *status_of(step, slot) = fate.status;
}

static bool index_if_queried(VizWorld *world)
{
    return world->program->strand->position_dimension == 0 || viz_strands_index(world, 1);
}

static bool advance_population(VizWorld *world)
{
    return index_if_queried(world) && run_method(world, live, NULL);
}

static bool print_counts(VizWorld *world)
{
    VizScalar counts[] = {{.integer = viz_strands_count(world, VIZ_SET_ACTIVE)},
                          {.integer = viz_strands_count(world, VIZ_SET_STABLE)}};
    return viz_host_print(world, "%i:%i\n", counts);
}

static VizWorld *open_population(Fixture *fixture, VizProgram program, bool has_queries, int threads)
{
    static const VizStrandType types[] = {
        {"S", false, VIZ_LOCKSTEP, 5, .columns = POPULATION_COLUMNS},
        {"S", false, VIZ_LOCKSTEP, 5, POPULATION_COLUMNS, 1, .position_column = POSITION}};
    program.strand = &types[has_queries];
    VizWorld *world = open_world(fixture, program, threads, threads);
    assert_true(viz_strands_create(world, 1, (int64_t[]){FOUNDERS}) && run_method(world, found, NULL));
    return world;
}

typedef struct {
    VizStatus status;
    int32_t gene, age, trail_length;
    int32_t trail[GENERATIONS];
} Model;

/* The same population on one thread, in creation order. Returns the new count. */
static int step_model(Model *models, int count, VizText *expected)
{
    int end = count;
    for (int i = 0; i < count; i++) {
        Model *model = &models[i];
        if (model->status == VIZ_STABLE)
            continue;
        expect_line(expected, model->gene, model->status);
        Fate fate = fate_of(model->gene, model->age++);
        model->trail[model->trail_length++] = model->gene;
        model->status = fate.status;
        for (int child = 0; child < fate.child_count; child++) {
            models[end] = *model;
            models[end].status = VIZ_NEWBORN;
            models[end].gene = fate.children[child];
            models[end++].age = 0;
        }
    }
    int living = 0;
    int stable = 0;
    for (int i = 0; i < end; i++) {
        stable += models[i].status == VIZ_STABLE;
        if (models[i].status != VIZ_DEAD)
            models[living++] = models[i];
    }
    expect_line(expected, living - stable, stable);
    return living;
}

static void check_outputs(VizWorld *world, const Model *models, int count, bool snapshot)
{
    VizStrandOutput pairs = gather_integers(world, VIZ_VALUE, GENE, 2, snapshot);
    VizStrandOutput trails = gather_integers(world, VIZ_SEQUENCE, TRAIL, 1, snapshot);
    const int32_t *pair = pairs.values->data;
    const int32_t *span = trails.spans->data;
    int32_t offset = 0;
    int chosen = 0;
    for (const Model *model = models; model < models + count; model++) {
        if (!snapshot && model->status != VIZ_STABLE)
            continue;
        assert_true(chosen++ < pairs.strand_count);
        assert_true(pair[0] == model->gene && pair[1] == model->age);
        assert_true(span[0] == offset && span[1] == model->trail_length);
        assert_memory_equal((int32_t *)trails.values->data + offset, model->trail, (size_t)span[1] * sizeof(int32_t));
        offset += span[1];
        pair += 2;
        span += 2;
    }
    assert_true(pairs.strand_count == chosen && trails.strand_count == chosen && trails.values->length == offset);
}

static void births_and_deaths_keep_creation_order(void **state)
{
    (void)state;
    Model *models = calloc(MOST_STRANDS, sizeof *models);
    int count = FOUNDERS;
    for (int i = 0; i < count; i++)
        models[i].gene = i;
    VizText expected = {0};
    expect_line(&expected, FOUNDERS, 0);
    for (int step = 0; step < GENERATIONS; step++)
        count = step_model(models, count, &expected);
    for (int setting = 0; setting < 2 * COUNT_OF(THREAD_COUNTS); setting++) {
        Fixture fixture;
        VizProgram program = {.start = print_counts, .advance = advance_population, .update = print_counts};
        VizWorld *world = open_population(&fixture, program, setting % 2, THREAD_COUNTS[setting / 2]);
        assert_int_equal(run(world, 2), 2);
        viz_world_set_threads(world, THREAD_COUNTS[setting / 2] + setting % 3);
        assert_int_equal(run(world, GENERATIONS - 2), GENERATIONS - 2);
        assert_true(strcmp(fixture.printed.bytes, expected.bytes) == 0);
        check_outputs(world, models, count, true);
        check_outputs(world, models, count, false);
        close_world(&fixture);
    }
    viz_text_free(&expected);
    free(models);
}

static void kill_if_active(const Step *step, VizWorker *worker, int32_t slot)
{
    (void)worker;
    if (*status_of(step, slot) < VIZ_STABLE)
        *status_of(step, slot) = VIZ_DEAD;
}

static bool kill_active(VizWorld *world)
{
    return run_method(world, kill_if_active, NULL) && viz_strands_recount(world);
}

static void a_global_block_can_end_the_run(void **state)
{
    (void)state;
    Fixture fixture;
    VizWorld *world =
        open_population(&fixture, (VizProgram){.advance = advance_population, .update = kill_active}, true, 2);
    assert_int_equal(run(world, 0), 1);
    VizArray *members = viz_strands_members(world, VIZ_SET_ALL);
    int found_count = 0;
    for (int32_t gene = 0; gene < FOUNDERS; gene++) {
        if (fate_of(gene, 0).status != VIZ_STABLE)
            continue;
        int64_t slot = viz_array_get(members, found_count++, 0).integer;
        assert_int_equal(viz_array_get(viz_strands_sequence(world, TRAIL, slot), 0, 0).integer, gene);
    }
    assert_int_equal(viz_array_length(members), found_count);
    close_world(&fixture);
}

/* Every strand replaces its trail, and then reads the trail that another had when the step began. */
static void read_neighbour(const Step *step, VizWorker *worker, int32_t slot)
{
    int32_t age = (*integer_of(step, AGE, slot))++;
    VizSlice *home = (VizSlice *)step->columns[TRAIL] + slot;
    VizSlice trail = {0};
    VizSlice other = ((const VizSlice *)step->context)[slot / 2];
    bool is_right = viz_slice_append(worker, &trail, &age, 1, sizeof age) &&
                    viz_slice_keep(worker, home, trail, sizeof age) && !other.growable &&
                    (age == 0 ? other.length == 0 : *(const int32_t *)other.data == age - 1);
    if (!is_right)
        viz_fault(worker, INDEX_SITE, slot, 0, 0);
}

static bool advance_readers(VizWorld *world)
{
    VizArray *frozen = viz_strands_frozen_column(world, TRAIL);
    return frozen && run_method(world, read_neighbour, frozen->data);
}

static void neighbours_read_sequences_as_the_step_began(void **state)
{
    (void)state;
    Fixture fixture;
    assert_int_equal(run(open_population(&fixture, (VizProgram){.advance = advance_readers}, true, 2), 3), 3);
    close_world(&fixture);
}

static void divide_by_gene(const Step *step, VizWorker *worker, int32_t slot)
{
    int32_t gene = *integer_of(step, GENE, slot);
    print_line(worker, 2, slot, gene, 0);
    if (gene % 1000 == 27)
        viz_fault(worker, DIVISION_SITE, slot, 0, 0);
}

static void the_oldest_faulting_strand_wins(void **state)
{
    (void)state;
    VizText expected = {0};
    for (int gene = 0; gene <= 27; gene++)
        expect_line(&expected, gene, 0);
    for (int i = 0; i < COUNT_OF(THREAD_COUNTS); i++) {
        Fixture fixture;
        VizWorld *world = open_population(&fixture, (VizProgram){0}, true, THREAD_COUNTS[i]);
        assert_true(viz_strands_index(world, 1));
        assert_false(run_method(world, divide_by_gene, NULL));
        assert_error_has(world, "strand 27");
        assert_error_has(world, "division by zero");
        assert_string_equal(fixture.printed.bytes, expected.bytes);
        close_world(&fixture);
    }
    viz_text_free(&expected);
}

static void breed(const Step *step, VizWorker *worker, int32_t slot)
{
    (void)step;
    VizScalar values[] = {{.integer = 0}, {.integer = 0}, {.slice = &(VizSlice){0}}, {.real = slot}};
    if (!viz_birth(worker, slot, values))
        viz_fault(worker, BIRTHS_SITE, slot, 0, 0);
}

static bool advance_breeders(VizWorld *world)
{
    return index_if_queried(world) && run_method(world, breed, NULL);
}

static void runaway_births_stop_at_their_line(void **state)
{
    (void)state;
    for (int has_queries = 0; has_queries < 2; has_queries++) {
        Fixture fixture;
        VizWorld *world = open_population(&fixture, (VizProgram){.advance = advance_breeders}, has_queries, 1);
        int64_t steps = 0;
        struct rlimit old = limit_memory();
        bool has_ended = viz_strands_run(world, 0, &steps);
        assert_int_equal(setrlimit(RLIMIT_AS, &old), 0);
        assert_false(has_ended);
        assert_error_has(world, "test.viz:4");
        assert_true(steps >= 3);
        close_world(&fixture);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(independent_strands_keep_only_their_outputs),
        cmocka_unit_test(a_limited_run_resumes),
        cmocka_unit_test(a_backward_range_makes_no_strand),
        cmocka_unit_test(births_and_deaths_keep_creation_order),
        cmocka_unit_test(a_global_block_can_end_the_run),
        cmocka_unit_test(neighbours_read_sequences_as_the_step_began),
        cmocka_unit_test(the_oldest_faulting_strand_wins),
        cmocka_unit_test(runaway_births_stop_at_their_line),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
