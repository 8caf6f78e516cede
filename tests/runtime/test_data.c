/* Arrays, images, conversions and text. */
#include "data/text.h"
#include "data_fixture.h"
#include <math.h>

static VizArray *counting(VizWorld *world, int32_t length)
{
    VizArray *array = viz_array_empty(world, VIZ_INT32, 1);
    for (int32_t i = 0; i < length; i++)
        array = viz_array_append(world, array, &i, 1);
    return array;
}

static void appending_moves_an_array_only_now_and_then(void **state)
{
    VizArray *array = viz_array_empty(*state, VIZ_INT32, 1);
    int moves = 0;
    for (int32_t i = 0; i < 1000000; i++) {
        const void *before = array->data;
        array = viz_array_append(*state, array, &i, 1);
        moves += array->data != before;
    }
    assert_in_range(moves, 1, 40);
    for (int32_t i = 0; i < 1000000; i += 997)
        assert_int_equal(viz_array_get(array, i, 0).integer, i);
}

static void appending_leaves_other_holders_alone(void **state)
{
    VizArray *first = counting(*state, 3);
    VizArray *second = viz_array_append(*state, viz_array_retain(first), &(int32_t){7}, 1);
    assert_int_equal(viz_array_length(first), 3);
    assert_int_equal(viz_array_length(second), 4);
    assert_memory_equal(second->data, ((int32_t[]){0, 1, 2, 7}), 4 * sizeof(int32_t));
}

static void an_array_can_be_joined_to_itself(void **state)
{
    VizArray *array = counting(*state, 100);
    array = viz_array_concat(*state, array, array);
    assert_int_equal(viz_array_length(array), 200);
    for (int i = 0; i < 200; i++)
        assert_int_equal(viz_array_get(array, i, 0).integer, i % 100);
}

static void borrowed_memory_is_never_written(void **state)
{
    int32_t numbers[4] = {1, 2, 3, 4};
    VizBuffer borrowed = {(char *)numbers, sizeof numbers, .kind = VIZ_BUFFER_BORROWED};
    VizArray *array = viz_array_adopt(*state, VIZ_INT32, 1, 2, numbers, borrowed);
    array = viz_array_append(*state, array, &(int32_t){9}, 1);
    assert_memory_equal(array->data, ((int32_t[]){1, 2, 9}), 3 * sizeof(int32_t));
    assert_int_equal(numbers[2], 3);
}

static void an_iterated_stencil_alternates_between_two_buffers(void **state)
{
    enum { LENGTH = 1 << 20 };
    VizArray *current = viz_array_new(*state, VIZ_FLOAT, 1, LENGTH);
    const void *seen[8];
    for (int step = 0; step < 8; step++) {
        VizArray *next = viz_array_new(*state, VIZ_FLOAT, 1, LENGTH);
        assert_int_equal((uintptr_t)next->data % VIZ_BUFFER_MARGIN, 0);
        /* A new mapping at the same address would hold zeros. */
        if (step >= 2) {
            assert_ptr_equal(next->data, seen[step - 2]);
            assert_true(((float *)next->data)[LENGTH - 1] == step - 1);
        }
        ((float *)next->data)[LENGTH - 1] = step + 1;
        seen[step] = next->data;
        viz_array_release(current);
        current = next;
    }
}

static void a_smaller_buffer_takes_the_start_of_a_spare(void **state)
{
    enum { LENGTH = 1 << 19 };
    VizArray *large = viz_array_new(*state, VIZ_FLOAT, 1, 8 * LENGTH);
    ((float *)large->data)[LENGTH - 1] = 7;
    viz_array_release(large);
    const VizArray *small = viz_array_new(*state, VIZ_FLOAT, 1, LENGTH);
    assert_true(((float *)small->data)[LENGTH - 1] == 7);
    assert_in_range(small->handle.buffer.readable, LENGTH * sizeof(float), LENGTH * sizeof(float) * 2);
}

