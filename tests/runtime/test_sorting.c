/* Sorts, orders and prefix sums, against plain serial models. */
#include "data_fixture.h"
#include "device/chunks.h"
#include "random.h"
#include "viz/primitives.h"

#include <math.h>
#include <stdlib.h>

#define COUNT_OF(array) ((int)(sizeof(array) / sizeof *(array)))

static const int THREAD_COUNTS[] = {1, 2, 7};
static const VizSampleType TYPES[] = {VIZ_INT32, VIZ_INT64, VIZ_FLOAT, VIZ_DOUBLE};

/* Around the vectors, the networks, the spare buffers and the chunks. */
static const int SHORT_LENGTHS[] = {0,  1,  2,   3,   4,   5,   7,   8,   9,   15,  16,   17,   31,   32,   33,  63,
                                    64, 65, 127, 128, 129, 200, 255, 256, 257, 700, 2048, 2049, 4096, 4097, 8193};
/* Around the least that threads share. */
static const int LONG_LENGTHS[] = {32767, 32768, 70001};

typedef enum {
    ANY_BITS,
    UNIFORM,
    RISING,
    FALLING,
    NEARLY_RISING,
    ORGAN_PIPE,
    EQUAL,
    FEW,
    SKEWED,
    CLUSTERS, /* they differ only in their lowest bits, and lie far apart */
    EXTREMES,
    PATTERN_COUNT
} Pattern;

static void store_bits(VizArray *array, int64_t index, uint64_t bits)
{
    uint32_t narrow = (uint32_t)bits;
    size_t bytes = viz_sample_bytes(array->type);
    memcpy((char *)array->data + (size_t)index * bytes, bytes == sizeof bits ? (void *)&bits : &narrow, bytes);
}

/* As reals: zeros, the least numbers, infinities and NaNs, of both signs. As integers: the limits. */
static uint64_t extreme_bits(uint64_t *seed, int bit_count)
{
    uint64_t sign = UINT64_C(1) << (bit_count - 1);
    uint64_t infinity = bit_count == 64 ? UINT64_C(0x7FF) << 52 : UINT64_C(0xFF) << 23;
    uint64_t magnitudes[] = {0, 0, 1, infinity - 1, infinity, infinity + 1, infinity + 77, sign - 2, sign - 1};
    uint64_t magnitude = magnitudes[random_below(seed, COUNT_OF(magnitudes))];
    return magnitude | sign * (uint64_t)random_below(seed, 2);
}

static int64_t plain_number(uint64_t *seed, Pattern pattern, int64_t i, int64_t count)
{
    switch (pattern) {
    case UNIFORM:
        return random_below(seed, 2000000) - 1000000;
    case RISING:
        return i / 2 - 9;
    case FALLING:
        return 9 - i / 2;
    case NEARLY_RISING:
        return random_below(seed, 50) ? i : random_below(seed, (int)count);
    case ORGAN_PIPE:
        return i < count / 2 ? i : count - i;
    case FEW:
        return random_below(seed, 5) * 1000 - 2000;
    default:
        return 7;
    }
}

/* The memory is borrowed and has no slack, so that a sanitizer sees any read past its end. */
static VizArray *random_array(VizWorld *world, uint64_t *seed, Pattern pattern, VizSampleType type, int width,
                              int length)
{
    int64_t count = (int64_t)length * width;
    int bit_count = 8 * (int)viz_sample_bytes(type);
    void *data = malloc(count > 0 ? (size_t)count * viz_sample_bytes(type) : 1);
    VizArray *array = viz_array_adopt(world, type, width, length, data, (VizBuffer){0});
    assert_non_null(array);
    for (int64_t i = 0; i < count; i++) {
        uint64_t bits = random_bits(seed);
        if (pattern == ANY_BITS) {
            store_bits(array, i, bits);
        } else if (pattern == SKEWED) {
            store_bits(array, i, bits >> (64 - bit_count) >> random_below(seed, bit_count));
        } else if (pattern == CLUSTERS) {
            uint64_t cluster = random_below(seed, 2) ? 0 : (uint64_t)random_below(seed, 4096);
            store_bits(array, i, cluster << (bit_count - 12) | bits % 300);
        } else if (pattern == EXTREMES) {
            store_bits(array, i, extreme_bits(seed, bit_count));
        } else {
            int64_t number = plain_number(seed, pattern, i, count);
            viz_sample_store(data, type, i,
                             viz_sample_is_real(type) ? (VizScalar){.real = (double)number / 3}
                                                      : (VizScalar){.integer = number});
        }
    }
    return array;
}

