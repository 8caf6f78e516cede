/* Fetches of every sample type and border rule, against the rules' definitions. */
#include "data_fixture.h"

enum { MOST_TAPS = 6, MOST_COMPONENTS = 3, ROW = 16 };
static const double pad[MOST_COMPONENTS] = {-1.5, -2.5, -3.5};

/* Folds the index back a period at a time. -1 stands for the pad. */
static int64_t index_by_definition(int64_t index, int64_t size, VizBorder border)
{
    if (border == VIZ_CLAMP || (size == 1 && border != VIZ_PAD))
        return index < 0 ? 0 : index >= size ? size - 1 : index;
    if (border == VIZ_PAD)
        return index < 0 || index >= size ? -1 : index;
    int64_t period = border == VIZ_WRAP ? size : border == VIZ_MIRROR ? 2 * size : 2 * size - 2;
    index -= index / (2 * period) * 2 * period;
    while (index < 0 || index >= size) {
        if (border == VIZ_WRAP)
            index += index < 0 ? size : -size;
        else if (border == VIZ_MIRROR)
            index = index < 0 ? -1 - index : 2 * size - 1 - index;
        else
            index = index < 0 ? -index : 2 * size - 2 - index;
    }
    return index;
}

static double number_at(int64_t offset)
{
    return (double)(offset * 7 % 127);
}

static double sample_by_definition(const VizWindow *window, const int64_t place[3], int component)
{
    int64_t offset = 0;
    for (int axis = 2; axis >= 0; axis--) {
        int64_t index =
            index_by_definition(axis < window->dimension ? place[axis] : 0, window->size[axis], window->border);
        if (index < 0)
            return pad[component];
        offset = offset * window->size[axis] + index;
    }
    return number_at(offset * window->components + component);
}

static VizImage *make_image(VizWorld *world, VizSampleType type, int components, int dimension, const int64_t *sizes)
{
    int64_t length = 1;
    for (int axis = 0; axis < dimension; axis++)
        length *= sizes[axis];
    VizArray *samples = viz_array_new(world, VIZ_DOUBLE, components, length);
    for (int64_t i = 0; i < length * components; i++)
        ((double *)samples->data)[i] = number_at(i);
    return viz_image_shaped(world, viz_array_cast(world, samples, type), dimension, sizes, (int64_t[]){0, 0, 0});
}

static void check_stencil(const VizWindow *window, const int32_t first[3], int taps)
{
    enum { MOST = MOST_TAPS * MOST_TAPS * MOST_TAPS * MOST_COMPONENTS + 1 };
    float floats[MOST];
    double doubles[MOST];
    int count = window->components;
    for (int axis = 0; axis < window->dimension; axis++)
        count *= taps;
    floats[count] = doubles[count] = -9;
    viz_fetch_float(window, first, taps, floats);
    viz_fetch_double(window, first, taps, doubles);
    assert_true(floats[count] == -9 && doubles[count] == -9);
    for (int i = 0; i < count; i++) {
        int tap = i / window->components;
        int64_t place[3] = {first[0] + tap % taps, first[1] + tap / taps % taps, first[2] + tap / taps / taps};
        double expected = sample_by_definition(window, place, i % window->components);
        assert_true(floats[i] == expected && doubles[i] == expected);
    }
}

static void check_row(const VizWindow *window, const int32_t first[3], int count)
{
    float floats[ROW + 1];
    double doubles[ROW + 1];
    int component = window->components - 1;
    floats[count] = doubles[count] = -9;
    viz_fetch_row_float(window, first[0], first[1], first[2], component, count, floats);
    viz_fetch_row_double(window, first[0], first[1], first[2], component, count, doubles);
    assert_true(floats[count] == -9 && doubles[count] == -9);
    for (int i = 0; i < count; i++) {
        double expected =
            sample_by_definition(window, (int64_t[]){(int64_t)first[0] + i, first[1], first[2]}, component);
        assert_true(floats[i] == expected && doubles[i] == expected);
    }
}

static void check_everywhere(const VizWindow *window)
{
    static const int32_t starts[] = {-(1 << 30), -40, -11, -3, -1, 0, 1, 2, 4, 8, 9, 30, 1 << 30};
    enum { COUNT = sizeof starts / sizeof *starts };
    for (int i = 0; i < COUNT * COUNT; i++) {
        int32_t first[3] = {starts[i % COUNT], starts[i / COUNT], starts[i * 5 / 7 % COUNT]};
        check_stencil(window, first, 1 + i % MOST_TAPS);
        check_row(window, first, 1 + i % ROW);
    }
    check_row(window, (int32_t[]){INT32_MAX - 3, 0, INT32_MIN}, ROW);
    check_row(window, (int32_t[]){INT32_MIN, INT32_MAX, 0}, ROW);
}

static void every_type_and_border_follows_its_definition(void **state)
{
    static const int64_t shapes[][4] = {{1, 9}, {2, 9, 5}, {3, 9, 4, 3}, {3, 2, 7, 1}};
    for (VizSampleType type = VIZ_INT8; type <= VIZ_DOUBLE; type++)
        for (int shape = 0; shape < 4; shape++)
            for (int components = 1; components <= MOST_COMPONENTS; components++) {
                VizImage *image = make_image(*state, type, components, (int)shapes[shape][0], &shapes[shape][1]);
                for (VizBorder border = VIZ_CLAMP; border <= VIZ_PAD; border++)
                    check_everywhere(viz_image_window(viz_image_bordered(*state, image, border, pad)));
            }
}

static void a_window_on_a_part_keeps_the_whole_images_indices(void **state)
{
    VizImage *image = make_image(*state, VIZ_INT16, 2, 3, (int64_t[]){9, 8, 7});
    VizBox box = {{2, 0, 3}, {8, 5, 7}};
    VizWindow windows[2] = {viz_image_part(image, &box)};
    VizArray *copy;
    assert_true(viz_image_copy_part(*state, image, &box, &windows[1], &copy));
    assert_int_equal(viz_array_length(copy), 6 * 5 * 4);
    for (int i = 0; i < 2; i++) {
        check_stencil(&windows[i], (int32_t[]){3, -1, 5}, 4);
        check_row(&windows[i], (int32_t[]){2, 4, 6}, 6);
        /* An idle lane may ask for what the part lacks, and gets the nearest that it has. */
        float number;
        viz_fetch_row_float(&windows[i], 0, 7, 0, 1, 1, &number);
        assert_true(number == sample_by_definition(&windows[i], (int64_t[]){2, 4, 3}, 1));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WORLD_TEST(every_type_and_border_follows_its_definition),
        WORLD_TEST(a_window_on_a_part_keeps_the_whole_images_indices),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