static void a_larger_buffer_frees_the_spares(void **state)
{
    VizWorld *world = *state;
    viz_array_release(viz_array_new(world, VIZ_FLOAT, 1, 1 << 20));
    assert_int_equal(world->pool.count, 1);
    assert_non_null(viz_array_new(world, VIZ_FLOAT, 1, 1 << 21));
    assert_int_equal(world->pool.count, 0);
}

static void an_impossible_array_is_an_error(void **state)
{
    assert_null(viz_array_new(*state, VIZ_DOUBLE, 9, INT64_MAX / 8));
    assert_error_has(*state, "out of memory");
}

static void storing_rounds_to_even_and_saturates(void **state)
{
    const float reals[] = {0.5f, 1.5f, 2.5f, -0.6f, 254.5f, 255.5f, 1e30f, -INFINITY, NAN};
    VizArray *samples = viz_array_append(*state, viz_array_empty(*state, VIZ_FLOAT, 1), reals, 9);
    VizImage *image = viz_image_shaped(*state, samples, 1, (int64_t[]){9}, (int64_t[]){0});
    assert_memory_equal(viz_image_stored_as(*state, image, VIZ_UINT8)->samples->data,
                        ((uint8_t[]){0, 2, 2, 0, 254, 255, 255, 0, 0}), 9);
    VizImage *wide = viz_image_stored_as(*state, image, VIZ_INT64);
    assert_memory_equal(wide->samples->data, ((int64_t[]){0, 2, 2, -1, 254, 256, INT64_MAX, INT64_MIN, 0}),
                        9 * sizeof(int64_t));
    assert_memory_equal(viz_image_stored_as(*state, wide, VIZ_INT8)->samples->data,
                        ((int8_t[]){0, 2, 2, -1, 127, 127, 127, -128, 0}), 9);
}

static void casting_truncates_and_wraps(void **state)
{
    (void)state;
    int32_t integers[3];
    viz_samples_cast(integers, VIZ_INT32, (double[]){2.9, -2.9, NAN}, VIZ_DOUBLE, 3);
    assert_memory_equal(integers, ((int32_t[]){2, -2, 0}), sizeof integers);
    viz_samples_cast(integers, VIZ_INT32, (uint32_t[]){UINT32_MAX}, VIZ_UINT32, 1);
    assert_int_equal(integers[0], -1);
    assert_true(viz_sample_as_double((uint64_t[]){UINT64_MAX}, VIZ_UINT64, 0) == 0x1p64);
}

static void to_index_inverts_an_oblique_orientation(void **state)
{
    VizOrientation orientation = {.to_world = {{2, 1, 0}, {-1, 3, 0.5}, {0, 4, -2}}};
    VizImage *image = viz_image_new(*state, counting(*state, 24), 3, (int64_t[]){2, 3, 4}, &orientation);
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 3; column++) {
            double product = 0;
            for (int k = 0; k < 3; k++)
                product += viz_image_to_index(image, row, k) * viz_image_to_world(image, k, column);
            assert_true(fabs(product - (row == column)) < 1e-14);
        }
}

static void bad_images_are_errors(void **state)
{
    VizArray *samples = counting(*state, 6);
    const int64_t origin[] = {0, 0};
    assert_null(viz_image_shaped(*state, samples, 2, (int64_t[]){6, 0}, origin));
    assert_error_has(*state, "axis 1 is empty");
    assert_null(viz_image_shaped(*state, samples, 2, (int64_t[]){4, 2}, origin));
    assert_error_has(*state, "8 samples cannot be made from 6");
    VizImage *image = viz_image_shaped(*state, samples, 2, (int64_t[]){3, 2}, origin);
    assert_non_null(viz_image_placed(*state, image, (double[]){0, 0}, (double[]){1e-9, 1e9}));
    assert_null(viz_image_placed(*state, image, (double[]){0, 0}, (double[]){1, 0}));
    assert_null(viz_image_placed(*state, image, (double[]){NAN, 0}, (double[]){1, 1}));
    assert_error_has(*state, "singular or not finite");
}