static void free_array(VizArray *array)
{
    free(array->data);
    viz_array_release(array);
}

static int compare_places(const void *first, const void *second, void *context)
{
    VizArray *keys = context;
    int64_t i = *(const int64_t *)first;
    int64_t j = *(const int64_t *)second;
    for (int component = 0; component < keys->width; component++) {
        VizScalar a = viz_array_get(keys, i, component);
        VizScalar b = viz_array_get(keys, j, component);
        int sign = !viz_sample_is_real(keys->type)  ? (a.integer > b.integer) - (a.integer < b.integer)
                   : isnan(a.real) || isnan(b.real) ? !isnan(b.real) - !isnan(a.real)
                                                    : (a.real > b.real) - (a.real < b.real);
        if (sign != 0)
            return sign;
    }
    return (i > j) - (i < j);
}

/* What a stable sort gives. */
typedef struct {
    int64_t *long_order;
    int32_t *order;
    char *sorted;
} Model;

static Model model_of(VizArray *keys)
{
    size_t count = (size_t)keys->length;
    size_t bytes = viz_array_element_bytes(keys);
    Model model = {calloc(count + 1, sizeof(int64_t)), calloc(count + 1, sizeof(int32_t)), malloc(count * bytes + 1)};
    for (size_t i = 0; i < count; i++)
        model.long_order[i] = (int64_t)i;
    qsort_r(model.long_order, count, sizeof(int64_t), compare_places, keys);
    for (size_t i = 0; i < count; i++) {
        model.order[i] = (int32_t)model.long_order[i];
        memcpy(model.sorted + i * bytes, (char *)keys->data + (size_t)model.order[i] * bytes, bytes);
    }
    return model;
}

/* Consumes the array. */
static void assert_array_is(VizArray *array, VizSampleType type, int64_t length, const void *expected)
{
    assert_non_null(array);
    assert_int_equal(array->type, type);
    assert_int_equal(array->width, 1);
    assert_int_equal(array->length, length);
    assert_int_equal(memcmp(array->data, expected, (size_t)length * viz_sample_bytes(type)), 0);
    viz_array_release(array);
}

static void assert_slice_is(VizSlice slice, VizSampleType type, int64_t length, const void *expected)
{
    assert_int_equal(slice.length, length);
    assert_int_equal(memcmp(slice.data, expected, (size_t)length * viz_sample_bytes(type)), 0);
}

static void check_array(VizWorld *world, VizArray *keys, const Model *model, VizSampleType index_type)
{
    assert_array_is(viz_array_order(world, keys, index_type), index_type, keys->length,
                    index_type == VIZ_INT64 ? (void *)model->long_order : model->order);
    if (keys->width == 1)
        assert_array_is(viz_array_sorted(world, keys), keys->type, keys->length, model->sorted);
}

/* No result may spoil an earlier one. */
static void check_slice(VizWorker *worker, VizArray *keys, const Model *model)
{
    VizSlice slice = {.data = keys->length > 0 ? keys->data : NULL, .length = (int32_t)keys->length};
    VizSlice order;
    VizSlice long_order;
    assert_true(viz_slice_order(worker, slice, keys->type, keys->width, VIZ_INT32, &order));
    if (keys->width == 1) {
        VizSlice sorted;
        assert_true(viz_slice_sorted(worker, slice, keys->type, &sorted));
        assert_slice_is(sorted, keys->type, keys->length, model->sorted);
    }
    assert_true(viz_slice_order(worker, slice, keys->type, keys->width, VIZ_INT64, &long_order));
    assert_slice_is(order, VIZ_INT32, keys->length, model->order);
    assert_slice_is(long_order, VIZ_INT64, keys->length, model->long_order);
    viz_clear_scratch(worker);
}

