/* The sequences that lanes build and strands keep. */
#include "device/device.h"
#include "device/slices.h"
#include "launch_fixture.h"
#include "random.h"

enum { SLICE_COUNT = 4, LONGEST = 300 };

static VizWorker *open_worker(Fixture *fixture)
{
    VizDevice *device = viz_device(open_world(fixture, (VizProgram){0}, 1, 1));
    assert_non_null(device);
    return &device->workers[0];
}

typedef struct {
    int32_t length;
    int32_t values[2 * LONGEST];
} Model;

static void assert_holds(VizSlice slice, const Model *model)
{
    assert_int_equal(slice.length, model->length);
    assert_memory_equal(slice.data, model->values, (size_t)model->length * sizeof(int32_t));
}

/* One of s = t @ x, s = t @ u, s = t and s = {}. */
static void assign_at_random(uint64_t *seed, VizWorker *worker, VizSlice *slices, Model *models)
{
    int to = random_below(seed, SLICE_COUNT);
    int from = random_below(seed, 2) ? to : random_below(seed, SLICE_COUNT);
    int other = random_below(seed, SLICE_COUNT);
    int32_t number = random_below(seed, 1000);
    VizSlice slice = slices[from];
    Model model = models[from];
    int form = random_below(seed, 10);
    if (form < 7) {
        assert_true(viz_slice_append(worker, &slice, &number, 1, sizeof number));
        model.values[model.length++] = number;
    } else if (form == 7) {
        assert_true(viz_slice_append(worker, &slice, slices[other].data, slices[other].length, sizeof number));
        memcpy(model.values + model.length, models[other].values, (size_t)models[other].length * sizeof number);
        model.length += models[other].length;
    }
    if (model.length > LONGEST) {
        slice = (VizSlice){0};
        model.length = 0;
    }
    slices[to] = slice;
    models[to] = model;
}

static void slices_behave_as_values(void **state)
{
    (void)state;
    Fixture fixture;
    VizWorker *worker = open_worker(&fixture);
    uint64_t seed = 1;
    VizSlice homes[SLICE_COUNT] = {0};
    Model models[SLICE_COUNT] = {0};
    for (int step = 0; step < 3000; step++) {
        viz_begin_packet(worker);
        VizSlice slices[SLICE_COUNT];
        memcpy(slices, homes, sizeof slices);
        for (int left = random_below(&seed, 6); left > 0; left--)
            assign_at_random(&seed, worker, slices, models);
        for (int i = 0; i < SLICE_COUNT; i++)
            assert_true(viz_slice_keep(worker, &homes[i], slices[i], sizeof(int32_t)));
        viz_clear_scratch(worker);
        for (int i = 0; i < SLICE_COUNT; i++)
            assert_holds(homes[i], &models[i]);
    }
    for (int i = 0; i < SLICE_COUNT; i++)
        viz_slice_free(&worker->device->budget, &homes[i]);
    viz_scratch_free(&worker->scratch);
    assert_int_equal(worker->device->budget.held, 0);
    close_world(&fixture);
}

static void a_growing_path_is_seldom_copied(void **state)
{
    (void)state;
    enum { STEPS = 100000 };
    Fixture fixture;
    VizWorker *worker = open_worker(&fixture);
    VizSlice home = {0};
    int64_t copied = 0;
    for (int32_t step = 0; step < STEPS; step++) {
        viz_begin_packet(worker);
        VizSlice path = home;
        assert_true(viz_slice_append(worker, &path, &step, 1, sizeof step));
        copied += path.data == home.data ? 0 : path.length;
        assert_true(viz_slice_keep(worker, &home, path, sizeof step));
    }
    assert_true(copied < 4 * STEPS);
    for (int32_t step = 0; step < STEPS; step++)
        assert_int_equal(((const int32_t *)home.data)[step], step);
    viz_slice_free(&worker->device->budget, &home);
    close_world(&fixture);
}

static void a_runaway_sequence_is_refused(void **state)
{
    (void)state;
    Fixture fixture;
    VizWorker *worker = open_worker(&fixture);
    VizSlice slice = {0};
    assert_true(viz_slice_append(worker, &slice, &(double){1}, 1, sizeof(double)));
    struct rlimit old = limit_memory();
    while (viz_slice_append(worker, &slice, slice.data, slice.length, sizeof(double))) {
    }
    assert_int_equal(setrlimit(RLIMIT_AS, &old), 0);
    assert_in_range(slice.length, 1 << 18, 1 << 24);
    assert_false(viz_slice_append(worker, &slice, slice.data, INT32_MAX, 1));
    close_world(&fixture);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(slices_behave_as_values),
        cmocka_unit_test(a_growing_path_is_seldom_copied),
        cmocka_unit_test(a_runaway_sequence_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