static void releasing_the_last_image_frees_its_samples(void **state)
{
    VizWorld *world = *state;
    VizArray *samples = counting(world, 4);
    VizImage *image = viz_image_shaped(world, samples, 1, (int64_t[]){4}, (int64_t[]){-2});
    VizImage *wrapped = viz_image_bordered(world, image, VIZ_WRAP, NULL);
    assert_int_equal(viz_image_window(image)->border, VIZ_CLAMP);
    viz_array_release(samples);
    viz_image_release(image);
    assert_true(viz_image_origin(wrapped, 0) == -2);
    assert_int_equal(viz_array_get(wrapped->samples, 3, 0).integer, 3);
    viz_image_release(wrapped);
    assert_null(world->handles);
}

static bool keep_text(void *text, const char *bytes, size_t length)
{
    return viz_text_append(text, bytes, length);
}

static void values_print_as_the_language_says(void **state)
{
    VizText text = {0};
    viz_world_set_printer(*state, keep_text, &text);
    const VizScalar values[] = {{.integer = 1},  {.integer = INT64_MIN}, {.integer = 1}, {.real = 1.f / 3},
                                {.real = 1e10f}, {.real = -0.0},         {.real = -NAN}, {.real = -INFINITY}};
    assert_true(viz_host_print(*state, "%b %i %s [%r,%r] %r %r %r 5%% ", values));
    assert_true(viz_text_real(&text, 0.1, VIZ_DOUBLE) && viz_text_append(&text, "", 1));
    assert_string_equal(text.bytes, "true -9223372036854775808 100%s [0.333333343,1e+10] -0 nan -inf 5% "
                                    "0.10000000000000001");
    viz_text_free(&text);
}

static void equal_strings_have_one_number(void **state)
{
    assert_int_equal(viz_intern(*state, "100%s"), 1);
    assert_int_equal(viz_intern(*state, "new"), 2);
    assert_int_equal(viz_intern(*state, "newer"), 3);
    assert_int_equal(viz_intern(*state, "new"), 2);
    assert_string_equal(viz_string(*state, 3), "newer");
}

static void a_fault_names_its_place_and_culprit(void **state)
{
    assert_false(viz_fail_at_site(*state, 0, -1, 5, "strand 7"));
    assert_string_equal(viz_world_error(*state), "a.viz:3: index -1 is out of range for length 5, in strand 7");
    assert_false(viz_host_fault(*state, 1, 0, 0));
    assert_string_equal(viz_world_error(*state), "a.viz:9: integer division by zero");
}

static void calls_out_of_order_are_errors(void **state)
{
    int64_t steps;
    assert_false(viz_world_run(*state, 0, &steps));
    assert_error_has(*state, "has not been set up");
    assert_true(viz_world_set_up(*state));
    assert_false(viz_world_set_up(*state));
    assert_true(viz_world_run(*state, 0, &steps) && viz_world_finish(*state));
    assert_false(viz_world_finish(*state));
    assert_error_has(*state, "has finished");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WORLD_TEST(appending_moves_an_array_only_now_and_then),
        WORLD_TEST(appending_leaves_other_holders_alone),
        WORLD_TEST(an_array_can_be_joined_to_itself),
        WORLD_TEST(borrowed_memory_is_never_written),
        WORLD_TEST(an_iterated_stencil_alternates_between_two_buffers),
        WORLD_TEST(a_smaller_buffer_takes_the_start_of_a_spare),
        WORLD_TEST(a_larger_buffer_frees_the_spares),
        WORLD_TEST(an_impossible_array_is_an_error),
        WORLD_TEST(storing_rounds_to_even_and_saturates),
        WORLD_TEST(casting_truncates_and_wraps),
        WORLD_TEST(to_index_inverts_an_oblique_orientation),
        WORLD_TEST(bad_images_are_errors),
        WORLD_TEST(releasing_the_last_image_frees_its_samples),
        WORLD_TEST(values_print_as_the_language_says),
        WORLD_TEST(equal_strings_have_one_number),
        WORLD_TEST(a_fault_names_its_place_and_culprit),
        WORLD_TEST(calls_out_of_order_are_errors),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