static VizDevice *device_with(VizWorld *world, int threads)
{
    viz_world_set_threads(world, threads);
    VizDevice *device = viz_device(world);
    assert_non_null(device);
    return device;
}

/* Short keys meet every instruction set, as an array and as a slice. Long ones meet every thread count, and the
 * instruction sets in turn. */
static void check_keys(VizWorld *world, uint64_t *seed, VizArray *keys)
{
    Model model = model_of(keys);
    int set_count = (int)viz_widest_instructions() + 1;
    int first_set = random_below(seed, set_count);
    bool is_long = keys->length >= LONG_LENGTHS[0];
    for (int turn = 0; turn < COUNT_OF(THREAD_COUNTS); turn++) {
        VizDevice *device = device_with(world, THREAD_COUNTS[turn]);
        device->instructions = (VizInstructions)((first_set + turn) % set_count);
        check_array(world, keys, &model, random_below(seed, 2) ? VIZ_INT32 : VIZ_INT64);
        if (!is_long)
            check_slice(&device->workers[0], keys, &model);
    }
    free(model.long_order);
    free(model.order);
    free(model.sorted);
    free_array(keys);
}

static void short_keys_sort_stably(void **state)
{
    uint64_t seed = 1;
    for (Pattern pattern = 0; pattern < PATTERN_COUNT; pattern++) {
        for (int type = 0; type < COUNT_OF(TYPES); type++) {
            for (int i = 0; i < COUNT_OF(SHORT_LENGTHS); i++)
                check_keys(*state, &seed, random_array(*state, &seed, pattern, TYPES[type], 1, SHORT_LENGTHS[i]));
        }
    }
}

static void long_keys_sort_stably(void **state)
{
    uint64_t seed = 2;
    for (Pattern pattern = 0; pattern < PATTERN_COUNT; pattern++) {
        for (int type = 0; type < COUNT_OF(TYPES); type++) {
            int length = LONG_LENGTHS[(pattern + type) % COUNT_OF(LONG_LENGTHS)];
            check_keys(*state, &seed, random_array(*state, &seed, pattern, TYPES[type], 1, length));
        }
    }
}

/* Dense keys are sorted as halves of words, up to a gap between them that depends on the lanes. */
static void keys_of_any_density_sort(void **state)
{
    uint64_t seed = 4;
    for (int bits = 32; bits <= 64; bits += 32) {
        VizSampleType type = bits == 32 ? VIZ_INT32 : VIZ_INT64;
        for (int step = 0; step < 120; step++) {
            int length = step % 40 ? 7000 + random_below(&seed, 5000) : 170000;
            uint64_t span = (uint64_t)ldexp(length * pow(1.02, step), bits / 2 - 8) * 7 / 8;
            VizArray *keys = random_array(*state, &seed, EQUAL, type, 1, length);
            for (int i = 0; i < length; i++)
                store_bits(keys, i, random_bits(&seed) % span - span / 3);
            check_keys(*state, &seed, keys);
        }
    }
}

static void wide_keys_compare_from_their_first_component(void **state)
{
    static const Pattern patterns[] = {ANY_BITS, UNIFORM, EQUAL, FEW, SKEWED, CLUSTERS, EXTREMES};
    static const int widths[] = {0, 2, 3, 9};
    uint64_t seed = 3;
    for (int pattern = 0; pattern < COUNT_OF(patterns); pattern++) {
        for (int type = 0; type < COUNT_OF(TYPES); type++) {
            for (int round = 0; round < 12; round++) {
                int length = round == 1 + (pattern + type) % 2 ? LONG_LENGTHS[1] : random_below(&seed, 1 << round);
                int width = widths[round % COUNT_OF(widths)];
                check_keys(*state, &seed, random_array(*state, &seed, patterns[pattern], TYPES[type], width, length));
            }
        }
    }
}

static void an_order_too_long_for_an_int_is_an_error(void **state)
{
    VizArray keys = {.length = (int64_t)INT32_MAX + 2, .type = VIZ_INT32, .width = 1};
    assert_null(viz_array_order(*state, &keys, VIZ_INT32));
    assert_error_has(*state, "2147483649 keys");
}

