/* Queries against brute force, on the arrangements that trouble a grid. */
#include "random.h"
#include "strands/search.h"
#include "strands_fixture.h"

#include <math.h>

typedef enum {
    UNIFORM,
    LATTICE,
    CLUSTERS,
    SURFACE,
    LINE_AND_OUTLIER,
    COINCIDENT,
    NOT_FINITE,
    ARRANGEMENT_COUNT
} Arrangement;

enum { PACKETS = 12, MOST_REALS = 12 };

typedef struct {
    Arrangement arrangement;
    int dimension, count;
    bool is_double;
    VizColumn columns[4];
    VizStrandType type;
    Fixture fixture;
} Scene;

static double rounded(const Scene *scene, double x)
{
    return scene->is_double ? x : (float)x;
}

/* Neighbours are about 1 apart. */
static void place(const Scene *scene, int number, double position[3])
{
    static const double strange[] = {NAN, INFINITY, -INFINITY, 3e38, -3e38, 1e-40};
    uint64_t seed = (uint64_t)number;
    int side = (int)ceil(pow(scene->count, 1.0 / scene->dimension));
    double length = 0;
    for (int axis = 0, rest = number; axis < scene->dimension; axis++, rest /= side) {
        double x = random_between(&seed, -side / 2.0, side / 2.0);
        length = hypot(length, x);
        if (scene->arrangement == LATTICE)
            x = rest % side - 3;
        else if (scene->arrangement == CLUSTERS)
            x = x / 2 + (number + axis) % 5 * (scene->is_double ? 1e12 : 1e5);
        else if (scene->arrangement == LINE_AND_OUTLIER)
            x = number == 0 ? 1e30 : number * 0.3 * (axis == scene->dimension - 1);
        else if (scene->arrangement == COINCIDENT)
            x = floor(number / 40.0) * 0.7;
        else if (scene->arrangement == NOT_FINITE && random_below(&seed, 10) == 0)
            x = strange[random_below(&seed, COUNT_OF(strange))];
        position[axis] = x;
    }
    for (int axis = 0; axis < scene->dimension && scene->arrangement == SURFACE; axis++)
        position[axis] *= (scene->dimension == 3 ? sqrt(scene->count) : scene->count) / 3.0 / length;
}

static void create(const Step *step, VizWorker *worker, int32_t slot)
{
    (void)worker;
    const Scene *scene = step->context;
    double position[3];
    place(scene, slot, position);
    *status_of(step, slot) = slot % 11 == 10 ? VIZ_DEAD : slot % 3;
    for (int axis = 0; axis < scene->dimension; axis++)
        viz_sample_store(step->columns[1 + axis], scene->columns[1].type, slot, (VizScalar){.real = position[axis]});
}

static VizWorld *open_scene(Scene *scene, int threads)
{
    scene->columns[0] = (VizColumn){.type = VIZ_UINT8, .width = 1};
    for (int axis = 0; axis < 3; axis++)
        scene->columns[1 + axis] = (VizColumn){.type = scene->is_double ? VIZ_DOUBLE : VIZ_FLOAT, .width = 1};
    scene->type = (VizStrandType){
        "S", false, VIZ_LOCKSTEP, 1 + scene->dimension, scene->columns, scene->dimension, .position_column = 1};
    VizWorld *world = open_world(&scene->fixture, (VizProgram){.strand = &scene->type}, threads, 1);
    assert_true(viz_strands_create(world, 1, (int64_t[]){scene->count}) && run_method(world, create, scene));
    return world;
}

static double coordinate(const Scene *scene, int32_t slot, int axis)
{
    return viz_array_get(scene->fixture.world->strands->columns[1 + axis], slot, 0).real;
}

static double pick_length(uint64_t *seed)
{
    static const double lengths[] = {1, 1, 2, 3, 5, 1.4142135623730951, 0.01, 12, 300, 1e35, INFINITY, 0, -1, NAN};
    if (random_below(seed, 2))
        return random_between(seed, 0.5, 3);
    return lengths[random_below(seed, COUNT_OF(lengths))];
}

/* The centre, and then the measure. A matrix may be asymmetric, singular or indefinite. */
static void pick_query(const Scene *scene, uint64_t *seed, VizQueryShape shape, int32_t slot, double *reals)
{
    int n = scene->dimension;
    bool is_elsewhere = random_below(seed, 4) == 0;
    for (int axis = 0; axis < n; axis++)
        reals[axis] = coordinate(scene, slot, axis) + (is_elsewhere ? random_between(seed, -9, 9) : 0);
    double skew = random_below(seed, 3) / 2.0;
    for (int i = 0; i < viz_measure_count(shape, n); i++) {
        double length = pick_length(seed);
        if (shape != VIZ_QUERY_ELLIPSOID)
            reals[n + i] = length;
        else
            reals[n + i] = i % (n + 1) == 0 ? 1 / (length * fabs(length)) : skew * random_between(seed, -0.3, 0.3);
    }
    for (int i = 0; i < MOST_REALS; i++)
        reals[i] = rounded(scene, reals[i]);
}

/* As a program would compute it. A double holds any float operation's result closely enough to round it rightly. */
static bool is_within(const Scene *scene, VizQueryShape shape, const double *reals, int32_t slot)
{
    int n = scene->dimension;
    const double *measure = reals + n;
    double d[3] = {0};
    for (int axis = 0; axis < n; axis++) {
        if (!isfinite(coordinate(scene, slot, axis)) || !isfinite(reals[axis]))
            return false;
        d[axis] = rounded(scene, coordinate(scene, slot, axis) - reals[axis]);
        if ((shape == VIZ_QUERY_BOX || (shape == VIZ_QUERY_SPHERE && n == 1)) && !(fabs(d[axis]) < measure[axis]))
            return false;
    }
    if (shape == VIZ_QUERY_BOX || (shape == VIZ_QUERY_SPHERE && n == 1))
        return true;
    double sum = 0;
    for (int column = 0; column < n; column++) {
        double factor = shape == VIZ_QUERY_SPHERE ? d[column] : 0;
        for (int row = 0; row < n && shape == VIZ_QUERY_ELLIPSOID; row++)
            factor = rounded(scene, factor + rounded(scene, d[row] * measure[row * n + column]));
        sum = rounded(scene, sum + rounded(scene, factor * d[column]));
    }
    return shape == VIZ_QUERY_SPHERE ? rounded(scene, sqrt(sum)) < measure[0] : sum < 1;
}

static void check_list(const Scene *scene, VizQueryShape shape, const double *reals, int32_t own_slot, VizSlice found)
{
    char *counts = calloc((size_t)scene->count, 1);
    for (int32_t i = 0; i < found.length; i++)
        counts[((const int32_t *)found.data)[i]]++;
    const uint8_t *statuses = viz_statuses(scene->fixture.world->strands);
    for (int32_t slot = 0; slot < scene->count; slot++)
        if (counts[slot] != (slot != own_slot && statuses[slot] != VIZ_DEAD && is_within(scene, shape, reals, slot)))
            fail_msg("slot %d is found %d times: shape %d, arrangement %d, %d strands in %d dimensions", slot,
                     counts[slot], shape, scene->arrangement, scene->count, scene->dimension);
    free(counts);
}

/* Makes the same queries each time, and returns a hash of the strands that they found, in order. */
static uint64_t query_scene(const Scene *scene, bool checks)
{
    const VizDevice *device = scene->fixture.world->device;
    uint64_t seed = (uint64_t)scene->count;
    uint64_t hash = 0;
    for (int packet = 0; packet < PACKETS; packet++) {
        static const int lane_counts[] = {1, 4, 8, 16};
        int lane_count = lane_counts[packet % COUNT_OF(lane_counts)];
        VizQueryShape shape = packet % 3;
        int32_t first = random_below(&seed, scene->count);
        double reals[VIZ_MAX_LANES][MOST_REALS] = {0};
        double rows[MOST_REALS * VIZ_MAX_LANES];
        unsigned lanes = 0;
        for (int lane = 0; lane < lane_count && first + lane < scene->count; lane++) {
            lanes |= (unsigned)(random_below(&seed, 8) != 0) << lane;
            pick_query(scene, &seed, shape, first + lane, reals[lane]);
            if (lane > 0 && random_below(&seed, 2))
                for (int i = scene->dimension; i < MOST_REALS; i++)
                    reals[lane][i] = reals[lane - 1][i];
            for (int i = 0; i < MOST_REALS; i++)
                viz_sample_store(rows, scene->columns[1].type, i * lane_count + lane,
                                 (VizScalar){.real = reals[lane][i]});
        }
        VizSlice found[VIZ_MAX_LANES] = {0};
        viz_begin_packet(&device->workers[0]);
        assert_true(viz_query(&device->workers[0], shape, lanes, lane_count, first, rows, found));
        for (int lane = 0; lane < lane_count; lane++) {
            assert_int_equal(((const int32_t *)found[lane].data)[found[lane].length], 0);
            if (!(lanes >> lane & 1U)) {
                assert_int_equal(found[lane].length, 0);
                continue;
            }
            if (checks)
                check_list(scene, shape, reals[lane], first + lane, found[lane]);
            for (int32_t i = 0; i < found[lane].length; i++)
                hash = hash * 1000003 + (uint64_t)device->strand_ranks[((const int32_t *)found[lane].data)[i]];
        }
    }
    return hash;
}