static void a_slice_is_not_sorted_without_scratch_memory(void **state)
{
    VizDevice *device = device_with(*state, 1);
    device->budget.held = INT64_MAX / 4;
    VizSlice keys = {.length = INT32_MAX};
    VizSlice result;
    assert_false(viz_slice_sorted(device->workers, keys, VIZ_INT32, &result));
    assert_false(viz_slice_order(device->workers, keys, VIZ_INT32, 1, VIZ_INT32, &result));
}

/* The extended sums, one by one. */
static VizArray *serial_sums(VizWorld *world, VizArray *values)
{
    VizArray *sums = viz_array_new(world, values->type, 1, values->length + 1);
    assert_non_null(sums);
    VizScalar sum = {0};
    for (int64_t i = 0; i < values->length; i++) {
        viz_sample_store(sums->data, sums->type, i, sum);
        VizScalar value = viz_array_get(values, i, 0);
        if (viz_sample_is_real(values->type))
            sum.real += value.real;
        else
            sum.integer = (int64_t)((uint64_t)sum.integer + (uint64_t)value.integer);
    }
    viz_sample_store(sums->data, sums->type, values->length, sum);
    return sums;
}

/* Consumes the extended sums. */
static void check_sums(VizWorld *world, VizArray *values, VizArray *extended)
{
    const char *inclusive = (const char *)extended->data + viz_sample_bytes(values->type);
    VizSampleType type = values->type;
    for (int turn = 0; turn < COUNT_OF(THREAD_COUNTS); turn++) {
        device_with(world, THREAD_COUNTS[turn]);
        assert_array_is(viz_array_prefix_sums(world, values, VIZ_INCLUSIVE), type, values->length, inclusive);
        assert_array_is(viz_array_prefix_sums(world, values, VIZ_EXCLUSIVE), type, values->length, extended->data);
        assert_array_is(viz_array_prefix_sums(world, values, VIZ_EXTENDED), type, values->length + 1, extended->data);
    }
    viz_array_release(extended);
}

/* Integers wrap. The floats add up exactly in double, in any order, but would not in float. */
static void prefix_sums_match_a_serial_loop(void **state)
{
    static const int lengths[] = {0, 1, 2, 3, 4, 5, 17, 8191, 8192, 8193, 131071, 131072, 600011};
    uint64_t seed = 4;
    for (int type = 0; type < COUNT_OF(TYPES); type++) {
        for (int i = 0; i < COUNT_OF(lengths); i++) {
            VizArray *values = random_array(*state, &seed, ANY_BITS, TYPES[type], 1, lengths[i]);
            for (int64_t at = 0; viz_sample_is_real(values->type) && at < values->length; at++)
                viz_sample_store(values->data, values->type, at,
                                 (VizScalar){.real = random_below(&seed, 1 << 24) - 99});
            check_sums(*state, values, serial_sums(*state, values));
            free_array(values);
        }
    }
}

static void rounded_sums_are_close_never_fall_and_ignore_the_thread_count(void **state)
{
    uint64_t seed = 5;
    VizArray *values = random_array(*state, &seed, EQUAL, VIZ_DOUBLE, 1, 600011);
    for (int64_t i = 0; i < values->length; i++)
        ((double *)values->data)[i] = exp(random_between(&seed, -60, 0));
    VizArray *sums = viz_array_prefix_sums(*state, values, VIZ_EXTENDED);
    assert_non_null(sums);
    const double *found = sums->data;
    const double *expected = serial_sums(*state, values)->data;
    for (int64_t i = 1; i < sums->length; i++)
        assert_true(found[i] >= found[i - 1] && fabs(found[i] - expected[i]) <= 1e-11 * expected[i]);
    check_sums(*state, values, sums);
    free_array(values);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WORLD_TEST(short_keys_sort_stably),
        WORLD_TEST(long_keys_sort_stably),
        WORLD_TEST(keys_of_any_density_sort),
        WORLD_TEST(wide_keys_compare_from_their_first_component),
        WORLD_TEST(an_order_too_long_for_an_int_is_an_error),
        WORLD_TEST(a_slice_is_not_sorted_without_scratch_memory),
        WORLD_TEST(prefix_sums_match_a_serial_loop),
        WORLD_TEST(rounded_sums_are_close_never_fall_and_ignore_the_thread_count),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