static void queries_are_exact(void **state)
{
    (void)state;
    static const int counts[] = {1, 40, 300, 1500};
    static const double reaches[] = {NAN, NAN, 1, 0.3, 4, 1e-30, INFINITY, 0};
    uint64_t seed = 1;
    for (int trial = 0; trial < ARRANGEMENT_COUNT * 3 * 2 * COUNT_OF(counts); trial++) {
        Scene scene = {.arrangement = trial / 24,
                       .dimension = 1 + trial % 3,
                       .is_double = trial / 3 % 2,
                       .count = counts[trial / 6 % 4]};
        VizWorld *world = open_scene(&scene, 1);
        for (int step = 0; step < 2; step++) {
            assert_true(viz_strands_index(world, reaches[random_below(&seed, COUNT_OF(reaches))]));
            query_scene(&scene, true);
        }
        close_world(&scene.fixture);
    }
}

static void order_is_the_same_for_any_threads_and_instructions(void **state)
{
    (void)state;
    for (Arrangement arrangement = 0; arrangement < ARRANGEMENT_COUNT; arrangement++) {
        uint64_t first_hash = 0;
        for (int setting = 0; setting < COUNT_OF(THREAD_COUNTS); setting++) {
            Scene scene = {arrangement, .dimension = 3 - arrangement % 2, .count = 13000, .is_double = arrangement % 3};
            VizWorld *world = open_scene(&scene, THREAD_COUNTS[setting]);
            assert_true(viz_strands_index(world, NAN));
            uint64_t hash = query_scene(&scene, setting == 1);
            first_hash = setting == 0 ? hash : first_hash;
            assert_int_equal(hash, first_hash);
            if ((VizInstructions)setting < viz_widest_instructions()) {
                world->strands->grid->searcher = viz_searcher(setting);
                assert_int_equal(query_scene(&scene, false), hash);
            }
            close_world(&scene.fixture);
        }
    }
}

/* A query's work is in proportion to how many strands share a cell. */
static void cells_are_few_and_hold_few_strands(void **state)
{
    (void)state;
    for (int trial = 0; trial < ARRANGEMENT_COUNT * 4; trial++) {
        Scene scene = {.arrangement = trial / 4, .dimension = 2 + trial % 2, .count = 20000, .is_double = true};
        VizWorld *world = open_scene(&scene, 1);
        assert_true(viz_strands_index(world, trial / 2 % 2 ? NAN : 1));
        const VizGrid *grid = world->strands->grid;
        assert_true(grid->cells.count <= 4U * (uint32_t)scene.count);
        const int32_t *starts = grid->starts->data;
        int64_t pairs = 0;
        for (uint32_t cell = 0; cell < grid->cells.count; cell++)
            pairs += (int64_t)(starts[cell + 1] - starts[cell]) * (starts[cell + 1] - starts[cell]);
        assert_in_range(pairs / scene.count, 0, scene.arrangement == COINCIDENT ? 80 : 8);
        close_world(&scene.fixture);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(queries_are_exact),
        cmocka_unit_test(order_is_the_same_for_any_threads_and_instructions),
        cmocka_unit_test(cells_are_few_and_hold_few_strands),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
